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
  lanes,
  PERCENT,
  QUOTE,
  SPACE,
  TAB,
  TILDE,
} from "./bytes";
import { MAX_ANCHOR_BYTES, MAX_OCCURRENCES, MAX_RAW_BYTES, MAX_URL_BYTES } from "./limits";
import { page } from "./page";
import { position } from "./position";
import { FOLLOW, lengthOf, nextEntry, TextSet } from "./text-set";

/** In the `indexes` of `writeDetail`, this marks a link that is not in the page's list. */
export const OMITTED: i32 = -2;

export const json = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const occurrences = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const fragments = changetype<TextSet>(memory.data(offsetof<TextSet>()));
const anchors = changetype<TextSet>(memory.data(offsetof<TextSet>()));
/** Two words for each occurrence: the indexes into `texts` of its target as written and of its text. */
const wording = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const texts = changetype<TextSet>(memory.data(offsetof<TextSet>()));
/** The occurrence through which the page forwards, or -1. */
let forward: i32 = -1;

export function resetDetail(): void {
  json.release();
  occurrences.release();
  fragments.reset();
  anchors.reset();
  wording.release();
  texts.reset();
  forward = -1;
}

export function addAnchor(start: usize, end: usize): void {
  if (end > start && anchors.length <= MAX_ANCHOR_BYTES) anchors.add(start, end, FOLLOW);
}

/** `hash` is the address of the link's `#`, or `end`. Past the limit, only a link's first occurrence is recorded. */
export function addOccurrence(link: u32, isFirst: bool, hash: usize, end: usize): bool {
  if (occurrences.length >= 16 * MAX_OCCURRENCES && !isFirst) return false;
  occurrences.pushWord(link);
  occurrences.pushWord(position.line);
  occurrences.pushWord(position.column);
  const kept = hash < end && end - hash <= MAX_URL_BYTES && fragments.length <= MAX_RAW_BYTES;
  occurrences.pushWord(kept ? addFragment(hash + 1, end) : -1);
  return true;
}

export function occurrenceCount(): u32 {
  return u32(occurrences.length / 16);
}

export function setForward(occurrence: u32): void {
  forward = occurrence;
}

/** Records how the target of the last occurrence is written. Its text is empty until `setText` is called. */
export function addWording(start: usize, end: usize): void {
  wording.pushWord(addText(start, end));
  wording.pushWord(-1);
}

export function setText(firstOccurrence: u32, endOccurrence: u32, text: Bytes): void {
  if (text.length === 0 || firstOccurrence === endOccurrence) return;
  const index = addText(text.start, text.end);
  for (let i = firstOccurrence; i < endOccurrence; i++) store<i32>(wording.start + 8 * i, index, 4);
}

function addText(start: usize, end: usize): i32 {
  return texts.length <= MAX_RAW_BYTES ? texts.add(start, end, FOLLOW) : -1;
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
  let written = 0;
  let forwardsAt = -1;
  for (let at = occurrences.start; at < occurrences.end; at += 16) {
    const link = load<i32>(indexes + 4 * load<u32>(at));
    if (link === OMITTED) continue;
    if (link >= 0 && i32((at - occurrences.start) / 16) === forward) forwardsAt = written;
    written++;
    writeNumber(link);
    writeNumber(load<i32>(at, 4));
    writeNumber(load<i32>(at, 8));
    writeNumber(load<i32>(at, 12));
  }
  endArray();
  if (page.wording) writeWording(indexes);
  json.push(COMMA);
  if (forwardsAt >= 0) {
    json.pushText('"forward":');
    writeNumber(forwardsAt);
  }
  json.pushText('"fragments":');
  writeTexts(fragments);
  json.pushText(',"anchors":');
  if (withAnchors && anchors.length <= MAX_ANCHOR_BYTES) writeTexts(anchors);
  else json.pushText("null");
  json.pushText("}");
}

function writeWording(indexes: usize): void {
  json.pushText(',"wording":[');
  for (let i: u32 = 0; i < occurrenceCount(); i++) {
    if (load<i32>(indexes + 4 * load<u32>(occurrences.start + 16 * i)) === OMITTED) continue;
    writeNumber(load<i32>(wording.start + 8 * i));
    writeNumber(load<i32>(wording.start + 8 * i, 4));
  }
  endArray();
  json.pushText(',"texts":');
  writeTexts(texts);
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

/** Finds the first byte that a JSON string must escape. */
function findEscaped(start: usize, end: usize): usize {
  for (let at = start; at < end; at += 16) {
    const block = v128.load(at);
    const marks = v128.or(inline.always(lanes(block, QUOTE)), inline.always(lanes(block, BACKSLASH)));
    const hits = i8x16.bitmask(v128.or(marks, i8x16.lt_u(block, i8x16.splat(i8(SPACE)))));
    if (hits !== 0) return min(at + ctz(hits), end);
  }
  return end;
}

function writeTexts(set: TextSet): void {
  json.pushText("[");
  for (let entry = set.start; entry < set.end; entry = nextEntry(entry)) {
    json.push(QUOTE);
    const end = entry + 4 + lengthOf(entry);
    let plain = entry + 4;
    for (let at = findEscaped(plain, end); at < end; at = findEscaped(plain, end)) {
      const byte = byteAt(at);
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
