// The page's distinct links as they are written. They are resolved only at its end, since a `<base>` also holds for the
// links before it.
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
import { addPlace } from "./detail";
import { MAX_DATA_URL_BYTES, MAX_LINKS, MAX_URL_BYTES, MAX_WRITTEN_BYTES, TRAP_BYTES } from "./limits";
import { page } from "./page";
import { TextSet } from "./text-set";

export const written = changetype<TextSet>(memory.data(offsetof<TextSet>()));
const shortened = changetype<Bytes>(memory.data(offsetof<Bytes>()));

export function resetWritten(): void {
  written.reset();
  shortened.release();
}

export function addLink(from: usize, to: usize, kind: u32): void {
  if (page.overflow) return;
  let start = from;
  let end = to;
  while (start < end && byteAt(start) <= SPACE) start++;
  while (start < end && byteAt(end - 1) <= SPACE) end--;

  // Links that differ by fragment alone are resolved once. The `#` stays, as a blank before it counts. A link with a
  // scheme or a host stays whole: it may be no URL, and is then known by its own text.
  const mark = findEither(start, end, HASH, COLON);
  const relative = mark < end && byteAt(mark) === HASH && !(isSlash(byteAt(start)) && isSlash(byteAt(start + 1)));
  const textEnd = relative ? mark + 1 : end;

  const before = written.count;
  const isData = mark === start + 4 && startsWith(start, "data:");
  const most = isData ? MAX_DATA_URL_BYTES : MAX_URL_BYTES;
  if (textEnd - start > most) shorten(start, textEnd, most, isData);
  const index =
    textEnd - start > most ? written.add(shortened.start, shortened.end, kind) : written.add(start, textEnd, kind);
  if (page.detail) addPlace(index, written.count > before, isData ? end : find(mark, end, HASH), end);
  if (written.count > MAX_LINKS || written.length > MAX_WRITTEN_BYTES) page.overflow = true;
}

function isSlash(byte: u32): bool {
  return byte === SLASH || byte === BACKSLASH;
}

/** The start of a huge link and a digest of all of it, so that two links stay two. */
function shorten(start: usize, end: usize, most: usize, isData: bool): void {
  let cut = start + most;
  while (cut > start && (byteAt(cut) & 0xc0) === 0x80) cut--;
  shortened.length = 0;
  shortened.append(start, cut);
  // Dot segments can shrink what is kept to nothing. The padding keeps the made-up URL too long to be requested.
  if (!isData) for (let i: usize = 0; i < TRAP_BYTES; i++) shortened.push(TILDE);
  shortened.pushDigest(digest(0, start, end));
}
