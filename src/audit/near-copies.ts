// Finds the pages whose own text is nearly the same, without comparing all pairs.

import { limitOf } from "../model/sketch.js";
import type { Template } from "./template.js";

/** The share of their runs of words that two near copies have in common (the Jaccard index). */
const MIN_SIMILARITY = 0.7;
/** Each page keeps this many hashes of its own text, and needs this many to be compared at all. */
const KEPT_HASHES = 64;
const MIN_HASHES = 8;
/** A page is filed under its smallest hashes. Near copies fail to share one of four about once in 100 times, at worst. */
const INDEXED_HASHES = 4;
/** A page is compared with at most this many others under each hash, which keeps the cost linear. */
const MAX_COMPARISONS = 16;

/** The own text of pages that are numbered from 0. */
export class NearCopies {
  readonly #template: Template;
  readonly #hashes: Uint32Array;
  readonly #lengths: Uint8Array;
  /** For each page, the hash up to which its list is complete. */
  readonly #limits: Uint32Array;
  #size = 0;

  constructor(maxPages: number, template: Template) {
    this.#template = template;
    this.#hashes = new Uint32Array(maxPages * KEPT_HASHES);
    this.#lengths = new Uint8Array(maxPages);
    this.#limits = new Uint32Array(maxPages);
  }

  /** Returns the number of the page. */
  add(sketch: Uint32Array): number {
    const page = this.#size++;
    const own = this.#template.removeFrom(sketch);
    this.#hashes.set(own.subarray(0, KEPT_HASHES), page * KEPT_HASHES);
    this.#lengths[page] = Math.min(own.length, KEPT_HASHES);
    this.#limits[page] = own.length > KEPT_HASHES ? own[KEPT_HASHES - 1] : limitOf(sketch);
    return page;
  }

  /** Yields pairs of near copies. Each page that has one is in a pair, but not every pair is listed. */
  *pairs(): Generator<[number, number]> {
    const keys = new BigUint64Array(this.#size * INDEXED_HASHES);
    let length = 0;
    for (let page = 0; page < this.#size; page++) {
      if (this.#lengths[page] < MIN_HASHES) continue;
      for (const hash of this.#of(page).subarray(0, INDEXED_HASHES))
        keys[length++] = (BigInt(hash) << 32n) | BigInt(page);
    }
    // Each key is now two words: the page, and then the hash.
    const words = new Uint32Array(keys.subarray(0, length).sort().buffer);
    for (let at = 1; at < length; at++) {
      for (let other = at - 1; other >= Math.max(0, at - MAX_COMPARISONS); other--) {
        if (words[2 * other + 1] !== words[2 * at + 1]) break;
        if (!this.areSimilar(words[2 * other], words[2 * at])) continue;
        yield [words[2 * other], words[2 * at]];
        break;
      }
    }
  }

  #of(page: number): Uint32Array {
    return this.#hashes.subarray(page * KEPT_HASHES, page * KEPT_HASHES + this.#lengths[page]);
  }

  areSimilar(first: number, second: number): boolean {
    const [a, b] = [this.#of(first), this.#of(second)];
    const limit = Math.min(this.#limits[first], this.#limits[second]);
    let [shared, all] = [0, 0];
    for (let i = 0, j = 0; ; all++) {
      const [x, y] = [i < a.length ? a[i] : Infinity, j < b.length ? b[j] : Infinity];
      if (Math.min(x, y) > limit) break;
      if (x <= y) i++;
      if (y <= x) j++;
      if (x === y) shared++;
    }
    return shared >= MIN_HASHES && shared >= MIN_SIMILARITY * all;
  }
}
