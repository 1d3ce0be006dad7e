import { PREFORMATTED } from "./tags.js";
import type { Element } from "./tree.js";

/** A block with less text than this is more likely a label than a sentence. */
const MIN_SENTENCE_SIZE = 30;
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
  let weight = block.name === "p" || PREFORMATTED.has(block.name) ? PARAGRAPH_WEIGHT : 1;
  if (size < MIN_SENTENCE_SIZE || own.linkSize > size) weight = LABEL_WEIGHT;
  // One fraction would make V8 allocate a number for this field in every element.
  block.prose = inner + Math.round(size * weight);
  return block.prose;
}
