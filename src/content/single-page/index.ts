import { measure } from "../clean.js";
import { hasPeripheralName, isCommentSection, isMainLandmark, isPeripheral, isSection } from "../markup.js";
import { weighProse } from "../prose.js";
import { headingLevel, names } from "../tags.js";
import { Element, find, findOutermost, isCode, isElement, lineage, removeAll } from "../tree.js";
import { removeRepeats } from "./repeats.js";

// The shares are of the prose of the part that is being narrowed down. They were chosen on the WCXB benchmark.
const MIN_LANDMARK_SHARE = 0.15;
const MIN_CONTAINER_SHARE = 0.85;
const MIN_ARTICLE_PROSE = 3000;
const MAX_INTRODUCTION_SHARE = 0.2;
const MAX_TEASER_SIZE = 400;

const TEXT_BLOCKS = names("p li dt dd dl tr td th tbody thead pre blockquote");
const WHOLE_BLOCKS = names("p ul ol dl table pre blockquote");

const heaviest = (elements: Element[]): Element | undefined =>
  elements.reduce<Element | undefined>((best, next) => (best && best.prose >= next.prose ? best : next), undefined);

const linksAway = (element: Element): boolean =>
  element.name === "a" && element.attribute("href")?.startsWith("#") === false;
const isHeading = (element: Element): boolean => headingLevel(element.name) > 0;
const isTitle = ({ name, size }: Element): boolean => name === "h1" && size > 0;
const isUnlinked = (element: Element): boolean => element.linkSize === 0 && element.parent?.name !== "a";

/** A teaser is a short block under a heading that links to another page. */
function isTeaser(element: Element): boolean {
  if (!element.isBlock || element.size > MAX_TEASER_SIZE || element.linkSize === 0 || isHeading(element)) return false;
  const heading = find(element, isHeading);
  if (!heading) return false;
  return heading.linkSize === heading.size ? !!find(heading, linksAway) : linksAway(heading.parent as Element);
}

const isLinkList = (element: Element): boolean =>
  element.isBlock && !isHeading(element) && !TEXT_BLOCKS.has(element.name) && element.linkSize > 0.6 * element.size;

/** The part of a page that is still taken for its content. The title and all that holds it are never removed. */
class Candidate {
  element: Element;
  readonly title: Element | undefined;
  readonly #aroundTitle: Set<Element>;

  constructor(element: Element, root: Element) {
    this.element = element;
    // An `h1` outside the landmark that is a link is the site's logo.
    this.title = find(element, isTitle) ?? find(root, (other) => isTitle(other) && isUnlinked(other));
    this.#aroundTitle = lineage(this.title);
  }

  /** Removes the parts that pass the test, unless they hold more than `maxProse` together. */
  remove(test: (part: Element) => boolean, maxProse = Number.POSITIVE_INFINITY): void {
    const matches = (part: Element) => !this.#aroundTitle.has(part) && test(part);
    const parts = findOutermost(this.element, (part) => isCode(part) || matches(part)).filter((part) => !isCode(part));
    if (parts.length === 0 || parts.reduce((sum, { prose }) => sum + prose, 0) > maxProse) return;
    const removed = new Set(parts);
    removeAll(this.element, (part) => removed.has(part));
    measure(this.element);
    weighProse(this.element);
  }

  /** The prose that this share of the candidate amounts to. */
  share(fraction: number): number {
    return fraction * this.element.prose;
  }

  /** Descends to the smallest container that holds nearly all the prose. */
  narrow(): void {
    const article = heaviest(findOutermost(this.element, ({ name }) => name === "article"));
    if (article && article.prose > this.share(0.5)) this.element = article;
    const enough = this.share(MIN_CONTAINER_SHARE);
    for (;;) {
      const child = heaviest(this.element.children.filter(isElement));
      if (!child || child.prose <= enough || WHOLE_BLOCKS.has(child.name)) return;
      if (this.#hasContentBeside(child)) return;
      this.element = child;
    }
  }

  /** Whether the siblings of a child are content, although they have little prose. */
  #hasContentBeside(child: Element): boolean {
    if (this.title?.parent === this.element) return true;
    // The title and an introduction are all the prose of an index, and its links are the content.
    if (this.#aroundTitle.has(child) && child.size < MAX_INTRODUCTION_SHARE * this.element.size) return true;
    const siblings = this.element.children.filter(isElement).filter((sibling) => sibling !== child);
    return siblings.some((sibling) => !this.#aroundTitle.has(sibling) && isSection(sibling));
  }

  /** Returns the candidate, after its title if narrowing has left that out. */
  withTitle(): Element {
    const { element, title } = this;
    if (!title || lineage(title).has(element)) return element;
    const titled = new Element("div");
    titled.children = [title, element];
    return titled;
  }
}

/** Starts from the main landmark of a page, if it has one that is not nearly empty. */
function candidateOf(root: Element): Candidate {
  weighProse(root);
  const landmark = heaviest(findOutermost(root, isMainLandmark));
  return new Candidate(landmark && landmark.prose >= MIN_LANDMARK_SHARE * root.prose ? landmark : root, root);
}

/** Drops only what the markup declares not to be content. That is enough for a page that has lost its template. */
export function landmarkContent(root: Element): Element {
  const main = candidateOf(root);
  main.remove((part) => isPeripheral(part) && part.prose <= main.share(0.5));
  main.remove(isCommentSection, main.share(0.5));
  return main.withTitle();
}

/**
 * Finds the main content from the page alone. Each step drops one kind of boilerplate, and is skipped where it would drop
 * most of the page: on a forum the comments are the content, and on an index the links are.
 */
export function singlePageContent(root: Element): Element {
  const main = candidateOf(root);
  const isWholePage = main.element === root;

  main.remove(
    (part) => (isPeripheral(part) || (isWholePage && part.name === "header")) && part.prose <= main.share(0.95),
  );
  main.remove((part) => part.name === "form" && part.prose <= main.share(0.5));
  main.remove(isCommentSection, main.element.prose - MIN_ARTICLE_PROSE);
  main.remove((part) => part.prose <= main.share(0.5) && hasPeripheralName(part), main.share(0.5));
  main.remove(isTeaser, main.share(0.2));
  main.narrow();
  if (main.element.linkSize < 0.3 * main.element.size) main.remove(isLinkList, main.share(0.2));
  removeRepeats(main.element);
  return main.withTitle();
}
