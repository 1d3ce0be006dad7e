import type { Graph } from "../core/graph.js";
import type { PageDetail } from "../core/page-detail.js";
import { AnchorCache, anchorOf } from "./anchors.js";
import { TargetResolver } from "./targets.js";
import type { Fault } from "./types.js";

/** Finds the bad links of one page at a time. */
export class FaultFinder {
  readonly #graph: Graph;
  readonly #targets: TargetResolver;
  readonly #anchors: AnchorCache;

  constructor(graph: Graph) {
    this.#graph = graph;
    this.#targets = new TargetResolver(graph);
    this.#anchors = new AnchorCache(graph);
  }

  /** Returns the faults in source order. */
  faultsIn(page: number, { places, fragments }: PageDetail): Fault[] {
    const targets = this.#targets;
    const anchors = this.#anchors;
    const links = this.#graph.links(page);
    const ends = links.map((target) => targets.end(target));
    const hasPosition = new Uint8Array(links.length);
    const faults: Fault[] = [];
    for (let at = 0; at < places.length; at += 4) {
      const link = places[at];
      const target = link < 0 ? page : links[link];
      const end = link < 0 ? page : ends[link];
      if (link >= 0) hasPosition[link] = 1;
      const problem = targets.problemAt(end);
      if (problem) {
        faults.push({ problem, page, line: places[at + 1], column: places[at + 2], occurrence: at / 4, target, end });
        continue;
      }
      const written = places[at + 3] < 0 ? undefined : fragments[places[at + 3]];
      const finalFragment = end === target ? written : targets.fragmentAtEnd(target, written);
      const fragment = finalFragment && anchorOf(finalFragment);
      if (fragment && anchors.isMissing(end, fragment)) {
        faults.push({
          problem: "fragment",
          page,
          line: places[at + 1],
          column: places[at + 2],
          occurrence: at / 4,
          target,
          end,
          fragment,
        });
      }
    }
    // A link from a `Refresh` header has no position in the source.
    for (let link = 0; link < links.length; link++)
      if (!hasPosition[link]) faults.push(...this.faultsWithoutPosition(page, links[link]));
    return faults.sort((a, b) => a.line - b.line || a.column - b.column);
  }

  /** Checks a link that has no source position. It returns one fault or none. */
  faultsWithoutPosition(page: number, target: number): Fault[] {
    const end = this.#targets.end(target);
    const problem = this.#targets.problemAt(end);
    return problem ? [{ problem, page, line: 0, column: 0, occurrence: -1, target, end }] : [];
  }
}
