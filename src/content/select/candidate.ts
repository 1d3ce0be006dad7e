import { Hint } from "../hints.js";
import { names } from "../tags.js";
import {
  descendants,
  type Element,
  find,
  findOutermost,
  isCode,
  isElement,
  isHeading,
  isWords,
  labelOf,
  lineage,
  type Node,
} from "../tree.js";
import { asBlock, blocksIn, type Place } from "./beside.js";
import { hasMark, holdsMark, kindOf, Mark, PRICE } from "./markup.js";
import {
  drop,
  firstWith,
  heaviest,
  linkShare,
  MAX_ASIDE_SHARE,
  MIN_ARTICLE_PROSE,
  MIN_MENU_LINK_SHARE,
  MIN_SENTENCE_SIZE,
  partsHolding,
  sumOf,
} from "./measures.js";
import { hasNamedValues, isNamedTitle, isRunningText, isSection, listsTerms } from "./shapes.js";
import { lettersOf } from "./words.js";

/** A container with this share of the prose is the content, and what lies beside it is trimmings. */
const MIN_CONTAINER_SHARE = 0.92;
/** The part of a page that has this share of its prose is where its text begins. */
const MIN_BODY_SHARE = 0.5;
/** An article with this share of the longest one's text is about as long. */
const MIN_PEER_SHARE = 0.4;
/** A product's price follows its name within this much text, on a short line. */
const MAX_PRICE_DISTANCE = 400;
const MAX_PRICE_SIZE = 60;
/** The header of an article has its title, a byline and a summary, which come to less than this. */
const MAX_HEADER_SIZE = 1000;

const WHOLE_BLOCKS = names("p ul ol dl table pre blockquote");

const isTitle = ({ name }: Element): boolean => name === "h1";
const isHeaderCell = (node: Node): boolean => isElement(node) && node.name === "th";
const isUnlinked = (element: Element): boolean => element.linkSize === 0 && element.parent?.name !== "a";

/** The banner of a site is a `<header>` that also has its menu. */
const isInBanner = (title: Element): boolean =>
  [...lineage(title)].some((part) => hasMark(part, Mark.header) && linkShare(part) > MIN_MENU_LINK_SHARE);

const isInDialog = (title: Element): boolean =>
  [...lineage(title)].some(
    (part) =>
      part.size < MAX_HEADER_SIZE &&
      (part.name === "dialog" || part.attribute("role") === "dialog" || /-modal\b/.test(part.attribute("class") ?? "")),
  );

/** Whether the first text of a landmark is its only `h2`. */
function hasOwnTitle(landmark: Element): boolean {
  const first = find(landmark, (part) => part.size > 0 && (isHeading(part) || part.children.some(isWords)));
  return first?.name === "h2" && !firstWith(landmark, Mark.heading, (other) => other.name === "h2" && other !== first);
}

/** A theme may give a lower heading to the name of its product, or to the title in the header of its article. */
const isDeclaredTitle = (heading: Element): boolean =>
  heading.attribute("itemprop") === "name" ||
  (heading.parent?.name === "header" &&
    heading.has(Hint.title) &&
    [...lineage(heading)].some(({ name }) => name === "article"));

/** Some generators mark the title up by its class alone, ahead of every heading. */
function namedTitleIn(element: Element): Element | undefined {
  const first = find(element, (part) => part.size > 0 && (isHeading(part) || part.attribute("class") === "title"));
  return first && !isHeading(first) && isNamedTitle(first) && first.size > first.linkSize ? first : undefined;
}

/** In code, a class such as `comment` means something else. A footnote is content wherever it is. */
const isExempt = (part: Element): boolean => isCode(part) || part.name === "#note";

/** The part of a surveyed page that is still taken for its content. */
export class Candidate {
  element: Element;
  readonly title: Element | undefined;
  price: Element | undefined;
  /** These are never removed: the title, the price and the posts, with all that holds them. */
  readonly #kept = new Set<Element>();

