import type { FactName } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { isHtml, isMarkdown } from "../core/media-types.js";
import type { PageDetail } from "../core/page-detail.js";
import { FAILING_PROBLEMS, PROBLEMS, type Problem } from "../core/problems.js";
import type { Reason } from "../core/records.js";
import { matchAny } from "../url/glob.js";
import { inRepository } from "../url/mounts.js";
import { runToEnd } from "../util/collections.js";
import { IntList } from "../util/int-list.js";
import { guessBaseUrl } from "./base-url-hint.js";
import type { Baseline, BaselineEntry } from "./baseline.js";
import { Describer, outcomeOf } from "./describe.js";
import { DuplicateFilter, type FileIdentity } from "./duplicates.js";
import { FaultList } from "./fault-list.js";
import { FaultFinder } from "./faults.js";
import { findGaps } from "./gaps.js";
import { PageFiles } from "./page-files.js";
import { isOrphan, noDescendTest } from "./special-pages.js";
import { Suspects } from "./suspects.js";
import { detailIn } from "./targets.js";
import { type CheckSummary, ENDLESS_REDIRECTS, type Fault, type Finding, type SourcePosition } from "./types.js";
import { WordingReader } from "./wording.js";

/** The options that filter findings. */
export interface FindingFilters {
  readonly ignore?: readonly string[];
  readonly accept?: readonly (number | Reason)[];
  readonly baseline?: Baseline;
  /** Report the links that redirect permanently. */
  readonly moved?: boolean;
  readonly failOn?: readonly Problem[];
  /** Traces a finding to the file that wrote its link. */
  readonly sourceOf?: (finding: Finding) => SourcePosition | undefined;
}

interface FirstPass {
  readonly summary: CheckSummary;
  /** The nodes that have something to report. */
  readonly flagged: IntList;
  /** Their faults, unless there are too many. */
  readonly kept: FaultList | undefined;
}

const EXAMINED_FACTS: readonly FactName[] = ["detail", "etag"];
const NODES_PER_STEP = 2000;
const MAX_KEPT_FAULTS = 1_000_000;

const isParsed = (type: string | undefined): boolean => isHtml(type) || isMarkdown(type) || type === "text/css";

/**
 * The findings of a graph. A first pass counts them, and keeps them in packed form. If there are too many for that, it
 * only notes their pages, which each iteration then checks again.
 */
export class CheckReport {
  readonly graph: Graph;
  readonly #filters: FindingFilters;
  readonly #isIgnored: (url: string) => boolean;
  readonly #isUnread: (node: number) => boolean;
  readonly #files: PageFiles;
  readonly #finder: FaultFinder;
  readonly #describer: Describer;
  #firstPass: FirstPass | undefined;

