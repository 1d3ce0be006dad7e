import { VERDICT_NAMES } from "../check/messages.js";
import { type Entry, type Reportable, rulesWithFindings } from "../check/reportable.js";
import type { Graph } from "../core/graph.js";
import { printable } from "../util/text.js";
import { FINDING_NUMBERS, FINDING_TEXTS, type FindingColumn, packNumbers, type ReportData } from "./data.js";
import { allowance, type Listing, type ListingLimits } from "./listing.js";
import { type Blocks, clip, Dictionary } from "./texts.js";

const MAX_TEXT_LENGTH = 4000;

export function reportData(report: Reportable): ReportData {
  const rules = rulesWithFindings(report.rules);
  const total = rules.reduce((sum, rule) => sum + rule.count, 0);
  return {
    command: report.command,
    // The first closing line also counts the files that were read, which would contradict the summary's count of pages.
    verdict: `${VERDICT_NAMES[report.verdict]}: ${report.found.join(", ") || "no findings"}`,
    notes: report.closing.slice(1).map(printable),
    rules: rules.map(({ id, level, title, reason, remedy }) => ({ id, level, title, reason, remedy })),
    total,
  };
}

/** Past the limit, the rules with the most findings are truncated, so that they cannot crowd out a rare one. */
export function* findingBlocks(graph: Graph, report: Reportable, { indexOf }: Listing, limits: ListingLimits): Blocks {
  const rules = rulesWithFindings(report.rules);
  const lengths = Int32Array.from(rules, ({ count }) => count);
  const maxPerRule = allowance(lengths, limits.findings);
  const ids = rules.map(({ id }) => id);
  const listed = rules.map(() => 0);
  const dictionary = new Dictionary(limits.textLength);
  const indexOfText = (text = "") => dictionary.add(printable(clip(text, MAX_TEXT_LENGTH)));
  const readers: Record<FindingColumn, (entry: Entry) => number> = {
    rule: ({ rule }) => ids.indexOf(rule.id),
    targetNode: ({ nodes }) => indexOf[nodes.subject] ?? -1,
    pageNode: ({ nodes }) => indexOf[nodes.page] ?? -1,
    line: ({ location }) => location.line ?? 0,
    column: ({ location }) => location.column ?? 0,
    traced: ({ traced }) => Number(traced),
    subject: ({ subject }) => indexOfText(subject),
    cause: ({ cause }) => indexOfText(cause),
    suggestion: ({ suggestion }) => indexOfText(suggestion),
    place: ({ position, location: { line, column } }) =>
      indexOfText(line === undefined ? position : position.slice(0, position.lastIndexOf(`:${line}:${column}`))),
    file: ({ location }) => indexOfText(location.file),
    href: ({ href }) => indexOfText(href),
    text: ({ text }) => indexOfText(text),
    page: ({ location }) => indexOfText(location.url),
    url: ({ nodes }) => (nodes.subject < 0 ? 0 : indexOfText(graph.url(nodes.subject))),
  };
  const columns = [...FINDING_NUMBERS, ...FINDING_TEXTS].map((name) => ({ name, values: [] as number[] }));
  for (const entry of report.entries()) {
    if (dictionary.isFull) break;
    if (listed[readers.rule(entry)]++ >= maxPerRule) continue;
    for (const { name, values } of columns) values.push(readers[name](entry));
  }
  for (const { name, values } of columns) yield [`finding-${name}`, [packNumbers(Int32Array.from(values))]];
  yield ["findingTexts", dictionary.pieces()];
}
