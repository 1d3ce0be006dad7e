import type { Graph } from "../core/graph.js";
import { STATES } from "../core/records.js";
import type { Tree } from "../graph/tree.js";

/** Limits what the page lists, so that it opens quickly. The rest is folded: it is counted, but not listed. */
export interface ListingLimits {
  readonly nodes: number;
  readonly links: number;
  /** The total length of the listed URLs, because one URL may have thousands of characters. */
  readonly urlLength: number;
  readonly findings: number;
  /** The total length of the distinct texts of the findings, and again of those of the links and of long facts. */
  readonly textLength: number;
}

export const LIMITS: ListingLimits = {
  nodes: 200_000,
  links: 4_000_000,
  urlLength: 40_000_000,
  findings: 250_000,
  textLength: 40_000_000,
};

/** A node that is listed with priority brings this many steps of its click path with it. */
const MAX_PATH_STEPS = 50;
/** A folder with no listed node still shows on the map when it holds this share of the site. */
const NOTABLE_SHARE = 1 / 2000;

export interface Listing {
  /** The listed nodes, in the graph's order. */
  nodes: Int32Array;
  /** For each node of the graph, its index in `nodes`, or -1. */
  indexOf: Int32Array;
}

export function isBrokenOrBlocked(graph: Graph, node: number): boolean {
  return graph.state(node) === "broken" || graph.state(node) === "blocked";
}

/** Lists the `named` nodes, then the broken and blocked ones (up to half the room), then those nearest the start. */
export function chooseNodes(graph: Graph, clicks: Tree, named: readonly number[], limits: ListingLimits): Listing {
  const indexOf = new Int32Array(graph.size).fill(-1);
  let size = 0;
  let urlLength = 0;
  const hasRoom = (share: number) => size < limits.nodes * share && urlLength < limits.urlLength * share;
  const list = (node: number) => {
    if (indexOf[node] === 0) return;
    indexOf[node] = 0;
    size++;
    urlLength += graph.url(node).length;
  };
  const listPath = (end: number, steps: number) => {
    for (let node = end, step = 0; node >= 0 && step < steps && hasRoom(0.5); node = clicks.parent[node], step++) {
      list(node);
    }
  };

  for (const node of named) list(node);
  // The first round lists each node with only its parent, so that one long path cannot crowd out the others.
  for (const steps of [2, MAX_PATH_STEPS]) {
    for (const node of named) listPath(node, steps);
    for (let node = 0; node < graph.size; node++) if (isBrokenOrBlocked(graph, node)) listPath(node, steps);
  }
  const queue = new Int32Array(graph.size);
  let queued = 0;
  const enqueue = (first: number) => {
    for (let node = first; node >= 0; node = clicks.nextSibling[node]) queue[queued++] = node;
  };
  enqueue(clicks.firstRoot);
  for (let at = 0; at < queued && hasRoom(1); at++) {
    list(queue[at]);
    enqueue(clicks.firstChild[queue[at]]);
  }

  const nodes = new Int32Array(size);
  for (let node = 0, at = 0; node < graph.size; node++) {
    if (indexOf[node] < 0) continue;
    nodes[at] = node;
    indexOf[node] = at++;
  }
  return { nodes, indexOf };
}

/** The part of a tree that the page holds. */
export interface Pruned {
  /** The kept items, by their numbers in the tree: first the listed nodes, then the folders. */
  items: number[];
  /** For each kept item, the index of its nearest kept ancestor, or -1. */
  parents: Int32Array;
  /** Triples of item, state and amount. Each unlisted node is counted at its nearest kept ancestor. */
  folded: Int32Array;
}

/** Keeps the listed nodes and the items that `alsoKeep` accepts. A node with no kept ancestor is counted at -1. */
export function prune(graph: Graph, tree: Tree, { nodes }: Listing, alsoKeep: (item: number) => boolean): Pruned {
  const items = Array.from(nodes);
  const nearest = new Int32Array(tree.parent.length).fill(-1);
  for (const [at, node] of items.entries()) nearest[node] = at;
  const amounts = new Map<number, number>();
  for (const item of tree.preorder()) {
    if (nearest[item] >= 0) continue;
    const above = tree.parent[item];
    nearest[item] = alsoKeep(item) ? items.push(item) - 1 : above < 0 ? -1 : nearest[above];
    if (item >= graph.size) continue;
    const key = (nearest[item] + 1) * STATES.length + STATES.indexOf(graph.state(item));
    amounts.set(key, (amounts.get(key) ?? 0) + 1);
  }
  const folded = new Int32Array(amounts.size * 3);
  let at = 0;
  for (const [key, amount] of amounts) {
    folded.set([Math.floor(key / STATES.length) - 1, key % STATES.length, amount], 3 * at++);
  }
  const parents = Int32Array.from(items, (item) => (tree.parent[item] < 0 ? -1 : nearest[tree.parent[item]]));
  return { items, parents, folded };
}

/** Whether a folder holds a listed node, or is large. */
export function notableFolders(graph: Graph, folders: Tree, { indexOf }: Listing): (item: number) => boolean {
  const minWeight = Math.max(2, Math.ceil(graph.size * NOTABLE_SHARE));
  const weight = new Int32Array(folders.parent.length);
  for (const item of folders.preorder().reverse()) {
    if (item < graph.size) weight[item] += indexOf[item] < 0 ? 1 : minWeight;
    if (folders.parent[item] >= 0) weight[folders.parent[item]] += Math.min(weight[item], minWeight);
  }
  return (item) => weight[item] >= minWeight;
}

/** The maximum number of entries to keep of each list, so that the total stays within the limit. */
export function allowance(lengths: Int32Array, limit: number): number {
  let left = limit;
  for (const [at, amount] of lengths.toSorted().entries()) {
    const share = Math.floor(left / (lengths.length - at));
    if (amount > share) return share;
    left -= amount;
  }
  return Number.POSITIVE_INFINITY;
}
