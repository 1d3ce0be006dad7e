/**
 * A sketch stands for the text of a page when texts are compared (bottom-k MinHash). Each run of three words within a
 * block of text is hashed to 32 bits, and so is a whole block of fewer words. The sketch is the smallest
 * `SKETCH_SIZE` of the distinct hashes, in ascending order, each as four little-endian bytes.
 */
export const SKETCH_SIZE = 256;

export function hashesOf(sketch: Uint8Array | undefined): Uint32Array {
  // The bytes are copied, because they may not be aligned.
  return new Uint32Array(Uint8Array.from(sketch ?? []).buffer);
}

const MAX_HASH = 2 ** 32 - 1;

/** The hash up to which a sketch has all the runs of its text. */
export const limitOf = (hashes: Uint32Array): number =>
  hashes.length < SKETCH_SIZE ? MAX_HASH : hashes[hashes.length - 1];

/** The number of runs that each hash stands for. It is 1 if the text is short enough to be in the sketch whole. */
export const runsPerHash = (hashes: Uint32Array): number => MAX_HASH / limitOf(hashes);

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
