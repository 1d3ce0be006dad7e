import type { Reason, State } from "./records.js";

/** What can become of a URL between two crawls, in the order of a report. */
export const CHANGE_KINDS = ["broken", "blocked", "removed", "added", "redirected", "mended", "moved"] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** A URL in one of two crawls. */
export interface ChangeSide {
  state: State;
  status?: number;
  reason?: Reason;
  /** The fewest clicks from a start URL, whatever the order of the crawl. */
  depth: number;
  orphan?: true;
  /** Where a redirect leads. */
  target?: string;
}

/** One line of `sitetrie diff --format jsonl`. A URL has one at most. */
export interface Change {
  change: ChangeKind;
  /** As the later crawl has it, if it does. */
  url: string;
  /** Null when that crawl found no link to it. */
  before: ChangeSide | null;
  after: ChangeSide | null;
  /** For `broken`: the pages that link to it, directly or through redirects, in visiting order. */
  linkedFrom?: string[];
}
