// What lies beside the main text of a page, such as its header and its sidebars. Its place alone does not show that it is
// not content, so each part of it is judged.

import { Hint } from "../hints.js";
import { Trait } from "../tags.js";
import { Element, find, holds, isElement, isHeading, isWords, labelOf, type Node } from "../tree.js";
import { linksFace } from "./cards.js";
import { isCallToAction } from "./controls.js";
import { DATE, hasMark, holdsMark, isFrame, kindOf, Mark, PRICE } from "./markup.js";
import { firstWith, linkShare, MIN_MENU_LINK_SHARE, MIN_SENTENCE_SIZE, sumSizes } from "./measures.js";
import { hasFewLinks, hasNamedValues, isByline, isFactBox, isLine, isPlainText, isSection } from "./shapes.js";
import { spacedTextOf, startsWithLink } from "./words.js";

/** A property with its value, or a byline, is shorter than this. */
const MAX_ROW_SIZE = 130;
/** A teaser, or a request with its button, has less text than this. */
const MAX_BOX_SIZE = 500;

/** Returns the children that have text. Words that lie between blocks get a block of their own, which is not in the tree. */
export function blocksIn(parent: Element, wanted?: ReadonlySet<Element>): Element[] {
  const isShown = (part: Element) => part.size > 0 || wanted?.has(part);
  if (!parent.children.some(isWords)) return parent.children.filter(isElement).filter(isShown);
  const runs: Node[][] = [[]];
  for (const child of parent.children) {
    if (isElement(child) && (child.isBlock || wanted?.has(child) || hasBlocks(child))) runs.push([child], []);
    else runs[runs.length - 1].push(child);
  }
  return runs.map((run) => (run.length === 1 && isElement(run[0]) ? run[0] : blockOf(run, parent))).filter(isShown);
}

const hasBlocks = ({ children }: Element): boolean =>
  children.some((child) => isElement(child) && (child.isBlock || hasBlocks(child)));

function blockOf(children: Node[], parent: Element | undefined): Element {
  const block = Object.assign(new Element("div"), { children, parent });
  sumSizes(block);
  block.prose = block.size - block.linkSize;
  return block;
}

export const asBlock = (part: Element): Element => (part.isBlock ? part : blockOf([part], part.parent));

/** Returns true for a part that is content, false for one that is not, and undefined if its own parts decide. */
export type Judge = (part: Element) => boolean | undefined;

const hasLinkedTitle = (box: Element): boolean =>
  holds(
    box,
    Trait.heading,
    ({ name, size, linkSize, parent }) => name !== "h1" && (linkSize === size || parent?.name === "a"),
  );

/** The titles of other pages come with their dates, their prices and their first words. */
function teasersAmong(blocks: readonly Element[]): Set<Element> {
  const linked = blocks.filter(
    (block) => block.size < MAX_BOX_SIZE && (startsWithLink(block) || hasLinkedTitle(block)),
  );
  const kinds = linked.map(kindOf);
  return new Set(linked.filter((_, at) => kinds[at] === kinds[at - 1] || kinds[at] === kinds[at + 1]));
}

const isRow = (part: Element): boolean =>
  part.size < MAX_ROW_SIZE &&
  !/^(p|td)$/.test(part.name) &&
  kindOf(part) !== "div" &&
  !isHeading(part) &&
  !startsWithLink(part) &&
  !isFrame(part) &&
  (hasFewLinks(part) || !holds(part, Trait.heading | Trait.list));

const isLabel = (part: Element): boolean =>
  part.linkSize === 0 &&
  (part.size < MIN_SENTENCE_SIZE || isHeading(part)) &&
  part.name !== "h1" &&
  (isHeading(part) || part.has(Hint.title) || /^(dt|th)$/.test(part.name) || /[:：]$/.test(labelOf(part) ?? ""));

/** Without the linked name above it, the price of another product would be taken for that of the page. */
const namesPrice = (part: Element, next: Element): boolean => isHeading(part) && PRICE.test(labelOf(next) ?? "");

