import { isOrphan } from "../check/special-pages.js";
import { type Graph, isVisited } from "../core/graph.js";
import { endOfRedirects } from "../core/redirects.js";
import { inboundCounts, isOutside, isPage, isRedirectResponse } from "../graph/nodes.js";
import { originalsOf } from "../graph/reader-pages.js";
import { FLAGS, NO_DEPTH } from "./data.js";
import { clickableLinks } from "./trees.js";

/** What the explorer works out about each node of the graph. */
export interface NodeTraits {
  flags: Uint8Array;
  depths: Int32Array;
  linksIn: Int32Array;
  /** The result of `originalsOf`. */
  originals: Int32Array;
}

export function traitsOf(graph: Graph, depths: Int32Array, isCut: boolean): NodeTraits {
  const originals = originalsOf(graph);
  const flags = new Uint8Array(graph.size);
  for (let node = 0; node < graph.size; node++) {
    if (isOutside(graph, node)) flags[node] |= FLAGS.outside;
    if (isVisited(graph, node)) flags[node] |= FLAGS.visited;
    if (isRedirectResponse(graph, node)) flags[node] |= FLAGS.redirect;
  }
  for (const page of nearestUrls(originals, depths)) {
    flags[page] |= FLAGS.page;
    if (!isCut && depths[page] === NO_DEPTH && isOrphan(graph, page)) flags[page] |= FLAGS.orphan;
    const leadsOn = (target: number) => {
      const end = endOfRedirects(graph, target);
      return end >= 0 && originals[end] !== originals[page] && mayBePage(graph, end);
    };
    if (!clickableLinks(graph, page).some(leadsOn)) flags[page] |= FLAGS.deadEnd;
  }
  return { flags, depths, linksIn: inboundCounts(graph), originals };
}

/** Picks the URL of each page that takes the fewest clicks, so that a page is no orphan while any of its URLs is linked. */
function nearestUrls(originals: Int32Array, depths: Int32Array): Int32Array {
  const nearest = originals.map((original, node) => (original === node ? node : -1));
  for (const [node, original] of originals.entries()) {
    if (original < 0 || depths[node] === NO_DEPTH) continue;
    const least = depths[nearest[original]];
    if (least === NO_DEPTH || depths[node] < least) nearest[original] = node;
  }
  return nearest.filter((node) => node >= 0);
}

/** A URL of the site that was not read gets the benefit of the doubt. */
function mayBePage(graph: Graph, node: number): boolean {
  if (isOutside(graph, node) || graph.reason(node) === "hint") return false;
  const state = graph.state(node);
  return state === "ok" ? isPage(graph, node) : state !== "broken" && state !== "redirect";
}
