// This file builds the `PageDetail` of src/core/page-detail.ts.
import { BACKTICK, Bytes, byteAt, COMMA, CR, GT, hexDigit, LF, LT, PERCENT, QUOTE, SPACE, TAB, TILDE } from "./bytes";
import { endArray, json, writeNumber, writeString } from "./json";
import { MAX_ANCHOR_BYTES, MAX_OCCURRENCES, MAX_RAW_BYTES, MAX_URL_BYTES } from "./limits";
import { page } from "./page";
import { position } from "./position";
import { FOLLOW, lengthOf, nextEntry, TextSet } from "./text-set";

/** In the `indexes` of `writeDetail`, this marks a link that is not in the page's list. */
export const OMITTED: i32 = -2;

const occurrences = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const fragments = changetype<TextSet>(memory.data(offsetof<TextSet>()));
const anchors = changetype<TextSet>(memory.data(offsetof<TextSet>()));
/** Two words for each occurrence: the indexes into `texts` of its target as written and of its text. */
const wording = changetype<Bytes>(memory.data(offsetof<Bytes>()));
export const texts = changetype<TextSet>(memory.data(offsetof<TextSet>()));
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

/** The index of an occurrence's link in the page's list. `indexes` holds that index for each raw link. */
export function linkOf(occurrence: u32, indexes: usize): i32 {
  return load<i32>(indexes + 4 * load<u32>(occurrences.start + 16 * occurrence));
}

/** The index into `texts` of an occurrence's text, or -1. */
export function textOf(occurrence: u32): i32 {
  return load<i32>(wording.start + 8 * occurrence, 4);
}

export function setForward(occurrence: i32): void {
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

export function addText(start: usize, end: usize): i32 {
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

/** Leaves the object open for more fields. `indexes` holds, for each raw link, its index in the page's list. */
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
}

function writeWording(indexes: usize): void {
  json.pushText(',"wording":[');
  for (let i: u32 = 0; i < occurrenceCount(); i++) {
    if (linkOf(i, indexes) === OMITTED) continue;
    writeNumber(load<i32>(wording.start + 8 * i));
    writeNumber(textOf(i));
  }
  endArray();
  json.pushText(',"texts":');
  writeTexts(texts);
}

function writeTexts(set: TextSet): void {
  json.pushText("[");
  for (let entry = set.start; entry < set.end; entry = nextEntry(entry))
    writeString(entry + 4, entry + 4 + lengthOf(entry));
  endArray();
}
