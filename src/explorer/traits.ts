import { isOrphan, noDescendTest } from "../check/special-pages.js";
import { type Graph, isVisited } from "../core/graph.js";
import { endOfRedirects } from "../core/redirects.js";
import { originalsOf } from "../graph/reader-pages.js";
import { inboundCounts, isOutside, isPage, isRedirectResponse } from "../model/nodes.js";
import { FLAGS, NO_DEPTH } from "./data.js";
import { clickableLinks } from "./trees.js";

/** What the explorer works out about each node of the graph. */
export interface NodeTraits {
  flags: Uint8Array;
  depths: Int32Array;
  linksIn: Int32Array;
  /** For each URL of a page, the one that stands for the page. It is -1 for other nodes. */
  pageOf: Int32Array;
  /** Whether `exclude`, `include` or `noDescend` kept the crawl from reading a URL of the site. */
  hasUnread: boolean;
}

export function traitsOf(graph: Graph, depths: Int32Array, isCut: boolean): NodeTraits {
  const originals = originalsOf(graph);
  const flags = new Uint8Array(graph.size);
  const isNoDescend = noDescendTest(graph);
  const isUnread = (node: number) => isNoDescend(node) && graph.linkCount(node) === 0;
  let hasUnread = false;
  for (let node = 0; node < graph.size; node++) {
    hasUnread ||= graph.reason(node) === "excluded" || (isPage(graph, node) && isUnread(node));
    if (isOutside(graph, node)) flags[node] |= FLAGS.outside;
    if (isVisited(graph, node)) flags[node] |= FLAGS.visited;
    if (isRedirectResponse(graph, node)) flags[node] |= FLAGS.redirect;
  }
  const nearest = nearestUrls(originals, depths);
  for (const page of nearest.filter((node) => node >= 0)) {
    flags[page] |= FLAGS.page;
    if (!isCut && depths[page] === NO_DEPTH && isOrphan(graph, page)) flags[page] |= FLAGS.orphan;
    const leadsOn = (target: number) => {
      const end = endOfRedirects(graph, target);
      return end >= 0 && originals[end] !== originals[page] && mayBePage(graph, end);
    };
    if (!clickableLinks(graph, page).some(leadsOn) && !isUnread(page)) flags[page] |= FLAGS.deadEnd;
  }
  const pageOf = originals.map((original) => (original < 0 ? -1 : nearest[original]));
  return { flags, depths, linksIn: inboundCounts(graph), pageOf, hasUnread };
}

/** Gives each original its URL with the fewest clicks, so that a page is no orphan while any of its URLs is linked. */
function nearestUrls(originals: Int32Array, depths: Int32Array): Int32Array {
  const nearest = originals.map((original, node) => (original === node ? node : -1));
  for (const [node, original] of originals.entries()) {
    if (original < 0 || depths[node] === NO_DEPTH) continue;
    const least = depths[nearest[original]];
    if (least === NO_DEPTH || depths[node] < least) nearest[original] = node;
  }
  return nearest;
}

/** A URL of the site that was not read gets the benefit of the doubt. */
function mayBePage(graph: Graph, node: number): boolean {
  if (isOutside(graph, node) || graph.reason(node) === "hint") return false;
  const state = graph.state(node);
  return state === "ok" ? isPage(graph, node) : state !== "broken" && state !== "redirect";
}
