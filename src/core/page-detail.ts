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
  /** Two indexes into `texts` for each occurrence of a link: its target as written, and its text (-1 for none). */
  wording?: number[];
  texts?: string[];
  /** With the option `facts`: for each occurrence, the index into `texts` of its element and `rel`, joined by a space. */
  elements?: number[];
  /** With the option `facts`: the occurrences that are visible links without an accessible name. */
  unnamed?: number[];
  /** The page only forwards, by a refresh without delay. The value is the number of that link's occurrence, from 0. */
  forward?: number;
  /** For a text file in a repository: the number of its lines, which a fragment such as `#L10` may name. */
  lines?: number;
  /** In a folder crawl: the file that was read, relative to the folder. */
  file?: string;
  /** In a folder crawl, for a URL that failed: the URL of a file with a similar name. */
  near?: string;
  /** In a folder crawl, for a URL that failed: the cause in words. */
  note?: string;
}

export const NO_DETAIL: PageDetail = { places: [], fragments: [], anchors: null };

/** How a link is written: its target as it stands in the page, and its text. */
export interface Wording {
  readonly href: string;
  readonly text: string;
  /** With the option `facts`: its element and `rel`, joined by a space. */
  readonly element?: string;
}

/** One link in a file, as a parser finds it. */
export interface LinkOccurrence extends Wording {
  /** The index into the page's links, or -1 for the page itself. */
  readonly link: number;
  /** Both count from 1, and the column counts characters. */
  readonly line: number;
  readonly column: number;
  /** As the URL parser gives it, without the `#`. */
  readonly fragment: string | undefined;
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
  return JSON.stringify({ places, fragments, anchors, ...encodeWording(occurrences) } satisfies PageDetail);
}

/** Builds the fields of a `PageDetail` that hold the wording and the element of each occurrence, where it is known. */
export function encodeWording(
  occurrences: readonly (Wording | undefined)[],
): Pick<PageDetail, "wording" | "texts" | "elements"> {
  const indexes = new Map<string, number>();
  const indexOf = (text: string): number => indexes.get(text) ?? indexes.set(text, indexes.size).size - 1;
  const wording = occurrences.flatMap((each) => (each ? [indexOf(each.href), indexOf(each.text)] : [-1, -1]));
  const hasElements = occurrences.some((each) => each?.element !== undefined);
  const elements = hasElements ? occurrences.map((each) => indexOf(each?.element ?? "")) : undefined;
  return { wording, elements, texts: [...indexes.keys()] };
}

/** `occurrence` counts the page's links from 0. */
export function wordingAt({ wording = [], texts = [] }: PageDetail, occurrence: number): Wording | undefined {
  const href: string | undefined = texts[wording[2 * occurrence]];
  return href === undefined ? undefined : { href, text: texts[wording[2 * occurrence + 1]] ?? "" };
}

/** Returns the element of an occurrence and the words of its `rel`, in lower case. */
export function elementAt(
  { elements = [], texts = [] }: PageDetail,
  occurrence: number,
): [element: string, ...rel: string[]] {
  return (texts[elements[occurrence]] ?? "").split(" ") as [string, ...string[]];
}
