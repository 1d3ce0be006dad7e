import { parse } from "csv-parse/sync";
import { badFile } from "./text.js";
import { hasScheme, isAddress, resemblesAddress, show, unwrap, urlProblem } from "./url-cell.js";

/** The header row must be within this many lines. */
export const HEAD_LINES = 50;
/** The headings of a URL column, with the most reliable first. */
const URL_HEADINGS = [
  /^(?:start ?)?(?:urls?|uris?|address(?:es)?|loc)$/,
  /^(?:(?:page|full|web|site) ?(?:urls?|address)|links?|href|(?:top |landing )?pages?|(?:web ?)?sites?)$/,
];
const FOOTER = /^(?:(?:grand |sub)?totals?|sum|count|generated|exported|source|notes?|end)\b|^\(?\d+ (?:rows|records)/i;

export interface Row {
  readonly cells: string[];
  readonly line: number;
}

function rankOf(cell: string): number {
  const name = cell
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .replace(/[:*]$/, "");
  const rank = URL_HEADINGS.findIndex((pattern) => pattern.test(name));
  return rank < 0 ? URL_HEADINGS.length : rank;
}

export const isFooter = ({ cells }: Row): boolean => FOOTER.test(cells.find(Boolean) ?? "");

export const isUrlHeading = (cell: string): boolean => rankOf(cell) < URL_HEADINGS.length;

/** Returns the URL column of a table. The comment lines in `text` must already be blank. */
export function readUrlTable(path: string, text: string, delimiter: string): string[] {
  const rows = parseRows(path, text, delimiter);
  const head = rows.slice(0, HEAD_LINES);
  const isHeader = ({ cells }: Row) => !cells.some(resemblesAddress);
  // A row that names the column is the header even under a title such as "Site:,https://example.com/".
  const named = head.findIndex((row) => isHeader(row) && row.cells.some(isUrlHeading));
  const firstUrl = rows.findIndex((row, at) => at > named && !isHeader(row));
  const titled = named >= 0 && head.slice(0, named).every(({ cells }) => !hasScheme(cells.find(Boolean) ?? ""));
  const start = titled ? named + 1 : rows.findIndex((row) => !isHeader(row));
  if (firstUrl < 0 && titled) return [];
  if (start < 0)
    throw badFile(path, rows[0]?.line, "no column holds URLs. Write them in full, as in https://example.com/.");
  const header: Row | undefined = rows[start - 1];
  const body = rows.slice(start);
  const column = chooseColumn(path, header, body);
  const last = body.findLastIndex((row) => resemblesAddress(row.cells[column] ?? ""));
  const width = header?.cells.length ?? 0;
  const urls: string[] = [];
  for (const [at, { cells, line }] of body.entries()) {
    const url = cells[column] ?? "";
    if (url === header?.cells[column] || (at > last && isFooter(body[at]))) continue;
    if (url === "" && !cells.some(hasScheme)) continue;
    if (titled && cells.slice(width).some(Boolean) && hasScheme(url) && column === width - 1) {
      throw badFile(
        path,
        line,
        `has more cells than the header. Put a URL that holds ${show(delimiter)} in double quotes.`,
      );
    }
    // A complete row may have no URL in this column. A shorter row has its cells out of place, which is an error.
    if (url === "" && cells.length >= width && header) continue;
    const problem = urlProblem(url);
    if (problem) throw badFile(path, line, `in column ${column + 1}, ${problem}`);
    urls.push(url);
  }
  return urls;
}

function chooseColumn(path: string, header: Row | undefined, body: readonly Row[]): number {
  const columnsWith = (test: (cell: string) => boolean) => {
    const columns = new Set<number>();
    for (const { cells } of body) for (const [at, cell] of cells.entries()) if (test(cell)) columns.add(at);
    return [...columns].sort((a, b) => a - b);
  };
  const rank = (column: number) => rankOf(header?.cells[column] ?? "");
  // "report.pdf" looks like a hostname, so a column without schemes only counts if its heading says that it holds URLs,
  // or if there is no other candidate.
  let columns = columnsWith(hasScheme);
  columns.push(...columnsWith(isAddress).filter((column) => rank(column) === 0 && !columns.includes(column)));
  if (columns.length === 0) columns = columnsWith(resemblesAddress);
  const best = columns.reduce((lowest, column) => Math.min(lowest, rank(column)), URL_HEADINGS.length);
  const [first, second] = columns.filter((column) => rank(column) === best);
  if (second === undefined) return first;
  const label = (column: number) => (header?.cells[column] ? show(header.cells[column]) : column + 1);
  const cause = `the columns ${label(first)} and ${label(second)} both hold URLs`;
  throw badFile(path, (header ?? body[0]).line, `${cause}. Name the one to crawl "url" in a header row.`);
}

export function parseRows(path: string, text: string, delimiter: string): Row[] {
  const rows: Row[] = [];
  let line = 1;
  try {
    parse(text, {
      delimiter,
      record_delimiter: "\n",
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter !== "\t",
      on_record: (record: string[], { lines }) => {
        const cells = record.map(unwrap);
        if (cells.some(Boolean)) rows.push({ cells, line });
        line = lines + 1;
        return null;
      },
    });
  } catch {
    // The parser's own message quotes the row, which may hold a password.
    throw badFile(path, line, "a double quote is not closed. Close it, or write it twice inside a quoted cell.");
  }
  return rows;
}
