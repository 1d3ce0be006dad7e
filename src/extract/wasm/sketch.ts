// This file builds the sketch of src/model/sketch.ts: the smallest of the distinct hashes that it is given.

/** It must match src/model/sketch.ts. */
const SKETCH_BYTES: usize = 4 * 256;
/** Sorting the candidates in batches costs far less than keeping them in order. */
const BATCH_BYTES: usize = 4 * SKETCH_BYTES;

export const SKETCH = memory.data(i32(BATCH_BYTES), 16);
const SPARE = memory.data(i32(BATCH_BYTES), 16);
const OFFSETS = memory.data(4 * 256, 16);
let length: usize = 0;
/** No hash above this can be in the sketch. */
let threshold: u32 = u32.MAX_VALUE;

export function resetSketch(): void {
  length = 0;
  threshold = u32.MAX_VALUE;
}

export function addHash(hash: u32): void {
  store<u32>(SKETCH + length, hash);
  length += 4 * usize(hash <= threshold);
  if (length === BATCH_BYTES) compactSketch();
}

/** Reduces the candidates to the sketch so far, and returns the address of its end. */
export function compactSketch(): usize {
  for (let byte: usize = 0; byte < 4; byte += 2) {
    sortByByte(SKETCH, SPARE, byte);
    sortByByte(SPARE, SKETCH, byte + 1);
  }
  const end = SKETCH + length;
  length = 0;
  for (let at = SKETCH; at < end && length < SKETCH_BYTES; at += 4) {
    const hash = load<u32>(at);
    if (length > 0 && hash === load<u32>(SKETCH + length - 4)) continue;
    store<u32>(SKETCH + length, hash);
    length += 4;
    if (length === SKETCH_BYTES) threshold = hash;
  }
  return SKETCH + length;
}

/** One pass of a radix sort. */
function sortByByte(from: usize, to: usize, byte: usize): void {
  const end = from + length;
  memory.fill(OFFSETS, 0, 4 * 256);
  for (let at = from; at < end; at += 4) {
    const slot = OFFSETS + 4 * usize(load<u8>(at + byte));
    store<usize>(slot, load<usize>(slot) + 4);
  }
  let next = to;
  for (let slot = OFFSETS; slot < OFFSETS + 4 * 256; slot += 4) {
    const bytes = load<usize>(slot);
    store<usize>(slot, next);
    next += bytes;
  }
  for (let at = from; at < end; at += 4) {
    const slot = OFFSETS + 4 * usize(load<u8>(at + byte));
    const place = load<usize>(slot);
    store<u32>(place, load<u32>(at));
    store<usize>(slot, place + 4);
  }
}
