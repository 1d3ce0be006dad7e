import type { FactName, PageFacts } from "../core/facts.js";
import { finalNode, type Graph, mountsOf } from "../core/graph.js";
import { originOf, withoutOrigin, withoutQuery } from "../core/origin.js";
import { isPage } from "../model/nodes.js";
import { pathEnd } from "../url/address.js";
import { isErrorPage, pathOf, stemOf, withoutIndex } from "../url/page-urls.js";
import { IntList } from "../util/int-list.js";
import { Numbering } from "../util/numbering.js";

const NEEDED_FACTS: readonly FactName[] = ["title", "canonical", "forwards", "etag", "contentHash"];

/** Whether only error pages lead to the node, as `/404.html` leads to its translations. */
function isUnlinked(graph: Graph, node: number): boolean {
  let first = node;
  while (graph.parent(first) >= 0 && isErrorPage(graph.url(graph.parent(first)))) first = graph.parent(first);
  return graph.orphan(first);
}

/**
 * Whether the node is the page that a host sends with an error. An article such as `/errors/404.html` is linked from
 * other pages, and `/news/404.html` may be one of a numbered series.
 */
export function isErrorDocument(graph: Graph, node: number): boolean {
  const url = graph.url(node);
  if (!isErrorPage(url) || !(/^\/\w+\.html$/.test(pathOf(url)) || isUnlinked(graph, node))) return false;
  return graph.find(withoutQuery(url).replace(/\d\d[\dx](?=\D*$)/, "402")) < 0;
}

/** The file that a folder serves for a URL. It may hold both `a.html` and `a/index.html`, and `/a` is then the first. */
function fileInFolder(graph: Graph, url: string): string {
  const path = withoutIndex(withoutQuery(url));
  if (/(\.html?|\/)$/.test(path)) return path;
  const named = graph.find(`${path}.html`);
  return named >= 0 && isPage(graph, named) ? `${path}.html` : `${path}/`;
}

/** Two URLs with the same key are one file. A query is ignored by a folder, and by a server that sends the same ETag. */
function fileKeyOf(graph: Graph, node: number, { title, etag, contentHash }: PageFacts): string {
  const url = graph.url(node);
  const inFolder = mountsOf(graph.info).length > 0;
  // Scripts may make different pages of one file, from its query or its fragment.
  const isStatic = !graph.info.options.render && (etag !== undefined || inFolder);
  const file = inFolder ? fileInFolder(graph, url) : stemOf(url);
  return [file, isStatic ? "" : url.slice(pathEnd(url)), title, etag, contentHash].join("\n");
}

/** Of a file's URLs, the one that its canonical names is best. Next comes one without a query and without `index.html`. */
function preferenceOf(url: string, { canonical }: PageFacts): number {
  const isCanonical = canonical?.endsWith(withoutOrigin(url)) ?? false;
  return (isCanonical ? 4 : 0) + (withoutQuery(url) === url ? 2 : 0) + (withoutIndex(url) === url ? 1 : 0);
}

/** The page of the crawl that a canonical names, or -1. A preview or a folder names its pages as they are in production. */
function canonicalNode(graph: Graph, url: string, canonical: string): number {
  const local = originOf(url) + withoutOrigin(canonical);
  const unprefixed = canonical.endsWith(pathOf(url)) ? withoutQuery(url) : local;
  for (const candidate of [canonical, local, unprefixed]) {
    const node = graph.find(candidate);
    if (node < 0 || graph.external(node)) continue;
    const end = graph.state(node) === "redirect" ? finalNode(graph, node) : node;
    if (end >= 0 && isPage(graph, end)) return end;
  }
  return -1;
}

/** A canonical alone does not make a copy, because some sites name their home page on every page. */
function copiedNode(graph: Graph, node: number, { canonical, title }: PageFacts): number {
  const url = graph.url(node);
  const original = canonical === undefined || canonical === url ? -1 : canonicalNode(graph, url, canonical);
  if (original < 0 || original === node) return -1;
  const isQueryOf = withoutQuery(url) === graph.url(original) && pathOf(url) !== "/";
  return isQueryOf || graph.facts(original, NEEDED_FACTS).title === title ? original : -1;
}

/**
 * For each node, the node under which its page is counted: itself, or the original of a copy. It is -1 for what readers
 * do not see as a page: files, feeds, redirects, error pages, and pages that only forward.
 */
export function originalsOf(graph: Graph): Int32Array {
  const originals = new Int32Array(graph.size).fill(-1);
  const rootOf = (start: number): number => {
    let node = start;
    while (originals[node] !== node) node = originals[node] = originals[originals[node]];
    return node;
  };
  const bestOfFile = new IntList();
  const factsOf = (node: number) => graph.facts(node, NEEDED_FACTS);
  const files = new Numbering((file) => fileKeyOf(graph, bestOfFile.get(file), factsOf(bestOfFile.get(file))));
  const copies = new IntList();
  for (let node = 0; node < graph.size; node++) {
    if (!isPage(graph, node) || graph.external(node)) continue;
    originals[node] = node;
    // The names in a caller's source need not be URLs.
    if (graph.info.options.source) continue;
    const facts = factsOf(node);
    if (facts.forwards || isErrorDocument(graph, node)) {
      originals[node] = -1;
      continue;
    }
    const copied = copiedNode(graph, node, facts);
    if (copied >= 0) for (const value of [node, copied]) copies.push(value);
    const file = files.add(fileKeyOf(graph, node, facts));
    const best = file < bestOfFile.length ? bestOfFile.get(file) : node;
    const isBest = best === node || preferenceOf(graph.url(node), facts) > preferenceOf(graph.url(best), factsOf(best));
    if (isBest) bestOfFile.set(file, node);
    originals[node] = originals[best] = isBest ? node : best;
  }
  for (let at = 0; at < copies.length; at += 2) {
    const [copy, original] = [copies.get(at), copies.get(at + 1)];
    if (originals[original] >= 0) originals[rootOf(copy)] = rootOf(original);
  }
  return originals.map((original, node) => (original < 0 ? -1 : rootOf(node)));
}

/** Has 1 for each HTML page that readers see. A page with several URLs has it for one of them. */
export function readerPages(graph: Graph): Uint8Array {
  const originals = originalsOf(graph);
  return new Uint8Array(graph.size).map((_, node) => (originals[node] === node ? 1 : 0));
}
