// Two elements affect what is inside them: one with `data-sitetrie-ignore` hides its links, and an `<a>` takes its text.
// Tree construction reports every token here while either is open. With the option `facts`, the tokens also go on to
// the outline.
import { Capture, endRun, extendRun, resetRun } from "./capture";
import { isBlank } from "./characters";
import { occurrenceCount, setText } from "./detail";
import { readElement } from "./element";
import { markUnnamed } from "./link-facts";
import { Attribute, Element, ENDS_PARAGRAPH, keyOf, TABLE_PART } from "./names";
import {
  closeImpliedInOutline,
  enterInOutline,
  hasLabel,
  hasText,
  isHidden,
  leaveInOutline,
  openInOutline,
  outlineNeedsEveryTag,
  outlineText,
} from "./outline";
import { page } from "./page";
import { SUBTREE_BYTES, Subtree } from "./subtree";
import { has, readRaw, tag, value } from "./tag";

const ignored = changetype<Subtree>(memory.data(SUBTREE_BYTES, 16));
const link = changetype<Subtree>(memory.data(SUBTREE_BYTES, 16));
const linkText = changetype<Capture>(memory.data(offsetof<Capture>()));
const altText = changetype<Capture>(memory.data(offsetof<Capture>()));
/** The range of occurrences that wait for `linkText`. */
let firstWaiting: u32 = 0;
let endOfWaiting: u32 = 0;
/** The open link is visible, and only its text can give it an accessible name. */
let needsText = false;
const SLOT = keyOf("slot");

export function resetEnclosing(): void {
  ignored.size = 0;
  link.size = 0;
  linkText.release();
  altText.release();
  endOfWaiting = 0;
  needsText = false;
  resetRun();
}

export function isEnclosed(): bool {
  return (ignored.size | link.size) !== 0 || outlineNeedsEveryTag();
}

/** Whether the tags that close elements must be reported. */
export function followsElements(): bool {
  return (ignored.size | link.size) !== 0 || page.facts;
}

export function enclosedText(start: usize, end: usize): void {
  if (link.size > 0) extendRun(start, end);
  if (page.facts) outlineText(start, end);
}

/** Closes what an HTML start tag implies the end of. */
export function beforeHtmlElement(): void {
  if (ignored.size > 0) ignored.closeImplied();
  if (link.size > 0) link.closeImplied();
  if (page.facts) closeImpliedInOutline();
}

/** Reads the element of the current start tag, unless it is `inert`. */
export function enterElement(foreign: bool, inert: bool, inDocument: bool): void {
  afterTag();
  if (page.facts) enterInOutline(foreign, inert);
  if (inert) return;
  page.ignoring = ignored.size > 0 || has(Attribute.Ignore);
  const first = occurrenceCount();
  readElement(foreign, inDocument);
  if (!page.wording) return;
  if (has(Attribute.Alt)) readAlt(first);
  if (i32(tag.name.element) !== Element.A || occurrenceCount() === first) {
    if (needsText && givesName()) needsText = false;
    return;
  }
  // In SVG, or across a table cell, one link can be inside another. The text from here on belongs to the inner one.
  endLink();
  firstWaiting = first;
  endOfWaiting = occurrenceCount();
  linkText.clear();
  needsText = page.facts && !isHidden() && !givesName();
}

/** A `<slot>` shows text from outside the shadow root. */
function givesName(): bool {
  return hasText(Attribute.Title) || hasLabel() || tag.key === SLOT;
}

/** Opens the element that was just entered, if it `hasContent`. */
export function openElement(hasContent: bool): void {
  if (hasContent && (ignored.size > 0 || page.ignoring)) ignored.push();
  if (hasContent && endOfWaiting > 0) link.push();
  if (hasContent && page.facts) openInOutline();
  page.ignoring = ignored.size > 0;
}

/** With `foreign`, it only closes what has left the stack of foreign content. */
export function leaveElement(foreign: bool): void {
  ignored.followForeign();
  link.followForeign();
  if (!foreign) {
    if (ignored.size > 0) ignored.close();
    if (link.size > 0) link.close();
  }
  if (page.facts) leaveInOutline(foreign);
  afterTag();
}

/** Gives the open link the text that it has so far. */
export function endLink(): void {
  if (endOfWaiting === 0) return;
  endRun(linkText, false);
  setText(firstWaiting, endOfWaiting, linkText);
  if (needsText && isBlank(linkText.start, linkText.end)) markUnnamed(firstWaiting, endOfWaiting);
  needsText = false;
  endOfWaiting = 0;
  link.size = 0;
}

function afterTag(): void {
  page.ignoring = ignored.size > 0;
  if (link.size === 0) {
    endLink();
    return;
  }
  endRun(linkText, false);
  if ((tag.name.groups & (ENDS_PARAGRAPH | TABLE_PART)) !== 0 || i32(tag.name.element) === Element.Br)
    linkText.spaced = true;
}

function readAlt(firstOccurrence: u32): void {
  readRaw(Attribute.Alt);
  extendRun(value.start, value.end);
  altText.clear();
  endRun(altText, true);
  setText(firstOccurrence, occurrenceCount(), altText);
  if (link.size === 0 || altText.length === 0 || i32(tag.name.element) !== Element.Img) return;
  linkText.spaced = true;
  linkText.add(altText.start, altText.end);
  linkText.spaced = true;
}
