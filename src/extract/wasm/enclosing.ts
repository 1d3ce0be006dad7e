// Two elements affect what is inside them: one with `data-sitetrie-ignore` hides its links, and an `<a>` takes its text.
// Tree construction reports every token here while either is open.
import { Capture, endRun, extendRun, resetRun } from "./capture";
import { occurrenceCount, setText } from "./detail";
import { readElement } from "./element";
import { Attribute, Element, ENDS_PARAGRAPH, TABLE_PART } from "./names";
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

export function resetEnclosing(): void {
  ignored.size = 0;
  link.size = 0;
  linkText.release();
  altText.release();
  endOfWaiting = 0;
  resetRun();
}

export function isEnclosed(): bool {
  return (ignored.size | link.size) !== 0;
}

export function enclosedText(start: usize, end: usize): void {
  if (link.size > 0) extendRun(start, end);
}

/** Closes what an HTML start tag implies the end of. */
export function beforeHtmlElement(): void {
  ignored.closeImplied();
  link.closeImplied();
}

/** Reads the element of the current start tag, unless it is `inert`. */
export function enterElement(foreign: bool, inert: bool, inDocument: bool): void {
  afterTag();
  if (inert) return;
  page.ignoring = ignored.size > 0 || has(Attribute.Ignore);
  const first = occurrenceCount();
  readElement(foreign, inDocument);
  if (!page.wording) return;
  if (has(Attribute.Alt)) readAlt(first);
  if (i32(tag.name.element) !== Element.A || occurrenceCount() === first) return;
  // In SVG, or across a table cell, one link can be inside another. The text from here on belongs to the inner one.
  endLink();
  firstWaiting = first;
  endOfWaiting = occurrenceCount();
  linkText.clear();
}

/** Opens the element that was just entered, if it `hasContent`. */
export function openElement(hasContent: bool): void {
  if (hasContent && (ignored.size > 0 || page.ignoring)) ignored.push();
  if (hasContent && endOfWaiting > 0) link.push();
  page.ignoring = ignored.size > 0;
}

/** With `foreign`, it only closes what has left the stack of foreign content. */
export function leaveElement(foreign: bool): void {
  ignored.followForeign();
  link.followForeign();
  if (!foreign) {
    ignored.close();
    link.close();
  }
  afterTag();
}

/** Gives the open link the text that it has so far. */
export function endLink(): void {
  if (endOfWaiting === 0) return;
  endRun(linkText, false);
  setText(firstWaiting, endOfWaiting, linkText);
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
