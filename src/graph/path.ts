import type { Graph } from "../core/graph.js";
import type { Reason, State } from "../core/records.js";
import { lookUp, unknownUrl } from "./lookup.js";

export interface PathStep {
  url: string;
  /** Clicks from the start. A redirect is not a click. */
  clicks: number;
  state: State;
  status?: number;
  reason?: Reason;
  title?: string;
}

/** The clicks that lead to a URL. */
export interface ClickPath {
  /** The URL as it is stored in the crawl. */
  url: string;
  /** The shortest path from a start URL to this one. It is empty when there is no such path. */
  steps: PathStep[];
  /** Every node that links or redirects to it, in visiting order. */
  linkedFrom: string[];
}

export const UNREACHED = -2;

/**
 * Returns each node's predecessor on a shortest path from a start URL: -1 for a start URL, or `UNREACHED`. It runs its
 * own breadth-first search, because the parents of a depth-first crawl do not give shortest paths. The search stops
 * early when it reaches `target`.
 */
export function shortestPathTree(graph: Graph, target?: number): Int32Array {
  const before = new Int32Array(graph.size).fill(UNREACHED);
  const queue = new Int32Array(graph.size);
  let length = 0;
  const reach = (first: number, from: number) => {
    // A redirect's target is reached by the same click.
    for (let node = first, last = from; node >= 0 && before[node] === UNREACHED; ) {
      before[node] = last;
      queue[length++] = node;
      last = node;
      node = graph.redirectTarget(node) ?? -1;
    }
  };
  for (const start of graph.info.starts) reach(graph.find(start), -1);
  // The pages of a start URL that is a sitemap are start URLs too.
  for (let node = 0; node < graph.size; node++) if (graph.parent(node) < 0 && !graph.orphan(node)) reach(node, -1);
  for (let at = 0; at < length && (target === undefined || before[target] === UNREACHED); at++) {
    for (const node of graph.links(queue[at])) reach(node, queue[at]);
  }
  return before;
}

function shortestPath(graph: Graph, target: number): number[] {
  if (graph.info.starts.some((url) => graph.find(url) === target)) return [target];
  const before = shortestPathTree(graph, target);
  if (before[target] === UNREACHED) return [];
  const path: number[] = [];
  for (let node = target; node >= 0; node = before[node]) path.push(node);
  return path.reverse();
}

/** Throws `BAD_URL`, with near matches, for a URL that the crawl does not have. */
export function clickPath(graph: Graph, url: string): ClickPath {
  const target = lookUp(graph, url);
  if (target < 0) throw unknownUrl(graph, url, "BAD_URL");
  let clicks = 0;
  const steps = shortestPath(graph, target).map((node, at, path): PathStep => {
    if (at > 0 && graph.state(path[at - 1]) !== "redirect") clicks++;
    const status = graph.status(node);
    const reason = graph.reason(node);
    const { title } = graph.facts(node);
    return {
      url: graph.url(node),
      clicks,
      state: graph.state(node),
      ...(status !== undefined && { status }),
      ...(reason !== undefined && { reason }),
      ...(title !== undefined && { title }),
    };
  });
  const linkedFrom: string[] = [];
  for (let node = 0; node < graph.size; node++) {
    if (graph.linkCount(node) > 0 && graph.links(node).includes(target)) linkedFrom.push(graph.url(node));
  }
  return { url: graph.url(target), steps, linkedFrom };
}
