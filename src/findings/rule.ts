import type { Graph } from "../core/graph.js";
import type { SiteModel } from "../model/index.js";
import type { Link, Page } from "./page.js";
import type { FindingRecord, Problem, Severity } from "./types.js";
import type { WordingReader } from "./wording.js";

/** What reports say about one kind of finding. */
export interface RuleText {
  readonly title: string;
  readonly reason: string;
  readonly remedy: string;
}

/** `Site` is what the rule's set knows about the site as a whole. */
export interface Rule<Site = unknown> extends RuleText {
  readonly name: string;
  /** What is wrong with the link, if the rule is about bad links. A baseline matches such findings by it. */
  readonly problem?: Problem;
  readonly severity: Severity;
  /** Without this, the rule only judges the pages that a search engine may index. */
  readonly everyUrl?: true;
  /** The rule judges response times. Those differ from run to run, so it needs the option `responseTime`. */
  readonly timed?: true;
  /** What is to be edited, if it is not the page that the finding is recorded under. */
  readonly place?: "the sitemap" | "the whole site";
  /** Returns the page's findings. A string is the note of a single one. */
  check(page: Page, site: Site): readonly Partial<Finding>[] | string | false | undefined;
  /** Returns a further sentence for the remedy that only holds for this site, or "". */
  advise?(site: Site): string;
  /** Looks up what is too costly to know of every finding. The result must not depend on the finding's page. */
  explain?(finding: Finding, site: Site): Explanation;
  /** Returns the origin of the target, if all links to that origin are one fault. */
  faultOrigin?(finding: Finding, site: Site): string | undefined;
}

export interface Explanation
  extends Pick<FindingRecord, "fragment" | "status" | "reason" | "redirect" | "suggestion" | "note"> {
  /** What is wrong, in a few words. */
  readonly cause: string;
}

/** A check and an audit are two sets of rules. */
export interface RuleSet<Site = unknown> {
  readonly command: "check" | "audit";
  readonly rules: readonly Rule<Site>[];
  /** The fields of a record in the order of the CSV columns. `a_b` is the field `b` of the object in `a`. */
  readonly columns: readonly string[];
  /** Indexes the site for the rules. It yields regularly, so that the caller can let the event loop run. */
  load(model: SiteModel, wording: WordingReader, rules: readonly Rule[]): Generator<void, Site>;
  /** Whether the rules without `everyUrl` judge the node. */
  judges?(node: number, site: Site): boolean;
  /** Whether the crawl is too old to have the facts that a rule goes by. */
  lacksFacts?(rule: Rule, site: Site): boolean;
  /** Whether the rules with `everyUrl` judge a node although it was not requested. */
  judgesUnvisited?(node: number, site: Site): boolean;
  /** What the reader must know about how these rules were applied. */
  notes?(site: Site, rules: readonly Rule[]): Iterable<string>;
}

/** A rule in one report. */
export interface AppliedRule extends Rule {
  /** What the command calls the rule: a check by its problem, and an audit by its name. */
  readonly id: string;
  readonly fails: boolean;
  remedy: string;
  count: number;
}

/**
 * One thing that a rule found, in node numbers. If it is about the page alone, `target` is -1. `fragment` is the one
 * that is missing, or for `moved` that of the new address.
 */
export interface Finding extends Link {
  readonly rule: AppliedRule;
  readonly page: number;
  /** The node where the target's redirects end, or ENDLESS_REDIRECTS. */
  readonly end: number;
  /** What is wrong. Reports put the findings with the same note and target together. */
  readonly note?: string;
}

/** Stands for the end of a redirect chain that loops or is too long. */
export const ENDLESS_REDIRECTS = -1;

/** The status and the reason of a bad link, which `accept` filters by. */
export function outcomeOf(
  graph: Graph,
  problem: Problem | undefined,
  { target, end }: Pick<Finding, "target" | "end">,
): Pick<FindingRecord, "status" | "reason"> {
  if (problem === "moved") return { status: graph.status(target) };
  if (problem !== "broken" && problem !== "blocked") return {};
  if (end === ENDLESS_REDIRECTS) return { reason: "redirect-loop" };
  const status = graph.status(end);
  return { ...(status !== undefined && { status }), reason: graph.reason(end) };
}

/** Reports list each gap under this rule. */
export const INCOMPLETE: RuleText = {
  title: "Incomplete check",
  reason: "A part of the site was not checked, so it may have problems that are not reported.",
  remedy: "Remove the cause that the message names, such as a limit, and run the check again.",
};
