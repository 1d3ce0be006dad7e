import { isUtf8 } from "node:buffer";
import { factsWhere, type PageFacts } from "../core/facts.js";
import { HINT, unpackLinks } from "../core/links.js";
import { HTML } from "../core/media-types.js";
import { decodeOccurrences, type LinkOccurrence, parseDetail, withOccurrences } from "../core/page-detail.js";
import type { PageRecord } from "../core/records.js";
import { combinedHeader, type HeaderList, withoutHeader } from "../core/response.js";
import type { VisitResult } from "../core/visitor.js";
import { mediaType } from "../extract/media-type.js";
import type { Pipeline } from "../extract/pipeline.js";
import { parseUrl } from "../url/identity.js";
import { groupBy } from "../util/collections.js";
import type { Snapshot } from "./in-page.js";
import type { PageReader } from "./page-reader.js";
import type { BufferedResponse } from "./relay.js";

/** False positives are harmless. A zero byte may mean UTF-16, in which the other patterns would not match. */
const MAY_RUN_SCRIPT = /<(?:[\w.-]+:)?script|<noscript|[\s"'/]on[a-z]+\s*=|javascript:|srcdoc|<\?xml-stylesheet|\0/i;

export const textOf = ({ body }: BufferedResponse): string =>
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
  /** What left the page while it was scrolled or clicked. */
  readonly vanished: ReturnType<PageReader["vanished"]>;
  readonly ending: "idle" | "busy" | "growing";
  /** A script or data that the page needs did not load. */
  readonly lacksData: boolean;
  readonly scriptError: string | undefined;
}

const escaped = (text: string): string => text.replace(/[&"<]|[^\0-~]/gu, (char) => `&#${char.codePointAt(0)};`);
const tag = (name: string, href: string): string => `<${name} href="${escaped(href)}">`;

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
    tag(UNSEEN_LINK, href.replace(/#(?![/!]).*/s, "")),
  );
  for (const id of live.vanished.ids) extraLinks.push(`<span id="${escaped(id)}"></span>`);
  for (const [href, text] of live.vanished.links)
    extraLinks.push(`${tag(text ? "a" : UNSEEN_LINK, href)}${escaped(text)}</a>`);
  for (const { url: href, kind } of snapshot.parsed ? [] : unpackLinks(served.links)) {
    extraLinks.push(tag(kind === HINT ? "link rel=preconnect" : UNSEEN_LINK, href));
  }
  const truncated = snapshot.markup.length > maxLength;
  const headers = withCharset(page.headers, snapshot.charset);
  const body = Buffer.from(baseTag(live) + snapshot.markup + (truncated ? "" : extraLinks.join("")));
  const { record } = pipeline.process(url, { status: page.status, headers, body }, {}, truncated);
  record.type = served.type;
  if (live.ending === "growing") record.facts.obstacle = "growing";
  if (live.lacksData) record.facts.obstacle = "data";
  if (live.scriptError) record.facts.scriptError = live.scriptError;
  if (record.facts.detail) record.facts.detail = detailWithSourcePositions(record, served, snapshot.parsed);
  return record;
}

const HEADER_FACTS = [...factsWhere((spec) => spec.header), "etag", "lastModified"] as const;

/** The facts that still hold for a page that navigated or failed, which are those of its response and not of its markup. */
export function factsOfResponse(url: string, page: BufferedResponse, served: PageFacts, pipeline: Pipeline): PageFacts {
  const { facts } = pipeline.process(url, { status: page.status, headers: page.headers }, {}).record;
  const fromHeaders = HEADER_FACTS.flatMap((name) => (facts[name] && name !== "forwards" ? [[name, facts[name]]] : []));
  const { size, responseTime, delivery } = served;
  return { ...Object.fromEntries(fromHeaders), size, responseTime, delivery };
}

/**
 * Combines the facts of a page's three forms. The flat list of elements has the links, the nested DOM has the text, and
 * the response as served has the size and the time.
 */
export function factsOfLivePage(flat: PageFacts, nested: PageFacts, served: PageFacts): PageFacts {
  const { h1, h1Count, missingAlt, words, contentHash, sketch, titleCount } = nested;
  const { size, responseTime, delivery, contentLength } = served;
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
    titleCount,
    delivery,
    contentLength,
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
  const [liveDetail, servedDetail] = [parseDetail(live.facts.detail), parseDetail(served.facts.detail)];
  const inSource = groupBy(decodeOccurrences(servedDetail).reverse(), destinationIn(served));
  const destinationOf = destinationIn(live);
  const seen = new Set<string>();
  const kept: LinkOccurrence[] = [];
  for (const occurrence of decodeOccurrences(liveDetail)) {
    const { link, fragment, element, unnamed } = occurrence;
    const destination = destinationOf(occurrence);
    const source = inSource.get(destination)?.pop();
    if (source) kept.push({ ...source, link, fragment, element, unnamed });
    else if (!seen.has(destination)) kept.push({ ...occurrence, line: 1, column: 1 });
    seen.add(destination);
  }
  kept.sort((a, b) => a.line - b.line || a.column - b.column);
  // The other details of the served page, such as the file that it came from, still apply.
  return JSON.stringify(withOccurrences({ ...servedDetail, ...liveDetail, ...(!parsed && { anchors: null }) }, kept));
}

/** Returns a function that gives the URL and the fragment to which a link of the page leads. */
function destinationIn({ links }: PageRecord): (occurrence: LinkOccurrence) => string {
  const targets = unpackLinks(links);
  return ({ link, fragment = "" }) => `${targets[link]?.url ?? ""}#${fragment}`;
}
