import { codeText } from "./code-block.js";
import { PREFORMATTED } from "./tags.js";
import type { Element } from "./tree.js";
import { collapseSpaces } from "./white-space.js";

/** Returns the text of an element with a line for each block. The cells of a row share a line, separated by tabs. */
export function toText(root: Element): string {
  const lines: string[] = [];
  let cells: string[] = [];
  let run = "";
  const endCell = () => {
    const text = collapseSpaces(run).trim();
    if (text !== "") cells.push(text);
    run = "";
  };
  const endLine = () => {
    if (run !== "") endCell();
    if (cells.length === 0) return;
    lines.push(cells.join("\t"));
    cells = [];
  };
  const visit = (element: Element) => {
    for (const child of element.children) {
      if (typeof child === "string") run += child;
      else if (child.name === "br") endLine();
      else if (!child.isBlock) visit(child);
      else if (PREFORMATTED.has(child.name)) {
        endLine();
        const code = codeText(child);
        if (code.trim() !== "") lines.push(code);
      } else {
        const end = child.name === "td" || child.name === "th" ? endCell : endLine;
        end();
        visit(child);
        end();
      }
    }
  };
  visit(root);
  endLine();
  return lines.join("\n");
}
