import type { Graph } from "../core/graph.js";
import type { PageDetail } from "../core/page-detail.js";
import { Anchors, anchorOf } from "./anchors.js";
import { Targets } from "./targets.js";
import type { Fault } from "./types.js";

/** Judges the links of one page at a time. */
export class Judge {
  readonly #graph: Graph;
  readonly #targets: Targets;
  readonly #anchors: Anchors;

  constructor(graph: Graph) {
    this.#graph = graph;
    this.#targets = new Targets(graph);
    this.#anchors = new Anchors(graph);
  }

  /** In the order of their places. */
  faultsIn(page: number, { places, fragments }: PageDetail): Fault[] {
    const targets = this.#targets;
    const anchors = this.#anchors;
    const links = this.#graph.links(page);
    const ends = links.map((target) => targets.end(target));
    const placed = new Uint8Array(links.length);
    const faults: Fault[] = [];
    for (let at = 0; at < places.length; at += 4) {
      const link = places[at];
      const target = link < 0 ? page : links[link];
      const end = link < 0 ? page : ends[link];
      if (link >= 0) placed[link] = 1;
      const problem = targets.problemAt(end);
      if (problem) {
        faults.push({ problem, page, line: places[at + 1], column: places[at + 2], target, end });
        continue;
      }
      const written = places[at + 3] < 0 ? undefined : fragments[places[at + 3]];
      const carried = end === target ? written : targets.fragmentAtEnd(target, written);
      const fragment = carried && anchorOf(carried);
      if (fragment && anchors.lacks(end, fragment)) {
        faults.push({ problem: "fragment", page, line: places[at + 1], column: places[at + 2], target, end, fragment });
      }
    }
    // A `Refresh` header is a link without a place.
    for (let link = 0; link < links.length; link++) if (!placed[link]) faults.push(...this.unplaced(page, links[link]));
    return faults.sort((a, b) => a.line - b.line || a.column - b.column);
  }

  /** The fault of a URL that is known without a place: none or one. */
  unplaced(page: number, target: number): Fault[] {
    const end = this.#targets.end(target);
    const problem = this.#targets.problemAt(end);
    return problem ? [{ problem, page, line: 0, column: 0, target, end }] : [];
  }
}
