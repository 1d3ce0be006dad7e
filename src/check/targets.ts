import type { Graph } from "../core/graph.js";
import { MOST_HOPS } from "../core/records.js";
import { NO_DETAIL, type PageDetail, type PageFacts } from "../core/visitor.js";
import { ENDLESS, type Problem } from "./types.js";

export const detailIn = ({ detail }: PageFacts): PageDetail => (detail === undefined ? NO_DETAIL : JSON.parse(detail));
export const detailOf = (graph: Graph, node: number): PageDetail => detailIn(graph.facts(node));

export const isHtml = (type: string | undefined): boolean => type === "text/html" || type === "application/xhtml+xml";

/** Where a click on a link ends. */
export class Targets {
  private readonly graph: Graph;
  /** 1 for a redirect whose `Location` is known to have no fragment. */
  private readonly plain: Uint8Array;

  constructor(graph: Graph) {
    this.graph = graph;
    this.plain = new Uint8Array(graph.size);
  }

  /** Each link has its own MOST_HOPS: the walk marks only the head of a long chain that it happened to enter first. */
  end(node: number): number {
    const { graph } = this;
    let at = node;
    for (let hops = 0; graph.state(at) === "redirect"; hops++) {
      at = graph.links(at)[0];
      if (hops === MOST_HOPS || at < 0) return ENDLESS;
    }
    return graph.reason(at) === "redirect-loop" ? ENDLESS : at;
  }

  problemAt(end: number): Problem | undefined {
    if (end === ENDLESS) return "broken";
    const state = this.graph.state(end);
    if (state === "broken" || state === "blocked") return state;
    return state === "skipped" && this.graph.reason(end) === "invalid" ? "broken" : undefined;
  }

  /** A link's fragment is carried through its redirects, unless a `Location` brings its own. They must not be endless. */
  fragmentAtEnd(node: number, written: string | undefined): string | undefined {
    const { graph, plain } = this;
    let fragment = written;
    for (let at = node; graph.state(at) === "redirect"; at = graph.links(at)[0]) {
      const own = plain[at] ? undefined : detailOf(graph, at).fragments.at(0);
      if (own === undefined) plain[at] = 1;
      else fragment = own;
    }
    return fragment;
  }
}
