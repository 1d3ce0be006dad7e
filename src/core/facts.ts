import type { Unreadable } from "./documents.js";

/** How a fact is represented in a program. A `json` fact stays text until a reader needs it, because it can be long. */
interface FactValues {
  text: string;
  flag: true;
  number: number;
  json: string;
  bytes: Uint8Array;
}

export interface FactSpec {
  readonly type: keyof FactValues;
  /** Its column in the `outcomes` table. A fact without a column is not stored there. */
  readonly column?: string;
  /** The format version of the crawl file that added the column (default: 1). */
  readonly since?: number;
  /** Only a crawl with the option `facts` has it. */
  readonly optional?: true;
  /** The value may differ although the page has not changed, so a refresh does not compare it for equality. */
  readonly volatile?: true;
  /** The header that may give the fact, as the body may too. A 304 that has this header updates the fact. */
  readonly header?: string;
}

/**
 * Every fact about a page is declared here, and has one extractor in `extract/extractors`. Worker threads, the cluster,
 * the renderer, refresh and the crawl file all work from this table. `model/columns.ts` describes those that records show.
 */
export const FACTS = {
  title: { type: "text", column: "title" },
  /** The normalized URL of the first `<link rel="canonical">` in the head, or else of a `Link` header with that relation. */
  canonical: { type: "text", column: "canonical", header: "link" },
  noindex: { type: "flag", column: "noindex", header: "x-robots-tag" },
  etag: { type: "text", column: "etag", volatile: true },
  lastModified: { type: "text", column: "last_modified", volatile: true },
  /** A `PageDetail`. Only a check extracts it. */
  detail: { type: "json", column: "detail" },
  fields: { type: "json", column: "fields", since: 2 },
  /** The character encoding of the body. It is only extracted when bodies are kept or handed over. */
  encoding: { type: "text", column: "encoding", since: 2 },
  /** Beside an `encoding`, a hash of the body. Without one, a shorter hash of the text of a page that has no validators. */
  digest: { type: "text", column: "digest", since: 2, volatile: true },
  /** A `PageChange`. It depends on the earlier crawl, so a sink of the refresh sets it instead of an extractor. */
  change: { type: "text", column: "change", since: 2, volatile: true },
  message: { type: "text", column: "message", since: 2, volatile: true },
  /** The page only forwards to another, by a refresh without delay. */
  forwards: { type: "flag", column: "forwards", since: 3, header: "refresh" },
  description: { type: "text", column: "description", since: 3, optional: true },
  h1: { type: "text", column: "h1", since: 3, optional: true },
  h1Count: { type: "number", column: "h1_count", since: 3, optional: true },
  lang: { type: "text", column: "lang", since: 3, optional: true },
  /** The `Alternate`s of the page, from its elements and its `Link` headers. */
  hreflang: { type: "json", column: "hreflang", since: 3, optional: true, header: "link" },
  /** The robots directives that apply to every crawler, in lower case and joined by ", ". */
  robots: { type: "text", column: "robots", since: 3, optional: true, header: "x-robots-tag" },
  words: { type: "number", column: "words", since: 3, optional: true },
  size: { type: "number", column: "size", since: 3, optional: true },
  contentHash: { type: "text", column: "content_hash", since: 3, optional: true },
  /** A `Sketch` of the main text. */
  sketch: { type: "bytes", column: "sketch", since: 3, optional: true },
  missingAlt: { type: "number", column: "missing_alt", since: 3, optional: true },
  responseTime: { type: "number", column: "response_time", since: 3, optional: true, volatile: true },
  /** The `LinkFacts` of each of the page's links. */
  linkFacts: { type: "json", column: "link_facts", since: 3, optional: true },
  /** An `Obstacle`. Records do not show it. */
  obstacle: { type: "text", column: "obstacle", since: 4 },
  /** A `DocumentFormat`. The `content` of such a node is the HTML that was made of it, in UTF-8. */
  document: { type: "text", column: "document", since: 4 },
  /** The first value of each Open Graph property, by its name without `og:`. */
  openGraph: { type: "json", column: "open_graph", since: 4, optional: true },
  jsonLdTypes: { type: "json", column: "json_ld_types", since: 4, optional: true },
  /** What is wrong with the first JSON-LD block that cannot be used. */
  jsonLdProblem: { type: "text", column: "json_ld_problem", since: 4, optional: true },
  titleCount: { type: "number", column: "title_count", since: 4, optional: true },
  /** The canonicals in the head and the headers, if they differ. */
  canonicals: { type: "json", column: "canonicals", since: 4, optional: true },
  /** The first URL of an alternate that lacks its scheme, as written. */
  relativeAlternate: { type: "text", column: "relative_alternate", since: 4, optional: true },
  /** Which of `SECURITY_HEADERS`, "compressed" and "cacheable" apply to the response, joined by spaces. */
  delivery: { type: "text", column: "delivery", since: 4, optional: true, volatile: true },
  /** For a body without a `size`: its `Content-Length`, or else as many bytes as were read. */
  contentLength: { type: "number", column: "content_length", since: 4, optional: true, volatile: true },
  /** The first uncaught error of a rendered page. The renderer sets it instead of an extractor. */
  scriptError: { type: "text", column: "script_error", since: 4, optional: true, volatile: true },
  /** What the rule against traps knows of a page, in the bits that `families.ts` describes. Records do not show it. */
  fingerprint: { type: "number", column: "fingerprint", since: 4, volatile: true },
  /** The `Item` of each match of `each`. Such a crawl has no `fields`. */
  rows: { type: "json", column: "items", since: 4 },
  /** A limit left out a part of `fields` or `rows`. */
  fieldsCut: { type: "flag", column: "fields_cut", since: 4 },
  /** The body of an HTML page, in gzip. It is large, so it has a table of its own, which `graph.content` reads. */
  content: { type: "bytes" },
  /** With a login, the URLs of the links whose markup shows an action. The account guard takes it out of the record. */
  actionLinks: { type: "json" },
  /** The response is a redirect that sets a cookie. */
  setsCookie: { type: "flag" },
  /** The `SetCookie`s of the response, as JSON. The cookie middleware sets this fact and the next. */
  cookies: { type: "text" },
  /** Where the URL redirected to before a cookie was set. Only a retry may have seen that. */
  formerTarget: { type: "text" },
  /** The path and query of a redirect's `Location`, if normalization changes them. */
  locationPath: { type: "text" },
  /** The fragment of a redirect's `Location`, with its `#`. */
  locationFragment: { type: "text" },
  /** For a 304, the names of the facts whose `header` it has, joined by spaces. */
  restated: { type: "text" },
  /** The response is a bot challenge. The value is the name of the service that sent it. */
  challenge: { type: "text" },
} as const satisfies Record<string, FactSpec>;

