import { type Graph, isVisited } from "../core/graph.js";
import type { Reason, State } from "../core/records.js";
import type { Refreshed } from "../crawl/job.js";

/** The totals of a crawl. */
export interface Summary {
  /** The number of nodes, visited or not. */
  size: number;
  /** The number of links. Each target counts once for each page that links to it. */
  links: number;
  /** The number of nodes that were visited. */
  visited: number;
  /** The number of nodes in each state. */
  states: Record<State, number>;
  /** The number of skipped nodes for each reason. */
  skipped: Partial<Record<Reason, number>>;
  /** What the refresh changed. It is only present after a crawl with `refresh`. */
  refreshed?: Refreshed;
}

export function summaryOf(graph: Graph, refreshed: Refreshed | undefined): Summary {
  const states = { ok: 0, redirect: 0, broken: 0, blocked: 0, skipped: 0, pending: 0 };
  const summary: Summary = { size: graph.size, links: 0, visited: 0, states, skipped: {} };
  for (let node = 0; node < graph.size; node++) {
    const state = graph.state(node);
    const reason = state === "skipped" ? graph.reason(node) : undefined;
    states[state]++;
    summary.links += graph.linkCount(node);
    if (isVisited(graph, node)) summary.visited++;
    if (reason) summary.skipped[reason] = (summary.skipped[reason] ?? 0) + 1;
  }
  if (refreshed) summary.refreshed = { ...refreshed };
  return summary;
}
