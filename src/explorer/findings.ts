import { cellsOf } from "../findings/cells.js";
import type { FindingText } from "../findings/describe.js";
import { faultsOf } from "../findings/faults.js";
import { countsOf, gapsOf, notesOf, VERDICT_NAMES } from "../findings/messages.js";
import type { Report } from "../findings/report.js";
import { cell, csvRow } from "../util/csv.js";
import { printable } from "../util/text.js";
import { FINDING_NUMBERS, FINDING_TEXTS, type FindingColumn, packNumbers, type ReportData } from "./data.js";
import { allowance, type Listing, type ListingLimits } from "./listing.js";
import { overviewOf } from "./overview.js";
import { withoutFlags } from "./plain.js";
import { type Blocks, clip, Dictionary } from "./texts.js";

const MAX_TEXT_LENGTH = 4000;

export function reportData(report: Report, origin: string): ReportData {
  const rules = report.rulesWithFindings;
  const isAudit = report.set.command === "audit";
  const worded = (text: string): string => printable(isAudit ? withoutFlags(text) : text);
  return {
    command: report.set.command,
    verdict: `${VERDICT_NAMES[report.summary.verdict]}: ${countsOf(report).join(", ") || "no findings"}`,
    notes: notesOf(report).map(worded).filter(Boolean),
    rules: rules.map(({ id, severity, title, reason, remedy }) => ({
      id,
      level: severity,
      title,
      reason: worded(reason),
      remedy: worded(remedy),
    })),
    total: report.findings.length,
    csvHead: csvRow(report.set.columns),
    csvTail: gapsOf(report).map((gap) => csvRow(cellsOf(report, gap))),
    ...(isAudit && { overview: overviewOf(report, origin) }),
  };
}

/** Past the limit, the rules with the most findings are truncated, so that they cannot crowd out a rare one. */
export function* findingBlocks(report: Report, { indexOf }: Listing, limits: ListingLimits): Blocks {
  const rules = report.rulesWithFindings;
  const lengths = Int32Array.from(rules, ({ count }) => count);
  const maxPerRule = allowance(lengths, limits.findings);
  const faults = faultsOf(report);
  const listed = rules.map(() => 0);
  const [dictionary, cellTexts] = [new Dictionary(limits.textLength), new Dictionary(2 * limits.textLength)];
  const cells: number[] = [];
  const indexOfText = (text = "") => dictionary.add(printable(clip(text, MAX_TEXT_LENGTH)));
  // The position of a link in a route has no line.
  const lineAt = ({ position, location: { line, column } }: FindingText) => position.lastIndexOf(`:${line}:${column}`);
  const readers: Record<FindingColumn, (text: FindingText, index: number) => number> = {
    rule: ({ rule }) => rules.indexOf(rule),
    fault: (_, index) => faults.ids[index],
    onPage: (_, index) => faults.pageOf[index],
    targetNode: ({ finding }) => indexOf[finding.target] ?? -1,
    endNode: ({ finding }) => indexOf[finding.end] ?? -1,
    pageNode: ({ finding, record }) => (record.page === null ? -1 : indexOf[finding.page]),
    line: (text) => (lineAt(text) < 0 ? 0 : (text.location.line ?? 0)),
    column: ({ location }) => location.column ?? 0,
    traced: ({ record }) => Number(record.source !== undefined),
    faultSubject: ({ subject }, index) => indexOfText(faults.get(faults.ids[index]).written ?? subject),
    subject: ({ subject }) => indexOfText(subject),
    cause: ({ cause }) => indexOfText(cause),
    suggestion: ({ suggestion }) => indexOfText(suggestion),
    place: (text) => indexOfText(lineAt(text) < 0 ? text.position : text.position.slice(0, lineAt(text))),
    file: ({ location }) => indexOfText(location.file),
    href: ({ record }) => indexOfText(record.href),
    text: ({ record }) => indexOfText(record.text),
    page: ({ location }) => indexOfText(location.url),
    url: ({ record }) => indexOfText(record.url),
  };
  const columns = [...FINDING_NUMBERS, ...FINDING_TEXTS].map((name) => ({ name, values: [] as number[] }));
  for (let index = 0; index < report.findings.length && !dictionary.isFull && !cellTexts.isFull; index++) {
    if (listed[rules.indexOf(report.findings.ruleAt(index))]++ >= maxPerRule) continue;
    const text = report.describer.text(report.findings.get(index));
    for (const { name, values } of columns) values.push(readers[name](text, index));
    for (const value of cellsOf(report, text)) cells.push(cellTexts.add(cell(value)));
  }
  for (const { name, values } of columns) yield [`finding-${name}`, [packNumbers(Int32Array.from(values))]];
  yield ["findingTexts", dictionary.pieces()];
  yield ["cells", [packNumbers(Int32Array.from(cells))]];
  yield ["cellTexts", cellTexts.pieces()];
}
