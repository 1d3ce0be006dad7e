// What the tag, the role and the name of an element say about its place in a page.

import { byClass, Hint } from "../hints.js";
import { names } from "../tags.js";
import { type Element, isElement, labelOf, lineage, type Node } from "../tree.js";
import { firstTextOf, startsWithHeading, wordsOf } from "./words.js";

/** Documentation generators put side notes, footnotes and the sources of a definition in `<aside>`. */
const NOTE = /note|topic|\bsources\b/;

export const enum Mark {
  // These are suggested by the words in a class or an id. `WORDS` says what each means.
  frame = 1 << 0,
  around = 1 << 1,
  layout = 1 << 2,
  links = 1 << 3,
  about = 1 << 4,
  values = 1 << 5,
  reviews = 1 << 6,
  comments = 1 << 7,
  contents = 1 << 8,
  carousel = 1 << 9,
  state = 1 << 10,
  unseen = 1 << 11,
  variant = 1 << 12,
  post = 1 << 13,
  author = 1 << 14,
  poster = 1 << 15,
  signature = 1 << 16,
  button = 1 << 17,
  quote = 1 << 18,
  // These are declared by a tag or a role.
  peripheral = 1 << 19,
  main = 1 << 20,
  header = 1 << 21,
  article = 1 << 22,
  heading = 1 << 23,
  control = 1 << 24,
  field = 1 << 25,
  image = 1 << 26,
  link = 1 << 27,
  reference = 1 << 28,
  readerOnly = 1 << 29,
  /** Only `heldMarks` has this, for a text with the sign or the code of a currency. */
  currency = 1 << 30,
}

/** Whether a surveyed element has one of some marks. */
export const hasMark = (element: Element, marks: number): boolean => (element.marks & marks) !== 0;
/** Whether it or one of its descendants had one of them at the time of the survey. */
export const holdsMark = (element: Element, marks: number): boolean => (element.heldMarks & marks) !== 0;

function tableOf(lists: readonly (readonly [number, string])[]): ReadonlyMap<string, number> {
  const table = new Map<string, number>();
  for (const [mark, list] of lists) for (const key of names(list)) table.set(key, (table.get(key) ?? 0) | mark);
  return table;
}

const TAGS = tableOf([
  [Mark.peripheral, "aside button dialog footer nav search"],
  [Mark.button, "button"],
  [Mark.main, "main"],
  [Mark.header, "header"],
  [Mark.article, "article"],
  [Mark.heading, "h1 h2 h3 h4 h5 h6"],
  [Mark.control, "form fieldset label"],
  [Mark.field, "input"],
  [Mark.image, "img"],
  [Mark.link, "a"],
  [Mark.quote, "blockquote"],
  [Mark.reference, "table dl pre listing xmp code"],
]);

const ROLES = tableOf([
  [
    Mark.peripheral,
    "alertdialog banner complementary contentinfo dialog menu menubar navigation search toolbar tooltip",
  ],
  [Mark.main, "main"],
  [Mark.button, "button"],
  [Mark.state, "status alert"],
]);

const WORDS = tableOf([
  // These are as plain as a landmark. The last two are DocBook's tables of Prev, Next and Home.
  [
    Mark.frame | Mark.around,
    "breadcrumb breadcrumbs consent cookie cookies crumbs footer gdpr modal navbar newsletter popover popup navheader navfooter",
  ],
  // The other parts around the content.
  [
    Mark.around,
    `ads advert advertisement disqus filters latest login masthead navigation offcanvas pager recent recommendations
    recommended related respond share sharing signup similar skip social sponsored subnav subscribe subscription toolbar
    topbar trending`,
  ],
  // These name such parts too, but page builders also use them for the boxes that hold the content.
  [Mark.layout, "actions ad banner dropdown menu nav overlay pagination popular promo search sidebar toc"],
  // These are so common that they only count against a few links.
  [Mark.links, "picker selector switcher tag taglist widget"],
  // What a page says about its content, which may hold its values.
  [Mark.about, "author authorbox bio byline comment comments disclaimer tags"],
  [Mark.values, "gallery meta rating"],
  [Mark.reviews, "review reviews"],
  [Mark.comments, "comments pings pingbacks trackbacks"],
  [Mark.contents, "toc contents outline"],
  [Mark.carousel, "carousel slider swiper slick upsell upsells crosssell"],
  // What a script shows at times.
  [Mark.state, "error errors fail loader loading spinner success"],
  // One of several layouts of the same text.
  [Mark.variant, "clone cloned desktop duplicate hidden hide marquee mobile none phone sticky tablet ticker"],
  // The parts of a thread.
  [Mark.post, "message reply answer question entry topic thread discussion"],
  [Mark.author, "author username poster user name"],
  [Mark.poster, "userinfo profile postprofile user stats badge badges flair reactions"],
  [Mark.signature, "sig"],
  [Mark.quote, "quote"],
  [Mark.button, "btn button cta readmore"],
]);

