import { headingLevel, names } from "./tags.js";
import { type Element, find, isElement } from "./tree.js";

const TAGS = names("aside button dialog footer nav search");
const ROLES = names("alertdialog banner complementary contentinfo dialog menu menubar navigation search toolbar");
/** Documentation generators put notes and footnotes in `<aside>`. */
const NOTE = /admonition|callout|footnote|note|topic|warning|aside--/;

/** The words by which authors name the parts around their content. */
const WORDS = names(`
  actions ad ads advert advertisement author banner bio breadcrumb breadcrumbs byline comment comments consent cookie
  cookies disclaimer disqus drawer dropdown filters footer gallery gdpr latest login masthead menu meta modal nav navbar
  navigation newsletter offcanvas overlay pager pagination popular popup promo rating recent recommendations recommended
  related respond review reviews search share sharing sidebar signup similar skip social sponsored subnav subscribe
  subscription tags toc toolbar tooltip topbar trending widget`);

/** A class such as `has-sidebar`, `tag-cookies` or `md:ad-hoc` describes an element, and does not name it. */
const DESCRIBING_CLASS = /^(?:has|with|no|is|tag|category|js)[-_]|[:[]/;
const MAX_NAME_LENGTH = 400;
const MAX_WIDGETS_IN_PARAGRAPH = 20;

const mentionsComments = (text: string): boolean => text.length >= 8 && /comments/i.test(text);

export const isMainLandmark = (element: Element): boolean =>
  element.name === "main" || element.attribute("role") === "main";

export const isNote = (element: Element): boolean => NOTE.test(element.attribute("class") ?? "");

const isStructure = ({ name }: Element): boolean => name === "table" || name === "pre" || headingLevel(name) > 0;

/** Whether a measured element looks like a part of a document: it has a heading, a table or code, and few links. */
export const isSection = (element: Element): boolean =>
  element.linkSize < 0.2 * element.size && (isStructure(element) || find(element, isStructure) !== undefined);

/** Whether the tag or the role of an element says that it is not content. */
export function isPeripheral(element: Element): boolean {
  if (element.name === "aside" && isNote(element)) return false;
  // The heading of a section that folds is often a button.
  if (element.name === "button" && headingLevel(element.parent?.name ?? "") > 0) return false;
  const role = element.attribute("role");
  return TAGS.has(element.name) || (role !== undefined && ROLES.has(role));
}

/** The id of a section or of a definition is made from its title, so it tells the subject and not the purpose. */
export function idIsAnchor(element: Element): boolean {
  if (!element.isBlock || element.name === "section" || element.name === "dt") return true;
  return /(?:^|\s)(?:ref)?sect/.test(element.attribute("class") ?? "");
}

function nameWords(element: Element): string[] {
  if (element.attributes.length === 0 || headingLevel(element.name) > 0) return [];
  const list = `${element.attribute("class") ?? ""} ${idIsAnchor(element) ? "" : (element.attribute("id") ?? "")}`;
  const words: string[] = [];
  for (const name of list.slice(0, MAX_NAME_LENGTH).split(/\s+/)) {
    if (DESCRIBING_CLASS.test(name)) continue;
    for (const word of name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []) words.push(word.toLowerCase());
  }
  return words;
}

/** Whether the class or the id of an element suggests that it is not content. Parts of a sentence are never suspected. */
export function hasPeripheralName(element: Element): boolean {
  const siblings = !element.isBlock && element.parent?.name === "p" ? element.parent.children : [];
  const isInSentence = siblings.length > MAX_WIDGETS_IN_PARAGRAPH || !siblings.every(isElement);
  return !isInSentence && nameWords(element).some((word) => WORDS.has(word));
}

/** The first test is only there to spare most elements the second. */
export const isCommentSection = (element: Element): boolean =>
  element.isBlock && element.attributes.some(mentionsComments) && nameWords(element).includes("comments");
