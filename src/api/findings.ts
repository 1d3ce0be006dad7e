import { linkReport } from "../check/link-report.js";
import { CheckReport, type FindingFilters } from "../check/report.js";
import type { CheckSummary, Finding } from "../check/types.js";
import { SitetrieError } from "../core/errors.js";
import { type Graph, type Mount, mountsOf } from "../core/graph.js";
import { PROBLEMS } from "../core/problems.js";
import type { FormatOptions } from "../format/options.js";
import { failingKinds } from "../options/conflicts.js";
import { parseOptions } from "../options/parse.js";
import type { OptionInput } from "../options/table.js";
import type { FixReport } from "../source/fix/types.js";
import { Sources, sourceFolder } from "../source/index.js";
import type { FindingOptions } from "./options.js";
import { filtersOf, Report } from "./report.js";

/** The options of `findings.fix()`. */
export interface FixOptions {
  /** Change no file, and only report what would be fixed. */
  dryRun?: boolean;
  /** Stops before the next file. Each file is then either fixed or unchanged. */
  signal?: AbortSignal;
}

/** `sourceRoot` is the real path of the folder that findings are traced to. */
type CheckFilters = FindingFilters & { readonly sourceRoot?: string };

/** Creates the findings of a site. `graph` throws once the site is closed. */
export type Checker = (graph: () => Graph, options: FindingOptions | undefined, defaults: FormatOptions) => Findings;

/** Checks the baseline and the source folder immediately, so that a bad one is reported before the crawl starts. */
export function checkerFor(input: OptionInput, mounts: readonly Mount[] = []): Checker {
  const baseFilters = checkFiltersOf(input, mounts);
  if (input.dryRun && !input.fix) {
    throw new SitetrieError("BAD_OPTION", "--dry-run only applies to --fix. Add --fix, or remove --dry-run.");
  }
  if (input.fix) assertFixable(baseFilters, mounts);
  let findings: Findings | undefined;
  return (graph, options, defaults) => {
    if (options !== undefined)
      return new Findings(
        graph,
        { ...baseFilters, ...checkFiltersOf(parseOptions(options), mountsOf(graph().info)) },
        defaults,
      );
    findings ??= new Findings(graph, baseFilters, defaults);
    return findings;
  };
}

function assertFixable({ sourceRoot }: CheckFilters, mounts: readonly Mount[]): void {
  if (sourceRoot !== undefined || mounts.length > 0) return;
  const remedy = "Add --source with the folder that the site is built from.";
  throw new SitetrieError("BAD_OPTION", `--fix needs files to rewrite, and a URL has none. ${remedy}`);
}

function checkFiltersOf(input: OptionInput, mounts: readonly Mount[]): CheckFilters {
  const { sourceDir, moved, failOn } = input;
  return {
    ...filtersOf(input),
    ...(sourceDir !== undefined && { sourceRoot: sourceFolder(sourceDir, mounts) }),
    ...(moved !== undefined && { moved }),
    ...(failOn && { failOn: failingKinds(failOn, PROBLEMS) }),
  };
}

/**
 * The findings of a check. Iterating yields one finding for each occurrence of a bad link, ordered by page and
 * position.
 */
export class Findings extends Report implements Iterable<Finding> {
  readonly #graph: () => Graph;
  readonly #filters: CheckFilters;
  #cachedReport: CheckReport;
  #sources: Sources | undefined;
  #fixReport: FixReport | undefined;

  /** Use `site.findings()` instead of this constructor. */
  constructor(graph: () => Graph, filters: CheckFilters, defaults: FormatOptions) {
    super({ graph, prepare: () => this.#report.prepare(), present: () => linkReport(this.#report) }, defaults);
    this.#graph = graph;
    this.#filters =
      filters.sourceRoot === undefined ? filters : { ...filters, sourceOf: (finding) => this.#sourceOf(finding) };
    this.#cachedReport = new CheckReport(graph(), this.#filters);
  }

  get #report(): CheckReport {
    this.#graph();
    return this.#cachedReport;
  }

  #sourceOf(finding: Finding): Finding["source"] {
    this.#sources ??= new Sources(this.#graph(), this.#filters.sourceRoot, this.#report.faults());
    return this.#sources.positionOf(finding);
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
    const graph = this.#graph();
    assertFixable(this.#filters, mountsOf(graph.info));
    if (this.#fixReport?.dryRun === false) return this.#fixReport;
    const { fixLinks } = await import("../source/fix/index.js");
    const { RemainingReport } = await import("../source/fix/remaining.js");
    const fixable = new CheckReport(graph, { moved: true, ...this.#filters });
    this.#sources = new Sources(graph, this.#filters.sourceRoot, fixable.faults());
    const remaining = new RemainingReport(this.#report, this.#filters);
    const { report, fixed } = await fixLinks(fixable, this.#sources, { dryRun, signal });
    remaining.remove(fixed);
    this.#cachedReport = remaining;
    this.#fixReport = report;
    return report;
  }

  *[Symbol.iterator](): IterableIterator<Finding> {
    for (const finding of this.#report.findings()) {
      yield finding;
      this.#graph();
    }
  }

  /** Returns the verdict of the check, its counts, and the parts of the site that it could not check. */
  summary(): CheckSummary {
    return structuredClone(this.#report.summary);
  }

  /** Yields the URLs of the pages that cannot be reached by links from a start URL. */
  *orphans(): IterableIterator<string> {
    for (const node of this.#report.orphans()) yield this.#graph().url(node);
  }
}
