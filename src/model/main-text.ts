import { inflateContent } from "../content/stored-html.js";
import type { FactName } from "../core/facts.js";
import { type Graph, hasContent } from "../core/graph.js";
import { HTML } from "../core/media-types.js";
import { scanAgain } from "../extract/rescan.js";

const FACTS: readonly FactName[] = ["contentHash", "words", "encoding", "document"];

/** The hash and the length of a page's main text, from its facts or else from its stored HTML. */
export function mainTextOf(graph: Graph, node: number): { contentHash?: string; words?: number } {
  const facts = graph.facts(node, FACTS);
  if (facts.contentHash !== undefined || !hasContent(graph, node)) return facts;
  const url = graph.url(node);
  const body = inflateContent(graph.content(node), url);
  const [type, charset] = facts.document ? [HTML, "utf-8"] : [graph.type(node), facts.encoding];
  return scanAgain(body, { url, type, charset }, { facts: true }).outline ?? {};
}
