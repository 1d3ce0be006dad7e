import { badFile, readText } from "./text.js";
import { hasScheme, isAddress, resemblesAddress, show, unwrap, urlProblem } from "./url-cell.js";
import { HEAD_LINES, isUrlHeading, readUrlTable } from "./url-table.js";

const MAX_BYTES = 128 << 20;
const DELIMITERS = ["\t", ";", ",", "|"];

/** A list of URLs, or a table if it has a delimiter. Its comment lines are blank. */
export interface UrlLines {
  readonly lines: readonly string[];
  readonly delimiter: string | undefined;
}

/** Returns the start URLs in a list or in the URL column of a table, as written. The path "-" is standard input. */
export async function readUrlFile(path: string, signal?: AbortSignal): Promise<string[]> {
  const { lines, delimiter } = await readUrlLines(path, hasScheme, signal);
  const urls = delimiter ? readUrlTable(path, lines.join("\n"), delimiter) : readList(path, lines);
  if (urls.length === 0)
    throw badFile(path, undefined, "holds no URL. Write one URL on each line, as in https://example.com/.");
  return urls;
}

/** `startsCell` says whether the text after a URL and a delimiter is another cell, and not the rest of that URL. */
export async function readUrlLines(
  path: string,
  startsCell: (text: string) => boolean,
  signal?: AbortSignal,
): Promise<UrlLines> {
  const lines = withoutComments((await readText(path, MAX_BYTES, signal)).split("\n"));
  const first = lines.findIndex((line) => line.trim() !== "");
  if (/^\s*<(?:\?xml|!doctype|html|urlset|sitemapindex)/i.test(lines[first] ?? "")) {
    throw badFile(path, first + 1, "this is XML or HTML, not a list of URLs. For a site's sitemap, use --sitemap.");
  }
  // Excel reads and writes this line.
  const declared = /^"?sep=(.)"?[,; \t]*$/i.exec(lines[first] ?? "")?.[1];
  if (declared) lines[first] = "";
  return { lines, delimiter: declared ?? findDelimiter(lines, startsCell) };
}

/** "#,URL" and "#1 seller,https://..." are rows of a table, and "//example.com/" is a URL that lacks its scheme. */
const COMMENT = /^\s*(?:#(?![,;\t]\S|\d.*[,;\t]"?http)|\/\/(?![\w-]+\.\w)|; )/;
/** The brackets of a JSON array, an empty row, or the rule under a header. */
const RULE = /^[\s[\]=,;|:+-]*$/;

/** Blanks the comment lines, so that the others keep their numbers. A line inside a quoted cell is not a comment. */
function withoutComments(lines: readonly string[]): string[] {
  let inCell = false;
  return lines.map((line) => {
    if (!inCell && (COMMENT.test(line) || RULE.test(line))) return "";
    const odd = line.includes('"') && line.split('"').length % 2 === 0;
    if (odd) inCell = !inCell && /(?:^|[,;\t|])"/.test(line);
    return line;
  });
}

/** A URL may contain a comma, so a file only counts as a table if it has delimiters that cannot be part of a URL. */
function findDelimiter(lines: readonly string[], startsCell: (text: string) => boolean): string | undefined {
  const head: string[] = [];
  for (const line of lines) if (line.trim() !== "" && head.push(withoutTrailingComment(line)) === HEAD_LINES) break;
  const scored = DELIMITERS.map((delimiter) => {
    const rows = head.map((line) => splitOutsideQuotes(line, delimiter));
    const firstData = rows.findIndex((cells) => cells.some((cell) => resemblesAddress(unwrap(cell))));
    const header = rows[firstData - 1] ?? [];
    let score = 0;
    for (const cells of rows) {
      const values = cells.map(unwrap);
      const at = values.findIndex(resemblesAddress);
      if (cells.length < 2) continue;
      if (at < 0) score += values.some(isUrlHeading) ? HEAD_LINES : 0;
      else if (at > 0 || delimiter === "\t" || cells.length === header.length) score++;
      else if (/^\s*"/.test(cells[0]) || /^(?:[\s"]|$)/.test(cells[1]) || startsCell(values[1])) score += 0.5;
    }
    return { delimiter, score };
  });
  const best = scored.reduce((a, b) => (b.score > a.score ? b : a));
  // One odd line, such as a URL with a list of URLs in its query, does not make a table.
  return best.score >= head.filter((line) => line.includes("//")).length / 4 && best.score > 0
    ? best.delimiter
    : undefined;
}

function splitOutsideQuotes(line: string, delimiter: string): string[] {
  return line
    .replace(/"[^"]*"/g, (quoted) => quoted.replaceAll(delimiter, "_"))
    .replace(/^\t+(?=\S+\s*$)/, "")
    .split(delimiter);
}

function withoutTrailingComment(line: string): string {
  const at = line.search(/\s(?:#|\/\/\s)/);
  return at < 0 ? line : line.slice(0, at);
}

/** Returns a line of a list without its bullet and its comment. */
export function listItem(line: string): string {
  const quoted = line.trimStart().startsWith('"') && line.trimEnd().endsWith('"');
  return (quoted ? line : withoutTrailingComment(line)).trim().replace(/^(?:[-*\u2022]|\d+[.)])\s+/, "");
}

function readList(path: string, lines: readonly string[]): string[] {
  const urls: string[] = [];
  let title: { text: string; line: number } | undefined;
  /** The delimiters that every line so far holds, outside quotes. */
  let commonDelimiters = [",", ";"];
  let firstLine = 0;
  for (const [at, line] of lines.entries()) {
    const bare = listItem(line);
    const text = unwrap(bare);
    if (text === "") continue;
    if (urls.length === 0 && !resemblesAddress(text) && (/\s/.test(text) || !text.includes("/"))) {
      title = { text, line: at + 1 };
      continue;
    }
    if (text === title?.text) continue;
    const words = text === bare ? text.split(/\s+/) : [text];
    if (words.length > 1 && isAddress(words[0]) && !words.every(hasScheme) && !isUrlHeading(title?.text ?? "")) {
      throw badFile(path, at + 1, `${show(text)} holds a space. Write it as %20, or put # before a comment.`);
    }
    for (const url of words.every(hasScheme) ? words : [text]) {
      const problem = urlProblem(url);
      if (problem) throw badFile(path, at + 1, problem);
      urls.push(url);
    }
    commonDelimiters =
      text === bare && words.length === 1 ? commonDelimiters.filter((delimiter) => text.includes(delimiter)) : [];
    firstLine ||= at + 1;
  }
  if (urls.length === 0 && title && !isUrlHeading(title.text))
    throw badFile(path, title.line, urlProblem(title.text) ?? "");
  if (urls.length > 0 && commonDelimiters.length > 0 && !isUrlHeading(title?.text ?? "")) {
    const ambiguity = `${show(urls[0])} may be one URL, or cells with ${show(commonDelimiters[0])} between them`;
    throw badFile(path, firstLine, `${ambiguity}. Add a header row, and name the column of URLs "url".`);
  }
  return urls;
}
