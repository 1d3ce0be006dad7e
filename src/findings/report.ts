import { type Graph, isVisited } from "../core/graph.js";
import { eachOccurrence, occurrenceCount } from "../core/page-detail.js";
import { endOfRedirects } from "../core/redirects.js";
import type { Cause } from "../model/coverage.js";
import { modelOf, type SiteModel } from "../model/index.js";
import { runToEnd, zeroCounts } from "../util/collections.js";
import { guessBaseUrl } from "./base-url-hint.js";
import { Describer } from "./describe.js";
import { type Filters, ignoredUrls, oncePerFile, withoutIgnored, withoutKnown } from "./filters.js";
import { FindingList } from "./finding-list.js";
import { Page } from "./page.js";
import { PageFiles } from "./page-files.js";
import type { AppliedRule, Finding, Rule, RuleSet } from "./rule.js";
import { PROBLEMS, type ReportSummary, SEVERITIES, type SourcePosition, type Unchecked } from "./types.js";
import { WordingReader } from "./wording.js";

export interface ReportOptions extends Filters {
  /** The names of the rules that are not applied. */
  readonly skipRule?: readonly string[];
  readonly responseTime?: boolean;
  /** The ids of the rules that fail. A severity stands for its own rules and for all that are more severe. */
  readonly failOn?: readonly string[];
  /** Traces a finding to the file that wrote its link. */
  readonly sourceOf?: (finding: Finding) => SourcePosition | undefined;
}

interface Result {
  readonly site: unknown;
  readonly describer: Describer;
  findings: FindingList;
  readonly checkedLinks: number;
  /** What does not change when findings are removed. */
  readonly totals: Omit<ReportSummary, "verdict" | "severities" | "rules" | (typeof PROBLEMS)[number]>;
}

const NODES_PER_STEP = 500;
const UNCHECKED: readonly Cause[] = ["external", "excluded", "private", "trap", "logout", "action"];

export const idOf = (set: RuleSet, { name, problem }: Rule): string => (set.command === "check" && problem) || name;

/** Applies a set of rules to a graph, and keeps the findings by page. Every format of a check or an audit reads one. */
export class Report {
  readonly graph: Graph;
  readonly model: SiteModel;
  readonly set: RuleSet;
  readonly rules: readonly AppliedRule[];
  readonly options: ReportOptions;
  readonly files: PageFiles;
  #result: Result | undefined;

