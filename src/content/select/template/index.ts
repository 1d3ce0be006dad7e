import { groupBy } from "../../../util/collections.js";
import { headingLevel } from "../../tags.js";
import { Element, find, findOutermost, isHeading, isImage, labelOf, type Node } from "../../tree.js";
import { landmarkContent } from "../landmarks.js";
import { isAround, isFrame, isMainLandmark } from "../markup.js";
import { MAX_DROPPED_SHARE, measure, sumSizes } from "../measures.js";
import { isPageBody } from "../menus.js";
import { isNamedTitle, isPropertyList, isSignature } from "../shapes.js";
import { EDGE, repeatedEdge } from "./edges.js";
import { type Layout, learnLayout } from "./learn.js";
import { ownContentIn } from "./own.js";
import { namedChildren, type Region } from "./regions.js";
import { RepeatedTexts, repeatedKeys, type Tally, valuesOf } from "./texts.js";

/** The rest of a title is the signs between the links to its groups. */
const MIN_OWN_TITLE_SHARE = 0.8;

/** Fewer repeated links than this do not show that a page has the site's menu. */
const MIN_MENU_LINKS = 3;

/** The parts that the pages of one site have in common. It is plain data, because it crosses threads. */
export interface Template extends Layout {
  readonly keys: ReadonlySet<string>;
}

/** `sample` yields measured pages, and is called twice. */
export function learnTemplate(sample: () => Iterable<Element>): Template {
  const keys = repeatedKeys(sample());
  return { keys, ...learnLayout(sample(), new RepeatedTexts(keys)) };
}

/** Whether a part is only the heading of the text after it. Every page of a reference may have one such as "Synopsis". */
function isHeadingOf(part: Element, text: Element): boolean {
  const headingIn = (box: Element) => (isHeading(box) ? box : find(box, isHeading));
  const heading = part.linkSize === 0 ? headingIn(part) : undefined;
  if (heading?.size !== part.size || heading.name === "h1" || isAround(part) || isAround(text)) return false;
  return (headingIn(text)?.name ?? "h7") > heading.name;
}

const hasPictureOf = (box: Element, heading: Element): boolean =>
  find(box, (part) => isImage(part) && part.attribute("alt") === labelOf(heading)) !== undefined;

const isInLink = ({ parent }: Element): boolean =>
  parent !== undefined && ((parent.name === "a" && parent.linkSize > 0) || isInLink(parent));

export class TemplateRemover {
  readonly #texts: RepeatedTexts;
  readonly #root: Region | undefined;
  /** The size of the page's text outside links. */
  #pageSize = 0;

  constructor({ keys, root, variants }: Template) {
    this.#texts = new RepeatedTexts(keys, variants);
    this.#root = root;
  }

