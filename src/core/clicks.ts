import { IntList } from "../util/int-list.js";
import { type FactName, isNavigation, linkFactsOf } from "./facts.js";
import type { Graph } from "./graph.js";
import { isHtml } from "./media-types.js";
import { endOfRedirects } from "./redirects.js";

const LINK_FACTS: readonly FactName[] = ["linkFacts"];
const DAMPING = 0.85;
const MAX_ITERATIONS = 100;
const TOLERANCE = 1e-7;
const NODES_PER_STEP = 2000;
const NO_PATH = -1;

/**
 * The links that a reader can click, between the working URLs of a site. A link leads to where its redirects end. The
 * crawl must have the option `facts`.
 */
export class ClickGraph {
  readonly #graph: Graph;
  /** The targets of node `n` are those from `#starts[n]` up to `#starts[n + 1]`. */
  readonly #starts: Int32Array;
  #targets = new Int32Array(0);

  constructor(graph: Graph) {
    this.#graph = graph;
    this.#starts = new Int32Array(graph.size + 1);
  }

  /** Reads the links. It yields regularly, so that the caller can let the event loop run. */
  *load(): Generator<void> {
    const graph = this.#graph;
    const targets = new IntList();
    const ends = Int32Array.from({ length: graph.size }, (_, node) => this.#endOf(node));
    const lastSource = new Int32Array(graph.size).fill(-1);
    for (let node = 0; node < graph.size; node++) {
      if (node % NODES_PER_STEP === 0) yield;
      if (ends[node] === node && graph.linkCount(node) > 0) {
        const links = graph.links(node);
        for (const [at, [element]] of linkFactsOf(graph.facts(node, LINK_FACTS)).entries()) {
          const end = ends[links[at]];
          if (end < 0 || end === node || lastSource[end] === node || !isNavigation(element)) continue;
          lastSource[end] = node;
          targets.push(end);
        }
      }
      this.#starts[node + 1] = targets.length;
    }
    this.#targets = new Int32Array(targets.length);
    for (let at = 0; at < targets.length; at++) this.#targets[at] = targets.get(at);
  }

  /** The fewest clicks from a start URL to each node, or NO_PATH. */
  depths(): Int32Array {
    const graph = this.#graph;
    const depths = new Int32Array(graph.size).fill(NO_PATH);
    const queue = new IntList();
    const reach = (node: number, depth: number): void => {
      if (node < 0 || depths[node] !== NO_PATH) return;
      depths[node] = depth;
      queue.push(node);
    };
    for (let node = 0; node < graph.size; node++) {
      if (graph.parent(node) < 0 && !graph.orphan(node)) reach(this.#endOf(node), 0);
    }
    for (let head = 0; head < queue.length; head++) {
      const node = queue.get(head);
      for (let at = this.#starts[node]; at < this.#starts[node + 1]; at++) reach(this.#targets[at], depths[node] + 1);
    }
    return depths;
  }

  /**
   * The PageRank of each node. The ranks add up to 1 over the pages and the files that can be clicked, and any other
   * node has 0. The rank of a page without links is spread over all of them.
   */
  ranks(): Float64Array {
    const [starts, targets] = [this.#starts, this.#targets];
    const graph = this.#graph;
    const { size } = graph;
    const isRanked = Uint8Array.from({ length: size }, (_, node) =>
      Number(this.#endOf(node) === node && isHtml(graph.type(node))),
    );
    for (const target of targets) isRanked[target] = 1;
    const pages = isRanked.reduce((sum, one) => sum + one, 0);
    let ranks = Float64Array.from(isRanked, (one) => one && 1 / pages);
    let next = new Float64Array(size);
    for (let iteration = 0, change = 1; iteration < MAX_ITERATIONS && change > TOLERANCE; iteration++) {
      next.fill(0);
      let passedOn = 0;
      for (let node = 0; node < size; node++) {
        const end = starts[node + 1];
        if (end === starts[node]) continue;
        passedOn += DAMPING * ranks[node];
        const share = (DAMPING * ranks[node]) / (end - starts[node]);
        for (let at = starts[node]; at < end; at++) next[targets[at]] += share;
      }
      change = 0;
      for (let node = 0; node < size; node++) {
        if (isRanked[node]) next[node] += (1 - passedOn) / pages;
        change += Math.abs(next[node] - ranks[node]);
      }
      [ranks, next] = [next, ranks];
    }
    return ranks;
  }

  /** Returns the working URL of the site at which a link to the node arrives, or -1. */
  #endOf(node: number): number {
    const graph = this.#graph;
    const end = endOfRedirects(graph, node);
    return end >= 0 && graph.state(end) === "ok" && !graph.external(end) ? end : -1;
  }
}
