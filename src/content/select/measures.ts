// The measures and the thresholds by which both the site rule and the single-page rule judge a part of a page.

import { Trait } from "../tags.js";
import { type Element, isElement } from "../tree.js";
import { codeAt } from "../white-space.js";
import { CURRENCY, hasMark, Mark, marksOf } from "./markup.js";

/** Counts characters other than white space, which weighs languages with and without spaces between words alike. */
export function textSize(text: string): number {
  let size = 0;
  for (let index = text.length - 1; index >= 0; index--) if (codeAt(text, index) > 32) size++;
  return size;
}

/** Sets the sizes of an element and of its descendants. `prune` may first replace a child, and then returns true. */
export function measure(element: Element, prune?: (child: Element, index: number) => boolean): void {
  const { children } = element;
  let size = 0;
  let linkSize = 0;
  let innerTraits = 0;
  for (let index = 0; index < children.length; index++) {
    const child = children[index];
    if (typeof child === "string") size += textSize(child);
    else if (!prune?.(child, index)) {
      measure(child, prune);
      size += child.size;
      linkSize += child.linkSize;
      innerTraits |= child.traits | child.innerTraits;
    }
  }
  element.innerTraits = innerTraits;
  element.size = size;
  element.linkSize = element.name === "a" && element.attribute("href") !== undefined ? size : linkSize;
}

/** Sets the sizes of an element whose children are measured. */
export function sumSizes(element: Element): void {
  element.size = element.linkSize = 0;
  for (const child of element.children) {
    element.size += isElement(child) ? child.size : textSize(child);
    if (isElement(child)) element.linkSize += child.linkSize;
  }
}

/** The share of a measured element's text that lies in links. */
export const linkShare = ({ size, linkSize }: Element): number => (size === 0 ? 0 : linkSize / size);

/** A menu has labels and separators between its links, but these are the smaller part. */
export const MIN_MENU_LINK_SHARE = 0.6;
/** Running text has fewer links than this, even in a wiki. */
export const MAX_TEXT_LINK_SHARE = 0.3;
/** Names can mislead, so nothing is dropped on their word alone if it holds more of the prose than this. */
export const MAX_DROPPED_SHARE = 0.5;
/** A landmark or a plain name such as "footer" is believed unless nearly the whole page is inside it. */
export const MAX_MARKED_SHARE = 0.9;
/** Teasers and lists of links that hold more of the prose than this are what the page is for. */
export const MAX_ASIDE_SHARE = 0.2;
/** Comments below this much prose are about an article. Below less, they are the answers to a question. */
export const MIN_ARTICLE_PROSE = 3000;

/** A block with less text than this is more likely a label than a sentence. */
export const MIN_SENTENCE_SIZE = 30;
const LABEL_WEIGHT = 0.3;
const PARAGRAPH_WEIGHT = 3;

/** The text of a block that lies in none of the blocks inside it. The block that is being surveyed has these. */
let ownSize = 0;
let ownLinkSize = 0;

/** One fraction would make V8 allocate a number for `prose` in every element, so it is rounded. */
function weigh(name: string, size: number, linkSize: number): number {
  const unlinked = Math.max(0, size - Math.max(0, linkSize));
  if (unlinked < MIN_SENTENCE_SIZE || linkSize > unlinked) return Math.round(unlinked * LABEL_WEIGHT);
  return name === "p" || name === "pre" ? unlinked * PARAGRAPH_WEIGHT : unlinked;
}

