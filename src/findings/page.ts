import type { FactName, PageFacts } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { eachOccurrence, elementAt, NO_DETAIL, occurrenceAt, type PageDetail } from "../core/page-detail.js";
import { detailOf } from "../model/nodes.js";

const JUDGED_FACTS: readonly FactName[] = [
  ...(["title", "description", "h1", "h1Count", "lang", "canonical", "hreflang"] as const),
  ...(["words", "size", "contentHash", "missingAlt", "obstacle", "responseTime", "scriptError"] as const),
  ...(["openGraph", "jsonLdProblem", "titleCount", "canonicals", "relativeAlternate", "delivery"] as const),
];

/** One occurrence of a link, with the fragment that it names. */
export interface Link {
  readonly target: number;
  /** Which of the page's links it is, counted from 0. If no element holds the link, it is -1 and the position is 0. */
  readonly occurrence: number;
  readonly line: number;
  readonly column: number;
  readonly fragment?: string;
}

/** A node as a rule sees it. Its facts are only read if a rule needs them. */
export class Page {
  readonly node: number;
  readonly detail: PageDetail;
  readonly #graph: Graph;
  readonly #isOk: boolean;
  #links: Int32Array | undefined;
  #facts: PageFacts | undefined;

  constructor(graph: Graph, node: number) {
    this.node = node;
    this.#graph = graph;
    this.#isOk = graph.state(node) === "ok";
    this.detail = this.#isOk ? detailOf(graph, node) : NO_DETAIL;
  }

  get url(): string {
    return this.#graph.url(this.node);
  }

  get facts(): PageFacts {
    this.#facts ??= this.#isOk ? this.#graph.facts(this.node, JUDGED_FACTS) : {};
    return this.#facts;
  }

  /** The nodes that the page links to. */
  get targets(): Int32Array {
    this.#links ??= this.#isOk ? this.#graph.links(this.node) : new Int32Array(0);
    return this.#links;
  }

  /** Returns each occurrence of a link that passes the test. A link from a header comes last. */
  links(test: (target: number, fragment: string | undefined) => unknown): Link[] {
    const { node, targets, detail } = this;
    const inBody = new Uint8Array(targets.length);
    const links: Link[] = [];
    eachOccurrence(detail, (link, fragment, occurrence) => {
      if (link >= 0) inBody[link] = 1;
      if (test(link < 0 ? node : targets[link], fragment)) links.push(this.linkAt(occurrence));
    });
    for (let at = 0; at < targets.length; at++) {
      if (!inBody[at] && test(targets[at], undefined))
        links.push({ target: targets[at], occurrence: -1, line: 0, column: 0 });
    }
    return links;
  }

  /** Returns each occurrence of a link to another node that passes the test, without its fragment. */
  linksTo(test: (target: number) => unknown): Link[] {
    if (!this.targets.some(test)) return [];
    return this.links((target) => target !== this.node && test(target)).map((link) => ({
      ...link,
      fragment: undefined,
    }));
  }

  linkAt(occurrence: number): Link {
    const { link, line, column, fragment } = occurrenceAt(this.detail, occurrence);
    return { target: link < 0 ? this.node : this.targets[link], occurrence, line, column, fragment };
  }

  /** The element of a link and the words of its `rel`. The element is "" for a link from a header. */
  elementOf({ occurrence }: Pick<Link, "occurrence">): [element: string, ...rel: string[]] {
    return elementAt(this.detail, occurrence);
  }
}
