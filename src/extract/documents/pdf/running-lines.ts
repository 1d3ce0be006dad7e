// Running headers and footers, and page numbers.
import type { Line } from "../types.js";

const MAX_ROWS = 3;
/** A header is at least this many font sizes away from the text of the page. */
const MIN_GAP = 1.5;
const MIN_SHARE_OF_PAGES = 0.25;
const PAGE_NUMBER = /^\W{0,3}(\d+)\b|\b(\d+)(?: ?(?:\/|\p{L}{2,3}) ?\d+)?\W{0,3}$|\bpage (\d+)/giu;
/** These count with the pages too, if each page has one. */
const LABEL = /\b(chapter|section|part|step|lesson|exercise|question|example|figure|table) \d+/gi;
const ONLY_NUMBER = /^\W{0,3}(\d{1,5}|[ivxl]{1,7})\W{0,3}$/i;

const placeOf = ({ y, size }: Line): string => `${Math.round(y / 2)} ${Math.round(size)}`;

/** The first lines of a list that a gap sets apart from the rest. */
function edgeOf(lines: readonly Line[]): Line[] {
  const isLast = (at: number): boolean =>
    lines[at]?.inMargin && !(Math.abs(lines[at + 1]?.y - lines[at].y) <= MIN_GAP * lines[at].size);
  let rows = MAX_ROWS;
  while (rows > 0 && !isLast(rows - 1)) rows--;
  // Text that overruns its page may come close to the page number.
  return lines.slice(0, rows || Number(lines[0]?.inMargin && ONLY_NUMBER.test(lines[0].text)) || 0);
}

/** What a line has in common with its repeats: its text, or its text around a number that counts with the pages. */
function keysOf(line: Line): string[] {
  const numbers = [...line.text.replace(LABEL, "").matchAll(PAGE_NUMBER)].map(
    (found) => found[1] ?? found[2] ?? found[3],
  );
  const counted = numbers.map((number) => `${Number(number) - line.page} ${line.text.replace(/\d+/g, "")}`);
  return [...new Set([line.text, ...counted])].map((key) => `${placeOf(line)} ${key}`);
}

function tally(keys: readonly string[]): (key: string) => number {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return (key) => counts.get(key) ?? 0;
}

/**
 * Removes the lines at those places in the margins where most lines repeat. A line there that does not repeat goes too
 * if it is in the outermost row and has a page number, as the header of a chapter of two pages has.
 */
export function withoutRunningLines(pages: readonly Line[][]): Line[][] {
  const sorted = pages.map((lines) => lines.toSorted((one, other) => one.y - other.y));
  const edges = [...new Set(sorted.flatMap((lines) => [...edgeOf(lines), ...edgeOf(lines.toReversed())]))];
  const outermost = new Set(sorted.flatMap((lines) => [lines[0], lines.at(-1)]));
  const timesOf = tally(edges.flatMap(keysOf));
  const repeats = new Set(edges.filter((line) => keysOf(line).some((key) => timesOf(key) > 1)));
  const [linesAt, repeatsAt] = [tally(pages.flat().map(placeOf)), tally([...repeats].map(placeOf))];
  const isRunning = (line: Line): boolean =>
    repeatsAt(placeOf(line)) > Math.max(linesAt(placeOf(line)) / 2, MIN_SHARE_OF_PAGES * pages.length) &&
    (repeats.has(line) || (outermost.has(line) && line.text.split("\t").some((part) => ONLY_NUMBER.test(part))));
  const running = new Set(edges.filter(isRunning));
  const bodies = pages.map((lines) => lines.filter((line) => !running.has(line)));
  // Forms and labels may have nothing but lines that repeat.
  return bodies.some((lines) => lines.length > 0) ? bodies : [...pages];
}
