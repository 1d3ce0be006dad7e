// The two ways in which the map nests the nodes.
import { isNavigation } from "../core/facts.js";
import { type Graph, hasFacts } from "../core/graph.js";
import { collapseFolders, pathTree } from "../graph/folders.js";
import { shortestPathTree, UNREACHED } from "../graph/path.js";
import { Tree } from "../graph/tree.js";
import { pathFromParent } from "../graph/view.js";
import { linksOfRecord } from "../model/columns.js";
import { isOutside, isRedirectResponse } from "../model/nodes.js";
import { NO_DEPTH } from "./data.js";

export interface ClickTree {
  tree: Tree;
  /** The clicks from a start URL to each node, or `NO_DEPTH`. */
  depths: Int32Array;
}

/**
 * Nests each node under its predecessor on a shortest click path. Where the crawl knows which links a reader can click,
 * a path of those comes first, as in an audit.
 */
export function clickTree(graph: Graph): ClickTree {
  const linked = shortestPathTree(graph);
  const clicked = hasFacts(graph.info) ? shortestPathTree(withClickableLinks(graph)) : linked;
  const parents = clicked.map((before, node) => {
    if (before !== UNREACHED) return before;
    return linked[node] === UNREACHED ? graph.parent(node) : linked[node];
  });
  const tree = new Tree(parents, (node) => graph.url(node));
  const depths = new Int32Array(graph.size);
  for (const node of tree.preorder()) {
    const parent = parents[node];
    if (linked[node] === UNREACHED) depths[node] = NO_DEPTH;
    else if (parent >= 0) depths[node] = depths[parent] + (isRedirectResponse(graph, parent) ? 0 : 1);
  }
  return { tree, depths };
}

/** The links of a node that a reader can follow. Without the option `facts`, that may be any of them. */
export function clickableLinks(graph: Graph, node: number): Int32Array {
  const facts = linksOfRecord(graph, node);
  return facts ? graph.links(node).filter((_, at) => isNavigation(facts[at].element)) : graph.links(node);
}

function withClickableLinks(graph: Graph): Graph {
  return new Proxy(graph, {
    get(_, name: keyof Graph) {
      if (name === "links") return (node: number) => clickableLinks(graph, node);
      const member = graph[name];
      return typeof member === "function" ? member.bind(graph) : member;
    },
  });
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
