import type { Reason } from "../core/records.js";

/** `blocked` is a warning: a person may well get through. The other two fail a check. */
export type Problem = "broken" | "fragment" | "blocked";

/** One place that holds a bad link: a line of `check --format jsonl`. */
export interface Finding {
  problem: Problem;
  /** The link's target, without its fragment. For the reason `invalid`, its text. */
  url: string;
  /** The fragment that leads nowhere, without the `#`. */
  fragment?: string;
  status?: number;
  reason?: Reason;
  /** Where the link's redirects end. The status, reason and fragment are about that URL. */
  redirect?: string;
  /** The page or stylesheet that holds the link; null for a start URL or an orphan that is bad itself. */
  page: string | null;
  /** In a folder: the page's file, relative to the working folder. */
  file?: string;
  /** From 1, at the element; a column counts characters. Absent for a link from a header. */
  line?: number;
  column?: number;
  /** No link leads to the page. */
  orphan?: true;
  /** The URL or `#fragment` that was likely meant. */
  suggestion?: string;
  /** What else is known of the cause. */
  note?: string;
}

/** A part of the site that the check did not see. */
export interface Gap {
  reason: "limit" | "depth" | "robots" | "too-large" | "unfinished";
  /** How many URLs it concerns, and the first of them. */
  count: number;
  url: string;
}

export interface CheckSummary {
  /** `failed`: a link is broken or a fragment missing. `incomplete`: none was found, but there are gaps. */
  verdict: "clean" | "failed" | "incomplete";
  /** The pages and stylesheets that were read, and the places in them that hold a link. */
  pages: number;
  links: number;
  /** Findings by problem, without those that were ignored, accepted or known. */
  broken: number;
  fragment: number;
  blocked: number;
  /** Findings dropped by `ignore` and `accept`. */
  ignored: number;
  /** Findings that the baseline holds, and entries of the baseline that were not found again. */
  known: number;
  mended: number;
  orphans: number;
  /** URLs that were not requested and do not make the check incomplete, by reason. */
  unchecked: Partial<Record<"external" | "excluded" | "private" | "trap", number>>;
  gaps: Gap[];
}

/** A finding by node numbers. */
export interface Fault {
  readonly problem: Problem;
  /** -1 when no page holds the link. */
  readonly page: number;
  /** 0 when unknown. */
  readonly line: number;
  readonly column: number;
  readonly target: number;
  /** Where the target's redirects end, or ENDLESS. */
  readonly end: number;
  readonly fragment?: string;
}

export const ENDLESS = -1;
