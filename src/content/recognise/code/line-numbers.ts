// Line numbers that no class names, and those in a table.

import { Hint } from "../../hints.js";
import { type Element, find, findOutermost, isElement, isWords, labelOf, type Node, textOf } from "../../tree.js";
import { CodeReader, isGutter, isLeftOut, isPre } from "./reader.js";

const countsUp = (numbers: string[]): boolean =>
  numbers.every((number, at) => Number(number) === Number(numbers[0]) + at);

/** Marks the line numbers that no class names. They count up, one in each line, and are links or would run into the code. */
export function markLineNumbers(pre: Element): void {
  let first = pre;
  for (let next: Node | undefined = pre; next !== undefined && isElement(next); ) {
    first = next;
    next = first.children.find((child) => !isElement(child) || (child.children.length > 0 && !isLeftOut(child)));
  }
  if (first === pre || !/^\s*\d+\s*$/.test(labelOf(first) ?? "")) return;
  const isAlike = (one: Element) => one.name === first.name && one.attribute("class") === first.attribute("class");
  const isNumber = (one: Element) => isAlike(one) && /^\d+$/.test(labelOf(one) ?? "");
  const numbers = findOutermost(pre, isNumber);
  if (numbers.length < 2 || !countsUp(numbers.map(textOf))) return;
  const linesOf = () => {
    const reader = new CodeReader();
    reader.read(pre, "");
    return reader.text().split("\n");
  };
  const numbered = linesOf();
  for (const number of numbers) number.hints |= Hint.gutter;
  const bare = linesOf();
  // Output may count up too, but its lines are marked up like the others.
  const isColumn =
    numbered.length > bare.length &&
    bare[0].trim() !== "" &&
    !find(pre, (one) => isAlike(one) && !isNumber(one) && isWords(textOf(one)) && !find(one, isAlike));
  const runsIn = isColumn || numbered.some((line) => /^\d+(?!\p{L}\p{L}\b|[sx]\b)\p{L}/u.test(line));
  if (bare.length !== numbers.length || !(first.name === "a" || runsIn))
    for (const number of numbers) number.hints &= ~Hint.gutter;
}

/** Recognises code that is laid out as a table, with its line numbers in one cell or with a row for each line. */
export function recogniseCodeTable(table: Element): void {
  const first = find(table, ({ name }) => name === "td");
  if (
    !first ||
    !(
      first.has(Hint.gutter) ||
      table.has(Hint.code) ||
      first.children.some((child) => isElement(child) && isPre(child))
    )
  )
    return;
  const rows = findOutermost(table, ({ name }) => name === "tr").map((row) => row.children.filter(isElement));
  const title = rows[0]?.length === 1 && rows[0][0].name === "th" ? rows.shift()?.[0] : undefined;
  const codes = rows.map((cells) => cells[cells.length - 1]);
  if (rows.length === 0 || rows.some((cells) => cells.length < 2)) return;
  const gutters = rows.flatMap((cells) => cells.slice(0, -1));
  const hasBlock = rows.length === 1 && find(codes[0], isPre) !== undefined;
  const isNumbered = hasBlock && /^[\d\s]+$/.test(textOf(first)) && countsUp(textOf(first).trim().split(/\s+/));
  if (!(isNumbered && gutters.length === 1) && !gutters.every(isGutter)) return;
  if (hasBlock) title?.become("figcaption");
  if (hasBlock) table.become("div", table.attributes, [title ?? "", ...codes[0].children]);
  else if (!title && (table.has(Hint.code) || codes.some((cell) => cell.has(Hint.code)))) {
    for (const cell of codes) {
      cell.become("div");
      cell.hints = (cell.hints | Hint.line) & ~Hint.gutter;
    }
    table.become("pre", table.attributes, codes);
  }
}
