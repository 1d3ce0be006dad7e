import { setImmediate } from "node:timers/promises";
import { readBaseline } from "../check/baseline-file.js";
import type { FindingFilters } from "../check/report.js";
import type { Reportable } from "../check/reportable.js";
import type { Graph } from "../core/graph.js";
import { type FormattedFindings, formatFindings } from "../format/check/index.js";
import { type CheckFormatName, pickCheckFormat } from "../format/check/names.js";
import { type FormatOptions, parseFormatOptions } from "../format/options.js";
import type { OptionInput } from "../options/table.js";
import { type OutputSettings, writeOutput } from "./output.js";

/** The options of `findings.save()`. */
export interface SaveFindingsOptions extends FormatOptions {
  /** The output format. By default, the file's extension selects it. */
  format?: CheckFormatName;
  /** Aborts the write. An existing file is then left unchanged. */
  signal?: AbortSignal;
}

/** Returns the filters that a check and an audit share. It reads the baseline. */
export function filtersOf({
  ignore,
  accept,
  baseline,
}: OptionInput): Pick<FindingFilters, "ignore" | "accept" | "baseline"> {
  const known = baseline === undefined ? undefined : readBaseline(baseline);
  return { ...(ignore && { ignore }), ...(accept && { accept }), ...(known && { baseline: known }) };
}

/** What a report reads from. `graph` throws once the site is closed. */
interface ReportSource {
  graph(): Graph;
  /** Computes the summary in steps. */
  prepare(): Iterable<void>;
  present(): Reportable;
}

/** The methods that the findings of a check and those of an audit share. */
export class Report {
  readonly #source: ReportSource;
  readonly #defaults: OutputSettings;

  constructor(source: ReportSource, defaults: OutputSettings) {
    this.#source = source;
    this.#defaults = defaults;
  }

  /**
   * Computes the summary without blocking the event loop, so that `summary()` then returns immediately. `check()` and
   * `audit()` have already done this for the options that they were given.
   */
  async ready(signal?: AbortSignal): Promise<void> {
    for (const _ of this.#source.prepare()) {
      await setImmediate();
      signal?.throwIfAborted();
      this.#source.graph();
    }
  }

  /**
   * Returns the summary as sentences: what was not reported, each part that was not checked, and finally the verdict.
   */
  closing(): string[] {
    const { closing, gaps } = this.#source.present();
    return [...closing.slice(1), ...gaps.map(({ message }) => message), closing[0]];
  }

  /** Returns the findings as chunks of text. The default format is "text". `for await` works for every format. */
  format<Name extends CheckFormatName = "text">(name?: Name, options: FormatOptions = {}): FormattedFindings<Name> {
    const { graph, present } = this.#source;
    const settings = parseFormatOptions(options, this.#defaults);
    return formatFindings(graph(), present, pickCheckFormat(name), settings) as FormattedFindings<Name>;
  }

  /** Writes the findings to a file. An existing file is only replaced once the new one is complete. */
  async save(file: string, options: SaveFindingsOptions = {}): Promise<void> {
    const name = pickCheckFormat(options.format, file);
    await this.ready(options.signal);
    const { inputs = [] } = this.#defaults;
    await writeOutput(file, this.format(name, options), inputs, { format: name, signal: options.signal });
  }
}
