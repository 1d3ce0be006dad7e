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
