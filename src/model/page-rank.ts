import type { Graph } from "../core/graph.js";
import { IntList } from "../util/int-list.js";
import type { ClickGraph } from "./clicks.js";
import type { PageIndex } from "./pages.js";

const DAMPING = 0.85;
const MAX_ITERATIONS = 100;
const TOLERANCE = 1e-7;
/** The iteration stops at an error of about one in a million, so more digits would be noise. */
const SIGNIFICANT_DIGITS = 5;

/**
 * The PageRank of each node. The ranks add up to 1 over the pages and the files that can be clicked, and any other node
 * has 0. The rank of a page without links is spread over all of them.
 */
export function pageRanks(graph: Graph, pages: PageIndex, clicks: ClickGraph): Float64Array {
  const { size } = graph;
  const isRanked = Uint8Array.from({ length: size }, (_, node) => Number(pages.role(node) === "page"));
  const counts = new Int32Array(size);
  const list = new IntList();
  clicks.eachClick((page, end) => {
    if (pages.role(end) !== "page" && pages.role(end) !== "file") return;
    isRanked[end] = 1;
    counts[page]++;
    list.push(end);
  });
  const targets = new Int32Array(list.length).map((_, at) => list.get(at));
  const ranked = isRanked.reduce((sum, one) => sum + one, 0);
  let ranks = Float64Array.from(isRanked, (one) => one && 1 / ranked);
  let next = new Float64Array(size);
  for (let iteration = 0, change = 1; iteration < MAX_ITERATIONS && change > TOLERANCE; iteration++) {
    next.fill(0);
    let passedOn = 0;
    for (let node = 0, at = 0; node < size; node++) {
      if (counts[node] === 0) continue;
      passedOn += DAMPING * ranks[node];
      const share = (DAMPING * ranks[node]) / counts[node];
      for (const end = at + counts[node]; at < end; at++) next[targets[at]] += share;
    }
    change = 0;
    for (let node = 0; node < size; node++) {
      if (isRanked[node]) next[node] += (1 - passedOn) / ranked;
      change += Math.abs(next[node] - ranks[node]);
    }
    [ranks, next] = [next, ranks];
  }
  return ranks.map((rank) => Number(rank.toPrecision(SIGNIFICANT_DIGITS)));
}
