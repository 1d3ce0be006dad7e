import type { PageFacts } from "./facts.js";
import type { LinkList } from "./links.js";

export const STATES = ["pending", "ok", "redirect", "broken", "blocked", "skipped"] as const;
export type State = (typeof STATES)[number];

export const REASONS = [
  // ok
  "too-large",
  // broken, and `http` for blocked too
  "http",
  "dns",
  "refused",
  "tls",
  "timeout",
  "reset",
  "protocol",
  "encoding",
  "redirect-loop",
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

/** One node of the link graph: a line of `--format jsonl`. */
export interface NodeRecord {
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
  /** With the option `extract`, the fields of an HTML page. A field is null if its selector matches nothing. */
  fields?: Record<string, string | null>;
  /** With a `source`, the message of the error that made the node `broken`. */
  message?: string;
}

/** Encodes a reason for a packed array, as its index in `REASONS` plus one. No reason is 0. */
export function codeOfReason(reason: Reason | undefined): number {
  return reason === undefined ? 0 : REASONS.indexOf(reason) + 1;
}
