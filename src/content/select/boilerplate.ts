// The kinds of boilerplate that can be told by their shape, in a surveyed tree.

import { names } from "../tags.js";
import {
  type Element,
  find,
  findOutermost,
  isElement,
  isHeading,
  isImage,
  isWords,
  labelOf,
  lineage,
  localTarget,
  type Node,
  textOf,
} from "../tree.js";
import { hasMark, holdsMark, kindOf, Mark, PRICE } from "./markup.js";
import {
  firstWith,
  linkShare,
  MAX_TEXT_LINK_SHARE,
  MIN_MENU_LINK_SHARE,
  MIN_SENTENCE_SIZE,
  partsHolding,
} from "./measures.js";

/** Running text is at least a long sentence, and its prose is nearly its size, as few of its words are labels or links. */
const MIN_TEXT_SIZE = 80;
const MIN_TEXT_DENSITY = 0.8;
/** A box with a heading and this much text, half as dense as running text, is a part of the page whatever its name. */
const MIN_BOX_SIZE = 400;
/** A request to subscribe or to accept cookies has less text than this, with its small print. So has a biography. */
const MAX_PROMPT_SIZE = 600;
const MAX_BIOGRAPHY_SIZE = 1000;
/** A line that points to another article has little more than its title. */
const MAX_POINTER_SIZE = 200;

const TEXT_BLOCKS = names("p li dt dd dl tr td th tbody thead table pre blockquote");

export const hasPrice = (element: Element): boolean => holdsMark(element, Mark.currency) && PRICE.test(textOf(element));

/** Whether a block has a text, and no other block with one. */
export const isLine = (part: Element): boolean =>
  part.size > 0 && part.isBlock && !find(part, (inner) => inner.isBlock && inner.size > 0);

/** Returns the lines outside tables, definitions and code. */
export function linesIn(part: Element): Element[] {
  if (part.size === 0 || hasMark(part, Mark.reference)) return [];
  return isLine(part) ? [part] : part.children.filter(isElement).flatMap(linesIn);
}

const hasFewLinks = (part: Element): boolean => linkShare(part) < MAX_TEXT_LINK_SHARE;

export const isRunningText = (part: Element): boolean =>
  part.size >= MIN_TEXT_SIZE && part.prose >= MIN_TEXT_DENSITY * part.size && hasFewLinks(part);

const isStructure = (element: Element): boolean =>
  element.name === "table" || element.name === "pre" || element.name === "#formula" || isHeading(element);

/** Whether a measured element looks like a part of a document: it has a heading, a table or code, and few links. */
export const isSection = (element: Element): boolean =>
  element.size > 0 && hasFewLinks(element) && (isStructure(element) || find(element, isStructure) !== undefined);

/** Whether a part with a name such as "banner" or "sidebar" has only labels and links. */
export function isLayoutOnly(part: Element): boolean {
  if (isRunningText(part) || (hasFewLinks(part) && holdsMark(part, Mark.heading | Mark.reference))) return false;
  const isDense = linkShare(part) < MIN_MENU_LINK_SHARE && part.prose > (MIN_TEXT_DENSITY / 2) * part.size;
  return !(isDense && part.size > MIN_BOX_SIZE && holdsMark(part, Mark.heading));
}

/** Whether an `<aside>` is a remark of an article's author, as it is if it has a text and neither links nor a form. */
export const isSideNote = (part: Element): boolean =>
  part.name === "aside" &&
  part.linkSize === 0 &&
  part.size >= MIN_TEXT_SIZE &&
  !hasMark(part, Mark.around) &&
  !holdsMark(part, Mark.field | Mark.about | Mark.poster) &&
  [...lineage(part)].some(({ name }) => name === "article");

/** Whether a part that is named as a table of contents only leads to the page's own headings. */
export const isPageContents = (element: Element): boolean =>
  element.isBlock &&
  element.linkSize > 0.8 * element.size &&
  !firstWith(element, Mark.link, (link) => localTarget(link) === undefined);

