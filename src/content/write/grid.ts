import { names, Trait } from "../tags.js";
import { descendants, Element, holds, isCell, isElement, labelOf, type Node, textOf } from "../tree.js";
import { isBlank } from "../white-space.js";

/** The cells of a row by column. A cell that spans several rows is in each, so that every row has its values. */
export type Row = readonly (Element | undefined)[];

export interface Grid {
  readonly captions: readonly Element[];
  /** The first row is the header, which is empty if the table has none. */
  readonly rows: readonly Row[];
  /** A cell holds lines of code or another table, so it cannot be written on one line. */
  readonly hasBlocks: boolean;
}

const isEmpty = (node: Node): boolean =>
  isElement(node) ? node.name !== "img" && node.children.every(isEmpty) : isBlank(node);
const TEXT_BLOCKS = names("p pre ul ol dl");
const isText = ({ name }: Element): boolean => TEXT_BLOCKS.has(name);
const isCellNode = (node: Node): node is Element => isElement(node) && isCell(node);
const needsBlocks = (element: Element): boolean =>
  element.name === "table" || (element.name === "pre" && textOf(element).includes("\n"));
const hasSpan = (cell: Element): boolean =>
  cell.attribute("colspan") !== undefined || cell.attribute("rowspan") !== undefined;

/** Returns false if the table holds content outside its cells, which a grid would lose. */
function collectRows(parent: Element, rows: Element[][], captions: Element[]): boolean {
  // HTML 4 has the foot of a table before its body.
  const isFoot = (node: Node) => isElement(node) && node.name === "tfoot";
  const parts =
    parent.name === "table" && parent.children.some(isFoot)
      ? parent.children.toSorted((a, b) => +isFoot(a) - +isFoot(b))
      : parent.children;
  for (const child of parts) {
    if (!isElement(child) || isCell(child)) {
      if (!isEmpty(child)) return false;
    } else if (child.name === "caption") captions.push(child);
    else if (child.name === "tr") {
      const { children } = child;
      const cells = children.every(isCellNode) ? children : children.filter(isCellNode);
      if (cells !== children && !children.every((node) => isCellNode(node) || isEmpty(node))) return false;
      if (cells.length > 0) rows.push(cells);
    } else if (!collectRows(child, rows, captions)) return false;
  }
  return true;
}

function span(cell: Element, name: string): number {
  const value = Number.parseInt(cell.attribute(name) ?? "", 10);
  return value === 0 && name === "rowspan" ? Number.POSITIVE_INFINITY : Math.max(value || 1, 1);
}

/** A longer cell is a remark and not a value, and is written only in its first place. */
const MAX_REPEATED_SIZE = 200;
/** A number in each column that its cell spans would read as several, so it is in the first and the others have this. */
const MERGED = "(merged with left)";

const isValue = (cell: Element): boolean =>
  cell.name === "td" &&
  cell.parent?.parent?.name !== "thead" &&
  (cell.size > MAX_REPEATED_SIZE || /\p{N}/u.test(textOf(cell)));

/** Returns what the further columns of a cell have. */
function continuationOf(cell: Element): Element {
  if (!isValue(cell)) return cell;
  return Object.assign(new Element("td"), { children: [MERGED], size: 1, parent: cell.parent });
}

/** Spans may make a table this many times larger. */
const MAX_GROWTH = 8;

/** Places the cells in their columns. It returns undefined if the spans would make the table many times larger. */
function placeCells(rows: readonly Element[][], size: number): Row[] | undefined {
  let fillersLeft = rows.reduce((sum, cells) => sum + MAX_GROWTH * cells.length, 32);
  let sizeLeft = MAX_GROWTH * size;
  const repeat = (cell: Element): Element | undefined => {
    fillersLeft--;
    if (cell.size > MAX_REPEATED_SIZE || cell.size === 0 || sizeLeft < 0) return undefined;
    for (const inner of descendants(cell)) sizeLeft -= 1 + (inner.attribute("alt")?.length ?? 0);
    sizeLeft -= cell.size;
    return cell;
  };
  // For each column, the last cell in it and the first row that this does not cover.
  const above: { cell: Element; until: number }[] = [];
  const placed: Row[] = [];
  for (const [index, cells] of rows.entries()) {
    // A span ends with its group of rows.
    if (
      index > 0 &&
      cells[0].parent?.parent !== rows[index - 1][0].parent?.parent &&
      cells[0].parent?.parent?.is(Trait.tableFrame)
    )
      above.length = 0;
    const row: (Element | undefined)[] = [];
    const fillCovered = () => {
      while (above[row.length]?.until > index) row.push(repeat(above[row.length].cell));
    };
    for (const cell of cells) {
      fillCovered();
      const [columns, until] = [span(cell, "colspan"), index + span(cell, "rowspan")];
      if (fillersLeft < columns) return undefined;
      const further = columns > 1 ? continuationOf(cell) : cell;
      for (let column = 0; column < columns; column++) {
        above[row.length] = { cell: column === 0 ? cell : further, until };
        // A cell that has its row to itself is a subheading.
        row.push(column === 0 ? cell : cells.length > 1 || row.length > column ? repeat(further) : void fillersLeft--);
      }
    }
    fillCovered();
    while (row.length > 0 && row.at(-1) === undefined) row.pop();
    placed.push(row);
  }
  return placed;
}

