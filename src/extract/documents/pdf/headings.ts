import { squeezed } from "../../../util/text.js";
import type { Bookmark, Line } from "../types.js";

const MAX_HEADING_LINES = 3;
/** A page may have this many more characters before a title than the outline has, as in "Appendix A". */
const MAX_LABEL_LENGTH = 10;
/** A title is looked for in this many lines from where its bookmark points. */
const MAX_SEARCHED_LINES = 100;

const signsIn = (text: string): number => text.normalize("NFKC").replace(/\s/g, "").length;

const heading = (page: number, level: number, text: string): Line => {
  return { page, level, text, pieces: [], x: 0, y: 0, right: 0, size: 0, inMargin: false };
};

/** Returns all lines, with a heading for each bookmark. A page before the first bookmark gets one with its number. */
export function withHeadings(pages: readonly Line[][], bookmarks: readonly Bookmark[]): Line[] {
  const byPage = pages.map((): Bookmark[] => []);
  for (const bookmark of bookmarks) byPage[bookmark.page - 1]?.push(bookmark);
  // A lone bookmark only names the document.
  const first = bookmarks.length > 1 ? byPage.findIndex((found) => found.length > 0) : -1;
  return pages.flatMap((lines, at) => {
    if (first >= 0 && at >= first) return placeBookmarks(lines, byPage[at]);
    return lines.length > 0 ? [heading(at + 1, 1, `Page ${at + 1}`), ...lines] : [];
  });
}

/** A heading takes the place of the lines that show its title. If there are none, it goes where its bookmark points. */
function placeBookmarks(lines: readonly Line[], bookmarks: readonly Bookmark[]): Line[] {
  const before = [...lines, undefined].map((): Line[] => []);
  const letters = lines.map(({ text }) => squeezed(text));
  const taken = new Set<number>();
  function find(title: string, from: number): [start: number, end: number] | undefined {
    for (let start = from; start < Math.min(lines.length, from + MAX_SEARCHED_LINES); start++) {
      let shown = "";
      for (let end = start; end < Math.min(lines.length, start + MAX_HEADING_LINES) && !taken.has(end); end++) {
        shown += letters[end];
        const label = shown.endsWith(title) ? shown.slice(0, -title.length) : undefined;
        const isNumbered =
          /^(\p{L}+\s)?([\dIVX]+|\p{Lu}\b)/u.test(lines[start].text) && !/[.,;:]$/.test(lines[end].text);
        if (label === "" || (label && isNumbered && label.length <= MAX_LABEL_LENGTH)) return [start, end + 1];
      }
    }
    return undefined;
  }
  for (const { page, level, title, y } of bookmarks) {
    const below = lines.findIndex((line) => line.y >= y - line.size);
    const pointed = below < 0 ? lines.length : below;
    const wanted = squeezed(title);
    const [start, end] = (wanted && (find(wanted, pointed) ?? find(wanted, 0))) || [pointed, pointed];
    const shown = lines.slice(start, end).map(({ text }) => text);
    for (let at = start; at < end; at++) taken.add(at);
    // An outline may lack the number of a heading, or its signs, such as the `_` of a name.
    const saysMore =
      shown.length === 1 ? signsIn(shown[0]) > signsIn(title) : squeezed(shown.join("")).length > wanted.length;
    before[start].push(heading(page, level, saysMore ? shown.join(" ") : title));
  }
  return before.flatMap((headings, at) => (at < lines.length && !taken.has(at) ? [...headings, lines[at]] : headings));
}