const MESSAGE = /went wrong|sorry|try again|thank|please|a problem|failed to|loading|cookie|privacy policy/i;

/** Whether a part that is named as a state is a message of the page's scripts. "In stock" is often named so too. */
export const isStatus = (part: Element): boolean =>
  !hasPrice(part) && !holdsMark(part, Mark.heading | Mark.reference) && MESSAGE.test(labelOf(part) ?? "");

/** Whether a part is a form or a piece of one. The label in a list of tasks is its text, and so is a post that can be edited. */
export function isControl(part: Element): boolean {
  if (part.name === "label") return !/^(li|p|t[dh])$/.test(part.parent?.name ?? "");
  const isField = (inner: Element) =>
    inner.name === "label" || (inner.name === "input" && inner.attribute("type") !== "hidden");
  const isLabels =
    part.prose <= 2 * part.size &&
    !(hasMark(part.parent as Element, Mark.post) && find(part, ({ name }) => name === "p"));
  return part.name === "fieldset" || isLabels || find(part, isField) !== undefined;
}

const CALL_TO_ACTION =
  /^(sign (up|in)|log ?in|subscribe|get|start|try|book|request|contact|schedule|join|talk|donate|shop|buy|add to|order|apply|(learn|read) more|find out|see|view|explore|discover|check|visit|call|post|reply|more info|register|enroll|watch|meet|claim|create|send|share|follow|print|save|report|ask|write)\b/i;

/** Whether a link outside any sentence only works a script, or is a button with a call to action. */
export function isIdleLink(part: Element): boolean {
  const parent = part.parent as Element;
  if (part.size > MIN_SENTENCE_SIZE || holdsMark(part, Mark.heading) || isHeading(parent)) return false;
  const [href, isButton] = [part.attribute("href"), hasMark(part, Mark.button)];
  const isIdle = href === undefined ? isButton : href === "#" || href.startsWith("javascript:");
  const label = isIdle || isButton ? labelOf(part) : undefined;
  // A number may be a value, and a question the label of a folded answer.
  if (label === undefined || /[\d?]/.test(label) || !(isIdle || CALL_TO_ACTION.test(label))) return false;
  return parent.size === part.size || (parent.children.length < MAX_BUTTON_ROW && !parent.children.some(isWords));
}

/** A row of buttons has fewer nodes than this. */
const MAX_BUTTON_ROW = 30;

/** Whether a line points to another article in the midst of this one, as in "Also read: …". */
export const isPointer = (part: Element): boolean =>
  part.isBlock &&
  part.size < MAX_POINTER_SIZE &&
  part.linkSize > part.size / 2 &&
  /^\W*(related( \w+)?|also read|read (also|more|next)|recommended( \w+)?|you m\w+ also like)\s*:/i.test(
    labelOf(part) ?? "",
  );

/** Returns the largest box of at most `maxSize` around each element that has one of the marks and passes the test. */
function boxesAround(root: Element, marks: number, test: (part: Element) => boolean, maxSize: number): Element[] {
  const has = (part: Element): boolean =>
    holdsMark(part, marks) &&
    ((hasMark(part, marks) && test(part)) || part.children.some((child) => isElement(child) && has(child)));
  return partsHolding(root, marks, ({ size }) => size <= maxSize).filter(
    (box) => box.isBlock && !TEXT_BLOCKS.has(box.name) && !holdsMark(box, Mark.reference) && has(box),
  );
}

/** Returns the boxes that ask for an email address, or for consent to cookies. */
export function promptsIn(root: Element): Element[] {
  const asksForAddress = (field: Element) =>
    field.name === "input" && (field.attribute("type") === "email" || /mail/i.test(field.attribute("name") ?? ""));
  const consents = (button: Element) =>
    button.size < MIN_SENTENCE_SIZE && /^(accept|allow|reject|decline|got it|i agree|ok$)/i.test(labelOf(button) ?? "");
  return [
    ...boxesAround(root, Mark.field, asksForAddress, MAX_PROMPT_SIZE).filter((box) => !hasPrice(box)),
    ...boxesAround(root, Mark.button, consents, MAX_PROMPT_SIZE).filter((box) => /cookie/i.test(textOf(box))),
  ];
}

