import { IntList } from "../util/packed-arrays.js";
import { MAX_REDIRECTS } from "./redirects.js";
import type { Walk } from "./walk.js";

/** A way to a URL is ranked by its clicks, then by its redirects since the last click. 0 stands for none. */
const CLICK = 32;
const wayOf = (depth: number, hops: number): number => depth * CLICK + hops + 1;
const depthOf = (way: number): number => Math.floor((way - 1) / CLICK);
const hopsOf = (way: number): number => (way - 1) % CLICK;

/**
 * Finds the URLs that the walk is sure to reach, so that they can be fetched before it gets there.
 * Any known way to a URL bounds its depth from above, and a shorter way that turns up later is passed on to its links.
 * Under `maxPages` the links of a page that is not settled are never sure, and only redirects are followed here.
 */
export class Prefetcher {
  readonly #walk: Walk;
  readonly #want: (id: number) => void;
  readonly #ways = new IntList();
  readonly #work = new IntList();
  readonly #followsLinks: boolean;
  /** What a click adds to the depth: nothing when depth cannot matter, so that no way is ever improved. */
  readonly #step: number;
  #landed = false;

  constructor(walk: Walk, want: (id: number) => void) {
    this.#walk = walk;
    this.#want = want;
    this.#followsLinks = walk.plan.maxPages === Infinity;
    this.#step = walk.plan.depth === Infinity ? 0 : 1;
  }

  /** The walk will click on `id` at this depth or less, and follow at least `hops` redirects from it. */
  add(id: number, depth: number, hops = MAX_REDIRECTS): void {
    this.#offer(id, wayOf(depth * this.#step, MAX_REDIRECTS - hops));
    this.#spread();
  }

  /** The best known way to a URL, as clicks and then redirects. */
  distanceTo(id: number): [depth: number, hops: number] | undefined {
    const way = this.#ways.get(id);
    return way === 0 ? undefined : [depthOf(way), hopsOf(way)];
  }

  onRecord(id: number): void {
    if (this.#ways.get(id) === 0) return;
    this.#work.push(id);
    this.#spread();
  }

  /** The scope is final: what it had refused so far may belong to it now. */
  onSeedsResolved(): void {
    this.#landed = true;
    for (let id = 1; id < this.#ways.length; id++) if (this.#ways.get(id) !== 0) this.#work.push(id);
    this.#spread();
  }

  #offer(id: number, way: number): void {
    const known = this.#ways.get(id);
    if (known !== 0 && known <= way) return;
    this.#ways.set(id, way);
    this.#work.push(id);
  }

  #spread(): void {
    for (let i = 0; i < this.#work.length; i++) this.#follow(this.#work.get(i));
    this.#work.clear();
  }

  #follow(id: number): void {
    const { pages, scopes, tree, plan } = this.#walk;
    const way = this.#ways.get(id);
    const verdict = scopes.of(id);
    const requested = verdict === "inside" ? depthOf(way) <= plan.depth : verdict === "outside" && this.#landed;
    if (!requested || tree.skipReason(id) !== undefined) return;
    if (!pages.has(id)) {
      this.#want(id);
      return;
    }
    const target = pages.redirectTarget(id);
    if (target !== undefined && !(verdict === "outside" && scopes.of(target) === "inside")) {
      if (hopsOf(way) < MAX_REDIRECTS) this.#offer(target, way + 1);
    } else if (this.#followsLinks) {
      const next = wayOf(depthOf(way) + this.#step, 0);
      const links = pages.links(id);
      for (let i = 0; i < links.length; i++) if (links[i] > 0) this.#offer(links[i], next);
    }
  }
}
