import type { Graph } from "../core/graph.js";
import { detailOf } from "./targets.js";

/** How a link is written: its target as it stands in the page, and its text. */
export interface Wording {
  readonly href: string;
  readonly text: string;
}

/** Looks up how the links of a page are written. It keeps the last page, because a page's findings are consecutive. */
export class WordingReader {
  readonly #graph: Graph;
  #page = -1;
  #wording: readonly string[] = [];

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** `occurrence` counts the page's links from 0. A crawl file of an earlier release holds no wording. */
  of(page: number, occurrence: number): Wording | undefined {
    if (page !== this.#page) this.#wording = detailOf(this.#graph, page).wording ?? [];
    this.#page = page;
    const [href, text] = this.#wording.slice(2 * occurrence, 2 * occurrence + 2);
    return href === undefined ? undefined : { href, text };
  }
}
