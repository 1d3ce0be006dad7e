// Tables that are made of other elements.

import { Hint } from "../hints.js";
import { Trait } from "../tags.js";
import { Element, find, findOutermost, isElement, isImage, isWords, labelOf, neighbor } from "../tree.js";

const CELL_ROLES = new Map([
  ["cell", "td"],
  ["gridcell", "td"],
  ["columnheader", "th"],
  ["rowheader", "th"],
]);

const roleOf = (element: Element): string =>
  element.attribute("role") ??
  /display ?: ?table-(row|cell)(?!-)/.exec(element.attribute("style") ?? "")?.[1] ??
  /(?:^|\s)(?:div|r)?-?table-?(row|cell)(?!\S)/i.exec(element.attribute("class") ?? "")?.[1].toLowerCase() ??
  "";

/** Returns the number of columns that a class gives a grid on every screen, or 0. */
function columnsOf(grid: Element): number {
  const [count, other] = grid.attribute("class")?.match(/\S*grid-cols-\S+/g) ?? [];
  return other === undefined ? Number(/^grid-cols-(\d\d?)$/.exec(count ?? "")?.[1] ?? 0) : 0;
}

const MAX_CELL_LENGTH = 80;

/** A card has several lines or a picture, and a cell of data has one short text. */
const isDataCell = (cell: Element): boolean =>
  (labelOf(cell)?.length ?? Number.POSITIVE_INFINITY) <= MAX_CELL_LENGTH &&
  !/\b(col|row)-(span|start)/.test(cell.attribute("class") ?? "") &&
  !/^(a|button|img|label|li)$/.test(cell.name) &&
  findOutermost(cell, (inner) => inner.isBlock || inner.name === "input").length < 2 &&
  !find(cell, isImage);

/** Fewer rows than this are a layout. */
const MIN_GRID_ROWS = 3;

/** Recognises a grid of short texts whose class tells its columns. It is either all the rows, or the first of them. */
function recogniseCountedGrid(grid: Element, columns: number): void {
  const cellsOf = (box: Element) => (box.children.some(isWords) ? [] : box.children.filter(isElement));
  const [cells, parent] = [cellsOf(grid), grid.parent as Element];
  if (cells.length >= MIN_GRID_ROWS * columns) {
    if (cells.every(isDataCell)) makeRows(grid, columns, "td");
    return;
  }
  if (parent.name !== "div" || neighbor(parent.children, -1, 1) !== grid) return;
  const rows = cellsOf(parent);
  const isRow = (row: Element) =>
    columnsOf(row) === columns && cellsOf(row).length === columns && cellsOf(row).every(isDataCell);
  if (rows.length < MIN_GRID_ROWS || !rows.every(isRow)) return;
  for (const row of rows) {
    for (const cell of cellsOf(row)) cell.become("td");
    row.become("tr");
  }
  parent.become("table");
}

/** Recognises a table by the roles or the styles of its rows and cells. */
export function recogniseTable(table: Element): void {
  if (table.is(Trait.table | Trait.tablePart)) return;
  const columns = columnsOf(table);
  if (columns > 1) recogniseCountedGrid(table, columns);
  if (table.attribute("class")?.includes("grid-cols-") && table.attribute("role") === undefined) return;
  const rows = findOutermost(table, (row) => roleOf(row) === "row");
  for (const row of rows) {
    const cells = findOutermost(row, (cell) => CELL_ROLES.has(roleOf(cell)));
    for (const cell of cells) {
      const spans = ["colspan", "rowspan"].flatMap((name) => [name, cell.attribute(`aria-${name}`) ?? "1"]);
      cell.become(CELL_ROLES.get(roleOf(cell)) as string, spans);
    }
    row.become("tr");
  }
  if (rows.length > 0) table.become("table");
}

/** Recognises a CSS grid whose children are its cells, row after row. Its header cells tell the number of columns. */
export function recogniseFlatGrid(grid: Element): void {
  if (!grid.children.find(isElement)?.has(Hint.columnHeader) || grid.children.some(isWords)) return;
  makeRows(
    grid,
    grid.children.filter(isElement).findIndex((cell) => !cell.has(Hint.columnHeader)),
    "th",
  );
}

function makeRows(grid: Element, columns: number, firstRow: "td" | "th"): void {
  const cells = grid.children.filter(isElement);
  if (columns < 2 || cells.length % columns !== 0) return;
  for (const [at, cell] of cells.entries()) cell.become(at < columns ? firstRow : "td");
  const rowAt = (row: number) => new Element("tr").adopt(cells.slice(row * columns, (row + 1) * columns));
  grid.become(
    "table",
    [],
    Array.from({ length: cells.length / columns }, (_, row) => rowAt(row)),
  );
}

/** A cell that is not displayed fills no column, so those after it move up. One that is only invisible keeps its place. */
export function removeHiddenCell(cell: Element): void {
  if (!cell.has(Hint.panel) && !cell.attribute("style")?.includes("visibility")) cell.become("span");
}
