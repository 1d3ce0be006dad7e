import { groupsOf } from "../check/groups.js";
import type { Report } from "../check/report.js";
import { adviceOf, causeOf, closingLines, gapSentence, placeOf, targetOf } from "../check/words.js";
import { printable } from "../core/text.js";
import type { FindingsData } from "./data.js";

/** What the page names. It counts the rest. */
const MOST_TARGETS = 2000;
const MOST_PLACES = 10;
const LONGEST_TEXT = 500;

const shown = (text: string): string =>
  printable(text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);

/** `place` gives the page's own number for a node of the graph, or -1. */
export function findingsData(report: Report, place: Int32Array): FindingsData {
  const { summary } = report;
  const targets: FindingsData["targets"] = { total: 0, first: [] };
  for (const { count, faults } of groupsOf(report.faults(), MOST_PLACES)) {
    if (targets.total++ >= MOST_TARGETS) continue;
    const findings = faults.map((fault) => report.describe(fault));
    targets.first.push({
      problem: faults[0].problem,
      name: shown(targetOf(findings[0])),
      cause: shown(causeOf(findings[0])),
      advice: shown(adviceOf(findings[0]) ?? ""),
      node: place[faults[0].target],
      places: {
        total: count,
        first: findings.map((finding, at) => [shown(placeOf(finding)), place[faults[at].page] ?? -1]),
      },
    });
  }
  return { closing: closingLines(summary), gaps: summary.gaps.map((gap) => shown(gapSentence(gap))), targets };
}
