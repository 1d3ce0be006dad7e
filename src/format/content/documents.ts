import type { LinkMapper } from "../../content/index.js";
import { siteContentOf, storedPage } from "../../content/stored-pages.js";
import type { PageChange } from "../../core/facts.js";
import { type Graph, hasContent } from "../../core/graph.js";
import type { FormatOptions } from "../options.js";
import { selectedNodes } from "../selection.js";

/** A stored page without its template. The text and the Markdown are made on each call. */
export interface Document {
  readonly node: number;
  readonly url: string;
  /** It is "" for a page without a title. */
  readonly title: string;
  readonly fields: Readonly<Record<string, string | null>>;
  /** Every page of a crawl that was never refreshed is new. */
  readonly change: PageChange;
  text(): string;
  markdown(mapLink?: LinkMapper): string;
}

/** Yields the pages that the options select, in the order of the records. */
export function* selectedPages(graph: Graph, options: FormatOptions): Generator<number> {
  for (const node of selectedNodes(graph, options)) if (hasContent(graph, node)) yield node;
}

/** Parses one page at a time. */
export function* documents(graph: Graph, options: FormatOptions, nodes: Iterable<number>): Generator<Document> {
  const site = siteContentOf(graph, options.contentSelector);
  for (const node of nodes) {
    const facts = graph.facts(node);
    const page = storedPage(graph, node, facts);
    const { title = "", fields = "{}", change = "new" } = facts;
    yield { node, url: page.url, title, fields: JSON.parse(fields), change: change as PageChange, ...site.of(page) };
  }
}
