// A term is known by a hash of 44 bits. Making and looking up strings would take most of the time of a build. In an
// index of a million terms, one search in ten million then has a term that is taken for another.

/** The upper bits of a hash select a row of the postings, and the lower 32 are the term's key in that row. */
export const BUCKETS = 2 ** 12;
const LOW = 2 ** 32;

export const bucketOf = (hash: number): number => Math.floor(hash / LOW) % BUCKETS;
export const keyOf = (hash: number): number => hash | 0;

/** Returns 52 bits, and never 0. */
export function hashOf(text: string, start = 0, end = text.length): number {
  let [low, high] = [0x811c9dc5 | 0, 0x41c6ce57];
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    low = Math.imul(low ^ code, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ low, 0x85ebca77);
    high ^= high >>> 13;
  }
  return (high >>> 12) * LOW + (low >>> 0) || 1;
}

/** Gives a number to each hash. Its owner must clear it before it is full. */
export class HashTable {
  size = 0;
  /** Each slot has a hash, or 0, and a value. */
  readonly slots: Float64Array;
  readonly #mask: number;

  constructor(capacity: number) {
    this.slots = new Float64Array(2 * capacity);
    this.#mask = 2 * capacity - 1;
  }

  /** Returns the place of a hash's value in `slots`. The value of a new hash is 0. */
  placeOf(hash: number): number {
    const { slots } = this;
    for (let at = (hash << 1) & this.#mask; ; at = (at + 2) & this.#mask) {
      if (slots[at] === hash) return at + 1;
      if (slots[at] !== 0) continue;
      slots[at] = hash;
      this.size++;
      return at + 1;
    }
  }

  clear(): void {
    this.slots.fill(0);
    this.size = 0;
  }
}
