// Every column of a node is declared here. Records, CSV, GraphML, the SQL view and the explorer follow from this table.

import { alternatesOf, FACTS, type FactName, type FactSpec, linkFactsOf, type PageFacts } from "../core/facts.js";
import { finalNode, type Graph, hasFacts } from "../core/graph.js";
import type { Fields } from "../core/rows.js";
import { similarityHashOf } from "./sketch.js";

/** A node, with what the columns need besides the graph. */
export interface Row {
  readonly graph: Graph;
  readonly node: number;
  /** The stored facts that the node shows. */
  readonly facts: PageFacts;
  /** The PageRank of each node, once the crawl has stopped. */
  readonly ranks?: Float64Array;
  /** The row is made for `onNode`, so other nodes may still be pending. */
  readonly isEarly: boolean;
}

export interface Column<Value = unknown> {
  readonly type: "string" | "int" | "double" | "boolean" | "json";
  /** Returns undefined if the node has no such value. */
  read(row: Row): Value;
  /** The stored fact that `read` needs. */
  readonly fact?: FactName;
  /** The option without which there is no such column. */
  readonly needs?: "facts" | "extract" | "source" | "responseTime";
  /** Spells a `json` value as one cell. */
  cell?(value: NonNullable<Value>): string;
  /** Its heading in the explorer, where its name will not do. */
  readonly label?: string;
}

function column<Value>(type: Column["type"], read: (row: Row) => Value, more?: Partial<Column<Value>>): Column<Value> {
  return { type, read, ...more };
}

const TYPES = { text: "string", flag: "boolean", number: "int", json: "json", bytes: "string" } as const;

/** A column that shows a stored fact as it is. */
function stored<Name extends FactName>(fact: Name, label?: string): Column<PageFacts[Name]> {
  const { type, optional }: FactSpec = FACTS[fact];
  return column(TYPES[type], ({ facts }) => facts[fact], { fact, label, needs: optional && "facts" });
}

/**
 * A record has these columns, in this order. A flat table picks from those up to `title`, and ends with all the others
 * but `linkFacts`. Add a new one before `linkFacts`, so that no column of CSV moves.
 */
