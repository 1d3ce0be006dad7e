// This file resolves and normalizes the links that need none of the URL standard's harder rules, which is nearly all of
// them. It rejects any doubtful link, which then goes to `new URL`.
import {
  byteAt,
  COLON,
  copy,
  DASH,
  DOT,
  find,
  HASH,
  hexDigit,
  hexValue,
  isDigit,
  isLetter,
  PERCENT,
  QUESTION,
  SLASH,
  sameBytes,
  startsWith,
} from "./bytes";

const IN_PATH: u32 = 1;
const IN_QUERY: u32 = 2;
const UNRESERVED: u32 = 4;
const CLASSES = memory.data(256);

function classify(characters: string, classes: u32): void {
  for (let i = 0; i < characters.length; i++) store<u8>(CLASSES + characters.charCodeAt(i), classes);
}
classify("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~", IN_PATH | IN_QUERY | UNRESERVED);
classify("!$&()*+,;=:@", IN_PATH | IN_QUERY);
classify("'", IN_PATH);
classify("/?[]|", IN_QUERY);

function isOf(byte: u32, classes: u32): bool {
  return (byteAt(CLASSES + byte) & classes) !== 0;
}

let base: usize = 0;
let baseLength: usize = 0;
/** This is 0 when the base is not an HTTP URL. */
let originLength: usize = 0;
let schemeLength: usize = 0;
let folderLength: usize = 0;
let pathLength: usize = 0;
let keepsQueries = false;

/** The base is a normalized URL. `plainQueries` is false when query parameters have to be removed. */
export function setBase(start: usize, end: usize, plainQueries: bool): void {
  base = start;
  baseLength = end - start;
  keepsQueries = plainQueries;
  schemeLength = httpSchemeLength(start, end);
  originLength = 0;
  if (schemeLength === 0) return;
  originLength = find(start + schemeLength + 2, end, SLASH) - start;
  pathLength = find(start, end, QUESTION) - start;
  folderLength = pathLength;
  while (byteAt(start + folderLength - 1) !== SLASH) folderLength--;
}

/** Returns the length of a lower-case "http:" or "https:" that is followed by "//", and otherwise 0. */
function httpSchemeLength(start: usize, end: usize): usize {
  if (end - start < 8 || load<u32>(start) !== 0x70747468) return 0;
  const length: usize = byteAt(start + 4) === 0x73 ? 6 : 5;
  return startsWith(start + length - 1, "://") ? length : 0;
}

/** Writes the normalized URL at `out`, which has room for the base and the link. Returns its end, or 0 to reject it. */
export function resolvePlain(start: usize, linkEnd: usize, out: usize): usize {
  if (originLength === 0) return 0;
  const end = find(start, linkEnd, HASH);
  if (start === end) return append(out, base, baseLength);
  const first = byteAt(start);
  if (first === QUESTION) return writeQuery(start, end, append(out, base, pathLength));
  if (first === SLASH) {
    if (start + 1 < end && byteAt(start + 1) === SLASH) return writeHost(start, end, append(out, base, schemeLength));
    return writePath(start + 1, end, out + originLength + 1, append(out, base, originLength + 1));
  }
  const scheme = httpSchemeLength(start, end);
  if (scheme !== 0) return writeHost(start + scheme, end, append(out, start, scheme), scheme === schemeLength);
  if (find(start, end, COLON) < find(start, end, SLASH)) return 0;
  return writePath(start, end, out + originLength + 1, append(out, base, folderLength));
}

function append(to: usize, from: usize, length: usize): usize {
  copy(to, from, length);
  return to + length;
}

/** `start` is at the two slashes. */
function writeHost(start: usize, end: usize, out: usize, sameScheme: bool = true): usize {
  let at = start + 2;
  while (at < end && byteAt(at) !== SLASH && byteAt(at) !== QUESTION) at++;
  const length = at - start;
  const own = sameScheme && length === originLength - schemeLength && sameBytes(start, base + schemeLength, length);
  if (!own && !isPlainHost(start + 2, at)) return 0;
  const root = append(out, start, length) + 1;
  store<u8>(root - 1, SLASH);
  return writePath(at < end && byteAt(at) === SLASH ? at + 1 : at, end, root, root);
}

/**
 * Whether this is a lower-case name without a port or user that is neither Punycode nor, by its last label, an IP
 * address.
 */
function isPlainHost(start: usize, end: usize): bool {
  let label = start;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte === DOT && at > label) label = at + 1;
    else if (byte - 97 >= 26 && !isDigit(byte) && byte !== DASH) return false;
    else if (at === label && startsWith(at, "xn--")) return false;
  }
  return label < end && isLetter(byteAt(label));
}

/** `root` points just after the path's first slash, and `out` just after its last slash so far. */
function writePath(start: usize, end: usize, root: usize, out: usize): usize {
  let to = out;
  let segment = out;
  for (let at = start; at <= end; at++) {
    let byte = byteAt(at);
    for (; at < end && isOf(byte, IN_PATH); byte = byteAt(++at)) store<u8>(to++, byte);
    if (at < end && byte === PERCENT) {
      if (!writeEscape(at, end, to)) return 0;
      at += 2;
      to += 3;
      continue;
    }
    const isLast = at === end || byte === QUESTION;
    if (!isLast && byte !== SLASH) return 0;
    const dots = to - segment;
    if ((dots === 1 || dots === 2) && byteAt(segment) === DOT && byteAt(to - 1) === DOT) {
      to = segment;
      if (dots === 2 && to > root) for (to--; byteAt(to - 1) !== SLASH; ) to--;
    } else if (!isLast) {
      store<u8>(to++, SLASH);
    }
    if (isLast) return at === end ? to : writeQuery(at, end, to);
    segment = to;
  }
  return 0;
}

/** `start` is at the question mark. */
function writeQuery(start: usize, end: usize, out: usize): usize {
  if (!keepsQueries) return 0;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    const to = out + (at - start);
    if (isOf(byte, IN_QUERY)) store<u8>(to, byte);
    else if (byte === PERCENT && writeEscape(at, end, to)) at += 2;
    else return 0;
  }
  return out + (end - start);
}

/** Copies an escape in upper case. Returns false if it is malformed, or if normalization would decode it. */
function writeEscape(at: usize, end: usize, to: usize): bool {
  const high = hexValue(byteAt(at + 1));
  const low = hexValue(byteAt(at + 2));
  if (at + 2 >= end || high < 0 || low < 0 || isOf(16 * high + low, UNRESERVED)) return false;
  store<u8>(to, PERCENT);
  store<u8>(to + 1, hexDigit(high));
  store<u8>(to + 2, hexDigit(low));
  return true;
}
