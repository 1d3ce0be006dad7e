import type { Reason, State } from "../core/records.js";

/** How a URL can change between two crawls, in the order in which a report lists the changes. */
export const CHANGE_KINDS = [
  "broken",
  "blocked",
  "deindexed",
  "removed",
  "added",
  "redirected",
  "mended",
  "moved",
  "changed",
] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** The parts of a page that `changed` compares. */
export type ChangedPart = "title" | "description" | "h1" | "content";

/** The facts that a change is about. One that the page lacks is null, and one that is beside the point is absent. */
export interface ChangeFacts {
  noindex?: boolean;
  canonical?: string | null;
  title?: string | null;
  description?: string | null;
  h1?: string | null;
  contentHash?: string | null;
  /** The number of words, if the content has changed. */
  words?: number;
}

/** The state of a URL in one of the two crawls. */
export interface ChangeSide extends ChangeFacts {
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
  /** For `deindexed`: the page is now `noindex`, or now names another URL as its canonical. */
  cause?: "noindex" | "canonical";
  /** The parts that differ, for `changed` and for a page that is also `deindexed` or `moved`. */
  changed?: ChangedPart[];
  /** The other kinds that apply to the URL. `deindexed` goes before `moved`, and both go before `changed`. */
  also?: ChangeKind[];
  /** For `broken`: the pages that link to it, directly or through redirects, in visiting order. */
  linkedFrom?: string[];
}
