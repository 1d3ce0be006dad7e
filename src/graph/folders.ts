import type { Graph } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { pathEnd, schemeOf } from "../url/address.js";
import { Numbering } from "../util/numbering.js";
import { Tree } from "./tree.js";

/** A slash beyond this offset does not start a folder, so that one very long URL cannot create a million. */
const MAX_FOLDER_LENGTH = 2048;
const UNASSIGNED = -2;

/** The prefix that is a URL's parent: the path for a query, the folder for a path, a scheme, or "" for a root. */
function parentPrefix(url: string): string {
  const origin = originOf(url);
  const scheme = origin ? "" : schemeOf(url);
  if (scheme) return url === scheme ? "" : scheme;
  const end = pathEnd(url);
  if (end < url.length) return url.slice(0, end);
  const slash = url.length < 2 ? -1 : url.lastIndexOf("/", Math.min(url.length - 2, MAX_FOLDER_LENGTH));
  return slash < origin.length ? "" : url.slice(0, slash + 1);
}

/** Builds the trie of path segments. A page at "/docs/" or "/docs" is that folder. Siblings are in discovery order. */
export function pathTree(graph: Graph): Tree {
  const parent = new Array<number>(graph.size).fill(UNASSIGNED);
  const order: number[] = [];
  // A folder with no page is stored as a node and a prefix length, rather than as a string.
  const sources: number[] = [];
  const lengths: number[] = [];
  const folderUrl = (folder: number) => graph.url(sources[folder]).slice(0, lengths[folder]);
  const folders = new Numbering(folderUrl);

  function itemOf(prefix: string, source: number): number {
    const page = graph.find(prefix);
    if (page >= 0) return page;
    const bare = prefix.endsWith("/") ? graph.find(prefix.slice(0, -1)) : -1;
    if (bare >= 0 && graph.state(bare) !== "redirect") return bare;
    const folder = folders.add(prefix);
    if (folder === sources.length) {
      sources.push(source);
      lengths.push(prefix.length);
      parent.push(UNASSIGNED);
    }
    return graph.size + folder;
  }

  const url = (item: number) => (item < graph.size ? graph.url(item) : folderUrl(item - graph.size));
  let lastPrefix = "";
  let lastItem = -1;
  for (let node = 0; node < graph.size; node++) {
    for (let item = node; item >= 0 && parent[item] === UNASSIGNED; item = lastItem) {
      const prefix = parentPrefix(url(item));
      if (prefix !== lastPrefix) lastItem = prefix ? itemOf(prefix, node) : -1;
      lastPrefix = prefix;
      parent[item] = lastItem;
      order.push(item);
    }
  }
  return new Tree(Int32Array.from(parent), url, Int32Array.from(order));
}

/** Joins each folder that has no page and one child to that child: "java/" and "lang/" become "java/lang/". */
export function collapseFolders(graph: Graph, tree: Tree, top: number): Tree {
  const { firstChild, nextSibling } = tree;
  const bare = (item: number) => item >= graph.size && item !== top && nextSibling[firstChild[item]] < 0;
  const parent = tree.parent.slice();
  const items = tree.preorder();
  for (const item of items) {
    if (parent[item] >= 0 && bare(parent[item])) parent[item] = parent[parent[item]];
  }
  const kept = items.filter((item) => !bare(item));
  return new Tree(parent, tree.url, kept);
}
