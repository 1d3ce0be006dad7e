import { headingLevel, PREFORMATTED } from "../tags.js";
import { type Element, find, isElement, type Node } from "../tree.js";

/** The cells of a row by column. A column that a span covers is empty. */
export type Row = readonly (Element | undefined)[];

export interface Grid {
  readonly captions: readonly Element[];
  /** The first row is the header, which is empty if the table has none. */
  readonly rows: readonly Row[];
}

const isCell = (node: Node): boolean => isElement(node) && (node.name === "td" || node.name === "th");
const isBlank = (node: Node): boolean => (isElement(node) ? node.children.every(isBlank) : node.trim() === "");
const needsBlocks = ({ name }: Element): boolean => name === "table" || PREFORMATTED.has(name);

/** Returns false if the table holds content outside its cells, which a grid would lose. */
function collectRows(parent: Element, rows: Element[][], captions: Element[]): boolean {
  return parent.children.every((child) => {
    if (!isElement(child) || isCell(child)) return isBlank(child);
    if (child.name === "caption") captions.push(child);
    else if (child.name === "tr") {
      const cells = child.children.filter(isElement).filter(isCell);
      if (cells.length > 0) rows.push(cells);
      return child.children.every((node) => isCell(node) || isBlank(node));
    } else return collectRows(child, rows, captions);
    return true;
  });
}

function span(cell: Element, name: string): number {
  const value = Number.parseInt(cell.attribute(name) ?? "", 10);
  return Math.max(value || 1, 1);
}

/** Places the cells in their columns. It returns undefined if the spans would make the table many times larger. */
function placeCells(rows: readonly Element[][]): Row[] | undefined {
  let fillersLeft = rows.reduce((sum, cells) => sum + 8 * cells.length, 32);
  // For each column, the first row that no cell from above covers.
  const coveredUntil: number[] = [];
  const placed: Row[] = [];
  for (const [index, cells] of rows.entries()) {
    const row: (Element | undefined)[] = [];
    for (const cell of cells) {
      for (; coveredUntil[row.length] > index; fillersLeft--) row.push(undefined);
      const columns = span(cell, "colspan");
      fillersLeft -= columns - 1;
      if (fillersLeft < 0) return undefined;
      for (let column = 0; column < columns; column++) {
        coveredUntil[row.length] = index + span(cell, "rowspan");
        row.push(column === 0 ? cell : undefined);
      }
    }
    while (row.at(-1) === undefined) row.pop();
    placed.push(row);
  }
  return placed;
}

/** Returns the grid of a data table. It returns undefined for a table that is for layout, or whose cells need blocks. */
export function tableGrid(table: Element): Grid | undefined {
  if (table.attribute("role") === "presentation" || find(table, needsBlocks)) return undefined;
  const cells: Element[][] = [];
  const captions: Element[] = [];
  if (!collectRows(table, cells, captions) || !cells.some((row) => row.length > 1)) return undefined;
  const hasHeader =
    cells[0][0].parent?.parent?.name === "thead" || cells[0].every((cell) => cell.name === "th" || isBlank(cell));
  if (!hasHeader) {
    const isLayout = ({ name }: Element) => headingLevel(name) > 0 || (cells.length === 1 && name === "p");
    if (find(table, isLayout)) return undefined;
  }
  const rows = placeCells(cells) ?? cells;
  return { captions, rows: hasHeader ? rows : [[], ...rows] };
}

/** Writes rows of inline Markdown as a GFM table. Only the header needs every column. */
export function tableLines([header, ...body]: readonly (readonly string[])[]): string[] {
  const width = body.reduce((widest, row) => Math.max(widest, row.length), header.length);
  const line = (cells: readonly string[]) => `| ${cells.join(" | ")} |`;
  const columns = Array.from({ length: width }, (_, column) => header[column] ?? "");
  return [line(columns), line(columns.map(() => "---")), ...body.filter((row) => row.some(Boolean)).map(line)];
}
