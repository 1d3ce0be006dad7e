import type { Graph } from "../core/graph.js";
import { isHtml, isMarkdown } from "../core/media-types.js";
import { hostnameOf } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";
import { inRepository } from "../url/mounts.js";

/** A target is navigation when at least this share of the pages link to it. */
export const NAVIGATION_SHARE = 0.7;

/** Whether a node is outside the site: an external link (requested or not), another scheme, or no URL at all. */
export function isOutside(graph: Graph, node: number): boolean {
  const reason = graph.reason(node);
  return (
    reason === "external" ||
    reason === "scheme" ||
    reason === "invalid" ||
    reason === "template" ||
    graph.external(node)
  );
}

/** Whether the node is HTML, or Markdown in a repository. A caller's source gives no media types, so all of its nodes are pages. */
export function isPage(graph: Graph, node: number): boolean {
  if (graph.state(node) !== "ok") return false;
  const type = graph.type(node);
  return type === undefined || isHtml(type) || (isMarkdown(type) && inRepository(graph, node));
}

/** Returns a text such as "broken: 404" or "skipped: robots", or "" for a node that is simply ok. */
export function stateText(graph: Graph, node: number): string {
  const state = graph.state(node);
  const reason = graph.reason(node);
  if (state === "ok") return reason ?? "";
  const cause = reason === undefined || reason === "http" ? graph.status(node) : reason;
  return cause === undefined ? state : `${state}: ${cause}`;
}

/** Counts the nodes that link to each node. This reads every link of the graph. */
export function inboundCounts(graph: Graph): Int32Array {
  const counts = new Int32Array(graph.size);
  for (let node = 0; node < graph.size; node++) {
    if (graph.linkCount(node) === 0) continue;
    const links = graph.links(node);
    for (let at = 0; at < links.length; at++) counts[links[at]]++;
  }
  return counts;
}

/** Whether the response was a redirect. This includes a node that is `broken` because its redirects never end. */
export function isRedirectResponse(graph: Graph, node: number): boolean {
  return graph.state(node) === "redirect" || graph.reason(node) === "redirect-loop";
}

/** Whether a canonical counts. Search engines ignore one that is not a web address, or that redirects back to the page. */
export function namesOtherPage(graph: Graph, node: number, canonical: string): boolean {
  const target = graph.find(canonical);
  return hostnameOf(canonical) !== "" && (target < 0 || endOfRedirects(graph, target) !== node);
}
