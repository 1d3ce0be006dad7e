// The kinds of boilerplate that can be told by their shape, in a measured tree.

import { names } from "../tags.js";
import { type Element, find, isElement, isHeading, isWords, labelOf, localTarget, textOf } from "../tree.js";
import { kindOf, PRICE } from "./markup.js";
import { linkShare, MIN_MENU_LINK_SHARE } from "./measures.js";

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
