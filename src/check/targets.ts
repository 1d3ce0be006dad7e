import type { FactName, PageFacts } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { NO_DETAIL, type PageDetail } from "../core/page-detail.js";
import { endOfRedirects, isPermanentRedirect, redirectChain } from "../core/redirects.js";
import { isRedirectResponse } from "../model/nodes.js";
import { ENDLESS_REDIRECTS, type Problem } from "./types.js";

const DETAIL: readonly FactName[] = ["detail"];

export const detailIn = ({ detail }: PageFacts): PageDetail => (detail === undefined ? NO_DETAIL : JSON.parse(detail));
export const detailOf = (graph: Graph, node: number): PageDetail => detailIn(graph.facts(node, DETAIL));

/** Parses a detail from its anchors on, which leaves out the links that make up most of it. `lines` comes later. */
export function anchorsOf(graph: Graph, node: number): Pick<PageDetail, "anchors" | "lines"> {
  const { detail = "" } = graph.facts(node, DETAIL);
  // A quote inside a JSON string is escaped, so this only finds the key.
  const start = detail.indexOf('"anchors":');
  return start < 0 ? NO_DETAIL : JSON.parse(`{${detail.slice(start)}`);
}

const DOES_NOT_FORWARD = -1;

/** The link of a page that only forwards. */
export interface Forward {
  readonly target: number;
  readonly hasFragment: boolean;
}

/** Resolves a link through its redirects. */
export class TargetResolver {
  readonly #graph: Graph;
  /** Holds 1 for each redirect whose `Location` is known to have no fragment. */
  readonly #hasNoFragment: Uint8Array;
  /** For each page that was asked about: DOES_NOT_FORWARD, or twice its target plus one if that has a fragment. */
  readonly #forwards = new Map<number, number>();

  constructor(graph: Graph) {
    this.#graph = graph;
    this.#hasNoFragment = new Uint8Array(graph.size);
  }

  /**
   * Returns the node where a link's redirects end, or ENDLESS_REDIRECTS. The limit applies to each link separately,
   * because the walk marks a long chain as broken only at the node where it first entered it.
   */
  end(node: number): number {
    const graph = this.#graph;
    const end = endOfRedirects(graph, node);
    return end < 0 || isRedirectResponse(graph, end) ? ENDLESS_REDIRECTS : end;
  }

  problemAt(end: number): Problem | undefined {
    if (end === ENDLESS_REDIRECTS) return "broken";
    const state = this.#graph.state(end);
    if (state === "broken" || state === "blocked") return state;
    return state === "skipped" && this.#graph.reason(end) === "invalid" ? "broken" : undefined;
  }

  /** A link keeps its fragment through redirects, unless a `Location` has its own. The chain must not be a loop. */
  fragmentAtEnd(node: number, written: string | undefined): string | undefined {
    return this.#fragmentAfter(redirectChain(this.#graph, node).slice(0, -1), written);
  }

  /** Follows the permanent redirects at the start of a chain that ends. It returns the new address, if there is one. */
  permanentMove(node: number): { end: number; fragment?: string } | undefined {
    const graph = this.#graph;
    const chain = redirectChain(graph, node);
    const hops = chain.findIndex((at) => graph.state(at) !== "redirect" || !isPermanentRedirect(graph.status(at)));
    return hops > 0 ? { end: chain[hops], fragment: this.#fragmentAfter(chain.slice(0, hops), undefined) } : undefined;
  }

  forwardOf(page: number): Forward | undefined {
    const packed = this.#forwards.get(page) ?? this.#readForward(page);
    this.#forwards.set(page, packed);
    return packed === DOES_NOT_FORWARD ? undefined : { target: packed >> 1, hasFragment: (packed & 1) === 1 };
  }

  #readForward(page: number): number {
    const { forward, places } = detailOf(this.#graph, page);
    if (forward === undefined || places[4 * forward] < 0) return DOES_NOT_FORWARD;
    return 2 * this.#graph.links(page)[places[4 * forward]] + (places[4 * forward + 3] < 0 ? 0 : 1);
  }

  #fragmentAfter(redirects: readonly number[], written: string | undefined): string | undefined {
    const graph = this.#graph;
    const hasNoFragment = this.#hasNoFragment;
    let fragment = written;
    for (const at of redirects) {
      const own = hasNoFragment[at] ? undefined : detailOf(graph, at).fragments.at(0);
      if (own === undefined) hasNoFragment[at] = 1;
      else fragment = own;
    }
    return fragment;
  }
}
