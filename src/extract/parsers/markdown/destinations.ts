// The tree has the decoded URL of a link, but not the place where that is written.
import type { MdastNode } from "satteri";
import { endOf, startOf } from "./tree.js";

export type Range = readonly [start: number, end: number];

/** Returns the source range of the destination of a link, an image or a definition, without any angle brackets. */
export function destinationOf(source: string, node: MdastNode): Range {
  const [start, end] = [startOf(node), endOf(node)];
  if (source[start] === "<") return [start + 1, end - 1];
  if (node.type === "link" && source[start] !== "[") return [start, end];
  const text = source.slice(start, end);
  const lastChild = node.type === "link" ? node.children.at(-1) : undefined;
  const labelEnd = lastChild ? text.indexOf("](", endOf(lastChild) - start) : endOfLabel(text, node.type === "image");
  // The destination may be on the next line, after the markers of a quote.
  const gap = /[ \t]*(?:[\r\n][\s>]*)?/y;
  gap.lastIndex = labelEnd + 2;
  gap.test(text);
  const from = gap.lastIndex;
  const bracketed = text[from] === "<";
  let depth = 0;
  let to = from;
  for (; to < text.length; to++) {
    const char = text[to];
    if (char === "\\" && text[to + 1] > " ") to++;
    else if (bracketed ? char === ">" : char <= " " || (char === ")" && depth-- === 0)) break;
    else if (char === "(") depth++;
  }
  return [start + from + Number(bracketed), start + to];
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
