// The two ways in which the map nests the nodes.
import type { Graph } from "../core/graph.js";
import { collapseFolders, pathTree } from "../graph/folders.js";
import { Tree } from "../graph/tree.js";
import { pathFromParent } from "../graph/view.js";
import { NO_PATH } from "../model/clicks.js";
import type { SiteModel } from "../model/index.js";
import { isOutside } from "../model/nodes.js";

/** Nests each node under the one before it on a shortest click path. One without a path stays under its first link. */
export function clickTree({ graph, clicks: { depths, before } }: SiteModel): Tree {
  const parents = before.map((last, node) => (depths[node] === NO_PATH ? graph.parent(node) : last));
  return new Tree(parents, (node) => graph.url(node));
}

export interface FolderTree {
  tree: Tree;
  /** Holds 1 for each item that contains a node of the site itself. */
  inside: Uint8Array;
  label(item: number): string;
}

/** Builds the folder tree, with one extra root for everything outside the site. */
export function folderTree(graph: Graph): FolderTree {
  const folders = collapseFolders(graph, pathTree(graph), -1);
  const items = folders.preorder();
  const outside = folders.parent.length;
  const parents = new Int32Array(outside + 1).fill(-1);
  const inside = new Uint8Array(outside + 1);
  for (let at = items.length - 1; at >= 0; at--) {
    const item = items[at];
    const above = folders.parent[item];
    if (item < graph.size && !isOutside(graph, item)) inside[item] = 1;
    if (above >= 0) inside[above] |= inside[item];
    parents[item] = above < 0 && !inside[item] ? outside : above;
  }
  const order = new Int32Array(items.length + 1).fill(outside);
  order.set(items);
  const label = (item: number) => {
    if (item === outside) return "External links";
    const url = folders.url(item);
    const above = folders.parent[item];
    return above < 0 ? url.replace(/^https?:\/\/(?=.)/, "") : pathFromParent(folders.url(above), url);
  };
  return { tree: new Tree(parents, folders.url, order), inside, label };
}
