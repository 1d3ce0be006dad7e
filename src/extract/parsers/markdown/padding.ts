// The MDX parser takes quadratic time or memory on a long document of elements. Text that changes no link prevents that.
import { partitionPoint } from "../../../util/collections.js";

/** This is text in Markdown and JSX, and a comment in JavaScript. It ends with a private-use character. */
const FILLER = " //\ue001";
const PADDING = /\n? ?\/\/\ue001/g;
/** A shorter document is quick to parse as it is. */
const MIN_LENGTH = 20_000;
/** For each `<` and `{`, the parser searches the text back to the last blank line. */
const MAX_BLOCK_LENGTH = 1000;
const ONLY_A_TAG = /^[ \t]*<\/?[\w.]+(?:\s[^<>]*)?>\s*$/;
/** In a table on one long line, these tags get lines of their own, unless they are in code. */
const TABLE_TAG = /`[^`]*`|(<\/?(?:table|thead|tbody|tfoot|tr)(?: [^<>]*)?>)/g;
const DELIMITER_ROW = /^[ \t]*\|(?: *:?-+:? *\|)+\s*$/;
/** A heading, a row of a table and a definition must end as they do. */
const MAY_BE_PARAGRAPH = /^[ \t]*[^\s#|[]/;
/** Text before an end tag, or a second expression, makes a line part of a paragraph. */
const INLINE_JSX = /[^\s>}][ \t]*<\/|\}[ \t]+\{/;

export interface Padded {
  readonly text: string;
  /** These take the padding out of an offset and out of a text node. */
  sourceOffset(offset: number): number;
  sourceText(text: string): string;
}

/** Returns undefined for a text that needs no padding. */
export function padMdx(source: string): Padded | undefined {
  if (source.length < MIN_LENGTH) return undefined;
  const parts: string[] = [];
  /** For each insertion: its range in the padded text, and its offset in the source. */
  const [starts, ends, offsets]: number[][] = [[], [], []];
  function insert(offset: number, text: string): void {
    const start = (ends.at(-1) ?? 0) + offset - (offsets.at(-1) ?? 0);
    parts.push(source.slice(offsets.at(-1), offset), text);
    offsets.push(offset);
    starts.push(start);
    ends.push(start + text.length);
  }
  let [blockStart, delimiter, lastEnd] = [0, "", 0];
  for (const { 0: line, index } of source.matchAll(/^[ \t]*\S.*/gm)) {
    if (!/^\r?\n$/.test(source.slice(lastEnd, index))) [blockStart, delimiter] = [index, ""];
    lastEnd = index + line.length;
    const isRow = delimiter !== "" && line.includes("{") && line.trimStart()[0] === "|";
    if (index - blockStart > MAX_BLOCK_LENGTH && (isRow || ONLY_A_TAG.test(line))) {
      // A table goes on under a new header.
      insert(index, isRow ? `\n${delimiter}\n${delimiter}\n` : "\n");
      blockStart = index;
    }
    if (DELIMITER_ROW.test(line)) delimiter = line;
    if (line.length > MIN_LENGTH && /^<table\b.*<\/table>\s*$/.test(line)) {
      for (const { 1: tag, index: at } of line.matchAll(TABLE_TAG))
        for (const edge of tag ? [0, tag.length] : []) insert(index + at + edge, "\n\n");
      continue;
    }
    if (!/[>}]/.test(line.trimEnd().at(-1) ?? "") || !MAY_BE_PARAGRAPH.test(line) || !INLINE_JSX.test(line)) continue;
    // The parser copies all the siblings of a paragraph that is nothing but elements, and searches its last line again.
    insert(lastEnd, line.length > MAX_BLOCK_LENGTH ? `\n${FILLER}` : FILLER);
  }
  if (parts.length === 0) return undefined;

  function sourceOffset(padded: number): number {
    const low = partitionPoint(starts.length, (at) => starts[at] < padded);
    return low === 0 ? padded : offsets[low - 1] + Math.max(0, padded - ends[low - 1]);
  }
  return {
    text: parts.join("") + source.slice(offsets.at(-1)),
    sourceOffset,
    sourceText: (text) => text.replace(PADDING, ""),
  };
}
