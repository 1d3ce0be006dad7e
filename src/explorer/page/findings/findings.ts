import { showHosts } from "../../../url/display.js";
import type { RuleData } from "../../data.js";
import { FINDING_NUMBERS, FINDING_TEXTS, type FindingColumn, type FindingText, type ReportData } from "../../data.js";
import { searchable, type WordTest, wordTests } from "../search.js";
import { type SiteData, shortUrl } from "../site.js";
import { json, numbers } from "../unpack.js";
import { listOf, type View } from "../view.js";
import { groupKeys } from "./groups.js";

type Columns = Record<FindingColumn, Int32Array>;

export interface Filtered {
  /** The findings that pass every filter, in the order of the report. */
  matches: number[];
  /** For each rule, how many findings would match if it were the chosen one. */
  perRule: number[];
}

/** Returns undefined if the page is not that of a check or an audit. */
export async function loadFindings(site: SiteData): Promise<Findings | undefined> {
  const report = document.getElementById("data-report")?.textContent;
  if (!report) return undefined;
  const columns = {} as Columns;
  for (const name of [...FINDING_NUMBERS, ...FINDING_TEXTS]) columns[name] = await numbers(`finding-${name}`);
  return new Findings(site, JSON.parse(report), columns, await json("findingTexts"));
}

/** The listed findings, in columns. A finding is an index into them. */
export class Findings {
  readonly size: number;
  /** For each node, the number of findings that are on it or about it. */
  readonly perNode: Int32Array;
  readonly #texts: string[];
  #searchTexts: string[] | undefined;
  #last: { key: string; result: Filtered } | undefined;

  constructor(
    readonly site: SiteData,
    readonly report: ReportData,
    readonly columns: Columns,
    texts: string[],
  ) {
    this.#texts = texts;
    this.size = columns.rule.length;
    this.perNode = new Int32Array(site.size);
    for (const [finding, page] of columns.pageNode.entries()) {
      const target = columns.targetNode[finding];
      if (page >= 0) this.perNode[page]++;
      if (target >= 0 && target !== page) this.perNode[target]++;
    }
  }

  rule(finding: number): RuleData {
    return this.report.rules[this.columns.rule[finding]];
  }

  text(finding: number, name: FindingText): string {
    return this.#texts[this.columns[name][finding]];
  }

  /** A text of the report with its URLs shortened, as everywhere else on the page. Their escapes are already decoded. */
  sentence(finding: number, name: "subject" | "cause" | "suggestion"): string {
    const { origin, hostNames } = this.site;
    const words = this.text(finding, name).split(" ");
    const short = (word: string) => (origin && word.startsWith(`${origin}/`) ? word.slice(origin.length) : word);
    return showHosts(hostNames, words.map(short).join(" "));
  }

  /** The file or page, with the line and column if there are any. */
  position(finding: number): string {
    const { line, column } = this.columns;
    const place = this.text(finding, "place");
    const name = this.text(finding, "file") ? place : shortUrl(this.site, place);
    return line[finding] > 0 ? `${name}:${line[finding]}:${column[finding]}` : name;
  }

  /** What is wrong with the subject, and the likely fix. */
  explanation(finding: number): string {
    return [this.sentence(finding, "cause"), this.sentence(finding, "suggestion")].filter(Boolean).join("; ");
  }

  where(test: (finding: number) => boolean): number[] {
    const found: number[] = [];
    for (let finding = 0; finding < this.size; finding++) if (test(finding)) found.push(finding);
    return found;
  }

  filter({ q, rule, only }: View): Filtered {
    const key = JSON.stringify([q, rule, only]);
    if (this.#last?.key === key) return this.#last.result;
    const tests = wordTests(this.site, q).map((test) => this.#wordTest(test));
    const [grouping] = only.split(":");
    const keyOf = groupKeys(this, grouping);
    const groupKey = only.slice(grouping.length + 1);
    if (keyOf) tests.push((finding) => keyOf(finding) === groupKey);
    const chosen = listOf(rule);
    const isChosen = this.report.rules.map(({ id }) => chosen.length === 0 || chosen.includes(id));
    const perRule = isChosen.map(() => 0);
    const matches = this.where((finding) => {
      if (!tests.every((test) => test(finding))) return false;
      perRule[this.columns.rule[finding]]++;
      return isChosen[this.columns.rule[finding]];
    });
    this.#last = { key, result: { matches, perRule } };
    return this.#last.result;
  }

  /** Each distinct text is searched once, however many findings have it. */
  #wordTest(test: WordTest): (finding: number) => boolean {
    this.#searchTexts ??= this.#texts.map((text) => searchable(this.site, text));
    const inText = this.#searchTexts.map(test);
    const inRule = this.report.rules.map(({ id, title, level }) => test(`${id} ${title} ${level}`.toLowerCase()));
    const columns = FINDING_TEXTS.map((name) => this.columns[name]);
    return (finding) => inRule[this.columns.rule[finding]] || columns.some((column) => inText[column[finding]]);
  }
}
