import type { RuleData } from "../../data.js";
import { FINDING_NUMBERS, FINDING_TEXTS, type FindingColumn, type FindingText, type ReportData } from "../../data.js";
import { searchable, type WordTest, wordTests } from "../search.js";
import { type SiteData, shortSentence, shortUrl } from "../site.js";
import { json, numbers } from "../unpack.js";
import { listOf, type View } from "../view.js";
import { groupKeys, onlyOf } from "./groups.js";

type Columns = Record<FindingColumn, Int32Array>;

export interface Filtered {
  /** The findings that pass every filter, in the order of the report. */
  matches: number[];
  /** For each rule, how many findings would match, or for an audit how many faults, if it were the chosen one. */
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
  #cells: Promise<[Int32Array, string[]]> | undefined;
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

  sentence(finding: number, name: "faultSubject" | "subject" | "cause" | "suggestion"): string {
    return shortSentence(this.site, this.text(finding, name));
  }

  /** The number of faults among some findings, and of the pages that they are on. */
  totalsOf(chosen: readonly number[]): { faults: number; pages: number } {
    const distinct = (column: Int32Array) => new Set(chosen.map((finding) => column[finding]).filter((id) => id >= 0));
    return { faults: distinct(this.columns.fault).size, pages: distinct(this.columns.onPage).size };
  }

  /** The lines of `--format csv` for some findings. */
  async csvLines(chosen: readonly number[]): Promise<string[]> {
    this.#cells ??= Promise.all([numbers("cells"), json("cellTexts")]);
    const [cells, texts] = await this.#cells;
    const { csvHead, csvTail } = this.report;
    const width = cells.length / this.size;
    const line = (at: number) => Array.from(cells.subarray(at * width, (at + 1) * width), (id) => texts[id]).join(",");
    return [csvHead, ...chosen.map(line), ...(chosen.length === this.size ? csvTail : [])];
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
    const tests = wordTests(this.site, shortSentence(this.site, q)).map((test) => this.#wordTest(test));
    for (const { grouping, key } of onlyOf(only)) {
      const keyOf = groupKeys(this, grouping);
      if (keyOf) tests.push((finding) => keyOf(finding) === key);
    }
    const chosen = listOf(rule);
    const isChosen = this.report.rules.map(({ id }) => chosen.length === 0 || chosen.includes(id));
    const perRule = isChosen.map(() => 0);
    const faults = new Set<number>();
    const matches = this.where((finding) => {
      if (!tests.every((test) => test(finding))) return false;
      if (!this.report.overview || faults.size < faults.add(this.columns.fault[finding]).size)
        perRule[this.columns.rule[finding]]++;
      return isChosen[this.columns.rule[finding]];
    });
    this.#last = { key, result: { matches, perRule } };
    return this.#last.result;
  }

  /** Texts are searched as they are shown, and each distinct one only once, however many findings have it. */
  #wordTest(test: WordTest): (finding: number) => boolean {
    this.#searchTexts ??= this.#texts.map((text) => searchable(this.site, shortSentence(this.site, text)));
    const inText = this.#searchTexts.map(test);
    const inRule = this.report.rules.map(({ id, title, level }) => test(`${id} ${title} ${level}`.toLowerCase()));
    const columns = FINDING_TEXTS.map((name) => this.columns[name]);
    const { rule, place, line, column } = this.columns;
    const texts = this.#searchTexts;
    return (finding) =>
      inRule[rule[finding]] ||
      columns.some((one) => inText[one[finding]]) ||
      (line[finding] > 0 && test(`${texts[place[finding]]}:${line[finding]}:${column[finding]}`));
  }
}
