import { join, relative, sep } from "node:path";
import { type Graph, mountsOf } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { NO_DETAIL } from "../core/page-detail.js";
import { FAILING_PROBLEMS, PROBLEMS, type Problem } from "../core/problems.js";
import type { Reason } from "../core/records.js";
import { matchAny } from "../url/glob.js";
import { mountOf } from "../url/mounts.js";
import { IntList } from "../util/int-list.js";
import type { Baseline, BaselineEntry } from "./baseline.js";
import { DuplicateFilter, type FileIdentity } from "./duplicates.js";
import { FaultFinder } from "./faults.js";
import { findGaps } from "./gaps.js";
import { Suggestions } from "./suggest.js";
import { detailIn, detailOf } from "./targets.js";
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
}

const NODES_PER_STEP = 2000;

/**
 * The findings of a graph. They are not kept in memory: a first pass counts them and notes their pages, and each
 * iteration then checks those pages again. So a broken link in the footer of a million pages costs one number a page.
 */
export class CheckReport {
  readonly graph: Graph;
  readonly #rules: FindingFilters;
  readonly #isIgnored: (url: string) => boolean;
  readonly #finder: FaultFinder;
  readonly #suggestions: Suggestions;
  readonly #wording: WordingReader;
  #firstPass: FirstPass | undefined;
  /** Caches the file of the last page examined, because the findings of a page are consecutive. */
  #last: { page: number; file?: string } = { page: -1 };

