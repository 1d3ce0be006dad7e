// The findings of two audits, in the formats of a diff.

import { FINDING_CHANGES, type FindingChangeKind, type FindingDiff, type RuleChanges } from "../findings/diff.js";
import { faultsOf } from "../findings/faults.js";
import { atPlace, type Group, groupsOfRule, onPages } from "../findings/groups.js";
import type { AppliedRule } from "../findings/rule.js";
import { count, digits, printable } from "../util/text.js";

const LABELS = {
  new: "new",
  fixed: "fixed",
  remaining: "remaining",
  unknown: "not rechecked",
  unjudged: "first checked",
} as const;
/** What has not changed is only sampled, because the later audit lists it. */
const MAX_UNCHANGED = 3;
const MAX_IN_MARKDOWN = 10;

type Quote = (text: string) => string;

const sumOf = ({ rules }: FindingDiff, change: FindingChangeKind): number =>
  rules.reduce((sum, rule) => sum + rule[change], 0);

/** The changes that have a column. */
const columnsOf = (diff: FindingDiff): FindingChangeKind[] =>
  FINDING_CHANGES.filter((change) => (change !== "unknown" && change !== "unjudged") || sumOf(diff, change) > 0);

/** Counts the findings of one rule or of all. An audit counts faults, so their number is given too where it differs. */
function amountsOf(diff: FindingDiff, only?: RuleChanges): string {
  const amounts = columnsOf(diff).map((change) => {
    const { report, findings } = diff.parts[change];
    const rules = report.rules.filter(({ name }) => !only || name === only.rule);
    const faults = rules.reduce((sum, rule) => sum + faultsOf(report, findings).totalsOf(rule).faults, 0);
    const amount = only ? only[change] : sumOf(diff, change);
    return `${digits(amount)} ${LABELS[change]}${faults === amount ? "" : ` (${count(faults, "fault")})`}`;
  });
  return amounts.join(", ");
}

export const findingTotals = (diff: FindingDiff): string => `Findings: ${amountsOf(diff)}`;

function faultLine(group: Group, quote: Quote): string {
  const { subject, cause, pages, places } = group;
  const first = quote(places[0].text.position);
  const where = pages > 1 ? `${onPages(group)}, such as ${first}` : atPlace(group, first);
  const times = pages <= 1 && group.count > 1 ? ` and ${count(group.count - 1, "more place")}` : "";
  return `${quote(subject)}${cause && ` (${quote(cause)})`} ${where}${times}`;
}

/** Yields a label and a line for each fault of a rule, up to `max` for each kind of change. */
function* faultLines(diff: FindingDiff, counts: RuleChanges, max: number, quote: Quote): Generator<[string, string]> {
  for (const change of FINDING_CHANGES.filter((one) => counts[one] > 0)) {
    const { report, findings } = diff.parts[change];
    const faults = faultsOf(report, findings);
    const rule = report.rules.find(({ name }) => name === counts.rule) as AppliedRule;
    const maxGroups = change === "new" || change === "fixed" ? max : MAX_UNCHANGED;
    for (const group of groupsOfRule(faults, rule, { maxPlaces: 1, maxGroups }))
      yield [LABELS[change], faultLine(group, quote)];
    const left = faults.totalsOf(rule).faults - maxGroups;
    if (left > 0) yield [LABELS[change], `and ${digits(left)} more`];
  }
}

export function* findingsAsText(diff: FindingDiff): Generator<string> {
  const columns = columnsOf(diff);
  const width = Math.max(...columns.map((change) => LABELS[change].length));
  for (const rule of diff.rules) {
    yield `${rule.rule} (${rule.severity}): ${amountsOf(diff, rule)}\n`;
    for (const [label, line] of faultLines(diff, rule, Infinity, printable))
      yield `  ${label.padEnd(width)}  ${line}\n`;
    yield "\n";
  }
}

/** Each rule gets an equal share of the `room`, in characters, and leaves what it does not use to the next. */
export function findingsAsMarkdown(diff: FindingDiff, room: number, code: Quote): string {
  const columns = columnsOf(diff);
  const row = (cells: string[]): string => `| ${cells.join(" | ")} |\n`;
  let text = `\n### ${findingTotals(diff)}\n`;
  if (diff.rules.length === 0) return text;
  text += `\n${row(["rule", "severity", ...columns.map((change) => LABELS[change])])}`;
  text += row(["---", "---", ...columns.map(() => "---:")]);
  for (const rule of diff.rules) text += row([rule.rule, rule.severity, ...columns.map((one) => digits(rule[one]))]);
  for (const [at, rule] of diff.rules.entries()) {
    const end = text.length + (room - text.length) / (diff.rules.length - at);
    text += `\n#### ${rule.rule}\n\n`;
    for (const [label, line] of faultLines(diff, rule, MAX_IN_MARKDOWN, code)) {
      const fits = text.length + line.length < end;
      text += fits ? `- **${label}:** ${line}\n` : "- and more, which the text format lists\n";
      if (!fits) break;
    }
  }
  return text;
}
