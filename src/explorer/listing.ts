import type { Graph } from "../core/graph.js";
import { STATES } from "../core/records.js";
import type { Tree } from "../graph/tree.js";

/** What one page lists at most, so that it opens quickly. The rest is folded: counted, but not named. */
export interface Limits {
  readonly nodes: number;
  readonly links: number;
  /** In all URLs together, as one URL may be thousands long. */
  readonly letters: number;
}

export const LIMITS: Limits = { nodes: 200_000, links: 4_000_000, letters: 40_000_000 };

/** How much of the click path is listed with a node that is chosen out of turn. */
const MAX_STEPS = 50;
/** A folder with no listed node still shows on the map when it holds this share of the site. */
const NOTABLE_SHARE = 1 / 2000;

export interface Listing {
  /** The listed nodes, in the graph's order. */
  nodes: Int32Array;
  /** For each node of the graph, its index in `nodes`, or -1. */
  place: Int32Array;
}

export function isTrouble(graph: Graph, node: number): boolean {
  return graph.state(node) === "broken" || graph.state(node) === "blocked";
}

/** Lists the `named` nodes, then the broken and blocked ones (up to half the room), then those nearest the start. */
export function chooseNodes(graph: Graph, clicks: Tree, named: readonly number[], limits: Limits): Listing {
  const place = new Int32Array(graph.size).fill(-1);
  let size = 0;
  let letters = 0;
  const hasRoom = (share: number) => size < limits.nodes * share && letters < limits.letters * share;
  const list = (node: number) => {
    if (place[node] === 0) return;
    place[node] = 0;
    size++;
    letters += graph.url(node).length;
  };
  const listPath = (end: number, steps: number) => {
    for (let node = end, step = 0; node >= 0 && step < steps && hasRoom(0.5); node = clicks.parent[node], step++) {
      list(node);
    }
  };

  for (const node of named) list(node);
  // First each with the page that links to it, so that one long path does not crowd the others out.
  for (const steps of [2, MAX_STEPS]) {
    for (const node of named) listPath(node, steps);
    for (let node = 0; node < graph.size; node++) if (isTrouble(graph, node)) listPath(node, steps);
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
    if (place[node] < 0) continue;
    nodes[at] = node;
    place[node] = at++;
  }
  return { nodes, place };
}

/** The part of a tree that the page holds. */
export interface Pruned {
  /** The tree's numbers of the page's items: the listed nodes, then the folders. */
  items: number[];
  /** For each of those, the nearest above it, or -1. */
  parents: Int32Array;
  /** Triples of item, state and amount: the unlisted nodes, each counted at the nearest item above it. */
  folded: Int32Array;
}

/** Keeps the listed nodes and these further items. A node with none above it is counted at -1. */
export function prune(graph: Graph, tree: Tree, { nodes }: Listing, further: (item: number) => boolean): Pruned {
  const items = Array.from(nodes);
  const nearest = new Int32Array(tree.parent.length).fill(-1);
  for (const [at, node] of items.entries()) nearest[node] = at;
  const amounts = new Map<number, number>();
  for (const item of tree.preorder()) {
    if (nearest[item] >= 0) continue;
    const above = tree.parent[item];
    nearest[item] = further(item) ? items.push(item) - 1 : above < 0 ? -1 : nearest[above];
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
export function notableFolders(graph: Graph, folders: Tree, { place }: Listing): (item: number) => boolean {
  const least = Math.max(2, Math.ceil(graph.size * NOTABLE_SHARE));
  const weight = new Int32Array(folders.parent.length);
  for (const item of folders.preorder().reverse()) {
    if (item < graph.size) weight[item] += place[item] < 0 ? 1 : least;
    if (folders.parent[item] >= 0) weight[folders.parent[item]] += Math.min(weight[item], least);
  }
  return (item) => weight[item] >= least;
}

/** The most links that one page may list, so that all pages together stay within the limit. */
export function linkAllowance(graph: Graph, { nodes }: Listing, limit: number): number {
  const counts = nodes.map((node) => graph.linkCount(node)).sort();
  let left = limit;
  for (const [at, amount] of counts.entries()) {
    const share = Math.floor(left / (counts.length - at));
    if (amount > share) return share;
    left -= amount;
  }
  return Number.POSITIVE_INFINITY;
}
