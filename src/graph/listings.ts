import type { Graph } from "../core/graph.js";
import { inboundCounts, NAVIGATION_SHARE } from "../model/nodes.js";
import { Tree } from "./tree.js";
import { singlesUnder, sumOf, weightsOf } from "./weights.js";

const MIN_LOOSE_PAGES = 12;
/** In a folder tree, fewer loose pages than this share are the likes of "about" and "pricing", which belong at the top. */
const MIN_LOOSE_SHARE = 0.4;
const HOME_SHARE = 0.9;
/** A listing of more than this share of the loose pages, such as an archive, does not divide them. */
const COMPLETE_SHARE = 0.7;
/** Each attempt reads the links of the page, so a limit keeps the cost linear. */
const MAX_ATTEMPTS = 8;
const PAGINATION = /(?<=\/)page\/\d+\/?$|[?&]paged?=\d+$/;

/** `/category/tea/page/2/` continues `/category/tea/`. */
function firstPageOf(graph: Graph, node: number): number {
  const url = graph.url(node).replace(PAGINATION, "");
  return [graph.find(url), graph.find(url.replace(/\/$/, ""))].find((first) => first >= 0) ?? node;
}

/** The item that holds nearly the whole site, and has the most single pages directly under it. */
function homeOf(weight: Int32Array, singles: Int32Array, total: number): number {
  let home = -1;
  for (const [item, amount] of singles.entries()) {
    if (weight[item] >= HOME_SHARE * total && amount > (singles[home] ?? MIN_LOOSE_PAGES - 1)) home = item;
  }
  return home;
}

/**
 * Moves the loose pages at the top of a site under the listings that lead to them: a post under its category, or a
 * chapter under its part. A page must link back to its listing, and the largest listing wins. The tree is returned
 * unchanged unless most loose pages have one.
 */
export function groupByListing(graph: Graph, tree: Tree, counted: Uint8Array, isLinkTree: boolean): Tree {
  const weight = weightsOf(tree, counted);
  const singles = singlesUnder(tree, weight);
  const total = sumOf(counted);
  const home = homeOf(weight, singles, total);
  if (home < 0 || (!isLinkTree && singles[home] < MIN_LOOSE_SHARE * total)) return tree;

  const inbound = inboundCounts(graph);
  const isTop = (item: number) => tree.parent[item] === home && counted[item] === 1;
  const isLoose = (node: number) =>
    isTop(node) && inbound[node] < NAVIGATION_SHARE * total && (isLinkTree || weight[node] === 1);
  const isListing = (item: number) => (isTop(item) ? weight[item] > 1 : !isLinkTree && counted[item] === 1);
  const items = tree.preorder(home).subarray(1);
  const loose = items.filter(isLoose).length;
  const pages = items.filter(isListing);
  const listingOf = pages.map((page) => firstPageOf(graph, page));
  const listed = new Int32Array(graph.size);
  for (const [at, page] of pages.entries()) listed[listingOf[at]] += graph.links(page).filter(isLoose).length;

  const rank = (listing: number) => (listed[listing] > COMPLETE_SHARE * loose ? 0 : listed[listing]);
  const order = Int32Array.from(pages.keys())
    .filter((at) => listed[listingOf[at]] > 0 && listingOf[at] !== home && isListing(listingOf[at]))
    .sort((a, b) => rank(listingOf[b]) - rank(listingOf[a]) || a - b);
  const parent = tree.parent.slice();
  const attempts = new Uint8Array(graph.size);
  const received = new Uint8Array(graph.size);
  let moved = 0;
  const move = (mayMove: (page: number, listing: number) => boolean) => {
    for (const at of order) {
      const listing = listingOf[at];
      for (const page of graph.links(pages[at])) {
        if (!isLoose(page) || parent[page] !== home || !mayMove(page, listing) || attempts[page] === MAX_ATTEMPTS)
          continue;
        attempts[page]++;
        if (!graph.links(page).includes(listing)) continue;
        parent[page] = listing;
        received[listing] = 1;
        moved++;
      }
    }
  };
  move((page) => weight[page] === 1);
  // The parts of a book refer to each other, so only a section that lists no pages itself moves into one that does.
  move((page, listing) => weight[page] > 1 && !received[page] && received[listing] === 1);
  return 2 * moved < loose ? tree : new Tree(parent, tree.url, tree.preorder());
}
