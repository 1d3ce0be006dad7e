import type { getDocumentProxy } from "unpdf";
import type { Line } from "../types.js";

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;
type TextContent = Awaited<ReturnType<Page["getTextContent"]>>;

/** Gaps are measured in font sizes. */
const [WORD_GAP, CELL_GAP] = [0.15, 1.5];
/** TeX takes these characters from another font, even in code. */
const BORROWED = /^[<>{}|\\ ]+$/;
const MAX_SPACES = 120;
const [MIN_SAMPLES, MAX_CODE_WIDTH] = [4, 0.8];
/** TeX draws an accent as a character of its own, over the letter that follows. */
const ACCENT = /[´`¨ˆ˜ˇ¸˚]$/;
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

/** Groups the text of a page into lines. They stay in the order in which they are drawn, which keeps columns apart. */
export function linesOf(content: TextContent, page: number, [, bottom, , top]: number[]): Line[] {
  const lines: Line[] = [];
  const fixedWidth = fixedWidthFonts(content);
  /** The parts of the last line. They are joined at its end, because reading a growing string would copy it. */
  let parts: { gap: string; indent: string; text: string }[] = [];
  let [longest, isCode] = [0, true];
  function endLine(): void {
    const line = lines.at(-1);
    if (!line) return;
    line.text = parts.map(({ gap, text }) => gap + text).join("");
    if (isCode) line.code = parts.map(({ indent, text }) => indent + text).join("");
    [parts, longest, isCode] = [[], 0, true];
  }
  for (const item of content.items) {
    if (!("str" in item)) continue;
    let text = item.str.replace(/\p{Cc}/gu, "").trim();
    if (text === "") continue;
    const [a, b, c, d, e, f] = item.transform as number[];
    // Positions are taken along the text's own direction, so that a rotated page reads like any other.
    const [angle, size] = [Math.atan2(b, a), Math.hypot(c, d)];
    const [x, y] = [e * Math.cos(angle) + f * Math.sin(angle), e * Math.sin(angle) - f * Math.cos(angle)];
    let line = lines.at(-1);
    if (!line || Math.abs(y - line.y) > 0.6 * Math.max(size, line.size)) {
      endLine();
      const inMargin = Math.min(top - f, f - bottom) < (top - bottom) / 4;
      line = { page, x, y, right: x, size, text: "", inMargin };
      lines.push(line);
    }
    const [width, last] = [x - line.right, parts.at(-1)];
    const accent = last && width < -WORD_GAP * size && /^\p{L}/u.test(text) && ACCENT.exec(last.text)?.[0];
    if (last && accent) {
      last.text = last.text.slice(0, -1);
      const mark = COMBINING[accent] ?? accent.normalize("NFKD").trim();
      text = (text[0].replace("ı", "i") + mark).normalize() + text.slice(1);
    }
    // A raised number would otherwise become a digit of the number before it.
    const isRaised = last && line.y - y > 0.2 * line.size && /\d/.test(last.text.slice(-1)) && /^\d/.test(text);
    const isApart = width > WORD_GAP * size || width < -CELL_GAP * size;
    const gap = width > CELL_GAP * size ? "\t" : isApart ? " " : isRaised ? "^" : "";
    parts.push({ gap, indent: spaces(width, item.width / text.length) || gap, text });
    isCode &&= fixedWidth.has(item.fontName) || BORROWED.test(text);
    line.right = x + item.width;
    if (text.length > longest) [longest, line.size] = [text.length, size];
  }
  endLine();
  return lines;
}