  constructor(graph: Graph, filters: FindingFilters) {
    this.graph = graph;
    this.#filters = filters;
    this.#isIgnored = matchAny(filters.ignore ?? []);
    this.#isUnread = noDescendTest(graph);
    this.#files = new PageFiles(graph);
    const wording = new WordingReader(graph, this.#files);
    const suspects = new Suspects(graph, wording);
    this.#finder = new FaultFinder(graph, suspects, filters.moved ?? this.fails("moved"));
    this.#describer = new Describer(graph, this.#files, wording, suspects);
  }

  get summary(): CheckSummary {
    return this.#runFirstPass().summary;
  }

  /** Runs the first pass. It yields regularly, so that the caller can let the event loop run. */
  *prepare(): Generator<void, FirstPass> {
    if (this.#firstPass) return this.#firstPass;
    const { graph } = this;
    const counts = {
      pages: 0,
      links: 0,
      broken: 0,
      fragment: 0,
      blocked: 0,
      moved: 0,
      suspect: 0,
      ignored: 0,
      known: 0,
      orphans: 0,
    };
    const flagged = new IntList();
    let kept: FaultList | undefined = new FaultList();
    const duplicates = new DuplicateFilter(graph);
    const onlyNew = this.#baselineFilter();
    for (let node = 0; node < graph.size; node++) {
      if (node % NODES_PER_STEP === 0) yield;
      const { faults, occurrences, ...fileIdentity } = this.#examine(node);
      if (occurrences !== undefined) counts.pages++;
      counts.links += occurrences ?? 0;
      if (isOrphan(this.graph, node)) counts.orphans++;
      if (faults.length === 0 || duplicates.isDuplicate(node, fileIdentity, faults)) continue;
      const counted = this.#withoutIgnored(faults);
      const newFaults = onlyNew(counted, fileIdentity.file);
      counts.ignored += faults.length - counted.length;
      counts.known += counted.length - newFaults.length;
      for (const { problem } of newFaults) counts[problem]++;
      if (counted.length > 0) flagged.push(node);
      if (kept && kept.length + newFaults.length > MAX_KEPT_FAULTS) kept = undefined;
      for (const fault of newFaults) kept?.push(fault);
    }
    const { gaps, unchecked } = findGaps(graph, counts.pages, this.#isIgnored);
    const verdict = PROBLEMS.some((problem) => this.fails(problem) && counts[problem] > 0)
      ? "failed"
      : gaps.length > 0
        ? "incomplete"
        : "clean";
    const mended = gaps.length > 0 ? 0 : (this.#filters.baseline?.size ?? 0) - counts.known;
    const baseUrl = guessBaseUrl(graph);
    this.#firstPass = {
      summary: { verdict, ...counts, mended, unchecked, gaps, ...(baseUrl && { baseUrl }) },
      flagged,
      kept,
    };
    return this.#firstPass;
  }

  /** Yields the faults by page, in the order of the records, and then by position. */
  *faults(): Generator<Fault> {
    const { flagged, kept } = this.#runFirstPass();
    if (kept) return yield* kept;
    const onlyNew = this.#baselineFilter();
    for (let i = 0; i < flagged.length; i++) {
      const { faults, file } = this.#examine(flagged.get(i));
      yield* onlyNew(this.#withoutIgnored(faults), file);
    }
  }

  *findings(): Generator<Finding> {
    for (const fault of this.faults()) yield this.describe(fault);
  }

  /** The pages that no link leads to. */
  *orphans(): Generator<number> {
    for (let node = 0; node < this.graph.size; node++) if (isOrphan(this.graph, node)) yield node;
  }

  /** Whether findings are traced to their source files. */
  get tracesSources(): boolean {
    return this.#filters.sourceOf !== undefined;
  }

  /** Whether a finding of this kind fails the check. Any other is a warning. */
  fails(problem: Problem): boolean {
    return (this.#filters.failOn ?? FAILING_PROBLEMS).includes(problem);
  }

  describe(fault: Fault): Finding {
    const finding = this.#describer.describe(fault);
    const source = this.#filters.sourceOf?.(finding);
    return source ? { ...finding, source } : finding;
  }

  /** In a folder crawl, returns the page's file relative to the working directory. */
  fileOf(page: number): string | undefined {
    return this.#files.pathOf(page);
  }

  #runFirstPass(): FirstPass {
    return runToEnd(this.prepare());
  }

  /** `occurrences` counts the page's links. It is undefined for a node that was not parsed for links. */
  #examine(node: number): { faults: Fault[]; occurrences?: number } & FileIdentity {
    const { graph } = this;
    const finder = this.#finder;
    // No page links to a start URL or an orphan, so a bad one is reported without a page.
    if (graph.state(node) !== "ok")
      return { faults: graph.parent(node) < 0 ? finder.faultsWithoutPosition(-1, node) : [] };
    const type = graph.type(node);
    if (graph.external(node) || (graph.linkCount(node) === 0 && !isParsed(type))) return { faults: [] };
    const facts = graph.facts(node, EXAMINED_FACTS);
    const detail = detailIn(facts);
    if (detail.places.length === 0 && this.#isOnlyTarget(node, detail)) return { faults: [] };
    const faults = finder.faultsIn(node, detail);
    if (faults.length > 0) this.#files.note(node, detail);
    return {
      faults,
      occurrences: detail.places.length / 4,
      file: detail.file,
      etag: facts.etag,
    };
  }

  /** Whether a file was only tested for its existence or its anchors, so that it does not count as a page. */
  #isOnlyTarget(node: number, { anchors, wording }: PageDetail): boolean {
    return inRepository(this.graph, node) ? !wording : anchors === null && this.#isUnread(node);
  }

  #withoutIgnored(faults: Fault[]): Fault[] {
    const { ignore = [], accept = [] } = this.#filters;
    if (ignore.length + accept.length === 0) return faults;
    return faults.filter((fault) => {
      const { target, end, fragment } = fault;
      const { status, reason } = outcomeOf(this.graph, fault);
      if (accept.some((one) => one === status || one === reason)) return false;
      const urls = (end === target || end === ENDLESS_REDIRECTS ? [target] : [target, end]).map((node) =>
        this.graph.url(node),
      );
      return !urls.some(
        (url) => this.#isIgnored(url) || (fragment !== undefined && this.#isIgnored(`${url}#${fragment}`)),
      );
    });
  }

  /** Returns a filter that drops the faults known from the baseline. It must be called for each page in turn. */
  #baselineFilter(): (faults: Fault[], file: string | undefined) => Fault[] {
    const { graph } = this;
    const match = this.#filters.baseline?.matcher();
    if (!match) return (faults) => faults;
    return (faults, file) => {
      const entries = faults.map(({ problem, page, line, column, target, fragment }): BaselineEntry => {
        const address = page < 0 ? null : graph.url(page);
        const missing = problem === "fragment" ? fragment : undefined;
        return { problem, url: graph.url(target), fragment: missing, page: address, file, line, column };
      });
      const known = match(entries);
      return faults.filter((_, i) => !known[i]);
    };
  }
}
