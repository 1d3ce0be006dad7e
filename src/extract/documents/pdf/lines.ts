import type { Line, Piece } from "../types.js";
import { CELL_GAP, COLUMN_GAP, type Run, rowsOf, type TextContent, WORD_GAP } from "./runs.js";

/** TeX takes these characters from another font, even in code. */
const BORROWED = /^[<>{}|\\ ]+$/;
const MAX_SPACES = 120;
const [MIN_SAMPLES, MAX_CODE_WIDTH] = [4, 0.8];
/** TeX draws an accent as a character of its own before its letter, and other programs after it. */
const ACCENT = /[´`¨ˆ˜ˇ¸˚˘˙˝˛¯]/;
const COMBINING: Record<string, string> = { "`": "\u0300", ˆ: "\u0302", ˇ: "\u030c" };

/** The spaces that fill a width in a fixed-width font. */
export const spaces = (width: number, characterWidth: number): string =>
  " ".repeat(Math.max(0, Math.min(MAX_SPACES, Math.round(width / characterWidth) || 0)));

/** Not every fixed-width font says that it is one, and those for Chinese and Japanese are not for code. */
function fixedWidthFonts({ items, styles }: TextContent): Set<string> {
  const samples = new Map<string, Map<string, number>>();
  for (const item of items) {
    if (!("str" in item) || !/\p{L}/u.test(item.str)) continue;
    const width = item.width / item.str.length / Math.hypot(item.transform[0], item.transform[1]);
    samples.set(item.fontName, (samples.get(item.fontName) ?? new Map()).set(item.str, width));
  }
  const isFixed = (font: string): boolean => {
    const widths = [...(samples.get(font)?.values() ?? [])].sort((one, other) => one - other);
    const middle = widths[widths.length >> 1] ?? 0;
    const alike = widths.filter((width) => Math.abs(width - middle) < 0.001).length;
    const isEven = alike >= MIN_SAMPLES && alike > 0.9 * widths.length && middle >= 0.5;
    return middle < MAX_CODE_WIDTH && (isEven || styles[font].fontFamily === "monospace");
  };
  return new Set(Object.keys(styles).filter(isFixed));
}

/** Returns a letter with an accent that was drawn as a character of its own. */
const accented = (letter: string, accent: string): string =>
  (letter.replace("ı", "i") + (COMBINING[accent] ?? accent.normalize("NFKD").trim())).normalize();

/** Returns two texts that overlap. An accent at the end of the first or the start of the second moves onto its letter. */
function withAccent(last: string, text: string): [last: string, text: string] {
  const end = last.slice(-1);
  if (ACCENT.test(end) && /^\p{L}/u.test(text)) return [last.slice(0, -1), accented(text[0], end) + text.slice(1)];
  if (ACCENT.test(text[0]) && /\p{L}/u.test(end)) return [last.slice(0, -1) + accented(end, text[0]), text.slice(1)];
  return [last, text];
}

function piecesOf(parts: readonly { gap: string; text: string; run: Run }[], fixedWidth: ReadonlySet<string>): Piece[] {
  const pieces: Piece[] = [];
  for (const [at, { gap, text, run }] of parts.entries()) {
    const [last, right] = [pieces.at(-1), run.x + run.width];
    const isInCode = fixedWidth.has(run.font) && fixedWidth.has(parts[at - 1]?.run.font);
    if (!last || run.x - last.right > (isInCode ? MAX_CODE_WIDTH : COLUMN_GAP) * run.size || right < last.x) {
      pieces.push({ x: run.x, y: run.y, right, size: run.size, text });
    } else {
      last.text += gap + text;
      last.right = Math.max(last.right, right);
    }
  }
  return pieces;
}

function lineOf(row: readonly Run[], page: number, fixedWidth: ReadonlySet<string>): Line {
  const [{ x, y, size, inMargin }] = row;
  const line: Line = { page, x, y, right: x, size, text: "", pieces: [], inMargin };
  /** They are joined at the end, because reading a growing string would copy it. */
  const parts: { gap: string; indent: string; text: string; run: Run }[] = [];
  let longest = 0;
  for (const run of row) {
    const [width, last] = [run.x - line.right, parts.at(-1)];
    let { text } = run;
    if (last && width < -WORD_GAP * run.size) [last.text, text] = withAccent(last.text, text);
    // A raised number would otherwise become a digit of the number before it.
    const isRaised = last && line.y - run.y > 0.2 * line.size && /\d/.test(last.text.slice(-1)) && /^\d/.test(text);
    const isApart = width > WORD_GAP * run.size || width < -CELL_GAP * run.size;
    const gap = width > CELL_GAP * run.size ? "\t" : isApart ? " " : isRaised ? "^" : "";
    parts.push({ gap, indent: spaces(width, run.width / run.text.length) || gap, text, run });
    line.right = text === "" ? Math.max(line.right, run.x + run.width) : run.x + run.width;
    if (text.length > longest) [longest, line.size] = [text.length, run.size];
  }
  line.text = parts.map(({ gap, text }) => gap + text).join("");
  line.pieces = piecesOf(parts, fixedWidth);
  if (row.every(({ font, text }) => fixedWidth.has(font) || BORROWED.test(text)))
    line.code = parts.map(({ indent, text }) => indent + text).join("");
  return line;
}

export function linesOf(content: TextContent, page: number, view: number[]): Line[] {
  const fixedWidth = fixedWidthFonts(content);
  return rowsOf(content, view).map((row) => lineOf(row, page, fixedWidth));
}
