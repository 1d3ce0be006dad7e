import { mountsOf } from "../core/graph.js";
import type { FindingDiff } from "../findings/diff.js";
import type { Difference, GraphDiff } from "../graph/diff.js";
import { CHANGE_KINDS, type ChangeKind, type ChangeSide } from "../model/changes.js";
import { folderNames, showHosts } from "../url/display.js";
import { count, digits, printable, printableJson } from "../util/text.js";
import { chunks } from "./chunks.js";
import { findingsAsMarkdown, findingsAsText, findingTotals } from "./diff-findings.js";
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

/** What a report shows: the changes to the URLs, the changes to the findings of two audits, or both. */
export interface DiffContent {
  readonly diff: GraphDiff;
  readonly findings: FindingDiff | undefined;
  readonly onlyFindings: boolean;
}

function totals({ diff, findings }: DiffContent): string {
  const parts = kindsIn(diff).map((kind) => `${diff.counts[kind]} ${HEADINGS[kind].toLowerCase()}`);
  return (
    parts.join(", ") || (findings?.rules.some((one) => one.new + one.fixed > 0) ? "No URL differs" : "No differences")
  );
}

type FormatUrl = (url: string) => string;

/** People see the name of a folder instead of its placeholder host. */
export function urlFormatter({ earlier, later }: GraphDiff, quote: FormatUrl): FormatUrl {
  const names = new Map([earlier, later].flatMap(({ info }) => [...folderNames(mountsOf(info))]));
  return (url) => quote(showHosts(names, url));
}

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

function* text(content: DiffContent): Generator<string> {
  const { diff, findings, onlyFindings } = content;
  const show = urlFormatter(diff, printable);
  for (const kind of onlyFindings ? [] : kindsIn(diff)) {
    yield `${HEADINGS[kind]} (${diff.counts[kind]})\n`;
    for (const { record, linkers } of diff.differences(kind)) {
      const note = noteFor(record, show);
      yield `  ${show(record.url)}${note && `  (${note})`}\n`;
      for (const edit of editsOf(record, printableJson)) yield `    ${edit}\n`;
      for (const page of linkers) yield `    linked from ${show(diff.later.url(page))}\n`;
    }
    yield "\n";
  }
  if (findings) yield* [...findingsAsText(findings), `${findingTotals(findings)}\n`];
  if (!onlyFindings) yield `${totals(content)}\n`;
}

/** All lines have one shape, so findings come instead of the changes to the URLs. */
function* jsonl({ diff, findings, onlyFindings }: DiffContent): Generator<string> {
  if (onlyFindings) for (const change of findings?.changes() ?? []) yield `${printableJson(change)}\n`;
  for (const kind of onlyFindings ? [] : kindsIn(diff)) {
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

function* markdown(content: DiffContent): Generator<string> {
  const { diff, findings, onlyFindings } = content;
  const kinds = onlyFindings ? [] : kindsIn(diff);
  const show = urlFormatter(diff, code);
  let opening = `## Site changes\n${onlyFindings ? "" : `\n${totals(content)}.\n`}`;
  const [bases] = diff.bases;
  if (bases) opening += `\nCompared by path: ${show(bases[0])} before, ${show(bases[1])} after.\n`;
  for (const warning of diff.warnings) opening += `\n> **Warning:** ${code(warning, 2 * MAX_URL_LENGTH)}\n`;
  if (findings) opening += findingsAsMarkdown(findings, (MAX_MARKDOWN_LENGTH - opening.length) / 2, code);
  yield opening;
  let room = MAX_MARKDOWN_LENGTH - opening.length;
  for (const [at, kind] of kinds.entries()) {
    let section = `\n### ${HEADINGS[kind]} (${diff.counts[kind]})\n\n`;
    let left = diff.counts[kind];
    for (const { record, linkers } of diff.differences(kind)) {
      const note = noteFor(record, show);
      let item = `- ${show(record.url)}${note && ` (${note})`}\n`;
      for (const edit of editsOf(record, code)) item += `  - ${edit}\n`;
      for (const page of linkers.subarray(0, MAX_LINKERS)) item += `  - linked from ${show(diff.later.url(page))}\n`;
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

export const formatDiff = (content: DiffContent, name: DiffFormatName): Iterable<string> =>
  chunks(FORMATS[name].write(content), "");