/** Returns the boxes with a portrait, a few sentences and a link to the page of an author. */
export function biographiesIn(root: Element): Element[] {
  const isToAuthor = (link: Element) =>
    link.attribute("rel") === "author" || /\/(author|writer|contributor)s?\//.test(link.attribute("href") ?? "");
  return boxesAround(root, Mark.link, isToAuthor, MAX_BIOGRAPHY_SIZE).filter(
    (box) => holdsMark(box, Mark.image) && isRunningText(box),
  );
}

/** A heading with words around several links declares something, as "impl Copy for Id" does, and is no title of a page. */
export const isDeclaration = ({ children }: Element): boolean =>
  children.length < MAX_DECLARATION_NODES &&
  children.some(isWords) &&
  children.filter((child) => isElement(child) && child.linkSize > 0).length > 1;
const MAX_DECLARATION_NODES = 100;

/** `mayBeInline` also admits a single tag, or a list item. */
export function isLinkList(element: Element, mayBeInline = false): boolean {
  if (linkShare(element) <= MIN_MENU_LINK_SHARE) return false;
  if (mayBeInline) return !holdsMark(element, Mark.heading);
  if (!element.isBlock || isHeading(element) || TEXT_BLOCKS.has(element.name)) return false;
  if (firstWith(element, Mark.heading, isDeclaration)) return false;
  return !firstWith(element, Mark.link, (link) => link.attribute("embed") !== undefined);
}

const isText = (element: Element): boolean =>
  element.isBlock && element.prose >= MIN_SENTENCE_SIZE && (element.name === "p" || element.children.some(isWords));

const endsInColon = (part: Element): boolean => isRunningText(part) && /[:：]$/.test(textOf(part).trimEnd());

const hasUnlinkedWords = (node: Node): boolean =>
  isElement(node) ? node.name !== "a" && node.children.some(hasUnlinkedWords) : isWords(node);

/**
 * Returns the lists of links that lie around a text. One that stands under a heading is part of the text if more text
 * follows it, or if that heading is marked up like those of the earlier sections. So is one that a sentence or an item
 * introduces. A row of pictures advertises other pages, unless it opens the page.
 */
export function menusIn(root: Element, isList: (part: Element) => boolean): Element[] {
  const parts = findOutermost(root, (part) => part.size > 0 && (isList(part) || isHeading(part) || isText(part)));
  const lastText = parts.findLastIndex((part) => !isList(part) && !isHeading(part));
  const styleOf = (heading: Element) =>
    `${kindOf(heading.parent as Element)} ${heading.name} ${heading.attribute("class")}`;
  const [menus, sectionStyles] = [[] as Element[], new Set<string>()];
  let heading: Element | undefined;
  for (const [at, part] of parts.entries()) {
    if (isHeading(part)) heading = part;
    else if (isList(part)) {
      const title = find(part, isHeading) ?? heading;
      // Between the title and the first text, links with no words around them are the site's menu.
      const hasBegun = sectionStyles.size > 0 || (heading && (heading.name !== "h1" || hasUnlinkedWords(part)));
      const isSection = title !== undefined && title.name !== "h1" && sectionStyles.has(styleOf(title));
      const isIntroduced = /^(dd|li)$/.test(part.parent?.name ?? "") || (at > 0 && endsInColon(parts[at - 1]));
      const isInText = (hasBegun && at < lastText) || isSection || isIntroduced;
      const isOverview = sectionStyles.size <= 1 && at < lastText;
      if (!isInText || (!isOverview && findOutermost(part, isImage).length > 1)) menus.push(part);
    } else if (heading) sectionStyles.add(styleOf(heading));
  }
  return menus;
}
