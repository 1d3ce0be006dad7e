import { IntList } from "../util/packed-arrays.js";
import type { Prefetcher } from "./prefetcher.js";
import type { Walk } from "./walk.js";

/**
 * Under `maxPages`, finds the queued URLs that come before the cut whatever the answers still awaited turn out to be.
 * A URL without an outcome may be the head of a chain of redirects, each of which counts, so it holds room for the
 * longest chain until it is known. Depth-first nothing is sure but the next URL, as any page may lead to all the rest.
 */
export class PageBudget {
  readonly #walk: Walk;
  readonly #prefetcher: Prefetcher;
  readonly #mostHops: number;
  readonly #held = new IntList();
  #reserved = 0;
  #next = 0;
  #landed = false;

  /** `mostHops` is 0 for a visitor that never answers with a redirect. */
  constructor(walk: Walk, prefetcher: Prefetcher, mostHops: number) {
    this.#walk = walk;
    this.#prefetcher = prefetcher;
    this.#mostHops = mostHops;
  }

  advance(): void {
    const { queue, head, tree, plan, scopes, starts, visited } = this.#walk;
    if (plan.order !== "bfs") return;
    // Until the starts have landed the scope may widen, and what is skipped today could cost a visit.
    const end = this.#landed ? queue.length : starts.length;
    for (this.#next = Math.max(this.#next, head); this.#next < end; this.#next++) {
      const room = plan.maxPages - visited - this.#reserved;
      if (room <= 0) return;
      const id = queue.get(this.#next);
      const depth = tree.depths.get(id);
      if (scopes.of(id) !== "inside" || depth > plan.depth) continue;
      this.#hold(id, this.#costOf(id));
      this.#prefetcher.add(id, depth, Math.min(this.#mostHops, room - 1));
    }
  }

  onRecord(id: number): void {
    if (this.#held.get(id) !== 0) this.#hold(id, this.#costOf(id));
  }

  onLinkFollowed(id: number, page: number): void {
    this.#hold(id, 0);
    if (page !== 0 && this.#landed) this.#reachOutsideLinks(page);
  }

  onSeedsResolved(): void {
    this.#landed = true;
    const { order } = this.#walk.tree;
    for (let place = 0; place < order.length; place++) this.#reachOutsideLinks(order.get(place));
  }

  /** They do not count against the limit, so those of a visited page are sure. */
  #reachOutsideLinks(page: number): void {
    const { pages, scopes, tree } = this.#walk;
    if (!scopes.scope.requestsOutside || tree.skipReason(page) !== undefined) return;
    for (const id of pages.links(page)) if (id > 0 && scopes.of(id) === "outside") this.#prefetcher.add(id, 0);
  }

  #costOf(id: number): number {
    const state = this.#walk.pages.state(id);
    if (state === "pending" || state === "redirect") return 1 + this.#mostHops;
    return state === "skipped" || this.#walk.tree.has(id) ? 0 : 1;
  }

  #hold(id: number, cost: number): void {
    this.#reserved += cost - this.#held.get(id);
    this.#held.set(id, cost);
  }
}
