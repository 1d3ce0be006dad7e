import { chooseColumns, isUrlOrPath, roleOf, startsUrl } from "./map-columns.js";
import { badFile } from "./text.js";
import { resemblesAddress, show, unwrap } from "./url-cell.js";
import { HEAD_LINES, isFooter, isUrlHeading, parseRows, type Row } from "./url-table.js";
import { listItem, readUrlLines } from "./urls.js";

/** One row of a redirect map, as it is written. `expected` is "" if the row has none. */
export interface MapRow {
  readonly old: string;
  readonly expected: string;
  readonly line: number;
}

const ARROW = /^(?:-{1,2}>|=>|>|\u2192)$/;
const REDIRECT_STATUS = /^30[12378]!?$/;

/** Reads a table or a list of old and expected URLs. The path "-" is standard input. */
export async function readRedirectMap(path: string, signal?: AbortSignal): Promise<MapRow[]> {
  const { lines, delimiter } = await readUrlLines(path, startsUrl, signal);
  const table = delimiter === undefined ? [] : parseRows(path, lines.join("\n"), delimiter);
  // A semicolon that only ends each line, as in an nginx map, separates nothing.
  const isList = delimiter === undefined || (delimiter === ";" && table.every(isTerminatedPair));
  const rows = isList ? readList(path, lines) : readTable(path, table);
  if (rows.length > 0) return rows;
  const example = "https://example.com/old,https://example.com/new";
  throw badFile(path, undefined, `holds no URL. Write an old and an expected URL on each line, as in ${example}.`);
}

const isTerminatedPair = ({ cells }: Row): boolean => !cells.slice(1).some(Boolean) && /\s/.test(cells[0]);
const hasAddress = ({ cells }: Row): boolean => cells.some(resemblesAddress);

function readTable(path: string, rows: readonly Row[]): MapRow[] {
  const isHeader = (row: Row): boolean =>
    !hasAddress(row) && row.cells.some((cell) => roleOf(cell) !== undefined || isUrlHeading(cell));
  // A title such as "Site:,https://example.com/" may be above the header, but a row that starts with a URL is data.
  const head = rows.slice(0, HEAD_LINES);
  const isData = ({ cells }: Row): boolean =>
    resemblesAddress(cells.find(Boolean) ?? "") || cells.filter(resemblesAddress).length > 1;
  const firstData = head.findIndex(isData);
  const named = (firstData < 0 ? head : head.slice(0, firstData)).findLastIndex(isHeader);
  const start = named >= 0 ? named + 1 : Math.max(rows.findIndex(hasAddress), 0);
  const header: Row | undefined = rows[start - 1];
  const body = rows.slice(start);
  if (body.length === 0) return [];
  const columns = chooseColumns(path, header, body);
  const last = body.findLastIndex(hasAddress);
  return body.flatMap((row, at) => {
    const { cells, line } = row;
    const old = cells[columns.old] ?? "";
    const expected = cells[columns.expected ?? -1] ?? "";
    if ((old !== "" && old === header?.cells[columns.old]) || (at > last && isFooter(row))) return [];
    if (old === "" && expected === "" && !cells.some(isUrlOrPath)) return [];
    if (named >= 0 && cells.slice(header.cells.length).some(Boolean)) {
      throw badFile(path, line, "has more cells than the header. Put a URL that holds the delimiter in double quotes.");
    }
    return [{ old, expected, line }];
  });
}

function readList(path: string, lines: readonly string[]): MapRow[] {
  const rows: MapRow[] = [];
  let title: string | undefined;
  let reversed = false;
  for (const [at, line] of lines.entries()) {
    const text = listItem(line).replace(/;$/, "");
    if (text === "" || text === title) continue;
    const written = (text.match(/"[^"]*"\S?|\S+/g) ?? []).filter((word) => !ARROW.test(word));
    const words = written.map(unwrap);
    if (words.length === 0) continue;
    const isTitle = !resemblesAddress(words[0]) && (words.length > 1 || !text.includes("/"));
    if (rows.length === 0 && isTitle && !(words.length === 2 && isUrlOrPath(words[1]) && !words[0].endsWith(":"))) {
      title = text;
      reversed = words.flatMap((word) => roleOf(word) ?? []).join() === "expected,old";
      continue;
    }
    if (words.length === 3 && REDIRECT_STATUS.test(words[2])) words.pop();
    if (words.length > 2) {
      throw badFile(path, at + 1, `${show(text)} has more than two URLs, or a space in one. Write a space as %20.`);
    }
    // Read as one URL, such a line would pass with any target.
    if (words.length === 1 && words[0] === written[0] && /[,;|](?:https?:)?\//i.test(text)) {
      const remedy = 'Add the header row "old,new", or put the URL in double quotes.';
      throw badFile(path, at + 1, `${show(text)} may be one URL or two. ${remedy}`);
    }
    const [old, expected = ""] = reversed ? words.reverse() : words;
    rows.push({ old, expected, line: at + 1 });
  }
  const delimiter = [",", ";"].find((one) => rows.every(({ old, expected }) => expected === "" && old.includes(one)));
  if (rows.length > 0 && delimiter && title === undefined && !lines[rows[0].line - 1].includes('"')) {
    const ambiguity = `${show(rows[0].old)} may be one URL, or cells with ${show(delimiter)} between them`;
    throw badFile(path, rows[0].line, `${ambiguity}. Add a header row, and name the column of old URLs "old".`);
  }
  return rows;
}
