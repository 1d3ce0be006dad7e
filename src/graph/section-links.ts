import type { Graph } from "../core/graph.js";
import { NAVIGATION_SHARE } from "../model/nodes.js";
import type { Fold } from "./fold.js";

/** A target is only navigation if at least this many pages link to it. */
const NAVIGATION_PAGES = 5;

export interface SectionLinks {
  /** The pairs of folded sections that have links between them, most links first. */
  readonly connections: readonly { from: number; to: number; links: number }[];
  /** How many targets are navigation. Links to them are not counted. */
  readonly navigation: number;
}

export function sectionLinksOf(graph: Graph, { parts, partOf, inbound }: Fold): SectionLinks {
  let pages = 0;
  for (let node = 0; node < graph.size; node++) if (graph.linkCount(node) > 0 && graph.state(node) === "ok") pages++;
  const navigationThreshold = Math.max(NAVIGATION_PAGES, NAVIGATION_SHARE * pages);
  const isSection = parts.map((part) => part.kind === "shut" && part.item >= 0);
  const amounts = new Map<number, number>();
  let navigation = 0;
  for (let node = 0; node < graph.size; node++) {
    const from = partOf[node];
    if (from < 0) continue;
    if (inbound[node] >= navigationThreshold) navigation++;
    if (!isSection[from] || graph.linkCount(node) === 0) continue;
    for (const target of graph.links(node)) {
      const to = partOf[target];
      if (to < 0 || to === from || !isSection[to] || inbound[target] >= navigationThreshold) continue;
      const pair = Math.min(from, to) * parts.length + Math.max(from, to);
      amounts.set(pair, (amounts.get(pair) ?? 0) + 1);
    }
  }
  const connections = Array.from(amounts, ([pair, links]) => {
    return { from: Math.floor(pair / parts.length), to: pair % parts.length, links };
  });
  return { connections: connections.sort((a, b) => b.links - a.links), navigation };
}
