// What the tag, the role and the name of an element say about its place in a page.

import { byClass } from "../hints.js";
import { names } from "../tags.js";
import { type Element, find, isElement, isHeading, localTarget } from "../tree.js";
import { linkShare, MAX_TEXT_LINK_SHARE } from "./measures.js";

const TAGS = names("aside button dialog footer nav search");
const ROLES = names("alertdialog banner complementary contentinfo dialog menu menubar navigation search toolbar");
/** Documentation generators put side notes and footnotes in `<aside>`. */
const NOTE = /note|topic/;

/** What the words in a class or an id suggest. */
export const Name = {
  around: 1,
  about: 2,
  comments: 4,
  contents: 8,
  poster: 16,
  unseen: 32,
  post: 64,
  author: 128,
  frame: 256,
  carousel: 512,
  signature: 1024,
} as const;

const WORDS: readonly (readonly [number, ReadonlySet<string>])[] = [
  // The parts around the content.
  [
    Name.around,
    names(`
      actions ad ads advert advertisement banner breadcrumb breadcrumbs consent cookie cookies disqus drawer dropdown
      filters footer gdpr latest login masthead menu modal nav navbar navigation newsletter offcanvas overlay pager
      pagination popular popup promo recent recommendations recommended related respond search share sharing sidebar
      signup similar skip social sponsored subnav subscribe subscription toc toolbar tooltip topbar trending widget`),
  ],
  // What a page says about its content, which may hold its values.
  [Name.about, names("author bio byline comment comments disclaimer gallery meta rating review reviews tags")],
  [Name.post, names("post posts message msg comment reply answer question entry topic thread discussion")],
  [Name.author, names("author username poster user name")],
  [Name.frame, names("footer cookie cookies consent gdpr newsletter modal popup navbar breadcrumb breadcrumbs")],
  // DocBook's tables of Prev, Next and Home.
  [Name.around | Name.frame, names("navheader navfooter")],
  [Name.carousel, names("carousel slider swiper slick upsell upsells crosssell")],
  [Name.comments, names("comments")],
  [Name.contents, names("toc contents outline")],
  [Name.poster, names("userinfo profile postprofile user stats badge badges flair reactions")],
  [Name.signature, names("signature sig")],
];

/** A class such as `has-sidebar`, `tag-cookies` or `md:ad-hoc` describes an element, and does not name it. */
const DESCRIBING_CLASS = /^(?:has|with|no|is|tag|category|js)-|[:[]/;

const suggestedBy = byClass((classes) => {
  const words = classes.filter((name) => !DESCRIBING_CLASS.test(name)).flatMap((name) => name.split(/[^a-z]+/));
  const isUnseen =
    classes.some((name) => /^(hidden|hide|d-none)$/.test(name)) && !classes.some((name) => /[:@]|^d-\w\w-/.test(name));
  return WORDS.reduce(
    (sum, [name, list]) => (words.some((word) => list.has(word)) ? sum | name : sum),
    isUnseen ? Name.unseen : 0,
  );
});

const MAX_KIND_LENGTH = 60;
const MAX_WIDGETS_IN_PARAGRAPH = 20;

/** Whether the class or the id of an element suggests one of some `Name` values. Parts of a sentence are never suspected. */
export function isNamed(element: Element, kinds: number): boolean {
  if (element.attributes.length === 0 || isHeading(element)) return false;
  const id = idIsAnchor(element) ? undefined : element.attribute("id");
  if (((suggestedBy(element.attribute("class") ?? "") | (id ? suggestedBy(id) : 0)) & kinds) === 0) return false;
  const siblings = !element.isBlock && element.parent?.name === "p" ? element.parent.children : [];
  return siblings.length <= MAX_WIDGETS_IN_PARAGRAPH && siblings.every(isElement);
}

/** The tag of an element with its first class or else its id, without numbers, as in "div.post-" for "post-123". */
export function kindOf(element: Element): string {
  const label = element.attribute("class")?.trim() || (idIsAnchor(element) ? "" : (element.attribute("id") ?? ""));
  const name = label.slice(0, MAX_KIND_LENGTH).replace(/\s.*|\d+/gs, "");
  return name === "" ? element.name : `${element.name}.${name}`;
}

export const isMainLandmark = (element: Element): boolean =>
  element.name === "main" || element.attribute("role") === "main";

export const isNote = (element: Element): boolean => NOTE.test(element.attribute("class") ?? "");

const isStructure = (element: Element): boolean =>
  element.name === "table" || element.name === "pre" || element.name === "#formula" || isHeading(element);

/** Whether a measured element looks like a part of a document: it has a heading, a table or code, and few links. */
export const isSection = (element: Element): boolean =>
  element.size > 0 &&
  linkShare(element) < MAX_TEXT_LINK_SHARE &&
  (isStructure(element) || find(element, isStructure) !== undefined);

/** Whether the tag or the role of an element says that it is not content. */
export function isPeripheral(element: Element): boolean {
  if (element.name === "aside" && isNote(element)) return false;
  // The footer of a quotation names its source.
  if (element.name === "footer" && /^(blockquote|figure)$/.test(element.parent?.name ?? "")) return false;
  const role = element.attribute("role");
  return TAGS.has(element.name) || (role !== undefined && ROLES.has(role));
}

/** Whether an element is named as a table of contents, and only leads to the page's own headings. */
export const isPageContents = (element: Element): boolean =>
  element.isBlock &&
  element.linkSize > 0.8 * element.size &&
  isNamed(element, Name.contents) &&
  !find(element, (link) => link.name === "a" && link.size > 0 && localTarget(link) === undefined);

/** The id of a section or of a definition is made from its title, so it tells the subject and not the purpose. */
export function idIsAnchor(element: Element): boolean {
  if (!element.isBlock || element.name === "section" || element.name === "dt") return true;
  return /(?:^|\s)(?:ref)?sect/.test(element.attribute("class") ?? "");
}

export const PRICE = /\p{Sc} ?\d|\d ?\p{Sc}|\b(?:USD|EUR|GBP|CHF) ?\d|\d ?(?:USD|EUR|GBP|CHF|kr|zł)/u;
export const DATE =
  /\d[-./]\d\d?[-./]\d|\d:\d\d|\d{4}-\d\d|\p{L}{3}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\.? \p{L}{3,12}\.?,? \d{4}|\d \p{L}+ ago|^\s*\d+(?:y|mo|d|h)\s*$|\d ?(?:ms|s|sec|seconds)\b/u;
