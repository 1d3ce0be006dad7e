import { type Graph, hasFacts, mountsOf } from "../core/graph.js";
import { LINK_COLUMNS, linksOfRecord } from "../model/columns.js";
import { type FlatColumn, flat, NodeTable } from "../model/records.js";
import { lastSegment } from "../url/address.js";
import { displayUrl, folderNames } from "../url/display.js";
import type { Cell } from "../util/csv.js";
import type { FormatOptions } from "./options.js";
import { xml } from "./text.js";

function nodeKeysOf(graph: Graph, table: NodeTable): FlatColumn[] {
  const names = folderNames(mountsOf(graph.info));
  const label = (url: string) => url && (displayUrl(lastSegment(url), names) || "/");
  return [
    { name: "label", type: "string", read: ({ node }) => label(graph.url(node)) },
    ...(["url", "title", "depth", "state", "status", "reason", "type", "orphan", "external"] as const).map(flat),
    // Gephi draws a node with the diameter of its attribute `size`, so the bytes of a page go by another name.
    ...table.trailing().map((column) => (column.name === "size" ? { ...column, name: "size_bytes" } : column)),
  ];
}

const datum = (name: string, value: Cell): string =>
  value === undefined ? "" : `<data key="${name}">${typeof value === "string" ? xml(value) : value}</data>`;

function key(name: string, type: string, owner: string): string {
  const content = type === "boolean" ? "<default>false</default>" : "";
  return `  <key id="${name}" for="${owner}" attr.name="${name}" attr.type="${type}">${content}</key>`;
}

export function* graphml(graph: Graph, options: FormatOptions): Generator<string> {
  const table = new NodeTable(graph, options);
  const nodeKeys = nodeKeysOf(graph, table);
  const linkKeys = hasFacts(graph.info) ? LINK_COLUMNS : [];
  yield '<?xml version="1.0" encoding="UTF-8"?>';
  yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">';
  yield key("name", "string", "graph");
  for (const { name, type } of nodeKeys) yield key(name, type, "node");
  yield key("tree", "boolean", "edge");
  for (const name of linkKeys) yield key(name, "string", "edge");
  yield '  <graph id="site" edgedefault="directed">';
  if (options.title) yield `    <data key="name">${xml(options.title)}</data>`;
  for (let node = 0; node < graph.size; node++) {
    const row = table.row(node);
    let data = "";
    for (const { name, read } of nodeKeys) data += datum(name, read(row));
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
