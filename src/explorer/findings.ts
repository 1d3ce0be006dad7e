import { groupsOf } from "../check/groups.js";
import type { Report } from "../check/report.js";
import { adviceOf, causeOf, closingLines, gapSentence, placeOf, targetOf } from "../check/words.js";
import { printable } from "../util/text.js";
import type { FindingsData } from "./data.js";

/** What the page names. It counts the rest. */
const MAX_TARGETS = 2000;
const MAX_PLACES = 10;
const MAX_TEXT_LENGTH = 500;

const shown = (text: string): string =>
  printable(text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text);

/** `place` gives the page's own number for a node of the graph, or -1. */
export function findingsData(report: Report, place: Int32Array): FindingsData {
  const { summary } = report;
  const targets: FindingsData["targets"] = { total: 0, first: [] };
  for (const { count, faults } of groupsOf(report.faults(), MAX_PLACES)) {
    if (targets.total++ >= MAX_TARGETS) continue;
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
