import { type Graph, hasFacts } from "../core/graph.js";
import type { RecordFacts } from "../model/record-facts.js";
import { factsOfRecord, linksOfRecord, recordExtras } from "../model/records.js";
import { decoded, lastSegment } from "../url/address.js";
import { type FactColumn, factColumns, LINK_COLUMNS } from "./fact-columns.js";
import type { FormatOptions } from "./options.js";
import { xml } from "./text.js";

type Value = string | number | boolean | undefined;
type Key = readonly [name: string, type: string, read: (graph: Graph, node: number, facts: RecordFacts) => Value];

const NODE_KEYS: readonly Key[] = [
  ["label", "string", (graph, node) => decoded(lastSegment(graph.url(node)))],
  ["url", "string", (graph, node) => graph.url(node)],
  ["title", "string", (_graph, _node, facts) => facts.title],
  ["depth", "int", (graph, node) => graph.depth(node)],
  ["state", "string", (graph, node) => graph.state(node)],
  ["status", "int", (graph, node) => graph.status(node)],
  ["reason", "string", (graph, node) => graph.reason(node)],
  ["type", "string", (graph, node) => graph.type(node)],
  ["orphan", "boolean", (graph, node) => graph.orphan(node) || undefined],
  ["external", "boolean", (graph, node) => graph.external(node) || undefined],
];

/** Gephi draws a node with the diameter of its attribute `size`, so the bytes of a page go by another name. */
function keyOfFact({ name, type, read }: FactColumn): Key {
  return [name === "size" ? "size_bytes" : name, type, (_graph, _node, facts) => read(facts)];
}

function datum(name: string, value: Value): string {
  return value === undefined ? "" : `<data key="${name}">${typeof value === "string" ? xml(value) : value}</data>`;
}

function key(name: string, type: string, owner: string): string {
  const content = type === "boolean" ? "<default>false</default>" : "";
  return `  <key id="${name}" for="${owner}" attr.name="${name}" attr.type="${type}">${content}</key>`;
}

export function* graphml(graph: Graph, options: FormatOptions): Generator<string> {
  const nodeKeys = [...NODE_KEYS, ...factColumns(graph, options).map(keyOfFact)];
  const linkKeys = hasFacts(graph.info) ? LINK_COLUMNS : [];
  const extras = recordExtras(graph, options);
  yield '<?xml version="1.0" encoding="UTF-8"?>';
  yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">';
  yield key("name", "string", "graph");
  for (const [name, type] of nodeKeys) yield key(name, type, "node");
  yield key("tree", "boolean", "edge");
  for (const name of linkKeys) yield key(name, "string", "edge");
  yield '  <graph id="site" edgedefault="directed">';
  if (options.title) yield `    <data key="name">${xml(options.title)}</data>`;
  for (let node = 0; node < graph.size; node++) {
    const facts = factsOfRecord(graph, node, extras);
    let data = "";
    for (const [name, , read] of nodeKeys) data += datum(name, read(graph, node, facts));
    yield `    <node id="n${node}">${data}</node>`;
  }
  for (let node = 0; node < graph.size; node++) {
    if (graph.linkCount(node) === 0) continue;
    const start = `    <edge source="n${node}" target="n`;
    const linkFacts = linksOfRecord(graph, node);
    const links = graph.links(node);
    for (let at = 0; at < links.length; at++) {
      let data = graph.parent(links[at]) === node ? datum("tree", true) : "";
      for (const name of linkKeys) data += datum(name, linkFacts?.[at]?.[name] || undefined);
      yield data ? `${start}${links[at]}">${data}</edge>` : `${start}${links[at]}"/>`;
    }
  }
  yield "  </graph>";
  yield "</graphml>";
}
