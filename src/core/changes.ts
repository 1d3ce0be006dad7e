import type { Reason, State } from "./records.js";

/** How a URL can change between two crawls, in the order in which a report lists the changes. */
export const CHANGE_KINDS = ["broken", "blocked", "removed", "added", "redirected", "mended", "moved"] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** The state of a URL in one of the two crawls. */
export interface ChangeSide {
  state: State;
  status?: number;
  reason?: Reason;
  /** The fewest clicks from a start URL, whatever the order of the crawl. */
  depth: number;
  orphan?: true;
  /** The target of a redirect. */
  target?: string;
}

/** One line of `sitetrie diff --format jsonl`. Each URL has at most one. */
export interface Change {
  change: ChangeKind;
  /** The URL as the later crawl spells it, if that crawl has it. */
  url: string;
  /** A side is null when its crawl found no link to the URL. */
  before: ChangeSide | null;
  after: ChangeSide | null;
  /** For `broken`: the pages that link to it, directly or through redirects, in visiting order. */
  linkedFrom?: string[];
}