  constructor(graph: Graph, set: RuleSet, options: ReportOptions) {
    const { failOn = ["error"] } = options;
    this.graph = graph;
    this.model = modelOf(graph);
    this.set = set;
    this.options = options;
    this.files = new PageFiles(graph);
    this.rules = set.rules.map((rule) => {
      const id = idOf(set, rule);
      const fails = [id, ...SEVERITIES.slice(SEVERITIES.indexOf(rule.severity))].some((one) => failOn.includes(one));
      return { ...rule, id, fails, count: 0, ...(!this.#active.includes(rule) && { check: () => undefined }) };
    });
  }

  get findings(): FindingList {
    return this.#run().findings;
  }

  get describer(): Describer {
    return this.#run().describer;
  }

  /** The number of link occurrences, without those whose target was left out or not reached. */
  get checkedLinks(): number {
    return this.#run().checkedLinks;
  }

  /** The rules that have findings, the most severe first. */
  get rulesWithFindings(): AppliedRule[] {
    this.#run();
    return SEVERITIES.flatMap((severity) => this.rules.filter((rule) => rule.severity === severity && rule.count > 0));
  }

  get notes(): Iterable<string> {
    return this.set.notes?.(this.#run().site, this.#active) ?? [];
  }

  get summary(): ReportSummary {
    const { totals } = this.#run();
    const [problems, severities] = [zeroCounts(PROBLEMS), zeroCounts(SEVERITIES)];
    for (const { problem, severity, count } of this.rules) {
      if (problem) problems[problem] += count;
      severities[severity] += count;
    }
    const hasFailed = this.rules.some(({ fails, count }) => fails && count > 0);
    const verdict = hasFailed ? "failed" : totals.gaps.length > 0 ? "incomplete" : "clean";
    const rules = Object.fromEntries(this.rules.map(({ name, count }) => [name, count]));
    return { verdict, ...totals, ...problems, severities, rules };
  }

  /** Whether the rule judges the node, so that the lack of a finding there means something. */
  applies(rule: Rule, node: number): boolean {
    return rule.everyUrl || this.#isJudged(node, this.#run().site);
  }

  lacksFacts(rule: Rule): boolean {
    return this.set.lacksFacts?.(rule, this.#run().site) ?? false;
  }

  /** Takes out the findings that have been fixed. */
  remove(isFixed: (finding: Finding) => boolean): void {
    const result = this.#run();
    const all = result.findings;
    result.findings = new FindingList(this.rules);
    for (const finding of all) {
      if (isFixed(finding)) finding.rule.count--;
      else result.findings.push(finding);
    }
  }

  /** Applies the rules. It yields regularly, so that the caller can let the event loop run. */
  *prepare(): Generator<void, Result> {
    if (this.#result) return this.#result;
    const { graph, model, set, options } = this;
    yield* model.load();
    const wording = new WordingReader(graph, this.files);
    const site = yield* set.load(model, wording, this.#active);
    const isAudit = set.command === "audit";
    const isJudged = (node: number): boolean => this.#isJudged(node, site);
    const once = oncePerFile(model, (node) => this.#check(new Page(graph, node), site, isJudged(node)));
    const [unignored, unknown] = [withoutIgnored(model, options, isAudit), withoutKnown(model, options)];
    const findings = new FindingList(this.rules);
    const counts = { pages: model.pages.count, indexable: 0, links: 0, ignored: 0, known: 0 };
    const unchecked = new Uint8Array(graph.size).map((_, node) =>
      Number(
        isVisited(graph, node)
          ? model.pages.errorRedirects.get(node) === "possibly"
          : model.coverage.cause(node) !== undefined,
      ),
    );
    let [uncheckedLinks, templateLinks] = [0, 0];
    for (let node = 0; node < graph.size; node++) {
      if (node % NODES_PER_STEP === 0) yield;
      if (!isVisited(graph, node) && !set.judgesUnvisited?.(node, site)) continue;
      const page = new Page(graph, node);
      if (isJudged(node)) counts.indexable++;
      if (model.pages.file(node) === node) {
        counts.links += occurrenceCount(page.detail);
        const { targets } = page;
        eachOccurrence(page.detail, (link) => {
          if (link < 0 || !unchecked[targets[link]]) return;
          uncheckedLinks++;
          if (model.coverage.cause(targets[link]) === "template") templateLinks++;
        });
      }
      const all = this.#check(page, site, isJudged(node));
      if (all.length === 0) continue;
      // The rules of a check are all about links, which are fixed from the top of a page down.
      if (!isAudit) all.sort((a, b) => a.line - b.line || a.column - b.column || a.occurrence - b.occurrence);
      this.files.note(node, page.detail);
      const distinct = once(all, page);
      const counted = unignored(distinct, page);
      const added = unknown(counted, page);
      counts.ignored += distinct.length - counted.length;
      counts.known += counted.length - added.length;
      for (const finding of added) findings.push(finding);
    }
    // Another caller may have finished while this one was paused.
    if (this.#result) return this.#result;
    for (let at = 0; at < findings.length; at++) findings.ruleAt(at).count++;
    for (const rule of this.rules)
      if (rule.count > 0 && rule.advise) rule.remedy = `${rule.remedy} ${rule.advise(site)}`.trim();
    const describer = new Describer(model, set, site, {
      findings,
      files: this.files,
      wording,
      sourceOf: options.sourceOf,
    });
    const baseUrl = guessBaseUrl(graph, findings, wording);
    this.#result = {
      site,
      findings,
      describer,
      checkedLinks: counts.links - uncheckedLinks,
      totals: { ...counts, ...this.#coverage(counts, templateLinks), ...(baseUrl && { baseUrl }) },
    };
    return this.#result;
  }

  get #active(): readonly Rule[] {
    const { skipRule, responseTime } = this.options;
    return this.set.rules.filter(({ name, timed }) => !skipRule?.includes(name) && (responseTime || !timed));
  }

  #isJudged(node: number, site: unknown): boolean {
    return this.set.judges?.(node, site) ?? this.model.pages.isIndexable(node);
  }

  #check(page: Page, site: unknown, isJudged: boolean): Finding[] {
    const findings: Finding[] = [];
    for (const rule of this.rules) {
      const found = (isJudged || rule.everyUrl) && rule.check(page, site);
      for (const one of typeof found === "string" ? [{ note: found }] : found || []) {
        const {
          target = -1,
          end = target,
          occurrence = -1,
          line = 0,
          column = 0,
          fragment,
          note,
        }: Partial<Finding> = one;
        findings.push({ rule, page: page.node, target, end, occurrence, line, column, fragment, note });
      }
    }
    return findings;
  }

  #coverage({ pages, links, known }: Record<"pages" | "links" | "known", number>, templateLinks: number) {
    const { graph, model, set, options } = this;
    const { counts } = model.coverage;
    const gaps = model.coverage.gaps(set.command, ignoredUrls(model, options));
    const isForwarded = model.pages.role(endOfRedirects(graph, 0)) === "stub";
    if (pages + gaps.length === 0 && (links === 0 || isForwarded))
      gaps.push({ reason: "no-pages", count: 0, url: graph.info.starts[0] });
    const unchecked: ReportSummary["unchecked"] = {};
    for (const cause of UNCHECKED) if (counts[cause]) unchecked[cause as Unchecked] = counts[cause];
    // Such a node is only a link's text, which may lead to another place on each page, so its occurrences are counted.
    if (templateLinks > 0) unchecked.template = templateLinks;
    if (set.command === "audit" && counts.disallowed) unchecked.robots = counts.disallowed;
    const mended = gaps.length > 0 ? 0 : (options.baseline?.size ?? 0) - known;
    return { mended, orphans: model.clicks.orphans.size, unchecked, gaps };
  }

  #run(): Result {
    return this.#result ?? runToEnd(this.prepare());
  }
}
