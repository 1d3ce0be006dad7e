import { SitetrieError } from "../core/errors.js";
import type { Graph } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { printable } from "../util/text.js";
import { hostOf, lastSegment, relativeTo } from "./address.js";
import { collapseFolders, pathTree } from "./folders.js";
import { candidateUrls, lookUp, unknownUrl } from "./lookup.js";
import { isOutside } from "./nodes.js";
import { linkTree, type Tree } from "./tree.js";

export type Grouping = "link" | "path";

/** The part of a graph that is shown, arranged as a tree. */
export interface View {
  readonly graph: Graph;
  readonly by: Grouping;
  readonly tree: Tree;
  /** The item in focus, or -1 for the whole forest. */
  readonly top: number;
  /** The items, parents first. */
  readonly items: Int32Array;
  /** Whether the view has more items than the limit, and must be folded. */
  readonly folds: boolean;
}

/** A site is flat, and is not grouped by folder, if more than this share of its pages are in one folder. */
const FLAT_SHARE = 0.75;

function findItem(graph: Graph, tree: Tree, focus: string): number {
  const urls = candidateUrls(graph, focus).flatMap((url) => [url, `${url}/`, url.replace(/\/$/, "")]);
  const found = urls.map((url) => graph.find(url)).filter((node) => node >= 0);
  for (let item = graph.size; item < tree.parent.length; item++) {
    if (urls.includes(tree.url(item))) found.push(item);
  }
  return found.find((item) => tree.firstChild[item] >= 0) ?? found[0] ?? -1;
}

function focusOn(graph: Graph, focus: string, by: Grouping | undefined): [Grouping, Tree, number] {
  const folders = pathTree(graph);
  const item = findItem(graph, folders, focus);
  if (item < 0) throw unknownUrl(graph, focus, "BAD_OPTION");
  if (by === "path" || (by === undefined && folders.firstChild[item] >= 0)) return ["path", folders, item];
  const node = item < graph.size ? item : lookUp(graph, focus);
  if (node >= 0) return ["link", linkTree(graph), node];
  const cause = `"${printable(focus)}" is a folder with no page of its own, so it is not in the link tree.`;
  throw new SitetrieError("BAD_OPTION", `${cause} Use --by path, or focus on a page.`);
}

/**
 * On a large site an index or a table of contents discovers most pages, so the link tree hides the sections that the
 * folders show. This returns the folder tree, unless the site is flat or all its pages fit.
 */
function foldersIfUseful(graph: Graph, maxNodes: number): Tree | undefined {
  let inside = 0;
  for (let node = 0; node < graph.size; node++) if (!isOutside(graph, node)) inside++;
  if (inside < maxNodes) return undefined;
  const tree = collapseFolders(graph, pathTree(graph), -1);
  const leaves = new Int32Array(tree.parent.length + 1);
  for (let node = 0; node < graph.size; node++) {
    if (tree.firstChild[node] >= 0 || isOutside(graph, node)) continue;
    if (++leaves[tree.parent[node] + 1] > FLAT_SHARE * inside) return undefined;
  }
  return tree;
}

/** The view folds when it has more than `maxNodes` items. With 0 it never folds. */
export function viewOf(graph: Graph, maxNodes: number, requested?: Grouping, focus?: string): View {
  let by = requested ?? "link";
  let tree: Tree | undefined;
  let top = -1;
  if (focus !== undefined) [by, tree, top] = focusOn(graph, focus, requested);
  else if (requested === "path") tree = pathTree(graph);
  else if (requested === undefined && maxNodes > 0 && graph.size > maxNodes) {
    tree = foldersIfUseful(graph, maxNodes);
    if (tree) return { graph, by: "path", tree, top, items: tree.preorder(), folds: true };
  }
  tree ??= linkTree(graph);
  const items = tree.preorder(top);
  const folds = maxNodes > 0 && items.length > maxNodes;
  if (!folds || by === "link") return { graph, by, tree, top, items, folds };
  tree = collapseFolders(graph, tree, top);
  return { graph, by, tree, top, items: tree.preorder(top), folds };
}

/** The part of a URL that follows its parent's URL in the folder tree. */
export function pathFromParent(parentUrl: string, url: string): string {
  const skip = parentUrl.length + (!parentUrl.endsWith("/") && url[parentUrl.length] === "/" ? 1 : 0);
  return url.slice(skip) || "/";
}

/** The name of an item on its box. */
export function nameOf({ graph, by, tree, top, folds }: View, item: number): string {
  const url = tree.url(item);
  const parent = item === top ? -1 : tree.parent[item];
  if (by === "path" && parent >= 0) return pathFromParent(tree.url(parent), url);
  if (by === "link" && !folds) return lastSegment(url);
  // A folded link tree shows whole paths, because its boxes come from all over the site and many are "index.html".
  const path = relativeTo(originOf(url), url);
  if (parent >= 0 && originOf(url) === originOf(graph.url(parent))) return path;
  return path === url ? url : hostOf(url) + (path === "/" ? "" : path);
}
