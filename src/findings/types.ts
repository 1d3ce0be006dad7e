// The findings and the summary of a check or an audit, as a program gets them.

import type { Reason } from "../core/records.js";
import type { Gap } from "../model/coverage.js";

/** The most severe comes first. */
export const SEVERITIES = ["error", "warning", "notice"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** What can be wrong with a link. A check calls its rules by these names. */
export const PROBLEMS = ["broken", "fragment", "blocked", "moved", "suspect"] as const;
export type Problem = (typeof PROBLEMS)[number];

/** A place in a source file. The path is relative to the working directory, and the numbers count from 1. */
export interface SourcePosition {
  file: string;
  line: number;
  column: number;
}

/** One thing that a rule found: a line of `jsonl`. */
export interface FindingRecord {
  /** What is wrong with the link. For a finding that is about no bad link, it is the same as `rule`. */
  problem: string;
  rule: string;
  severity: Severity;
  /** What the finding is about, apart from the page: a link's target without its fragment, a canonical or an alternate. */
  url?: string;
  /** The missing fragment, without the `#`. */
  fragment?: string;
  status?: number;
  reason?: Reason;
  /**
   * Where the link's redirects end. The status, reason and fragment are about that URL. For `moved` it is the new
   * address, where the permanent redirects end, and the status is that of the first.
   */
  redirect?: string;
  /** The page or stylesheet to edit. In a check it is null when a start URL or an orphan is itself bad. */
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
  /** The page is an orphan. */
  orphan?: true;
  /** The URL or `#fragment` that was likely meant. */
  suggestion?: string;
  /** What is wrong, in a few words. A check only has it where the other fields do not say. */
  note?: string;
}

/** The URLs that are left out on purpose, and so make no report incomplete. In a check, `robots` is a gap instead. */
export type Unchecked = "external" | "excluded" | "private" | "trap" | "logout" | "action" | "template" | "robots";

/** The counts of findings leave out those that were ignored, accepted or known. */
export interface ReportSummary<Name extends string = string> extends Record<Problem, number> {
  /** `failed`: there is a finding that fails the command. `incomplete`: there is none, but there are gaps. */
  verdict: "clean" | "failed" | "incomplete";
  /** The number of pages, and of those that a search engine may index. */
  pages: number;
  indexable: number;
  /** The number of link occurrences in the files that were read. */
  links: number;
  severities: Record<Severity, number>;
  rules: Record<Name, number>;
  /** Findings dropped by `ignore` and `accept`. */
  ignored: number;
  /** The number of findings that are in the baseline, and of baseline entries that were not found again. */
  known: number;
  mended: number;
  orphans: number;
  /** The number of URLs, but for `template` that of link occurrences. */
  unchecked: Partial<Record<Unchecked, number>>;
  gaps: Gap[];
  /** The `baseUrl` that the folder seems to be built for, if the command ran with another or with none. */
  baseUrl?: string;
}
