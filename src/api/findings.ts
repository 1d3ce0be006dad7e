import { setImmediate } from "node:timers/promises";
import { AUDIT } from "../audit/index.js";
import type { AnyRuleName } from "../audit/rules.js";
import { userRules } from "../audit/user-rules.js";
import { CHECK, LINK_RULES } from "../check/rules.js";
import { SitetrieError } from "../core/errors.js";
import { type Graph, type Mount, mountsOf } from "../core/graph.js";
import { readBaseline } from "../findings/baseline-file.js";
import { gapsOf, notesOf, verdictLine } from "../findings/messages.js";
import { idOf, Report, type ReportOptions } from "../findings/report.js";
import type { RuleSet } from "../findings/rule.js";
import { type FindingRecord, type Problem, type ReportSummary, SEVERITIES } from "../findings/types.js";
import { type FormattedFindings, formatFindings } from "../format/check/index.js";
import { type CheckFormatName, pickCheckFormat } from "../format/check/names.js";
import { type FormatOptions, parseFormatOptions } from "../format/options.js";
import { failingKinds } from "../options/conflicts.js";
import { readIgnoreFile } from "../options/files/ignore.js";
import { parseOptions } from "../options/parse.js";
import type { OptionInput } from "../options/table.js";
import type { FixReport } from "../source/fix/types.js";
import { Sources, sourceFolder } from "../source/index.js";
import { type OutputSettings, writeOutput } from "./output.js";

/** A finding of a check, which is always about a link. */
export type Finding = FindingRecord & { problem: Problem; url: string };
export type CheckSummary = ReportSummary;
/** A finding of an audit, which always has a page and a note. */
export type AuditFinding = FindingRecord & { rule: AnyRuleName; page: string; note: string };
export type AuditSummary = ReportSummary<AnyRuleName>;
/** The findings of an audit. Iterating yields them by page, and then by rule. */
export type Audit = Omit<Findings<AuditFinding, AuditSummary>, "fix" | "fixReport">;

/** The options of `findings.save()`. */
export interface SaveFindingsOptions extends FormatOptions {
  /** The output format. By default, the file's extension selects it. */
  format?: CheckFormatName;
  /** Aborts the write. An existing file is then left unchanged. */
  signal?: AbortSignal;
}

/** The options of `findings.fix()`. */
export interface FixOptions {
  /** Change no file, and only report what would be fixed. */
  dryRun?: boolean;
  /** Stops before the next file. Each file is then either fixed or unchanged. */
  signal?: AbortSignal;
}

/** `sourceRoot` is the real path of the folder that findings are traced to. */
type Settings = ReportOptions & { readonly set: RuleSet; readonly sourceRoot?: string; readonly moved?: boolean };

/** Creates the findings of a site. `graph` throws once the site is closed. */
export type Reporter = (graph: () => Graph, options: object | undefined, defaults: OutputSettings) => Findings;

/** Checks the options immediately, so that a bad baseline or source folder is reported before the crawl starts. */
export function reporterFor(command: RuleSet["command"], input: OptionInput, mounts: readonly Mount[] = []): Reporter {
  const base = settingsOf(command === "audit" ? AUDIT : CHECK, input, mounts);
  if (input.dryRun && !input.fix) {
    throw new SitetrieError("BAD_OPTION", "--dry-run only applies to --fix. Add --fix, or remove --dry-run.");
  }
  if (input.fix) assertFixable(base, mounts);
  let findings: Findings | undefined;
  return (graph, options, defaults) => {
    const own = options === undefined ? {} : settingsOf(base.set, parseOptions(options), mountsOf(graph().info));
    if (options !== undefined) return new Findings(graph, { ...base, ...own }, defaults);
    findings ??= new Findings(graph, base, defaults);
    return findings;
  };
}

function settingsOf(given: RuleSet, input: OptionInput, mounts: readonly Mount[]): Settings {
  const { ignore, ignoreFile, accept, baseline, sourceDir, moved, failOn, skipRule, rules, responseTime } = input;
  const isAudit = given.command === "audit";
  const set: RuleSet = isAudit && rules ? { ...AUDIT, rules: [...AUDIT.rules, ...userRules(rules)] } : given;
  const ids = set.rules.map((rule) => idOf(set, rule));
  const unknown = isAudit ? skipRule?.find((name) => !ids.includes(name)) : undefined;
  if (unknown) throw new SitetrieError("BAD_OPTION", `--skip-rule must be one of ${ids.join(", ")}, not "${unknown}".`);
  return {
    set,
    ...(responseTime !== undefined && { responseTime }),
    ...(ignore && { ignore }),
    ...(ignoreFile !== undefined && { ignoreFile: readIgnoreFile(ignoreFile) }),
    ...(accept && { accept }),
    ...(baseline !== undefined && { baseline: readBaseline(baseline, AUDIT.rules) }),
    ...(sourceDir !== undefined && { sourceRoot: sourceFolder(sourceDir, mounts) }),
    ...(moved !== undefined && { moved }),
    ...(failOn && { failOn: failingKinds(failOn, isAudit ? [...SEVERITIES, ...ids] : ids) }),
    ...(isAudit && skipRule && { skipRule }),
  };
}

