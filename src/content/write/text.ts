import { type Element, isCell, type Node, textOf } from "../tree.js";
import { collapseSpaces } from "../white-space.js";
import { tableGrid } from "./grid.js";

/** Returns the text of an element with a line for each block. The cells of a row share a line, separated by tabs. */
export function toText(root: Element): string {
  const lines: string[] = [];
  const cells: string[] = [];
  let run = "";
  /** In a table of data, a cell is one line, and an empty one keeps its column. */
  let inGrid = false;
  /** The footnotes in the cells of a table follow it. */
  const heldNotes = new Set<Element>();
  const endCell = () => {
    const text = collapseSpaces(run).trim();
    if (text !== "" || inGrid) cells.push(text);
    run = "";
  };
  const endLine = () => {
    if (inGrid) run += " ";
    else if (run !== "") endCell();
    if (inGrid || cells.length === 0) return;
    const line = cells.length === 1 ? cells[0] : cells.join("\t").trimEnd();
    if (line !== "") lines.push(line);
    cells.length = 0;
  };
  const visitTable = (table: Element) => {
    const grid = tableGrid(table);
    if (!grid || grid.hasBlocks) return visit(table);
    for (const caption of grid.captions) visit(caption);
    for (const row of grid.rows) {
      endLine();
      inGrid = true;
      for (const cell of row) {
        if (cell) visit(cell);
        endCell();
      }
      inGrid = false;
    }
    if (heldNotes.size === 0) return;
    const notes = [...heldNotes];
    heldNotes.clear();
    visitAll(notes);
  };
  const visit = ({ children }: Element): void => visitAll(children);
  const visitAll = (nodes: readonly Node[]): void => {
    for (const child of nodes) {
      if (typeof child === "string") run = run === "" && child === "\n" ? run : run + child;
      else if (child.name === "br") endLine();
      else if (child.name === "#noteref") run += `[${child.attribute("label")}]`;
      else if (child.name === "#formula") run += child.size > 0 ? `$${textOf(child)}$` : "";
      else if (child.name === "#note" && inGrid) heldNotes.add(child);
      // The page does not have the word that stands for an unnamed video or frame, and a text has no link to give it.
      else if (child.name === "a" && child.attribute("embed") === "unnamed") run += " ";
      else if (!child.isBlock) visit(child);
      else if (child.name === "pre" && !inGrid) {
        endLine();
        for (const text of [child.attribute("title"), textOf(child)]) if (text?.trim()) lines.push(text);
      } else {
        const end = isCell(child) && !inGrid ? endCell : endLine;
        end();
        if (child.name === "#note") lines.push(`[${child.attribute("label")}]`);
        if (child.name === "table") visitTable(child);
        else visit(child);
        end();
      }
    }
  };
  visit(root);
  endLine();
  return lines.join("\n");
}
