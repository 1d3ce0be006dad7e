// With the option `facts`, this file records the element and the `rel` of each link occurrence. It writes them into the
// `PageDetail`, and as the `LinkFacts` of src/core/facts.ts.
import { Bytes, byteAt, COMMA, find, isSpace, lower, SPACE } from "./bytes";
import { addText, linkOf, OMITTED, occurrenceCount, textOf, texts } from "./detail";
import { endArray, json, writeNumber, writeString } from "./json";
import { MAX_NAME_BYTES, MAX_RAW_BYTES, MAX_REL_BYTES } from "./limits";
import { Attribute, Element } from "./names";
import { has, readRaw, tag, value } from "./tag";
import { lengthOf, nextEntry } from "./text-set";

/** Where a link is written. */
export enum Source {
  Attribute = 0,
  Css = 1,
  Refresh = 2,
}

// An element is one word: the index into `texts` of its name and `rel`, followed by these flags.
/** It must agree with `isNavigation` in src/core/facts.ts. */
const NAVIGATES: i32 = 1;
const ANCHOR: i32 = 2;
const UNNAMED: i32 = 4;
const FLAG_BITS: i32 = 3;
const NO_ELEMENT: i32 = -1 << FLAG_BITS;

/** The element of each occurrence. */
const elements = changetype<Bytes>(memory.data(offsetof<Bytes>()));
/** Two words for each link from a header: its index in the page's list, and its element. */
const fromHeaders = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const scratch = changetype<Bytes>(memory.data(offsetof<Bytes>()));
/** The element of an `<a>` without `rel`, which nearly every link is. */
let plainAnchor = NO_ELEMENT;

export function resetLinkFacts(): void {
  elements.release();
  fromHeaders.release();
  scratch.release();
  plainAnchor = NO_ELEMENT;
}

/** Records the element of the last occurrence. */
export function addElement(source: Source): void {
  if (source !== Source.Attribute) {
    scratch.length = 0;
    scratch.pushText(source === Source.Css ? "css" : "refresh");
    elements.pushWord(elementOf(scratch, source === Source.Css ? 0 : NAVIGATES));
  } else if (i32(tag.name.element) !== Element.A || has(Attribute.Rel)) {
    elements.pushWord(elementOfTag());
  } else {
    if (plainAnchor === NO_ELEMENT) plainAnchor = elementOfTag();
    elements.pushWord(plainAnchor);
  }
}

export function addHeaderElement(link: i32, text: Bytes, navigates: bool): void {
  fromHeaders.pushWord(link);
  fromHeaders.pushWord(elementOf(text, navigates ? NAVIGATES : 0));
}

export function replaceLastElement(text: Bytes, navigates: bool): void {
  store<i32>(elements.end - 4, elementOf(text, navigates ? NAVIGATES : 0));
}

/** Marks the `href` among the occurrences of an `<a>`, which may also have a `url()` in its style. */
export function markUnnamed(firstOccurrence: u32, endOccurrence: u32): void {
  for (let i = firstOccurrence; i < endOccurrence; i++) {
    if ((elementAt(i) & ANCHOR) !== 0) store<i32>(elements.start + 4 * i, elementAt(i) | UNNAMED);
  }
}

function elementAt(occurrence: u32): i32 {
  return load<i32>(elements.start + 4 * occurrence);
}

function elementOf(text: Bytes, flags: i32): i32 {
  return (addText(text.start, text.end) << FLAG_BITS) | flags;
}

function elementOfTag(): i32 {
  scratch.length = 0;
  addWords(tag.nameStart, min(tag.nameEnd, tag.nameStart + MAX_NAME_BYTES));
  if (has(Attribute.Rel)) {
    // Decoding could overwrite the value that holds the link.
    readRaw(Attribute.Rel);
    addWords(value.start, min(value.end, value.start + MAX_REL_BYTES));
  }
  const element: Element = tag.name.element;
  if (element === Element.A) return elementOf(scratch, NAVIGATES | ANCHOR);
  const navigates = element === Element.Area || element === Element.Frame || element === Element.Iframe;
  return elementOf(scratch, navigates ? NAVIGATES : 0);
}

function addWords(start: usize, end: usize): void {
  for (let at = start; at < end; at++) {
    if (isSpace(byteAt(at))) continue;
    if (scratch.length > 0 && (at === start || isSpace(byteAt(at - 1)))) scratch.push(SPACE);
    scratch.push(lower(byteAt(at)));
  }
}

/** Writes the fields `elements` and `unnamed`. `indexes` holds, for each raw link, its index in the page's list. */
export function writeElements(indexes: usize): void {
  scratch.length = 0;
  let written = 0;
  json.pushText(',"elements":[');
  for (let i: u32 = 0; i < occurrenceCount(); i++) {
    if (linkOf(i, indexes) === OMITTED) continue;
    writeNumber(elementAt(i) >> FLAG_BITS);
    if ((elementAt(i) & UNNAMED) !== 0) scratch.pushWord(written);
    written++;
  }
  endArray();
  if (scratch.length === 0) return;
  json.pushText(',"unnamed":[');
  for (let at = scratch.start; at < scratch.end; at += 4) writeNumber(load<i32>(at));
  endArray();
}

/** The occurrence that stands for a link. */
@unmanaged
class Choice {
  element: i32;
  text: i32;
}

function choiceAt(choices: usize, link: i32): Choice {
  return changetype<Choice>(choices + offsetof<Choice>() * link);
}

function offer(choices: usize, link: i32, element: i32, text: i32): void {
  if (link < 0) return;
  const choice = choiceAt(choices, link);
  if (choice.element !== NO_ELEMENT && (element & ~choice.element & NAVIGATES) === 0) return;
  choice.element = element;
  choice.text = text;
}

export function writeLinkFacts(indexes: usize, linkCount: i32): void {
  const choices = heap.alloc(offsetof<Choice>() * linkCount);
  for (let link = 0; link < linkCount; link++) {
    choiceAt(choices, link).element = NO_ELEMENT;
    choiceAt(choices, link).text = -1;
  }
  for (let at = fromHeaders.start; at < fromHeaders.end; at += 8) offer(choices, load<i32>(at), load<i32>(at, 4), -1);
  for (let i: u32 = 0; i < occurrenceCount(); i++) offer(choices, linkOf(i, indexes), elementAt(i), textOf(i));

  scratch.length = 0;
  for (let entry = texts.start; entry < texts.end; entry = nextEntry(entry)) scratch.pushWord(u32(entry));
  // All the candidates of a `srcset` share one element and one text, so the result could be far longer than the page.
  const limit = json.length + MAX_RAW_BYTES;
  json.pushText("[");
  for (let link = 0; link < linkCount; link++) {
    const choice = choiceAt(choices, link);
    const fits = json.length <= limit;
    const element = entryOf(fits || (choice.element & NAVIGATES) !== 0 ? choice.element >> FLAG_BITS : -1);
    const text = entryOf(fits ? choice.text : -1);
    const end = element + 4 + lengthOf(element);
    const nameEnd = find(element + 4, end, SPACE);
    json.pushText("[");
    writeString(element + 4, nameEnd);
    writeString(min(nameEnd + 1, end), end);
    writeString(text + 4, text + 4 + lengthOf(text));
    endArray();
    json.push(COMMA);
  }
  endArray();
}

const EMPTY_ENTRY = memory.data(4, 4);

/** `scratch` holds the address of each entry of `texts`. */
function entryOf(text: i32): usize {
  return text < 0 ? EMPTY_ENTRY : load<usize>(scratch.start + 4 * text);
}
