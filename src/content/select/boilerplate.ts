// The kinds of boilerplate that can be told by their shape, in a measured tree.

import { names } from "../tags.js";
import {
  type Element,
  find,
  findOutermost,
  isElement,
  isHeading,
  isWords,
  labelOf,
  localTarget,
  type Node,
  textOf,
} from "../tree.js";
import { kindOf, PRICE } from "./markup.js";
import { linkShare, MIN_MENU_LINK_SHARE, MIN_SENTENCE_SIZE } from "./measures.js";

/** A teaser has a title and a sentence or two. */
const MAX_TEASER_SIZE = 400;
const TEXT_BLOCKS = names("p li dt dd dl tr td th tbody thead table pre blockquote");

const linksAway = (element: Element): boolean =>
  element.name === "a" && element.attribute("href") !== undefined && localTarget(element) === undefined;

export const hasPrice = (element: Element): boolean => PRICE.test(textOf(element));

/** Fewer than this many of a kind are not yet a list. */
const MIN_ITEMS = 3;

/** Returns the short blocks that have a price and a link, and stand beside others of their kind. */
export function pricedItemsIn(parent: Element): Element[] {
  const children = parent.children.filter(isElement).filter(({ size }) => size > 0);
  const isItem = (child: Element) =>
    child.size <= MAX_TEASER_SIZE && child.linkSize > 0 && kindOf(child) === kindOf(children[1]) && hasPrice(child);
  const items = children.length >= MIN_ITEMS ? children.filter(isItem) : [];
  return items.length >= MIN_ITEMS ? items : children.flatMap(pricedItemsIn);
}

/** A teaser is a short block under a heading that links to another page. */
export function isTeaser(element: Element): boolean {
  if (!element.isBlock || element.size > MAX_TEASER_SIZE || element.linkSize === 0 || isHeading(element)) return false;
  const heading = find(element, isHeading);
  if (!heading) return false;
  return heading.linkSize === heading.size ? !!find(heading, linksAway) : linksAway(heading.parent as Element);
}

export function isLinkList(element: Element): boolean {
  if (!element.isBlock || isHeading(element) || TEXT_BLOCKS.has(element.name)) return false;
  return linkShare(element) > MIN_MENU_LINK_SHARE && !find(element, (link) => link.attribute("embed") !== undefined);
}

const isText = (element: Element): boolean =>
  element.isBlock && element.prose >= MIN_SENTENCE_SIZE && (element.name === "p" || element.children.some(isWords));

const isImage = ({ name }: Element): boolean => name === "img";

const hasUnlinkedWords = (node: Node): boolean =>
  isElement(node) ? node.name !== "a" && node.children.some(hasUnlinkedWords) : isWords(node);

/**
 * Returns the lists of links that lie around a text. One that stands under a heading is part of the text if more text
 * follows it, or if that heading is marked up like those of the earlier sections. A row of pictures advertises other pages.
 */
export function menusIn(root: Element, isList: (part: Element) => boolean): Set<Element> {
  const parts = findOutermost(root, (part) => part.size > 0 && (isList(part) || isHeading(part) || isText(part)));
  const lastText = parts.findLastIndex((part) => !isList(part) && !isHeading(part));
  const styleOf = (heading: Element) =>
    `${kindOf(heading.parent as Element)} ${heading.name} ${heading.attribute("class")}`;
  const [menus, sectionStyles] = [new Set<Element>(), new Set<string>()];
  let heading: Element | undefined;
  for (const [at, part] of parts.entries()) {
    if (isHeading(part)) heading = part;
    else if (isList(part)) {
      const title = find(part, isHeading) ?? heading;
      // Between the title and the first text, links with no words around them are the site's menu.
      const hasBegun = sectionStyles.size > 0 || (heading && (heading.name !== "h1" || hasUnlinkedWords(part)));
      const isSection = title !== undefined && title.name !== "h1" && sectionStyles.has(styleOf(title));
      const isInText = (hasBegun && at < lastText) || isSection || part.parent?.name === "dd";
      if (!isInText || findOutermost(part, isImage).length > 1) menus.add(part);
    } else if (heading) sectionStyles.add(styleOf(heading));
  }
  return menus;
}

/** Whether an element is a form or a part of one. The label in a list of tasks is its text. */
export function isControl({ name, parent }: Element): boolean {
  return name === "form" || name === "fieldset" || (name === "label" && !/^(li|p|t[dh])$/.test(parent?.name ?? ""));
}

/** The heading of a section that recommends other pages. */
export const OTHER_PAGES =
  /^(\w+ )?(related|similar|recommended|sponsored) (blog )?(posts|articles|stories|products|items|reads|threads)$|^.{0,40}\b(also (like|love|enjoy|viewed|bought|be interested)|recently viewed|bought together)\b|^((read|up) next|keep (reading|exploring)|leave a (reply|comment))\b/i;
/** A section with such a heading is beside the point of most pages, but it is the point of a home page. */
export const NEW_PAGES =
  /^(\w+ )?(recent|latest|popular|trending|more|other) (blog )?(posts|articles|stories|products|reads)\b/i;

/** Whether an element is one section, whose heading matches. */
export function isSectionTitled(element: Element, title: RegExp): boolean {
  const matches = (heading: Element): boolean => title.test(labelOf(heading) ?? "");
  const first =
    element.isBlock && find(element, (part) => part.size > 0 && (isHeading(part) || part.children.some(isWords)));
  if (!first || !isHeading(first) || !matches(first)) return false;
  return !find(
    element,
    (part) => isHeading(part) && part.name <= first.name && part.size > 0 && part.linkSize === 0 && !matches(part),
  );
}
