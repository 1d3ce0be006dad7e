import { setImmediate } from "node:timers/promises";
import { readBaseline } from "../check/baseline-file.js";
import { Report, type Rules } from "../check/report.js";
import type { CheckSummary, Finding } from "../check/types.js";
import { closingLines, gapSentence } from "../check/words.js";
import { SitetrieError } from "../core/errors.js";
import type { Graph } from "../core/graph.js";
import { type FormattedFindings, formatFindings } from "../format/check/index.js";
import { type CheckFormatName, pickCheckFormat } from "../format/check/names.js";
import { type FormatOptions, parseFormatOptions } from "../format/options.js";
import { parseOptions } from "../options/parse.js";
import type { OptionInput } from "../options/table.js";
import { realPath } from "../store/file.js";
import type { FindingOptions } from "./options.js";
import { checkTarget, writeOutput } from "./output.js";

export interface SaveFindingsOptions extends FormatOptions {
  /** By default the file's extension picks it. */
  format?: CheckFormatName;
  signal?: AbortSignal;
}

/** Gives a site its findings. `graph` throws once the site is closed. */
export type Checker = (graph: () => Graph, options: FindingOptions | undefined, defaults: FormatOptions) => Findings;

/** Reads the baseline at once, so that a bad one is known before the crawl. */
export function checkerFor(input: OptionInput): Checker {
  const usual = rulesOf(input);
  let findings: Findings | undefined;
  return (graph, options, defaults) => {
    if (options !== undefined) return new Findings(graph, { ...usual, ...rulesOf(parseOptions(options)) }, defaults);
    findings ??= new Findings(graph, usual, defaults);
    return findings;
  };
}

function rulesOf({ ignore, accept, baseline, output }: OptionInput): Rules {
  const known = baseline === undefined ? undefined : readBaseline(baseline);
  if (baseline !== undefined && output !== undefined && realPath(baseline) === realPath(output)) {
    const way = "To renew the baseline, leave out --baseline.";
    throw new SitetrieError("BAD_OPTION", `${output} is the baseline, and would keep the new findings alone. ${way}`);
  }
  return { ...(ignore && { ignore }), ...(accept && { accept }), ...(known && { baseline: known }) };
}

/** What a check found. Iterating gives each place that holds a bad link, by page and position, one at a time. */
export class Findings implements Iterable<Finding> {
  readonly #graph: () => Graph;
  readonly #held: Report;
  readonly #defaults: FormatOptions;

  /** Programs get findings from `site.findings()`. */
  constructor(graph: () => Graph, rules: Rules, defaults: FormatOptions) {
    this.#graph = graph;
    this.#held = new Report(graph(), rules);
    this.#defaults = defaults;
  }

  get #report(): Report {
    this.#graph();
    return this.#held;
  }

  *[Symbol.iterator](): IterableIterator<Finding> {
    for (const finding of this.#report.findings()) {
      yield finding;
      this.#graph();
    }
  }

  /** Does the work of `summary` without holding up the event loop. `check` has done so for its own options. */
  async ready(signal?: AbortSignal): Promise<void> {
    for (const _ of this.#report.prepare()) {
      await setImmediate();
      signal?.throwIfAborted();
      this.#graph();
    }
  }

  summary(): CheckSummary {
    return structuredClone(this.#report.summary);
  }

  /** The summary in sentences: what was set aside, each gap, and last the verdict. */
  closing(): string[] {
    const { summary } = this.#report;
    const [verdict, ...rest] = closingLines(summary);
    return [...rest, ...summary.gaps.map(gapSentence), verdict];
  }

  /** The URLs of the pages that no link from a start leads to. */
  *orphans(): IterableIterator<string> {
    for (const node of this.#report.orphans()) yield this.#graph().url(node);
  }

  /** As chunks of text. `for await` reads every format. */
  format<Name extends CheckFormatName = "text">(name?: Name, options: FormatOptions = {}): FormattedFindings<Name> {
    const settings = { ...this.#defaults, ...parseFormatOptions(options) };
    const chunks = formatFindings(this.#report, pickCheckFormat(name, undefined), settings);
    return chunks as FormattedFindings<Name>;
  }

  /** Writes a format to a file, which is replaced only when the new one is complete. */
  async save(file: string, options: SaveFindingsOptions = {}): Promise<void> {
    checkTarget(file, undefined);
    const name = pickCheckFormat(options.format, file);
    await this.ready(options.signal);
    await writeOutput(file, this.format(name, options), options.signal);
  }
}
