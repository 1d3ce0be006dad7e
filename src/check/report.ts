import { join, relative, sep } from "node:path";
import { type Graph, mountsOf } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { NO_DETAIL } from "../core/page-detail.js";
import { matchAny } from "../url/glob.js";
import { mountOf } from "../url/mounts.js";
import { IntList } from "../util/packed-arrays.js";
import type { Baseline, Entry } from "./baseline.js";
import { Judge } from "./faults.js";
import { unseen } from "./gaps.js";
import { Suggestions } from "./suggest.js";
import { detailIn, detailOf } from "./targets.js";
import { type Provenance, Twins } from "./twins.js";
import { type CheckSummary, ENDLESS, type Fault, type Finding } from "./types.js";

/** Which findings count. */
export interface Rules {
  readonly ignore?: readonly string[];
  readonly accept?: readonly number[];
  readonly baseline?: Baseline;
}

interface Survey {
  readonly summary: CheckSummary;
  /** The nodes that have something to report. */
  readonly flagged: IntList;
}

const NODES_A_STEP = 2000;

/**
 * The findings of a graph. They are never held: one pass counts them and notes their pages, and each reader then
 * judges those pages again. So a dead link in the footer of a million pages costs a number for each.
 */
export class Report {
  readonly graph: Graph;
  readonly #rules: Rules;
  readonly #ignores: (url: string) => boolean;
  readonly #judge: Judge;
  readonly #suggestions: Suggestions;
  #surveyed: Survey | undefined;
  /** The file of the last page examined, as the findings of a page come together. */
  #last: { page: number; file?: string } = { page: -1 };

  constructor(graph: Graph, rules: Rules) {
    this.graph = graph;
    this.#rules = rules;
    this.#ignores = rules.ignore?.length ? matchAny(rules.ignore) : () => false;
    this.#judge = new Judge(graph);
    this.#suggestions = new Suggestions(graph);
  }

  get summary(): CheckSummary {
    return this.#survey().summary;
  }

