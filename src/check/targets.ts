import type { Graph } from "../core/graph.js";
import { forwardOf } from "../core/page-detail.js";
import { endOfRedirects, isPermanentRedirect, redirectChain } from "../core/redirects.js";
import { ENDLESS_REDIRECTS } from "../findings/rule.js";
import type { Problem } from "../findings/types.js";
import { modelOf } from "../model/index.js";
import { detailOf, isRedirectResponse } from "../model/nodes.js";

/** Resolves a link through its redirects. */
export class TargetResolver {
  readonly #graph: Graph;
  /** Holds 1 for each redirect whose `Location` is known to have no fragment. */
  readonly #hasNoFragment: Uint8Array;
  readonly #forwardsToFragment = new Map<number, boolean>();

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

  /** What is wrong with a link to the node, wherever its redirects end. */
  problemOf(node: number): Problem | undefined {
    const end = this.end(node);
    if (end === ENDLESS_REDIRECTS) return "broken";
    const state = this.#graph.state(end);
    if (state === "broken" || state === "blocked") return state;
    const { pages } = modelOf(this.#graph);
    if (pages.isFallback(end) || pages.errorRedirects.get(node) === "certain") return "broken";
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

  /** Whether a page that only forwards names a fragment of its own. */
  forwardsToFragment(stub: number): boolean {
    const known = this.#forwardsToFragment;
    if (!known.has(stub)) known.set(stub, forwardOf(detailOf(this.#graph, stub))?.fragment !== undefined);
    return known.get(stub) === true;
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
