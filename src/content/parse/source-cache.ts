// A site repeats most of its tags letter for letter, so what a piece of source means is worked out once.

const SLOTS = 8192;
export const MAX_CACHED_LENGTH = 160;

/** Finds values by a range of character codes, without making a string of it. Each hash has one slot. */
export class SourceCache<Value> {
  readonly #hashes = new Int32Array(SLOTS);
  readonly #lengths = new Uint8Array(SLOTS);
  readonly #sources = new Uint16Array(SLOTS * MAX_CACHED_LENGTH);
  readonly #values = new Array<Value | undefined>(SLOTS).fill(undefined);

  get(codes: Uint16Array, start: number, end: number, hash: number): Value | undefined {
    const slot = slotOf(hash);
    if (this.#lengths[slot] !== end - start) return undefined;
    const sources = this.#sources;
    for (let at = start, from = slot * MAX_CACHED_LENGTH; at < end; at++)
      if (codes[at] !== sources[from++]) return undefined;
    return this.#values[slot];
  }

  /** Whether the last source that missed this slot had the same hash. One that occurs only once then displaces no other. */
  isRepeated(hash: number): boolean {
    const slot = slotOf(hash);
    const isRepeated = this.#hashes[slot] === hash;
    this.#hashes[slot] = hash;
    return isRepeated;
  }

  set(codes: Uint16Array, start: number, end: number, hash: number, value: Value): void {
    const slot = slotOf(hash);
    const sources = this.#sources;
    for (let at = start, to = slot * MAX_CACHED_LENGTH; at < end; at++) sources[to++] = codes[at];
    this.#lengths[slot] = end - start;
    this.#values[slot] = value;
  }
}

/** Adds a character to a hash. */
export const mix = (hash: number, code: number): number => ((hash << 5) - hash + code) | 0;

const slotOf = (hash: number): number => (Math.imul(hash, 0x9e3779b1) >>> 16) & (SLOTS - 1);