  constructor(element: Element, root: Element) {
    this.element = element;
    // An `h1` outside the landmark is the name of the site if it is a link, or if it is in the banner and the landmark
    // starts with a title of its own.
    const isOwn = (other: Element) =>
      (isUnlinked(other) || other.attribute("itemprop") === "name") && !(isInBanner(other) && hasOwnTitle(element));
    const isShown = (other: Element) => isTitle(other) && !isInDialog(other);
    const first = firstWith(element, Mark.heading, isShown);
    const named = namedTitleIn(element);
    const isBelowText = (heading: Element) =>
      find(element, (part) => part === heading || (part.name === "p" && isRunningText(part))) !== heading;
    this.title =
      // Under a page header whose title only a class marks up, the sections of the text may have the `h1`.
      (first && named?.parent?.has(Hint.title) && isBelowText(first) ? named : undefined) ??
      first ??
      firstWith(root, Mark.heading, (other) => isShown(other) && isOwn(other)) ??
      named ??
      firstWith(element, Mark.heading, (other) => isDeclaredTitle(other) && isUnlinked(other) && !isBelowText(other));
    this.keep(this.title);
    const header = [...lineage(this.title)].find((part) => hasMark(part, Mark.header));
    if (header && !isInBanner(header))
      for (const values of findOutermost(
        header,
        (part) => hasNamedValues(part) || (part.name === "tr" && part.children.some(isHeaderCell)),
      ))
        this.keepWhole(values);
  }