  /** Returns the content of a cleaned page, or undefined if it has neither the site's layout nor its menu. */
  contentOf(root: Element): Element[] | undefined {
    const { size } = root;
    this.#pageSize = size - root.linkSize;
    const isKnown = this.#root !== undefined && this.#root.children.size > 0 && this.#removeFrom(root, this.#root);
    const isTrimmed = (!isKnown || root.size === size) && this.#trim(root);
    return isKnown || isTrimmed ? landmarkContent(root, (part) => ownContentIn(part, this.#texts)) : undefined;
  }

  /** Removes what repeats at either end of a page without template regions. Returns whether that was the site's menu. */
  #trim(root: Element): boolean {
    const tallies = new Map<Element, Tally>();
    if (this.#texts.tally(root, tallies).own === 0) return false;
    const edges = [...repeatedEdge(root, tallies, 1), ...repeatedEdge(root, tallies, -1)];
    if (edges.reduce((sum, edge) => sum + (tallies.get(edge) as Tally).repeatedLinks, 0) < MIN_MENU_LINKS) return false;
    // A list of links under a title, with nothing else, is what the page is for.
    const title = find(root, ({ name }) => name === "h1");
    if (edges.length === 1 && !isAround(edges[0]) && root.size === edges[0].size + (title?.size ?? 0)) return false;
    for (const edge of edges) {
      const rest = this.#restOf(edge, EDGE, false);
      if (rest !== edge) edge.become("div", [], rest.children);
    }
    measure(root);
    return true;
  }

  /** Empties the template regions in an element of the spine, and returns whether the page has the site's layout. */
  #removeFrom(parent: Element, spine: Region): boolean {
    let isKnown = false;
    const replacements = new Map<Node, Node>();
    let next: Element | undefined;
    const children = namedChildren(parent);
    const byName = groupBy(children, ([name]) => name);
    for (const [name, child] of children.reverse()) {
      const region = spine.children.get(name);
      if (region?.role === "spine") this.#removeFrom(child, region);
      else if (region && !(next && isHeadingOf(child, next)))
        replacements.set(child, this.#restOf(child, region, byName.get(name)?.length !== 1));
      isKnown ||= region?.role === "spine";
      next = (replacements.get(child) ?? child) === child && child.size > 0 ? child : undefined;
    }
    parent.children = parent.children.map((child) => replacements.get(child) ?? child);
    sumSizes(parent);
    return isKnown || ![...spine.children.values()].some(({ role }) => role === "spine");
  }

  /** Returns what is left of a template region: the page's own headings, or all of it if this page has content there. */
  #restOf(element: Element, { maxOwnSize: limit, values, isInMain, isVaried }: Region, hasNamesake: boolean): Element {
    if (find(element, isMainLandmark) || (isHeading(element) && this.#isOwnHeading(element, 6))) return element;
    if (isSignature(element) || isPageBody(element)) return element;
    // Two boxes may have the same name, and the one with most of the page's text is then the content.
    const unlinked = element.size - element.linkSize;
    const most = MAX_DROPPED_SHARE * this.#pageSize;
    if (unlinked > most && this.#texts.tally(element).own > most) return element;
    const isMarked = isAround(element);
    // On an index, the links that fill the main content are the page's own, as the other pages have different ones.
    const fillsMain = isInMain && !isMarked && element.size > (element.parent as Element).size / 2;
    if (fillsMain && this.#texts.tally(element).repeated < element.size / 2) return element;
    if (values !== undefined && valuesOf(element, isInMain) !== values) return element;
    if (!isMarked && unlinked > (hasNamesake ? 0 : limit)) {
      // Of several elements with the region's name, one in which nothing repeats is the page's own.
      const { own, repeated } = this.#texts.tally(element);
      if (own > limit || (hasNamesake && repeated === 0 && own > element.linkSize)) return element;
    }
    const headings = findOutermost(element, (inner) => this.#isOwnHeading(inner, isMarked ? 1 : 6));
    // The header of an article also has its date, its author and its picture.
    const isHeader = (heading: Element) => heading.name === "h1" || hasPictureOf(element, heading);
    if (isInMain && !isMarked && headings.some(isHeader)) return element;
    const own =
      headings.length > 0 || isVaried || find(element, isPropertyList)
        ? ownContentIn(element, this.#texts, headings)
        : [];
    if (own[0] === element) return element;
    // A heading in the navigation only stays if the page has no other title. On a home page it is the site's name.
    const rest = new Element(!isInMain && own.length > 0 && isFrame(element) ? "nav" : "div");
    rest.parent = element.parent;
    rest.adopt(own);
    sumSizes(rest);
    return rest;
  }

  /** The title of a page often links to the page itself. A lower heading that is a link leads to another. */
  #isOwnHeading(element: Element, maxLevel: number): boolean {
    const level = headingLevel(element.name);
    if (level === 0) return maxLevel > 1 && this.#isNamedTitle(element);
    if (level > maxLevel) return false;
    const { size, own, repeated } = this.#texts.tally(element, undefined, isInLink(element));
    return level === 1 ? repeated < size : own > 0;
  }

  /** Some sites mark a title up by its class alone. */
  #isNamedTitle(element: Element): boolean {
    const own = isNamedTitle(element) && !isInLink(element) ? this.#texts.tally(element).own : 0;
    return own > MIN_OWN_TITLE_SHARE * (element.size - element.linkSize) && own > element.linkSize / 2;
  }
}
