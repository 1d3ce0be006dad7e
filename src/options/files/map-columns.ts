// Finds the columns of the old and the expected URLs in a redirect map.

import { badFile } from "./text.js";
import { hasScheme, isAddress, show } from "./url-cell.js";
import type { Row } from "./url-table.js";

const OLD_WORD = /^(?:old|from|source|src|origin|original|legacy|previous|before)$/;
const EXPECTED_WORD = /^(?:new|to|target|expected|destination|dest|final|after)$/;
/** The other words that a heading may have. "Old title" has one that is not among them, so it names no URL column. */
const FILLER = /^(?:ur[il]s?|paths?|address(?:es)?|pages?|links?|locations?|redirect(?:s|ed)?|full|moved)$/;

export type Role = "old" | "expected";

/** Whether the text begins as a full URL or a path does. */
export const startsUrl = (text: string): boolean => hasScheme(text) || text.startsWith("/");

/** "about.html" looks like a hostname, so an address without a scheme only counts if it has a path. */
export const isUrlOrPath = (text: string): boolean => startsUrl(text) || (isAddress(text) && text.includes("/"));

/** Returns the URL that a heading such as "Old URL", "redirect_to" or "newPath" stands for, if any. */
export function roleOf(heading: string): Role | undefined {
  const words = heading
    .replace(/\([^()]*\)/g, "")
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .split(/[\s_:*#.-]+/)
    .filter((word) => word !== "" && !FILLER.test(word));
  if (words.length === 0) return undefined;
  if (words.every((word) => OLD_WORD.test(word))) return "old";
  return words.every((word) => EXPECTED_WORD.test(word)) ? "expected" : undefined;
}

/**
 * Headings decide, and otherwise the order of the columns that hold URLs. A column with a heading counts whatever it
 * holds, so that badly written targets are reported and not ignored.
 */
export function chooseColumns(
  path: string,
  header: Row | undefined,
  body: readonly Row[],
): { old: number; expected: number | undefined } {
  const withUrls = new Set<number>();
  for (const { cells } of body) for (const [at, cell] of cells.entries()) if (isUrlOrPath(cell)) withUrls.add(at);
  const fail = (cause: string): Error =>
    badFile(path, (header ?? body[0]).line, `${cause}. Name one column "old" and one "new" in a header row.`);
  const labels = (columns: readonly number[]): string =>
    columns
      .slice(0, 5)
      .map((column) => (header?.cells[column] ? show(header.cells[column]) : column + 1))
      .join(", ");

  function named(role: Role): number | undefined {
    const columns = header?.cells.flatMap((cell, at) => (roleOf(cell) === role ? [at] : [])) ?? [];
    const filled = columns.filter((column) => withUrls.has(column));
    if (filled.length > 1) throw fail(`each of the columns ${labels(filled)} may hold the ${role} URLs`);
    return filled[0] ?? columns[0];
  }

  const [namedOld, namedExpected] = [named("old"), named("expected")];
  if (namedOld !== undefined && namedExpected !== undefined) return { old: namedOld, expected: namedExpected };
  const all = [...withUrls].sort((a, b) => a - b);
  const unnamed = all.filter((column) => column !== namedOld && column !== namedExpected);
  const old = namedOld ?? unnamed.shift();
  const expected = namedExpected ?? unnamed.shift();
  if (old === undefined) throw fail("no column holds the old URLs, written in full or as paths that start with /");
  if (unnamed.length > 0) throw fail(`the columns ${labels(all)} all hold URLs`);
  return { old, expected };
}
