import type { Difference, GraphDiff } from "../graph/diff.js";
import { CHANGE_KINDS, type ChangeKind, type ChangeSide } from "../model/changes.js";
import { count, digits, printable, printableJson } from "../util/text.js";
import { chunks } from "./chunks.js";
import { formatPicker } from "./pick.js";
import { clip, wellFormed } from "./text.js";

const HEADINGS: Readonly<Record<ChangeKind, string>> = {
  broken: "Newly broken",
  blocked: "Newly blocked",
  deindexed: "Deindexed",
  removed: "Removed",
  added: "Added",
  redirected: "Redirected",
  mended: "Mended",
  moved: "Moved in depth",
  changed: "Changed",
};

const kindsIn = ({ counts }: GraphDiff): ChangeKind[] => CHANGE_KINDS.filter((kind) => counts[kind] > 0);

function totals(diff: GraphDiff): string {
  const parts = kindsIn(diff).map((kind) => `${diff.counts[kind]} ${HEADINGS[kind].toLowerCase()}`);
  return parts.join(", ") || "No differences";
}

type FormatUrl = (url: string) => string;

function stateOf({ state, status, reason, target }: ChangeSide, formatUrl: FormatUrl): string {
  if (target !== undefined) return `${status} to ${formatUrl(target)}`;
  if (state === "skipped") return `skipped: ${reason}`;
  return String(reason === undefined || reason === "http" ? (status ?? state) : reason);
}

/** Returns the short note that follows a URL, or "". */
function noteFor({ change, before, after, cause, also }: Difference["record"], formatUrl: FormatUrl): string {
  if (!after) return change === "mended" ? "no longer linked" : "";
  if (!before) return after.state === "ok" ? "" : `${stateOf(after, formatUrl)}, new`;
  const [from, to] = [before, after].map(({ orphan, depth }) => (orphan ? "orphan" : `depth ${depth}`));
  const move = `${to}, was ${from}`;
  if (change === "moved") return move;
  if (change === "changed") return "";
  if (change !== "deindexed") return `${stateOf(after, formatUrl)}, was ${stateOf(before, formatUrl)}`;
  const why = cause === "noindex" ? "now noindex" : `canonical is now ${formatUrl(after.canonical ?? "")}`;
  return also?.includes("moved") ? `${why}; ${move}` : why;
}

/** Returns a line for each part of a page that has changed. `quote` makes the site's text safe. */
function editsOf({ before, after, changed = [] }: Difference["record"], quote: (text: string) => string): string[] {
  return changed.map((part) => {
    const [was, now] = [before, after].map((side) => {
      if (part === "content") return count(side?.words ?? 0, "word");
      const value = side?.[part];
      return typeof value === "string" ? quote(value) : "none";
    });
    return part === "content" && was === now ? `content: edited, still ${now}` : `${part}: ${now}, was ${was}`;
  });
}

function* text(diff: GraphDiff): Generator<string> {
  for (const kind of kindsIn(diff)) {
    yield `${HEADINGS[kind]} (${diff.counts[kind]})\n`;
    for (const { record, linkers } of diff.differences(kind)) {
      const note = noteFor(record, printable);
      yield `  ${printable(record.url)}${note && `  (${note})`}\n`;
      for (const edit of editsOf(record, printableJson)) yield `    ${edit}\n`;
      for (const page of linkers) yield `    linked from ${printable(diff.later.url(page))}\n`;
    }
    yield "\n";
  }
  yield `${totals(diff)}\n`;
}

function* jsonl(diff: GraphDiff): Generator<string> {
  for (const kind of kindsIn(diff)) {
    for (const { record, linkers } of diff.differences(kind)) {
      yield printableJson(record).slice(0, -1);
      if (kind === "broken") yield ',"linkedFrom":[';
      for (const [at, page] of linkers.entries()) yield (at > 0 ? "," : "") + printableJson(diff.later.url(page));
      yield kind === "broken" ? "]}\n" : "}\n";
    }
  }
}

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_MARKDOWN_LENGTH = 60_000;
const MAX_LINKERS = 10;
const MAX_URL_LENGTH = 300;

/** Wraps text in a code span, which disables markup, mentions and links. The fence is longer than any run inside. */
function code(raw: string, maxLength = MAX_URL_LENGTH): string {
  const inner = clip(wellFormed(raw), maxLength);
  const fence = "`".repeat(Math.max(0, ...(inner.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const pad = /^[` ]|[` ]$|^$/.test(inner) ? " " : "";
  return fence + pad + inner + pad + fence;
}

function* markdown(diff: GraphDiff): Generator<string> {
  let opening = `## Site changes\n\n${totals(diff)}.\n`;
  const [bases] = diff.bases;
  if (bases) opening += `\nCompared by path: ${code(bases[0])} before, ${code(bases[1])} after.\n`;
  for (const warning of diff.warnings) opening += `\n> **Warning:** ${code(warning, 2 * MAX_URL_LENGTH)}\n`;
  yield opening;
  let room = MAX_MARKDOWN_LENGTH - opening.length;
  const kinds = kindsIn(diff);
  for (const [at, kind] of kinds.entries()) {
    let section = `\n### ${HEADINGS[kind]} (${diff.counts[kind]})\n\n`;
    let left = diff.counts[kind];
    for (const { record, linkers } of diff.differences(kind)) {
      const note = noteFor(record, code);
      let item = `- ${code(record.url)}${note && ` (${note})`}\n`;
      for (const edit of editsOf(record, code)) item += `  - ${edit}\n`;
      for (const page of linkers.subarray(0, MAX_LINKERS)) item += `  - linked from ${code(diff.later.url(page))}\n`;
      if (linkers.length > MAX_LINKERS) item += `  - and ${count(linkers.length - MAX_LINKERS, "more page")}\n`;
      // Each kind of change gets an equal share of the space, and leaves what it does not use to the next.
      if (section.length + item.length > room / (kinds.length - at)) break;
      section += item;
      left--;
    }
    if (left > 0) section += `- and ${digits(left)} more, which the text and jsonl formats list\n`;
    room -= section.length;
    yield section;
  }
}

const FORMATS = {
  text: { extensions: [".txt"], write: text },
  jsonl: { extensions: [".jsonl", ".ndjson"], write: jsonl },
  markdown: { extensions: [".md", ".markdown"], write: markdown },
};

export type DiffFormatName = keyof typeof FORMATS;

export const pickDiffFormat = formatPicker(FORMATS, "A diff has no format");

export const formatDiff = (diff: GraphDiff, name: DiffFormatName): Iterable<string> =>
  chunks(FORMATS[name].write(diff), "");
