import { detached } from "../../../util/text.js";
import { type Element, isCode, type Node } from "../../tree.js";
import { collapseSpaces } from "../../white-space.js";
import { DATE, PRICE } from "../markup.js";
import { textSize } from "../measures.js";
import { isDownload } from "../menus.js";

/** No text or region counts as part of a template unless this many sample pages have it. */
export const MIN_PAGES = 3;
/** The bar is this high because a post also appears on the archive pages of its blog. */
const MIN_REPEATED_SHARE = 0.15;
const MAX_KEY_LENGTH = 200;
const MAX_HREF_LENGTH = 500;
const MIN_SENTENCE_LENGTH = 20;

/** What the text in an element consists of. Sizes are in characters other than white space. */
export class Tally {
  size = 0;
  linkSize = 0;
  /** The size of the text that neither repeats across the site nor lies in a link. */
  own = 0;
  repeated = 0;
  /** The part of the repeated text that is a value: it has other numbers on most pages, or other pages have other words in its place. */
  varied = 0;
  /** The number of text nodes, and of those that are repeated link texts. */
  texts = 0;
  repeatedLinks = 0;
  /** The number of links to a file, a video or a contact that other pages do not offer. */
  resources = 0;

  add(other: Tally): void {
    this.size += other.size;
    this.linkSize += other.linkSize;
    this.own += other.own;
    this.repeated += other.repeated;
    this.varied += other.varied;
    this.texts += other.texts;
    this.resources += other.resources;
    this.repeatedLinks += other.repeatedLinks;
  }
}

/** Sentences that differ only in their numbers count as one. `valuesOf` tells where those numbers matter. */
function keyOf(text: string, isLink: boolean): string {
  const key = collapseSpaces(text.trim().slice(0, MAX_KEY_LENGTH));
  // A title is the page's own, even if a menu on every page links to it by the same words.
  return (isLink ? ">" : " ") + (key.length < MIN_SENTENCE_LENGTH ? key : key.replace(/\d+/g, "0"));
}

/** The key of a text with its numbers. It only counts as repeated if most pages have it. */
const exactKeyOf = (text: string): string => `=${collapseSpaces(text.trim().slice(0, MAX_KEY_LENGTH))}`;
/** The same without the time of day, because a build takes a while. */
const dayKeyOf = (text: string): string => exactKeyOf(text).replace(/\d+:\d\d[:.\d]*/g, "");

const isLink = (element: Element): boolean => element.name === "a" && element.linkSize > 0;

const CONTACT = /^mailto:\w|^tel:/;

/** Returns the key of the file, the video or the contact that a link offers. Its label may be the same on every page. */
function resourceKeyOf(link: Element): string | undefined {
  const href = isLink(link) ? (link.attribute("href") ?? "") : "";
  return href.length <= MAX_HREF_LENGTH &&
    (CONTACT.test(href) || isDownload(link) || link.attribute("embed") !== undefined)
    ? `@${href.replace(/^[./]+/, "")}`
    : undefined;
}

export const offersResource = (link: Element): boolean => resourceKeyOf(link) !== undefined;

function collectKeys(element: Element, keys: Set<string>, inLink = false): Set<string> {
  const resource = resourceKeyOf(element);
  if (resource) keys.add(resource);
  for (const child of element.children) {
    if (typeof child === "string") {
      keys.add(keyOf(child, inLink));
      if (!inLink && /\d/.test(child)) keys.add(exactKeyOf(child)).add(dayKeyOf(child));
    } else if (child.size > 0 && !isCode(child)) collectKeys(child, keys, inLink || isLink(child));
  }
  return keys;
}

export const BUILD_STAMP = /generated|built|build|rendered|served|copyright|©/i;
export const STAMP = new RegExp(`${BUILD_STAMP.source}|updated?|modified|changed|edited`, "i");
/** A region with more text than this outside its links is judged by its words alone. */
const MAX_VALUED_SIZE = 1000;

