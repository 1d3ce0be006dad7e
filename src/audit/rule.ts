import type { RuleText } from "../check/rules.js";
import type { Severity } from "../core/audit-rules.js";
import type { Page } from "./page.js";
import type { SiteIndex } from "./site.js";

/** One thing that a rule found on a page. */
export interface Hit {
  /** What is wrong. Reports put the hits with the same note and target together. */
  readonly note: string;
  /** The node that it is about, apart from the page, and the page's link to that node. */
  readonly target?: number;
  readonly occurrence?: number;
}

/** A string is the note of a single hit. */
export type Judge = (page: Page, site: SiteIndex) => readonly Hit[] | string | false | undefined;

export interface AuditRule extends RuleText {
  readonly severity: Severity;
  /** Without this, the rule only judges the HTML pages that a search engine may index. */
  readonly everyUrl?: true;
  readonly judge: Judge;
}
