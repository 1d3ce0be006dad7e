import { isVisited } from "../core/graph.js";
import type { SiteModel } from "../model/index.js";
import { inboundCounts, isOutside, isRedirectResponse } from "../model/nodes.js";
import { FLAGS } from "./data.js";

/** What the explorer shows of each node, beyond its record. */
export interface NodeTraits {
  flags: Uint8Array;
  linksIn: Int32Array;
  /** For each page, the number of pages with a link to it that can be clicked. */
  linkingPages: Int32Array;
}

export function traitsOf({ graph, pages, clicks, coverage }: SiteModel): NodeTraits {
  const flags = new Uint8Array(graph.size);
  for (let node = 0; node < graph.size; node++) {
    if (isOutside(graph, node)) flags[node] |= FLAGS.outside;
    if (isVisited(graph, node)) flags[node] |= FLAGS.visited;
    if (isRedirectResponse(graph, node)) flags[node] |= FLAGS.redirect;
    if (clicks.orphans.has(node)) flags[node] |= FLAGS.orphan;
    if (pages.role(node) === "page") flags[node] |= coverage.hides(node) ? FLAGS.page : FLAGS.page | FLAGS.deadEnd;
  }
  for (const node of graph.inSitemaps()) flags[node] |= FLAGS.inSitemap;
  const linkingPages = new Int32Array(graph.size);
  clicks.eachClick((page, end) => {
    const isPage = pages.role(end) === "page";
    if (isPage) linkingPages[end]++;
    // A URL of the site that was not read gets the benefit of the doubt.
    if (flags[page] & FLAGS.deadEnd && (isPage || coverage.hides(end))) flags[page] &= ~FLAGS.deadEnd;
  });
  return { flags, linksIn: inboundCounts(graph), linkingPages };
}
