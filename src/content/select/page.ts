// The single-page rule, and what remains of it for a page that has lost its site's template.

import { classesOf, Hint } from "../hints.js";
import { names } from "../tags.js";
import {
  descendants,
  type Element,
  find,
  findOutermost,
  isCode,
  isElement,
  isHeading,
  labelOf,
  lineage,
  removeAll,
} from "../tree.js";
import {
  hasPrice,
  isControl,
  isLinkList,
  isSectionTitled,
  isTeaser,
  menusIn,
  NEW_PAGES,
  OTHER_PAGES,
  pricedItemsIn,
} from "./boilerplate.js";
import { isMainLandmark, isNamed, isPageContents, isPeripheral, isSection, kindOf, Name, PRICE } from "./markup.js";
import {
  linkShare,
  MAX_ASIDE_SHARE,
  MAX_DROPPED_SHARE,
  MAX_MARKED_SHARE,
  MAX_TEXT_LINK_SHARE,
  MIN_ARTICLE_PROSE,
  MIN_MENU_LINK_SHARE,
  measure,
  weighProse,
} from "./measures.js";
import { copiesIn, recurringLabelsIn } from "./repeats.js";
import { threadIn } from "./thread.js";

/** A main landmark with less of the page's prose and of its text than this is misplaced, or waits for a script. */
const MIN_LANDMARK_SHARE = 0.15;
/** A landmark is also misplaced if the paragraphs outside it outweigh it by this much, which is more than a footer has. */
const MAX_OUTSIDE_PROSE = 500;
/** A container with this share of the prose is the content, and what lies beside it is trimmings. */
const MIN_CONTAINER_SHARE = 0.92;
/** A product's price follows its name within this much text, on a short line. */
const MAX_PRICE_DISTANCE = 400;
const MAX_PRICE_SIZE = 60;

const WHOLE_BLOCKS = names("p ul ol dl table pre blockquote");

const heaviest = (elements: Element[]): Element | undefined =>
  elements.reduce<Element | undefined>((best, next) => (best && best.prose >= next.prose ? best : next), undefined);

const isTitle = ({ name, size }: Element): boolean => name === "h1" && size > 0;
const isUnlinked = (element: Element): boolean => element.linkSize === 0 && element.parent?.name !== "a";
const isCommentSection = (part: Element): boolean => part.isBlock && isNamed(part, Name.comments);

/** Returns the main landmark of a page if it has one that is not nearly empty, and otherwise the whole page. */
function landmarkOf(root: Element): Element {
  weighProse(root);
  const main = heaviest(findOutermost(root, isMainLandmark));
  return main && (main.prose >= MIN_LANDMARK_SHARE * root.prose || main.size >= MIN_LANDMARK_SHARE * root.size)
    ? main
    : root;
}

function proseOutside(landmark: Element, root: Element): number {
  const isOther = (part: Element) =>
    isPeripheral(part) || part.name === "header" || isNamed(part, Name.around | Name.about | Name.unseen);
  const parts = findOutermost(root, (part) => part === landmark || part.name === "p" || isOther(part));
  return parts.reduce((sum, part) => sum + (part.name === "p" ? part.prose : 0), 0);
}

/** The part of a page that is still taken for its content. */
class Candidate {
  element: Element;
  readonly title: Element | undefined;
  price: Element | undefined;
  /** These are never removed: the title, the price and the posts, with all that holds them. */
  readonly #kept = new Set<Element>();

  constructor(element: Element, root: Element) {
    this.element = element;
    // An `h1` outside the landmark that is a link is the site's logo.
    this.title = find(element, isTitle) ?? find(root, (other) => isTitle(other) && isUnlinked(other));
    this.keep(this.title);
  }

