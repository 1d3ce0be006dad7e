// These functions decode the characters of a text, and say what part each plays in a word.
import { byteAt, HASH, hexValue, isDigit, isLetter, isSpace, SEMICOLON } from "./bytes";

/** A letter or a digit. */
export const LETTER: u32 = 1;
/** Punctuation, a symbol or an accent. It belongs to the word that it touches, but makes no word alone. */
export const SYMBOL: u32 = 2;
export const BLANK: u32 = 4;
/** A character of a script that is written without spaces. */
export const UNSPACED: u32 = 8;
/** A character that is not displayed, such as a soft hyphen. */
export const INVISIBLE: u32 = 16;

/** The longest name of a character reference has 31 letters. The tokenizer's `LOOKAHEAD` must cover this. */
const MAX_REFERENCE_BYTES: usize = 40;

/** The code point that was last decoded. */
export let code: u32 = 0;

function within(point: u32, first: u32, last: u32): bool {
  return point - first <= last - first;
}

export function classOf(point: u32): u32 {
  if (point < 0x80) {
    if (isLetter(point) || isDigit(point)) return LETTER;
    return isSpace(point) ? BLANK : point < 32 ? INVISIBLE : SYMBOL;
  }
  if (point < 0xc0) return point === 0xa0 ? BLANK : point === 0xad ? INVISIBLE : SYMBOL;
  if (point < 0xe00) return point === 0xd7 || point === 0xf7 || within(point, 0x300, 0x36f) ? SYMBOL : LETTER;
  // Thai and Lao, Myanmar, and Khmer.
  if (point < 0x2000)
    return point < 0xf00 || within(point, 0x1000, 0x109f) || within(point, 0x1780, 0x17ff) ? UNSPACED : LETTER;
  if (point <= 0x200a || within(point, 0x2028, 0x2029) || point === 0x202f || point === 0x205f || point === 0x3000)
    return BLANK;
  if (point <= 0x200f || within(point, 0x2060, 0x206f) || within(point, 0xfe00, 0xfe0f) || point === 0xfeff)
    return INVISIBLE;
  // Kana and the Han ideographs.
  if (within(point, 0x3040, 0x30ff) || within(point, 0x3400, 0x9fff) || within(point, 0xf900, 0xfaff)) return UNSPACED;
  if (within(point, 0xff66, 0xff9f) || within(point, 0x20000, 0x3ffff)) return UNSPACED;
  // The full-width forms mirror ASCII.
  if (within(point, 0xff01, 0xff5e)) return classOf(point - 0xfee0);
  const isSymbol = point < 0x2c00 || within(point, 0x3001, 0x303f) || within(point, 0xff5f, 0xffff);
  // Icon fonts use the private use area, and the last range holds the emoji.
  return isSymbol || within(point, 0xe000, 0xf8ff) || within(point, 0x1f000, 0x1faff) ? SYMBOL : LETTER;
}

/** Sets `code` to the UTF-8 character at `start`, and returns its end. */
export function decodeCharacter(start: usize): usize {
  const first = byteAt(start);
  code = first;
  if (first < 0x80) return start + 1;
  const end = start + (first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2);
  code = first & (0x7f >> u32(end - start));
  let at = start + 1;
  for (; first >= 0xc0 && at < end && (byteAt(at) & 0xc0) === 0x80; at++) code = (code << 6) | (byteAt(at) & 63);
  if (at < end) code = 0xfffd;
  return at;
}

/** Returns the end of what may be a character reference, given the address of its `&`. */
export function endOfReference(start: usize): usize {
  let at = start + 1 + usize(byteAt(start + 1) === HASH);
  while (at < start + MAX_REFERENCE_BYTES && (isLetter(byteAt(at)) || isDigit(byteAt(at)))) at++;
  return at + usize(byteAt(at) === SEMICOLON);
}

/** Sets `code` to the character of a common reference. Returns false for one that needs the full table. */
export function decodeReference(start: usize, end: usize): bool {
  code = byteAt(start);
  if (end === start + 1) return true;
  if (byteAt(end - 1) !== SEMICOLON || end - start > 9) return false;
  if (byteAt(start + 1) === HASH) return decodeNumber(start + 2, end - 1);
  if (isName(start, "&nbsp;")) code = 0xa0;
  else if (isName(start, "&lt;")) code = 60;
  else if (isName(start, "&gt;")) code = 62;
  else if (isName(start, "&quot;")) code = 34;
  else return isName(start, "&amp;");
  return true;
}

function isName(at: usize, name: string): bool {
  for (let i = 0; i < name.length; i++) if (byteAt(at + i) !== u32(name.charCodeAt(i))) return false;
  return true;
}

function decodeNumber(start: usize, end: usize): bool {
  const isHex = (byteAt(start) | 32) === 120;
  const radix: u32 = isHex ? 16 : 10;
  code = 0;
  for (let at = start + usize(isHex); at < end; at++) {
    const digit = u32(hexValue(byteAt(at)));
    if (digit >= radix) return false;
    code = code * radix + digit;
  }
  // The standard remaps some of the other numbers.
  return within(code, 1, 0x7f) || within(code, 0xa0, 0xd7ff);
}

/** Whether a decoded text shows nothing. */
export function isBlank(start: usize, end: usize): bool {
  for (let at = start; at < end; ) {
    at = decodeCharacter(at);
    if ((classOf(code) & (BLANK | INVISIBLE)) === 0) return false;
  }
  return true;
}