export const COLUMNS = {
  url: column("string", ({ graph, node }) => graph.url(node)),
  /** The page that first discovered the URL. It is null for a start URL and for an orphan. */
  parent: column("string", ({ graph, node }) => (graph.parent(node) < 0 ? null : graph.url(graph.parent(node)))),
  /** Clicks from a start URL. A redirect is not a click. */
  depth: column("int", ({ graph, node }) => graph.depth(node), { label: "Crawl depth" }),
  state: column("string", ({ graph, node }) => graph.state(node)),
  status: column("int", ({ graph, node }) => graph.status(node)),
  reason: column("string", ({ graph, node }) => graph.reason(node)),
  /** The media type, without parameters. */
  type: column("string", ({ graph, node }) => graph.type(node)),
  /** No link leads here: the URL is known from a sitemap or a folder listing alone. */
  orphan: column("boolean", ({ graph, node }) => graph.orphan(node) || undefined),
  /** The URL is out of scope, and was requested only because of the option `external`. */
  external: column("boolean", ({ graph, node }) => graph.external(node) || undefined),
  /** Distinct targets in document order, without the page itself. For a redirect, its target. */
  links: column("json", ({ graph, node }) => Array.from(graph.links(node), (target) => graph.url(target))),
  /** With the option `extract`, the fields of an HTML page. A field is null if its selector matches nothing. */
  fields: column("json", ({ facts }) => parsed<Fields>(facts.fields), {
    fact: "fields",
    needs: "extract",
  }),
  /** With a `source`, the message of the error that made the node `broken`. */
  message: column("string", ({ facts }) => facts.message, { fact: "message", needs: "source" }),
  title: stored("title"),
  /** The normalized URL that the page names as its canonical. */
  canonical: stored("canonical"),
  /** A robots `meta` element or an `X-Robots-Tag` header keeps the page out of search engines, or out of Google. */
  noindex: stored("noindex"),
  /** For a redirect, the last URL of its chain. `onNode` lacks it if an external link redirects back to the site. */
  finalUrl: column("string", finalUrlOf, { label: "Final URL" }),
  description: stored("description"),
  /** The text of the first `h1` that has any. */
  h1: stored("h1"),
  h1Count: stored("h1Count"),
  /** The `lang` attribute of the root element. */
  lang: stored("lang", "Language"),
  /** The versions of the page in other languages. */
  hreflang: column("json", ({ facts }) => (facts.hreflang ? alternatesOf(facts) : undefined), {
    fact: "hreflang",
    needs: "facts",
    cell: (alternates) => alternates.map(({ lang, url }) => `${lang}=${url}`).join(" "),
  }),
  /** The robots directives that apply to every crawler, as in "noindex, nofollow". */
  robots: stored("robots"),
  /** The number of words in the main text. */
  words: stored("words"),
  /** The size of the body in bytes, after decompression. */
  size: stored("size", "Size (bytes)"),
  /** It is equal for pages whose main text has the same words. */
  contentHash: stored("contentHash"),
  /** 64 bits in hex, of which few differ between near copies, and about half between unrelated pages. */
  similarityHash: column("string", ({ facts }) => similarityHashOf(facts.sketch), { fact: "sketch", needs: "facts" }),
  /** The number of images without an `alt` attribute. */
  missingAlt: stored("missingAlt", "Images without alt"),
  /** The PageRank over the links that a reader can click. The ranks of a site add up to 1. `onNode` lacks it. */
  pageRank: column("double", ({ ranks, node }) => ranks?.[node] || undefined, { needs: "facts", label: "PageRank" }),
  /** The milliseconds until the head of the response. It needs the option `responseTime`, and `onNode` lacks it. */
  responseTime: column("double", ({ graph, node }) => graph.facts(node, RESPONSE_TIME).responseTime, {
    needs: "responseTime",
    label: "Response (ms)",
  }),
  /** The first value of each Open Graph property, by its name without `og:`. */
  openGraph: column("json", ({ facts }) => parsed<Record<string, string>>(facts.openGraph), {
    fact: "openGraph",
    needs: "facts",
    label: "Open Graph",
  }),
  /** The types of the top-level items in the page's JSON-LD. */
  jsonLdTypes: column("json", ({ facts }) => parsed<string[]>(facts.jsonLdTypes), {
    fact: "jsonLdTypes",
    needs: "facts",
    cell: (types) => types.join(" "),
    label: "JSON-LD types",
  }),
  /** With the option `facts`, an entry for each of `links`, in the same order. A redirect has none. */
  linkFacts: column("json", ({ graph, node }) => linksOfRecord(graph, node), { needs: "facts" }),
};

export type ColumnName = keyof typeof COLUMNS;

const NAMES = Object.keys(COLUMNS) as ColumnName[];
export const TRAILING_COLUMNS = NAMES.slice(NAMES.indexOf("title") + 1, NAMES.indexOf("linkFacts"));

/** The name of a column outside records, as in `final_url`. */
export const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** How a page links to a target. Of several occurrences, the first that can be clicked counts, or else the first. */
export interface RecordLink {
  element: string;
  rel: string;
  text: string;
}

export const LINK_COLUMNS = ["element", "rel", "text"] as const;

const parsed = <Value>(json?: string): Value | undefined => (json ? JSON.parse(json) : undefined);
const RESPONSE_TIME: readonly FactName[] = ["responseTime"];
const STORED_LINKS: readonly FactName[] = ["linkFacts"];

/** How the node links to each of its targets. It is undefined for a redirect, and without the option `facts`. */
export function linksOfRecord(graph: Graph, node: number): RecordLink[] | undefined {
  if (!hasFacts(graph.info) || graph.linkCount(node) === 0 || graph.state(node) !== "ok") return undefined;
  const links = linkFactsOf(graph.facts(node, STORED_LINKS));
  return links.length > 0 ? links.map(([element, rel, text]) => ({ element, rel, text })) : undefined;
}

function finalUrlOf({ graph, node, isEarly }: Row): string | undefined {
  const end = finalNode(graph, node, isEarly);
  return end < 0 || graph.info.options.source ? undefined : graph.url(end);
}
