// With the option `facts`, this file follows the structure of the whole page. It decides which text is main text, and
// reads the `h1` elements and the images.
import { Bytes, byteAt, find, SPACE } from "./bytes";
import { isBlank } from "./characters";
import { MAX_DEPTH, MAX_TITLE_BYTES } from "./limits";
import { Attribute, BOUNDS_SCOPE, bit, Element, ENDS_PARAGRAPH, ENDS_WORD, keyOf, TABLE_PART } from "./names";
import { depth } from "./open-elements";
import { SUBTREE_BYTES, Subtree } from "./subtree";
import { has, hasWord, readRaw, tag, value } from "./tag";
import { endBlock, endWord, readWords, resetWords, words } from "./words";

// The regions that an element can start. Everything inside the element is in them too.
const NOT_TEXT: u32 = 1 << 0;
/** Assistive technology is not shown this region. */
const HIDDEN: u32 = 1 << 1;
/** A browser that runs scripts makes no elements of this region. */
const INERT: u32 = 1 << 2;
const MAIN: u32 = 1 << 3;
/** A header or a footer in this region is not that of the page. */
const SECTION: u32 = 1 << 4;
const FIRST_H1: u32 = 1 << 5;
const TABLE: u32 = 1 << 6;
/** An inline element has started a region. Only then do inline elements go on the stack, in order to find its end. */
const INLINE: u32 = 1 << 7;

const BLOCK = ENDS_PARAGRAPH | TABLE_PART;
/** The groups of elements that matter here even without an attribute. */
export const OUTLINE_GROUPS = BLOCK | BOUNDS_SCOPE | ENDS_WORD;
const H1 = keyOf("h1");
const BUTTON = keyOf("button");

@unmanaged
class Outline {
  h1Count: u32;
  missingAlt: u32;
  hasHeading: bool;
}

export const outline = changetype<Outline>(memory.data(offsetof<Outline>(), 4));
/** The text of the first `h1` that has any, as written, with a NUL for each tag in it. JavaScript decodes it. */
export const heading = changetype<Bytes>(memory.data(offsetof<Bytes>()));
const open = changetype<Subtree>(memory.data(SUBTREE_BYTES, 16));
/** The regions at each level of `open`. */
const REGIONS = memory.data(MAX_DEPTH + 1);
let regions: u32 = 0;
/** The regions that the element of the current start tag starts. */
let started: u32 = 0;

export function resetOutline(): void {
  outline.h1Count = 0;
  outline.missingAlt = 0;
  outline.hasHeading = false;
  heading.release();
  open.size = 0;
  open.isDocument = true;
  regions = 0;
  resetWords();
}

export function outlineNeedsEveryTag(): bool {
  return (regions & (INLINE | FIRST_H1)) !== 0;
}

/** Whether the element of the current start tag is hidden from assistive technology. */
export function isHidden(): bool {
  return ((regions | started) & HIDDEN) !== 0;
}

/** Whether the current start tag has this attribute with a value that is not blank. */
export function hasText(attribute: Attribute): bool {
  if (!has(attribute)) return false;
  readRaw(attribute);
  return !isBlank(value.start, value.end);
}

export function hasLabel(): bool {
  return hasText(Attribute.AriaLabel) || hasText(Attribute.AriaLabelledby);
}

export function outlineText(start: usize, end: usize): void {
  if ((regions & NOT_TEXT) === 0) readWords(start, end);
  if ((regions & FIRST_H1) !== 0) addToHeading(start, end);
}

export function closeImpliedInOutline(): void {
  if (!isIn(BLOCK) && (regions & INLINE) === 0) return;
  open.closeImplied();
  updateRegions();
}

export function enterInOutline(foreign: bool, inert: bool): void {
  followForeign();
  separate();
  const element: Element = tag.name.element;
  started = foreign ? (element === Element.Svg ? NOT_TEXT : 0) : regionsOfElement(element);
  if (inert) return;
  // A page that hides all of itself does so only until its scripts have run.
  const mayHide = (tag.present & (bit(Attribute.Hidden) | bit(Attribute.AriaHidden) | bit(Attribute.Role))) !== 0;
  if (mayHide && element !== Element.Html && element !== Element.Body) started |= regionsOfAttributes();
  if (foreign || (regions & INERT) !== 0) return;
  if (tag.key === H1) readH1();
  if (element === Element.Img) readImage();
}

/** Opens the element that was just entered. */
export function openInOutline(): void {
  // A browser ignores a part of a table outside one.
  if (isIn(TABLE_PART) && (regions & TABLE) === 0) return;
  if (!isStacked()) {
    if (started === 0 && (regions & INLINE) === 0) return;
    started |= INLINE;
  }
  if (open.size === MAX_DEPTH) return;
  open.push();
  store<u8>(REGIONS + open.size, regions | started);
  updateRegions();
}

