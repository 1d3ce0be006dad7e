import { IntList } from "../util/int-list.js";
import type { Prefetcher } from "./prefetcher.js";
import { redirectChain } from "./redirects.js";
import type { Walk } from "./walk.js";

/** What a URL has reserved: one page, and until its record arrives the longest chain of redirects too. */
const KNOWN = 1;
const UNKNOWN = 2;

/** How the budget may run ahead of what is certain. */
export interface EarlyVisits {
  /** The most results that may go unused. */
  readonly limit: number;
  /** Requests a URL, and holds its result back until the URL is certain. */
  start(id: number): void;
}

/**
 * Under `maxPages`, finds the queued URLs that are within the limit whatever the outstanding responses turn out to be.
 * A URL without a record may start a chain of redirects, and each redirect counts as a page. Few URLs would be certain
 * at a time, so those that follow are requested early if they are within the limit unless there is a further redirect.
 * In a depth-first crawl only the next URL is certain, because any page may lead to all the others.
 */
export class PageBudget {
  readonly #walk: Walk;
  readonly #prefetcher: Prefetcher;
  readonly #maxHops: number;
  readonly #earlyVisits: EarlyVisits;
  readonly #reservations = new IntList();
  /** The number of reservations of each kind. */
  readonly #counts = [0, 0, 0];
  /** The entries of the queue before `#certain` are reserved, and those in `#early` have been requested early. */
  #certain = 0;
  readonly #early: number[] = [];
  #next = 0;
  #seedsResolved = false;

  /** `maxHops` is 0 for a visitor that never returns a redirect. */
  constructor(walk: Walk, prefetcher: Prefetcher, maxHops: number, earlyVisits: EarlyVisits) {
    this.#walk = walk;
    this.#prefetcher = prefetcher;
    this.#maxHops = maxHops;
    this.#earlyVisits = earlyVisits;
  }

  advance(): void {
    const { queue, head, tree, plan, starts } = this.#walk;
    if (plan.order !== "bfs" || this.#walk.isGoingBack) return;
    // The scope may widen until the start URLs are resolved, so a URL that is out of scope now may still cost a visit.
    const end = this.#seedsResolved ? queue.length : starts.length;
    for (this.#certain = Math.max(this.#certain, head); this.#certain < end; this.#certain++) {
      const remaining = this.#unreserved - this.#maxHops * this.#counts[UNKNOWN];
      if (remaining <= 0 || !this.#keepsItsPlace(this.#certain)) break;
      const id = queue.get(this.#certain);
      if (!this.#isCounted(id, tree.depths.get(id))) continue;
      this.#reserveChain(id);
      this.#prefetcher.add(id, tree.depths.get(id), Math.min(this.#maxHops, remaining - 1));
    }
  }

  /** Requests the URLs after the certain ones early. It is called once those have been dispatched. */
  runAhead(): void {
    const { queue, tree, plan } = this.#walk;
    if (plan.order !== "bfs" || this.#walk.isGoingBack || !this.#seedsResolved) return;
    const early = this.#early;
    while (early[0] < this.#certain) early.shift();
    const room = Math.min(this.#earlyVisits.limit, this.#unreserved);
    for (this.#next = Math.max(this.#next, this.#certain); this.#next < queue.length; this.#next++) {
      if (early.length >= room || !this.#keepsItsPlace(this.#next)) return;
      const id = queue.get(this.#next);
      if (!this.#isCounted(id, tree.depths.get(id))) continue;
      early.push(this.#next);
      this.#earlyVisits.start(id);
    }
  }

  onRecord(id: number): void {
    if (this.#reservations.get(id) !== 0) this.#reserveChain(id);
  }

  onLinkFollowed(first: number, page: number): void {
    const { pages, tree } = this.#walk;
    for (const id of redirectChain(pages, first)) if (id === first || tree.has(id)) this.#reserve(id, 0);
    if (page !== 0 && this.#seedsResolved) this.#prefetchExternalLinks(page);
  }

  onSeedsResolved(): void {
    this.#seedsResolved = true;
    const { order } = this.#walk.tree;
    for (let position = 0; position < order.length; position++) this.#prefetchExternalLinks(order.get(position));
  }

  /** The pages that are left if no outstanding response is a redirect. */
  get #unreserved(): number {
    return this.#walk.plan.maxPages - this.#walk.visited - this.#counts[KNOWN] - this.#counts[UNKNOWN];
  }

  /** A trap may give this URL's place to another, or give other URLs a place before the next. */
  #keepsItsPlace(position: number): boolean {
    const { queue, tree, traps } = this.#walk;
    return this.#walk.escapesTraps(position) && !traps?.mayReopen(tree.parents.get(queue.get(position)));
  }

  #isCounted(id: number, depth: number): boolean {
    return this.#walk.scopes.of(id) === "inside" && depth <= this.#walk.plan.depth;
  }

  /** External links do not count against the limit, so those of a visited page are certain to be requested. */
  #prefetchExternalLinks(page: number): void {
    const { pages, scopes, tree } = this.#walk;
    if (!scopes.scope.requestsExternal || tree.skipReason(page) !== undefined) return;
    const external = pages.links(page).filter((id) => id > 0 && scopes.of(id) === "outside");
    for (const id of external) this.#prefetcher.add(id, 0);
  }

  /** Reserves for a URL and for the redirects from it that are known. */
  #reserveChain(first: number): void {
    const { pages, scopes, tree } = this.#walk;
    for (const id of redirectChain(pages, first)) {
      if (this.#seedsResolved && scopes.of(id) !== "inside") return;
      const isFree = pages.state(id) === "skipped" || tree.has(id);
      this.#reserve(id, isFree ? 0 : pages.has(id) ? KNOWN : UNKNOWN);
    }
  }

  #reserve(id: number, kind: number): void {
    this.#counts[this.#reservations.get(id)]--;
    this.#counts[kind]++;
    this.#reservations.set(id, kind);
  }
}
