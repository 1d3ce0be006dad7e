import type { Group } from "../../findings/groups.js";
import { groupsOf, unlisted } from "../../findings/groups.js";
import type { Report } from "../../findings/report.js";
import type { AppliedRule } from "../../findings/rule.js";
import { digits, printable } from "../../util/text.js";
import { clip } from "../text.js";

/** The lines that the rules share for their examples. */
const EXAMPLE_LINES = 40;
const MAX_GROUPS_PER_RULE = 5;
const MAX_PLACES = 3;
const MAX_SUBJECT_LENGTH = 90;
const MAX_POSITION_LENGTH = 70;
/** A line takes further places only while it stays this short. */
const LINE_LENGTH = 110;

function exampleOf(group: Group): string {
  const { subject, cause } = group.places[0].text;
  const [first, ...others] = group.places.map(({ text }) => clip(text.position, MAX_POSITION_LENGTH));
  let line = `    ${clip(subject, MAX_SUBJECT_LENGTH)}${cause && ` (${clip(cause, MAX_SUBJECT_LENGTH)})`}  at ${first}`;
  while (others.length > 0 && line.length + others[0].length < LINE_LENGTH) line += `, ${others.shift()}`;
  const more = unlisted(group) + others.length;
  return printable(more > 0 ? `${line} and ${digits(more)} more` : line);
}

/** Writes the count of each rule, and then its worst findings. The length does not depend on the size of the site. */
export function* overview(report: Report, label: (rule: AppliedRule, text: string) => string): Generator<string> {
  const rules = report.rulesWithFindings;
  if (rules.length === 0) return;
  const width = Math.max(...rules.map(({ count }) => digits(count).length));
  for (const rule of rules)
    yield `${label(rule, rule.severity.padEnd(7))}  ${digits(rule.count).padStart(width)}  ${rule.id}`;

  const perRule = Math.max(1, Math.min(MAX_GROUPS_PER_RULE, Math.floor(EXAMPLE_LINES / rules.length) - 1));
  const groups = [...groupsOf(report, MAX_PLACES, perRule)];
  let isCut = false;
  for (const rule of rules) {
    const shown = groups.filter(({ places }) => places[0].text.rule === rule);
    const left = shown.reduce((sum, { count }) => sum - count, rule.count);
    isCut ||= rule.count > shown.length;
    yield* ["", `${label(rule, rule.id)}: ${rule.remedy}`, ...shown.map(exampleOf)];
    if (left > 0 && perRule > 1) yield `    and ${digits(left)} more`;
  }
  yield "";
  if (isCut)
    yield "The findings on the pages with the highest PageRank come first. -o audit.html or -o audit.csv lists all.";
}
