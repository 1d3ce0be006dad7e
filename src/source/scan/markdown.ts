// Generators disagree about Markdown: what is indented code for one is an admonition for another, and a template
// expression may stand where CommonMark allows no space. So this finds whatever could be a link in any of them.

import { hide, type Span } from "./types.js";

const DESTINATION =
  /\([ \t\r\n]{0,80}(?:<([^<>\n]{1,2000})>|((?:\\.|[^ \t\r\n()\\]|\([^ \t\r\n()]{0,200}\)){1,2000}))/dy;
const DEFINITION = /^([ \t>]*)\[([^^[\]\n][^[\]\n]*)\]:[ \t]*(?:\r?\n[ \t]*)?(?:<([^<>\n]+)>|([^ \t\r\n]+))/dgm;
const REFERENCE = /\[([^[\]]{0,999})\]/y;
const MAX_LABEL_LENGTH = 999;

type Range = readonly [start: number, end: number];

const nameOf = (label: string): string => label.replace(/[ \t\r\n]+/g, " ").toLowerCase();

/** Adds the inline and reference links of `visible` to `spans`, and returns it with their targets hidden. */
export function scanMarkdown(visible: string, original: string, spans: Span[]): string {
  const definitions = new Map<string, Range>();
  const unused = new Map<Range, number>();
  for (const { 1: indent, 2: label, index, indices } of visible.matchAll(DEFINITION)) {
    const range = (indices?.[3] ?? indices?.[4]) as Range;
    const name = nameOf(original.slice(index + indent.length + 1).slice(0, label.length));
    if (!definitions.has(name)) definitions.set(name, range);
    unused.set(range, index + indent.length);
  }
  const text = visible.replace(DEFINITION, hide);
  const opened: number[] = [];
  const parts: string[] = [];
  let copied = 0;
  let indented = false;
  const tokens = /\\.|[[\]]|^(?: {4}|\t)|\n/gm;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const { 0: char, index } = token;
    if (char === "[") opened.push(index);
    else if (char.trim() === "") indented = char !== "\n";
    const open = char === "]" ? opened.pop() : undefined;
    if (open === undefined || index - open > MAX_LABEL_LENGTH) continue;
    const label = original.slice(open + 1, index);
    DESTINATION.lastIndex = REFERENCE.lastIndex = index + 1;
    const inline = DESTINATION.exec(text)?.indices;
    const reference = inline ? undefined : REFERENCE.exec(text)?.[0];
    const name = original.slice(index + 2, index + (reference?.length ?? 0)) || label;
    const range = inline ? (inline[1] ?? inline[2]) : definitions.get(nameOf(name));
    if (!range) continue;
    const [start, end] = range;
    const linkStart = text[open - 1] === "!" ? open - 1 : open;
    spans.push({ start, end, linkStart, syntax: "markdown", label, doubtful: indented });
    unused.delete(range);
    tokens.lastIndex = inline?.[0]?.[1] ?? index + 1 + (reference?.length ?? 0);
    parts.push(text.slice(copied, index), hide(text.slice(index, tokens.lastIndex)));
    copied = tokens.lastIndex;
  }
  for (const [[start, end], linkStart] of unused)
    spans.push({ start, end, linkStart, syntax: "markdown", doubtful: true });
  return parts.join("") + text.slice(copied);
}
