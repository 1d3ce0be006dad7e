import { finalNode, type Graph, isVisited, mountsOf } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { STATES } from "../core/records.js";
import { type Redirects, redirectChain } from "../core/redirects.js";
import type { Report } from "../findings/report.js";
import { gapSentence } from "../model/gap-messages.js";
import type { SiteModel } from "../model/index.js";
import { isOutside, isRedirectResponse } from "../model/nodes.js";
import { hostOf } from "../url/address.js";
import { printable } from "../util/text.js";
import { FLAGS, type GraphStats, type NamedCount, NO_DEPTH, type Top } from "./data.js";
import { plainGapSentence } from "./plain.js";
import type { NodeTraits } from "./traits.js";

/** How many entries of each list the summary names. */
const TOP_ENTRIES = 5;
const MAX_DEPTH_BARS = 10;
const CUT_REASONS = ["unfinished", "limit", "depth"];

/** Without a report, the gaps are those that an audit would have. */
function noticesOf({ coverage }: SiteModel, report: Report | undefined): string[] {
  const gaps = new Map([...coverage.gaps("audit"), ...(report?.summary.gaps ?? [])].map((gap) => [gap.reason, gap]));
  return Array.from(gaps.values(), (gap) => {
    if (report?.set.command === "audit") return printable(plainGapSentence(gap));
    const heading = CUT_REASONS.includes(gap.reason) ? "This crawl was cut short" : "Incomplete";
    return printable(`${heading}: ${gapSentence(gap)}`);
  });
}

/** The result refers to nodes by their numbers in the graph. `mapNodes` converts them. */
export function summarize(
  model: SiteModel,
  { flags, linkingPages }: NodeTraits,
  report: Report | undefined,
): GraphStats {
  const { graph, clicks } = model;
  const states = STATES.map(() => 0);
  const depths: number[] = [];
  const types = new Map<string, number>();
  const hosts = new Map<string, number>();
  const mostLinked: number[] = [];
  const orphans: Top<number> = { total: 0, first: [] };
  const deadEnds: Top<number> = { total: 0, first: [] };
  let pages = 0;
  let unreached = 0;
  let links = 0;
  for (let node = 0; node < graph.size; node++) {
    states[STATES.indexOf(graph.state(node))]++;
    links += graph.linkCount(node);
    if (flags[node] & FLAGS.outside && graph.reason(node) !== "invalid") add(hosts, hostOf(graph.url(node)));
    if (flags[node] & FLAGS.orphan && orphans.total++ < TOP_ENTRIES) orphans.first.push(node);
    if (flags[node] & FLAGS.deadEnd && deadEnds.total++ < TOP_ENTRIES) deadEnds.first.push(node);
    if (isVisited(graph, node)) add(types, graph.type(node));
    if (linkingPages[node] > 0) rank(mostLinked, node, (page) => linkingPages[page]);
    if (!(flags[node] & FLAGS.page)) continue;
    pages++;
    const depth = clicks.depths[node];
    while (depths.length <= depth) depths.push(0);
    if (depth === NO_DEPTH) unreached++;
    else depths[depth]++;
  }
  return {
    origin: printable(homeOrigin(graph)),
    cut: clicks.hasHiddenLinks,
    hasPageList: mountsOf(graph.info).length > 0 || orphans.total > 0 || flags.some((one) => one & FLAGS.inSitemap),
    notices: noticesOf(model, report),
    size: graph.size,
    pages,
    links,
    states,
    depths: [...ranges(depths), ...(unreached > 0 ? [{ from: NO_DEPTH, to: NO_DEPTH, amount: unreached }] : [])],
    types: commonest(types),
    hosts: commonest(hosts),
    mostLinked: mostLinked.map((page) => [page, linkingPages[page]]),
    chains: redirectChains(graph),
    orphans,
    deadEnds,
  };
}

function homeOrigin(graph: Graph): string {
  const start = graph.info.starts[0] ?? "";
  const node = graph.find(start);
  const end = node < 0 ? -1 : finalNode(graph, node);
  return originOf(end < 0 || isOutside(graph, end) ? start : graph.url(end));
}

/** Returns a copy of the summary in which `map` has been applied to every node. */
export function mapNodes(summary: GraphStats, map: (node: number) => number): GraphStats {
  const { mostLinked, chains, orphans, deadEnds } = summary;
  const all = (nodes: number[]) => nodes.map((node) => map(node));
  return {
    ...summary,
    mostLinked: mostLinked.map(([page, links]) => [map(page), links]),
    chains: { ...chains, first: chains.first.map(all) },
    orphans: { ...orphans, first: all(orphans.first) },
    deadEnds: { ...deadEnds, first: all(deadEnds.first) },
  };
}

function add(tally: Map<string, number>, name: string | undefined): void {
  if (name) tally.set(name, (tally.get(name) ?? 0) + 1);
}

/** Inserts an text into a short list that is sorted by score. In a tie, the earlier text stays ahead. */
function rank<T>(best: T[], text: T, score: (text: T) => number): void {
  let at = best.length;
  while (at > 0 && score(best[at - 1]) < score(text)) at--;
  if (at >= TOP_ENTRIES) return;
  best.splice(at, 0, text);
  best.length = Math.min(best.length, TOP_ENTRIES);
}

function commonest(tally: Map<string, number>): Top<NamedCount> {
  const first: NamedCount[] = [];
  for (const text of tally) rank(first, text, ([, amount]) => amount);
  return { total: tally.size, first: first.map(([name, amount]) => [printable(name), amount]) };
}

function ranges(amounts: number[]): GraphStats["depths"] {
  const step = Math.ceil(amounts.length / MAX_DEPTH_BARS);
  const bars: GraphStats["depths"] = [];
  for (let from = 0; from < amounts.length; from += step) {
    const within = amounts.slice(from, from + step);
    bars.push({ from, to: from + within.length - 1, amount: within.reduce((sum, amount) => sum + amount) });
  }
  return bars;
}

/** A chain starts at a redirect that no other redirect points to. A closed loop starts at its first node. */
function redirectChains(graph: Graph): Top<number[]> {
  const next = new Int32Array(graph.size).fill(-1);
  const isTarget = new Uint8Array(graph.size);
  for (let node = 0; node < graph.size; node++) {
    if (!isRedirectResponse(graph, node)) continue;
    next[node] = graph.links(node)[0] ?? -1;
    if (next[node] >= 0) isTarget[next[node]] = 1;
  }
  // Unlike `graph.redirectTarget`, this also follows the nodes that are broken because their redirects never end.
  const hops: Redirects = { redirectTarget: (node) => (next[node] < 0 ? undefined : next[node]) };
  const chains: Top<number[]> = { total: 0, first: [] };
  const seen = new Uint8Array(graph.size);
  for (const inLoop of [0, 1]) {
    for (let head = 0; head < graph.size; head++) {
      if (next[head] < 0 || seen[head] || isTarget[head] !== inLoop) continue;
      for (let node = head; node >= 0 && !seen[node]; node = next[node]) seen[node] = 1;
      // Following from the second node shows the hop that takes a chain past the limit.
      const chain = untilRepeat([head, ...redirectChain(hops, next[head])]);
      chains.total++;
      rank(chains.first, chain, ({ length }) => length);
    }
  }
  return chains;
}

/** Ends a chain at the first node that it returns to, so that a loop is shown once. */
function untilRepeat(chain: number[]): number[] {
  const repeat = chain.findIndex((node, at) => chain.indexOf(node) < at);
  return repeat < 0 ? chain : chain.slice(0, repeat + 1);
}