/** Older software joins its words, as in `blockpost` and `postsignature`. */
const marksOfCompound = (word: string): number =>
  (/^(post|msg|comment)|(post|msg|comment)$/.test(word) ? Mark.post : 0) |
  (word.endsWith("signature") ? Mark.signature : word.endsWith("footer") ? Mark.around : 0);

/** A class such as `has-sidebar`, `tag-cookies` or `md:ad-hoc` describes an element, and does not name it. The author in a bibliography is not the page's. */
const DESCRIBING_CLASS = /^(?:has|with|no|is|tag|category|js)-|-not?-|[:[]|\bbib-/;
/** The letters between the digits of a hash are no word. */
const WORD = /(?<![a-z\d])[a-z]+(?=\d*(?![a-z\d]))/g;

/** A framework may put its prefix before such a class, as in `tw-hidden`. A size of screen is not one. */
const UNSEEN = /^(?:(?!x?[sl]-|sm|md?-|lg|sr|no)[a-z]{1,3}-)?(?:hidden|hide)$|^d-none$/;

const suggestedBy = byClass((classes) => {
  const isUnseen = classes.some((name) => UNSEEN.test(name)) && !classes.some((name) => /[:@]|^d-\w\w-/.test(name));
  let marks = isUnseen ? Mark.unseen : 0;
  for (const name of classes) {
    if (!DESCRIBING_CLASS.test(name))
      for (const word of name.match(WORD) ?? []) marks |= (WORDS.get(word) ?? 0) | marksOfCompound(word);
    else if (/:(hidden|block|flex)$/.test(name)) marks |= Mark.variant;
  }
  return marks;
});

const ITEM_PROPERTIES = tableOf([
  [Mark.about, "author"],
  [Mark.reviews, "review reviews"],
  [Mark.poster, "position interactionStatistic"],
]);

function marksOfTag(element: Element): number {
  const { name } = element;
  if (name === "aside" && isNote(element)) return 0;
  if (name === "aside" && /quote/.test(element.attribute("class") ?? "")) return Mark.quote;
  // The footer of a quotation names its source.
  if (name === "footer" && /^(blockquote|figure)$/.test(element.parent?.name ?? "")) return 0;
  return TAGS.get(name) ?? 0;
}

export const isFooter = (element: Element): boolean =>
  element.name === "footer" || /footer/i.test(element.attribute("class") ?? "");

/** A card or a testimonial has less text than this. */
const MAX_ITEM_SIZE = 1000;

/** Whether the box with a class is one of a row. It looks at the start of the row, which keeps the cost linear. */
function hasNamesake(item: Element): boolean {
  const classes = item.attribute("class");
  const isAlike = (other: Node) => other !== item && isElement(other) && other.attribute("class") === classes;
  return classes !== undefined && (item.parent?.children ?? []).slice(0, MAX_ROW_START).some(isAlike);
}
const MAX_ROW_START = 8;

/** The footer of one item among others has its date or its speaker and few links, or else its price. */
function isItemFooter(element: Element): boolean {
  const { parent, size, linkSize } = element;
  if (!parent || parent.size > MAX_ITEM_SIZE || !isFooter(element)) return false;
  const isLabel = linkSize <= size / 4 && (hasNamesake(parent) || (linkSize === 0 && parent.size >= 2 * size));
  if (!isLabel && !PRICE.test(labelOf(element) ?? "")) return false;
  // The other items add more than half of an item to what holds them all.
  return [...lineage(parent)].some((outer) => outer.size > 1.5 * parent.size);
}

/** Returns what the tag and the role of an element declare, and with `byName` what its other attributes suggest. */
export function marksOf(element: Element, byName: boolean): number {
  const { attributes } = element;
  let marks = marksOfTag(element);
  const readsName = byName && marks !== Mark.heading;
  for (let index = 0; index < attributes.length; index += 2) {
    const key = attributes[index];
    const value = attributes[index + 1];
    if (key === "role") marks |= ROLES.get(value) ?? 0;
    else if (!readsName) continue;
    else if (key === "class") marks |= suggestedBy(value);
    else if (key === "id") marks |= marksOfId(value, element);
    else if (key === "itemprop") marks |= ITEM_PROPERTIES.get(value) ?? 0;
    else if (key === "data-nosnippet") marks |= Mark.layout;
    else if (key === "aria-roledescription" && value === "carousel") marks |= Mark.carousel;
  }
  if ((marks & (Mark.frame | Mark.peripheral)) !== 0 && isItemFooter(element))
    marks &= ~(Mark.frame | Mark.around | Mark.peripheral);
  return element.has(Hint.readerOnly) ? marks | Mark.readerOnly : marks;
}

/** Whether the markup of an element, which need not be surveyed, puts it around the content. */
export const isAround = (element: Element): boolean =>
  (marksOf(element, true) & (Mark.peripheral | Mark.around | Mark.layout)) !== 0;

/** Whether it is navigation, a footer or the like beyond doubt. A sidebar or a banner may hold a page's own text. */
export function isFrame(element: Element): boolean {
  const marks = marksOf(element, true);
  return (
    (marks & Mark.frame) !== 0 ||
    ((marks & Mark.peripheral) !== 0 && element.name !== "aside" && element.attribute("role") !== "banner")
  );
}

const MAX_KIND_LENGTH = 60;

/** The tag of an element with its first class or else its id, without numbers, as in "div.post-" for "post-123". */
export function kindOf(element: Element): string {
  const label = element.attribute("class")?.trim() || (idIsAnchor(element) ? "" : (element.attribute("id") ?? ""));
  const name = label.slice(0, MAX_KIND_LENGTH).replace(/\s.*|\d+/gs, "");
  return name === "" ? element.name : `${element.name}.${name}`;
}

export const isMainLandmark = (element: Element): boolean =>
  element.name === "main" || element.attribute("role") === "main";

export const isNote = (element: Element): boolean => NOTE.test(element.attribute("class") ?? "");

const LINK_TARGETS = names("section dt dd p li tr figure");

/** The id of a section, a definition or a step is there to be linked to, so it tells the subject and not the purpose. */
function idIsAnchor(element: Element): boolean {
  if (!element.isBlock || LINK_TARGETS.has(element.name)) return true;
  return /(?:^|\s)(?:ref|(?:sub)*)sect/.test(element.attribute("class") ?? "");
}

function marksOfId(id: string, element: Element): number {
  const marks = id === "reviews" || !idIsAnchor(element) ? suggestedBy(id) : 0;
  return marks !== 0 && namesSubject(id, element) ? 0 : marks;
}

/** A request to subscribe or to log in has less text under its heading. */
const MIN_SECTION_SIZE = 200;

/**
 * An id of several words tells the subject of a text under a heading, or of one in whose first words it ends, as
 * `method-i-author` does for "author()".
 */
function namesSubject(id: string, element: Element): boolean {
  if (element.linkSize >= element.size / 4 || !/[-_/]/.test(id)) return false;
  if (element.size > MIN_SECTION_SIZE && startsWithHeading(element)) return true;
  const title = firstTextOf(element);
  const words = title.length <= id.length ? wordsOf(title).join("-") : "";
  return words !== "" && wordsOf(id).join("-").endsWith(words);
}

export const CURRENCY = /[$£¥\u20a0-\u20c0]|USD|EUR|GBP|CHF|\bkr\b|zł/;
export const PRICE = /\p{Sc}\s?\d|\d\s?\p{Sc}|(?<![A-Z])(?:USD|EUR|GBP|CHF)\s?\d|\d\s?(?:USD|EUR|GBP|CHF|kr|zł)/u;
export const DATE =
  /\d[-./]\d\d?[-./]\d|\d:\d\d|\d{4}-\d\d|\d{4} ?[年년] ?\d|\p{L}{3}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\.? \p{L}{3,12}\.?,? \d{4}|\d \p{L}+ ago|^\s*\d+(?:y|mo|d|h)\s*$|\d ?(?:ms|s|sec|seconds)\b/u;
