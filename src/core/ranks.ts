import { runToEnd } from "../util/collections.js";
import { ClickGraph } from "./clicks.js";
import { type Graph, hasFacts } from "./graph.js";

/** The iteration stops at an error of about one in a million, so more digits would be noise. */
const SIGNIFICANT_DIGITS = 5;

/** A crawl needs the ranks for its file and again for its output. */
const known = new WeakMap<Graph, Float64Array>();

/** The rounded PageRank of each node, or undefined if the crawl does not know which links can be clicked. */
export function pageRanks(graph: Graph): Float64Array | undefined {
  if (!hasFacts(graph.info)) return undefined;
  if (!known.has(graph)) {
    const clicks = new ClickGraph(graph);
    runToEnd(clicks.load());
    const ranks = clicks.ranks().map((rank) => Number(rank.toPrecision(SIGNIFICANT_DIGITS)));
    known.set(graph, ranks);
  }
  return known.get(graph);
}
