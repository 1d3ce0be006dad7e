import type { CheckSummary, Gap } from "../check/types.js";
import type { RuleName, Severity } from "../core/audit-rules.js";

/** One thing that a rule found: a line of `audit --format jsonl`. */
export interface AuditFinding {
  rule: RuleName;
  severity: Severity;
  /** The page to edit. */
  page: string;
  /** What is wrong, in a few words. */
  note: string;
  /** The URL that the finding is about, apart from the page: the target of a link, a canonical or an alternate. */
  url?: string;
  /** In a folder crawl: the page's file, relative to the working directory. */
  file?: string;
  /** For a link: its position, counted from 1 in characters, its target as written, and its text. */
  line?: number;
  column?: number;
  href?: string;
  text?: string;
}

export interface AuditSummary extends Pick<CheckSummary, "verdict" | "ignored" | "known" | "mended" | "baseUrl"> {
  /** The number of HTML pages that were read, and of those that the page rules judged. */
  pages: number;
  indexable: number;
  /** Findings by severity and by rule, without those that were ignored, accepted or known. */
  severities: Record<Severity, number>;
  rules: Record<RuleName, number>;
  gaps: Gap[];
}
