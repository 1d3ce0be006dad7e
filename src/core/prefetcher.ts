import { IntList } from "../util/int-list.js";
import { isAlwaysFollowed } from "./families.js";
import { MAX_REDIRECTS } from "./redirects.js";
import type { Walk } from "./walk.js";

/**
 * A distance packs the clicks to a URL and the redirects since the last click into one number, which compares by clicks
 * first. 0 means that no path to the URL is known.
 */
const CLICK_WEIGHT = 32;
const distanceOf = (depth: number, hops: number): number => depth * CLICK_WEIGHT + hops + 1;
const depthOf = (distance: number): number => Math.floor((distance - 1) / CLICK_WEIGHT);
const hopsOf = (distance: number): number => (distance - 1) % CLICK_WEIGHT;
/** A resumed crawl has far more to propagate than this, and sends its first requests between two such slices. */
const URLS_PER_SLICE = 4096;

/**
 * Finds the URLs that the walk is certain to reach, so that they can be fetched before it gets there. Any known path to
 * a URL is an upper bound on its depth, and a shorter path that is found later is propagated to the URL's links. Under
 * `maxPages`, a link is only certain once the walk has reached its page, so this class follows only redirects.
 */
export class Prefetcher {
  readonly #walk: Walk;
  readonly #enqueue: (id: number) => void;
  readonly #distances = new IntList();
  readonly #worklist = new IntList();
  readonly #followsLinks: boolean;
  /** What a click adds to the depth. It is 0 without a depth limit, which saves propagating smaller depths. */
  readonly #depthStep: number;
  #head = 0;
  /**
   * The ids from `#sweepAt` to `#sweepEnd` are followed in turn, and need no place on the worklist. A page has a lower
   * id than the URLs that it discovered, so a resumed crawl is covered by one pass through its file.
   */
  #sweepAt = 1;
  #sweepEnd: number;
  #seedsResolved = false;

  constructor(walk: Walk, enqueue: (id: number) => void) {
    this.#walk = walk;
    this.#enqueue = enqueue;
    this.#sweepEnd = walk.pages.urls.size;
    this.#followsLinks = walk.plan.maxPages === Infinity;
    this.#depthStep = walk.plan.depth === Infinity ? 0 : 1;
  }

  /**
   * Declares that the walk will reach `id` at this depth or less, and will follow at least `hops` redirects from it.
   */
  add(id: number, depth: number, hops = MAX_REDIRECTS): void {
    this.#relax(id, distanceOf(depth * this.#depthStep, MAX_REDIRECTS - hops));
  }

  /** Whether `propagate` has more to do. */
  get isBehind(): boolean {
    return this.#worklist.length > 0 || this.#sweepAt <= this.#sweepEnd;
  }

  /** The shortest known distance to a URL, in clicks and then redirects. */
  distanceTo(id: number): [depth: number, hops: number] | undefined {
    const distance = this.#distances.get(id);
    return distance === 0 ? undefined : [depthOf(distance), hopsOf(distance)];
  }

  onRecord(id: number): void {
    this.#worklist.push(id);
  }

  /** The scope is now final, and may include URLs that it excluded before. */
  onSeedsResolved(): void {
    this.#seedsResolved = true;
    this.#sweepAt = 1;
    this.#sweepEnd = this.#walk.pages.urls.size;
  }

  /** Follows the links of one slice of the URLs whose distance or record has changed. */
  propagate(): void {
    for (let left = URLS_PER_SLICE; left > 0 && this.isBehind; left--) this.#follow(this.#next());
  }

  #next(): number {
    if (this.#worklist.length === 0) return this.#sweepAt++;
    const id = this.#worklist.get(this.#head++);
    if (this.#head === this.#worklist.length) {
      this.#worklist.clear();
      this.#head = 0;
    }
    return id;
  }

  #relax(id: number, distance: number): void {
    const known = this.#distances.get(id);
    if (known !== 0 && known <= distance) return;
    this.#distances.set(id, distance);
    // A URL that has yet to be requested does not wait for the sweep.
    if (id < this.#sweepAt || id > this.#sweepEnd || !this.#walk.pages.has(id)) this.#worklist.push(id);
  }

  /** The text of a URL is only read if the link could shorten its distance. */
  #isAlwaysFollowed(fingerprint: number, id: number, distance: number): boolean {
    const known = this.#distances.get(id);
    return (known === 0 || known > distance) && isAlwaysFollowed(fingerprint, this.#walk.pages.urls.text(id));
  }

  #follow(id: number): void {
    const { pages, scopes, tree, plan, traps } = this.#walk;
    const distance = this.#distances.get(id);
    if (distance === 0) return;
    const decision = scopes.of(id);
    const requested =
      decision === "inside" ? depthOf(distance) <= plan.depth : decision === "outside" && this.#seedsResolved;
    if (!requested || tree.skipReason(id) !== undefined) return;
    if (!pages.has(id)) {
      // Until then, the URL may turn out to be where a start URL redirects, which has to be read.
      if (this.#seedsResolved || !this.#walk.isUnread(id)) this.#enqueue(id);
      return;
    }
    const target = pages.redirectTarget(id);
    if (target !== undefined && !(decision === "outside" && scopes.of(target) === "inside")) {
      if (hopsOf(distance) < MAX_REDIRECTS) this.#relax(target, distance + 1);
    } else if (this.#followsLinks) {
      const next = distanceOf(depthOf(distance) + this.#depthStep, 0);
      const links = pages.links(id);
      // The walk reports the other links of such a page once it has judged it.
      const fingerprint = traps ? pages.fingerprint(id) : 0;
      for (let i = 0; i < links.length; i++) {
        const link = links[i];
        if (link < 0 || (fingerprint !== 0 && !this.#isAlwaysFollowed(fingerprint, link, next))) continue;
        this.#relax(link, next);
      }
    }
  }
}
