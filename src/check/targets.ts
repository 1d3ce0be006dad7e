import type { PageFacts } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { NO_DETAIL, type PageDetail } from "../core/page-detail.js";
import { endOfRedirects, redirectChain } from "../core/redirects.js";
import { redirects } from "../graph/nodes.js";
import { ENDLESS, type Problem } from "./types.js";

export const detailIn = ({ detail }: PageFacts): PageDetail => (detail === undefined ? NO_DETAIL : JSON.parse(detail));
export const detailOf = (graph: Graph, node: number): PageDetail => detailIn(graph.facts(node));

/** Where a click on a link ends. */
export class Targets {
  readonly #graph: Graph;
  /** 1 for a redirect whose `Location` is known to have no fragment. */
  readonly #plain: Uint8Array;

  constructor(graph: Graph) {
    this.#graph = graph;
    this.#plain = new Uint8Array(graph.size);
  }

  /** Each link has its own MAX_REDIRECTS: the walk marks only the head of a long chain that it happened to enter first. */
  end(node: number): number {
    const graph = this.#graph;
    const end = endOfRedirects(graph, node);
    return end < 0 || redirects(graph, end) ? ENDLESS : end;
  }

  problemAt(end: number): Problem | undefined {
    if (end === ENDLESS) return "broken";
    const state = this.#graph.state(end);
    if (state === "broken" || state === "blocked") return state;
    return state === "skipped" && this.#graph.reason(end) === "invalid" ? "broken" : undefined;
  }

  /** A link's fragment is carried through its redirects, unless a `Location` brings its own. They must not be endless. */
  fragmentAtEnd(node: number, written: string | undefined): string | undefined {
    const graph = this.#graph;
    const plain = this.#plain;
    let fragment = written;
    for (const at of redirectChain(graph, node).slice(0, -1)) {
      const own = plain[at] ? undefined : detailOf(graph, at).fragments.at(0);
      if (own === undefined) plain[at] = 1;
      else fragment = own;
    }
    return fragment;
  }
}
