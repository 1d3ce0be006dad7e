import { faultsOf } from "../../findings/faults.js";
import { atPlace, type Group, groupsOfRule, onPages, unlisted } from "../../findings/groups.js";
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
  const { subject, cause, pages } = group;
  const [first, ...others] = group.places.map(({ text }) => clip(text.position, MAX_POSITION_LENGTH));
  const what = `${clip(subject, MAX_SUBJECT_LENGTH)}${cause && ` (${clip(cause, MAX_SUBJECT_LENGTH)})`}`;
  let line = `    ${what}  ${pages > 1 ? `${onPages(group)}, ` : ""}${atPlace(group, first)}`;
  while (others.length > 0 && line.length + others[0].length < LINE_LENGTH) line += `, ${others.shift()}`;
  const more = unlisted(group) + others.length;
  return printable(more === 0 ? line : `${line} and ${pages > 1 ? "elsewhere" : `${digits(more)} more`}`);
}

/** Writes the number of each rule's faults, and then the worst. The length does not depend on the size of the site. */
export function* overview(report: Report, label: (rule: AppliedRule, text: string) => string): Generator<string> {
  const faults = faultsOf(report);
  const rules = report.rulesWithFindings.map((rule) => ({ rule, ...faults.totalsOf(rule) }));
  if (rules.length === 0) return;
  const width = Math.max(...rules.map((one) => digits(one.faults).length));
  const idWidth = Math.max(...rules.map(({ rule }) => rule.id.length));
  for (const { rule, ...totals } of rules) {
    const amount = digits(totals.faults).padStart(width);
    yield `${label(rule, rule.severity.padEnd(7))}  ${amount}  ${rule.id.padEnd(idWidth)}  ${onPages(totals)}`.trimEnd();
  }

  const maxGroups = Math.max(1, Math.min(MAX_GROUPS_PER_RULE, Math.floor(EXAMPLE_LINES / rules.length) - 1));
  let isCut = false;
  for (const { rule, faults: total } of rules) {
    const shown = [...groupsOfRule(faults, rule, { maxPlaces: MAX_PLACES, maxGroups, oncePerPage: true })];
    isCut ||= rule.count > shown.length;
    yield* ["", `${label(rule, rule.id)}: ${rule.remedy}`, ...shown.map(exampleOf)];
    if (total > shown.length && maxGroups > 1) yield `    and ${digits(total - shown.length)} more`;
  }
  yield "";
  if (!isCut) return;
  yield "A fault that repeats counts once, and those on the pages with the highest PageRank come first.";
  yield "-o audit.html or -o audit.csv lists every place.";
}
