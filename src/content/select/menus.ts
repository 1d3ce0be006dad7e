// The lists and lines of links that lead away from a text.

import { type Element, findOutermost, isElement, isHeading, isImage, isWords, labelOf, textOf } from "../tree.js";
import { holdsMark, kindOf, Mark } from "./markup.js";
import { firstWith, linkShare, MIN_MENU_LINK_SHARE, MIN_SENTENCE_SIZE } from "./measures.js";
import { isSignature, listsTerms, TEXT_BLOCKS } from "./shapes.js";

/** A line that points to another article has little more than its title. */
const MAX_POINTER_SIZE = 200;

export const hasPictures = (part: Element): boolean => findOutermost(part, isImage).length > 1;

/** Whether a part that is named as a table of contents only leads to the page's own headings. */
export const isPageContents = (element: Element): boolean =>
  element.isBlock &&
  element.linkSize > 0.8 * element.size &&
  !firstWith(element, Mark.link, (link) => link.attribute("href")?.[0] !== "#");

/** Whether a line points to another article in the midst of this one, as in "Also read: …". */
export const isPointer = (part: Element): boolean =>
  part.isBlock &&
  part.size < MAX_POINTER_SIZE &&
  part.linkSize > part.size / 2 &&
  /^\W*(related( \w+)?|also read|read (also|more|next)|recommended( \w+)?|you m\w+ also like)\s*:/i.test(
    labelOf(part) ?? "",
  );

/** A heading with words around several links declares something, as "impl Copy for Id" does, and is no title of a page. */
const isDeclaration = ({ children }: Element): boolean =>
  children.length < MAX_DECLARATION_NODES &&
  children.some(isWords) &&
  children.filter((child) => isElement(child) && child.linkSize > 0).length > 1;
const MAX_DECLARATION_NODES = 100;

/** A phone number or an email address is a fact, also on a button. */
export const isAddress = (link: Element): boolean =>
  /^(tel|mailto):/.test(link.attribute("href") ?? "") && /[\d@]/.test(labelOf(link) ?? "");

const FILE = /\.(?:pdf|zip|gz|xz|docx?|xlsx?|pptx?|od[pst]|csv|epub|mp3|exe|msi|dmg|apk)(?:$|[?#])/i;

/** A menu leads to pages, and a list of attachments to files. */
export const isDownload = (link: Element): boolean => FILE.test(link.attribute("href") ?? "");

/** Whether a table of contents follows the title of a page, and is most of what the page has to say. */
export function isPageBody(part: Element): boolean {
  const { children, size } = part.parent as Element;
  if (part.name !== "nav" || part.size <= size / 2 || !/toc|contents/i.test(part.attribute("class") ?? ""))
    return false;
  return children.slice(0, children.indexOf(part)).some((child) => isElement(child) && child.name === "h1");
}

/** `mayBeInline` also admits a single tag, or a list item. */
export function isLinkList(element: Element, mayBeInline = false): boolean {
  if (linkShare(element) <= MIN_MENU_LINK_SHARE) return false;
  if (firstWith(element, Mark.link, isAddress)) return false;
  if (firstWith(element, Mark.link, isDownload) && !firstWith(element, Mark.link, (link) => !isDownload(link)))
    return false;
  if (mayBeInline) return !holdsMark(element, Mark.heading);
  if (!element.isBlock || isHeading(element) || TEXT_BLOCKS.has(element.name)) return false;
  if (isSignature(element) || listsTerms(element) || firstWith(element, Mark.heading, isDeclaration)) return false;
  return !firstWith(element, Mark.link, (link) => link.attribute("embed") !== undefined);
}

const isText = (element: Element): boolean =>
  element.isBlock && element.prose >= MIN_SENTENCE_SIZE && (element.name === "p" || element.children.some(isWords));

const endsInColon = (part: Element): boolean => isText(part) && /[:：]$/.test(textOf(part).trimEnd());

const hasUnlinkedWords = ({ name, children }: Element): boolean =>
  name !== "a" && children.some((child) => (isElement(child) ? hasUnlinkedWords(child) : isWords(child)));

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
      const title = firstWith(part, Mark.heading) ?? heading;
      // Between the title and the first text, links with no words around them are the site's menu.
      const hasBegun = sectionStyles.size > 0 || (heading && (heading.name !== "h1" || hasUnlinkedWords(part)));
      const isSection = title !== undefined && title.name !== "h1" && sectionStyles.has(styleOf(title));
      const isIntroduced = /^(dd|li)$/.test(part.parent?.name ?? "") || (at > 0 && endsInColon(parts[at - 1]));
      const isInText = (hasBegun && at < lastText) || isSection || isIntroduced;
      const isOverview = sectionStyles.size <= 1 && at < lastText;
      if (!isInText || (!isOverview && hasPictures(part))) menus.push(part);
    } else if (heading) sectionStyles.add(styleOf(heading));
  }
  return menus;
}
