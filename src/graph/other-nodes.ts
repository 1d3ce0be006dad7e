import type { Graph } from "../core/graph.js";
import { isPage } from "../model/nodes.js";
import { isErrorDocument } from "./reader-pages.js";

const MAX_KINDS = 3;

function kindOf(graph: Graph, node: number, originals: Int32Array): string {
  const state = graph.state(node);
  if (state === "skipped" || state === "pending") return "unvisited";
  if (state === "blocked" || state === "broken") return state;
  if (state === "redirect") return "redirects";
  if (originals[node] >= 0) return "copies";
  if (isPage(graph, node)) return isErrorDocument(graph, node) ? "error pages" : "redirects";
  const type = graph.type(node) ?? "";
  return /rss|atom/.test(type) ? "feeds" : /json|[/]xml/.test(type) ? "data" : "files";
}

/** Names the nodes of a site that are not its pages by their most common kinds, as in "feeds, data, redirects". */
export function nameOfOthers(graph: Graph, nodes: Int32Array, originals: Int32Array): string {
  const amounts = new Map<string, number>();
  for (const node of nodes) {
    const kind = kindOf(graph, node, originals);
    amounts.set(kind, (amounts.get(kind) ?? 0) + 1);
  }
  const kinds = [...amounts].sort((a, b) => b[1] - a[1]).map(([kind]) => kind);
  return kinds.slice(0, MAX_KINDS).join(", ") + (kinds.length > MAX_KINDS ? "…" : "");
}
