// Finds the tables among the lines of a PDF, by the gaps that the lines have in common.
import type { Line, Piece } from "../types.js";
import { areAligned, type Column, overlaps, spanOf, split, withLine } from "./columns.js";
import { CELL_GAP } from "./runs.js";

/** In font sizes: the most that two rows, and two lines of one cell, are apart. */
const [MAX_ROW_STEP, MAX_LINE_STEP] = [2.6, 1.5];
/** A longer text over several columns is the paragraph before a table. */
const MAX_HEADER_LENGTH = 50;
/** These shares of the columns must be aligned, and of the rows must have several cells. */
const [MIN_ALIGNED, MIN_FULL] = [0.7, 0.65];
/** The lines of a stretch that is no table are tried as the start of one this often, which keeps the cost linear. */
const MAX_TRIES = 4;
/** The mark of an item in a list or of a footnote. */
const MARK = /^(?:[^\p{L}\p{N}]|\(?(?:\d{1,3}|[a-z]|[ivx]+)[.)]|\[[\w+]{1,8}\])$/u;

export interface Cell {
  readonly column: number;
  readonly span: number;
  /** The text of each of its lines. */
  readonly texts: string[];
}

/** The table has the lines up to `end`. */
export interface Table {
  readonly end: number;
  readonly width: number;
  readonly rows: readonly (readonly Cell[])[];
}

type Placed = Piece & { readonly column: number; readonly span: number; readonly line: number };

/** Returns each table under the number of its first line. `mayBeRow` rules out headings and the like. */
export function findTables(lines: readonly Line[], mayBeRow: (line: Line) => boolean): Map<number, Table> {
  const tables = new Map<number, Table>();
  let [free, tries, triedUpTo] = [0, 0, 0];
  for (let at = 0; at < lines.length; at++) {
    const { pieces, code } = lines[at];
    if (at >= triedUpTo) tries = 0;
    if (at < free || tries >= MAX_TRIES || pieces.length < 2 || code !== undefined || !mayBeRow(lines[at])) continue;
    const [start, end, columns] = stretchFrom(lines, at, free, mayBeRow);
    if (columns.length === 0) continue;
    const table = tableOf(lines.slice(start, end), columns);
    if (table) {
      free = start + table.end;
      tables.set(start, { ...table, end: free });
    }
    [tries, triedUpTo] = [tries + 1, Math.max(triedUpTo, end)];
  }
  return tables;
}

/** Returns the lines around `first` that share its gaps, and their columns. The lines before `free` are taken. */
function stretchFrom(
  lines: readonly Line[],
  first: number,
  free: number,
  mayBeRow: (line: Line) => boolean,
): [start: number, end: number, columns: readonly Column[]] {
  const { page, size, y: top } = lines[first];
  let columns = withLine([], lines[first]) ?? [];
  let [start, end, bottom] = [first, first + 1, top];
  function add(line: Line | undefined, highest: number): boolean {
    if (line?.page !== page || line.pieces.length === 0 || line.size > 1.15 * size || !mayBeRow(line)) return false;
    if (line.y <= highest || line.y > bottom + MAX_ROW_STEP * size) return false;
    // Two cells of a row may come too close to tell apart, which the others make up for.
    const fitting = line.pieces.filter((piece) => spanOf(piece, columns) === 1);
    const mayTouch =
      fitting.length > 1 && fitting.length === line.pieces.length - 1 && line.pieces.length === columns.length - 1;
    const wider = withLine(columns, line) ?? (mayTouch ? withLine(columns, { ...line, pieces: fitting }) : undefined);
    if (wider) [columns, bottom] = [wider, Math.max(bottom, line.y)];
    return wider !== undefined;
  }
  if (columns.length === 0) return [start, end, columns];
  while (add(lines[end], top - MAX_LINE_STEP * size)) end++;
  // The first cells of the first row may have several lines.
  while (start > free && add(lines[start - 1], top - 0.9 * size)) start--;
  return [start, end, columns];
}

function tableOf(lines: readonly Line[], found: readonly Column[]): Table | undefined {
  const { size } = lines[0];
  const columns = withoutStrays(
    found.flatMap((column) => split(column, lines)),
    lines[0],
  );
  const all = rowsOf(
    lines.flatMap(({ pieces }, line) => pieces.map((piece) => place(piece, columns, line))),
    size,
  );
  const isCode = (row: readonly Placed[]): boolean => isOneCell(row) && lines[row[0].line].code !== undefined;
  const rows = all.some(isCode) ? all.slice(0, all.findIndex(isCode)) : all;
  // A caption or a short paragraph after the table fits into a column too.
  while (rows.length > 0 && isOneCell(rows[rows.length - 1])) rows.pop();
  if (!isTable(rows, columns.length, size)) return undefined;
  const end = rows[rows.length - 1].reduce((last, { line }) => Math.max(last, line), 0) + 1;
  return { end, width: columns.length, rows: rows.map(cellsOf) };
}

