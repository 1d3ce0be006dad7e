// Which heading each id of a page leads to. The sections and the links of a Markdown export both ask here.

import { unescape as decodePercent } from "node:querystring";
import { addTo } from "../util/collections.js";
import { Trait } from "./tags.js";
import { anchorOf, type Element, findOutermost, holds, isHeading } from "./tree.js";

/** A heading that was never closed holds the rest of the page, and is no heading. */
export const isUnclosed = (heading: Element): boolean =>
  holds(heading, Trait.preformatted | Trait.table | Trait.heading);

/** A label or a line of navigation above a heading has less text outside its links than this, and fewer nodes. */
const MAX_LEAD_SIZE = 40;
const MAX_LEAD_NODES = 60;

/** Returns the heading with which a box begins, apart from a label or links. */
function leadingHeading(box: Element): Element | undefined {
  if (isHeading(box) || (box.innerTraits & Trait.heading) === 0) return undefined;
  let [sizeLeft, nodesLeft] = [MAX_LEAD_SIZE, MAX_LEAD_NODES];
  function search({ children }: Element): Element | undefined {
    for (const child of children) {
      if (--nodesLeft < 0 || sizeLeft < 0) return undefined;
      if (typeof child === "string") sizeLeft -= child.trim().length;
      else if (isHeading(child)) return child;
      else if (child.is(Trait.preformatted | Trait.table)) sizeLeft = -1;
      else if ((child.innerTraits & Trait.heading) === 0) sizeLeft -= child.size - child.linkSize;
      else return search(child);
    }
    return undefined;
  }
  return search(box);
}

/**
 * Collects the ids that a walk over a page passes. An id belongs to the heading with which its box begins, or else to that
 * of the first content at or after it.
 */
export class Anchors {
  /** The elements with an id since the last content. */
  readonly #pending: Element[] = [];
  readonly #seen = new Set<string>();
  /** The boxes that wait for each heading. */
  readonly #boxes = new Map<Element, Element[]>();

  /** Of two elements with the same id, a browser goes to the first. */
  pass(element: Element): void {
    if (isHeading(element)) this.#reach(element);
    const id = anchorOf(element);
    if (id === undefined || this.#seen.size === this.#seen.add(id).size) return;
    const heading = leadingHeading(element);
    if (heading) addTo(this.#boxes, heading, element);
    else this.#pending.push(element);
  }

  #reach(heading: Element): void {
    const boxes = this.#boxes.get(heading);
    if (boxes && this.#boxes.delete(heading)) this.#pending.unshift(...boxes);
  }

  /** Adds the ids that were passed to those of a heading. Above the first heading, there is none. */
  settle(ids: string[] | undefined): void {
    const pending = this.#pending;
    if (pending.length === 0) return;
    for (const element of pending) ids?.push(anchorOf(element) as string);
    pending.length = 0;
  }

  /**
   * Gives a heading its ids while `read` walks over it, and returns its anchor. That is the id of its permalink, its own,
   * that of the section that it starts, one inside it or one before it, in this order.
   */
  ofHeading(heading: Element, ids: string[], read: () => void): string | undefined {
    this.#reach(heading);
    const before = this.#pending.length;
    const section = this.#pending.findLast((outer) => /sect/.test(`${outer.name} ${outer.attribute("class")}`));
    read();
    this.settle(ids);
    if (ids.length < 2) return ids[0];
    const links = findOutermost(heading, (inner) => inner.attribute("href")?.[0] === "#");
    const permalinks = links.map((link) => decodePercent((link.attribute("href") as string).slice(1)));
    const known = new Set(ids);
    const preferred = [...permalinks, anchorOf(heading), section && anchorOf(section)].find(
      (id) => id && known.has(id),
    );
    return preferred ?? ids[before] ?? ids[before - 1];
  }
}
