import { type CrawlPair, doubtOfAbsent } from "../model/absence.js";
import { NO_PATH } from "../model/clicks.js";
import type { SiteModel } from "../model/index.js";
import { Baseline, type BaselineEntry, entryOf } from "./baseline.js";
import { faultsOf } from "./faults.js";
import { FindingList } from "./finding-list.js";
import type { Report } from "./report.js";
import type { AppliedRule, Finding } from "./rule.js";
import { type FindingRecord, SEVERITIES, type Severity } from "./types.js";

/**
 * A finding of the earlier audit is `unknown` if the later one did not read or judge what would show that it is fixed.
 * One of the later audit is `unjudged` if the earlier one could not apply its rule.
 */
export const FINDING_CHANGES = ["new", "fixed", "remaining", "unknown", "unjudged"] as const;
export type FindingChangeKind = (typeof FINDING_CHANGES)[number];

/** One line of `sitetrie diff --findings --format jsonl`. A `fixed` or `unknown` finding is that of the earlier audit. */
export type FindingChange = { change: FindingChangeKind } & FindingRecord;

/** How many findings of one rule changed in each way. */
export type RuleChanges = { rule: string; severity: Severity } & Record<FindingChangeKind, number>;

/** Some findings of one of the two audits. */
export interface FindingPart {
  readonly report: Report;
  readonly findings: FindingList;
}

/** Compares the findings of two audits, each of which is the baseline of the other. */
export class FindingDiff {
  readonly parts: Readonly<Record<FindingChangeKind, FindingPart>>;
  /** The rules that either audit has findings of, the most severe first. */
  readonly rules: RuleChanges[];

  constructor(earlier: Report, later: Report, pair: CrawlPair) {
    const partOf = (report: Report): FindingPart => ({ report, findings: new FindingList(report.rules) });
    this.parts = {
      new: partOf(later),
      fixed: partOf(earlier),
      remaining: partOf(later),
      unknown: partOf(earlier),
      unjudged: partOf(later),
    };
    const rules = new Map<string, RuleChanges>();
    for (const { name, severity } of later.rules)
      rules.set(name, { rule: name, severity, new: 0, fixed: 0, remaining: 0, unknown: 0, unjudged: 0 });
    const add = (change: FindingChangeKind, finding: Finding): void => {
      this.parts[change].findings.push(finding);
      (rules.get(finding.rule.name) as RuleChanges)[change]++;
    };
    const isInDoubt = doubtTest(earlier, later, pair);
    for (const [index, isKnown] of matches(later, earlier).entries()) {
      const finding = later.findings.get(index);
      add(isKnown ? "remaining" : lacksEvidence(earlier, finding.rule, later) ? "unjudged" : "new", finding);
    }
    for (const [index, isKnown] of matches(earlier, later).entries())
      if (!isKnown) add(isInDoubt(index) ? "unknown" : "fixed", earlier.findings.get(index));
    const found = [...rules.values()].filter((one) => FINDING_CHANGES.some((change) => one[change] > 0));
    this.rules = SEVERITIES.flatMap((severity) => found.filter((one) => one.severity === severity));
  }

  *changes(): Generator<FindingChange> {
    for (const change of FINDING_CHANGES) {
      const { report, findings } = this.parts[change];
      for (const finding of findings) yield { change, ...report.describer.record(finding) };
    }
  }
}

/** Yields the findings of each page as a baseline has them. */
function* entriesByPage({ findings, graph, files }: Report): Generator<BaselineEntry[]> {
  for (let index = 0; index < findings.length; ) {
    const { page } = findings.get(index);
    const entries: BaselineEntry[] = [];
    for (; index < findings.length && findings.get(index).page === page; index++) {
      const finding = findings.get(index);
      // A trap is the same one wherever the crawl has cut it.
      const at = finding.rule.name === "crawl-trap" ? 0 : page;
      entries.push(entryOf(graph, { ...finding, page: at }, files.pathOf(at)));
    }
    yield entries;
  }
}

/** Says of each finding of a report whether the other report has it too. */
function matches(report: Report, other: Report): boolean[] {
  const baseline = new Baseline();
  for (const entries of entriesByPage(other)) for (const entry of entries) baseline.add(entry);
  return Array.from(entriesByPage(report), baseline.matcher()).flat();
}

/** Whether the crawl knows neither what is at the URL, nor that nothing is. */
function isUnread({ graph, coverage, pages }: SiteModel, node: number): boolean {
  const end = pages.destination(node);
  // A redirect to another site is an answer, although that site is not read.
  const nodes = end < 0 || coverage.cause(end) === "external" ? [node] : [node, end];
  return nodes.some((at) => coverage.cause(at) !== undefined || graph.state(at) === "blocked");
}

/** Whether an audit lacks what a rule goes by, so that it cannot have the findings of the `other` audit. */
function lacksEvidence(report: Report, rule: AppliedRule, other: Report): boolean {
  const { graph, coverage } = report.model;
  const lacks = (option: string): boolean => Boolean(other.graph.info.options[option] && !graph.info.options[option]);
  if (rule.name.includes("sitemap")) return coverage.sitemaps !== undefined || !graph.info.finished;
  if ((rule.name === "soft-404" && lacks("probes")) || (rule.name === "script-error" && lacks("render"))) return true;
  return report.lacksFacts(rule);
}

/** Returns a test of whether an earlier finding, by its index, may only be missing because something was not read. */
function doubtTest(earlier: Report, later: Report, pair: CrawlPair): (index: number) => boolean {
  const { model, graph } = later;
  const { findings } = earlier;
  const ofAbsent = doubtOfAbsent(pair);
  const isLost = (old: number): boolean =>
    pair.after(old) < 0 ? ofAbsent(old) !== undefined : isUnread(model, pair.after(old));
  // A page also stops being a duplicate if only its twin was not read.
  const { ids } = faultsOf(earlier);
  const withLostTwin = new Set(
    ids.filter((_, at) => findings.ruleAt(at).name.startsWith("duplicate-") && isLost(findings.get(at).page)),
  );
  return (index) => {
    const { rule, page: old, target } = findings.get(index);
    if (isLost(old) || withLostTwin.has(ids[index]) || lacksEvidence(later, rule, earlier)) return true;
    const page = pair.after(old);
    if (page < 0) return false;
    // A noindex only hides a page's faults, but a canonical to its twin is the remedy for a duplicate.
    const isMerged = rule.name.startsWith("duplicate-") && model.pages.namesOtherPage(page);
    if (model.pages.role(page) === "page" && !later.applies(rule, page)) return !isMerged;
    if (rule.name === "orphan") return model.pages.isIndexable(page) && model.clicks.depths[page] === NO_PATH;
    const link = target < 0 ? -1 : pair.after(target);
    return link >= 0 && isUnread(model, link) && !isUnread(earlier.model, target) && graph.links(page).includes(link);
  };
}