  constructor(graph: Graph, rules: FindingFilters) {
    this.graph = graph;
    this.#rules = rules;
    this.#isIgnored = rules.ignore?.length ? matchAny(rules.ignore) : () => false;
    this.#finder = new FaultFinder(graph);
    this.#suggestions = new Suggestions(graph);
    this.#wording = new WordingReader(graph);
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
    const duplicates = new DuplicateFilter(graph);
    const onlyNew = this.#baselineFilter();
    for (let node = 0; node < graph.size; node++) {
      if (node % NODES_PER_STEP === 0) yield;
      const { faults, occurrences, ...fileIdentity } = this.#examine(node);
      if (occurrences !== undefined) counts.pages++;
      counts.links += occurrences ?? 0;
      if (this.#isOrphan(node)) counts.orphans++;
      if (faults.length === 0 || duplicates.isDuplicate(node, fileIdentity, faults)) continue;
      const counted = this.#withoutIgnored(faults);
      const newFaults = onlyNew(counted);
      counts.ignored += faults.length - counted.length;
      counts.known += counted.length - newFaults.length;
      for (const { problem } of newFaults) counts[problem]++;
      if (counted.length > 0) flagged.push(node);
    }
    const { gaps, unchecked } = findGaps(graph, counts.pages, this.#isIgnored);
    const verdict = PROBLEMS.some((problem) => this.fails(problem) && counts[problem] > 0)
      ? "failed"
      : gaps.length > 0
        ? "incomplete"
        : "clean";
    const mended = gaps.length > 0 ? 0 : (this.#rules.baseline?.size ?? 0) - counts.known;
    this.#firstPass = { summary: { verdict, ...counts, mended, unchecked, gaps }, flagged };
    return this.#firstPass;
  }

  /** Yields the faults by page, in the order of the records, and then by position. */
  *faults(): Generator<Fault> {
    const { flagged, summary } = this.#runFirstPass();
    if (PROBLEMS.every((problem) => summary[problem] === 0)) return;
    const onlyNew = this.#baselineFilter();
    for (let i = 0; i < flagged.length; i++) yield* onlyNew(this.#withoutIgnored(this.#examine(flagged.get(i)).faults));
  }

  *findings(): Generator<Finding> {
    for (const fault of this.faults()) yield this.describe(fault);
  }

  /** The pages that no link leads to. */
  *orphans(): Generator<number> {
    for (let node = 0; node < this.graph.size; node++) if (this.#isOrphan(node)) yield node;
  }

  /** Whether a finding of this kind fails the check. Any other is a warning. */
  fails(problem: Problem): boolean {
    return (this.#rules.failOn ?? FAILING_PROBLEMS).includes(problem);
  }

  describe(fault: Fault): Finding {
    const finding = this.#describe(fault);
    const source = this.#rules.sourceOf?.(finding);
    return source ? { ...finding, source } : finding;
  }

  #describe(fault: Fault): Finding {
    const { graph } = this;
    const { problem, page, line, column, target, end, fragment } = fault;
    const status = this.#statusOf(fault);
    const file = page < 0 ? undefined : this.fileOf(page);
    return {
      problem,
      url: graph.url(target),
      ...(status !== undefined && { status }),
      ...(fragment === undefined
        ? { reason: end === ENDLESS_REDIRECTS ? "redirect-loop" : graph.reason(end) }
        : { fragment }),
      ...(end !== target && end !== ENDLESS_REDIRECTS && { redirect: graph.url(end) }),
      page: page < 0 ? null : graph.url(page),
      ...(file !== undefined && { file }),
      ...(line > 0 && { line, column, ...this.#wording.of(page, fault.occurrence) }),
      ...(page >= 0 && graph.orphan(page) && { orphan: true }),
      ...(end !== ENDLESS_REDIRECTS && this.#hintFor(end, fragment)),
    };
  }

  /** In a folder crawl, returns the page's file relative to the working directory. */
  fileOf(page: number): string | undefined {
    const mount = mountOf(mountsOf(this.graph.info), this.graph.url(page));
    if (!mount) return undefined;
    if (this.#last.page !== page) this.#last = { page, file: detailOf(this.graph, page).file };
    return this.#last.file && relative(".", join(mount.path, this.#last.file)).replaceAll(sep, "/");
  }

  #hintFor(end: number, fragment: string | undefined): Pick<Finding, "note" | "suggestion"> {
    const { graph } = this;
    const suggestions = this.#suggestions;
    const { near, note } = fragment === undefined && mountsOf(graph.info).length > 0 ? detailOf(graph, end) : NO_DETAIL;
    if (note !== undefined) return { note };
    const suggestion =
      fragment === undefined ? (near ?? suggestions.forUrl(end)) : suggestions.forFragment(end, fragment);
    return suggestion === undefined ? {} : { suggestion };
  }

  #runFirstPass(): FirstPass {
    const steps = this.prepare();
    for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
  }

  #isOrphan(node: number): boolean {
    return this.graph.orphan(node) && this.graph.state(node) === "ok";
  }

  /** `occurrences` counts the page's links. It is undefined for a node that was not parsed for links. */
  #examine(node: number): { faults: Fault[]; occurrences?: number } & FileIdentity {
    const { graph } = this;
    const finder = this.#finder;
    // No page links to a start URL or an orphan, so a bad one is reported without a page.
    if (graph.state(node) !== "ok")
      return { faults: graph.parent(node) < 0 ? finder.faultsWithoutPosition(-1, node) : [] };
    const type = graph.type(node);
    if (graph.external(node) || (graph.linkCount(node) === 0 && !isHtml(type) && type !== "text/css")) {
      return { faults: [] };
    }
    const facts = graph.facts(node);
    const detail = detailIn(facts);
    this.#last = { page: node, file: detail.file };
    return {
      faults: finder.faultsIn(node, detail),
      occurrences: detail.places.length / 4,
      file: detail.file,
      etag: facts.etag,
    };
  }

  #statusOf({ problem, end }: Fault): number | undefined {
    return problem === "fragment" || end === ENDLESS_REDIRECTS ? undefined : this.graph.status(end);
  }

  #withoutIgnored(faults: Fault[]): Fault[] {
    const { ignore = [], accept = [] } = this.#rules;
    if (ignore.length + accept.length === 0) return faults;
    return faults.filter((fault) => {
      const { target, end, fragment } = fault;
      if (accept.includes(this.#statusOf(fault) ?? 0)) return false;
      const urls = (end === target || end === ENDLESS_REDIRECTS ? [target] : [target, end]).map((node) =>
        this.graph.url(node),
      );
      return !urls.some(
        (url) => this.#isIgnored(url) || (fragment !== undefined && this.#isIgnored(`${url}#${fragment}`)),
      );
    });
  }

  /** Returns a filter that drops the faults known from the baseline. It must be called for each page in turn. */
  #baselineFilter(): (faults: Fault[]) => Fault[] {
    const { graph } = this;
    const match = this.#rules.baseline?.matcher();
    if (!match) return (faults) => faults;
    const entryOf = ({ problem, page, line, column, target, fragment }: Fault): BaselineEntry => {
      const [address, file] = page < 0 ? [null, undefined] : [graph.url(page), this.#last.file];
      return { problem, url: graph.url(target), fragment, page: address, file, line, column };
    };
    return (faults) => {
      const known = match(faults.map(entryOf));
      return faults.filter((_, i) => !known[i]);
    };
  }
}
