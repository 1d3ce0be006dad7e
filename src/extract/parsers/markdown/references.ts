// A reference without a definition is no link to the parser, which leaves it as text.
import { escape as percentEncoded } from "node:querystring";
import { UNDEFINED_REFERENCE } from "../../../core/links.js";

const LABEL = /(?<!\\)\]\[([^[\]\n]{0,100})\](?![([])/g;
const MAX_TEXT_LENGTH = 300;

export interface UndefinedReference {
  readonly start: number;
  readonly end: number;
  readonly text: string;
  readonly url: string;
  /** It starts a line or an item, and words follow it. */
  readonly startsEntry: boolean;
}

/** Returns the node of a reference. Labels that differ in letter case or white space are the same. */
export const referenceTo = (label: string): string =>
  UNDEFINED_REFERENCE + percentEncoded(label.trim().replace(/\s+/g, " ").toLowerCase());

/** Finds each `[text][label]` and `[label][]` whose label lies in a range of plain text. */
export function* undefinedReferences(source: string, from: number, to: number): Generator<UndefinedReference> {
  for (const { 0: tail, 1: label, index } of source.slice(from, to).matchAll(LABEL)) {
    const [close, end] = [from + index, from + index + tail.length];
    const window = source.slice(Math.max(0, close - MAX_TEXT_LENGTH), close);
    const [, before, text] = /(.?)!?\[((?:[^[\]\n]|\n(?![ \t]*\r?\n)|\[[^[\]]*\])+)$/su.exec(window) ?? [];
    // `a[i][j]` and `f()[0][1]` are code.
    if (text === undefined || /[\w\])\\]/.test(before) || /^\w/.test(source[end] ?? "")) continue;
    // These are task boxes, footnotes, citations, indexes, classes of characters, types and optional arguments.
    const isOther = /^[ x]$|^\^|<a /i.test(text) || /^([\^,]|\s|[-+*] |\w-\w(\w-\w)*$|\w?\W*$(?<=\W))/.test(label);
    const isIndexes = /^(\d+|.)$/.test(text) && /^(\d*|.)$/.test(label);
    // A change log starts its entries with tags, as in `[Fix][Core]`, or with a number and an author.
    const isFirst = /(^|\n)\W*$/.test(window.slice(0, -text.length - 1));
    const isCredit = /#\d+$/.test(text) && label !== "" && !label.includes(text.replace(/.*#/s, ""));
    const isTags = isFirst && (isCredit || /^([A-Z]\S*\n){2}$/.test(`${text}\n${label}\n`));
    if (isOther || isIndexes || isTags) continue;
    yield {
      start: close - text.length - 1,
      end,
      text,
      url: referenceTo(label || text),
      startsEntry: isFirst && label !== "" && /^:? \S/.test(source.slice(end, end + 3)),
    };
  }
}
