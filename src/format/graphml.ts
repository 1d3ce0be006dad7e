import type { Graph } from "../core/graph.js";
import { decoded, lastSegment } from "../graph/address.js";
import type { FormatOptions } from "./options.js";
import { xml } from "./text.js";

type Value = string | number | boolean | undefined;
type Key = readonly [name: string, type: "string" | "int" | "boolean", read: (graph: Graph, node: number) => Value];

const NODE_KEYS: readonly Key[] = [
  ["label", "string", (graph, node) => decoded(lastSegment(graph.url(node)))],
  ["url", "string", (graph, node) => graph.url(node)],
  ["title", "string", (graph, node) => (graph.state(node) === "ok" ? graph.facts(node).title : undefined)],
  ["depth", "int", (graph, node) => graph.depth(node)],
  ["state", "string", (graph, node) => graph.state(node)],
  ["status", "int", (graph, node) => graph.status(node)],
  ["reason", "string", (graph, node) => graph.reason(node)],
  ["type", "string", (graph, node) => graph.type(node)],
  ["orphan", "boolean", (graph, node) => graph.orphan(node) || undefined],
  ["external", "boolean", (graph, node) => graph.external(node) || undefined],
];

function key(name: string, type: string, owner: string): string {
  const content = type === "boolean" ? "<default>false</default>" : "";
  return `  <key id="${name}" for="${owner}" attr.name="${name}" attr.type="${type}">${content}</key>`;
}

export function* graphml(graph: Graph, options: FormatOptions): Generator<string> {
  yield '<?xml version="1.0" encoding="UTF-8"?>';
  yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">';
  yield key("name", "string", "graph");
  for (const [name, type] of NODE_KEYS) yield key(name, type, "node");
  yield key("tree", "boolean", "edge");
  yield '  <graph id="site" edgedefault="directed">';
  if (options.title) yield `    <data key="name">${xml(options.title)}</data>`;
  for (let node = 0; node < graph.size; node++) {
    let data = "";
    for (const [name, , read] of NODE_KEYS) {
      const value = read(graph, node);
      if (value !== undefined) data += `<data key="${name}">${typeof value === "string" ? xml(value) : value}</data>`;
    }
    yield `    <node id="n${node}">${data}</node>`;
  }
  for (let node = 0; node < graph.size; node++) {
    if (graph.linkCount(node) === 0) continue;
    const start = `    <edge source="n${node}" target="n`;
    for (const to of graph.links(node)) {
      yield graph.parent(to) === node ? `${start}${to}"><data key="tree">true</data></edge>` : `${start}${to}"/>`;
    }
  }
  yield "  </graph>";
  yield "</graphml>";
}
