import { type Group, type Place, type Reportable, rulesWithFindings, unlisted } from "../../check/reportable.js";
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

function placeLine({ entry, count: total }: Place, unit: string): string {
  const { position, href, text, subject } = entry;
  const parts = [
    code(position),
    href && href !== subject && `written ${code(href)}`,
    text && text !== href && `text ${code(text)}`,
    total > 1 && count(total, unit),
  ];
  return `  - ${parts.filter(Boolean).join(", ")}`;
}

function groupLines(group: Group, unit: string): string[] {
  const { subject, cause, suggestion } = group.places[0].entry;
  return [
    `- ${code(subject)}${cause && ` (${prose(cause)})`}${suggestion ? `; ${prose(suggestion)}` : ""}`,
    ...group.places.map((place) => placeLine(place, unit)),
    ...(unlisted(group) > 0 ? [`  - and ${digits(unlisted(group))} more`] : []),
  ];
}

function* findings(report: Reportable): Generator<string> {
  let left = report.rules.reduce((sum, rule) => sum + rule.count, 0);
  let bytes = 0;
  let lastRule: string | undefined;
  for (const group of report.groups(MAX_PLACES_SHOWN)) {
    const { rule } = group.places[0].entry;
    const heading = rule.id === lastRule ? [] : ["", `### ${rule.title}`, "", prose(rule.remedy), ""];
    const text = [...heading, ...groupLines(group, report.unit)].join("\n");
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
export function* markdown(report: Reportable): Generator<string> {
  const [verdict, ...rest] = report.closing;
  yield `## sitetrie ${report.command}`;
  yield* ["", `**${prose(verdict)}**`];
  for (const gap of report.gaps) yield* ["", `> ${prose(gap.message)}`];
  for (const line of rest) yield* ["", prose(line)];
  const rules = rulesWithFindings(report.rules);
  if (rules.length > 0) yield* ["", "| Problem | Level | Findings |", "| --- | --- | ---: |"];
  for (const rule of rules) yield `| ${rule.title} | ${rule.level} | ${digits(rule.count)} |`;
  yield* findings(report);
  for (const listing of report.listings) {
    yield* ["", `### ${listing.heading}`, ""];
    let listed = 0;
    for (const item of listing.items()) {
      yield `- ${code(item)}`;
      if (++listed === MAX_ITEMS_SHOWN) break;
    }
    if (listed < listing.count) yield `- and ${digits(listing.count - listed)} more`;
  }
}