/**
 * Returns the numbers that an element has outside its links, apart from those that tell when the page was built. In the
 * main content it takes both a date and a word such as "updated" to tell that, and elsewhere either will do.
 */
export function valuesOf(element: Element, isInMain: boolean): string {
  if (element.size - element.linkSize > MAX_VALUED_SIZE) return "";
  const plain = (node: Node): string =>
    typeof node === "string"
      ? node
      : node.size === 0 || isLink(node)
        ? ""
        : node.children.map(plain).join("") + (node.isBlock ? "\0" : "");
  const isStamp = (line: string) =>
    !PRICE.test(line) && (isInMain ? STAMP.test(line) && DATE.test(line) : STAMP.test(line) || DATE.test(line));
  const lines = plain(element)
    .split("\0")
    .filter((line) => /\d/.test(line) && !isStamp(collapseSpaces(line)));
  return lines.flatMap((line) => line.match(/\d+/g)).join(" ");
}

/** Returns the keys of the texts that many pages of a site share. Code is never among them. */
export function repeatedKeys(sample: Iterable<Element>): Set<string> {
  const counts = new Map<string, number>();
  let pages = 0;
  for (const root of sample) {
    pages++;
    for (const key of collectKeys(root, new Set())) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const minCount = Math.max(MIN_PAGES, MIN_REPEATED_SHARE * pages);
  const isRepeated = (key: string, count: number) => count >= minCount && (key[0] !== "=" || count > pages / 2);
  return new Set([...counts].flatMap(([key, count]) => (isRepeated(key, count) ? detached(key) : [])));
}

/** Tells the texts that repeat across a site from a page's own. */
export class RepeatedTexts {
  readonly #keys: ReadonlySet<string>;
  readonly #variants: ReadonlySet<string> | undefined;

  constructor(keys: ReadonlySet<string>, variants?: ReadonlySet<string>) {
    this.#keys = keys;
    this.#variants = variants;
  }

  /** Returns the key of a text outside a link, if many pages have it. */
  repeatedKeyOf(text: string): string | undefined {
    const key = keyOf(text, false);
    return this.#keys.has(key) ? key : undefined;
  }

  /** Tallies a measured element. `tallies` receives the tally of each descendant. */
  tally(element: Element, tallies?: Map<Element, Tally>, inLink = false): Tally {
    const tally = new Tally();
    const linked = inLink || isLink(element);
    if (isCode(element)) {
      tally.size = element.size;
      tally.own = linked ? 0 : element.size - element.linkSize;
      tally.texts = 1;
    } else {
      for (const child of element.children) {
        if (typeof child === "string") this.#addText(tally, child, linked);
        else if (child.size > 0) tally.add(this.tally(child, tallies, linked));
      }
    }
    const resource = element.name === "a" ? resourceKeyOf(element) : undefined;
    if (resource && !this.#keys.has(resource)) tally.resources++;
    tally.linkSize = linked ? tally.size : element.linkSize;
    tallies?.set(element, tally);
    return tally;
  }

  /** Whether most pages have the same date as a line, which is then that of the build. */
  hasCommonDay({ children }: Element): boolean {
    return children.some((child) =>
      typeof child === "string" ? /\d{4}/.test(child) && this.#keys.has(dayKeyOf(child)) : this.hasCommonDay(child),
    );
  }

  #addText(tally: Tally, text: string, isLink: boolean): void {
    const size = textSize(text);
    if (size === 0) return;
    tally.size += size;
    tally.texts++;
    const key = keyOf(text, isLink);
    if (this.#keys.has(key)) {
      tally.repeated += size;
      if (isLink) tally.repeatedLinks++;
      else if (this.#variants?.has(key) || (/\d/.test(text) && !this.#keys.has(exactKeyOf(text)))) tally.varied += size;
    } else if (!isLink) tally.own += size;
  }
}
