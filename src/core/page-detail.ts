/** What a link check needs to know about a page: where its links are in the source, and which anchors it has. */
export interface PageDetail {
  /**
   * Four numbers for each occurrence of a link, in document order: the index into the page's links (-1 for the page
   * itself), the line, the column, and the index into `fragments` (-1 for none).
   */
  places: number[];
  /** The fragments as the URL parser gives them, without the `#`. A redirect has that of its `Location`, if any. */
  fragments: string[];
  /** Each `id` and `a[name]`. It is null when the body is not HTML or was truncated, so no fragment can be checked. */
  anchors: string[] | null;
  /** Two strings for each occurrence of a link: its target as written, and its text. */
  wording?: string[];
  /** The page only forwards, by a refresh without delay. The value is the number of that link's occurrence, from 0. */
  forward?: number;
  /** In a folder crawl: the file that was read, relative to the folder. */
  file?: string;
  /** In a folder crawl, for a URL that failed: the URL of a file with a similar name. */
  near?: string;
  /** In a folder crawl, for a URL that failed: the cause in words. */
  note?: string;
}

export const NO_DETAIL: PageDetail = { places: [], fragments: [], anchors: null };

/** One link in a file, as a parser finds it. */
export interface LinkOccurrence {
  /** The index into the page's links, or -1 for the page itself. */
  readonly link: number;
  /** Both count from 1, and the column counts characters. */
  readonly line: number;
  readonly column: number;
  /** As the URL parser gives it, without the `#`. */
  readonly fragment: string | undefined;
  /** The target as it is written, and the link's text. */
  readonly href: string;
  readonly text: string;
}

/** Builds the `detail` fact of a page for a parser that is written in TypeScript. */
export function encodeDetail(occurrences: readonly LinkOccurrence[], anchors: string[] | null): string {
  const fragments: string[] = [];
  const places = occurrences.flatMap(({ link, line, column, fragment }) => [
    link,
    line,
    column,
    fragment === undefined ? -1 : fragments.push(fragment) - 1,
  ]);
  const wording = occurrences.flatMap(({ href, text }) => [href, text]);
  return JSON.stringify({ places, fragments, anchors, wording } satisfies PageDetail);
}
