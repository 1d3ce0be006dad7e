// Which heading each id of a page leads to. The sections and the links of a Markdown export both ask here.

import { unescape as decodePercent } from "node:querystring";
import { Trait } from "./tags.js";
import { anchorOf, type Element, findOutermost, holds } from "./tree.js";

/** A heading that was never closed holds the rest of the page, and is no heading. */
export const isUnclosed = (heading: Element): boolean =>
  holds(heading, Trait.preformatted | Trait.table | Trait.heading);

/** Collects the ids that a walk over a page passes. An id belongs to the heading of the first content at or after it. */
export class Anchors {
  /** The elements with an id since the last content. */
  readonly #pending: Element[] = [];
  readonly #seen = new Set<string>();

  /** Of two elements with the same id, a browser goes to the first. */
  pass(element: Element): void {
    const id = anchorOf(element);
    if (id !== undefined && this.#seen.size < this.#seen.add(id).size) this.#pending.push(element);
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
