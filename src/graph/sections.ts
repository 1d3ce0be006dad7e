import type { Graph } from "../core/graph.js";
import { modelOf } from "../model/index.js";
import { isOutside } from "../model/nodes.js";
import { pathTree } from "./folders.js";
import { groupByListing } from "./listings.js";
import { groupByPrefix } from "./prefixes.js";
import { linkTree, Tree } from "./tree.js";
import { countedNodes, singlesUnder, sumOf, weightsOf } from "./weights.js";

export type Grouping = "link" | "path";

/** A site is flat if more than this share of its pages are side by side in one folder. */
const FLAT_SHARE = 0.75;
/** The link tree is no better if more than this share of the pages were found on one page, and lead to no others. */
const FLAT_LINKS_SHARE = 0.5;
/** With fewer boxes, one for the nodes that are not pages would leave none for a section. */
const MIN_BOXES_TO_SET_ASIDE = 5;

/** A tree of a site's sections, with the nodes that give them weight. */
export interface Sections {
  readonly by: Grouping;
  readonly tree: Tree;
  readonly counted: Uint8Array;
  /** For each node, the page that it is or copies, or -1. */
  readonly originals: Int32Array;
  /** Whether pages were moved under the listings that lead to them. */
  readonly regrouped: boolean;
}

export const treeOf = (graph: Graph, by: Grouping): Tree => (by === "path" ? pathTree(graph) : linkTree(graph));

export function sectionsOf(graph: Graph, by: Grouping, regroups: boolean): Sections {
  const { originals } = modelOf(graph).pages;
  const plain = treeOf(graph, by);
  const counted = countedNodes(graph, plain, originals, by === "link");
  const tree = regroups ? groupByListing(graph, plain, counted, by === "link") : plain;
  return { by, tree, counted, originals, regrouped: tree !== plain };
}

function flatShare({ tree, counted }: Sections): number {
  const most = singlesUnder(tree, weightsOf(tree, counted)).reduce((max, singles) => Math.max(max, singles), 0);
  return most / Math.max(1, sumOf(counted));
}

/**
 * On a large site an index or a table of contents discovers most pages, so the link tree hides the sections that the
 * folders show. This returns the folders, unless the site is flat and its link tree is not.
 */
export function bestSections(graph: Graph): Sections {
  const folders = sectionsOf(graph, "path", true);
  if (flatShare(folders) <= FLAT_SHARE) return folders;
  const links = sectionsOf(graph, "link", true);
  return flatShare(links) <= FLAT_LINKS_SHARE ? links : folders;
}

/** With no page among the items, or no room for a box of other nodes, every node has weight. */
function countedAmong(graph: Graph, items: Int32Array, pages: Uint8Array, maxBoxes: number): Uint8Array {
  const nodes = items.filter((item) => item < graph.size);
  let kept = nodes.filter((node) => maxBoxes >= MIN_BOXES_TO_SET_ASIDE && pages[node]);
  if (kept.length === 0) kept = nodes.filter((node) => maxBoxes > 1 && !isOutside(graph, node));
  const counted = new Uint8Array(graph.size);
  for (const node of kept.length > 0 ? kept : nodes) counted[node] = 1;
  return counted;
}

/**
 * Lifts the children of each item that only passes on to pages: a redirect or a feed in the link tree, or a folder with
 * one child, so that "java/" and "lang/" become "java/lang/". The item stays, without weight.
 */
function withoutConnectors({ by, tree, counted }: Sections, top: number): Tree {
  const weight = weightsOf(tree, counted, top);
  const branches = new Int32Array(weight.length);
  for (const [item, above] of tree.parent.entries()) if (above >= 0 && weight[item] > 0) branches[above]++;
  const parent = tree.parent.slice();
  for (const item of tree.preorder(top)) {
    const above = parent[item];
    if (item === top || above < 0 || above === top || counted[above]) continue;
    if (branches[above] === 1 || (by === "link" && parent[above] >= 0)) parent[item] = parent[above];
  }
  return new Tree(parent, tree.url, tree.preorder());
}

/** Makes the part of a tree under `top` ready for folding. */
export function foldable(graph: Graph, sections: Sections, top: number, maxBoxes: number, regroups: boolean): Sections {
  const counted = countedAmong(graph, sections.tree.preorder(top), sections.counted, maxBoxes);
  const tree = withoutConnectors({ ...sections, counted }, top);
  return { ...sections, counted, tree: regroups ? groupByPrefix(tree, counted, top, sumOf(counted)) : tree };
}