/** Returns the prose of the blocks inside an element. */
function surveyInside(element: Element, isAmongWords: boolean, isThorough: boolean): number {
  const { children } = element;
  let prose = 0;
  let innerSize = 0;
  let held = 0;
  const { name } = element;
  const isText = name === "p" || name === "li" || name === "dd" || name === "td" || name === "figcaption";
  if (isText || isThorough) for (const child of children) if (typeof child !== "string") innerSize += child.size;
  const hasWords = isAmongWords || (isText && innerSize < element.size);
  for (const child of children) {
    if (typeof child === "string") {
      if (isThorough && innerSize < element.size && CURRENCY.test(child)) held |= Mark.currency;
      continue;
    }
    // The parts of a sentence are never suspected for their names.
    child.marks = marksOf(child, child.size > 0 && (child.isBlock || (isThorough && !hasWords)));
    if (child.isBlock) {
      const [size, linkSize] = [ownSize, ownLinkSize];
      prose += survey(child, isThorough);
      ownSize = size - child.size;
      ownLinkSize = linkSize - child.linkSize;
    } else {
      const [size, linkSize] = [ownSize, ownLinkSize];
      const inner = surveyInside(child, hasWords || child.name === "code", isThorough);
      prose += inner;
      child.prose = inner + weigh("", child.size - (size - ownSize), child.linkSize - (linkSize - ownLinkSize));
    }
    held |= child.heldMarks;
  }
  element.heldMarks = held | element.marks;
  return prose;
}

/**
 * Sets `prose`, `marks` and `heldMarks` in a measured tree, and returns the prose of the root. That is the size of the text
 * outside links, where a label counts for less than a sentence, and a paragraph or a code block for more. The site rule
 * needs neither prices nor the names of inline elements, so only a thorough survey reads those.
 */
export function survey(block: Element, isThorough = false): number {
  ownSize = block.size;
  ownLinkSize = block.linkSize;
  const inner = surveyInside(block, false, isThorough);
  block.prose = inner + weigh(block.name, ownSize, ownLinkSize);
  return block.prose;
}

/** Empties a part of a surveyed tree, and takes it off the measures of its ancestors. Their `heldMarks` stay as they are. */
export function drop(part: Element): void {
  const { size, prose } = part;
  let { linkSize } = part;
  for (let around = part.parent; around; around = around.parent) {
    if (around.linkSize === around.size) linkSize = size;
    around.size -= size;
    around.linkSize -= linkSize;
    around.prose = Math.max(0, around.prose - prose);
  }
  part.clear();
}

/** Drops a part, apart from some blocks in it. */
export function reduce(part: Element, blocks: Element[]): void {
  if (blocks[0] === part) return;
  drop(part);
  if (blocks.length === 0) return;
  if (!part.is(Trait.cell)) part.become("div");
  part.adopt(blocks);
  sumSizes(part);
  part.prose = sumOf(blocks, "prose");
  for (let around = part.parent; around; around = around.parent) {
    around.linkSize += around.name === "a" && around.linkSize === around.size ? part.size : part.linkSize;
    around.size += part.size;
    around.prose += part.prose;
  }
}

type Test = (part: Element) => boolean;

/** Returns the first element with text that has one of the marks and passes the test. It skips the branches without any. */
export function firstWith(root: Element, marks: number, test?: Test): Element | undefined {
  for (const child of root.children) {
    if (typeof child === "string" || (child.heldMarks & marks) === 0 || child.size === 0) continue;
    const found = hasMark(child, marks) && (!test || test(child)) ? child : firstWith(child, marks, test);
    if (found) return found;
  }
  return undefined;
}

/** Returns the outermost elements with text that pass the test, among those that have or hold one of the marks. */
export function partsHolding(root: Element, marks: number, test: Test, found: Element[] = []): Element[] {
  for (const child of root.children) {
    if (typeof child === "string" || (child.heldMarks & marks) === 0 || child.size === 0) continue;
    if (test(child)) found.push(child);
    else partsHolding(child, marks, test, found);
  }
  return found;
}

export const sumOf = (parts: readonly Element[], measure: "prose" | "size"): number =>
  parts.reduce((total, part) => total + part[measure], 0);

export const heaviest = (elements: Element[]): Element | undefined =>
  elements.reduce<Element | undefined>((best, next) => (best && best.prose >= next.prose ? best : next), undefined);
