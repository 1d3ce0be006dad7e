import type { Graph } from "../core/graph.js";
import { NO_DETAIL, type PageDetail, type Wording, wordingAt } from "../core/page-detail.js";
import { detailOf } from "./targets.js";

/** Looks up how the links of a page are written. It keeps the last page, because a page's findings are consecutive. */
export class WordingReader {
  readonly #graph: Graph;
  #page = -1;
  #detail: PageDetail = NO_DETAIL;

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** `occurrence` counts the page's links from 0. A crawl file of an earlier release holds no wording. */
  of(page: number, occurrence: number): Wording | undefined {
    if (page !== this.#page) this.#detail = detailOf(this.#graph, page);
    this.#page = page;
    return wordingAt(this.#detail, occurrence);
  }
}
