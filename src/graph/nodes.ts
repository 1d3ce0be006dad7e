import type { Graph } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";

/** No part of the site: on another host, of another scheme, or no URL at all. */
export function isOutside(graph: Graph, node: number): boolean {
  const reason = graph.reason(node);
  return reason === "external" || reason === "scheme" || reason === "invalid" || graph.external(node);
}

/** Answered with HTML. A caller's link source gives no types, and all of its nodes are pages. */
export function isPage(graph: Graph, node: number): boolean {
  if (graph.state(node) !== "ok") return false;
  const type = graph.type(node);
  return type === undefined || isHtml(type);
}

/** "broken: 404", "skipped: robots", or "" for a node that is simply ok. */
export function stateText(graph: Graph, node: number): string {
  const state = graph.state(node);
  const reason = graph.reason(node);
  if (state === "ok") return reason ?? "";
  const cause = reason === undefined || reason === "http" ? graph.status(node) : reason;
  return cause === undefined ? state : `${state}: ${cause}`;
}

/** For each node, how many nodes link to it. Reads every link. */
export function inboundCounts(graph: Graph): Int32Array {
  const counts = new Int32Array(graph.size);
  for (let node = 0; node < graph.size; node++) {
    if (graph.linkCount(node) === 0) continue;
    const links = graph.links(node);
    for (let at = 0; at < links.length; at++) counts[links[at]]++;
  }
  return counts;
}

/** It answered with a `Location`, even if its redirects never end. */
export function redirects(graph: Graph, node: number): boolean {
  return graph.state(node) === "redirect" || graph.reason(node) === "redirect-loop";
}
