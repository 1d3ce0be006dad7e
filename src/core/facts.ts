/** How a fact is represented in a program. A `json` fact stays text until a reader needs it, because it can be long. */
interface FactValues {
  text: string;
  flag: true;
  json: string;
  bytes: Uint8Array;
}

export interface FactSpec {
  readonly type: keyof FactValues;
  /** Its column in the `outcomes` table. A fact without a column is not stored there. */
  readonly column?: string;
  /** The format version of the crawl file that added the column (default: 1). */
  readonly since?: number;
  /** The value may differ although the page has not changed, so a refresh does not compare it for equality. */
  readonly volatile?: true;
}

/**
 * Every fact about a page is declared here, and has one extractor in `extract/extractors`. Worker threads, the cluster,
 * the renderer, refresh and the crawl file all work from this table.
 */
export const FACTS = {
  title: { type: "text", column: "title" },
  /** The normalized URL of `<link rel="canonical">`. */
  canonical: { type: "text", column: "canonical" },
  /** Set by `<meta name="robots">` or by `X-Robots-Tag`. */
  noindex: { type: "flag", column: "noindex" },
  etag: { type: "text", column: "etag", volatile: true },
  lastModified: { type: "text", column: "last_modified", volatile: true },
  /** A `PageDetail`. Only a check extracts it. */
  detail: { type: "json", column: "detail" },
  /** The text of each `--extract` field, by name. */
  fields: { type: "json", column: "fields", since: 2 },
  /** The character encoding of the body. Like `digest`, it is only extracted when bodies are kept or handed over. */
  encoding: { type: "text", column: "encoding", since: 2 },
  /** A hash of the body. */
  digest: { type: "text", column: "digest", since: 2, volatile: true },
  /** A `PageChange`. It depends on the earlier crawl, so a sink of the refresh sets it instead of an extractor. */
  change: { type: "text", column: "change", since: 2, volatile: true },
  /** The message of the error with which a source failed. */
  message: { type: "text", column: "message", since: 2, volatile: true },
  /** The body of an HTML page, in gzip. It is large, so it has a table of its own, which `graph.content` reads. */
  content: { type: "bytes" },
  /** The page has scripts and no link to click, so its links may be written by JavaScript. */
  scriptsOnly: { type: "flag" },
  /** The response is a redirect that sets a cookie. */
  setsCookie: { type: "flag" },
  /** The path and query of a redirect's `Location`, if normalization changes them. */
  locationPath: { type: "text" },
  /** The response is a bot challenge. The value is the name of the service that sent it. */
  challenge: { type: "text" },
} as const satisfies Record<string, FactSpec>;

/** How the content of a page compares with that in the crawl before a refresh. */
export type PageChange = "new" | "changed" | "unchanged";

export type FactName = keyof typeof FACTS;
export type FactValue<Name extends FactName> = FactValues[(typeof FACTS)[Name]["type"]];
export type PageFacts = { [Name in FactName]?: FactValue<Name> };

/** The names of the facts that pass `test`, in the order of the table. */
export function factsWhere(test: (spec: FactSpec) => unknown): FactName[] {
  return (Object.keys(FACTS) as FactName[]).filter((name) => test(FACTS[name]));
}
