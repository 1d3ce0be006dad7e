import { type Entry, type Reportable, type Rule, unlisted } from "../../check/reportable.js";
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
const LEVEL_COLORS = { error: RED, warning: YELLOW, notice: BLUE };

/** Adds the link's text where the position alone is of little use: on a live page, and in minified HTML. */
function placeOf(entry: Entry): string {
  const { file, column = 0 } = entry.location;
  return entry.position + (file === undefined || column > MAX_READABLE_COLUMN ? linkTextOf(entry, "  ") : "");
}

/** Writes one paragraph for each group, with its first few places. */
function* paragraphs(report: Reportable, label: (rule: Rule, text: string) => string): Generator<string> {
  const amount = (total: number): string => (total > 1 ? `  ${count(total, report.unit)}` : "");
  for (const group of report.groups(MAX_PLACES_SHOWN)) {
    const { rule, subject, cause, suggestion } = group.places[0].entry;
    yield `${label(rule, rule.id.padEnd(LABEL_WIDTH))}  ${printable(`${clip(subject, MAX_SUBJECT_LENGTH)}  (${cause})`)}${amount(group.count)}`;
    if (suggestion) yield `    ${printable(suggestion)}`;
    for (const { entry, count: total } of group.places) {
      yield `    at ${printable(placeOf(entry))}${total < group.count ? amount(total) : ""}`;
    }
    if (unlisted(group) > 0) yield `    and ${digits(unlisted(group))} more`;
    yield "";
  }
}

export function* text(report: Reportable, { color, fold }: FormatOptions): Generator<string> {
  const paint = (code: number, words: string): string => (color ? `\x1b[${code}m${words}\x1b[39m` : words);
  yield* (report.overview ? overview : paragraphs)(report, ({ level }, words) => paint(LEVEL_COLORS[level], words));
  for (const listing of report.listings) {
    yield `${paint(YELLOW, listing.label.padEnd(LABEL_WIDTH))}  ${listing.heading}`;
    let listed = 0;
    for (const item of listing.items()) {
      if (fold && listed === MAX_ITEMS_ON_TERMINAL) break;
      listed++;
      yield `    - ${printable(item)}`;
    }
    if (listed < listing.count) yield `    and ${digits(listing.count - listed)} more`;
    yield "";
  }
  const [verdict, ...rest] = report.closing.map(printable);
  yield* rest;
  for (const gap of report.gaps) yield paint(YELLOW, printable(gap.message));
  yield paint({ clean: GREEN, failed: RED, incomplete: YELLOW }[report.verdict], verdict);
}
