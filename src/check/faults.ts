import type { Graph } from "../core/graph.js";
import type { PageDetail } from "../core/page-detail.js";
import { MAX_REDIRECTS } from "../core/redirects.js";
import { AnchorCache, anchorOf } from "./anchors.js";
import { isExcused } from "./special-pages.js";
import type { Suspects } from "./suspects.js";
import { TargetResolver } from "./targets.js";
import type { Fault } from "./types.js";

type Verdict = Pick<Fault, "problem" | "end" | "fragment">;

/** Finds the bad links of one page at a time. */
export class FaultFinder {
  readonly #graph: Graph;
  readonly #targets: TargetResolver;
  readonly #anchors: AnchorCache;
  readonly #suspects: Suspects;
  readonly #reportsMoved: boolean;
  /** Holds 1 for each node that is `ok` and not external. Nearly all links lead to one, and need no closer look. */
  readonly #works: Uint8Array;

  constructor(graph: Graph, suspects: Suspects, reportsMoved: boolean) {
    this.#graph = graph;
    this.#targets = new TargetResolver(graph);
    this.#anchors = new AnchorCache(graph);
    this.#suspects = suspects;
    this.#reportsMoved = reportsMoved;
    this.#works = new Uint8Array(graph.size).map((_, node) =>
      Number(graph.state(node) === "ok" && !graph.external(node)),
    );
  }

  /** Returns the faults in source order. A link has at most one, which is its worst. */
  faultsIn(page: number, { places, fragments }: PageDetail): Fault[] {
    const graph = this.#graph;
    const links = graph.links(page);
    const hasPosition = new Uint8Array(links.length);
    const faults: Fault[] = [];
    for (let at = 0; at < places.length; at += 4) {
      const link = places[at];
      const target = link < 0 ? page : links[link];
      if (link >= 0) hasPosition[link] = 1;
      const fragment = places[at + 3] < 0 ? undefined : fragments[places[at + 3]];
      if (this.#works[target] && (fragment === undefined || this.#anchors.has(target, fragment))) continue;
      const occurrence = at / 4;
      const verdict = this.#judge(page, occurrence, target, fragment);
      if (!verdict || isExcused(graph, page, target, verdict.end)) continue;
      const { problem, end } = verdict;
      faults.push({
        problem,
        page,
        line: places[at + 1],
        column: places[at + 2],
        occurrence,
        target,
        end,
        fragment: verdict.fragment,
      });
    }
    // A link from a `Refresh` header has no position in the source.
    for (let link = 0; link < links.length; link++)
      if (!hasPosition[link]) faults.push(...this.faultsWithoutPosition(page, links[link]));
    return faults.sort((a, b) => a.line - b.line || a.column - b.column);
  }

  /** Checks a link that has no source position. It returns one fault or none. */
  faultsWithoutPosition(page: number, target: number): Fault[] {
    const verdict = this.#failure(this.#targets.end(target));
    return verdict ? [{ ...verdict, page, line: 0, column: 0, occurrence: -1, target }] : [];
  }

  #judge(page: number, occurrence: number, target: number, fragment: string | undefined): Verdict | undefined {
    const end = this.#targets.end(target);
    return (
      this.#failure(end) ?? this.#missingFragment(target, end, fragment) ?? this.#warning(page, occurrence, target, end)
    );
  }

  #failure(end: number): Verdict | undefined {
    const problem = this.#targets.problemAt(end);
    return problem && { problem, end };
  }

  #missingFragment(target: number, firstEnd: number, written: string | undefined): Verdict | undefined {
    const targets = this.#targets;
    let [link, end, carried] = [target, firstEnd, written];
    for (let forwards = 0; forwards <= MAX_REDIRECTS; forwards++) {
      if (end !== link) carried = targets.fragmentAtEnd(link, carried);
      const fragment = carried && anchorOf(carried);
      if (!fragment || !this.#anchors.isMissing(end, fragment)) return undefined;
      const forward = targets.forwardOf(end);
      if (forward === undefined) return { problem: "fragment", end, fragment };
      [link, end] = [forward.target, targets.end(forward.target)];
      // These two are faults of the forwarding page's own link, and are reported there.
      if (forward.hasFragment || targets.problemAt(end)) return undefined;
    }
    return undefined;
  }

  #warning(page: number, occurrence: number, target: number, end: number): Verdict | undefined {
    const move = this.#reportsMoved && end !== target ? this.#targets.permanentMove(target) : undefined;
    if (move) return { problem: "moved", ...move };
    return this.#suspects.isSuspect(page, occurrence, target) ? { problem: "suspect", end: target } : undefined;
  }
}
