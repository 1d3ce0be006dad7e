import { inSlices } from "../../white-space.js";

const MAYBE_MARKUP = /[\\`*_[\]<&~|]/;
// An underscore inside a word is never emphasis, and an ampersand matters only where it could start a reference.
const MARKUP = /[\\`*[\]<~|]|(?<![a-zA-Z\d])_|_(?![a-zA-Z\d])|&(?=#?\w{1,32};|#?\w{0,32}$)/g;

/** Escapes what could be read as inline markup or as HTML. */
export function escapeText(text: string): string {
  return MAYBE_MARKUP.test(text) ? inSlices(text, (slice) => slice.replace(MARKUP, "\\$&")) : text;
}

const BARE_URL = /(\bhttps?:\/\/[a-z\d](?:[^\s<>\\`|]{0,2000}[^\s<>\\`|.,:;!?'")\]*_~])?)/i;

/** Escapes text outside a link. GitHub would make an escape part of a bare URL, so such a URL becomes an autolink. */
export function escapeProse(text: string): string {
  const escaped = escapeText(text);
  if (escaped.length === text.length || !/:\/\/|www\./.test(text)) return escaped;
  const parts = text.split(BARE_URL);
  const write = (part: string, at: number): string => {
    if (at % 2 === 0) return escapeText(part).replace(/\bwww\.(?=[^\s\\]{0,2000}\\)/g, "www\\.");
    return MAYBE_MARKUP.test(part + /^\S*/.exec(parts[at + 1])?.[0]) ? `<${part}>` : part;
  };
  return parts.map(write).join("");
}

/** Makes TeX harmless to a parser that knows no formulas and reads it as Markdown. TeX ignores the added spaces. */
export function escapeTex(tex: string, inTable: boolean): string {
  const safe = tex
    .replace(/<(?=\S)|\](?=[([])/g, "$& ")
    .replaceAll("`", "‘")
    .replace(/\\$/, "\\ {}");
  return inTable ? safe.replaceAll("\\|", "\\Vert ").replaceAll("|", "\\vert ").trimEnd() : safe;
}

/** Escapes what could start a block: a heading, a quote, a list item, a rule, or the line under a table's header. */
export function escapeLineStart(line: string): string {
  if (/^[#>+=:-]/.test(line)) return `\\${line}`;
  // A code span cannot hold escapes, and a link that starts with such a span could be read as a link definition.
  // The test for `]:` only spares most links the replacements.
  if (
    line[0] === "[" &&
    line.includes("]:") &&
    /^\[[^\]]*`.*\]:/.test(
      line
        .slice(0, 1010)
        .replace(/\\./g, "")
        .replace(/\](?!:).*/, ""),
    )
  ) {
    return `&#32;${line}`;
  }
  return line.replace(/^(\d{1,9})([.)])(?= |$)/, "$1\\$2");
}

/** Returns a run of backticks that is longer than any in the code. */
export function fenceFor(code: string, minLength: number): string {
  let longest = 0;
  for (let start = code.indexOf("`"); start >= 0; ) {
    let end = start;
    while (code[end] === "`") end++;
    longest = Math.max(longest, end - start);
    start = code.indexOf("`", end);
  }
  return "`".repeat(Math.max(minLength, longest + 1));
}

export function codeSpan(code: string, inTable: boolean): string {
  // Parsers disagree on a backslash before a pipe in a cell. Some end the cell there, and read the rest as markup.
  if (inTable && code.includes("\\|")) return escapeText(code);
  const fence = fenceFor(code, 1);
  const padding = code[0] === "`" || code.endsWith("`") ? " " : "";
  return fence + padding + (inTable ? code.replaceAll("|", "\\|") : code) + padding + fence;
}

/** Each link to a method has parentheses, and this takes a fraction of the time of `replace`. */
export function escapeParentheses(text: string): string {
  let escaped = "";
  let from = 0;
  for (let open = text.indexOf("("), close = text.indexOf(")"); open >= 0 || close >= 0; ) {
    const at = close < 0 || (open >= 0 && open < close) ? open : close;
    escaped += `${text.slice(from, at)}\\`;
    from = at;
    if (at === open) open = text.indexOf("(", at + 1);
    else close = text.indexOf(")", at + 1);
  }
  return escaped + text.slice(from);
}

const UNSAFE_IN_TARGET = /[\0-\x20<>\\`|]/g;

/** Writes a URL as the destination of a link. */
export function escapeTarget(url: string): string {
  if (!/[\0-\x20<>\\`|()&]/.test(url)) return url;
  const safe = /[\0-\x20<>\\`|&]/.test(url)
    ? url.replace(UNSAFE_IN_TARGET, encodeURIComponent).replace(/&(?=#?\w{1,32};)/g, "\\&")
    : url;
  return escapeParentheses(safe);
}
