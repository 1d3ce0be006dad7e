import { inflateContent } from "../content/stored-html.js";
import type { FactName } from "../core/facts.js";
import { type Graph, hasContent } from "../core/graph.js";
import { scanAgain } from "../extract/rescan.js";

const FACTS: readonly FactName[] = ["contentHash", "words", "encoding"];

/** The hash and the length of a page's main text, from its facts or else from its stored HTML. */
export function mainTextOf(graph: Graph, node: number): { contentHash?: string; words?: number } {
  const facts = graph.facts(node, FACTS);
  if (facts.contentHash !== undefined || !hasContent(graph, node)) return facts;
  const url = graph.url(node);
  const body = inflateContent(graph.content(node), url);
  return scanAgain(body, { url, type: graph.type(node), charset: facts.encoding }, { facts: true }).outline ?? {};
}
