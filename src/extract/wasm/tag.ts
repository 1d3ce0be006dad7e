// The tag that has just been read, with those of its attributes that matter.
import { AMPERSAND, Bytes, byteAt, CR, EQUALS, HASH, isDigit, isLetter, isSpace, lanes, startsWith } from "./bytes";
import { decode } from "./host";
import { ATTRIBUTES, Attribute, bit, Name, wantAlt } from "./names";
import { page, reply } from "./page";

@unmanaged
class Tag {
  key: u64;
  name: Name;
  /** The name of a start tag as it is written. */
  nameStart: usize;
  nameEnd: usize;
  /** The attributes that matter on every element, one bit each. */
  wanted: u64;
  /** The attributes that were kept, one bit each. */
  present: u64;
  count: u32;
  selfClosing: bool;
}

@unmanaged
class Span {
  start: usize;
  end: usize;
}

export const tag = changetype<Tag>(memory.data(offsetof<Tag>(), 8));
/** The result of `read`. It is valid until the next call. */
export const value = changetype<Span>(memory.data(offsetof<Span>()));
const VALUES = memory.data(ATTRIBUTES * 8);
const ORDER = memory.data(ATTRIBUTES);
const decoded = changetype<Bytes>(memory.data(offsetof<Bytes>()));

export function resetTag(): void {
  decoded.release();
  tag.wanted = bit(Attribute.Href) | bit(Attribute.XlinkHref) | bit(Attribute.Ignore);
  if (page.detail) tag.wanted |= bit(Attribute.Id);
  wantAlt(page.wording);
  if (page.facts) {
    tag.wanted |= bit(Attribute.Hidden) | bit(Attribute.AriaHidden) | bit(Attribute.Role) | bit(Attribute.Rel);
    tag.wanted |= bit(Attribute.AriaLabel) | bit(Attribute.AriaLabelledby) | bit(Attribute.Title);
    tag.wanted |= bit(Attribute.Lang) | bit(Attribute.XmlLang) | bit(Attribute.Hreflang);
  }
  if (page.assets) {
    tag.wanted |= bit(Attribute.Src) | bit(Attribute.Srcset) | bit(Attribute.ImageSrcset);
    tag.wanted |= bit(Attribute.Poster) | bit(Attribute.Style) | bit(Attribute.Background);
    tag.wanted |= bit(ATTRIBUTES) - bit(Attribute.Presentation);
  }
}

/** Records where the value of an attribute is. `count` is the number of attributes that were kept before it. */
export function keep(count: u32, attribute: Attribute, start: usize, end: usize): void {
  store<u8>(ORDER + count, attribute);
  store<usize>(VALUES + 8 * attribute, start);
  store<usize>(VALUES + 8 * attribute, end, 4);
}

export function attributeAt(index: u32): Attribute {
  return load<u8>(ORDER + index);
}

export function has(attribute: Attribute): bool {
  return (tag.present & bit(attribute)) !== 0;
}

/** Points `value` at the value of an attribute that the tag has, as it is written. */
export function readRaw(attribute: Attribute): void {
  value.start = load<usize>(VALUES + 8 * attribute);
  value.end = load<usize>(VALUES + 8 * attribute, 4);
}

/** Points `value` at the decoded value of an attribute that the tag has. Most need no decoding, and are not copied. */
export function read(attribute: Attribute): void {
  inline.always(readRaw(attribute));
  const start = value.start;
  const end = value.end;
  if (findEncoded(start, end) === end) return;
  let result = decoded;
  if (!decodeAmpersands(start, end)) {
    decode(start, end);
    result = reply;
  }
  value.start = result.start;
  value.end = result.end;
}

/** Finds the first byte that may need decoding: `&`, CR, NUL or a byte above ASCII. */
function findEncoded(start: usize, end: usize): usize {
  for (let at = start; at < end; at += 16) {
    const block = v128.load(at);
    const odd = v128.or(i8x16.lt_s(block, i8x16.splat(1)), v128.or(lanes(block, AMPERSAND), lanes(block, CR)));
    const hits = i8x16.bitmask(odd);
    if (hits !== 0) return min(at + ctz(hits), end);
  }
  return end;
}

/** Decodes a value whose only ampersands are `&amp;` and `&name=`, as in a query. Returns false for any other. */
function decodeAmpersands(start: usize, end: usize): bool {
  decoded.length = 0;
  for (let at = start; at < end; ) {
    const next = findEncoded(at, end);
    decoded.append(at, min(next + 1, end));
    if (next === end) break;
    if (byteAt(next) !== AMPERSAND || byteAt(next + 1) === HASH) return false;
    at = next + 1;
    // This compares "amp;" as one little-endian word, because the names of references are case-sensitive.
    if (at + 4 <= end && load<u32>(at) === 0x3b706d61) {
      at += 4;
    } else {
      let after = at;
      while (after < end && (isLetter(byteAt(after)) || isDigit(byteAt(after)))) after++;
      if (after > at && (after === end || byteAt(after) !== EQUALS)) return false;
    }
  }
  return true;
}

/** Whether the tag has the attribute with this value, ignoring case. */
export function valueIs(attribute: Attribute, word: string): bool {
  if (!has(attribute)) return false;
  read(attribute);
  return value.end - value.start === usize(word.length) && startsWith(value.start, word);
}

/** Whether `word` is one of the words in `value`. */
export function hasWord(word: string): bool {
  for (let at = value.start; at < value.end; at++) {
    const start = at;
    while (at < value.end && !isSpace(byteAt(at))) at++;
    if (at - start === usize(word.length) && startsWith(start, word)) return true;
  }
  return false;
}
