// The tree has the decoded URL of a link, but not the place where that is written.
import type { MarkdownNodes, Range } from "./nodes.js";

export type LinkType = "link" | "image" | "definition";

/** The destination may be on the next line, after the markers of a quote. */
const GAP = /[ \t]*(?:[\r\n][\s>]*)?/y;
/** These match an escape, and each character that may end a destination with angle brackets and without. */
const IN_BRACKETS = /\\[^\0- ]|>/g;
const BARE = /\\[^\0- ]|[\0- ()]/g;

/** Returns the source range of a destination, without any angle brackets. The whole node goes from `start` to `end`. */
export function destinationOf(
  source: string,
  nodes: MarkdownNodes,
  node: number,
  type: LinkType,
  start: number,
  end: number,
): Range {
  if (source[start] === "<") return [start + 1, end - 1];
  if (type === "link" && source[start] !== "[") return [start, end];
  const text = source.slice(start, end);
  const lastChild = type === "link" ? nodes.lastChild(node) : undefined;
  const labelEnd = lastChild
    ? text.indexOf("](", nodes.range(lastChild)[1] - start)
    : endOfLabel(text, type === "image");
  GAP.lastIndex = labelEnd + 2;
  GAP.test(text);
  const isBracketed = text[GAP.lastIndex] === "<";
  const from = start + GAP.lastIndex + Number(isBracketed);
  const stop = isBracketed ? IN_BRACKETS : BARE;
  stop.lastIndex = GAP.lastIndex;
  for (let depth = 0, found = stop.exec(text); found; found = stop.exec(text)) {
    const token = found[0];
    if (token === "(") depth++;
    else if (token.length === 1 && (token !== ")" || depth-- === 0)) return [from, start + found.index];
  }
  return [from, start + text.length];
}

/** Returns the index of the bracket that closes the first one. A bracket in an image's code span does not count. */
function endOfLabel(text: string, hasCode: boolean): number {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(hasCode ? /\\.|`[^`]*`|[[\]]/g : /\\.|[[\]]/g)) {
    if (token === "[") depth++;
    else if (token === "]" && --depth === 0) return index;
  }
  return text.lastIndexOf("](");
}