/** A version of a page in another language. `lang` is as written, and `url` is normalized if it is valid. */
export interface Alternate {
  readonly lang: string;
  readonly url: string;
}

export const MAX_ALTERNATES = 1000;

export const SECURITY_HEADERS = [
  "Strict-Transport-Security",
  "Content-Security-Policy",
  "X-Content-Type-Options",
] as const;

export const isFullUrl = (href: string): boolean => /^\s*[a-z][a-z\d+.-]*:/i.test(href);

export const alternatesOf = ({ hreflang }: PageFacts): Alternate[] => JSON.parse(hreflang ?? "[]");

/** The stored form of a `RecordLink`. */
export type LinkFacts = readonly [element: string, rel: string, text: string];

/** The result is in the order of the page's links. It is empty without the option `facts`. */
export const linkFactsOf = ({ linkFacts }: PageFacts): LinkFacts[] => JSON.parse(linkFacts ?? "[]");

/** Whether a reader reaches the target of such an element: by a click, in a frame, or by being forwarded. */
export const isNavigation = (element: string): boolean => /^(a|area|frame|iframe|refresh)$/.test(element);

/** How the content of a page compares with that in the crawl before a refresh. */
export type PageChange = "new" | "changed" | "unchanged";

/**
 * Why a response may not show the page.
 * - `challenge`: a bot challenge came in its place.
 * - `scripts`: the page has scripts and no link to click, and it was not rendered.
 * - `data`: the page was rendered, and a script or data that it needs did not load.
 * - `growing`: the page was rendered, and was still growing when its time ran out.
 * - `login`: the crawl was given a login, and the page asks for one.
 * - `syntax`: the file is not valid MDX, and was read as Markdown.
 * - `Unreadable`: the text of a document is missing.
 * - `robots`: robots.txt keeps us out but lets a search engine in, or it could not be read.
 */
export type Obstacle =
  Unreadable | "challenge" | "scripts" | "data" | "growing" | "login" | "robots" | "syntax" | "unlisted";

export type FactName = keyof typeof FACTS;
export type FactValue<Name extends FactName> = FactValues[(typeof FACTS)[Name]["type"]];
export type PageFacts = { [Name in FactName]?: FactValue<Name> };

/** The names of the facts that pass `test`, in the order of the table. */
export function factsWhere(test: (spec: FactSpec) => unknown): FactName[] {
  return (Object.keys(FACTS) as FactName[]).filter((name) => test(FACTS[name]));
}
