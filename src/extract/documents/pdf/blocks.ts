// A PDF only has positioned text. This file finds its paragraphs, lists, tables and code, and writes them as HTML.
import { escapeText } from "entities/escape";
import type { Line } from "../types.js";
import { endsInHyphen, LineEnds } from "./line-ends.js";
import { spaces } from "./lines.js";
import { findTables, type Table } from "./tables.js";

type Kind = "heading" | "code" | "bullet" | "number" | "row" | "paragraph";
interface Block {
  readonly kind: Kind;
  readonly lines: Line[];
  /** Rows without this keep their tabs, because a cell in the wrong column would mislead. */
  readonly table?: Table;
}

/** Word takes its bullets from the private use area of a symbol font. */
const BULLET = /^(?:[•◦▪■●○‣\uf0a7\uf0b7]\s?|[-–*∗·]\s)(?=\S)/;
const NUMBER = /^(\d{1,3})[.)]\s(?=\S)/;
/** The dots that lead to a page number in a table of contents or an index. */
const LEADER = /(?:\s?\.){5,}\s?/g;
const SENTENCE_END = /[.!?:。]["”’)]?$/;
/** The width of a column is taken from this many lines before and after a line. */
const NEIGHBOURS = 6;

const endsSentence = ({ text }: Line): boolean => SENTENCE_END.test(text.slice(-2));
const hasLeader = ({ text }: Line): boolean => text.search(LEADER) >= 0;
/** Texinfo draws a label such as "[Function]" before the line at whose end it stands. */
const hasMarginLabel = ({ pieces }: Line): boolean => pieces.length > 1 && pieces[1].right < pieces[0].x;
const startsInLowerCase = ({ text }: Line): boolean => /^\p{Ll}/u.test(text);
const characterWidth = ({ x, right, code, text }: Line): number => (right - x) / (code ?? text).length;

function kindOf(line: Line): Kind {
  if (line.level) return "heading";
  if (hasLeader(line)) return "paragraph";
  if (line.code !== undefined) return "code";
  if (BULLET.test(line.text)) return "bullet";
  if (NUMBER.test(line.text)) return "number";
  return line.text.includes("\t") ? "row" : "paragraph";
}

/** The distance of the lines of a paragraph, in font sizes. It is measured where a sentence runs on. */
function leadingOf(lines: readonly Line[]): number {
  const steps = lines.slice(1).flatMap((line, at) => {
    const step = (line.y - lines[at].y) / line.size;
    return startsInLowerCase(line) && !line.code && !endsSentence(lines[at]) && step > 0.8 && step < 3 ? step : [];
  });
  return steps.sort((one, other) => one - other)[steps.length >> 1] ?? 1.3;
}

function blocksOf(lines: readonly Line[]): Block[] {
  const leading = leadingOf(lines);

  /** Whether the first word of a line would have fitted on the line before it. */
  function wouldFit(at: number): boolean {
    const [last, line] = [lines[at - 1], lines[at]];
    const near = lines.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS);
    const edge = Math.max(last.right, ...near.map(({ x, right }) => (x < last.right ? right : 0)));
    return last.right + (line.text.split(/\s/, 1)[0].length + 4) * characterWidth(line) < edge;
  }

  function continues(block: Block, at: number, kind: Kind): boolean {
    const [last, line] = [lines[at - 1], lines[at]];
    if (block.kind === "heading" || kind === "heading" || hasLeader(last)) return false;
    const step = (line.y - last.y) / line.size;
    const isNewColumn = line.page !== last.page || step < 0;
    if (block.kind === "code") return kind === "code" && (isNewColumn || step < 3.5 * leading);
    if (!isNewColumn && line.y - last.y > 1.15 * leading * Math.max(line.size, last.size)) return false;
    // A line that is mostly inline code may be in another size, but then the sentence runs on from a full line.
    const isOtherSize = Math.abs(line.size - last.size) > 0.12 * line.size;
    if (isOtherSize && (isNewColumn || !startsInLowerCase(line) || wouldFit(at))) return false;
    if (block.kind === "row") return kind === "row" || endsInHyphen(last.text);
    if (endsInHyphen(last.text)) return true;
    if (kind === "row" || (kind === "bullet" && !/^[-–]/.test(line.text))) return false;
    // A sentence may wrap just before a number, a dash or a name in a fixed-width font.
    if (kind !== "paragraph") return kind !== block.kind && !isNewColumn && !endsSentence(last) && !wouldFit(at);
    if (startsInLowerCase(line) && !endsSentence(last)) return true;
    if (isNewColumn) return false;
    const indent = (line.x - last.x) / line.size;
    if (block.kind !== "paragraph" && block.lines.length === 1) return indent > 0.3;
    return !wouldFit(at) && !(endsSentence(last) && (indent > 0.8 || (indent < -0.8 && block.lines.length > 1)));
  }

  const blocks: Block[] = [];
  const tables = findTables(lines, (line) => !line.level && !hasLeader(line) && !hasMarginLabel(line));
  for (let at = 0; at < lines.length; at++) {
    const [block, line, kind, table] = [blocks.at(-1), lines[at], kindOf(lines[at]), tables.get(at)];
    if (table) {
      blocks.push({ kind: "row", lines: lines.slice(at, table.end), table });
      at = table.end - 1;
    } else if (block && !block.table && continues(block, at, kind)) block.lines.push(line);
    else blocks.push({ kind, lines: [line] });
  }
  return blocks;
}

