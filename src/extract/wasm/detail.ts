// This file builds the `PageDetail` of src/core/page-detail.ts. It writes the JSON itself, because a large site has
// millions of link occurrences.
import {
  BACKSLASH,
  BACKTICK,
  Bytes,
  byteAt,
  COMMA,
  CR,
  DASH,
  GT,
  hexDigit,
  LF,
  LT,
  PERCENT,
  QUOTE,
  SPACE,
  TAB,
  TILDE,
} from "./bytes";
import { MAX_ANCHOR_BYTES, MAX_OCCURRENCES, MAX_RAW_BYTES, MAX_URL_BYTES } from "./limits";
import { position } from "./position";
import { FOLLOW, lengthOf, nextEntry, TextSet } from "./text-set";

/** In the `indexes` of `writeDetail`, this marks a link that is not in the page's list. */
export const OMITTED: i32 = -2;

export const json = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const occurrences = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const fragments = changetype<TextSet>(memory.data(offsetof<TextSet>()));
const anchors = changetype<TextSet>(memory.data(offsetof<TextSet>()));

export function resetDetail(): void {
  json.release();
  occurrences.release();
  fragments.reset();
  anchors.reset();
}

export function addAnchor(start: usize, end: usize): void {
  if (end > start && anchors.length <= MAX_ANCHOR_BYTES) anchors.add(start, end, FOLLOW);
}

/** `hash` is the address of the link's `#`, or `end`. Past the limit, only a link's first occurrence is recorded. */
export function addOccurrence(link: u32, isFirst: bool, hash: usize, end: usize): void {
  if (occurrences.length >= 16 * MAX_OCCURRENCES && !isFirst) return;
  occurrences.pushWord(link);
  occurrences.pushWord(position.line);
  occurrences.pushWord(position.column);
  const kept = hash < end && end - hash <= MAX_URL_BYTES && fragments.length <= MAX_RAW_BYTES;
  occurrences.pushWord(kept ? addFragment(hash + 1, end) : -1);
}

/** Percent-encodes a fragment as the fragment state of the URL standard does, and returns its index. */
function addFragment(start: usize, end: usize): i32 {
  const text = fragments.draft(3 * (end - start));
  let to = text;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte > SPACE && byte <= TILDE && byte !== QUOTE && byte !== LT && byte !== GT && byte !== BACKTICK) {
      store<u8>(to++, byte);
    } else if (byte !== TAB && byte !== LF && byte !== CR) {
      store<u8>(to++, PERCENT);
      store<u8>(to++, hexDigit(byte >> 4));
      store<u8>(to++, hexDigit(byte & 15));
    }
  }
  return fragments.commit(to - text, FOLLOW);
}

/** `indexes` holds, for each raw link, its index in the page's list. */
export function writeDetail(indexes: usize, withAnchors: bool): void {
  json.pushText('{"places":[');
  for (let at = occurrences.start; at < occurrences.end; at += 16) {
    const link = load<i32>(indexes + 4 * load<u32>(at));
    if (link === OMITTED) continue;
    writeNumber(link);
    writeNumber(load<i32>(at, 4));
    writeNumber(load<i32>(at, 8));
    writeNumber(load<i32>(at, 12));
  }
  endArray();
  json.pushText(',"fragments":');
  writeTexts(fragments);
  json.pushText(',"anchors":');
  if (withAnchors && anchors.length <= MAX_ANCHOR_BYTES) writeTexts(anchors);
  else json.pushText("null");
  json.pushText("}");
}

function endArray(): void {
  if (byteAt(json.end - 1) === COMMA) json.length--;
  json.pushText("]");
}

function writeNumber(value: i32): void {
  if (value < 0) json.push(DASH);
  let digits: usize = 1;
  for (let rest = u32(abs(value)); rest >= 10; rest /= 10) digits++;
  const start = json.reserve(digits + 1);
  let at = start + digits;
  store<u8>(at, COMMA);
  for (let rest = u32(abs(value)); at > start; rest /= 10) store<u8>(--at, 48 + (rest % 10));
  json.length += digits + 1;
}

function writeTexts(texts: TextSet): void {
  json.pushText("[");
  for (let entry = texts.start; entry < texts.end; entry = nextEntry(entry)) {
    json.push(QUOTE);
    const end = entry + 4 + lengthOf(entry);
    let plain = entry + 4;
    for (let at = plain; at < end; at++) {
      const byte = byteAt(at);
      if (byte >= SPACE && byte !== QUOTE && byte !== BACKSLASH) continue;
      json.append(plain, at);
      json.pushText("\\u00");
      json.push(hexDigit(byte >> 4));
      json.push(hexDigit(byte & 15));
      plain = at + 1;
    }
    json.append(plain, end);
    json.push(QUOTE);
    json.push(COMMA);
  }
  endArray();
}
