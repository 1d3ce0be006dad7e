import { faultsOf } from "../../findings/faults.js";
import type { Group, Place } from "../../findings/groups.js";
import { groupsOf, unlisted } from "../../findings/groups.js";
import { gapsOf, notesOf, orphanList, unitOf, verdictLine } from "../../findings/messages.js";
import type { Report } from "../../findings/report.js";
import { count, digits } from "../../util/text.js";
import { clip, wellFormed } from "../text.js";

/** GitHub drops a step's summary if it reaches 1 MiB. The rest of that is room for the listings. */
const MAX_GROUP_BYTES = 900_000;
const MAX_PLACES_SHOWN = 5;
const MAX_ITEMS_SHOWN = 20;
const MAX_CODE_LENGTH = 300;
const MAX_SENTENCE_LENGTH = 1000;

/**
 * Text from a site goes in a code span, because backslashes do not stop GitHub from making links, mentions and emoji.
 * It never goes in a table, where a `|` would end the cell even inside a span.
 */
const code = (text: string): string =>
  `\`${wellFormed(clip(text, MAX_CODE_LENGTH)).replaceAll("`", "\\u0060") || " "}\``;

/** For a sentence of ours that may quote a site: all but plain words and numbers become code. */
function prose(sentence: string): string {
  return clip(sentence, MAX_SENTENCE_LENGTH).replace(/[^ ]+/g, (token) => {
    const [, before, word, after] = /^(\(?)(.*?)([),.:;?]*)$/s.exec(token) as RegExpExecArray;
    return /^(?:[a-z][a-z'-]*|[\d,]*)$/i.test(word) ? token : before + code(word) + after;
  });
}

function placeLine({ text: { position, subject, record }, count: total }: Place, unit: string): string {
  const { href, text } = record;
  const parts = [
    code(position),
    href && href !== subject && `written ${code(href)}`,
    text && text !== href && `text ${code(text)}`,
    total > 1 && count(total, unit),
  ];
  return `  - ${parts.filter(Boolean).join(", ")}`;
}

function groupLines(group: Group, unit: string): string[] {
  const { subject, cause, suggestion } = group;
  return [
    `- ${code(subject)}${cause && ` (${prose(cause)})`}${suggestion ? `; ${prose(suggestion)}` : ""}`,
    ...group.places.map((place) => placeLine(place, unit)),
    ...(unlisted(group) > 0 ? [`  - and ${digits(unlisted(group))} more`] : []),
  ];
}

function* findings(report: Report): Generator<string> {
  let left = report.findings.length;
  let bytes = 0;
  let lastRule: string | undefined;
  for (const group of groupsOf(report, MAX_PLACES_SHOWN)) {
    const { rule } = group;
    const heading = rule.id === lastRule ? [] : ["", `### ${rule.title}`, "", prose(rule.remedy), ""];
    const text = [...heading, ...groupLines(group, unitOf(report))].join("\n");
    bytes += Buffer.byteLength(text) + 1;
    if (bytes > MAX_GROUP_BYTES) break;
    yield text;
    lastRule = rule.id;
    left -= group.count;
  }
  if (left === 0) return;
  yield "";
  yield `**${count(left, "more finding is", "more findings are")} left out**, to fit a job summary. \`--format csv\` lists all.`;
}

/** GitHub Flavored Markdown, for a job summary. */
export function* markdown(report: Report): Generator<string> {
  yield `## sitetrie ${report.set.command}`;
  yield* ["", `**${prose(verdictLine(report))}**`];
  for (const gap of gapsOf(report)) yield* ["", `> ${prose(gap.message)}`];
  for (const line of notesOf(report)) yield* ["", prose(line)];
  const rules = report.rulesWithFindings;
  // The verdict of an audit counts faults.
  const faults = report.set.command === "audit" ? faultsOf(report) : undefined;
  const more = (cell: string): string => (faults ? ` ${cell} |` : "");
  if (rules.length > 0)
    yield* ["", `| Problem | Level | Findings |${more("Faults")}`, `| --- | --- | ---: |${more("---:")}`];
  for (const rule of rules)
    yield `| ${rule.title} | ${rule.severity} | ${digits(rule.count)} |${more(digits(faults?.totalsOf(rule).faults ?? 0))}`;
  yield* findings(report);
  const orphans = orphanList(report);
  if (!orphans) return;
  yield* [
    "",
    `### ${orphans.heading}`,
    "",
    ...orphans.items.slice(0, MAX_ITEMS_SHOWN).map((item) => `- ${code(item)}`),
  ];
  if (orphans.items.length > MAX_ITEMS_SHOWN) yield `- and ${digits(orphans.items.length - MAX_ITEMS_SHOWN)} more`;
}