function codeOf(lines: readonly Line[]): string {
  const left = lines.reduce((least, { x }) => Math.min(least, x), Infinity);
  const written = lines.map((line, at) => {
    const follows = at > 0 && line.page === lines[at - 1].page && line.y - lines[at - 1].y > 1.8 * line.size;
    return `${follows ? "\n" : ""}${spaces(line.x - left, characterWidth(line))}${line.code}`;
  });
  return written.join("\n");
}

/** A word that the end of a page split is completed there, if the next page begins with a heading. */
function mendSplitWords(lines: readonly Line[], ends: LineEnds): Line[] {
  for (let at = 2; at < lines.length; at++) {
    const [last, between, line] = lines.slice(at - 2, at + 1);
    if (!between.level || last.code || line.level || !endsInHyphen(last.text) || !startsInLowerCase(line)) continue;
    const [rest] = line.text.split(/\s/, 1);
    last.text = ends.before(last.text, rest) + rest;
    line.text = line.text.slice(rest.length + 1);
    // Their pieces still have the halves of the word.
    last.pieces = line.pieces = [];
  }
  return lines.filter(({ text }) => text !== "");
}

function tableHtml({ rows, width }: Table, ends: LineEnds): string {
  const written = rows.map((cells) => {
    let next = 0;
    const html = cells.map(({ column, span, texts }) => {
      const empty = "<td>".repeat(column - next);
      next = column + span;
      return `${empty}<td${span > 1 ? ` colspan="${span}"` : ""}>${htmlOf(texts, ends)}`;
    });
    return `<tr>${html.join("")}${"<td>".repeat(Math.max(0, width - next))}`;
  });
  return written.join("");
}

/** Joins the lines of a paragraph or a cell. `isRowEnd` says which line breaks stay. */
function htmlOf(texts: readonly string[], ends: LineEnds, isRowEnd = (_text: string): boolean => false): string {
  const joined = texts.map((text, at) =>
    at === texts.length - 1 ? text : isRowEnd(text) ? `${text}\n` : ends.before(text, texts[at + 1]),
  );
  return escapeText(joined.join("").replace(LEADER, " … ").replaceAll("\u00ad", ""));
}

const numberOf = (block: Block | undefined): number =>
  block?.kind === "number" ? Number.parseInt(block.lines[0].text, 10) : Number.NaN;

/** Each heading has the id `page=N`, by which a viewer opens a PDF at that page. So has a page's first block. */
export function toHtml(lines: readonly Line[]): string {
  const ends = new LineEnds(lines.map(({ text }) => text));
  const blocks = blocksOf(mendSplitWords(lines, ends));

  function write(block: Block, at: number): string {
    const { kind, lines: parts } = block;
    const [previous, next, { page, level = 1 }] = [blocks[at - 1], blocks[at + 1], parts[0]];
    const id = kind === "heading" || page !== previous?.lines[0].page ? ` id="page=${page}"` : "";
    const element = (name: string, html: string): string => `<${name}${id}>${html}</${name}>`;
    if (block.table) return element("table", tableHtml(block.table, ends));
    const html = htmlOf(
      parts.map(({ text }) => text),
      ends,
      (text) => kind === "row" && !endsInHyphen(text),
    );
    switch (kind) {
      case "heading":
        return element(`h${Math.min(level, 6)}`, html);
      case "code":
        return element("pre", escapeText(codeOf(parts)));
      case "bullet": {
        const item = element("li", html.replace(BULLET, ""));
        return `${previous?.kind === kind ? "" : "<ul>"}${item}${next?.kind === kind ? "" : "</ul>"}`;
      }
      case "number": {
        // A list counts on from its first item, so any other number starts a new one.
        const [number, item] = [numberOf(block), element("li", html.replace(NUMBER, ""))];
        const start = numberOf(previous) === number - 1 ? "" : `<ol start="${number}">`;
        return `${start}${item}${numberOf(next) === number + 1 ? "" : "</ol>"}`;
      }
      case "row":
        return element("p", html.replaceAll("\n", "<br>"));
      case "paragraph":
        return element("p", html);
    }
  }
  return blocks.map(write).join("\n");
}