  keep(part: Element | undefined): void {
    for (let around = part; around && !this.#kept.has(around); around = around.parent) this.#kept.add(around);
  }

  keepWhole(part: Element): void {
    for (const inner of [part, ...descendants(part)]) this.keep(inner);
  }

  keeps(part: Element): boolean {
    return this.#kept.has(part);
  }

  keepPrice(): void {
    if (!holdsMark(this.element, Mark.currency)) return;
    let sizeLeft = this.#hasTitle() ? 0 : MAX_PRICE_DISTANCE;
    this.price = find(this.element, (part) => {
      if (part === this.title) sizeLeft = MAX_PRICE_DISTANCE;
      if (sizeLeft <= 0 || !part.isBlock) return false;
      if (part.children.some((child) => isElement(child) && child.isBlock && child.size > 0)) return false;
      sizeLeft -= part.size;
      return part.size < MAX_PRICE_SIZE && PRICE.test(labelOf(part) ?? "");
    });
    this.keep(this.price);
  }

  /** Returns the outermost parts that have one of the marks and pass the test, and that may be removed. */
  partsWith(marks: number, test: (part: Element) => boolean): Element[] {
    const matches = (part: Element) => isExempt(part) || (hasMark(part, marks) && !this.#kept.has(part) && test(part));
    return partsHolding(this.element, marks, matches).filter((part) => !isExempt(part));
  }

  /** Removes those parts, unless they hold more than a share of the prose together. */
  remove(marks: number, test: (part: Element) => boolean, maxShare?: number): void {
    this.removeAll(this.partsWith(marks, test), maxShare);
  }

  /** The parts may lie within each other. */
  removeAll(parts: readonly Element[], maxShare = Number.POSITIVE_INFINITY): void {
    if (parts.length === 0) return;
    const found = new Set(parts.filter((part) => part.size > 0 && !this.#kept.has(part)));
    const isOutermost = ({ parent }: Element): boolean =>
      !parent || (!found.has(parent) && !isExempt(parent) && isOutermost(parent));
    const outermost = [...found].filter(isOutermost);
    if (sumOf(outermost, "prose") > this.share(maxShare)) return;
    for (const part of outermost) drop(part);
  }

  /** The prose that this share of the candidate amounts to. */
  share(fraction: number): number {
    return fraction * this.element.prose;
  }

  /** Returns what comes before the part that has both the title and most of the prose, or before a table of values there. */
  preamble(): Element[] {
    const around = this.#hasTitle() ? [...lineage(this.title)] : [this.element];
    const isTable = (part: Element) => !this.price && part.name === "table" && hasNamedValues(part);
    const isStart = (part: Element) =>
      around.includes(part) || [part, ...part.children.filter(isElement)].some(isTable);
    return around
      .slice(0, around.indexOf(this.element))
      .filter((part) => part.prose >= this.share(MIN_BODY_SHARE))
      .map((part) => (part.parent as Element).children.filter(isElement))
      .flatMap((siblings) => siblings.slice(0, siblings.findIndex(isStart)));
  }

  /** Descends to the smallest container that holds nearly all the prose. */
  narrow(): void {
    const articles = partsHolding(this.element, Mark.article, ({ name, prose }) => name === "article" && prose > 0);
    const article = heaviest(articles);
    // Articles of one kind are the entries of an index if they are about as long, and the posts of a thread if they have no titles.
    const isPeer = (other: Element) =>
      other !== article &&
      kindOf(other) === kindOf(article as Element) &&
      (other.size > MIN_PEER_SHARE * (article as Element).size || !find(other, isHeading));
    if (articles.some(isPeer)) return;
    if (article && article.prose > this.share(MIN_BODY_SHARE)) this.element = article;
    const enough = this.share(MIN_CONTAINER_SHARE);
    for (;;) {
      const child = heaviest(this.element.children.filter(isElement));
      if (
        !child ||
        child.prose <= enough ||
        WHOLE_BLOCKS.has(child.name) ||
        isHeading(child) ||
        this.#hasContentBeside(child)
      )
        return;
      this.element = child;
    }
  }

  /** Whether the siblings of a child are content, although they have little prose. */
  #hasContentBeside(child: Element): boolean {
    if (this.title?.parent === this.element || this.element.children.some(isWords)) return true;
    // The title and an introduction are all the prose of an index, and its links are the content.
    if (this.#kept.has(child) && child.size < MAX_ASIDE_SHARE * this.element.size) return true;
    const isIndex = (sibling: Element) =>
      child.prose < MIN_ARTICLE_PROSE &&
      sibling.size > MAX_ASIDE_SHARE * child.size &&
      firstWith(sibling, Mark.heading, ({ linkSize }) => linkSize > 0) !== undefined;
    const isContent = (sibling: Element) =>
      isSection(sibling) || listsTerms(sibling) || (WHOLE_BLOCKS.has(sibling.name) && sibling.prose > sibling.size);
    return this.element.children.some(
      (sibling) =>
        isElement(sibling) &&
        sibling !== child &&
        (isIndex(sibling) || (!this.#kept.has(sibling) && isContent(sibling))),
    );
  }

  #hasTitle(): boolean {
    return lineage(this.title).has(this.element);
  }

  /**
   * Returns the candidate, its title and its price, and what `contentIn` finds in the rest of the page. `scope` is what
   * the candidate was before it was narrowed.
   */
  parts(contentIn: (part: Element, place: Place) => Element[], scope: Element): Element[] {
    const { element, title, price } = this;
    const around = new Set([...lineage(element), ...(this.#hasTitle() ? [] : lineage(title))]);
    const parts: Element[] = [];
    let isInHeader = false;
    const visit = (part: Element, isInScope: boolean): void => {
      if (part === element || part === title) {
        isInHeader = part === title && !parts.includes(element);
        parts.splice(part === title && !isInHeader ? 0 : parts.length, 0, part);
      } else if (around.has(part))
        for (const block of blocksIn(part, around)) visit(block, isInScope || part === scope);
      else
        for (const block of contentIn(part, isInHeader ? "header" : isInScope ? "inside" : "outside"))
          parts.push(asBlock(block));
    };
    visit([...lineage(element)].at(-1) as Element, false);
    const kept = new Set(parts);
    if (price && ![...lineage(price)].some((part) => kept.has(part))) parts.splice(parts.indexOf(element), 0, price);
    return this.#withoutCopies(parts);
  }

  /** A header may have a summary with which the text starts too. */
  #withoutCopies(parts: Element[]): Element[] {
    const isBeside = (part: Element) => part !== this.element && part !== this.title && part.size >= MIN_SENTENCE_SIZE;
    const sizes = new Set(parts.filter(isBeside).map(({ size }) => size));
    if (sizes.size === 0) return parts;
    const least = [...sizes].reduce((a, b) => Math.min(a, b));
    const others = findOutermost(this.element, ({ size }) => size < least || sizes.has(size));
    const shown = new Set(others.filter(({ size }) => size >= least).map((other) => lettersOf(other)));
    return parts.filter((part) => !isBeside(part) || !shown.has(lettersOf(part)));
  }
}