const MAX_HEADER_LEVELS = 4;

/** A header over several columns is joined with the row of headers below it, so that each column has a name of its own. */
function withOneHeader(rows: readonly Row[], above = rows[0], levelsLeft = MAX_HEADER_LEVELS): readonly Row[] {
  const [groups, names] = rows;
  const hasGroup = levelsLeft > 1 && above.some((cell, column) => cell !== undefined && cell === above[column + 1]);
  if (!hasGroup || rows.length < 3 || !names.every((cell) => !cell || cell.name === "th" || isEmpty(cell))) return rows;
  const header = Array.from({ length: Math.max(groups.length, names.length) }, (_, column) => {
    const [group, name] = [groups[column], names[column]];
    if (!group || !name || above[column] === name) return group ?? name;
    return Object.assign(new Element("th"), { children: [group, name], parent: group.parent });
  });
  return withOneHeader([header, ...rows.slice(2)], names, levelsLeft - 1);
}

/** A table that lays out a page has few rows, or a menu at their start. */
const MIN_NAMED_ROWS = 3;
const MAX_ROW_NAME_SIZE = 60;

const namesItsRows = (rows: readonly Element[][]): boolean =>
  rows.length >= MIN_NAMED_ROWS &&
  rows.every(
    ([name, value]) =>
      value !== undefined && name.size > 0 && name.size <= MAX_ROW_NAME_SIZE && !holds(name, Trait.table),
  );

const isBold = (node: Node): boolean =>
  isEmpty(node) || (isElement(node) && (node.name === "b" || node.name === "strong" || node.children.every(isBold)));

const hasDigit = (cell: Element): boolean => /\d/.test(labelOf(cell) ?? "");

/** Without header cells, the first row names the columns if it alone is bold, or if it has words above a row of numbers. */
function namesColumns([first, second]: readonly Element[][]): boolean {
  if (!second || first.filter(({ size }) => size > 0).length < 2) return false;
  if (first.some(({ size }) => size > MAX_ROW_NAME_SIZE)) return false;
  if (first.every(isBold) && !second.every(isBold)) return true;
  const isFull =
    first.length > 2 && first.every(({ size, linkSize }, column) => (size > 0 || column === 0) && linkSize === 0);
  return isFull && !first.some(hasDigit) && second.filter(hasDigit).length > second.length / 2;
}

/** Returns the grid of a table of data. It returns undefined for a table that is for layout. */
export function tableGrid(table: Element): Grid | undefined {
  if (table.attribute("role") === "presentation") return undefined;
  const cells: Element[][] = [];
  const captions: Element[] = [];
  if (!collectRows(table, cells, captions) || !cells.some((row) => row.length > 1)) return undefined;
  const hasHeader =
    cells[0][0].parent?.parent?.name === "thead" || cells[0].every((cell) => cell.name === "th" || isEmpty(cell));
  const isLayout = () =>
    holds(table, Trait.heading) ||
    (holds(table, Trait.table) && !namesItsRows(cells)) ||
    (cells.length === 1 && holds(table, Trait.block, isText));
  if (!hasHeader && isLayout()) return undefined;
  const rows = (cells.some((row) => row.some(hasSpan)) && placeCells(cells, table.size)) || cells;
  const hasBlocks = holds(table, Trait.table | Trait.preformatted, needsBlocks);
  return { captions, rows: hasHeader ? withOneHeader(rows) : namesColumns(cells) ? rows : [[], ...rows], hasBlocks };
}
