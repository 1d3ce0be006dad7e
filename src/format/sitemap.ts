import { SitetrieError } from "../core/errors.js";
import type { FactName } from "../core/facts.js";
import { type CrawlInfo, type Graph, hasFacts, mountsOf } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { gapSentence } from "../model/gap-messages.js";
import { modelOf } from "../model/index.js";
import { publicationOf } from "../model/published.js";
import { blockedTest } from "../model/robots.js";
import { softErrorOf } from "../model/soft-404.js";
import { hasPlaceholderOrigin } from "../url/mounts.js";
import { count, printable } from "../util/text.js";
import { chunks } from "./chunks.js";
import type { FormatOptions } from "./options.js";
import { hrefOf, xml } from "./text.js";

// These limits come from the protocol at sitemaps.org.
const MAX_URLS = 50_000;
const MAX_BYTES = 50_000_000;
const MAX_URL_LENGTH = 2047;

const DATE_FACTS: readonly FactName[] = ["lastModified"];
const TEXT_FACTS: readonly FactName[] = ["title", "h1", "words", "contentHash"];

const DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>';
const NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"';
const OPENING = `${DECLARATION}\n<urlset ${NAMESPACE}>`;
const CLOSING = "</urlset>";

export interface NamedFile {
  /** The file name, without a folder. */
  readonly name: string;
  readonly chunks: Iterable<string>;
}

/** Throws if the site's address is not known, which a sitemap has to name. */
export function assertAddressed(info: CrawlInfo): void {
  if (!mountsOf(info).some(({ base }) => hasPlaceholderOrigin(base))) return;
  const remedy = "Crawl it with --base-url and its whole address, as in --base-url https://example.com/.";
  throw new SitetrieError("BAD_OPTION", `A sitemap needs the address at which the folder is published. ${remedy}`);
}

/** Returns the `<url>` line of a page, or "" if its URL is not allowed. The line is ASCII, so its length is its size in bytes. */
function entryOf(url: string, lastModified: string | undefined): string {
  const href = hrefOf(url);
  if (!href || href.length > MAX_URL_LENGTH) return "";
  const date = new Date(lastModified ?? Number.NaN);
  const plausible = date.getUTCFullYear() > 1990 && date.getUTCFullYear() <= 9999;
  const lastmod = plausible ? `<lastmod>${date.toISOString().slice(0, 19)}Z</lastmod>` : "";
  return `  <url><loc>${xml(href)}</loc>${lastmod}</url>`;
}

/** Without a page's text, its title does not tell a missing page from an article about that error. */
const isSoftError = (graph: Graph, node: number): boolean =>
  hasFacts(graph.info) && softErrorOf(graph, node, graph.facts(node, TEXT_FACTS)) !== undefined;

/** Returns the lines of each sitemap file, of which there is at least one, and the folder in which they are published. */
function split(graph: Graph, { allowPartial }: FormatOptions): { files: Iterable<string>[]; folder: string } {
  assertAddressed(graph.info);
  const model = modelOf(graph);
  const { pages, coverage } = model;
  const isBlocked = blockedTest(model);
  const [gap] = allowPartial ? [] : coverage.gaps("sitemap");
  if (gap) {
    const cause = `No sitemap was written, because it would lack pages: ${gapSentence(gap)}`;
    throw new SitetrieError("INCOMPLETE", printable(`${cause} To write it anyway, add --allow-partial.`));
  }
  const { root, addressOf } = publicationOf(graph);
  const entry = (node: number): string =>
    entryOf(addressOf(graph.url(node)), graph.facts(node, DATE_FACTS).lastModified);
  const files: number[][] = [[]];
  const frame = OPENING.length + CLOSING.length + 2;
  let [bytes, folder] = [frame, root];
  for (let node = 0; node < graph.size; node++) {
    // A sitemap is only valid for one origin, and for the URLs under its own folder.
    const isListed = pages.isIndexable(node) && originOf(addressOf(graph.url(node))) === originOf(addressOf(root));
    const { length } = isListed && !isBlocked(node) && !isSoftError(graph, node) ? entry(node) : "";
    if (length === 0) continue;
    if (!graph.url(node).startsWith(folder)) folder = `${originOf(root)}/`;
    if (files[files.length - 1].length === MAX_URLS || bytes + length + 1 > MAX_BYTES) {
      files.push([]);
      bytes = frame;
    }
    files[files.length - 1].push(node);
    bytes += length + 1;
  }
  if (files[0].length === 0 && !allowPartial) {
    const cause =
      "No sitemap was written, because it would be empty: every page is noindex, is disallowed, forwards or names another as its canonical.";
    const remedy =
      "If the site is published at another address, give that with --base-url. To write it anyway, add --allow-partial.";
    throw new SitetrieError("INCOMPLETE", `${cause} ${remedy}`);
  }
  function* urlset(nodes: readonly number[]): Generator<string> {
    yield OPENING;
    for (const node of nodes) yield entry(node);
    yield CLOSING;
  }
  return { files: files.map(urlset), folder: addressOf(folder) };
}

/** Writes a single sitemap file. It throws past the limits, because search engines would reject the file. */
export function sitemap(graph: Graph, options: FormatOptions): Iterable<string> {
  const { files } = split(graph, options);
  if (files.length === 1) return files[0];
  const cause = `A sitemap file holds at most 50,000 URLs and 50 MB, and this site needs ${count(files.length, "file")}.`;
  throw new SitetrieError("BAD_OPTION", `${cause} Write them with -o sitemap.xml, or with site.save().`);
}

/** Returns one file with this name. Past the limits, it returns numbered parts and then an index with this name. */
export function sitemapFiles(graph: Graph, name: string, options: FormatOptions): NamedFile[] {
  const { files, folder } = split(graph, options);
  if (files.length === 1) return [{ name, chunks: chunks(files[0]) }];
  const parts = files.map((lines, at) => ({
    name: name.replace(/(\.[^.]*)?$/, `-${at + 1}$1`),
    chunks: chunks(lines),
  }));
  const index = parts.map((part) => `  <sitemap><loc>${xml(folder + encodeURIComponent(part.name))}</loc></sitemap>`);
  return [
    ...parts,
    { name, chunks: chunks([DECLARATION, `<sitemapindex ${NAMESPACE}>`, ...index, "</sitemapindex>"]) },
  ];
}
