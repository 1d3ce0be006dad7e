import type { Graph } from "../core/graph.js";
import { isOutside } from "../model/nodes.js";
import { pathOf } from "../url/page-urls.js";
import type { Tree } from "./tree.js";

const PAGE_NAME = /^[^.]*$|\.(x?html?|php|aspx?|jsp|md)$/i;

/** A broken URL has no media type, so its name must tell whether readers expected a page. */
function isBrokenPage(graph: Graph, node: number): boolean {
  if (graph.state(node) !== "broken" || isOutside(graph, node)) return false;
  const path = pathOf(graph.url(node));
  return PAGE_NAME.test(path.slice(path.lastIndexOf("/") + 1));
}

/**
 * Has 1 for each node that gives weight to its section: the pages that readers see, and the broken pages among them.
 * With `firstFound`, a page counts under the first of its URLs, which has its children in the link tree.
 */
export function countedNodes(graph: Graph, tree: Tree, originals: Int32Array, firstFound: boolean): Uint8Array {
  const counted = new Uint8Array(graph.size);
  const found = new Uint8Array(graph.size);
  for (const [node, original] of originals.entries()) {
    if (original >= 0 && !found[original]) counted[firstFound ? node : original] = found[original] = 1;
  }
  // A folder of nothing but broken links is not a section of the site.
  const weight = weightsOf(tree, counted);
  return counted.map((own, node) => (own || (weight[tree.parent[node]] > 0 && isBrokenPage(graph, node)) ? 1 : 0));
}

/** The number of counted nodes in each subtree of `top`. */
export function weightsOf(tree: Tree, counted: Uint8Array, top = -1): Int32Array {
  const weight = new Int32Array(tree.parent.length);
  for (const item of tree.preorder(top).reverse()) {
    weight[item] += counted[item] ?? 0;
    if (item !== top && tree.parent[item] >= 0) weight[tree.parent[item]] += weight[item];
  }
  return weight;
}

/** For each item, the number of its children that are single pages. */
export function singlesUnder(tree: Tree, weight: Int32Array): Int32Array {
  const singles = new Int32Array(weight.length);
  for (const [item, parent] of tree.parent.entries()) if (parent >= 0 && weight[item] === 1) singles[parent]++;
  return singles;
}

export const sumOf = (counted: Uint8Array): number => counted.reduce((sum, value) => sum + value, 0);