/** With `foreign`, it only closes what has left the stack of foreign content. */
export function leaveInOutline(foreign: bool): void {
  followForeign();
  if (foreign) return;
  if (isStacked() || (regions & INLINE) !== 0) {
    open.close();
    updateRegions();
  }
  separate();
}

function followForeign(): void {
  if (open.size === 0 || open.at(open.size).foreignDepth <= depth) return;
  open.followForeign();
  updateRegions();
}

function isIn(groups: u32): bool {
  return (tag.name.groups & groups) !== 0;
}

/** A `<button>` is left out, because one without an end tag would keep the elements around it from closing. */
function isStacked(): bool {
  return isIn(BLOCK | BOUNDS_SCOPE) && tag.key !== BUTTON;
}

function updateRegions(): void {
  const before = regions;
  regions = load<u8>(REGIONS + open.size);
  if (((before ^ regions) & MAIN) === 0) return;
  endBlock();
  words.inMain = (regions & MAIN) !== 0;
}

/** Ends the word or the block that the current tag ends. */
function separate(): void {
  const endsWord = isIn(BLOCK | ENDS_WORD) && i32(tag.name.element) !== Element.Noscript;
  if ((regions & FIRST_H1) !== 0) markHeading(endsWord ? SPACE : 0);
  if (!endsWord || (regions & NOT_TEXT) !== 0) return;
  if (isIn(BLOCK)) endBlock();
  else endWord();
}

function regionsOfElement(element: Element): u32 {
  switch (element) {
    case Element.Main:
      return MAIN | SECTION;
    case Element.Section:
      return SECTION;
    case Element.HeaderOrFooter:
      return (regions & SECTION) === 0 ? NOT_TEXT : 0;
    case Element.NavOrAside:
    case Element.Select:
      return NOT_TEXT;
    case Element.Noscript:
      return NOT_TEXT | INERT;
    case Element.Template:
      return has(Attribute.ShadowRootMode) ? 0 : NOT_TEXT | INERT;
    case Element.Table:
      return TABLE;
    default:
      return 0;
  }
}

/** Keywords are read as written, because decoding a value makes it evidence of the page's encoding. */
function hasKeyword(attribute: Attribute, word: string): bool {
  if (!has(attribute)) return false;
  readRaw(attribute);
  return hasWord(word);
}

function hasRole(role: string): bool {
  return hasKeyword(Attribute.Role, role);
}

function regionsOfAttributes(): u32 {
  let found: u32 = 0;
  if (has(Attribute.Hidden) && !hasKeyword(Attribute.Hidden, "until-found"))
    found |= !isStreamed() ? NOT_TEXT | HIDDEN : words.hasMain ? MAIN : 0;
  if (has(Attribute.AriaHidden) && !hasKeyword(Attribute.AriaHidden, "false")) found |= HIDDEN;
  if (!has(Attribute.Role)) return found;
  if (hasRole("main")) found |= MAIN | SECTION;
  if (hasRole("article") || hasRole("region")) found |= SECTION;
  if (hasRole("navigation") || hasRole("complementary") || hasRole("banner") || hasRole("contentinfo"))
    found |= NOT_TEXT;
  return found;
}

/** React streams a late part of a page as `<div hidden id="S:0">`, and a script moves it into its place. */
function isStreamed(): bool {
  if (!has(Attribute.Id)) return false;
  readRaw(Attribute.Id);
  return value.end - value.start > 2 && byteAt(value.start) === 0x53 && byteAt(value.start + 1) === 0x3a;
}

/** Some themes put an empty `h1` into their navigation, for a script to fill. */
function readH1(): void {
  outline.h1Count++;
  if ((regions & FIRST_H1) !== 0) return;
  for (let at = heading.start; at < heading.end && !outline.hasHeading; at++) {
    const start = at;
    at = find(start, heading.end, 0);
    outline.hasHeading = !isBlank(start, at);
  }
  if (outline.hasHeading) return;
  heading.length = 0;
  started |= FIRST_H1;
}

function readImage(): void {
  if (!has(Attribute.Alt)) {
    if (!isHidden() && !hasLabel() && !hasRole("presentation") && !hasRole("none")) outline.missingAlt++;
  } else if ((regions & FIRST_H1) !== 0) {
    readRaw(Attribute.Alt);
    addToHeading(value.start, value.end);
    markHeading(SPACE);
  }
}

function addToHeading(start: usize, end: usize): void {
  if ((regions & INERT) === 0) heading.append(start, min(end, start + MAX_TITLE_BYTES - heading.length));
}

function markHeading(byte: u32): void {
  if ((regions & INERT) === 0 && heading.length < MAX_TITLE_BYTES) heading.push(byte);
}
