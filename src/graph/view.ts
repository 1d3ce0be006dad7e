import { SitetrieError } from "../core/errors.js";
import { type Graph, mountsOf } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { isOutside } from "../model/nodes.js";
import { hostOf, lastSegment, relativeTo } from "../url/address.js";
import { folderNames, type HostNames, nameOfFolder, showHosts } from "../url/display.js";
import { printable } from "../util/text.js";
import { candidateUrls, lookUp, unknownUrl } from "./lookup.js";
import { bestSections, foldable, type Grouping, type Sections, sectionsOf, treeOf } from "./sections.js";
import type { Tree } from "./tree.js";

/** The part of a graph that is shown, arranged as a tree. */
interface BaseView {
  readonly graph: Graph;
  readonly names: HostNames;
  readonly by: Grouping;
  readonly tree: Tree;
  /** The item in focus, or -1 for the whole forest. */
  readonly top: number;
  /** The items, parents first. */
  readonly items: Int32Array;
}

/** A view with more items than the limit. */
export interface FoldedView extends BaseView, Sections {
  readonly folds: true;
}

export type View = FoldedView | (BaseView & { readonly folds: false });

function findItem(graph: Graph, tree: Tree, focus: string): number {
  const urls = candidateUrls(graph, focus).flatMap((url) => [url, `${url}/`, url.replace(/\/$/, "")]);
  const found = urls.map((url) => graph.find(url)).filter((node) => node >= 0);
  for (let item = graph.size; item < tree.parent.length; item++) {
    if (urls.includes(tree.url(item))) found.push(item);
  }
  return found.find((item) => tree.firstChild[item] >= 0) ?? found[0] ?? -1;
}

/** Returns the grouping, the tree and the item in focus. `arranged` builds the tree of a grouping. */
function focusOn(
  graph: Graph,
  focus: string,
  by: Grouping | undefined,
  arranged: (by: Grouping) => Tree,
): [Grouping, Tree, number] {
  const folders = arranged("path");
  const item = findItem(graph, folders, focus);
  if (item < 0) throw unknownUrl(graph, focus, "BAD_OPTION");
  if (by === "path" || (by === undefined && folders.firstChild[item] >= 0)) return ["path", folders, item];
  const node = item < graph.size ? item : lookUp(graph, focus);
  if (node >= 0) return ["link", arranged("link"), node];
  const cause = `"${printable(focus)}" is a folder with no page of its own, so it is not in the link tree.`;
  throw new SitetrieError("BAD_OPTION", `${cause} Use --by path, or focus on a page.`);
}

/** Whether only the links that leave the site make it too large to show. */
function insideFits(graph: Graph, maxNodes: number): boolean {
  let inside = 0;
  for (let node = 0; node < graph.size; node++) if (!isOutside(graph, node)) inside++;
  return inside < maxNodes;
}

/** The view folds when it has more than `maxNodes` items. With 0 it never folds. */
export function viewOf(graph: Graph, maxNodes: number, requested?: Grouping, focus?: string): View {
  const names = folderNames(mountsOf(graph.info));
  const isLarge = maxNodes > 0 && graph.size > maxNodes;
  const regroups = isLarge && requested === undefined && !insideFits(graph, maxNodes);
  const folded = (sections: Sections, top: number): View => {
    const ready = foldable(graph, sections, top, maxNodes, regroups);
    return { ...ready, graph, names, top, items: ready.tree.preorder(top), folds: true };
  };
  if (regroups && focus === undefined) return folded(bestSections(graph), -1);

  // A part in focus has the pages that its box counts in the picture of the whole site.
  let sections: Sections | undefined;
  const arranged = (by: Grouping): Tree => {
    if (regroups) sections = sectionsOf(graph, by, true);
    return sections?.tree ?? treeOf(graph, by);
  };
  const [by, tree, top] =
    focus === undefined
      ? [requested ?? "link", arranged(requested ?? "link"), -1]
      : focusOn(graph, focus, requested, arranged);
  const items = tree.preorder(top);
  if (maxNodes === 0 || items.length <= maxNodes) return { graph, names, by, tree, top, items, folds: false };
  return folded(sections ?? sectionsOf(graph, by, false), top);
}

/** The part of a URL that follows its parent's URL in the folder tree. A page under a listing has its whole path. */
export function pathFromParent(parentUrl: string, url: string): string {
  const base = parentUrl.endsWith("*") && !url.startsWith(parentUrl) ? parentUrl.replace(/[^/]*$/, "") : parentUrl;
  if (!url.startsWith(base)) return relativeTo(originOf(base), url);
  const skip = base.length + (!base.endsWith("/") && url[base.length] === "/" ? 1 : 0);
  return url.slice(skip) || "/";
}

/** The name of an item on its box. */
export const nameOf = (view: View, item: number): string => showHosts(view.names, shortName(view, item)) || "/";

function shortName({ graph, by, tree, top, folds }: View, item: number): string {
  const url = tree.url(item);
  const parent = item === top ? -1 : tree.parent[item];
  if (by === "path" && parent >= 0) return pathFromParent(tree.url(parent), url);
  const folder = nameOfFolder(mountsOf(graph.info), url);
  if (folder) return folder;
  if (by === "link" && !folds) return lastSegment(url);
  // A folded link tree shows whole paths, because its boxes come from all over the site and many are "index.html".
  const path = relativeTo(originOf(url), url);
  if (parent >= 0 && originOf(url) === originOf(tree.url(parent))) return path;
  return path === url ? url : hostOf(url) + (path === "/" ? "" : path);
}

export function totalsOf({ graph, items }: View): { nodes: number; links: number } {
  // A typed array's `filter` would build a list on the heap, of over 20 bytes for each node.
  const nodes = items.reduce((sum, item) => sum + Number(item < graph.size), 0);
  return { nodes, links: items.reduce((sum, item) => sum + (item < graph.size ? graph.linkCount(item) : 0), 0) };
}

/** Says how a folded view is grouped. */
export function groupingOf({ by, regrouped }: FoldedView): string {
  return (by === "path" ? "URL folder" : "first link") + (regrouped ? " and listing" : "");
}