  /** The first pass, in steps between which a caller may let the event loop turn. */
  *prepare(): Generator<void, Survey> {
    if (this.#surveyed) return this.#surveyed;
    const { graph } = this;
    const counts = { pages: 0, links: 0, broken: 0, fragment: 0, blocked: 0, ignored: 0, known: 0, orphans: 0 };
    const flagged = new IntList();
    const twins = new Twins(graph);
    const onlyNew = this.#baselineFilter();
    for (let node = 0; node < graph.size; node++) {
      if (node % NODES_A_STEP === 0) yield;
      const { faults, places, ...provenance } = this.#examine(node);
      if (places !== undefined) counts.pages++;
      counts.links += places ?? 0;
      if (this.#isOrphan(node)) counts.orphans++;
      if (faults.length === 0 || twins.repeats(node, provenance, faults)) continue;
      const counted = this.#withoutIgnored(faults);
      const fresh = onlyNew(counted);
      counts.ignored += faults.length - counted.length;
      counts.known += counted.length - fresh.length;
      for (const { problem } of fresh) counts[problem]++;
      if (counted.length > 0) flagged.push(node);
    }
    const { gaps, unchecked } = unseen(graph, this.#ignores);
    const verdict = counts.broken + counts.fragment > 0 ? "failed" : gaps.length > 0 ? "incomplete" : "clean";
    const mended = gaps.length > 0 ? 0 : (this.#rules.baseline?.size ?? 0) - counts.known;
    this.#surveyed = { summary: { verdict, ...counts, mended, unchecked, gaps }, flagged };
    return this.#surveyed;
  }

  /** By page, in the order of the records, and by position. */
  *faults(): Generator<Fault> {
    const { flagged, summary } = this.#survey();
    if (summary.broken + summary.fragment + summary.blocked === 0) return;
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

  describe(fault: Fault): Finding {
    const { graph } = this;
    const { problem, page, line, column, target, end, fragment } = fault;
    const status = this.#statusOf(fault);
    const file = page < 0 ? undefined : this.fileOf(page);
    return {
      problem,
      url: graph.url(target),
      ...(status !== undefined && { status }),
      ...(fragment === undefined ? { reason: end === ENDLESS ? "redirect-loop" : graph.reason(end) } : { fragment }),
      ...(end !== target && end !== ENDLESS && { redirect: graph.url(end) }),
      page: page < 0 ? null : graph.url(page),
      ...(file !== undefined && { file }),
      ...(line > 0 && { line, column }),
      ...(page >= 0 && graph.orphan(page) && { orphan: true }),
      ...(end !== ENDLESS && this.#adviceOn(end, fragment)),
    };
  }

  /** The file of a folder's page, relative to the working folder. */
  fileOf(page: number): string | undefined {
    const mount = mountOf(mountsOf(this.graph.info), this.graph.url(page));
    if (!mount) return undefined;
    if (this.#last.page !== page) this.#last = { page, file: detailOf(this.graph, page).file };
    return this.#last.file && relative(".", join(mount.path, this.#last.file)).replaceAll(sep, "/");
  }

  #adviceOn(end: number, fragment: string | undefined): Pick<Finding, "note" | "suggestion"> {
    const { graph } = this;
    const suggestions = this.#suggestions;
    const { near, note } = fragment === undefined && mountsOf(graph.info).length > 0 ? detailOf(graph, end) : NO_DETAIL;
    if (note !== undefined) return { note };
    const suggestion =
      fragment === undefined ? (near ?? suggestions.forUrl(end)) : suggestions.forFragment(end, fragment);
    return suggestion === undefined ? {} : { suggestion };
  }

  #survey(): Survey {
    const steps = this.prepare();
    for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
  }

  #isOrphan(node: number): boolean {
    return this.graph.orphan(node) && this.graph.state(node) === "ok";
  }

  /** `places` is undefined for a node that was not read for links. */
  #examine(node: number): { faults: Fault[]; places?: number } & Provenance {
    const { graph } = this;
    const judge = this.#judge;
    // No page answers for a start URL or an orphan that is bad itself.
    if (graph.state(node) !== "ok") return { faults: graph.parent(node) < 0 ? judge.unplaced(-1, node) : [] };
    const type = graph.type(node);
    if (graph.external(node) || (graph.linkCount(node) === 0 && !isHtml(type) && type !== "text/css")) {
      return { faults: [] };
    }
    const facts = graph.facts(node);
    const detail = detailIn(facts);
    this.#last = { page: node, file: detail.file };
    return {
      faults: judge.faultsIn(node, detail),
      places: detail.places.length / 4,
      file: detail.file,
      etag: facts.etag,
    };
  }

  #statusOf({ problem, end }: Fault): number | undefined {
    return problem === "fragment" || end === ENDLESS ? undefined : this.graph.status(end);
  }

  #withoutIgnored(faults: Fault[]): Fault[] {
    const { ignore = [], accept = [] } = this.#rules;
    if (ignore.length + accept.length === 0) return faults;
    return faults.filter((fault) => {
      const { target, end, fragment } = fault;
      if (accept.includes(this.#statusOf(fault) ?? 0)) return false;
      const urls = (end === target || end === ENDLESS ? [target] : [target, end]).map((node) => this.graph.url(node));
      return !urls.some((url) => this.#ignores(url) || (fragment !== undefined && this.#ignores(`${url}#${fragment}`)));
    });
  }

  /** Takes the faults of each page in turn. */
  #baselineFilter(): (faults: Fault[]) => Fault[] {
    const { graph } = this;
    const match = this.#rules.baseline?.matcher();
    if (!match) return (faults) => faults;
    const entryOf = ({ problem, page, line, column, target, fragment }: Fault): Entry => {
      const [address, file] = page < 0 ? [null, undefined] : [graph.url(page), this.#last.file];
      return { problem, url: graph.url(target), fragment, page: address, file, line, column };
    };
    return (faults) => {
      const known = match(faults.map(entryOf));
      return faults.filter((_, i) => !known[i]);
    };
  }
}
