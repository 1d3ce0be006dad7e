// A table of plans and their features is often made of boxes with no roles. The ticks in it give it away.

import { Element, isElement, isShown, isWords, labelOf, type Node } from "../tree.js";
import { recogniseIcon, signIn } from "./icons.js";

/** A row names a feature, and has a cell for at least two plans. */
const MIN_COLUMNS = 3;
const MIN_ROWS = 3;
/** A tick lies at most this deep in its row. */
const MAX_CELL_DEPTH = 4;

const isBox = (node: Node): node is Element => isElement(node) && node.name === "div";

/** Returns the innermost boxes of a row, or none if it has text outside them or is too long for one. */
function cellsOf(row: Element): Element[] {
  const cellsIn = (box: Element): (Element | undefined)[] => {
    const parts = box.children.filter(isShown);
    const boxes = parts.filter(isBox);
    if (boxes.length === 0) return [box];
    // The name of a feature may have a tooltip, and is still one cell.
    return boxes.length === parts.length ? boxes.flatMap(cellsIn) : [box === row ? undefined : box];
  };
  const cells = labelOf(row) === undefined ? [] : cellsIn(row);
  return cells.every((cell) => cell !== undefined) ? cells : [];
}

const areAlike = (row: Element, other: Node): other is Element =>
  isBox(other) && other.attribute("class")?.split(" ")[0] === row.attribute("class")?.split(" ")[0];

/** Turns each run of rows that are like this one into a table. It returns whether there are enough of them. */
function makeTables(row: Element, columns: number): boolean {
  const parent = row.parent as Element;
  const rows = new Map(parent.children.filter((other) => areAlike(row, other)).map((other) => [other, cellsOf(other)]));
  const isRow = (node: Node): node is Element => isElement(node) && rows.get(node)?.length === columns;
  if (parent.children.filter(isRow).length < MIN_ROWS || parent.children.some(isWords)) return false;
  const children: Node[] = [];
  let table: Element | undefined;
  for (const child of parent.children.filter(isShown)) {
    if (isRow(child)) {
      table ??= new Element("table");
      if (table.children.length === 0) children.push(table);
      const cells = rows.get(child) as Element[];
      for (const cell of cells) cell.become("td");
      for (const cell of cells) recogniseIcon(cell);
      child.become("tr", [], cells);
      table.append(child);
    } else {
      table = undefined;
      children.push(child);
    }
  }
  parent.adopt(children);
  return true;
}

/** Finds the comparisons around some icons, each of which is all that its box has. */
export function recogniseComparisons(icons: readonly Element[]): void {
  const tried = new Set<Element>();
  for (const icon of icons) {
    let row = icon.parent;
    for (let left = MAX_CELL_DEPTH; left-- > 0 && row?.parent && isBox(row); row = row.parent) {
      if (tried.has(row.parent) || row.parent.children.length < MIN_ROWS) continue;
      const cells = cellsOf(row);
      // In a list of cards the icon comes first, and in a comparison the name of the feature does.
      if (cells.length < MIN_COLUMNS || !isWords(labelOf(cells[0]) ?? "") || signIn(icon) !== "✓") continue;
      tried.add(row.parent);
      if (makeTables(row, cells.length)) break;
    }
  }
}
