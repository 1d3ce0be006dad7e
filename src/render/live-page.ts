import { isUtf8 } from "node:buffer";
import { HINT, unpackLinks } from "../core/links.js";
import { HTML } from "../core/media-types.js";
import type { PageDetail } from "../core/page-detail.js";
import type { PageRecord } from "../core/records.js";
import { combinedHeader, withoutHeader } from "../core/response.js";
import { mediaType } from "../extract/media-type.js";
import type { Pipeline } from "../extract/pipeline.js";
import { parseUrl } from "../url/identity.js";
import type { Snapshot } from "./in-page.js";
import type { Reply } from "./relay.js";

/** Errs towards yes. A zero byte may be UTF-16, in which the rest would not show. */
const MAY_RUN = /<(?:[\w.-]+:)?script|<noscript|[\s"'/]on[a-z]+\s*=|javascript:|srcdoc|<\?xml-stylesheet|\0/i;

const textOf = ({ body }: Reply): string => Buffer.from(body.buffer, body.byteOffset, body.length).toString("latin1");

/** False when a browser could find nothing in the page that the reader has not. */
export const needsBrowser = (page: Reply): boolean => MAY_RUN.test(textOf(page));

/** The `Content-Type` for the browser. Left to guess an encoding, it would not guess as the reader does. */
export function contentTypeOf(page: Reply, type = HTML): string {
  const charset = mediaType(combinedHeader(page.headers, "content-type"))?.charset;
  if (charset) return `${type}; charset=${JSON.stringify(charset)}`;
  if (type !== HTML || /<meta[^<>]{1,200}charset|^<\?xml[^>]*encoding/i.test(textOf(page))) return type;
  return `${type}; charset=${isUtf8(page.body) ? "utf-8" : "windows-1252"}`;
}

export interface LivePage {
  readonly url: string;
  /** What the reader made of the page as it was served. */
  readonly served: PageRecord;
  readonly page: Reply;
  readonly snapshot: Snapshot;
  /** The URLs that scripts tried to open. */
  readonly opened: readonly string[];
}

/** The outcome of a page by its live DOM, which goes through the same reader as any other page. */
export function recordOfLivePage(live: LivePage, pipeline: Pipeline, mostLength: number): PageRecord {
  const { url, served, page, snapshot } = live;
  // The History API loads nothing, so it is no redirect. A new path is a link; a new query alone is the page's state.
  const moved = parseUrl(snapshot.url)?.pathname !== new URL(url).pathname;
  const tag = (name: string, href: string) =>
    `<${name} href="${href.replace(/[&"]/g, (c) => `&#${c.charCodeAt(0)};`)}">`;
  const base = moved ? tag("base", snapshot.base) : "";
  const more = [...(moved ? [snapshot.url] : []), ...live.opened].map((href) => tag("a", href.split("#", 1)[0]));
  for (const { url: href, kind } of snapshot.parsed ? [] : unpackLinks(served.links)) {
    more.push(tag(kind === HINT ? "link rel=preconnect" : "a", href));
  }
  const cut = snapshot.markup.length > mostLength;
  const headers = [
    ...withoutHeader(page.headers, "content-type"),
    "content-type",
    `${HTML}; charset=${snapshot.charset}`,
  ];
  const body = Buffer.from(base + snapshot.markup + (cut ? "" : more.join("")));
  const { record } = pipeline.process(url, { status: page.status, headers, body }, {}, cut);
  record.type = served.type;
  if (record.facts.detail) record.facts.detail = placedInSource(record, served, snapshot.parsed);
  return record;
}

/**
 * Nobody can open the live DOM in an editor, so each link gets the line and column that it has in the page as served.
 * One that only a script wrote stands at the page's start.
 */
function placedInSource(live: PageRecord, served: PageRecord, parsed: boolean): string {
  const written = new Map<string, number[][]>();
  for (const [key, place] of placesOf(served).reverse()) {
    if (!written.get(key)?.push(place)) written.set(key, [place]);
  }
  const seen = new Set<string>();
  const places: number[][] = [];
  for (const [key, [link, , , fragment]] of placesOf(live)) {
    const source = written.get(key)?.pop();
    if (source || !seen.has(key)) places.push([link, source?.[1] ?? 1, source?.[2] ?? 1, fragment]);
    seen.add(key);
  }
  places.sort((a, b) => a[1] - b[1] || a[2] - b[2]);
  // What else the served page's detail says, such as the file that it came from, still holds.
  return JSON.stringify({
    ...JSON.parse(served.facts.detail ?? "{}"),
    ...JSON.parse(live.facts.detail ?? "{}"),
    places: places.flat(),
    ...(!parsed && { anchors: null }),
  });
}

/** The four numbers of each place, under the URL and fragment that it leads to. */
function placesOf({ links, facts: { detail } }: PageRecord): [key: string, place: number[]][] {
  if (!detail) return [];
  const { places, fragments }: PageDetail = JSON.parse(detail);
  const targets = unpackLinks(links);
  return Array.from({ length: places.length / 4 }, (_, index) => {
    const place = places.slice(4 * index, 4 * index + 4);
    return [`${targets[place[0]]?.url ?? ""}#${fragments[place[3]] ?? ""}`, place];
  });
}