/** A wide space in a justified cell leaves one piece without a header, which belongs to the column before it. */
function withoutStrays(columns: readonly Column[], header: Line): Column[] {
  const kept: Column[] = [];
  for (const column of columns) {
    const last = kept.at(-1);
    const hasHeader = header.pieces.some((piece) => overlaps(column, piece));
    const isStray = last && column.count === 1 && !hasHeader && column.x - last.right < CELL_GAP * header.size;
    if (isStray) kept[kept.length - 1] = { ...last, right: column.right };
    else kept.push(column);
  }
  return kept;
}

/** Lists, footnotes, formulas, listings and justified text have gaps in common too. */
function isTable(rows: readonly (readonly Placed[])[], width: number, size: number): boolean {
  const full = rows.filter((row) => !isOneCell(row));
  if (
    full.length < Math.max(2, MIN_FULL * rows.length) ||
    full[0].some(({ span, text }) => span > 1 && text.length > MAX_HEADER_LENGTH)
  )
    return false;
  const isMarked = ([first, second]: readonly Placed[]): boolean =>
    MARK.test(first.text) || (/^\d+$/.test(first.text) && first.size < 0.9 * second.size);
  if (width === 2 && full.every(isMarked)) return false;
  const pieces = rows.flat();
  // The lines of an index are stretched between their page numbers.
  if (2 * pieces.filter(({ text }) => text.endsWith(",")).length > pieces.length) return false;
  const aligned = Array.from({ length: width }, (_, at) => pieces.filter(({ column }) => column === at)).filter(
    (inColumn) => inColumn.length > 1 && areAligned(inColumn, size),
  ).length;
  const hasWideGap = (row: readonly Placed[]): boolean =>
    row.some(({ column, x }, at) => at > 0 && column > row[at - 1].column && x - row[at - 1].right > CELL_GAP * size);
  if (full.length === 2 && !full.some(hasWideGap)) return aligned === width && width > 2;
  return width === 2 && full.every(hasWideGap) ? aligned > 0 : aligned >= MIN_ALIGNED * width;
}

/** A header may cover several columns, or lie between two. */
function place(piece: Piece, columns: readonly Column[], line: number): Placed {
  const column = columns.findIndex(({ right }, at) => right > piece.x || at === columns.length - 1);
  return { ...piece, line, column, span: Math.max(1, spanOf(piece, columns)) };
}

const isOneCell = (row: readonly Placed[]): boolean => row.every(({ column }) => column === row[0].column);

/**
 * Most programs draw a table cell by cell. So a line starts a row if it goes back to the left, or if it has several cells
 * of which none is beside an earlier line. Any other line continues a cell.
 */
function rowsOf(pieces: readonly Placed[], size: number): Placed[][] {
  const goesLeft = (at: number): boolean =>
    pieces[at].column < pieces[at - 1].column && pieces[at].line > pieces[at - 1].line;
  /** For each piece, the highest of those that follow before one goes back to the left. */
  const highest = pieces.map(({ y }) => y);
  for (let at = pieces.length - 1; at > 0; at--)
    if (!goesLeft(at)) highest[at - 1] = Math.min(highest[at - 1], highest[at]);
  const rows: Placed[][] = [];
  let bottom = -Infinity;
  /** The last piece of the current row in each column. */
  let ends: (Placed | undefined)[] = [];
  for (const [at, piece] of pieces.entries()) {
    const isBelow = at > 0 && pieces[at - 1].line < piece.line && (goesLeft(at) || highest[at] > bottom + 0.6 * size);
    const above = ends[piece.column];
    const next = pieces[at + 1];
    // A term that is too long for its column has its text on the next line.
    const followsTerm = piece.column > 0 && ends.length === 1 && piece.y - bottom < MAX_LINE_STEP * size;
    const isAlone = !next || goesLeft(at + 1) || next.column === piece.column;
    const wraps =
      above !== undefined &&
      piece.y - above.y < MAX_LINE_STEP * size &&
      /\p{L}/u.test(above.text + piece.text) &&
      isAlone &&
      piece.column > 0;
    if (at === 0 || (isBelow && !wraps && !followsTerm)) {
      rows.push([]);
      ends = [];
    }
    rows[rows.length - 1].push(piece);
    ends[piece.column] = piece;
    bottom = Math.max(bottom, piece.y);
  }
  return rows;
}

function cellsOf(row: readonly Placed[]): Cell[] {
  const cells: Cell[] = [];
  for (const { column, span, text } of row.toSorted((one, other) => one.column - other.column)) {
    const last = cells.at(-1);
    if (last && column < last.column + last.span) last.texts.push(text);
    else cells.push({ column, span, texts: [text] });
  }
  return cells;
}
