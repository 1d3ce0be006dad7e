import type { PageFacts } from "./facts.js";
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
  "action",
  "template",
  // broken
  "route",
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

/** Encodes a reason for a packed array, as its index in `REASONS` plus one. No reason is 0. */
export function codeOfReason(reason: Reason | undefined): number {
  return reason === undefined ? 0 : REASONS.indexOf(reason) + 1;
}
