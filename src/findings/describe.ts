import { originOf } from "../core/origin.js";
import type { Wording } from "../core/page-detail.js";
import { endOfRedirects } from "../core/redirects.js";
import type { SiteModel } from "../model/index.js";
import { decoded, relativeTo } from "../url/address.js";
import { displayUrl } from "../url/display.js";
import { withoutAbsence } from "../url/mounts.js";
import { fragmentOf } from "../url/routes.js";
import { LruCache } from "../util/lru-cache.js";
import type { FindingList } from "./finding-list.js";
import type { PageFiles } from "./page-files.js";
import type { AppliedRule, Explanation, Finding, Rule, RuleSet } from "./rule.js";
import type { FindingRecord, SourcePosition } from "./types.js";
import type { WordingReader } from "./wording.js";

/** The place to edit: a file if one is known, or else the page at `url`. */
export interface Location {
  readonly url: string;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}

/** A finding in words. All text is unescaped, and may come from a site. */
export interface FindingText {
  readonly finding: Finding;
  readonly rule: AppliedRule;
  readonly record: FindingRecord;
  /** With the rule and the location's URL or file, this identifies the finding from one run to the next. */
  readonly key: string;
  /** What the finding is about, such as a link's target, what is wrong with it (or ""), and the likely fix. */
  readonly subject: string;
  readonly cause: string;
  readonly suggestion?: string;
  /** The rule's title and those three parts as one sentence. */
  readonly message: string;
  readonly location: Location;
  /** The location as a person reads it. */
  readonly position: string;
}

interface Lookups {
  readonly findings: FindingList;
  readonly files: PageFiles;
  readonly wording: WordingReader;
  readonly sourceOf: ((finding: Finding) => SourcePosition | undefined) | undefined;
}

const CACHED_EXPLANATIONS = 1000;
const MAX_READS_OF_PAGE = 2;

/** Turns findings into records and into words. */
export class Describer {
  readonly #model: SiteModel;
  readonly #isAudit: boolean;
  readonly #site: unknown;
  readonly #lookups: Lookups;
  /** An audit is of one site, so it leaves this origin out of its URLs. */
  readonly #origin: string;
  /** A bad link in a template is a finding on every page. */
  readonly #explanations = new LruCache<Explanation>(CACHED_EXPLANATIONS, () => 1);
  #inSitemaps: Set<number> | undefined;
  /** How often the wording of each page has been turned to, and the latest such page. */
  readonly #visits: Uint32Array;
  #page = -1;

  constructor(model: SiteModel, { command }: RuleSet, site: unknown, lookups: Lookups) {
    const { graph } = model;
    this.#model = model;
    this.#isAudit = command === "audit";
    this.#site = site;
    this.#lookups = lookups;
    this.#visits = new Uint32Array(graph.size);
    this.#origin = this.#isAudit && graph.size > 0 ? originOf(graph.url(Math.max(0, endOfRedirects(graph, 0)))) : "";
  }

  /** Remembers how the links of these findings are written, as is needed before their files change. */
  pin(findings: Iterable<Finding>): void {
    for (const finding of findings) if (finding.occurrence >= 0) this.#lookups.wording.pin(finding.page, finding);
  }

  /** How the finding's link is written, if an element holds it. */
  wording(finding: Finding): Wording | undefined {
    const { page, occurrence, line } = finding;
    if (line === 0) return undefined;
    // A reader that goes from fault to fault keeps coming back to a page, which may be long.
    if (page !== this.#page && this.#visits[page]++ === MAX_READS_OF_PAGE)
      this.pin(this.#lookups.findings.ofPage(page));
    this.#page = page;
    return this.#lookups.wording.of(page, occurrence, finding);
  }

  /** What is to be edited, if that is no page. A URL that is only broken in a sitemap is mended there. */
  placeOf({ rule, page, target }: Finding): Rule["place"] {
    const { graph } = this.#model;
    if (rule.place || graph.state(page) === "ok" || (target >= 0 && target !== page)) return rule.place;
    this.#inSitemaps ??= new Set(graph.inSitemaps());
    return this.#inSitemaps.has(page) ? "the sitemap" : undefined;
  }

  faultOrigin(finding: Finding): string | undefined {
    return finding.rule.faultOrigin?.(finding, this.#site);
  }

  record(finding: Finding): FindingRecord {
    const { graph, pages, clicks } = this.#model;
    const { files, sourceOf } = this.#lookups;
    const { rule, page, target, line, column } = finding;
    const { cause, suggestion, note, ...outcome } = this.#explain(finding);
    const isRead = graph.state(page) === "ok";
    const [file, source] = [isRead ? files.pathOf(page) : undefined, sourceOf?.(finding)];
    return {
      problem: rule.problem ?? rule.name,
      rule: rule.name,
      severity: rule.severity,
      ...(target >= 0 && { url: withoutAbsence(graph.url(target)) }),
      ...outcome,
      page: isRead || this.#isAudit ? graph.url(page) : null,
      ...(file !== undefined && { file }),
      ...(line > 0 && { line, column, ...this.wording(finding) }),
      ...(clicks.orphans.has(pages.originals[page]) && { orphan: true }),
      ...(suggestion !== undefined && { suggestion }),
      ...(this.#isAudit ? { note: cause } : note !== undefined && { note }),
      ...(source && { source }),
    };
  }

  text(finding: Finding): FindingText {
    const { rule } = finding;
    const record = this.record(finding);
    const { url, fragment, page, source } = record;
    const { file, line, column } = source ?? record;
    const what = this.#explain(finding).cause;
    const elsewhere = this.placeOf(finding);
    const about = url ?? (elsewhere === "the sitemap" ? this.#model.graph.url(finding.page) : undefined);
    const target = about && this.#show(about) + (fragment === undefined ? "" : `#${decoded(fragment)}`);
    const [subject, cause] = target === undefined ? [what, ""] : [target, what];
    const meant = record.suggestion && (fragment === undefined ? this.#show(record.suggestion) : record.suggestion);
    const suggestion = meant && `did you mean ${meant} ?`;
    const message = `${rule.title}${this.#isAudit ? ":" : ""} ${subject}${cause && ` (${cause})`}`;
    const position = line === undefined ? (this.#isAudit ? "" : " (in a header)") : `:${line}:${column}`;
    // All routes of an app have one file, in which a link that a script wrote has no position.
    const route = source || (line ?? 1) > 1 || (column ?? 1) > 1 ? undefined : fragmentOf(page ?? "");
    const place = route === undefined ? position : file === undefined ? "" : `#${decoded(route)}`;
    const holder = file ?? (page !== null && this.#isAudit ? this.#show(page) : page);
    return {
      ...{ finding, rule, record, subject, cause, suggestion },
      key: (url ?? "") + (this.#isAudit && fragment === undefined ? "" : `#${fragment ?? ""}`),
      message: suggestion ? `${message}; ${suggestion}` : message,
      location: { url: this.#model.graph.url(finding.page), file, line, column },
      position: elsewhere ?? (holder === null ? "no page (a start URL or an orphan)" : holder + place),
    };
  }

  #show(url: string): string {
    return displayUrl(relativeTo(this.#origin, url));
  }

  #explain(finding: Finding): Explanation {
    const { rule, target, end, fragment, note = "" } = finding;
    if (!rule.explain) return { cause: note };
    const key = `${rule.name} ${target} ${end} ${fragment}`;
    const explanation = this.#explanations.get(key) ?? rule.explain(finding, this.#site);
    this.#explanations.set(key, explanation);
    return explanation;
  }
}
