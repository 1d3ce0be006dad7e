// Helpers that run the scanner, and an oracle that gets the same results from parse5 and `new URL`.
import { parse } from "parse5";
import { HINT, INVALID, unpackLinks } from "../../dist/core/links.js";
import { Pipeline } from "../../dist/extract/pipeline.js";
import { invalidLink, normalizeUrl } from "../../dist/url/identity.js";
import { flatten } from "./results.js";

export const PAGE = "http://site.test/a/b/page.html?q";
const HTML = "http://www.w3.org/1999/xhtml";

const HEADER_NAMES = { contentType: "content-type", refresh: "refresh", robotsTag: "x-robots-tag" };

/** Starts the pipeline on a 200 response. The reader's `end` returns a flat result. */
export function openReader(url, values, settings) {
  const headers = Object.entries(HEADER_NAMES).flatMap(([key, name]) => (values[key] ? [name, values[key]] : []));
  const reader = new Pipeline(settings).open(url, { status: 200, headers }, {});
  const end = reader.end.bind(reader);
  return Object.assign(reader, { end: (truncated) => flatten(end(truncated)) });
}

/** Reads a body. `sizes` are the lengths of its chunks, used in turn, and `window` is the size of a scan. */
export function read(body, options = {}) {
  const {
    url = PAGE,
    assets = false,
    facts = false,
    detail = facts,
    ignoreParams = [],
    sizes,
    window,
    truncated = false,
    ...headers
  } = options;
  const settings = {
    assets,
    detail,
    facts,
    ignoreParam: ignoreParams,
    content: false,
    extract: {},
    windowBytes: window,
  };
  const reader = openReader(url, { contentType: "text/html; charset=utf-8", ...headers }, settings);
  const bytes = typeof body === "string" ? Buffer.from(body) : body;
  for (let at = 0, turn = 0; at < bytes.length && reader.wantsMore; turn++) {
    const size = sizes ? sizes[turn % sizes.length] : bytes.length;
    reader.write(bytes.subarray(at, at + size));
    at += size;
  }
  const result = reader.end(truncated);
  const links = unpackLinks(result.links);
  const ofKind = (kind) => links.filter((link) => link.kind === kind).map((link) => link.url);
  return {
    ...result,
    links: links.map((link) => link.url),
    hints: ofKind(HINT),
    invalid: ofKind(INVALID),
    detail: result.detail && JSON.parse(result.detail),
  };
}

/** Formats each link occurrence in a result as "line:column url#fragment". */
export function positionsOf({ links, detail: { places, fragments } }, page = PAGE) {
  const found = [];
  for (let at = 0; at < places.length; at += 4) {
    const [link, line, column, fragment] = places.slice(at, at + 4);
    found.push(`${line}:${column} ${link < 0 ? page : links[link]}${fragment < 0 ? "" : `#${fragments[fragment]}`}`);
  }
  return found;
}

function* elementsOf(document) {
  const waiting = [document];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (node.attrs) yield node;
    for (const child of node.childNodes?.toReversed() ?? []) waiting.push(child);
  }
}

const isIgnored = (node) =>
  node.attrs?.some(({ name }) => name === "data-sitetrie-ignore") || (node.parentNode && isIgnored(node.parentNode));

/** The links, positions, anchors and title of a page without refreshes and shadow roots, in the order of its tree. */
export function readByParse5(html, page = PAGE) {
  const elements = [...elementsOf(parse(html, { scriptingEnabled: false, sourceCodeLocationInfo: true }))];
  const is = (element, ...names) => element.namespaceURI === HTML && names.includes(element.tagName);
  const hrefOf = (element) => element?.attrs.find(({ name }) => name === "href")?.value;
  const baseHref = hrefOf(elements.find((element) => is(element, "base") && hrefOf(element) !== undefined));
  let base = baseHref === undefined ? page : (normalizeUrl(baseHref, page) ?? page);
  if (/^(data|javascript):/.test(base)) base = page;

  const [links, places, anchors] = [new Set(), [], new Set()];
  for (const element of elements) {
    for (const { name, value } of element.attrs) {
      if (value && (name === "id" || (name === "name" && is(element, "a")))) anchors.add(value);
      if (isIgnored(element)) continue;
      if (name === "href" ? element.tagName === "base" : name !== "src" || !is(element, "frame", "iframe")) continue;
      const valid = normalizeUrl(value, base);
      const url = valid ?? invalidLink(value).url;
      if (url !== page) links.add(url);
      if (url === "") continue;
      const fragment =
        value.includes("#") && !/^[\0- ]*data:/.test(value)
          ? new URL(value.slice(value.indexOf("#")), PAGE).href.slice(PAGE.length)
          : "";
      const { startLine, startOffset, startCol } = element.sourceCodeLocation ?? {};
      // parse5 counts UTF-16 units, and the scanner characters.
      const before = html.slice(startOffset - startCol + 1, startOffset);
      places.push(`${startLine}:${startCol - (before.match(/[\ud800-\udbff]/g)?.length ?? 0)} ${url}${fragment}`);
    }
  }
  const title = elements.find((element) => is(element, "title"))?.childNodes[0]?.value ?? "";
  return {
    links: [...links],
    places,
    anchors: [...anchors],
    title: title.replace(/[\t\n\f\r ]+/g, " ").replace(/^ | $/g, "") || undefined,
  };
}
