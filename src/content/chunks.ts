// Cuts the Markdown of a page's sections into chunks. Each possible cut has a rank that depends only on the text after it.
// The parts are joined across the lowest ranks first, so an edit moves no cut that is far from it, as filling each chunk
// in turn would.

import type { Section } from "./sections.js";
import { codeAt } from "./white-space.js";

export interface Chunk {
  /** The section in which it starts. */
  readonly section: Section;
  readonly markdown: string;
}

/** How good a place is for a cut. A line that is indented less, and a section that is nested less, is a better one. */
const RANK = { afterHeading: 0, character: 1, word: 2, sentence: 3, line: 4, block: 100, section: 1000 };
const MAX_INDENT = 90;
/** A chunk that is smaller than this part of the size joins a neighbour, although they are not of one section. */
const SMALL = 1 / 4;
/** A rank is drawn from this many characters, so that most edits leave it as it is. */
const KEY_LENGTH = 32;

/** The text between two possible cuts. */
interface Part {
  readonly section: Section;
  /** It starts with the white space that separates it from the part before. */
  readonly text: string;
  readonly rank: number;
  /** What a chunk repeats if it starts here, which is a fence or a table's header, and what it needs if it ends here. */
  readonly opening: string;
  readonly closing: string;
}

/** The markers of the lists, quotes and footnotes around a block. */
const MARKERS = /^(?:[> ]|[-*] |\d+[.)] |\[\^[^\]]{1,40}\]: )*/;
const markersOf = (line: string): string => (MARKERS.exec(line.slice(0, 200)) as string[])[0];

/** A term, or the label of a tab or a panel, is in bold. What follows it does not say what it is about. */
const LABEL = /^\*\*.*\*\*$/;
const MAX_LABEL_LENGTH = 300;

/** Yields the lines of each block, with the blank lines before them. It reads only the Markdown that we write. */
function* blocksOf(markdown: string): Generator<{ gap: string; lines: string[]; fence?: string }> {
  const lines = markdown.split("\n");
  const isBlank = (line: string): boolean => /^[> ]*$/.test(line);
  const startsItem = (line: string): boolean => /[^> ]/.test(markersOf(line));
  for (let at = 0, gap = ""; at < lines.length; gap = "\n") {
    while (at < lines.length && isBlank(lines[at])) gap += `${lines[at++]}\n`;
    if (at === lines.length) return;
    const start = at++;
    const fence = /^(`{3,})[^`]*$/.exec(lines[start].slice(markersOf(lines[start]).length))?.[1];
    if (fence) while (at < lines.length && lines[at++].replace(/^[> ]+/, "") !== fence);
    else while (at < lines.length && !isBlank(lines[at]) && !startsItem(lines[at])) at++;
    yield { gap, lines: lines.slice(start, at), fence };
  }
}

const CUTS = [
  [RANK.sentence, /(?<=[.!?;] |[。！？])/],
  [RANK.word, /(?<= )(?! )/],
] as const;

/** Splits a line that is longer than `room` into its sentences, and those into words and then characters if need be. */
function* piecesOf(text: string, rank: number, room: number, depth = 0): Generator<[text: string, rank: number]> {
  if (text.length <= room) return yield [text, rank];
  // The pattern counts code points, each of which may take two units.
  const characters = new RegExp(`.{1,${Math.max(1, room >> 3)}}`, "gsu");
  const pieces = depth < CUTS.length ? text.split(CUTS[depth][1]) : (text.match(characters) as string[]);
  const inner = CUTS[depth]?.[0] ?? RANK.character;
  for (const [at, piece] of pieces.entries()) yield* piecesOf(piece, at === 0 ? rank : inner, room, depth + 1);
}

/** Yields a block that is too long for a chunk line by line. Each piece of code has its fences, and each row its header. */
function* linesOf(lines: string[], fence: string | undefined, size: number): Generator<Omit<Part, "section">> {
  const isTable = !fence && /^[> ]*\| --- \|/.test(lines[1] ?? "");
  const markers = markersOf(lines[0]);
  const indent = /^[> ]*/.exec(lines[fence ? lines.length - 1 : 1] ?? "")?.[0] ?? "";
  let head = lines.slice(0, fence ? 1 : isTable ? 2 : 0).join("\n");
  let opening = head && `${indent}${head.slice(markers.length)}\n`;
  let closing = fence ? `\n${lines.at(-1)}` : "";
  // A header that leaves too little room for its rows is not repeated.
  if (Math.max(head.length, opening.length) + closing.length > 0.75 * size) head = opening = closing = "";
  const body = lines.slice(head === "" ? 0 : fence ? 1 : 2, closing ? -1 : undefined);
  const room = size - Math.max(head.length + 1, opening.length) - closing.length - indent.length;
  for (const [at, line] of body.entries()) {
    const pieces = [
      ...piecesOf(line, RANK.line, Math.max(room + (line.length <= room + indent.length ? indent.length : 0), 8)),
    ];
    for (const [index, [piece, rank]] of pieces.entries()) {
      const [isFirst, isLast] = [at === 0 && index === 0, at === body.length - 1 && index === pieces.length - 1];
      const text = (index > 0 ? "" : isFirst ? head && `${head}\n` : "\n") + piece + (isLast ? closing : "");
      const repeated = isFirst ? "" : index === 0 ? opening : opening && fence ? opening + indent : "";
      yield { text, rank, opening: repeated, closing: isLast ? "" : closing };
    }
  }
}

