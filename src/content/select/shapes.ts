// The shapes that tell a text from what lies around it, in a surveyed tree.

import { Hint } from "../hints.js";
import { names, Trait } from "../tags.js";
import {
  anchorOf,
  type Element,
  find,
  findOutermost,
  holds,
  isElement,
  isHeading,
  isWords,
  lineage,
  type Node,
  textOf,
} from "../tree.js";
import { DATE, hasMark, holdsMark, isFooter, kindOf, Mark, PRICE } from "./markup.js";
import { firstWith, linkShare, MAX_TEXT_LINK_SHARE, MIN_MENU_LINK_SHARE, MIN_SENTENCE_SIZE } from "./measures.js";
import { spacedTextOf, startsWithLink } from "./words.js";

/** Running text is at least a long sentence, and its prose is nearly its size, as few of its words are labels or links. */
export const MIN_TEXT_SIZE = 80;
const MIN_TEXT_DENSITY = 0.8;
/** A box with a heading and this much text, half as dense as running text, is a part of the page whatever its name. */
const MIN_BOX_SIZE = 400;
/** The number of comments, with its label, is no longer than this. */
const MAX_COUNT_SIZE = 15;
/** A longer text is more than a title. */
const MAX_TITLE_SIZE = 200;

export const TEXT_BLOCKS = names("p li dt dd dl tr td th tbody thead table pre blockquote");

export const hasPrice = (element: Element): boolean => holdsMark(element, Mark.currency) && PRICE.test(textOf(element));

/** Whether a block has a text, and no other block with one. */
export const isLine = (part: Element): boolean =>
  part.size > 0 && part.isBlock && !find(part, (inner) => inner.isBlock && inner.size > 0);

/** Returns the lines outside tables, definitions and code. */
export function linesIn(part: Element): Element[] {
  if (part.size === 0 || hasMark(part, Mark.reference)) return [];
  return isLine(part) ? [part] : part.children.filter(isElement).flatMap(linesIn);
}

export const hasCode = (part: Element): boolean => !!firstWith(part, Mark.reference, ({ name }) => name === "pre");

export const hasFewLinks = (part: Element): boolean => linkShare(part) < MAX_TEXT_LINK_SHARE;

export const isRunningText = (part: Element): boolean =>
  part.size >= MIN_TEXT_SIZE && part.prose >= MIN_TEXT_DENSITY * part.size && hasFewLinks(part);

const isStructure = (element: Element): boolean =>
  element.name === "table" || element.name === "pre" || element.name === "#formula" || isHeading(element);

/** Whether a measured element looks like a part of a document: it has a heading, a table or code, and few links. */
export const isSection = (element: Element): boolean =>
  element.size > 0 && hasFewLinks(element) && (isStructure(element) || find(element, isStructure) !== undefined);

/** Whether a part gives values their names, as "Published" over a date: with header cells, terms or captions. */
export function hasNamedValues(part: Element): boolean {
  if (!part.isBlock || holdsMark(part, Mark.heading) || linkShare(part) > MIN_MENU_LINK_SHARE) return false;
  if (part.name === "table") return find(part, ({ name }) => name === "th") !== undefined;
  const label = part.children.find((child) => isElement(child) && child.size > 0) as Element | undefined;
  if (!label?.isBlock || label.linkSize > 0 || label.size >= Math.min(part.size, MIN_SENTENCE_SIZE)) return false;
  return label.name === "dt" || label.has(Hint.title);
}

/** The label of a link is shorter than this, and the text of a card that is one link may not be. */
const MIN_CARD_TEXT_LENGTH = 150;

export const hasSentence = ({ children }: Element): boolean =>
  children.some((child) => (isElement(child) ? hasSentence(child) : child.trim().length > MIN_CARD_TEXT_LENGTH));

/** Whether a part with a name such as "banner" or "sidebar" has only labels and links. */
export function isLayoutOnly(part: Element): boolean {
  const isStructured = part.has(Hint.panel) || holdsMark(part, Mark.heading | Mark.reference);
  if (isRunningText(part) || (isStructured && hasFewLinks(part))) return false;
  const isDense = linkShare(part) < MIN_MENU_LINK_SHARE && part.prose > (MIN_TEXT_DENSITY / 2) * part.size;
  return !(isDense && part.size > MIN_BOX_SIZE && holdsMark(part, Mark.heading));
}

/** A single line is no discussion, as "Comments: 10 pages" and the comment on a deprecated method are not. */
export const isCommentSection = (part: Element): boolean =>
  part.isBlock && !(isLine(part) && part.size - part.linkSize > MAX_COUNT_SIZE);

/** A title that is only marked up by its class has words of its own, beside which it may name its group. */
export const isNamedTitle = (part: Element): boolean =>
  part.isBlock && part.has(Hint.title) && part.size < MAX_TITLE_SIZE && (isLine(part) || part.children.some(isWords));

/** A line in a monospace font is the signature of what a page describes, however many of its types are links. */
export const isSignature = (part: Element): boolean => /\bmonospace\b/.test(part.attribute("class") ?? "");

/** Whether a part is only text. A name such as "tags" or "share" alone does not show that it is anything else. */
export const isPlainText = (part: Element): boolean =>
  linkShare(part) < MIN_MENU_LINK_SHARE && !holdsMark(part, Mark.image | Mark.button | Mark.control | Mark.field);