/** Whether a part is a list or a table of values, and neither a menu nor a layout. */
const isIndivisible = (part: Element): boolean =>
  (/^(dl|table)$/.test(part.name) ? hasFewLinks(part) : /^[ou]l$/.test(part.name) && part.linkSize === 0) &&
  !holds(part, Trait.heading | Trait.table);

/** Returns the content in a part, as blocks. A value keeps its label, and the other rows of its list. */
export function contentIn(part: Element, judge: Judge): Element[] {
  const verdict = judge(part);
  if (verdict !== undefined) return verdict ? [part] : [];
  const blocks = blocksIn(part);
  const teasers = teasersAmong(blocks);
  const found = blocks.map((block) => (teasers.has(block) ? [] : contentIn(block, judge)));
  if (found.every(({ length }) => length === 0)) return [];
  if (isIndivisible(part)) return [part];
  const rowKinds = new Set(blocks.filter((block, at) => found[at].length > 0 && isRow(block)).map(kindOf));
  return blocks.flatMap((block, at) => {
    const stays =
      (isRow(block) && rowKinds.has(kindOf(block))) ||
      (found[at + 1]?.length > 0 && (isLabel(block) || namesPrice(block, blocks[at + 1])));
    return (stays ? [block] : found[at]).map(asBlock);
  });
}

/** Whether a part holds no blocks with text, or only words and inline elements. */
export const isOneLine = (part: Element): boolean => (part.isBlock ? isLine(part) : !hasBlocks(part));

/** Whether a line says something with words of its own, and does not only lead elsewhere. */
export const isStatement = (line: Element): boolean =>
  hasFewLinks(line) || (line.linkSize < line.size && DATE.test(labelOf(line) ?? "") && !startsWithLink(line));

const INTERACTIVE = Mark.button | Mark.control | Mark.field;

/** A part lies between the title and the text, or else inside or outside the landmark that holds the text. */
export type Place = "header" | "inside" | "outside";

const NAMED = Mark.header | Mark.layout | Mark.about | Mark.reviews | Mark.control;
/** Outside the main landmark, a section with less prose than this is more likely the site's than the page's. */
const MIN_OUTSIDE_PROSE = 600;

function judgeOutside(part: Element): boolean | undefined {
  if (hasMark(part, NAMED) || part.prose < MIN_OUTSIDE_PROSE) return false;
  return (part.name === "section" && isPlainText(part) && isSection(part)) || (isOneLine(part) ? false : undefined);
}

/** A card stands for another page, and a box with a button or a field asks for something. */
const leadsOn = (box: Element): boolean =>
  box.size < MAX_BOX_SIZE &&
  (holdsMark(box, INTERACTIVE) || linksFace(box) || firstWith(box, Mark.link, isCallToAction) !== undefined) &&
  !isByline(box);

const isDated = (part: Element): boolean =>
  part.linkSize < part.size ? DATE.test(spacedTextOf(part)) : find(part, ({ name }) => name === "time") !== undefined;

/** Judges a part by its shape, on a page that cannot be compared with others. */
export function judgeByShape(part: Element, place: Place): boolean | undefined {
  if (isFactBox(part)) return true;
  // The date of a post links to the post itself, and its author to a list of others.
  if (place === "header" && part.size < MAX_ROW_SIZE && isOneLine(part) && isDated(part) && !isFrame(part)) return true;
  if (part.size === part.linkSize || hasMark(part, Mark.peripheral | Mark.around | Mark.unseen)) return false;
  if (place === "outside") return judgeOutside(part);
  if (hasNamedValues(part) && hasFewLinks(part) && !holdsMark(part, INTERACTIVE)) return true;
  if (isOneLine(part)) return isStatement(part) && (place === "header" || !isHeading(part));
  // In a header, a button or a list of links says nothing about the words beside it.
  return place === "inside" && (leadsOn(part) || linkShare(part) > MIN_MENU_LINK_SHARE) ? false : undefined;
}
