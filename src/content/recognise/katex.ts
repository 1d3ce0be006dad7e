// Reads a formula back from KaTeX's drawing, for a page that has neither its TeX nor its MathML.

import { type Element, find, isElement, type Node } from "../tree.js";

const isClass = (element: Element, name: string): boolean => ` ${element.attribute("class")} `.includes(` ${name} `);
const childWith = (element: Element, name: string): Element | undefined =>
  element.children.filter(isElement).find((child) => isClass(child, name));

/** A row is on the baseline if it is raised by just the height of the strut in it. A subscript is raised by less. */
const DEFAULT_STRUT_EM = 2.7;

interface Row {
  readonly element: Element;
  readonly tex: string;
  /** How far it lies above the baseline, in em. */
  readonly rise: number;
}

const emOf = (element: Element | undefined, pattern: RegExp): number =>
  Number.parseFloat(pattern.exec(element?.attribute("style") ?? "")?.[1] ?? "");

/** Returns the rows of the stack in an element, from the lowest to the highest. */
function rowsOf(element: Element): Row[] {
  const table = childWith(element, "vlist-t");
  const stack = table && find(table, (inner) => isClass(inner, "vlist"));
  const rows = (stack?.children ?? []).filter(isElement).map((row) => ({
    element: row,
    tex: texOfDrawing(row).trim(),
    rise: -emOf(row, /top: ?([-\d.]+)/) - (emOf(childWith(row, "pstrut"), /height: ?([\d.]+)/) || DEFAULT_STRUT_EM),
  }));
  return rows.sort((a, b) => a.rise - b.rise);
}

const script = ({ tex, rise }: Row): string => `${rise > 0 ? "^" : "_"}{${tex}}`;

const ACCENTS: Record<string, string> = { "^": "hat", "~": "tilde", ˉ: "bar", "˙": "dot", "¨": "ddot", "": "vec" };

function texOfStack(element: Element, rows: Row[]): string {
  const filled = rows.filter(({ tex }) => tex !== "");
  const [lowest, highest] = [filled[0]?.tex ?? "", filled.at(-1)?.tex ?? ""];
  if (isClass(element, "msupsub")) return filled.map(script).join("");
  // A binomial coefficient is a fraction without a line.
  if (isClass(element, "mfrac"))
    return rows.length > 2 ? `\\frac{${highest}}{${lowest}}` : `{${highest} \\atop ${lowest}}`;
  if (isClass(element, "sqrt")) {
    const index = childWith(element, "root");
    return `\\sqrt${index ? `[${texOfDrawing(index)}]` : ""}{${lowest}}`;
  }
  if (isClass(element, "op-limits")) {
    const isOperator = (row: Row) => !childWith(row.element, "sizing");
    const at = filled.findIndex(isOperator);
    const limits = filled.map((row, index) => (index === at ? "" : script({ ...row, rise: index - at })));
    return `${filled[at]?.tex ?? ""}${limits.join("")} `;
  }
  const line = ["overline", "underline"].find((name) => isClass(element, name));
  if (line) return `\\${line}{${lowest}}`;
  if (isClass(element, "accent")) {
    const mark = rows.find((row) => childWith(row.element, "accent-body"));
    const base = filled.find((row) => row !== mark)?.tex ?? "";
    const name = ACCENTS[mark?.tex.replace(/\\|\{\}/g, "") ?? ""];
    return name ? `\\${name}{${base}}` : `\\overset{${mark?.tex}}{${base}}`;
  }
  return filled.length > 1
    ? `\\substack{${filled
        .map(({ tex }) => tex)
        .reverse()
        .join(" \\\\ ")}}`
    : lowest;
}

/** A matrix is drawn column by column. */
function texOfMatrix(matrix: Element): string {
  const columns = matrix.children.filter(isElement).map((column) => rowsOf(column).reverse());
  const lines: string[][] = [];
  for (const column of columns)
    for (const [at, { tex }] of column.entries()) if (!lines[at]?.push(tex)) lines[at] = [tex];
  return `\\begin{matrix}${lines.map((cells) => cells.join(" & ")).join(" \\\\ ")}\\end{matrix}`;
}

/** The stroke through a negated relation is a character of KaTeX's own font. */
const texOfText = (text: string): string =>
  text
    .replace(/\u200b/g, "")
    .replace(/[{}%&#$_]/g, "\\$&")
    .replace(/\ue020/g, "\\not ");

/** The same letter in another of these fonts is another symbol. */
const FONT = /\b(?:math(?:bb|bf|cal|frak|scr|sf|tt)|boldsymbol)\b/;

export function texOfDrawing(node: Node): string {
  if (!isElement(node)) return texOfText(node);
  if (isClass(node, "mtable")) return texOfMatrix(node);
  if (childWith(node, "vlist-t")) return texOfStack(node, rowsOf(node));
  const tex = node.children.map(texOfDrawing).join("");
  const font = FONT.exec(node.attribute("class") ?? "")?.[0];
  if (font) return `\\${font}{${tex}}`;
  if (isClass(node, "text")) return `\\text{${tex}}`;
  return isClass(node, "mop") && /^[a-z]{2,}$/i.test(tex) ? `\\operatorname{${tex}}` : tex;
}

/** Returns the drawing in KaTeX's outer element, unless MathML stands beside it. */
export function loneDrawingIn(element: Element): Element | undefined {
  const [drawing] = element.children;
  return element.children.length === 1 && isElement(drawing) && isClass(drawing, "katex-html") ? drawing : undefined;
}
