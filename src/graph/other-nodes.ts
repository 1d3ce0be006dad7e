import type { SiteModel } from "../model/index.js";
import type { Role } from "../model/pages.js";

const MAX_KINDS = 3;
const NAMES: Partial<Record<Role, string>> = {
  redirect: "redirects",
  stub: "redirects",
  copy: "copies",
  page: "copies",
  error: "error pages",
};

function kindOf({ graph, pages }: SiteModel, node: number): string {
  const state = graph.state(node);
  if (state === "skipped" || state === "pending") return "unvisited";
  const name = state === "blocked" || state === "broken" ? state : NAMES[pages.role(node)];
  if (name) return name;
  const type = graph.type(node) ?? "";
  return /rss|atom/.test(type) ? "feeds" : /json|[/]xml/.test(type) ? "data" : "files";
}

/** Names the nodes of a site that are not its pages by their most common kinds, as in "feeds, data, redirects". */
export function nameOfOthers(model: SiteModel, nodes: Int32Array): string {
  const amounts = new Map<string, number>();
  for (const node of nodes) {
    const kind = kindOf(model, node);
    amounts.set(kind, (amounts.get(kind) ?? 0) + 1);
  }
  const kinds = [...amounts].sort((a, b) => b[1] - a[1]).map(([kind]) => kind);
  return kinds.slice(0, MAX_KINDS).join(", ") + (kinds.length > MAX_KINDS ? "…" : "");
}
