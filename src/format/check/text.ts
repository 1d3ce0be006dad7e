import { groupByTarget } from "../../check/groups.js";
import { causeOf, closingLines, gapSentence, positionOf, suggestionOf, targetOf } from "../../check/messages.js";
import type { CheckReport } from "../../check/report.js";
import { count, digits, printable } from "../../util/text.js";
import type { FormatOptions } from "../options.js";
import { clip } from "../text.js";

const MAX_OCCURRENCES_SHOWN = 5;
const MAX_ORPHANS_ON_TERMINAL = 20;
const MAX_TARGET_LENGTH = 500;
const [RED, GREEN, YELLOW] = [31, 32, 33];

/** Writes one entry for each bad target, with its first few occurrences. */
export function* text(report: CheckReport, { color, fold }: FormatOptions): Generator<string> {
  const { summary, graph } = report;
  const paint = (code: number, words: string): string => (color ? `\x1b[${code}m${words}\x1b[39m` : words);
  for (const group of groupByTarget(report.faults(), MAX_OCCURRENCES_SHOWN)) {
    const findings = group.faults.map((fault) => report.describe(fault));
    const [first] = findings;
    const label = paint(first.problem === "blocked" ? YELLOW : RED, first.problem.padEnd(8));
    const amount = group.count > 1 ? `  ${count(group.count, "link")}` : "";
    yield `${label}  ${printable(`${clip(targetOf(first), MAX_TARGET_LENGTH)}  (${causeOf(first)})`)}${amount}`;
    const suggestion = suggestionOf(first);
    if (suggestion) yield `    ${printable(suggestion)}`;
    for (const finding of findings) yield `    at ${printable(positionOf(finding))}`;
    if (group.count > findings.length) yield `    and ${digits(group.count - findings.length)} more`;
    yield "";
  }
  if (summary.orphans > 0) {
    yield `${paint(YELLOW, "orphans ")}  ${count(summary.orphans, "page")} that cannot be reached from the start URL`;
    let listed = 0;
    for (const node of report.orphans()) {
      if (fold && listed === MAX_ORPHANS_ON_TERMINAL) break;
      listed++;
      yield `    - ${printable(report.fileOf(node) ?? graph.url(node))}`;
    }
    if (listed < summary.orphans) yield `    and ${digits(summary.orphans - listed)} more`;
    yield "";
  }
  const [verdict, ...rest] = closingLines(summary);
  yield* rest;
  for (const gap of summary.gaps) yield paint(YELLOW, printable(gapSentence(gap)));
  yield paint({ clean: GREEN, failed: RED, incomplete: YELLOW }[summary.verdict], verdict);
}
