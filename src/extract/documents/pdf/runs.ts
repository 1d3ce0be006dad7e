// The runs of text on a page, in rows and in the order in which they are read.
import type { getDocumentProxy } from "unpdf";

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;
export type TextContent = Awaited<ReturnType<Page["getTextContent"]>>;

/** Its position is taken along the text's own direction, so that a rotated page reads like any other. */
export interface Run {
  readonly text: string;
  readonly font: string;
  readonly isRightToLeft: boolean;
  x: number;
  readonly y: number;
  readonly width: number;
  readonly size: number;
  readonly inMargin: boolean;
}

/** Gaps are measured in font sizes. */
export const [WORD_GAP, COLUMN_GAP, CELL_GAP] = [0.15, 0.55, 1.5];
/** The shapes that Arabic and Hebrew letters take by their neighbors. A search needs the plain letters. */
const PRESENTATION_FORMS = /[\ufb1d-\ufdff\ufe70-\ufefc]+/g;

/** Rows stay in the order in which they are drawn, which keeps columns apart. */
export function rowsOf({ items }: TextContent, [left, bottom, right, top]: number[]): Run[][] {
  const rows: Run[][] = [];
  let longest: Run | undefined;
  for (const item of items) {
    if (!("str" in item)) continue;
    const text = item.str
      .replace(/\p{Cc}/gu, "")
      .replace(PRESENTATION_FORMS, (forms) => forms.normalize("NFKC"))
      .trim();
    if (text === "") continue;
    const [a, b, c, d, e, f] = item.transform as number[];
    const [angle, size] = [Math.atan2(b, a), Math.hypot(c, d)];
    const [x, y] = [e * Math.cos(angle) + f * Math.sin(angle), e * Math.sin(angle) - f * Math.cos(angle)];
    const inMargin = Math.min(top - f, f - bottom) < (top - bottom) / 4;
    const run = {
      text,
      font: item.fontName,
      isRightToLeft: item.dir === "rtl",
      x,
      y,
      width: item.width,
      size,
      inMargin,
    };
    const row = rows.at(-1);
    const goesOn = row && longest && Math.abs(y - row[0].y) <= 0.6 * Math.max(size, longest.size);
    if (goesOn) row.push(run);
    else rows.push([run]);
    if (!goesOn || text.length > (longest as Run).text.length) longest = run;
  }
  return rows.map((row) => (row.some((run) => run.isRightToLeft) ? inReadingOrder(row, left + right) : row));
}

const byPosition = (one: Run, other: Run): number => one.x - other.x;
const hasLetters = ({ text }: Run): boolean => /\p{L}/u.test(text);
const lengthOf = (runs: readonly Run[]): number => runs.reduce((sum, { text }) => sum + text.length, 0);

/** Reflects runs about the point that is half of `sum`. */
function mirror(runs: readonly Run[], sum: number): void {
  for (const run of runs) run.x = sum - run.x - run.width;
}

/**
 * PDF.js orders the letters within a run, but not the runs. A row that is read from the right is mirrored, so that it has
 * the geometry of any other, and so is each stretch of a row that goes against its direction.
 */
function inReadingOrder(row: Run[], pageSum: number): Run[] {
  const leftToRight = row.filter((run) => !run.isRightToLeft && hasLetters(run));
  const isFromRight = lengthOf(row.filter((run) => run.isRightToLeft)) >= lengthOf(leftToRight);
  if (isFromRight) mirror(row, pageSum);
  row.sort(byPosition);
  const goesAgainst = (run: Run): boolean =>
    isFromRight ? !run.isRightToLeft && /[\p{L}\p{N}]/u.test(run.text) : run.isRightToLeft;
  for (let start = 0; start < row.length; start++) {
    if (!goesAgainst(row[start])) continue;
    let [end, hasWords] = [start, hasLetters(row[start])];
    for (let next = start + 1; next < row.length; next++) {
      const [last, run] = [row[next - 1], row[next]];
      hasWords ||= hasLetters(run);
      // Numbers that only a space separates follow the row's direction.
      const isApart = run.x - last.x - last.width > (hasWords ? CELL_GAP : WORD_GAP) * run.size;
      if (isApart || (!goesAgainst(run) && hasLetters(run))) break;
      if (goesAgainst(run)) end = next;
    }
    mirror(row.slice(start, end + 1), row[start].x + row[end].x + row[end].width);
    start = end;
  }
  return row.sort(byPosition);
}
