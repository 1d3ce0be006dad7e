import type { FindingText } from "../findings/describe.js";
import { textsOf } from "../findings/groups.js";
import { countsOf, notesOf, VERDICT_NAMES } from "../findings/messages.js";
import type { Report } from "../findings/report.js";
import { printable } from "../util/text.js";
import { FINDING_NUMBERS, FINDING_TEXTS, type FindingColumn, packNumbers, type ReportData } from "./data.js";
import { allowance, type Listing, type ListingLimits } from "./listing.js";
import { type Blocks, clip, Dictionary } from "./texts.js";

const MAX_TEXT_LENGTH = 4000;

export function reportData(report: Report): ReportData {
  const rules = report.rulesWithFindings;
  return {
    command: report.set.command,
    verdict: `${VERDICT_NAMES[report.summary.verdict]}: ${countsOf(report).join(", ") || "no findings"}`,
    notes: notesOf(report).map(printable),
    rules: rules.map(({ id, severity, title, reason, remedy }) => ({ id, level: severity, title, reason, remedy })),
    total: report.findings.length,
  };
}

/** Past the limit, the rules with the most findings are truncated, so that they cannot crowd out a rare one. */
export function* findingBlocks(report: Report, { indexOf }: Listing, limits: ListingLimits): Blocks {
  const rules = report.rulesWithFindings;
  const lengths = Int32Array.from(rules, ({ count }) => count);
  const maxPerRule = allowance(lengths, limits.findings);
  const ids = rules.map(({ id }) => id);
  const listed = rules.map(() => 0);
  const dictionary = new Dictionary(limits.textLength);
  const indexOfText = (text = "") => dictionary.add(printable(clip(text, MAX_TEXT_LENGTH)));
  const readers: Record<FindingColumn, (text: FindingText) => number> = {
    rule: ({ rule }) => ids.indexOf(rule.id),
    targetNode: ({ finding }) => indexOf[finding.target] ?? -1,
    pageNode: ({ finding, record }) => (record.page === null ? -1 : indexOf[finding.page]),
    line: ({ location }) => location.line ?? 0,
    column: ({ location }) => location.column ?? 0,
    traced: ({ record }) => Number(record.source !== undefined),
    subject: ({ subject }) => indexOfText(subject),
    cause: ({ cause }) => indexOfText(cause),
    suggestion: ({ suggestion }) => indexOfText(suggestion),
    place: ({ position, location: { line, column } }) =>
      indexOfText(line === undefined ? position : position.slice(0, position.lastIndexOf(`:${line}:${column}`))),
    file: ({ location }) => indexOfText(location.file),
    href: ({ record }) => indexOfText(record.href),
    text: ({ record }) => indexOfText(record.text),
    page: ({ location }) => indexOfText(location.url),
    url: ({ record }) => indexOfText(record.url),
  };
  const columns = [...FINDING_NUMBERS, ...FINDING_TEXTS].map((name) => ({ name, values: [] as number[] }));
  for (const text of textsOf(report)) {
    if (dictionary.isFull) break;
    if (listed[readers.rule(text)]++ >= maxPerRule) continue;
    for (const { name, values } of columns) values.push(readers[name](text));
  }
  for (const { name, values } of columns) yield [`finding-${name}`, [packNumbers(Int32Array.from(values))]];
  yield ["findingTexts", dictionary.pieces()];
}