function assertFixable({ sourceRoot }: Settings, mounts: readonly Mount[]): void {
  if (sourceRoot !== undefined || mounts.length > 0) return;
  const remedy = "Add --source with the folder that the site is built from.";
  throw new SitetrieError("BAD_OPTION", `--fix needs files to rewrite, and a URL has none. ${remedy}`);
}

/** The findings of a check or an audit. Those of a check are one for each bad link, ordered by page and position. */
export class Findings<Item extends FindingRecord = Finding, Summary = CheckSummary> implements Iterable<Item> {
  readonly #graph: () => Graph;
  readonly #settings: Settings;
  readonly #defaults: OutputSettings;
  readonly #made: Report;
  #sources: Sources | undefined;
  #fixReport: FixReport | undefined;

  /** Use `site.findings()` or `site.audit()` instead of this constructor. */
  constructor(graph: () => Graph, settings: Settings, defaults: OutputSettings) {
    this.#graph = graph;
    this.#settings = settings;
    this.#defaults = defaults;
    this.#made = this.#newReport(settings.moved ?? settings.failOn?.includes("moved") ?? false);
  }

  get #report(): Report {
    this.#graph();
    return this.#made;
  }

  #newReport(withMoved: boolean): Report {
    const { set, sourceRoot, skipRule = [] } = this.#settings;
    const sourceOf: ReportOptions["sourceOf"] = (finding) => {
      this.#sources ??= new Sources(this.#graph(), sourceRoot, this.#report.findings);
      return this.#sources.positionOf(finding);
    };
    return new Report(this.#graph(), set, {
      ...this.#settings,
      skipRule: withMoved ? skipRule : [...skipRule, LINK_RULES.moved.name],
      sourceOf: sourceRoot === undefined ? undefined : sourceOf,
    });
  }

  *[Symbol.iterator](): IterableIterator<Item> {
    for (const finding of this.#report.findings) yield this.#report.describer.record(finding) as Item;
  }

  /**
   * Computes the summary without blocking the event loop, so that `summary()` then returns immediately. `check()` and
   * `audit()` have already done this for the options that they were given.
   */
  async ready(signal?: AbortSignal): Promise<void> {
    for (const _ of this.#report.prepare()) {
      await setImmediate();
      signal?.throwIfAborted();
      this.#graph();
    }
  }

  /** Returns the verdict, the counts, and the parts of the site that were not read. */
  summary(): Summary {
    return structuredClone(this.#report.summary) as Summary;
  }

  /** Returns the summary as sentences: what was not reported, each part that was not read, and finally the verdict. */
  closing(): string[] {
    const report = this.#report;
    return [...notesOf(report), ...gapsOf(report).map(({ message }) => message), verdictLine(report)];
  }

  /** Yields the URLs of the pages that cannot be reached by links from a start URL. */
  *orphans(): IterableIterator<string> {
    for (const node of this.#report.model.clicks.orphans) yield this.#graph().url(node);
  }

  /** Returns the findings as chunks of text. The default format is "text". `for await` works for every format. */
  format<Name extends CheckFormatName = "text">(name?: Name, options: FormatOptions = {}): FormattedFindings<Name> {
    const settings = parseFormatOptions(options, this.#defaults);
    return formatFindings(this.#report, pickCheckFormat(name), settings) as FormattedFindings<Name>;
  }

  /** Writes the findings to a file. An existing file is only replaced once the new one is complete. */
  async save(file: string, options: SaveFindingsOptions = {}): Promise<void> {
    const name = pickCheckFormat(options.format, file);
    await this.ready(options.signal);
    const { inputs = [] } = this.#defaults;
    await writeOutput(file, this.format(name, options), inputs, { format: name, signal: options.signal });
  }

  /** What the last `fix()` did, or the option `fix` of `check()`. */
  get fixReport(): FixReport | undefined {
    return this.#fixReport;
  }

  /**
   * Rewrites each link that has exactly one right answer: in its source file with the option `source`, and otherwise in
   * the checked file. Permanent redirects are among them, unless `moved` is false. Afterwards the findings and their
   * summary are those that remain, so another call changes nothing.
   */
  async fix({ dryRun = false, signal }: FixOptions = {}): Promise<FixReport> {
    const report = this.#report;
    assertFixable(this.#settings, mountsOf(report.graph.info));
    if (this.#fixReport?.dryRun === false) return this.#fixReport;
    const { fixLinks } = await import("../source/fix/index.js");
    const fixable = this.#newReport(this.#settings.moved ?? true);
    this.#sources = new Sources(report.graph, this.#settings.sourceRoot, fixable.findings);
    report.describer.pin(report.findings);
    const { report: fixReport, fixed } = await fixLinks(fixable, this.#sources, { dryRun, signal });
    const keys = new Set(fixed.map(({ page, occurrence }) => `${page} ${occurrence}`));
    report.remove(({ page, occurrence }) => keys.has(`${page} ${occurrence}`));
    this.#fixReport = fixReport;
    return fixReport;
  }
}
