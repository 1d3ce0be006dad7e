// These are the page's distinct links as written. They are only resolved at the end of the page, because a `<base>`
// also applies to the links before it.
import {
  BACKSLASH,
  Bytes,
  byteAt,
  COLON,
  digest,
  find,
  findEither,
  HASH,
  SLASH,
  SPACE,
  startsWith,
  TILDE,
} from "./bytes";
import { addOccurrence, addWording } from "./detail";
import { MAX_DATA_URL_BYTES, MAX_LINKS, MAX_RAW_BYTES, MAX_URL_BYTES, TRAP_BYTES } from "./limits";
import { addElement, Source } from "./link-facts";
import { page } from "./page";
import { isLineIgnored } from "./position";
import { TextSet } from "./text-set";

export const rawLinks = changetype<TextSet>(memory.data(offsetof<TextSet>()));
const shortened = changetype<Bytes>(memory.data(offsetof<Bytes>()));

export function resetRawLinks(): void {
  rawLinks.reset();
  shortened.release();
}

/** Returns the index of the raw link, or -1 if it is left out. */
export function addLink(from: usize, to: usize, kind: u32, source: Source = Source.Attribute): i32 {
  if (page.overflow || page.ignoring || isLineIgnored()) return -1;
  let start = from;
  let end = to;
  while (start < end && byteAt(start) <= SPACE) start++;
  while (start < end && byteAt(end - 1) <= SPACE) end--;

  // Links that differ only in their fragment are resolved once. The `#` is kept, because a space before it is
  // significant. A link with a scheme or a host is kept whole, because it may be invalid and is then listed under its
  // own text.
  const mark = findEither(start, end, HASH, COLON);
  const relative = mark < end && byteAt(mark) === HASH && !(isSlash(byteAt(start)) && isSlash(byteAt(start + 1)));
  const textEnd = relative ? mark + 1 : end;

  const before = rawLinks.count;
  const isData = mark === start + 4 && startsWith(start, "data:");
  const maxBytes = isData ? MAX_DATA_URL_BYTES : MAX_URL_BYTES;
  if (textEnd - start > maxBytes) shorten(start, textEnd, maxBytes, isData);
  const index =
    textEnd - start > maxBytes
      ? rawLinks.add(shortened.start, shortened.end, kind)
      : rawLinks.add(start, textEnd, kind);
  if (page.detail) {
    const isRecorded = addOccurrence(index, rawLinks.count > before, isData ? end : find(mark, end, HASH), end);
    if (isRecorded && page.wording) addWording(from, min(to, from + maxBytes));
    if (isRecorded && page.facts) addElement(source);
  }
  if (rawLinks.count > MAX_LINKS || rawLinks.length > MAX_RAW_BYTES) page.overflow = true;
  return index;
}

function isSlash(byte: u32): bool {
  return byte === SLASH || byte === BACKSLASH;
}

/** Replaces a huge link with its start and a digest of all of it, so that different links stay different. */
function shorten(start: usize, end: usize, maxBytes: usize, isData: bool): void {
  let prefixEnd = start + maxBytes;
  while (prefixEnd > start && (byteAt(prefixEnd) & 0xc0) === 0x80) prefixEnd--;
  shortened.length = 0;
  shortened.append(start, prefixEnd);
  // Dot segments can shrink the kept part to nothing. The padding keeps the shortened URL too long to be requested.
  if (!isData) for (let i: usize = 0; i < TRAP_BYTES; i++) shortened.push(TILDE);
  shortened.pushDigest(digest(0, start, end));
}
