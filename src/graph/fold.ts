import type { Graph } from "../core/graph.js";
import { modelOf } from "../model/index.js";
import { inboundCounts, isOutside } from "../model/nodes.js";
import { hostOf, schemeOf } from "../url/address.js";
import { Numbering } from "../util/numbering.js";
import { count, digits } from "../util/text.js";
import { nameOfOthers } from "./other-nodes.js";
import { Unfolding } from "./unfold.js";
import { type FoldedView, nameOf } from "./view.js";
import { weightsOf } from "./weights.js";

/** One box of a folded picture, or one line of a folded tree. Each node is counted in exactly one part. */
export interface Part {
  /**
   * A part is `one` node, an `open` item whose children have parts, a `shut` subtree or host, the `rest` of a list
   * of siblings, or the `other` nodes of the site, which are not pages that readers see.
   */
  readonly kind: "one" | "open" | "shut" | "rest" | "other";
  readonly name: string;
  /** The index of its parent, which comes before it, or -1. */
  readonly parent: number;
  /** Its item in the view's tree, or -1 for a `rest` or `other` part and for a part outside the site. */
  readonly item: number;
  readonly outside: boolean;
  /** The first node that it counts, or -1. */
  first: number;
  nodes: number;
  /** Its own nodes plus those of all the parts under it. */
  total: number;
  pages: number;
  files: number;
  broken: number;
}

export interface Fold {
  readonly parts: readonly Part[];
  /** The part of each node, or -1 for a node that the focus leaves out. */
  readonly partOf: Int32Array;
  readonly inbound: Int32Array;
  readonly nodes: number;
}

type AddPart = (kind: Part["kind"], name: string, parent: number, item?: number) => number;

function hostName(graph: Graph, node: number): string {
  if (graph.reason(node) === "invalid") return "not URLs";
  const url = graph.url(node);
  return hostOf(url) || schemeOf(url) || "no host";
}

/** Numbers the hosts of these nodes, and lists them with the largest first. */
function byHost(graph: Graph, nodes: Int32Array) {
  const firsts: number[] = [];
  const sizes: number[] = [];
  const name = (host: number) => hostName(graph, firsts[host]);
  const numbering = new Numbering(name);
  const hostAt = nodes.map((node) => {
    const host = numbering.add(hostName(graph, node));
    firsts[host] ??= node;
    sizes[host] = (sizes[host] ?? 0) + 1;
    return host;
  });
  const largest = Int32Array.from(sizes.keys()).sort((a, b) => sizes[b] - sizes[a] || a - b);
  return { hostAt, largest, name };
}

function addInside(view: FoldedView, weight: Int32Array, chosen: Unfolding, add: AddPart): Int32Array {
  const { superRoot, shown, open, hidden } = chosen;
  const children = new Map<number, number[]>([[superRoot, []]]);
  for (const item of view.items) {
    if (!shown[item]) continue;
    children.get(chosen.parentOf(item))?.push(item);
    children.set(item, []);
  }
  const partOf = new Int32Array(superRoot + 1).fill(-1);
  const restOf = new Map<number, number>();
  // On the stack, `~item` stands for the `rest` part of that item's children.
  for (const stack = [superRoot]; stack.length > 0; ) {
    const item = stack.pop() as number;
    if (item < 0) {
      restOf.set(~item, add("rest", "", partOf[~item]));
      continue;
    }
    if (item !== superRoot) {
      const kind = open[item] ? "open" : weight[item] === 1 && view.counted[item] ? "one" : "shut";
      partOf[item] = add(kind, nameOf(view, item), partOf[chosen.parentOf(item)], item);
    }
    if (open[item] && hidden[item] > 0) stack.push(~item);
    const largestFirst = children.get(item)?.sort((a, b) => weight[b] - weight[a]) ?? [];
    for (const child of largestFirst.reverse()) stack.push(child);
  }
  for (const item of view.items) {
    if (!shown[item]) partOf[item] = restOf.get(chosen.parentOf(item)) ?? partOf[chosen.parentOf(item)];
  }
  return partOf;
}

