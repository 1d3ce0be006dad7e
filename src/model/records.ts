import { type FactName, linkFactsOf } from "../core/facts.js";
import { endOf, finalNode, type Graph, hasFacts } from "../core/graph.js";
import { pageRanks } from "../core/ranks.js";
import type { Reason, State } from "../core/records.js";
import { redirectChain } from "../core/redirects.js";
import {
  ALL_FACTS,
  PLAIN_FACTS,
  PLAIN_FACTS_AND_FIELDS,
  type RecordFacts,
  showAllFacts,
  showPlainFacts,
} from "./record-facts.js";

/** How a page links to a target. Of several occurrences, the first that can be clicked counts, or else the first. */
export interface RecordLink {
  element: string;
  rel: string;
  text: string;
}

/** One node of the link graph: a line of `--format jsonl`. */
export interface NodeRecord extends RecordFacts {
  url: string;
  /** The page that first discovered the URL. It is null for a start URL and for an orphan. */
  parent: string | null;
  /** Clicks from a start URL. A redirect is not a click. */
  depth: number;
  state: State;
  status?: number;
  reason?: Reason;
  /** The media type, without parameters. */
  type?: string;
  /** No link leads here: the URL is known from a sitemap or a folder listing alone. */
  orphan?: true;
  /** The URL is out of scope, and was requested only because of the option `external`. */
  external?: true;
  /** Distinct targets in document order, without the page itself. For a redirect, its target. */
  links: string[];
  /** With the option `facts`, an entry for each of `links`, in the same order. A redirect has none. */
  linkFacts?: RecordLink[];
}

export function recordOf(graph: Graph, node: number, extras?: RecordExtras): NodeRecord {
  const parent = graph.parent(node);
  const status = graph.status(node);
  const reason = graph.reason(node);
  const type = graph.type(node);
  const facts = { ...factsOfRecord(graph, node, extras), linkFacts: linksOfRecord(graph, node) };
  return {
    url: graph.url(node),
    parent: parent < 0 ? null : graph.url(parent),
    depth: graph.depth(node),
    state: graph.state(node),
    ...(status !== undefined && { status }),
    ...(reason !== undefined && { reason }),
    ...(type !== undefined && { type }),
    ...(graph.orphan(node) && { orphan: true }),
    ...(graph.external(node) && { external: true }),
    links: Array.from(graph.links(node), (target) => graph.url(target)),
    ...Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)),
  };
}

/** What a record can show once the crawl has stopped. */
export interface RecordExtras {
  /** The PageRank of each node. Only a crawl with the option `facts` has it. */
  readonly ranks?: Float64Array;
  readonly responseTime?: boolean;
}

const TITLE: readonly FactName[] = ["title"];
const MESSAGE: readonly FactName[] = ["message"];
const RESPONSE_TIME: readonly FactName[] = ["responseTime"];
const LINK_FACTS: readonly FactName[] = ["linkFacts"];

export function recordExtras(graph: Graph, { responseTime }: Pick<RecordExtras, "responseTime">): RecordExtras {
  return { ranks: pageRanks(graph), responseTime };
}

/**
 * The facts that a node's record shows, in their order. A fact that the node lacks is undefined. Without `extras`, they
 * are those that are known while the crawl runs.
 */
export function factsOfRecord(graph: Graph, node: number, extras?: RecordExtras): RecordFacts {
  const state = graph.state(node);
  if (state === "skipped" || state === "pending") return {};
  if (graph.info.options.source) return state === "broken" ? { message: graph.facts(node, MESSAGE).message } : {};
  const shown = state === "ok" ? pageFacts(graph, node) : {};
  if (state === "redirect") {
    const end = extras ? finalNode(graph, node) : finalNodeSoFar(graph, node);
    if (end >= 0) shown.finalUrl = graph.url(end);
  }
  if (extras?.ranks?.[node]) shown.pageRank = extras.ranks[node];
  if (extras?.responseTime) shown.responseTime = graph.facts(node, RESPONSE_TIME).responseTime;
  return shown;
}

function pageFacts(graph: Graph, node: number): RecordFacts {
  // The other facts of an external link depend on whether it came from a cache.
  if (graph.external(node)) return { title: graph.facts(node, TITLE).title };
  if (hasFacts(graph.info)) return showAllFacts(graph.facts(node, ALL_FACTS));
  return showPlainFacts(graph.facts(node, graph.info.options.extract ? PLAIN_FACTS_AND_FIELDS : PLAIN_FACTS));
}

/** How the node links to each of its targets. It is undefined for a redirect, and without the option `facts`. */
export function linksOfRecord(graph: Graph, node: number): RecordLink[] | undefined {
  if (!hasFacts(graph.info) || graph.linkCount(node) === 0 || graph.state(node) !== "ok") return undefined;
  const links = linkFactsOf(graph.facts(node, LINK_FACTS));
  return links.length > 0 ? links.map(([element, rel, text]) => ({ element, rel, text })) : undefined;
}

/**
 * The walk has every record of a chain before it reports the first node, so a `pending` end is about to be skipped. The
 * exception is an external link that leads back into the site. Whether its target has been fetched depends on timing.
 */
function finalNodeSoFar(graph: Graph, node: number): number {
  const chain = redirectChain(graph, node);
  const returns = chain.some((hop, at) => at > 0 && graph.external(chain[at - 1]) && !graph.external(hop));
  return returns ? -1 : endOf(graph, chain);
}
