import { groupByTarget } from "../check/groups.js";
import { causeOf, closingLines, gapSentence, positionOf, suggestionOf, targetOf } from "../check/messages.js";
import type { CheckReport } from "../check/report.js";
import { printable } from "../util/text.js";
import type { FindingsData } from "./data.js";

/** The page lists this many targets and occurrences, and only counts the rest. */
const MAX_TARGETS = 2000;
const MAX_OCCURRENCES = 10;
const MAX_TEXT_LENGTH = 500;

const displayText = (text: string): string =>
  printable(text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text);

/** `indexOf` maps a node of the graph to its index among the listed nodes, or to -1. */
export function findingsData(report: CheckReport, indexOf: Int32Array): FindingsData {
  const { summary } = report;
  const targets: FindingsData["targets"] = { total: 0, first: [] };
  for (const { count, faults } of groupByTarget(report.faults(), MAX_OCCURRENCES)) {
    if (targets.total++ >= MAX_TARGETS) continue;
    const findings = faults.map((fault) => report.describe(fault));
    targets.first.push({
      problem: faults[0].problem,
      name: displayText(targetOf(findings[0])),
      cause: displayText(causeOf(findings[0])),
      suggestion: displayText(suggestionOf(findings[0]) ?? ""),
      node: indexOf[faults[0].target],
      occurrences: {
        total: count,
        first: findings.map((finding, at) => [displayText(positionOf(finding)), indexOf[faults[at].page] ?? -1]),
      },
    });
  }
  return { closing: closingLines(summary), gaps: summary.gaps.map((gap) => displayText(gapSentence(gap))), targets };
}
