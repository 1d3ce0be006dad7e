// Hides code samples and comments, whose links are shown or dropped and not followed.

import { hide } from "./types.js";

const FENCE = /^[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}|~{3,})(.*)/;
const CODE_SPAN = /(?<![`\\])(`{1,8})(?!`)(?:[^\n]|\n(?![ \t\r]*\n)){1,1000}?(?<!`)\1(?!`)/;
const COMMENT = /<!--[\s\S]*?(?:-->|$)|\{(?:\{-? ?|\{[<%])?\/\*[\s\S]*?(?:\*\/|$)/;
const CODE_TAG = /\{[{%][<%-]?[ ]*(highlight|comment)\b[\s\S]*?(?:(?:\/|end)(?:highlight|comment)\b|$)/;
const NOT_PROSE = new RegExp([CODE_SPAN, COMMENT, CODE_TAG].map(({ source }) => source).join("|"), "g");
const NOT_TEMPLATE = new RegExp(
  [COMMENT, CODE_TAG, /\{# [\s\S]*?(?:#\}|$)/].map(({ source }) => source).join("|"),
  "g",
);

const byLine = (text: string, change: (line: string) => string): string => text.replace(/[^\r\n]+/g, change);

export function hideMarkdownCode(text: string): string {
  let open: string | undefined;
  const unfenced = byLine(text, (line) => {
    const [, fence, info] = FENCE.exec(line) ?? [];
    if (open !== undefined) {
      if (fence?.startsWith(open) && info.trim() === "") open = undefined;
      return hide(line);
    }
    if (fence === undefined || (fence[0] === "`" && info.includes("`"))) return line;
    open = fence;
    return hide(line);
  });
  return unfenced.replace(NOT_PROSE, hide);
}

/** In reStructuredText, a literal block or a comment is all that is indented below the line that opens it. */
export function hideRestCode(text: string): string {
  let outer = Infinity;
  const blocks = byLine(text, (line) => {
    const indent = line.search(/[^ \t]/);
    if (indent < 0 || indent > outer) return hide(line);
    const content = line.trim();
    const isComment = /^\.\.( (?![_[|]|[\w:-]+::)|$)/.test(content);
    const isCode = content.startsWith(".. ") ? /^\.\. (source)?code(-block)?::/.test(content) : content.endsWith("::");
    outer = isComment || isCode ? indent : Infinity;
    return isComment ? hide(line) : line;
  });
  return blocks.replace(/``[^`]+``/g, hide);
}

export const hideTemplateComments = (text: string): string => text.replace(NOT_TEMPLATE, hide);

export const hideLineComments = (text: string): string =>
  text.replace(/^[ \t]*(?:(?:#(?![\w-]+[ ]*\{)|\/\/).*|\/\*[\s\S]*?(?:\*\/|(?![\s\S])))/gm, hide);