/** Whether an `<aside>` or a `<footer>` lies in a text, and not beside it. */
function isInText(part: Element): boolean {
  const holdsIt = (outer: Element) =>
    hasMark(outer, Mark.article | Mark.main) || (outer.name === "section" && outer.size > 2 * part.size);
  return part.name === "footer" ? part.parent?.name === "section" : [...lineage(part)].some(holdsIt);
}

/** Whether such a part is a remark of the text's author, as it is if it has a text, few links and no form. */
export const isSideNote = (part: Element): boolean =>
  isBareRemark(part) ||
  isFramedRemark(part) ||
  isFactBox(part) ||
  (part.name === "aside" && hasCode(part) && isInText(part));

/** The menus and the advertisements of a sidebar are not laid out as a table or as terms with their values. */
export const isFactBox = (part: Element): boolean =>
  part.name === "aside" &&
  hasFewLinks(part) &&
  !holdsMark(part, Mark.field | Mark.poster) &&
  firstWith(part, Mark.reference, (list) => hasNamedValues(list) && list.size > part.size / 2) !== undefined;

/** A sidebar is made of boxes, and never starts right away with a sentence. */
const isBareRemark = (part: Element): boolean =>
  part.name === "aside" &&
  part.size >= MIN_SENTENCE_SIZE / 2 &&
  isLine(part) &&
  part.children.some(isWords) &&
  isPlainText(part) &&
  !hasMark(part, Mark.around);

const isFramedRemark = (part: Element): boolean =>
  (part.name === "aside" || (part.name === "footer" && hasFewLinks(part) && isPlainText(part))) &&
  (part.size >= MIN_TEXT_SIZE || (part.linkSize === 0 && (part.prose > part.size || part.name === "footer"))) &&
  (part.linkSize === 0 || (linkShare(part) < MIN_MENU_LINK_SHARE && !holdsMark(part, Mark.image))) &&
  (!holdsMark(part, Mark.heading) || find(part, ({ name }) => TEXT_BLOCKS.has(name)) !== undefined) &&
  !hasMark(part, Mark.around) &&
  !holdsMark(part, Mark.field | Mark.about | Mark.poster) &&
  isInText(part);

/** A line with an author and a date has less text than this. */
const MAX_BYLINE_SIZE = 130;

/** Whether a part is words with nothing to click, which no menu, form or advertisement is. */
export const isBareText = (part: Element): boolean =>
  isPlainText(part) && hasFewLinks(part) && /\p{L}{2}/u.test(textOf(part));

/** Whether a part is such words with a number, as "Latest version: 4.2" is. */
export const isValue = (part: Element): boolean => part.linkSize === 0 && isBareText(part) && /\d/.test(textOf(part));

/** Whether a part says when a text was written or changed, and little more. */
export const isByline = (part: Element): boolean =>
  part.size < MAX_BYLINE_SIZE && part.linkSize < part.size && !startsWithLink(part) && DATE.test(spacedTextOf(part));

/** The footer of an article, or a remark at its end, may have its date. */
export const isArticleFooter = (part: Element): boolean =>
  (part.name === "aside" || isFooter(part)) &&
  isByline(part) &&
  [...lineage(part.parent)].some((outer) => hasMark(outer, Mark.article));

/** A name beside a portrait, with no link, says who speaks. A biography is longer. */
export const isName = ({ size, linkSize }: Element): boolean => linkSize === 0 && size < 2 * MIN_SENTENCE_SIZE;

/** A table of plans has no more than this many. */
const MAX_TIER_NODES = 20;

/** Whether a part is one of several offers side by side. A name such as "popular" then only marks it out. */
export function isTier(part: Element): boolean {
  const { children } = part.parent as Element;
  const isPlainOffer = (other: Element) => kindOf(other) === kindOf(part) && other.marks === 0 && hasPrice(other);
  return children.length <= MAX_TIER_NODES && children.filter(isElement).some(isPlainOffer);
}

const isAnchoredTerm = (node: Node): boolean => isElement(node) && node.name === "dt" && anchorOf(node) !== undefined;

/** Whether a part has the terms of a reference. They can be linked to, and the items of a menu cannot. */
export const listsTerms = (part: Element): boolean =>
  firstWith(part, Mark.reference, ({ children }) => children.some(isAnchoredTerm)) !== undefined;

/** A table that lays out a page has few rows, or most of its text in one cell. */
const MIN_DATA_ROWS = 3;

/** Whether a part is a table of data, from which no row and no cell may be taken. */
export function isDataTable(table: Element): boolean {
  if (table.name !== "table" || holds(table, Trait.table | Trait.heading)) return false;
  const rows = findOutermost(table, ({ name }) => name === "tr").map((row) => row.children.filter(isElement));
  const wide = rows.filter((cells) => cells.filter(({ size }) => size > 0).length > 1);
  if (wide.length > 0 && wide[0].every(({ name }) => name === "th")) return true;
  return wide.length >= MIN_DATA_ROWS && wide.every((cells) => cells.every(({ size }) => size <= table.size / 2));
}

/** A list of a page's properties or downloads has less text than this. */
export const MAX_LIST_SIZE = 500;

/** Whether a list or a table gives each of several names one value. The values may all be links. */
export function isPropertyList(list: Element): boolean {
  if ((list.name !== "dl" && list.name !== "table") || list.size > MAX_LIST_SIZE) return false;
  const tags = list.name === "dl" ? ["dt", "dd"] : ["th", "td"];
  const [terms, values] = tags.map((name) => findOutermost(list, (part) => part.name === name));
  return (
    terms.length > 1 &&
    terms.length === values.length &&
    terms.every(({ size, linkSize }) => size > 0 && linkSize === 0)
  );
}
