import { guessBaseUrl } from "../check/base-url-hint.js";
import { outcomeOf } from "../check/describe.js";
import { findGaps } from "../check/gaps.js";
import { PageFiles } from "../check/page-files.js";
import type { FindingFilters } from "../check/report.js";
import type { Gap } from "../check/types.js";
import { RULE_NAMES, type RuleName, SEVERITIES, type Severity } from "../core/audit-rules.js";
import { type Graph, isOwnHtml, isVisited } from "../core/graph.js";
import { wordingAt } from "../core/page-detail.js";
import { matchAny } from "../url/glob.js";
import { runToEnd, zeroCounts } from "../util/collections.js";
import { type HitGroup, HitList, type PageHit } from "./hits.js";
import { Page } from "./page.js";
import { RULES } from "./rules.js";
import { SiteIndex } from "./site.js";
import type { AuditFinding, AuditSummary } from "./types.js";

export interface AuditFilters extends Pick<FindingFilters, "ignore" | "accept" | "baseline"> {
  readonly skipRule?: readonly RuleName[];
  /** A severity stands for its own rules and for all that are more severe. */
  readonly failOn?: readonly (RuleName | Severity)[];
}

interface Result {
  readonly summary: AuditSummary;
  readonly site: SiteIndex;
  readonly hits: HitList;
}

const NODES_PER_STEP = 500;

/** Applies the rules to a graph that has facts. */
export class AuditReport {
  readonly graph: Graph;
  readonly #filters: AuditFilters;
  readonly #isIgnored: (url: string) => boolean;
  readonly #files: PageFiles;
  #result: Result | undefined;
  /** The last page that was read, because the findings of a page are consecutive. */
  #page: Page | undefined;

  constructor(graph: Graph, filters: AuditFilters) {
    this.graph = graph;
    this.#filters = filters;
    this.#files = new PageFiles(graph);
    this.#isIgnored = matchAny(filters.ignore ?? []);
  }

  get summary(): AuditSummary {
    return this.#run().summary;
  }

  get site(): SiteIndex {
    return this.#run().site;
  }

  applies(rule: RuleName): boolean {
    return !this.#filters.skipRule?.includes(rule);
  }

  fails(rule: RuleName): boolean {
    const { failOn = ["error"] } = this.#filters;
    return (
      failOn.includes(rule) ||
      SEVERITIES.slice(SEVERITIES.indexOf(RULES[rule].severity)).some((one) => failOn.includes(one))
    );
  }

  /** Runs the audit. It yields regularly, so that the caller can let the event loop run. */
  *prepare(): Generator<void, Result> {
    if (this.#result) return this.#result;
    const { graph } = this;
    const { baseline } = this.#filters;
    let pages = 0;
    for (let node = 0; node < graph.size; node++) {
      if (isOwnHtml(graph, node)) pages++;
    }
    // robots.txt closes its pages to search engines too, so the audit is complete without them.
    const gapsOf = (isIgnored: (url: string) => boolean): Gap[] =>
      findGaps(graph, pages, isIgnored).gaps.filter(({ reason }) => reason !== "robots");
    const gaps = gapsOf(this.#isIgnored);
    const site = new SiteIndex(
      graph,
      gapsOf(() => false).some(({ reason }) => reason !== "sitemap"),
    );
    yield* site.load();

    const rules = RULE_NAMES.filter((name) => this.applies(name));
    const counts = { ignored: 0, known: 0, severities: zeroCounts(SEVERITIES), rules: zeroCounts(RULE_NAMES) };
    const hits = new HitList();
    const match = baseline?.matcher();
    for (let node = 0; node < graph.size; node++) {
      if (node % NODES_PER_STEP === 0) yield;
      if (!isVisited(graph, node) || site.role(node) === "alias") continue;
      const found = this.#judge(this.#pageOf(node), site, rules);
      const kept = found.filter((hit) => !this.#isDropped(hit, site));
      counts.ignored += found.length - kept.length;
      const known = match?.(
        kept.map((hit) => this.describe(hit)).map((one) => ({ url: one.page, ...one, problem: one.rule })),
      );
      for (const hit of kept.filter((_, at) => !known?.[at])) {
        hits.push(hit);
        counts.rules[hit.rule]++;
        counts.severities[RULES[hit.rule].severity]++;
      }
      counts.known += known?.filter(Boolean).length ?? 0;
    }

    const failed = RULE_NAMES.some((name) => counts.rules[name] > 0 && this.fails(name));
    const verdict = failed ? "failed" : gaps.length > 0 ? "incomplete" : "clean";
    const mended = gaps.length > 0 ? 0 : (baseline?.size ?? 0) - counts.known;
    const baseUrl = guessBaseUrl(graph);
    const extent = { pages: pages - site.counts.alias, indexable: site.counts.indexable };
    this.#result = {
      summary: { verdict, ...extent, ...counts, mended, gaps, ...(baseUrl && { baseUrl }) },
      site,
      hits,
    };
    return this.#result;
  }

  /** The hits by page, in the order of the records, and then by rule. */
  hits(): Iterable<PageHit> {
    return this.#run().hits;
  }

  groups(rule: RuleName, maxHits: number): Iterable<HitGroup> {
    const { hits, site } = this.#run();
    return hits.groups(rule, site.ranks, maxHits);
  }

  describe({ rule, page: node, note, target, occurrence }: PageHit): AuditFinding {
    const { graph } = this;
    const file = this.fileOf(node);
    const finding: AuditFinding = {
      rule,
      severity: RULES[rule].severity,
      page: graph.url(node),
      note,
      ...(target !== undefined && { url: graph.url(target) }),
      ...(file !== undefined && { file }),
    };
    if (occurrence === undefined || occurrence < 0) return finding;
    const { detail } = this.#pageOf(node);
    const [line, column] = detail.places.slice(4 * occurrence + 1, 4 * occurrence + 3);
    return { ...finding, line, column, ...wordingAt(detail, occurrence) };
  }

  fileOf(node: number): string | undefined {
    return this.#files.pathOf(node);
  }

  #pageOf(node: number): Page {
    if (this.#page?.node !== node) this.#page = new Page(this.graph, node);
    return this.#page;
  }

  #judge(page: Page, site: SiteIndex, rules: readonly RuleName[]): PageHit[] {
    const isIndexable = site.role(page.node) === "indexable";
    return rules.flatMap((rule) => {
      const found = (isIndexable || RULES[rule].everyUrl) && RULES[rule].judge(page, site);
      if (!found) return [];
      return (typeof found === "string" ? [{ note: found }] : found).map((hit) => ({ ...hit, rule, page: page.node }));
    });
  }

  /** `ignore` applies to the page, the target and the end of its redirects, and `accept` to whatever is broken. */
  #isDropped({ rule, page, target = page }: PageHit, { targets }: SiteIndex): boolean {
    const { graph } = this;
    const { ignore = [], accept = [] } = this.#filters;
    if (ignore.length + accept.length === 0) return false;
    const end = targets.end(target);
    if ([page, target, end].some((node) => node >= 0 && this.#isIgnored(graph.url(node)))) return true;
    const { status, reason } = outcomeOf(graph, { problem: "broken", target, end });
    return rule.startsWith("broken-") && accept.some((one) => one === status || one === reason);
  }

  #run(): Result {
    return runToEnd(this.prepare());
  }
}
