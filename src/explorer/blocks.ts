import { domainToUnicode } from "node:url";
import type { FactName } from "../core/facts.js";
import { type Graph, mountsOf } from "../core/graph.js";
import { codeOfReason, STATES } from "../core/records.js";
import type { Report } from "../findings/report.js";
import { modelOf } from "../model/index.js";
import { hostOf } from "../url/address.js";
import { folderNames, type HostNames } from "../url/display.js";
import { printable } from "../util/text.js";
import { COLUMNS, type Column, FLAGS, type GraphStats, packNumbers, type ReportData } from "./data.js";
import { factBlocks } from "./facts.js";
import { findingBlocks, reportData } from "./findings.js";
import { linkBlocks } from "./links.js";
import { chooseNodes, LIMITS, type Listing, type ListingLimits, notableFolders, prune } from "./listing.js";
import { mapNodes, summarize } from "./summary.js";
import { type Blocks, clip, texts } from "./texts.js";
import { traitsOf } from "./traits.js";
import { clickTree, folderTree } from "./trees.js";

const MAX_TITLE_LENGTH = 300;
const TITLE: readonly FactName[] = ["title"];

export interface PageOptions {
  title?: string;
  /** The findings of a check or an audit. */
  report?: Report;
  responseTime?: boolean;
  limits?: ListingLimits;
}

export interface PageData {
  summary: GraphStats;
  report: ReportData | undefined;
  /** The listed nodes, by the graph's numbers. */
  nodes: Int32Array;
  hostNames: HostNames;
  /** Each block must be read to its end before the next is taken. */
  blocks: Blocks;
}

export function pageData(graph: Graph, { report, responseTime, limits = LIMITS }: PageOptions): PageData {
  const model = modelOf(graph);
  const [{ depths }, { originals }] = [model.clicks, model.pages];
  const clicks = clickTree(model);
  const traits = traitsOf(model);
  const summary = summarize(model, traits, report);
  const named: number[] = [];
  mapNodes(summary, (node) => named.push(node));
  const listing = chooseNodes(graph, clicks, named, limits);
  const { nodes, indexOf } = listing;
  const hostNames = hostNamesOf(graph);

  function* blocks(): Blocks {
    const { parents, folded } = prune(graph, clicks, listing, () => false);
    const hasGap = (node: number) => clicks.parent[node] >= 0 && indexOf[clicks.parent[node]] < 0;
    const columns: Record<Column, (node: number) => number> = {
      state: (node) => STATES.indexOf(graph.state(node)),
      reason: (node) => codeOfReason(graph.reason(node)),
      status: (node) => graph.status(node) ?? 0,
      flags: (node) => traits.flags[node] | (hasGap(node) ? FLAGS.gap : 0),
      depth: (node) => depths[node],
      via: (node) => parents[indexOf[node]] + 1,
      copyOf: (node) => (originals[node] < 0 || originals[node] === node ? 0 : indexOf[originals[node]] + 1),
      linksIn: (node) => traits.linksIn[node],
    };
    for (const column of COLUMNS) yield [column, [packNumbers(nodes.map(columns[column]))]];
    yield ["foldedClicks", [packNumbers(folded)]];
    yield ["urls", texts(nodes, (node) => graph.url(node))];
    const titleOf = (node: number) => clip(graph.facts(node, TITLE).title ?? "", MAX_TITLE_LENGTH);
    yield ["titles", texts(nodes, titleOf)];
    yield ["hostNames", [JSON.stringify([...hostNames])]];
    yield* factBlocks(graph, nodes, titleOf, limits.textLength, { responseTime });
    yield* linkBlocks(graph, listing, limits, report !== undefined);
    yield* folderBlocks(graph, listing);
    if (report) yield* findingBlocks(report, listing, limits);
  }
  return {
    summary: mapNodes(summary, (node) => indexOf[node]),
    report: report && reportData(report, summary.origin),
    nodes,
    hostNames,
    blocks: blocks(),
  };
}

/** The page gets these names with its data, because a browser has no function that decodes Punycode. */
function hostNamesOf(graph: Graph): HostNames {
  const names = new Map(folderNames(mountsOf(graph.info)));
  for (let node = 0; node < graph.size; node++) {
    for (const label of hostOf(graph.url(node)).match(/xn--[a-z\d-]+/g) ?? []) {
      if (!names.has(label)) names.set(label, domainToUnicode(label) || label);
    }
  }
  return new Map(Array.from(names, ([host, name]) => [host, printable(name)]));
}

function* folderBlocks(graph: Graph, listing: Listing): Blocks {
  const { tree, inside, label } = folderTree(graph);
  const { items, parents, folded } = prune(graph, tree, listing, notableFolders(graph, tree, listing));
  yield ["parents", [packNumbers(parents)]];
  yield ["inside", [packNumbers(Int32Array.from(items, (item) => inside[item]))]];
  yield ["foldedFolders", [packNumbers(folded)]];
  yield ["labels", texts(items, label)];
}
