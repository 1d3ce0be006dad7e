import { hashesOf } from "./sketch.js";

const BITS = 64;
const EMPTY = -1;

/** The finalizer of MurmurHash3, after which every bit depends on every bit of the input. */
function mix(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/**
 * Shortens a sketch to 16 hex digits by one-permutation MinHash: the hashes are dealt into 64 bins, and the smallest in
 * each bin gives one bit. Texts with the Jaccard similarity J differ in about 32 × (1 − J) bits. A page without text
 * has no hash.
 */
export function similarityHashOf(sketch: Uint8Array | undefined): string | undefined {
  if (!sketch?.length) return undefined;
  const smallest = new Array<number>(BITS).fill(EMPTY);
  for (const hash of hashesOf(sketch).reverse()) smallest[mix(hash) % BITS] = hash;
  const bytes = new Uint8Array(BITS / 8);
  for (let bin = 0; bin < BITS; bin++) {
    // An empty bin borrows from the next full one. With a constant instead, all short texts would look alike.
    let lender = bin;
    while (smallest[lender] === EMPTY) lender = (lender + 1) % BITS;
    bytes[bin >> 3] |= (mix(smallest[lender] ^ mix(bin + 1)) >>> 31) << (bin & 7);
  }
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
