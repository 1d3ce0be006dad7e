import type { Graph } from "../core/graph.js";
import { REASONS, STATES } from "../core/records.js";
import { inboundCounts } from "../graph/nodes.js";
import { printable } from "../util/text.js";
import { type Block, COLUMNS, type Column, FLAGS, type GraphStats, packNumbers } from "./data.js";
import {
  chooseNodes,
  isBrokenOrBlocked,
  type Listing,
  type ListingLimits,
  linkAllowance,
  notableFolders,
  prune,
} from "./listing.js";
import { flagNodes, mapNodes, summarize } from "./summary.js";
import { clickTree, folderTree } from "./trees.js";

/** Nodes are packed in batches: large enough to be fast, and small enough that no block is ever whole in memory. */
const BATCH_SIZE = 2000;
const MAX_TITLE_LENGTH = 300;

type Pieces = Iterable<string | Uint8Array>;

export interface PageData {
  summary: GraphStats;
  /** The listed nodes, by the graph's numbers. */
  nodes: Int32Array;
  /** For each node of the graph, its index in `nodes`, or -1. */
  indexOf: Int32Array;
  /** Each block must be read to its end before the next is taken. */
  blocks: Iterable<[Block, Pieces]>;
}

export function pageData(graph: Graph, limits: ListingLimits): PageData {
  const flags = flagNodes(graph);
  const linksIn = inboundCounts(graph);
  const clicks = clickTree(graph);
  const summary = summarize(graph, flags, linksIn);
  const named: number[] = [];
  mapNodes(summary, (node) => named.push(node));
  const listing = chooseNodes(graph, clicks, named, limits);
  const { nodes, indexOf } = listing;

  function* blocks(): Generator<[Block, Pieces]> {
    const { parents, folded } = prune(graph, clicks, listing, () => false);
    const types = new Map<string, number>();
    const typeIndex = (type: string) => types.get(type) ?? types.set(type, types.size + 1).size;
    const hasGap = (node: number) => clicks.parent[node] >= 0 && indexOf[clicks.parent[node]] < 0;
    const columns: Record<Column, (node: number) => number> = {
      state: (node) => STATES.indexOf(graph.state(node)),
      reason: (node) => (REASONS as readonly unknown[]).indexOf(graph.reason(node)) + 1,
      status: (node) => graph.status(node) ?? 0,
      type: (node) => typeIndex(graph.type(node) ?? ""),
      flags: (node) => flags[node] | (hasGap(node) ? FLAGS.gap : 0),
      depth: (node) => graph.depth(node),
      via: (node) => parents[indexOf[node]] + 1,
      linksIn: (node) => linksIn[node],
      linksOut: (node) => graph.linkCount(node),
    };
    for (const column of COLUMNS) yield [column, [packNumbers(nodes.map(columns[column]))]];
    yield ["foldedClicks", [packNumbers(folded)]];
    yield ["types", texts([...types.keys()], (type) => type)];
    yield ["urls", texts(nodes, (node) => graph.url(node))];
    yield ["titles", texts(nodes, (node) => clip(graph.facts(node).title ?? ""))];
    yield* linkBlocks(graph, listing, limits);
    yield* folderBlocks(graph, listing);
  }
  return { summary: mapNodes(summary, (node) => indexOf[node]), nodes, indexOf, blocks: blocks() };
}

function clip(title: string): string {
  return title.length > MAX_TITLE_LENGTH ? `${title.slice(0, MAX_TITLE_LENGTH).replace(/\p{Cs}$/u, "")}…` : title;
}

/** Writes a JSON array of strings, in pieces. */
function* texts<T>(items: ArrayLike<T>, textOf: (item: T) => string): Pieces {
  yield "[";
  for (let from = 0; from < items.length; from += BATCH_SIZE) {
    const length = Math.min(BATCH_SIZE, items.length - from);
    const batch = Array.from({ length }, (_, at) => printable(textOf(items[from + at])));
    yield (from > 0 ? "," : "") + JSON.stringify(batch).slice(1, -1);
  }
  yield "]";
}

function* linkBlocks(graph: Graph, listing: Listing, limits: ListingLimits): Generator<[Block, Pieces]> {
  const { nodes, indexOf } = listing;
  const allowance = linkAllowance(graph, listing, limits.links);
  const counts = new Int32Array(nodes.length);
  function* links(): Pieces {
    let last = 0;
    for (let from = 0; from < nodes.length; from += BATCH_SIZE) {
      const deltas: number[] = [];
      for (const node of nodes.subarray(from, from + BATCH_SIZE)) {
        let targets = graph.links(node).filter((target) => indexOf[target] >= 0);
        if (targets.length > allowance) {
          // Links to broken pages are kept first, because a reader needs those most.
          targets.sort((a, b) => Number(isBrokenOrBlocked(graph, b)) - Number(isBrokenOrBlocked(graph, a)));
          targets = targets.subarray(0, allowance);
        }
        counts[indexOf[node]] = targets.length;
        for (const target of targets) {
          deltas.push(indexOf[target] - last);
          last = indexOf[target];
        }
      }
      yield packNumbers(Int32Array.from(deltas));
    }
  }
  yield ["links", links()];
  yield ["linkCounts", [packNumbers(counts)]];
}

function* folderBlocks(graph: Graph, listing: Listing): Generator<[Block, Pieces]> {
  const { tree, inside, label } = folderTree(graph);
  const { items, parents, folded } = prune(graph, tree, listing, notableFolders(graph, tree, listing));
  yield ["parents", [packNumbers(parents)]];
  yield ["inside", [packNumbers(Int32Array.from(items, (item) => inside[item]))]];
  yield ["foldedFolders", [packNumbers(folded)]];
  yield ["labels", texts(items, label)];
}
