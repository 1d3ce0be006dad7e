import type { FindingText } from "../../findings/describe.js";
import { groupsOf, onPages, unlisted } from "../../findings/groups.js";
import { gapsOf, notesOf, orphanList, unitOf, verdictLine } from "../../findings/messages.js";
import type { Report } from "../../findings/report.js";
import type { AppliedRule } from "../../findings/rule.js";
import { count, digits, printable } from "../../util/text.js";
import type { FormatOptions } from "../options.js";
import { clip } from "../text.js";
import { linkTextOf } from "./link-text.js";
import { overview } from "./overview.js";

const MAX_PLACES_SHOWN = 5;
const MAX_ITEMS_ON_TERMINAL = 20;
const MAX_SUBJECT_LENGTH = 500;
const LABEL_WIDTH = 8;
const MAX_READABLE_COLUMN = 200;
const [RED, GREEN, YELLOW, BLUE] = [31, 32, 33, 34];
const SEVERITY_COLORS = { error: RED, warning: YELLOW, notice: BLUE };

/** Adds the link's text where the position alone is of little use: on a live page, and in minified HTML. */
function placeOf(text: FindingText): string {
  const { file, column = 0 } = text.location;
  return text.position + (file === undefined || column > MAX_READABLE_COLUMN ? linkTextOf(text, "  ") : "");
}

/** Writes one paragraph for each group, with its first few places. */
function* paragraphs(report: Report, label: (rule: AppliedRule, text: string) => string): Generator<string> {
  const amount = (total: number): string => (total > 1 ? `  ${count(total, unitOf(report))}` : "");
  for (const group of groupsOf(report, MAX_PLACES_SHOWN)) {
    const { rule, subject, cause, suggestion } = group;
    const spread = group.pages > 1 ? ` ${onPages(group)}` : "";
    yield `${label(rule, rule.id.padEnd(LABEL_WIDTH))}  ${printable(`${clip(subject, MAX_SUBJECT_LENGTH)}  (${cause})`)}${amount(group.count)}${spread}`;
    if (suggestion) yield `    ${printable(suggestion)}`;
    for (const { text, count: total } of group.places) {
      yield `    at ${printable(placeOf(text))}${total < group.count ? amount(total) : ""}`;
    }
    if (unlisted(group) > 0) yield `    and ${digits(unlisted(group))} more`;
    yield "";
  }
}

export function* text(report: Report, { color, fold }: FormatOptions): Generator<string> {
  const paint = (code: number, words: string): string => (color ? `\x1b[${code}m${words}\x1b[39m` : words);
  const body = report.set.command === "audit" ? overview : paragraphs;
  yield* body(report, ({ severity }, words) => paint(SEVERITY_COLORS[severity], words));
  const orphans = orphanList(report);
  if (orphans) {
    const shown = fold ? orphans.items.slice(0, MAX_ITEMS_ON_TERMINAL) : orphans.items;
    yield `${paint(YELLOW, "orphans".padEnd(LABEL_WIDTH))}  ${orphans.heading}`;
    for (const item of shown) yield `    - ${printable(item)}`;
    if (shown.length < orphans.items.length) yield `    and ${digits(orphans.items.length - shown.length)} more`;
    yield "";
  }
  yield* notesOf(report).map(printable);
  for (const gap of gapsOf(report)) yield paint(YELLOW, printable(gap.message));
  yield paint(
    { clean: GREEN, failed: RED, incomplete: YELLOW }[report.summary.verdict],
    printable(verdictLine(report)),
  );
}
