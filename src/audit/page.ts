import { detailIn } from "../check/targets.js";
import type { FactName, PageFacts } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { elementAt, type PageDetail } from "../core/page-detail.js";

const JUDGED_FACTS: readonly FactName[] = [
  ...(["title", "description", "h1", "h1Count", "lang", "canonical", "hreflang"] as const),
  ...(["words", "size", "contentHash", "missingAlt", "detail"] as const),
];

/** One occurrence of a link. `occurrence` is -1 for a link from a header. */
export interface Link {
  readonly target: number;
  readonly occurrence: number;
  readonly element: string;
  readonly rel: readonly string[];
}

/** A node as a rule sees it. Its long facts are only parsed if a rule needs them. */
export class Page {
  readonly node: number;
  readonly url: string;
  readonly facts: PageFacts;
  readonly #links: Int32Array;
  #detail: PageDetail | undefined;

  constructor(graph: Graph, node: number) {
    const isOk = graph.state(node) === "ok";
    this.node = node;
    this.url = graph.url(node);
    this.facts = isOk ? graph.facts(node, JUDGED_FACTS) : {};
    this.#links = isOk ? graph.links(node) : new Int32Array(0);
  }

  get detail(): PageDetail {
    this.#detail ??= detailIn(this.facts);
    return this.#detail;
  }

  /** Returns each occurrence of a link whose target passes the test. */
  linksTo(test: (target: number) => unknown): Link[] {
    if (!this.#links.some(test)) return [];
    const passes = Array.from(this.#links, test);
    const inBody = new Set<number>();
    const links: Link[] = [];
    const { places } = this.detail;
    for (let at = 0; at < places.length; at += 4) {
      if (!passes[places[at]]) continue;
      inBody.add(places[at]);
      links.push(this.#linkAt(at / 4));
    }
    for (const [at, target] of this.#links.entries()) {
      if (passes[at] && !inBody.has(at)) links.push({ target, occurrence: -1, element: "", rel: [] });
    }
    return links;
  }

  unnamedLinks(): Link[] {
    // Most pages have none, and searching for the key costs far less than parsing.
    const unnamed = this.facts.detail?.includes('"unnamed":') ? this.detail.unnamed : undefined;
    return unnamed?.map((occurrence) => this.#linkAt(occurrence)) ?? [];
  }

  #linkAt(occurrence: number): Link {
    const [element, ...rel] = elementAt(this.detail, occurrence);
    return { target: this.#links[this.detail.places[4 * occurrence]] ?? this.node, occurrence, element, rel };
  }
}
