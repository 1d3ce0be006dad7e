// These are the tag states of the HTML standard's tokenizer, for the tags that the fast path rejects: malformed ones,
// and those that run past the end of a window. They can pause after any byte, and buffer a bounded part of each value.
import { APOSTROPHE, Bytes, byteAt, digest, EQUALS, find, GT, isSpace, QUOTE, SLASH } from "./bytes";
import { MAX_NAME_BYTES, MAX_RAW_BYTES, MAX_VALUE_BYTES } from "./limits";
import { Attribute, bit, extendKey, lookUp } from "./names";
import { page } from "./page";
import { keep, tag } from "./tag";
import { endTag, startTag } from "./tree";

enum State {
  Done = 0,
  TagName = 1,
  BeforeName = 2,
  Name = 3,
  AfterName = 4,
  BeforeValue = 5,
  Quoted = 6,
  Unquoted = 7,
}

const values = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const NAME = memory.data(i32(MAX_NAME_BYTES));
/** The attributes whose value may hold any number of links. */
const LISTS = bit(Attribute.Srcdoc) | bit(Attribute.Srcset) | bit(Attribute.ImageSrcset) | bit(Attribute.Style);
let state = State.Done;
let closing = false;
let key: u64 = 0;
let nameLength: usize = 0;
let quote: u32 = 0;
/** `None` while the attribute being read does not matter. */
let attribute = Attribute.None;
let valueOffset: usize = 0;
/** The digest of the part of the value that did not fit. */
let overflowDigest: u64 = 0;

export function resetSlowTag(): void {
  values.release();
  state = State.Done;
}

export function inTag(): bool {
  return state !== State.Done;
}

export function openTag(isEndTag: bool): void {
  state = State.TagName;
  closing = isEndTag;
  key = 0;
  nameLength = 0;
  attribute = Attribute.None;
  values.length = 0;
  tag.present = 0;
  tag.count = 0;
  tag.selfClosing = false;
}

/** Reads until the tag or the range ends. Returns where it stopped. */
export function readTag(start: usize, end: usize): usize {
  let at = start;
  while (at < end && state !== State.Done) {
    if (state === State.Quoted) {
      const close = find(at, end, quote);
      bufferValue(at, close);
      if (close === end) return end;
      state = State.BeforeName;
      at = close + 1;
    } else if (step(at)) {
      at++;
    }
  }
  return at;
}

/** Returns false if the byte must be reconsumed in the new state. */
function step(at: usize): bool {
  const byte = byteAt(at);
  switch (state) {
    case State.TagName:
    case State.Name:
      if (isSpace(byte) || byte === SLASH || byte === GT || (byte === EQUALS && state === State.Name)) {
        endName();
        return false;
      }
      if (state === State.TagName && nameLength < MAX_NAME_BYTES) store<u8>(NAME + nameLength, byte);
      key = extendKey(key, nameLength++, byte);
      break;
    case State.AfterName:
      if (isSpace(byte)) break;
      state = byte === EQUALS ? State.BeforeValue : State.BeforeName;
      return byte === EQUALS;
    case State.BeforeValue:
      if (isSpace(byte)) break;
      quote = byte;
      state = byte === QUOTE || byte === APOSTROPHE ? State.Quoted : State.Unquoted;
      return state === State.Quoted;
    case State.Unquoted:
      if (isSpace(byte) || byte === GT) {
        state = State.BeforeName;
        return false;
      }
      bufferValue(at, at + 1);
      break;
    default:
      beforeName(byte);
  }
  return true;
}

function beforeName(byte: u32): void {
  endValue();
  if (byte === GT) {
    state = State.Done;
    if (closing) endTag();
    else startTag();
    return;
  }
  tag.selfClosing = byte === SLASH;
  if (byte === SLASH || isSpace(byte)) return;
  state = State.Name;
  key = extendKey(0, 0, byte);
  nameLength = 1;
}

function endName(): void {
  if (state === State.TagName) {
    tag.key = key;
    tag.name = lookUp(key);
    tag.nameStart = NAME;
    tag.nameEnd = NAME + min(nameLength, MAX_NAME_BYTES);
    state = State.BeforeName;
    return;
  }
  const found: Attribute = lookUp(key).attribute;
  if (((tag.wanted | tag.name.wants) & ~tag.present & bit(found)) !== 0) attribute = found;
  valueOffset = values.length;
  overflowDigest = 0;
  state = State.AfterName;
}

function bufferValue(start: usize, end: usize): void {
  if (attribute === Attribute.None) return;
  const holdsMany = (bit(attribute) & LISTS) !== 0;
  const fits = min(end, start + (holdsMany ? MAX_RAW_BYTES : MAX_VALUE_BYTES) - (values.length - valueOffset));
  if (holdsMany && fits < end) page.overflow = true;
  values.append(start, fits);
  overflowDigest = digest(overflowDigest, fits, end);
}

function endValue(): void {
  if (attribute === Attribute.None) return;
  if (overflowDigest !== 0) values.pushDigest(overflowDigest);
  keep(tag.count++, attribute, values.start + valueOffset, values.end);
  tag.present |= bit(attribute);
  attribute = Attribute.None;
}
