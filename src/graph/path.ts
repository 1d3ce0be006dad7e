import type { FactName } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import type { Reason, State } from "../core/records.js";
import { NO_PATH } from "../model/clicks.js";
import { modelOf } from "../model/index.js";
import { inboundCounts } from "../model/nodes.js";
import { lookUp, unknownUrl } from "./lookup.js";

const TITLE: readonly FactName[] = ["title"];
/** An index of the links takes four bytes for each, so the first few questions to a graph go without. */
const MAX_SEARCHES = 3;

interface LinkIndex {
  searches: number;
  /** The nodes whose links are not all known. */
  readonly hiding: Set<number>;
  /** In `linkers`, those of node `n` end at `ends[n]`. */
  ends?: Int32Array;
  linkers?: Int32Array;
}

const indexes = new WeakMap<Graph, LinkIndex>();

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
  /** The pages that were not read completely and so may link to it too, if there are any: their number, and the first. */
  unread?: { count: number; url: string };
}

/** Throws `BAD_URL`, with near matches, for a URL that the crawl does not have. */
export function clickPath(graph: Graph, url: string): ClickPath {
  const target = lookUp(graph, url);
  if (target < 0) throw unknownUrl(graph, url, "BAD_URL");
  const { depths, before } = modelOf(graph).clicks;
  const steps: PathStep[] = [];
  for (let node = depths[target] === NO_PATH ? -1 : target; node >= 0; node = before[node]) {
    const [status, reason, { title }] = [graph.status(node), graph.reason(node), graph.facts(node, TITLE)];
    steps.push({
      url: graph.url(node),
      clicks: depths[node],
      state: graph.state(node),
      ...(status !== undefined && { status }),
      ...(reason !== undefined && { reason }),
      ...(title !== undefined && { title }),
    });
  }
  const index = indexOf(graph);
  const linkers = new Set(linkersOf(graph, index, target));
  const linkedFrom = Array.from(linkers, (node) => graph.url(node));
  const isOther = (node: number): boolean => node !== target && !linkers.has(node);
  const count = index.hiding.size - [...new Set([target, ...linkers])].filter((node) => index.hiding.has(node)).length;
  let unread: ClickPath["unread"];
  for (const node of index.hiding) {
    if (isOther(node)) unread = { count, url: graph.url(node) };
    if (unread) break;
  }
  return { url: graph.url(target), steps: steps.reverse(), linkedFrom, ...(unread && { unread }) };
}

function indexOf(graph: Graph): LinkIndex {
  const index = indexes.get(graph) ?? { searches: 0, hiding: new Set() };
  const { coverage } = modelOf(graph);
  for (let node = 0; !indexes.has(graph) && node < graph.size; node++) if (coverage.hides(node)) index.hiding.add(node);
  indexes.set(graph, index);
  return index;
}

function* linkersOf(graph: Graph, index: LinkIndex, target: number): Generator<number> {
  if (index.searches++ < MAX_SEARCHES) {
    for (let node = 0; node < graph.size; node++)
      if (graph.linkCount(node) > 0 && graph.links(node).includes(target)) yield node;
    return;
  }
  if (!index.ends || !index.linkers) {
    let total = 0;
    const next = inboundCounts(graph).map((count) => {
      total += count;
      return total - count;
    });
    const linkers = new Int32Array(total);
    for (let node = 0; node < graph.size; node++)
      if (graph.linkCount(node) > 0) for (const link of graph.links(node)) linkers[next[link]++] = node;
    [index.ends, index.linkers] = [next, linkers];
  }
  yield* index.linkers.subarray(index.ends[target - 1] ?? 0, index.ends[target]);
}
