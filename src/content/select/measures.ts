// The measures and the thresholds by which both the site rule and the single-page rule judge a part of a page.

import { type Element, isElement } from "../tree.js";

/** Counts characters other than white space, which weighs languages with and without spaces between words alike. */
export function textSize(text: string): number {
  let size = 0;
  // V8 has a dozen layouts for strings. Once it has met several, it looks `text.charCodeAt` up anew for each character.
  for (let index = text.length - 1; index >= 0; index--) if (String.prototype.charCodeAt.call(text, index) > 32) size++;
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

/** The text of a block that lies in none of the blocks inside it. */
interface OwnText {
  size: number;
  linkSize: number;
}

function weighBlocksIn(element: Element, own: OwnText): number {
  let prose = 0;
  for (const child of element.children) {
    if (typeof child === "string") continue;
    if (child.isBlock) {
      prose += weighProse(child);
      own.size -= child.size;
      own.linkSize -= child.linkSize;
    } else {
      child.prose = weighBlocksIn(child, own);
      prose += child.prose;
    }
  }
  return prose;
}

/**
 * Sets `prose` in a measured tree, and returns that of the root. It is the size of the text outside links, where a label
 * counts for less than a sentence, and a paragraph or a code block for more.
 */
export function weighProse(block: Element): number {
  const own = { size: block.size, linkSize: block.linkSize };
  const inner = weighBlocksIn(block, own);
  const size = Math.max(0, own.size - Math.max(0, own.linkSize));
  let weight = block.name === "p" || block.name === "pre" ? PARAGRAPH_WEIGHT : 1;
  if (size < MIN_SENTENCE_SIZE || own.linkSize > size) weight = LABEL_WEIGHT;
  // One fraction would make V8 allocate a number for this field in every element.
  block.prose = inner + Math.round(size * weight);
  return block.prose;
}
