import { SitetrieError } from "../core/errors.js";
import type { Graph } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { printable } from "../util/text.js";
import { hostOf, lastSegment, relativeTo } from "./address.js";
import { pathTree, withoutBareFolders } from "./folders.js";
import { lookUp, readings, unknownUrl } from "./lookup.js";
import { isOutside } from "./nodes.js";
import { linkTree, type Tree } from "./tree.js";

export type Grouping = "link" | "path";

/** The part of a graph that is shown, and the tree that it hangs in. */
export interface View {
  readonly graph: Graph;
  readonly by: Grouping;
  readonly tree: Tree;
  /** The item in focus, or -1 for the whole forest. */
  readonly top: number;
  /** The items, parents first. */
  readonly items: Int32Array;
  /** It has more items than may be drawn. */
  readonly folds: boolean;
}

/** With more than this share of its pages side by side in one folder, a site's folders tell nothing. */
const FLAT = 0.75;

function findItem(graph: Graph, tree: Tree, focus: string): number {
  const urls = readings(graph, focus).flatMap((url) => [url, `${url}/`, url.replace(/\/$/, "")]);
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
  const cause = `"${printable(focus)}" is a folder with no page of its own, so the link tree does not have it.`;
  throw new SitetrieError("BAD_OPTION", `${cause} Use --by path, or focus on a page.`);
}

/**
 * On a large site the page that discovers most others is an index or a table of contents, so the link tree hides the
 * sections that the folders show. Folders are used unless the site has none to speak of, or all its pages fit.
 */
function tellingFolders(graph: Graph, most: number): Tree | undefined {
  let inside = 0;
  for (let node = 0; node < graph.size; node++) if (!isOutside(graph, node)) inside++;
  if (inside < most) return undefined;
  const tree = withoutBareFolders(graph, pathTree(graph), -1);
  const leaves = new Int32Array(tree.parent.length + 1);
  for (let node = 0; node < graph.size; node++) {
    if (tree.firstChild[node] >= 0 || isOutside(graph, node)) continue;
    if (++leaves[tree.parent[node] + 1] > FLAT * inside) return undefined;
  }
  return tree;
}

/** `most` is the number of items past which the view folds, or 0 for never. */
export function viewOf(graph: Graph, most: number, asked?: Grouping, focus?: string): View {
  let by = asked ?? "link";
  let tree: Tree | undefined;
  let top = -1;
  if (focus !== undefined) [by, tree, top] = focusOn(graph, focus, asked);
  else if (asked === "path") tree = pathTree(graph);
  else if (asked === undefined && most > 0 && graph.size > most) {
    tree = tellingFolders(graph, most);
    if (tree) return { graph, by: "path", tree, top, items: tree.preorder(), folds: true };
  }
  tree ??= linkTree(graph);
  const items = tree.preorder(top);
  const folds = most > 0 && items.length > most;
  if (!folds || by === "link") return { graph, by, tree, top, items, folds };
  tree = withoutBareFolders(graph, tree, top);
  return { graph, by, tree, top, items: tree.preorder(top), folds };
}

/** What a URL adds to the one that it hangs under in the tree of folders. */
export function stepFrom(parentUrl: string, url: string): string {
  const skip = parentUrl.length + (!parentUrl.endsWith("/") && url[parentUrl.length] === "/" ? 1 : 0);
  return url.slice(skip) || "/";
}

/** The name of an item on its box. */
export function nameOf({ graph, by, tree, top, folds }: View, item: number): string {
  const url = tree.url(item);
  const parent = item === top ? -1 : tree.parent[item];
  if (by === "path" && parent >= 0) return stepFrom(tree.url(parent), url);
  if (by === "link" && !folds) return lastSegment(url);
  // A folded link tree has few boxes from all over the site, and a dozen may be an "index.html".
  const path = relativeTo(originOf(url), url);
  if (parent >= 0 && originOf(url) === originOf(graph.url(parent))) return path;
  return path === url ? url : hostOf(url) + (path === "/" ? "" : path);
}
