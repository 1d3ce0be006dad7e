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

function runsOf({ items }: TextContent, bottom: number, top: number): Run[] {
  const runs: Run[] = [];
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
    runs.push({
      text,
      font: item.fontName,
      isRightToLeft: item.dir === "rtl",
      x,
      y,
      width: item.width,
      size,
      inMargin,
    });
  }
  return runs;
}

/** Joins the runs that follow each other on one line. */
function joinRuns(runs: readonly Run[]): Run[][] {
  const rows: Run[][] = [];
  let longest: Run | undefined;
  for (const run of runs) {
    const row = rows.at(-1);
    const goesOn = row && longest && Math.abs(run.y - row[0].y) <= 0.6 * Math.max(run.size, longest.size);
    if (goesOn) row.push(run);
    else rows.push([run]);
    if (!goesOn || run.text.length > (longest as Run).text.length) longest = run;
  }
  return rows;
}

/** A heading or a page number may be drawn last, so it takes more returns than those. */
const [MIN_RETURNS, MIN_RETURN_SHARE] = [2, 0.05];
/** On a sheet, the rows that are drawn lie on no more than this share of as many lines. */
const MAX_LINE_SHARE = 0.85;
/** The labels of a diagram and the parts of a formula are drawn in any order too, but few of them are this long. */
const [MIN_CELL_LENGTH, MIN_CELL_SHARE] = [5, 0.75];
/** Most lines of prose in two columns go on with a sentence. */
const CELL_START = /^[\p{Lu}\d]/u;
/** The text of a slide is larger. */
const MAX_CELL_SIZE = 13;

/**
 * A spreadsheet may draw its cells in any order, such as the merged ones last. It then often goes back up without moving on
 * to the right, and many of its rows lie on the line of another. This returns the rows of such a sheet by their position.
 */
function unscrambled(rows: readonly Run[][]): Run[][] | undefined {
  const cells = rows.filter(
    (row) => lengthOf(row) >= MIN_CELL_LENGTH && row[0].size <= MAX_CELL_SIZE && CELL_START.test(row[0].text),
  );
  if (cells.length < MIN_CELL_SHARE * rows.length) return undefined;
  const returns = rows.slice(1).filter(([run], at) => {
    const last = rows[at][rows[at].length - 1];
    return run.y < last.y - 1.5 * run.size && run.x < last.x + last.width;
  });
  if (returns.length < Math.max(MIN_RETURNS, MIN_RETURN_SHARE * rows.length)) return undefined;
  const lines = joinRuns(rows.flat().sort((one, other) => one.y - other.y));
  return lines.length > MAX_LINE_SHARE * rows.length ? undefined : lines.map((row) => row.sort(byPosition));
}

/** Rows stay in the order in which they are drawn, which keeps columns apart, unless that order is scrambled. */
export function rowsOf(content: TextContent, [left, bottom, right, top]: number[]): Run[][] {
  const drawn = joinRuns(runsOf(content, bottom, top));
  const rows = unscrambled(drawn) ?? drawn;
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
