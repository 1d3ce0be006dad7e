import { printable } from "./text.js";

/** A spreadsheet evaluates a cell that starts with one of these, even in quotes. A leading `'` makes it text. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;
/** A negative number is no formula, and must stay a number so that it can be added up. */
const NEGATIVE_NUMBER = /^-\d+(?:[.,]\d+)*%?$/;

export type Cell = string | number | boolean | null | undefined;

export function cell(value: Cell): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = printable(FORMULA.test(value) && !NEGATIVE_NUMBER.test(value) ? `'${value}` : value);
  // A semicolon needs quotes too, because spreadsheets in many locales split on it.
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const csvRow = (values: readonly Cell[]): string => values.map(cell).join(",");
