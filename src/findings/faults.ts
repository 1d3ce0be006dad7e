// A program gets every finding. A person is shown faults: the findings that one edit fixes count once.

import { withoutOrigin, withoutQuery } from "../core/origin.js";
import { UrlTable } from "../core/url-table.js";
import { schemeOf } from "../url/address.js";
import { pathOf, stemOf } from "../url/page-urls.js";
import { IntList } from "../util/int-list.js";
import type { FindingList } from "./finding-list.js";
import type { Report } from "./report.js";
import type { AppliedRule, Finding } from "./rule.js";

/** Links with different targets are one link of a template if this many pages write them alike. */
const MIN_TEMPLATE_PAGES = 5;

export interface Fault {
  readonly id: number;
  /** The number of its findings, and of the pages that they are on. A stylesheet or a sitemap is no page. */
  readonly count: number;
  readonly pages: number;
  /** How its links are written, if each has another target. */
  readonly written: string | undefined;
}

/** It is undefined for a finding that was not traced to a source file. */
export function sourceKey({ options }: Report, finding: Finding): string | undefined {
  const source = options.sourceOf?.(finding);
  return source && `${finding.rule.name} ${source.file}:${source.line}:${source.column}`;
}

/**
 * A template's `#top` and `legal.html` have another target on each page or in each folder. Its `/login?next=/a`,
 * `/history/a` and `https://old.example/a` also differ in what they say about their page, and that part becomes "…".
 */
function patternOf(href: string, page: string): string {
  if (href.includes("?")) return href.replace(/([?&][^=&#]*=)[^&#]+/g, "$1…");
  if (!schemeOf(href)) {
    const names = withoutOrigin(page).split(/[/?&=]/);
    return href.replace(/(?<=.\/)[^/]+$/, (name) => (names.includes(name) ? "…" : name));
  }
  const [link, own] = [href.replace(/\.mdx?$/, ""), pathOf(page)].map((one) => stemOf(one).replace(/\/$/, ""));
  return link.endsWith(own) ? `${link.slice(0, link.length - own.length)}/…` : href;
}

/** A page's copies, and its views under other queries that name it as their canonical, have the anchors of one source. */
function documentOf({ graph, model: { pages } }: Report, node: number): number {
  const named = pages.canonical(node);
  const page = named >= 0 && withoutQuery(graph.url(named)) === withoutQuery(graph.url(node)) ? named : node;
  return pages.originals[page] < 0 ? page : pages.originals[page];
}

/** Sorts findings into faults. Those of a fault have one rule, and the same subject, source position, wording or local origin. */
export class Faults {
  readonly report: Report;
  readonly findings: FindingList;
  /** The fault of each finding, and the page that it is on or -1. Faults are numbered from 1. */
  readonly ids: Int32Array;
  readonly pageOf: Int32Array;
  readonly #counts = new IntList();
  readonly #pages = new IntList();
  readonly #written = new Map<number, string>();
  readonly #rules = new Map<AppliedRule, { ids: IntList; pages: number; lastPage: number }>();

  constructor(report: Report, findings: FindingList) {
    this.report = report;
    this.findings = findings;
    this.ids = new Int32Array(findings.length);
    this.pageOf = new Int32Array(findings.length);
    this.#identify();
    const { ids, pageOf } = this;
    const lastPages = new IntList();
    // A page counts once, although the findings of its copies may come much later.
    for (const index of ids.map((_, at) => at).sort((a, b) => pageOf[a] - pageOf[b] || a - b)) {
      const [id, page, rule] = [ids[index], pageOf[index], findings.ruleAt(index)];
      const ofRule = this.#rules.get(rule) ?? { ids: new IntList(), pages: 0, lastPage: -1 };
      this.#rules.set(rule, ofRule);
      if (this.#counts.get(id) === 0) ofRule.ids.push(id);
      this.#counts.set(id, this.#counts.get(id) + 1);
      if (ofRule.lastPage !== page) ofRule.pages++;
      if (lastPages.get(id) !== page + 1) this.#pages.set(id, this.#pages.get(id) + 1);
      ofRule.lastPage = page;
      lastPages.set(id, page + 1);
    }
  }

  get(id: number): Fault {
    return { id, count: this.#counts.get(id), pages: this.#pages.get(id), written: this.#written.get(id) };
  }

  /** The faults of a rule, in the order in which they were found. */
  idsOf(rule: AppliedRule): Int32Array {
    const ids = this.#rules.get(rule)?.ids ?? new IntList();
    return Int32Array.from({ length: ids.length }, (_, at) => ids.get(at)).sort();
  }

  /** The number of a rule's faults, and of the pages that have any of them. */
  totalsOf(rule: AppliedRule): { faults: number; pages: number } {
    const ofRule = this.#rules.get(rule);
    return { faults: ofRule?.ids.length ?? 0, pages: ofRule?.pages ?? 0 };
  }

  #identify(): void {
    const { report, findings, ids } = this;
    const [subjects, wordings] = [new UrlTable(), new UrlTable()];
    const sources = new Map<string, number>();
    const firstTargets = new Map<number, number>();
    /** For each subject its wording, and for each wording its first subject and the pages that gave it a new one. */
    const [wordingOf, firsts, spreads, lastPages] = [new IntList(), new IntList(), new IntList(), new IntList()];
    for (let index = 0; index < findings.length; index++) {
      const finding = findings.get(index);
      const { rule, page, target, end, fragment, note } = finding;
      const place = report.describer.placeOf(finding);
      this.pageOf[index] = place ? -1 : report.model.pages.originals[page];
      const source = sourceKey(report, finding);
      const link = rule.problem === "fragment" && end >= 0 ? documentOf(report, end) : `${target} ${end}`;
      const origin = report.describer.faultOrigin(finding);
      const about = origin ?? (target >= 0 ? link : place ? page : "");
      const known = subjects.size;
      const id = sources.get(source ?? "") ?? subjects.add(`${rule.name} ${about} ${fragment} ${note}`);
      ids[index] = id;
      if (source !== undefined) sources.set(source, id);
      if (origin !== undefined) {
        if (id > known) firstTargets.set(id, target);
        else if (firstTargets.get(id) !== target) this.#written.set(id, `${origin}/…`);
        continue;
      }
      const key = id > known && source === undefined && this.#wordingKey(finding);
      if (!key) continue;
      const wording = wordings.add(key);
      wordingOf.set(id, wording);
      if (firsts.get(wording) === 0) firsts.set(wording, id);
      if (lastPages.get(wording) !== page + 1) spreads.set(wording, spreads.get(wording) + 1);
      lastPages.set(wording, page + 1);
      if (spreads.get(wording) === MIN_TEMPLATE_PAGES) this.#written.set(firsts.get(wording), JSON.parse(key)[0]);
    }
    for (const [index, id] of ids.entries()) {
      const wording = wordingOf.get(id);
      if (spreads.get(wording) >= MIN_TEMPLATE_PAGES) ids[index] = firsts.get(wording);
    }
  }

  #wordingKey(finding: Finding): string | undefined {
    const { rule, page, end, note } = finding;
    const { href, text } = this.report.describer.wording(finding) ?? {};
    if (!href) return undefined;
    const status = end < 0 ? undefined : this.report.graph.status(end);
    return JSON.stringify([patternOf(href, this.report.graph.url(page)), text, rule.name, status, note]);
  }
}

const known = new WeakMap<FindingList, Faults>();

/** Returns the faults of a report, or of a part of its findings. */
export function faultsOf(report: Report, findings = report.findings): Faults {
  const faults = known.get(findings) ?? new Faults(report, findings);
  known.set(findings, faults);
  return faults;
}
