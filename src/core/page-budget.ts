import { IntList } from "../util/int-list.js";
import type { Prefetcher } from "./prefetcher.js";
import type { Walk } from "./walk.js";

/**
 * Under `maxPages`, finds the queued URLs that are within the limit whatever the outstanding responses turn out to be.
 * A URL without a record may start a chain of redirects, and each redirect counts as a page, so the URL reserves budget
 * for the longest chain until its record arrives. In a depth-first crawl only the next URL is certain, because any page
 * may lead to all the others.
 */
export class PageBudget {
  readonly #walk: Walk;
  readonly #prefetcher: Prefetcher;
  readonly #maxHops: number;
  readonly #reservations = new IntList();
  #reserved = 0;
  #next = 0;
  #seedsResolved = false;

  /** `maxHops` is 0 for a visitor that never returns a redirect. */
  constructor(walk: Walk, prefetcher: Prefetcher, maxHops: number) {
    this.#walk = walk;
    this.#prefetcher = prefetcher;
    this.#maxHops = maxHops;
  }

  advance(): void {
    const { queue, head, tree, plan, scopes, starts, visited, traps } = this.#walk;
    if (plan.order !== "bfs" || this.#walk.isGoingBack) return;
    // The scope may widen until the start URLs are resolved, so a URL that is out of scope now may still cost a visit.
    const end = this.#seedsResolved ? queue.length : starts.length;
    for (this.#next = Math.max(this.#next, head); this.#next < end; this.#next++) {
      const remaining = plan.maxPages - visited - this.#reserved;
      if (remaining <= 0) return;
      const id = queue.get(this.#next);
      // A trap may give this URL's place to another, or give other URLs a place before the next.
      if (!this.#walk.escapesTraps(this.#next) || traps?.mayReopen(tree.parents.get(id))) return;
      const depth = tree.depths.get(id);
      if (scopes.of(id) !== "inside" || depth > plan.depth) continue;
      this.#reserve(id, this.#costOf(id));
      this.#prefetcher.add(id, depth, Math.min(this.#maxHops, remaining - 1));
    }
  }

  onRecord(id: number): void {
    if (this.#reservations.get(id) !== 0) this.#reserve(id, this.#costOf(id));
  }

  onLinkFollowed(id: number, page: number): void {
    this.#reserve(id, 0);
    if (page !== 0 && this.#seedsResolved) this.#prefetchExternalLinks(page);
  }

  onSeedsResolved(): void {
    this.#seedsResolved = true;
    const { order } = this.#walk.tree;
    for (let position = 0; position < order.length; position++) this.#prefetchExternalLinks(order.get(position));
  }

  /** External links do not count against the limit, so those of a visited page are certain to be requested. */
  #prefetchExternalLinks(page: number): void {
    const { pages, scopes, tree } = this.#walk;
    if (!scopes.scope.requestsExternal || tree.skipReason(page) !== undefined) return;
    const external = pages.links(page).filter((id) => id > 0 && scopes.of(id) === "outside");
    for (const id of external) this.#prefetcher.add(id, 0);
  }

  #costOf(id: number): number {
    const state = this.#walk.pages.state(id);
    if (state === "pending" || state === "redirect") return 1 + this.#maxHops;
    return state === "skipped" || this.#walk.tree.has(id) ? 0 : 1;
  }

  #reserve(id: number, cost: number): void {
    this.#reserved += cost - this.#reservations.get(id);
    this.#reservations.set(id, cost);
  }
}
