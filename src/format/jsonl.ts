import type { Graph } from "../core/graph.js";
import { factsOfRecord, linksOfRecord, recordExtras } from "../model/records.js";
import { printable, printableJson } from "../util/text.js";
import { memo } from "./memo.js";
import type { FormatOptions } from "./options.js";
import { selectedNodes } from "./selection.js";

const PLAIN = /^[ !#-[\]-~]*$/;

/** Most URLs need no escapes, and testing for that is faster than serializing them. */
function quote(text: string): string {
  return PLAIN.test(text) ? `"${text}"` : printableJson(text);
}

/** Each line equals the JSON of `recordOf`. It is built by hand, so that a much-linked URL is quoted only once. */
export function* jsonl(graph: Graph, options: FormatOptions): Generator<string> {
  const url = memo((node) => quote(graph.url(node)));
  const extras = recordExtras(graph, options);
  for (const node of selectedNodes(graph, options)) {
    const parent = graph.parent(node);
    const status = graph.status(node);
    const reason = graph.reason(node);
    const type = graph.type(node);
    let line = `{"url":${url(node)},"parent":${parent < 0 ? "null" : url(parent)}`;
    line += `,"depth":${graph.depth(node)},"state":"${graph.state(node)}"`;
    if (status !== undefined) line += `,"status":${status}`;
    if (reason !== undefined) line += `,"reason":"${reason}"`;
    if (type !== undefined) line += `,"type":${quote(type)}`;
    if (graph.orphan(node)) line += ',"orphan":true';
    if (graph.external(node)) line += ',"external":true';
    const links = graph.links(node);
    const targets = new Array<string>(links.length);
    for (let at = 0; at < links.length; at++) targets[at] = url(links[at]);
    line += `,"links":[${targets.join(",")}]`;
    const facts = JSON.stringify(factsOfRecord(graph, node, extras));
    if (facts !== "{}") line += `,${printable(facts.slice(1, -1))}`;
    const linkFacts = linksOfRecord(graph, node);
    yield linkFacts ? `${line},"linkFacts":${printableJson(linkFacts)}}` : `${line}}`;
  }
}