  keep(part: Element | undefined): void {
    for (let around = part; around && !this.#kept.has(around); around = around.parent) this.#kept.add(around);
  }

  keeps(part: Element): boolean {
    return this.#kept.has(part);
  }

  keepPrice(): void {
    let sizeLeft = this.title && lineage(this.title).has(this.element) ? 0 : MAX_PRICE_DISTANCE;
    this.price = find(this.element, (part) => {
      if (part === this.title) sizeLeft = MAX_PRICE_DISTANCE;
      if (
        sizeLeft <= 0 ||
        !part.isBlock ||
        part.children.some((child) => isElement(child) && child.isBlock && child.size > 0)
      )
        return false;
      sizeLeft -= part.size;
      return part.size < MAX_PRICE_SIZE && PRICE.test(labelOf(part) ?? "");
    });
    this.keep(this.price);
  }

  /** Removes the parts that pass the test, unless they hold more than `maxProse` together. */
  remove(test: (part: Element) => boolean, maxProse = Number.POSITIVE_INFINITY): void {
    const matches = (part: Element) => !this.#kept.has(part) && test(part);
    // In code, a class such as `comment` means something else. A footnote is content wherever it is.
    const isExempt = (part: Element) => isCode(part) || part.name === "#note";
    const parts = findOutermost(this.element, (part) => isExempt(part) || matches(part)).filter(
      (part) => !isExempt(part),
    );
    if (parts.length === 0 || parts.reduce((sum, { prose }) => sum + prose, 0) > maxProse) return;
    for (const part of parts) part.clear();
    measure(this.element);
    weighProse(this.element);
  }

  /** The prose that this share of the candidate amounts to. */
  share(fraction: number): number {
    return fraction * this.element.prose;
  }

  /** Descends to the smallest container that holds nearly all the prose. */
  narrow(): void {
    const articles = findOutermost(this.element, ({ name, prose }) => name === "article" && prose > 0);
    const article = heaviest(articles);
    // Articles of one kind that have no titles are the posts of a thread.
    const isPeer = (other: Element) =>
      other !== article && kindOf(other) === kindOf(article as Element) && !find(other, isHeading);
    if (articles.some(isPeer)) return;
    if (article && article.prose > this.share(0.5)) this.element = article;
    const enough = this.share(MIN_CONTAINER_SHARE);
    for (;;) {
      const child = heaviest(this.element.children.filter(isElement));
      if (!child || child.prose <= enough || WHOLE_BLOCKS.has(child.name) || this.#hasContentBeside(child)) return;
      this.element = child;
    }
  }

  /** Whether the siblings of a child are content, although they have little prose. */
  #hasContentBeside(child: Element): boolean {
    if (this.title?.parent === this.element) return true;
    // The title and an introduction are all the prose of an index, and its links are the content.
    if (this.#kept.has(child) && child.size < MAX_ASIDE_SHARE * this.element.size) return true;
    const isContent = (sibling: Element) =>
      isSection(sibling) || (WHOLE_BLOCKS.has(sibling.name) && sibling.prose > sibling.size);
    return this.element.children.some(
      (sibling) => isElement(sibling) && sibling !== child && !this.#kept.has(sibling) && isContent(sibling),
    );
  }

  /** Returns the candidate, after its title and its price if narrowing has left those out. */
  parts(): Element[] {
    const lost = [this.title, this.price].filter((part) => part && !lineage(part).has(this.element));
    return [...(lost as Element[]), this.element];
  }
}

const isCover = (part: Element): boolean =>
  part.name === "section" && part.size > 0 && classesOf(part).some((name) => name === "cover" || name === "hero");

/** Takes out of the page the cover that stands before its main landmark. It is content, and the rest is judged without it. */
function takeCovers(root: Element): Element[] {
  const main = find(root, isMainLandmark);
  if (!main?.parent || main.size === 0) return [];
  const { children } = main.parent;
  const covers = children.slice(0, children.indexOf(main)).filter(isElement).filter(isCover);
  if (covers.length === 0) return [];
  const taken = new Set<Element | string>(covers);
  main.parent.children = children.filter((child) => !taken.has(child));
  for (const cover of covers) removeAll(cover, isPeripheral);
  measure(root);
  return covers;
}

/** Drops only what the markup declares not to be content. That is enough for a page that has lost its template. */
export const landmarkContent = (root: Element): Element[] => [...takeCovers(root), ...declaredContent(root)];

export const singlePageContent = (root: Element): Element[] => [...takeCovers(root), ...likelyContent(root)];

function declaredContent(root: Element): Element[] {
  const main = new Candidate(landmarkOf(root), root);
  main.remove((part) => (isPeripheral(part) && part.prose <= main.share(MAX_DROPPED_SHARE)) || isPageContents(part));
  if (find(main.element, isCommentSection) && !threadIn(main.element))
    main.remove(isCommentSection, main.share(MAX_DROPPED_SHARE));
  return main.parts();
}

/**
 * Finds the main content from the page alone. Each step drops one kind of boilerplate, and is skipped where it would drop
 * most of the page: on a forum the comments are the content, and on an index the links are.
 */
function likelyContent(root: Element): Element[] {
  const landmark = landmarkOf(root);
  const isWholePage = landmark === root || proseOutside(landmark, root) > landmark.prose + MAX_OUTSIDE_PROSE;
  const main = new Candidate(isWholePage ? root : landmark, root);
  const isSmall = (part: Element) => part.prose <= main.share(MAX_DROPPED_SHARE);
  const isMarked = (part: Element) =>
    isPeripheral(part) ||
    isNamed(part, Name.frame) ||
    (isWholePage && part.name === "header" && !/^(article|section)$/.test(part.parent?.name ?? ""));

  main.remove((part) => (isMarked(part) && part.prose <= main.share(MAX_MARKED_SHARE)) || isPageContents(part));
  main.keepPrice();
  // The first price on a list of products is that of an item, and every item is content.
  const items = pricedItemsIn(main.element);
  const around = lineage(main.price);
  const hasOffer = main.price !== undefined && !items.some((item) => around.has(item));
  if (main.price && !hasOffer)
    for (const item of items)
      for (const part of descendants(item))
        if (part.name === "a" || isHeading(part) || PRICE.test(labelOf(part) ?? "")) main.keep(part);
  main.remove((part) => isControl(part) && isSmall(part) && !(hasOffer && hasPrice(part)));
  main.remove((part) => isSectionTitled(part, OTHER_PAGES) && (isSmall(part) || hasPrice(part)));
  main.remove((part) => isSectionTitled(part, NEW_PAGES), main.share(MAX_DROPPED_SHARE));
  // A table of contents that is most of the page is what the page is for.
  const contents = find(
    main.element,
    (part) =>
      part.size > main.element.size / 2 && linkShare(part) > MIN_MENU_LINK_SHARE && isNamed(part, Name.contents),
  );
  if (contents) for (const part of [contents, ...descendants(contents)]) main.keep(part);
  const thread = threadIn(main.element);
  if (thread) {
    for (const part of [...thread.bodies, ...thread.bylines]) main.keep(part);
    main.remove(thread.isTrimming);
    main.element = thread.container ?? main.element;
  }
  main.remove(isCommentSection, main.element.prose - MIN_ARTICLE_PROSE);
  if (hasOffer) main.remove((part) => isNamed(part, Name.carousel) && hasPrice(part));
  // A class such as `hidden` is found on stale states and notices, but also on tabs that have no other markup.
  // Those have paragraphs, whose prose is three times their size.
  main.remove(
    (part) => isNamed(part, Name.unseen) && !part.has(Hint.panel) && part.prose <= 2 * part.size,
    main.share(hasOffer ? 1 : MAX_DROPPED_SHARE),
  );
  main.remove((part) => isSmall(part) && isNamed(part, Name.around), main.share(MAX_DROPPED_SHARE));
  main.remove((part) => isSmall(part) && isNamed(part, Name.about) && !hasPrice(part), main.share(MAX_DROPPED_SHARE));
  if (thread || contents) return main.parts();

  main.remove(isTeaser, main.share(MAX_ASIDE_SHARE));
  main.narrow();
  // Links with prices are the items of a list of products, unless the page is about one product.
  const isList = (part: Element) => isLinkList(part) && !main.keeps(part) && (hasOffer || !hasPrice(part));
  if (linkShare(main.element) < MAX_TEXT_LINK_SHARE) {
    const menus = menusIn(main.element, isList);
    main.remove((part) => menus.has(part), main.share(MAX_ASIDE_SHARE));
  }
  const [copies, labels] = [copiesIn(main.element), recurringLabelsIn(main.element)];
  main.remove((part) => copies.has(part) || labels.has(part));
  return main.parts();
}
