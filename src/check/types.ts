import type { Problem } from "../core/problems.js";
import type { Reason } from "../core/records.js";

export type { Problem };

/** A place in a source file. The path is relative to the working directory, and the numbers count from 1. */
export interface SourcePosition {
  file: string;
  line: number;
  column: number;
}

/** One occurrence of a bad link: a line of `check --format jsonl`. */
export interface Finding {
  problem: Problem;
  /** The link's target, without its fragment. For the reason `invalid`, its text. */
  url: string;
  /** The missing fragment, without the `#`. */
  fragment?: string;
  status?: number;
  reason?: Reason;
  /**
   * Where the link's redirects end. The status, reason and fragment are about that URL. For `moved` it is the new
   * address, where the permanent redirects end, and the status is that of the first.
   */
  redirect?: string;
  /** The page or stylesheet that contains the link. It is null when a start URL or an orphan is itself bad. */
  page: string | null;
  /** In a folder crawl: the page's file, relative to the working directory. */
  file?: string;
  /** The position of the element, counted from 1, in characters. It is absent for a link from a header. */
  line?: number;
  column?: number;
  /** The link's target as the page writes it, and the link's text. They are absent when no element holds the link. */
  href?: string;
  text?: string;
  /** With the option `source`: where the link was written, if that is certain. */
  source?: SourcePosition;
  /** No link leads to the page. */
  orphan?: true;
  /** The URL or `#fragment` that was likely meant. */
  suggestion?: string;
  /** More detail about the cause. */
  note?: string;
}

/** A part of the site that the check did not cover. */
export interface Gap {
  reason: "limit" | "depth" | "robots" | "too-large" | "unfinished" | "login" | "sitemap" | "no-pages";
  /** How many URLs it concerns, and the first of them. */
  count: number;
  url: string;
  /** For `login`, the login page that they redirect to, unless they return 401 or 403. */
  redirect?: string;
}

export interface CheckSummary {
  /** `failed`: there is a finding that fails the check. `incomplete`: there is none, but there are gaps. */
  verdict: "clean" | "failed" | "incomplete";
  /** The number of pages and stylesheets that were read, and the number of link occurrences in them. */
  pages: number;
  links: number;
  /** Findings by problem, without those that were ignored, accepted or known. */
  broken: number;
  fragment: number;
  blocked: number;
  moved: number;
  suspect: number;
  /** Findings dropped by `ignore` and `accept`. */
  ignored: number;
  /** The number of findings that are in the baseline, and of baseline entries that were not found again. */
  known: number;
  mended: number;
  orphans: number;
  /** URLs that were not requested and do not make the check incomplete, by reason. */
  unchecked: Partial<Record<"external" | "excluded" | "private" | "trap" | "logout" | "action" | "template", number>>;
  gaps: Gap[];
  /** The `baseUrl` that the folder seems to be built for, if the check ran with another or with none. */
  baseUrl?: string;
}

/** The internal form of a `Finding`, with node numbers in place of URLs. */
export interface Fault {
  readonly problem: Problem;
  /** It is -1 when no page contains the link. */
  readonly page: number;
  /** The line and column are 0 when the position is unknown. */
  readonly line: number;
  readonly column: number;
  /** Which of the page's links it is, counted from 0. It is -1 when no element holds the link. */
  readonly occurrence: number;
  readonly target: number;
  /** The node where the target's redirects end, or ENDLESS_REDIRECTS. */
  readonly end: number;
  /** The missing fragment. For `moved`, the fragment that the new address has, if any. */
  readonly fragment?: string;
}

/** Stands for the end of a redirect chain that loops or is too long. */
export const ENDLESS_REDIRECTS = -1;