/** Folds a view into at most `maxParts` parts. */
export function fold(view: FoldedView, maxParts: number): Fold {
  const { graph, tree, items, counted } = view;
  const nodes = items.filter((item) => item < graph.size);
  const outsideNodes = nodes.filter((node) => !counted[node] && isOutside(graph, node));
  const otherNodes = nodes.filter((node) => !counted[node] && !isOutside(graph, node));
  const otherParts = Math.min(1, otherNodes.length);
  const weight = weightsOf(tree, counted, view.top);
  const inside = items.filter((item) => weight[item] > 0).length + otherParts;

  const hosts = byHost(graph, outsideNodes);
  const allowed = Math.max(
    maxParts < 20 ? 1 : 4,
    Math.floor(maxParts / 11),
    Math.min(maxParts - inside, Math.floor(maxParts / 4)),
  );
  const outsideParts = outsideNodes.length === 0 ? 0 : Math.min(allowed, hosts.largest.length + 1);

  const parts: Part[] = [];
  const adder = (outside: boolean): AddPart => {
    const empty = { outside, first: -1, nodes: 0, total: 0, pages: 0, files: 0, broken: 0 };
    return (kind, name, parent, item = -1) => parts.push({ kind, name, parent, item, ...empty }) - 1;
  };
  const inbound = inboundCounts(graph);
  const rank = (item: number) => {
    if (item >= graph.size) return 0;
    return inbound[item] + graph.size * (graph.state(item) === "broken" ? 2 : view.originals[item] >= 0 ? 1 : 0);
  };
  const chosen = new Unfolding(view, weight, rank, maxParts - outsideParts - otherParts);
  const partOf = addInside(view, weight, chosen, adder(false));

  // An open box stands for its own node, even if that is not a page.
  const others = otherNodes.filter((node) => !chosen.open[node]);
  if (others.length > 0) {
    const part = adder(false)("other", nameOfOthers(modelOf(graph), others), -1);
    for (const node of others) partOf[node] = part;
  }

  if (outsideParts > 0) {
    const add = adder(true);
    const all = hosts.largest.length < outsideParts;
    const named = hosts.largest.subarray(0, all ? undefined : Math.max(0, outsideParts - 2));
    const top = add(named.length > 0 ? "open" : "shut", "outside", -1);
    const partOfHost = new Map(Array.from(named, (host) => [host, add("shut", hosts.name(host), top)]));
    const moreHosts = count(hosts.largest.length - named.length, "more host");
    const rest = all || named.length === 0 ? top : add("rest", moreHosts, top);
    for (let at = 0; at < outsideNodes.length; at++)
      partOf[outsideNodes[at]] = partOfHost.get(hosts.hostAt[at]) ?? rest;
  }

  for (const node of nodes) {
    const part = parts[partOf[node]];
    if (part.first < 0 || node < part.first) part.first = node;
    part.nodes++;
    if (graph.state(node) === "broken") part.broken++;
    else if (view.originals[node] >= 0) part.pages++;
    else if (graph.state(node) === "ok") part.files++;
  }
  for (const part of parts.toReversed()) {
    part.total += part.nodes;
    if (part.parent >= 0) parts[part.parent].total += part.total;
  }
  return { parts, partOf: partOf.subarray(0, graph.size), inbound, nodes: nodes.length };
}

/** Returns a text such as "317 pages, 2 broken" or "12 more files". The noun describes most of the part's nodes. */
export function countsOf(part: Part): string {
  const isMajority = (amount: number) => !part.outside && part.kind !== "other" && 2 * amount >= part.nodes;
  const noun = isMajority(part.pages + part.broken) ? "page" : isMajority(part.files) ? "file" : "URL";
  const amount = count(part.nodes, part.kind === "rest" && !part.outside ? `more ${noun}` : noun);
  return part.broken > 0 ? `${amount}, ${digits(part.broken)} broken` : amount;
}

/** The share of the site under an open part. It shows no count, so that the counts shown add up to the size. */
export function shareOf(part: Part, { parts }: Fold): string {
  if (part.outside || part.parent < 0) return "";
  let root = part;
  while (root.parent >= 0) root = parts[root.parent];
  const percent = Math.round((100 * part.total) / root.total);
  return percent < 1 ? "<1%" : `${percent}%`;
}
