// Tables that are made of other elements.

import { Hint } from "../hints.js";
import { Element, findOutermost, isElement, isWords } from "../tree.js";

const CELL_ROLES = new Map([
  ["cell", "td"],
  ["gridcell", "td"],
  ["columnheader", "th"],
  ["rowheader", "th"],
]);

const roleOf = (element: Element): string =>
  element.attribute("role") ?? /display ?: ?table-(row|cell)(?!-)/.exec(element.attribute("style") ?? "")?.[1] ?? "";

/** Recognises a table by the roles or the styles of its rows and cells. */
export function recogniseTable(table: Element): void {
  if (table.name === "table") return;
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
  if (grid.children.find(isElement)?.has(Hint.columnHeader) && !grid.children.some(isWords)) makeRows(grid);
}

function makeRows(grid: Element): void {
  const cells = grid.children.filter(isElement);
  const columns = cells.findIndex((cell) => !cell.has(Hint.columnHeader));
  if (columns < 2 || cells.length % columns !== 0) return;
  for (const [at, cell] of cells.entries()) cell.become(at < columns ? "th" : "td");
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
