// The PageDetail of src/core/visitor.ts. It is written as JSON here, as a large site has millions of places.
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
import { MAX_ANCHOR_BYTES, MAX_PLACES, MAX_URL_BYTES, MAX_WRITTEN_BYTES } from "./limits";
import { place } from "./position";
import { FOLLOW, lengthOf, nextEntry, TextSet } from "./text-set";

/** In the table of `writeDetail`, for a link that is not in the list. */
export const LEFT_OUT: i32 = -2;

export const json = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const places = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const fragments = changetype<TextSet>(memory.data(offsetof<TextSet>()));
const anchors = changetype<TextSet>(memory.data(offsetof<TextSet>()));

export function resetDetail(): void {
  json.release();
  places.release();
  fragments.reset();
  anchors.reset();
}

export function addAnchor(start: usize, end: usize): void {
  if (end > start && anchors.length <= MAX_ANCHOR_BYTES) anchors.add(start, end, FOLLOW);
}

/** `hash` is the link's `#`, or `end`. Past the limit, a link still gets its first place. */
export function addPlace(link: u32, isFirst: bool, hash: usize, end: usize): void {
  if (places.length >= 16 * MAX_PLACES && !isFirst) return;
  places.pushWord(link);
  places.pushWord(place.line);
  places.pushWord(place.column);
  const kept = hash < end && end - hash <= MAX_URL_BYTES && fragments.length <= MAX_WRITTEN_BYTES;
  places.pushWord(kept ? addFragment(hash + 1, end) : -1);
}

/** The fragment state of the URL standard. */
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

/** `indexes` holds, for each written link, its index in the page's list. */
export function writeDetail(indexes: usize, withAnchors: bool): void {
  json.pushText('{"places":[');
  for (let at = places.start; at < places.end; at += 16) {
    const link = load<i32>(indexes + 4 * load<u32>(at));
    if (link === LEFT_OUT) continue;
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
