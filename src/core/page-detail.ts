// The `detail` fact. Only this file knows how it packs a page's links.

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
  /** For Markdown that a generator publishes: the anchors of its page, which the links of that site must name exactly. */
  published?: string[];
  /** In a check without a crawl file: the file is only a link's target, and has anchors that were not read. */
  partial?: true;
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
  /** For a target in a generator's site: its other URLs, since it has a route and a source file. */
  aliases?: string[];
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
}

/** One place at which a page links to something. */
export interface Occurrence {
  /** The index into the page's links, or -1 for the page itself. */
  readonly link: number;
  /** Both count from 1, and the column counts characters. */
  readonly line: number;
  readonly column: number;
  /** As the URL parser gives it, without the `#`. */
  readonly fragment: string | undefined;
}

/** An occurrence with all that a detail can say about it. `element` is the element and its `rel`, joined by a space. */
export interface LinkOccurrence extends Occurrence, Partial<Wording> {
  readonly element?: string;
  readonly unnamed?: boolean;
  readonly forwards?: boolean;
}

/** The range of `wording` and `texts` in a detail, if they come before the fragments, as the scanner writes them. */
function wordingRange(json: string): [start: number, end: number] | undefined {
  const start = json.indexOf('"wording":');
  const next = start < 0 ? -1 : json.indexOf('"fragments":', start);
  return next < 0 ? undefined : [start, json.lastIndexOf("],", next) + 1];
}

/** Parses no more of a detail than `wordingAt` needs. */
export function parseWording(json = "{}", range = wordingRange(json)): Pick<PageDetail, "wording" | "texts"> {
  return JSON.parse(range ? `{${json.slice(...range)}}` : json);
}

/** The wording is most of a detail, so it is only parsed when it is read. */
export function parseDetail(json: string | undefined): PageDetail {
  if (!json) return NO_DETAIL;
  const range = wordingRange(json);
  if (!range) return JSON.parse(json);
  let parsed: ReturnType<typeof parseWording> | undefined;
  const lazy = (name: "wording" | "texts"): PropertyDescriptor => ({
    enumerable: true,
    get() {
      parsed ??= parseWording(json, range);
      return parsed[name];
    },
  });
  const rest = JSON.parse(json.slice(0, range[0]) + json.slice(range[1] + 1));
  return Object.defineProperties(rest, { wording: lazy("wording"), texts: lazy("texts") });
}

/** The fields of a detail from its anchors on. */
export type AnchorPart = Pick<PageDetail, "anchors" | "published" | "partial" | "lines" | "note" | "file">;

/** Replaces what `parseAnchors` returns, without parsing the rest. */
export const withAnchors = (json: string, part: AnchorPart): string =>
  json.slice(0, json.indexOf('"anchors":')) + JSON.stringify(part).slice(1);

/** Parses a detail from its anchors on, which leaves out the links that make up most of it. `lines` comes later. */
export function parseAnchors(json = ""): AnchorPart {
  // A quote inside a JSON string is escaped, so this only finds the key.
  const start = json.indexOf('"anchors":');
  return start < 0 ? NO_DETAIL : JSON.parse(`{${json.slice(start)}`);
}

/** Adds fields to a detail without parsing it, because it can be long. `extra` must not be empty. */
export const extendDetail = (json: string | undefined, extra: Partial<PageDetail>): string =>
  `${JSON.stringify(extra).slice(0, -1)},${(json ?? JSON.stringify(NO_DETAIL)).slice(1)}`;

export const occurrenceCount = ({ places }: PageDetail): number => places.length / 4;

/** `index` counts the page's occurrences from 0, here and below. */
export function occurrenceAt({ places, fragments }: PageDetail, index: number): Occurrence {
  const at = 4 * index;
  const fragment = places[at + 3] < 0 ? undefined : fragments[places[at + 3]];
  return { link: places[at], line: places[at + 1], column: places[at + 2], fragment };
}

/** Calls `take` with the link and the fragment of each occurrence, without making an object of each. */
export function eachOccurrence(
  { places, fragments }: PageDetail,
  take: (link: number, fragment: string | undefined, index: number) => void,
): void {
  for (let at = 0; at < places.length; at += 4)
    take(places[at], places[at + 3] < 0 ? undefined : fragments[places[at + 3]], at / 4);
}

export const occurrencesOf = (detail: PageDetail): Occurrence[] =>
  Array.from({ length: occurrenceCount(detail) }, (_, index) => occurrenceAt(detail, index));

/** The link of a page that only forwards. */
export const forwardOf = (detail: PageDetail): Occurrence | undefined =>
  detail.forward === undefined ? undefined : occurrenceAt(detail, detail.forward);

export function wordingAt(
  { wording = [], texts = [] }: Pick<PageDetail, "wording" | "texts">,
  index: number,
): Wording | undefined {
  const href: string | undefined = texts[wording[2 * index]];
  return href === undefined ? undefined : { href, text: texts[wording[2 * index + 1]] ?? "" };
}

/** Returns the element of an occurrence and the words of its `rel`, in lower case. */
export function elementAt(
  { elements = [], texts = [] }: PageDetail,
  index: number,
): [element: string, ...rel: string[]] {
  return (texts[elements[index]] ?? "").split(" ") as [string, ...string[]];
}

/** Is never 0, and changes when a link is added, removed or moved. */
export const checksumOf = ({ places }: PageDetail): number =>
  places.reduce((sum, number) => (Math.imul(sum, 31) + number) | 0, 0) | 1;

/** Returns the occurrences in the form that `withOccurrences` takes. */
export function decodeOccurrences(detail: PageDetail): LinkOccurrence[] {
  const unnamed = new Set(detail.unnamed);
  return occurrencesOf(detail).map((occurrence, index) => ({
    ...occurrence,
    ...wordingAt(detail, index),
    element: detail.elements && elementAt(detail, index).join(" "),
    unnamed: unnamed.has(index),
    forwards: index === detail.forward,
  }));
}

/** Returns a detail with these occurrences in place of its own. */
export function withOccurrences(detail: PageDetail, all: readonly LinkOccurrence[]): PageDetail {
  const texts = new Map<string, number>();
  const indexOf = (text: string | undefined): number =>
    text === undefined ? -1 : (texts.get(text) ?? texts.set(text, texts.size).size - 1);
  const [fragments, places, unnamed]: [string[], number[], number[]] = [[], [], []];
  const wording = all.length === 0 || all.some(({ href }) => href !== undefined) ? ([] as number[]) : undefined;
  all.forEach((one, index) => {
    places.push(one.link, one.line, one.column, one.fragment === undefined ? -1 : fragments.push(one.fragment) - 1);
    wording?.push(indexOf(one.href), indexOf(one.text));
    if (one.unnamed) unnamed.push(index);
  });
  const hasElements = all.some(({ element }) => element !== undefined);
  const elements = hasElements ? all.map(({ element = "" }) => indexOf(element)) : undefined;
  const forward = all.findIndex(({ forwards }) => forwards);
  // The keys get the scanner's order, in which a part of a detail can be parsed alone.
  const result: PageDetail = Object.assign({ places, wording, texts: undefined, fragments }, detail);
  return Object.assign(result, {
    places,
    fragments,
    wording,
    elements,
    texts: [...texts.keys()],
    unnamed: unnamed.length > 0 ? unnamed : undefined,
    forward: forward < 0 ? undefined : forward,
  });
}
