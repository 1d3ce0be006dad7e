// The loops of the tokenizer that touch every character, in AssemblyScript. They read eight UTF-16 codes at a time.
// Positions count characters. ../source.ts is the only caller, and says what the functions are for.

export const SLOTS: i32 = 8192;
const MAX_CACHED_LENGTH: i32 = 208;
const TEXT_BYTES: i32 = 2 * MAX_CACHED_LENGTH;
const GOLDEN_RATIO: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;
/** For each slot, the hash of its text and that of the last text that missed it. A miss reads only this small table. */
const HASHES: usize = 1024;
/** For each slot, the kind and length of its text, and from byte 16 on the text. */
const TEXTS: usize = HASHES + 8 * SLOTS;
/** Where the page starts in memory. */
export const PAGE: usize = TEXTS + SLOTS * (16 + TEXT_BYTES);

function codesAt(position: i32): v128 {
  return v128.load(PAGE + 2 * position);
}

export function search(from: i32, one: i32, other: i32): i32 {
  const ones = i16x8.splat(i16(one));
  const others = i16x8.splat(i16(other));
  let found = 0;
  for (from -= 8; found === 0; ) {
    from += 8;
    const codes = codesAt(from);
    found = i16x8.bitmask(v128.or(i16x8.eq(codes, ones), i16x8.eq(codes, others)));
  }
  return from + ctz(found);
}

/** Returns up to eight codes, with zeros for those at or after `end`. */
function codesUpTo(position: i32, end: i32): v128 {
  return v128.and(codesAt(position), i16x8.lt_s(i16x8(0, 1, 2, 3, 4, 5, 6, 7), i16x8.splat(i16(end - position))));
}

export function find(kind: i32, start: i32, end: i32): i32 {
  if (end - start > MAX_CACHED_LENGTH) return -1;
  const key = (kind << 16) | (end - start);
  // The hash reads one byte of each character, and the comparison reads both.
  let mixed = u64(key);
  for (let at = start; at < end; at += 8) {
    const codes = v128.and(codesUpTo(at, end), i16x8.splat(0xff));
    mixed = (rotl(mixed, 23) ^ i64x2.extract_lane(i8x16.narrow_i16x8_u(codes, codes), 0)) * GOLDEN_RATIO;
  }
  const hash = i32(mixed >> 32);
  const slot = i32(mixed >> 51);
  const hashes = HASHES + 8 * slot;
  const entry = TEXTS + slot * (16 + TEXT_BYTES);
  if (load<i32>(hashes) === hash && load<i32>(entry) === key) {
    let differences = i32x4.splat(0);
    for (let at = start; at < end; at += 8)
      differences = v128.or(differences, v128.xor(codesUpTo(at, end), v128.load(entry + 2 * (at - start), 16)));
    if (!v128.any_true(differences)) return slot;
  }
  // A text is stored when it misses twice in a row, so one that occurs only once displaces no other.
  if (load<i32>(hashes, 4) !== hash) {
    store<i32>(hashes, hash, 4);
    return -1;
  }
  store<i32>(hashes, hash);
  store<i32>(entry, key);
  for (let at = start; at < end; at += 8) v128.store(entry + 2 * (at - start), codesUpTo(at, end), 16);
  return slot + SLOTS;
}
