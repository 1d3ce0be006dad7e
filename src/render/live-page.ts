import { isUtf8 } from "node:buffer";
import type { PageFacts } from "../core/facts.js";
import { HINT, unpackLinks } from "../core/links.js";
import { HTML } from "../core/media-types.js";
import { elementAt, encodeWording, NO_DETAIL, type PageDetail, type Wording, wordingAt } from "../core/page-detail.js";
import type { PageRecord } from "../core/records.js";
import { combinedHeader, type HeaderList, withoutHeader } from "../core/response.js";
import type { VisitResult } from "../core/visitor.js";
import { mediaType } from "../extract/media-type.js";
import type { Pipeline } from "../extract/pipeline.js";
import { parseUrl } from "../url/identity.js";
import type { Snapshot } from "./in-page.js";
import type { BufferedResponse } from "./relay.js";

/** False positives are harmless. A zero byte may mean UTF-16, in which the other patterns would not match. */
const MAY_RUN_SCRIPT = /<(?:[\w.-]+:)?script|<noscript|[\s"'/]on[a-z]+\s*=|javascript:|srcdoc|<\?xml-stylesheet|\0/i;

const textOf = ({ body }: BufferedResponse): string =>
  Buffer.from(body.buffer, body.byteOffset, body.length).toString("latin1");

/** Returns false when a browser could find nothing in the page that the HTML parser has not found. */
export const needsBrowser = (page: BufferedResponse): boolean => MAY_RUN_SCRIPT.test(textOf(page));

/**
 * Returns the `Content-Type` for the browser. It names the encoding, as the browser guesses differently from our
 * parser.
 */
export function contentTypeOf(page: BufferedResponse, type = HTML): string {
  const charset = mediaType(combinedHeader(page.headers, "content-type"))?.charset;
  if (charset) return `${type}; charset=${JSON.stringify(charset)}`;
  if (type !== HTML || /<meta[^<>]{1,200}charset|^<\?xml[^>]*encoding/i.test(textOf(page))) return type;
  return `${type}; charset=${isUtf8(page.body) ? "utf-8" : "windows-1252"}`;
}

export interface LivePage {
  readonly url: string;
  /** The record of the page as it was served. */
  readonly served: PageRecord;
  readonly page: BufferedResponse;
  readonly snapshot: Snapshot;
  /** The URLs that scripts tried to open. */
  readonly opened: readonly string[];
  /** A script or data that the page needs did not load. */
  readonly lacksData: boolean;
}

const tag = (name: string, href: string): string =>
  `<${name} href="${href.replace(/[&"]/g, (c) => `&#${c.charCodeAt(0)};`)}">`;

/** A link that is not in the DOM has no text, and `hidden` keeps that from being a fault. */
const UNSEEN_LINK = "a hidden";

/** The History API loads nothing, so it is not a redirect. A new path is a link, and a new query is only page state. */
const hasMoved = ({ url, snapshot }: LivePage): boolean => parseUrl(snapshot.url)?.pathname !== new URL(url).pathname;

const baseTag = (live: LivePage): string => (hasMoved(live) ? tag("base", live.snapshot.base) : "");

const withCharset = (headers: HeaderList, charset: string): HeaderList => [
  ...withoutHeader(headers, "content-type"),
  "content-type",
  `${HTML}; charset=${charset}`,
];

/** Passes the live DOM through the pipeline as the page's body, for the extractors and the handlers that read bodies. */
export function bodyOfLivePage(live: LivePage, html: string, pipeline: Pipeline): VisitResult {
  const { status, headers } = live.page;
  const body = Buffer.from(html.replace(/^<!doctype html><[^>]*>/, (start) => start + baseTag(live)));
  return pipeline.process(live.url, { status, headers: withCharset(headers, "utf-8"), body }, {});
}

/** Makes a page's record from its live DOM, which goes through the same pipeline as any other page. */
export function recordOfLivePage(live: LivePage, pipeline: Pipeline, maxLength: number): PageRecord {
  const { url, served, page, snapshot } = live;
  const extraLinks = [...(hasMoved(live) ? [snapshot.url] : []), ...live.opened].map((href) =>
    tag(UNSEEN_LINK, href.split("#", 1)[0]),
  );
  for (const { url: href, kind } of snapshot.parsed ? [] : unpackLinks(served.links)) {
    extraLinks.push(tag(kind === HINT ? "link rel=preconnect" : UNSEEN_LINK, href));
  }
  const truncated = snapshot.markup.length > maxLength;
  const headers = withCharset(page.headers, snapshot.charset);
  const body = Buffer.from(baseTag(live) + snapshot.markup + (truncated ? "" : extraLinks.join("")));
  const { record } = pipeline.process(url, { status: page.status, headers, body }, {}, truncated);
  record.type = served.type;
  if (live.lacksData) record.facts.obstacle = "data";
  if (record.facts.detail) record.facts.detail = detailWithSourcePositions(record, served, snapshot.parsed);
  return record;
}

/**
 * Combines the facts of a page's three forms. The flat list of elements has the links, the nested DOM has the text, and
 * the response as served has the size and the time.
 */
export function factsOfLivePage(flat: PageFacts, nested: PageFacts, served: PageFacts): PageFacts {
  const { h1, h1Count, missingAlt, words, contentHash, sketch } = nested;
  const { size, responseTime } = served;
  // The DOM is read as HTML, in which the `xml:lang` of an XHTML page has no effect.
  const lang = nested.lang ?? served.lang;
  const own = {
    h1,
    h1Count,
    missingAlt,
    words,
    contentHash,
    sketch,
    lang,
    size,
    responseTime,
    linkFacts: flat.linkFacts,
    // A lost login also explains why the page's data was refused.
    obstacle: nested.obstacle ?? flat.obstacle,
  };
  return { ...nested, ...flat, ...own };
}

/**
 * Gives each link the position and the wording that it has in the page as served, because nobody can open the live DOM
 * in an editor. A link that only a script wrote is reported at the start of the page.
 */
function detailWithSourcePositions(live: PageRecord, served: PageRecord, parsed: boolean): string {
  const [liveDetail, servedDetail] = [live, served].map(
    ({ facts }): PageDetail => (facts.detail ? JSON.parse(facts.detail) : NO_DETAIL),
  );
  const inSource = new Map<string, Occurrence[]>();
  for (const occurrence of occurrencesOf(served, servedDetail).reverse()) {
    if (!inSource.get(occurrence.key)?.push(occurrence)) inSource.set(occurrence.key, [occurrence]);
  }
  const seen = new Set<string>();
  const kept: Occurrence[] = [];
  for (const occurrence of occurrencesOf(live, liveDetail)) {
    const { key, link, fragment, element, unnamed } = occurrence;
    const source = inSource.get(key)?.pop();
    if (source) kept.push({ ...source, link, fragment, element, unnamed });
    else if (!seen.has(key)) kept.push({ ...occurrence, line: 1, column: 1 });
    seen.add(key);
  }
  kept.sort((a, b) => a.line - b.line || a.column - b.column);
  const forward = kept.findIndex(({ forwards }) => forwards);
  const unnamed = kept.flatMap((occurrence, index) => (occurrence.unnamed ? [index] : []));
  // The other details of the served page, such as the file that it came from, still apply.
  return JSON.stringify({
    ...servedDetail,
    ...liveDetail,
    places: kept.flatMap(({ link, line, column, fragment }) => [link, line, column, fragment]),
    ...encodeWording(kept.map(({ wording, element }) => wording && { ...wording, element })),
    unnamed: unnamed.length > 0 ? unnamed : undefined,
    forward: forward < 0 ? undefined : forward,
    ...(!parsed && { anchors: null }),
  } satisfies PageDetail);
}

interface Occurrence extends Readonly<Record<"link" | "line" | "column" | "fragment", number>> {
  /** The URL and fragment that it leads to. */
  readonly key: string;
  readonly wording: Wording | undefined;
  readonly element: string | undefined;
  readonly unnamed: boolean;
  readonly forwards: boolean;
}

function occurrencesOf({ links }: PageRecord, detail: PageDetail): Occurrence[] {
  const { places, fragments, forward } = detail;
  const targets = unpackLinks(links);
  const unnamed = new Set(detail.unnamed);
  return Array.from({ length: places.length / 4 }, (_, index) => {
    const [link, line, column, fragment] = places.slice(4 * index, 4 * index + 4);
    const key = `${targets[link]?.url ?? ""}#${fragments[fragment] ?? ""}`;
    const element = detail.elements && elementAt(detail, index).join(" ");
    const flags = { unnamed: unnamed.has(index), forwards: index === forward };
    return { key, link, line, column, fragment, wording: wordingAt(detail, index), element, ...flags };
  });
}
