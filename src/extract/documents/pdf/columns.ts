// The columns of a table are the stretches of a page that its lines cover, between the gaps that all of them leave.
import type { Line, Piece } from "../types.js";
import { COLUMN_GAP } from "./runs.js";

const MAX_COLUMNS = 60;
const NUMBER = /^\P{L}*\d\P{L}*$/u;

export interface Column {
  readonly x: number;
  readonly right: number;
  /** The number of pieces in it. */
  readonly count: number;
}

export const overlaps = (one: Column, other: Pick<Piece, "x" | "right">): boolean =>
  one.x < other.right && other.x < one.right;

export const spanOf = (piece: Piece, columns: readonly Column[]): number =>
  columns.filter((column) => overlaps(column, piece)).length;

/**
 * Returns the columns with one more line, or undefined if that line closes the gap between two. The gaps of a single
 * line do not count, because justified text has such gaps too.
 */
export function withLine(columns: readonly Column[], { pieces, size }: Line): Column[] | undefined {
  const all = [...columns, ...pieces.map(({ x, right }) => ({ x, right, count: 1 }))];
  const joined: Column[] = [];
  let holdsColumn = false;
  for (const next of all.sort((one, other) => one.x - other.x)) {
    const last = joined.at(-1);
    if (!last || next.x - last.right > (COLUMN_GAP * size) / 2) {
      joined.push(next);
      holdsColumn = next.count > 1;
      continue;
    }
    if (holdsColumn && next.count > 1) return undefined;
    holdsColumn ||= next.count > 1;
    joined[joined.length - 1] = { x: last.x, right: Math.max(last.right, next.right), count: last.count + next.count };
  }
  return joined.length > 1 && joined.length <= MAX_COLUMNS ? joined : undefined;
}

/** Splits a column that only a few pieces hold together, such as a header over several or a cell that is too long. */
export function split(column: Column, lines: readonly Line[]): readonly Column[] {
  const inside = lines.map((line) => ({ ...line, pieces: line.pieces.filter((piece) => overlaps(column, piece)) }));
  const divided = inside.filter(({ pieces }) => pieces.length > 1);
  const parts = divided.reduce((found: Column[], line) => withLine(found, line) ?? found, []);
  const across = inside.filter(({ pieces }) => pieces.some((piece) => spanOf(piece, parts) > 1));
  const isShared = parts.length > 1 && parts.every(({ count }) => count > 1);
  return isShared && divided.length > across.length ? parts : [column];
}

/** Whether most of the pieces have an edge or their middle in one place. Numbers may be aligned at their decimal point. */
export function areAligned(pieces: readonly Piece[], size: number): boolean {
  if (2 * pieces.filter(({ text }) => NUMBER.test(text)).length > pieces.length) return true;
  const edges = [({ x }: Piece) => x, ({ x, right }: Piece) => (x + right) / 2];
  // The ends of justified lines are one above the other too.
  if (pieces.every(({ text }) => !/\p{L}\s\p{L}/u.test(text))) edges.push(({ right }) => right);
  return edges.some((edgeOf) => {
    const places = pieces.map(edgeOf).sort((one, other) => one - other);
    const most = Math.floor(places.length / 2);
    return places.some((place, at) => places[at + most] - place < 0.1 * size);
  });
}
