// These functions read and write 16 bytes at a time. Every buffer is followed by `SLACK` spare bytes, so a load or a
// store may run past its end.

export const TAB: u32 = 9;
export const LF: u32 = 10;
export const FF: u32 = 12;
export const CR: u32 = 13;
export const SPACE: u32 = 32;
export const BANG: u32 = 33;
export const QUOTE: u32 = 34;
export const HASH: u32 = 35;
export const PERCENT: u32 = 37;
export const AMPERSAND: u32 = 38;
export const APOSTROPHE: u32 = 39;
export const OPEN_PAREN: u32 = 40;
export const CLOSE_PAREN: u32 = 41;
export const STAR: u32 = 42;
export const COMMA: u32 = 44;
export const DASH: u32 = 45;
export const DOT: u32 = 46;
export const SLASH: u32 = 47;
export const COLON: u32 = 58;
export const SEMICOLON: u32 = 59;
export const LT: u32 = 60;
export const EQUALS: u32 = 61;
export const GT: u32 = 62;
export const QUESTION: u32 = 63;
export const AT: u32 = 64;
export const BACKSLASH: u32 = 92;
export const CLOSE_BRACKET: u32 = 93;
export const UNDERSCORE: u32 = 95;
export const BACKTICK: u32 = 96;
export const OPEN_BRACE: u32 = 123;
export const TILDE: u32 = 126;

export const SLACK: usize = 64;
/** 2^64 divided by the golden ratio: an odd multiplier that mixes well. */
export const MIXER: u64 = (u64(0x9e3779b9) << 32) | u64(0x7f4a7c15);

export function byteAt(at: usize): u32 {
  return u32(load<u8>(at));
}

export function isSpace(byte: u32): bool {
  return byte === SPACE || byte === LF || byte === TAB || byte === CR || byte === FF;
}

export function isLetter(byte: u32): bool {
  return (byte | 32) - 97 < 26;
}

export function isDigit(byte: u32): bool {
  return byte - 48 < 10;
}

export function lower(byte: u32): u32 {
  return byte | (u32(byte - 65 < 26) << 5);
}

/** The value of a hexadecimal digit, or -1. */
export function hexValue(byte: u32): i32 {
  if (isDigit(byte)) return byte - 48;
  return (byte | 32) - 97 < 6 ? i32(byte | 32) - 87 : -1;
}

export function hexDigit(value: u32): u32 {
  return value + (value < 10 ? 48 : 55);
}

/** Returns a mask of the SIMD lanes of `block` that equal `byte`. */
export function lanes(block: v128, byte: u32): v128 {
  return i8x16.eq(block, i8x16.splat(i8(byte)));
}

/** Returns the address of the first `byte` in a range, or `end`. */
export function find(start: usize, end: usize, byte: u32): usize {
  for (let at = start; at < end; at += 16) {
    const hits = i8x16.bitmask(inline.always(lanes(v128.load(at), byte)));
    if (hits !== 0) return min(at + ctz(hits), end);
  }
  return end;
}

export function findEither(start: usize, end: usize, one: u32, other: u32): usize {
  for (let at = start; at < end; at += 16) {
    const block = v128.load(at);
    const hits = i8x16.bitmask(v128.or(inline.always(lanes(block, one)), inline.always(lanes(block, other))));
    if (hits !== 0) return min(at + ctz(hits), end);
  }
  return end;
}

/** Whether the bytes at `at` match the lower-case `word`, ignoring case. */
export function startsWith(at: usize, word: string): bool {
  for (let i = 0; i < word.length; i++) {
    if (lower(byteAt(at + i)) !== u32(word.charCodeAt(i))) return false;
  }
  return true;
}

export function sameBytes(one: usize, other: usize, length: usize): bool {
  for (let i: usize = 0; i < length; i += 16) {
    const differences = i8x16.bitmask(i8x16.ne(v128.load(one + i), v128.load(other + i)));
    if (differences !== 0) return i + ctz(differences) >= length;
  }
  return true;
}

/** `memory.copy` calls out of WebAssembly, which takes longer than this loop does for a short text. */
export function copy(to: usize, from: usize, length: usize): void {
  for (let i: usize = 0; i < length; i += 16) v128.store(to + i, v128.load(from + i));
}

/** Updates a digest. The result is the same on every run, however the text is divided. */
export function digest(before: u64, start: usize, end: usize): u64 {
  let sum = before;
  for (let at = start; at < end; at++) sum = rotl<u64>((sum + byteAt(at) + 1) * MIXER, 29);
  return sum;
}

/** A growable buffer. Nothing is freed until the next page, so an address from before it grew is still readable. */
@unmanaged
export class Bytes {
  start: usize;
  length: usize;
  capacity: usize;

  get end(): usize {
    return this.start + this.length;
  }

  /** Drops the reference to the memory, which is reused for the next page. */
  release(): void {
    this.start = 0;
    this.length = 0;
    this.capacity = 0;
  }

  /** Makes room for `more` bytes, and returns their address. */
  reserve(more: usize): usize {
    if (this.length + more + SLACK > this.capacity) this.grow(more);
    return this.start + this.length;
  }

  grow(more: usize): void {
    // The buffer grows fourfold, because the old block is never freed and the unwritten part of the new one uses no
    // memory.
    this.capacity = max<usize>(max<usize>(this.capacity << 2, 2304), this.length + more + SLACK);
    const start = heap.alloc(this.capacity);
    memory.copy(start, this.start, this.length);
    this.start = start;
  }

  append(start: usize, end: usize): void {
    copy(this.reserve(end - start), start, end - start);
    this.length += end - start;
  }

  push(byte: u32): void {
    store<u8>(inline.always(this.reserve(1)), byte);
    this.length++;
  }

  pushWord(word: u32): void {
    store<u32>(inline.always(this.reserve(4)), word);
    this.length += 4;
  }

  pushText(text: string): void {
    for (let i = 0; i < text.length; i++) this.push(text.charCodeAt(i));
  }

  pushDigest(sum: u64): void {
    this.push(TILDE);
    for (let shift: u64 = 0; shift < 64; shift += 4) this.push(hexDigit(u32(sum >> shift) & 15));
  }
}