/** Yields the pieces of a block that is too long for a chunk. Those of a formula are formulas. */
function* piecesOfBlock(lines: string[], fence: string | undefined, size: number): Generator<Omit<Part, "section">> {
  const isFormula = lines[0].startsWith("$$", markersOf(lines[0]).length) && lines.at(-1)?.endsWith("$$");
  if (!isFormula) return yield* linesOf(lines, fence, size);
  const pieces = [...linesOf(lines, fence, size - 4)];
  for (const [at, { text, rank }] of pieces.entries())
    yield { text, rank, opening: at > 0 ? "$$" : "", closing: at < pieces.length - 1 ? "$$" : "" };
}

function partsOf(sections: readonly Section[], size: number): Part[] {
  const parts: Part[] = [];
  let [isAfterHeading, isAfterLabel] = [false, false];
  for (const section of sections) {
    let isFirst = true;
    for (const { gap, lines, fence } of blocksOf(section.markdown)) {
      const text = lines.join("\n");
      const indent = Math.min(markersOf(lines[0]).length, MAX_INDENT);
      const place = isFirst ? RANK.section - section.headings.length : RANK.block - indent;
      // A heading without text stays with its first subsection, but not with the next section.
      const leadsOn = isFirst
        ? isAfterHeading && section.level >= Math.min(7, (parts.at(-1) as Part).section.level + 1)
        : isAfterHeading || isAfterLabel;
      const start = { gap: isFirst ? "\n\n" : gap, rank: leadsOn ? RANK.afterHeading : place };
      const whole = [{ text, rank: 0, opening: "", closing: "" }];
      const from = parts.length;
      for (const piece of text.length <= size ? whole : piecesOfBlock(lines, fence, size)) {
        const { gap, rank } = parts.length === from ? start : { gap: "", rank: piece.rank };
        parts.push({ section, text: gap + piece.text, rank, opening: piece.opening, closing: piece.closing });
      }
      isAfterHeading = isFirst && section.level > 0 && !section.continued;
      isAfterLabel = text.length <= MAX_LABEL_LENGTH && LABEL.test(text.slice(indent));
      isFirst = false;
    }
  }
  return parts;
}

/** FNV-1a, with a last step that spreads texts which differ only at their end. */
function hashOf(text: string, maxLength: number): number {
  let hash = 0x811c9dc5;
  for (let at = 0, end = Math.min(text.length, maxLength); at < end; at++)
    hash = Math.imul(hash ^ codeAt(text, at), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 0;
}

/** Returns the length of the line breaks before a part, which a chunk does not start with. */
const gapOf = ({ text }: Part): number => /^\n(?:[> ]*\n)*/.exec(text)?.[0].length ?? 0;

/** A chunk that starts inside a list loses its indentation, which would otherwise make code of it. */
function unindent(markdown: string): string {
  if (/^[^\s]/.test(markdown)) return markdown;
  let width = Number.POSITIVE_INFINITY;
  return markdown.replace(/^ *(?=.)/gm, (spaces) => {
    width = Math.min(width, spaces.length);
    return spaces.slice(width);
  });
}

/** No chunk is longer than `size`, and together they hold the sections' Markdown once. */
export function chunksOf(sections: readonly Section[], size: number): Chunk[] {
  const parts = partsOf(sections, size);
  const offsets = [0];
  for (const { text } of parts) offsets.push((offsets.at(-1) as number) + text.length);
  const gaps = parts.map(gapOf);
  const lengthOf = (first: number, last: number): number =>
    parts[first].opening.length + offsets[last + 1] - offsets[first] - gaps[first] + parts[last].closing.length;
  // The first and the last part of each run of joined parts point at each other.
  const otherEnd = parts.map((_, at) => at);
  /** By its first part, whether a run is only a piece of something that was too long. */
  const isPiece = parts.map(() => false);
  const keys = parts.map(({ text }) => hashOf(text, KEY_LENGTH));
  // Only a tie needs the hash of a whole part.
  const hashes = new Array<number | undefined>(parts.length);
  const hashAt = (at: number): number => (hashes[at] ??= hashOf(parts[at].text, Number.POSITIVE_INFINITY));
  const cuts = otherEnd.slice(1);
  cuts.sort((a, b) => parts[a].rank - parts[b].rank || keys[a] - keys[b] || hashAt(a) - hashAt(b) || a - b);
  for (const cut of cuts) {
    const first = otherEnd[cut - 1];
    const last = otherEnd[cut];
    const isSmall = Math.min(lengthOf(first, cut - 1), lengthOf(cut, last)) < SMALL * size;
    const hasPiece = isPiece[first] || isPiece[cut];
    if (lengthOf(first, last) > size || (hasPiece && !isSmall)) isPiece[first] = isPiece[cut] = true;
    else {
      otherEnd[first] = last;
      otherEnd[last] = first;
      isPiece[first] = hasPiece;
    }
  }
  const chunks: Chunk[] = [];
  for (let first = 0; first < parts.length; first = otherEnd[first] + 1) {
    const run = parts.slice(first, otherEnd[first] + 1);
    const text = run.map((part) => part.text).join("");
    const markdown = unindent(run[0].opening + text.slice(gaps[first]) + (run.at(-1) as Part).closing).trimEnd();
    if (markdown !== "") chunks.push({ section: run[0].section, markdown });
  }
  return chunks;
}
