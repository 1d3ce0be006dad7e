import type { Entry, Reportable } from "../check/reportable.js";
import { printable } from "../util/text.js";
import type { FindingsData } from "./data.js";

/** The page lists this many targets and occurrences, and only counts the rest. */
const MAX_TARGETS = 2000;
const MAX_OCCURRENCES = 10;
const MAX_TEXT_LENGTH = 500;

const displayText = (text: string): string =>
  printable(text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text);

const wordingOf = ({ text, href, subject }: Entry): string =>
  [text && text !== href && `"${text}"`, href !== subject && href].filter(Boolean).join(" ");

/** `indexOf` maps a node of the graph to its index among the listed nodes, or to -1. */
export function findingsData(report: Reportable, indexOf: Int32Array): FindingsData {
  const targets: FindingsData["targets"] = { total: 0, first: [] };
  for (const { count, places } of report.groups(MAX_OCCURRENCES)) {
    if (targets.total++ >= MAX_TARGETS) continue;
    const { rule, subject, cause, suggestion, nodes } = places[0].entry;
    targets.first.push({
      problem: rule.id,
      level: rule.level,
      name: displayText(subject),
      cause: displayText(cause),
      suggestion: displayText(suggestion ?? ""),
      node: indexOf[nodes.subject] ?? -1,
      occurrences: {
        total: count,
        first: places.map(({ entry, count: links }) => [
          displayText(entry.position),
          indexOf[entry.nodes.page] ?? -1,
          displayText(wordingOf(entry)),
          links,
        ]),
      },
    });
  }
  return { closing: [...report.closing], gaps: report.gaps.map((gap) => displayText(gap.message)), targets };
}
