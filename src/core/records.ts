import type { Alternate, PageFacts } from "./facts.js";
import type { LinkList } from "./links.js";

export const STATES = ["pending", "ok", "redirect", "broken", "blocked", "skipped"] as const;
export type State = (typeof STATES)[number];

/** The reasons for which a link gets no usable response. */
export const FAILURES = ["dns", "refused", "tls", "timeout", "reset", "protocol", "encoding", "redirect-loop"] as const;

export const REASONS = [
  // ok
  "too-large",
  // broken, and `http` for blocked too
  "http",
  ...FAILURES,
  "source",
  "render",
  // skipped
  "external",
  "scheme",
  "invalid",
  "robots",
  "excluded",
  "depth",
  "limit",
  "trap",
  "private",
  "hint",
  "logout",
] as const;
export type Reason = (typeof REASONS)[number];

/** What a crawl keeps of one visit. */
export interface PageRecord {
  state: Exclude<State, "pending">;
  reason?: Reason;
  status?: number;
  /** The media type, without parameters. */
  type?: string;
  /** For a redirect, this is its target alone. */
  links: LinkList;
  facts: PageFacts;
}

/** What a record says about a page. The facts from `description` on need the option `facts`. */
export interface RecordFacts {
  /** With the option `extract`, the fields of an HTML page. A field is null if its selector matches nothing. */
  fields?: Record<string, string | null>;
  /** With a `source`, the message of the error that made the node `broken`. */
  message?: string;
  title?: string;
  /** The normalized URL that the page names as its canonical. */
  canonical?: string;
  /** A robots `meta` element or an `X-Robots-Tag` header keeps the page out of search engines. */
  noindex?: true;
  /** For a redirect, the last URL of its chain. `onNode` lacks it if an external link redirects back to the site. */
  finalUrl?: string;
  description?: string;
  /** The text of the first `h1`. */
  h1?: string;
  h1Count?: number;
  /** The `lang` attribute of the root element. */
  lang?: string;
  /** The versions of the page in other languages. */
  hreflang?: Alternate[];
  /** The robots directives that apply to every crawler, as in "noindex, nofollow". */
  robots?: string;
  /** The number of words in the main text. */
  words?: number;
  /** The size of the body in bytes, after decompression. */
  size?: number;
  /** It is equal for pages whose main text has the same words. */
  contentHash?: string;
  /** 64 bits in hex, of which few differ between near copies, and about half between unrelated pages. */
  similarityHash?: string;
  /** The number of images without an `alt` attribute. */
  missingAlt?: number;
  /** The PageRank over the links that a reader can click. The ranks of a site add up to 1. `onNode` lacks it. */
  pageRank?: number;
  /** The milliseconds until the head of the response. It needs the option `responseTime`, and `onNode` lacks it. */
  responseTime?: number;
}

/** How a page links to a target. Of several occurrences, the first that can be clicked counts, or else the first. */
export interface RecordLink {
  element: string;
  rel: string;
  text: string;
}

/** One node of the link graph: a line of `--format jsonl`. */
export interface NodeRecord extends RecordFacts {
  url: string;
  /** The page that first discovered the URL. It is null for a start URL and for an orphan. */
  parent: string | null;
  /** Clicks from a start URL. A redirect is not a click. */
  depth: number;
  state: State;
  status?: number;
  reason?: Reason;
  /** The media type, without parameters. */
  type?: string;
  /** No link leads here: the URL is known from a sitemap or a folder listing alone. */
  orphan?: true;
  /** The URL is out of scope, and was requested only because of the option `external`. */
  external?: true;
  /** Distinct targets in document order, without the page itself. For a redirect, its target. */
  links: string[];
  /** With the option `facts`, an entry for each of `links`, in the same order. A redirect has none. */
  linkFacts?: RecordLink[];
}

/** Encodes a reason for a packed array, as its index in `REASONS` plus one. No reason is 0. */
export function codeOfReason(reason: Reason | undefined): number {
  return reason === undefined ? 0 : REASONS.indexOf(reason) + 1;
}
