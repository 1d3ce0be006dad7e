/** These links take 8 MB. They are twice as many as a page may have, so no page is read back after each of its links. */
const CAPACITY = 2 ** 21;
/** The ring starts small, because V8 answers large allocations with full collections, which slow down many small crawls. */
const FIRST_CAPACITY = 2 ** 14;
const SLOTS = 2 ** 17;

/**
 * Holds the links of the pages that were stored or read most recently, in a ring of fixed size. The walk and the
 * readers of a graph go through the pages in about the order of their ids, so this serves nearly all of their reads.
 */
export class LinkCache {
  #ring = new Int32Array(FIRST_CAPACITY);
  /** The number of words that were ever written or skipped. */
  #end = 0;
  /** For each slot, the page that has it, and the value of `#end` at which its links start. */
  readonly #ids = new Int32Array(SLOTS);
  readonly #starts = new Float64Array(SLOTS);

  /** The result is a view, which the next `set` may overwrite. */
  get(id: number, count: number): Int32Array | undefined {
    const slot = id & (SLOTS - 1);
    const start = this.#starts[slot];
    if (this.#ids[slot] !== id || this.#end - start > this.#ring.length) return undefined;
    const at = start % this.#ring.length;
    return this.#ring.subarray(at, at + count);
  }

  set(id: number, links: ArrayLike<number>): void {
    // It has not wrapped around yet, so all links keep their places.
    if (this.#ring.length < CAPACITY && this.#end + 2 * links.length >= this.#ring.length) {
      const small = this.#ring;
      this.#ring = new Int32Array(CAPACITY);
      this.#ring.set(small);
    }
    // Only a caller's source can return so many links.
    if (2 * links.length > this.#ring.length) {
      this.#ring = new Int32Array(4 * links.length);
      this.#ids.fill(0);
    }
    const { length } = this.#ring;
    const room = length - (this.#end % length);
    if (links.length > room) this.#end += room;
    this.#ring.set(links, this.#end % length);
    this.#ids[id & (SLOTS - 1)] = id;
    this.#starts[id & (SLOTS - 1)] = this.#end;
    this.#end += links.length;
  }
}
