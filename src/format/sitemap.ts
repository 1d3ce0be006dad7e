import { SitetrieError } from "../core/errors.js";
import type { FactName } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { readerPages } from "../graph/reader-pages.js";
import { namesOtherPage } from "../model/nodes.js";
import { pathEnd } from "../url/address.js";
import { stemOf } from "../url/page-urls.js";
import { count } from "../util/text.js";
import { chunks } from "./chunks.js";
import { hrefOf, xml } from "./text.js";

// These limits come from the protocol at sitemaps.org.
const MAX_URLS = 50_000;
const MAX_BYTES = 50_000_000;
const MAX_URL_LENGTH = 2047;

const INDEXING_FACTS: readonly FactName[] = ["noindex", "canonical"];
const DATE_FACTS: readonly FactName[] = ["lastModified"];

const DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>';
const NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"';
const OPENING = `${DECLARATION}\n<urlset ${NAMESPACE}>`;
const CLOSING = "</urlset>";

export interface NamedFile {
  /** The file name, without a folder. */
  readonly name: string;
  readonly chunks: Iterable<string>;
}

/** Whether a canonical is the same path on another origin, perhaps under a prefix, as on a preview of a site. */
function isMirrored(url: string, canonical: string): boolean {
  const pageOf = (address: string): string => stemOf(address) + address.slice(pathEnd(address));
  return originOf(canonical) !== originOf(url) && pageOf(canonical).endsWith(pageOf(url).slice(originOf(url).length));
}

/** Yields the pages that may be indexed. A sitemap is only valid for one origin, which is that of the first page. */
function* indexablePages(graph: Graph): Generator<number> {
  const pages = readerPages(graph);
  let origin: string | undefined;
  let production: string | undefined;
  for (let node = 0; node < graph.size; node++) {
    if (!pages[node]) continue;
    const url = graph.url(node);
    const { noindex, canonical = url } = graph.facts(node, INDEXING_FACTS);
    origin ??= originOf(url);
    production ??= originOf(canonical);
    const isOriginal =
      canonical === url ||
      !namesOtherPage(graph, node, canonical) ||
      (originOf(canonical) === production && isMirrored(url, canonical));
    if (!noindex && isOriginal && originOf(url) === origin) yield node;
  }
}

/** Returns the `<url>` line of a page, or "" if its URL is not allowed. The line is ASCII, so its length is its size in bytes. */
function entry(graph: Graph, node: number): string {
  const href = hrefOf(graph.url(node));
  if (!href || href.length > MAX_URL_LENGTH) return "";
  const { lastModified } = graph.facts(node, DATE_FACTS);
  const date = new Date(lastModified ?? Number.NaN);
  const plausible = date.getUTCFullYear() > 1990 && date.getUTCFullYear() <= 9999;
  const lastmod = plausible ? `<lastmod>${date.toISOString().slice(0, 19)}Z</lastmod>` : "";
  return `  <url><loc>${xml(href)}</loc>${lastmod}</url>`;
}

/** Returns the nodes of each sitemap file. There is always at least one file. */
function split(graph: Graph): number[][] {
  const files: number[][] = [[]];
  const frame = OPENING.length + CLOSING.length + 2;
  let bytes = frame;
  for (const node of indexablePages(graph)) {
    const { length } = entry(graph, node);
    if (length === 0) continue;
    if (files[files.length - 1].length === MAX_URLS || bytes + length + 1 > MAX_BYTES) {
      files.push([]);
      bytes = frame;
    }
    files[files.length - 1].push(node);
    bytes += length + 1;
  }
  return files;
}

function* urlset(graph: Graph, nodes: readonly number[]): Generator<string> {
  yield OPENING;
  for (const node of nodes) yield entry(graph, node);
  yield CLOSING;
}

/** Writes a single sitemap file. It throws past the limits, because search engines would reject the file. */
export function sitemap(graph: Graph): Iterable<string> {
  const files = split(graph);
  if (files.length === 1) return urlset(graph, files[0]);
  const pages = files.reduce((sum, nodes) => sum + nodes.length, 0);
  const cause = `A sitemap file holds at most 50,000 URLs and 50 MB, and ${count(pages, "page")} need ${files.length} files.`;
  throw new SitetrieError("BAD_OPTION", `${cause} Write them with -o sitemap.xml, or with site.save().`);
}

/** Yields one file with this name. Past the limits, it yields numbered parts and then an index with this name. */
export function* sitemapFiles(graph: Graph, name: string): Generator<NamedFile> {
  const files = split(graph);
  if (files.length === 1) {
    yield { name, chunks: chunks(urlset(graph, files[0])) };
    return;
  }
  // A sitemap may only list URLs under its own folder, so the index expects the parts at the root of the site.
  const origin = originOf(graph.url(files[0][0]));
  const index = [DECLARATION, `<sitemapindex ${NAMESPACE}>`];
  for (const [at, nodes] of files.entries()) {
    const part = name.replace(/(\.[^.]*)?$/, `-${at + 1}$1`);
    index.push(`  <sitemap><loc>${xml(`${origin}/${encodeURIComponent(part)}`)}</loc></sitemap>`);
    yield { name: part, chunks: chunks(urlset(graph, nodes)) };
  }
  yield { name, chunks: chunks([...index, "</sitemapindex>"]) };
}
