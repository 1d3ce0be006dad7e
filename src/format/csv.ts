import { type Graph, hasFacts } from "../core/graph.js";
import { inboundCounts } from "../model/nodes.js";
import { factsOfRecord, linksOfRecord, recordExtras } from "../model/records.js";
import { cell, csvRow } from "../util/csv.js";
import { factColumns, LINK_COLUMNS } from "./fact-columns.js";
import { memo } from "./memo.js";
import type { FormatOptions } from "./options.js";
import { selectedNodes } from "./selection.js";

/** Excel reads a file without a byte order mark in the system's legacy encoding. */
export function* withBom(rows: Iterable<string>, { bom }: FormatOptions): Generator<string> {
  let prefix = bom ? "\ufeff" : "";
  for (const row of rows) {
    yield prefix + row;
    prefix = "";
  }
}

const COLUMNS = "url title depth state status reason type parent links_in links_out".split(" ");

function* nodeRows(graph: Graph, options: FormatOptions): Generator<string> {
  const fieldNames = Object.keys(graph.info.options.extract ?? {});
  // Most readers of CSV would silently drop one of two columns with the same name.
  const fieldColumns = fieldNames.map((name) => (COLUMNS.includes(name) ? `field:${name}` : name));
  const columns = factColumns(graph, options);
  const factNames = columns.map(({ name }) => (fieldNames.includes(name) ? `fact:${name}` : name));
  yield csvRow([...COLUMNS, ...fieldColumns, ...factNames]);
  const extras = recordExtras(graph, options);
  const inbound = inboundCounts(graph);
  for (const node of selectedNodes(graph, options)) {
    const facts = factsOfRecord(graph, node, extras);
    const parent = graph.parent(node);
    const row = [
      graph.url(node),
      facts.title,
      graph.depth(node),
      graph.state(node),
      graph.status(node),
      graph.reason(node),
      graph.type(node),
      parent < 0 ? undefined : graph.url(parent),
      inbound[node],
      graph.linkCount(node),
      ...fieldNames.map((name) => facts.fields?.[name]),
      ...columns.map(({ read }) => read(facts)),
    ];
    yield csvRow(row);
  }
}

function* linkRows(graph: Graph, options: FormatOptions): Generator<string> {
  const columns = hasFacts(graph.info) ? LINK_COLUMNS : [];
  yield csvRow(["source", "target", "state", "status", ...columns]);
  const target = memo((node) => `${cell(graph.url(node))},${graph.state(node)},${graph.status(node) ?? ""}`);
  for (const node of selectedNodes(graph, options)) {
    if (graph.linkCount(node) === 0) continue;
    const source = cell(graph.url(node));
    const linkFacts = linksOfRecord(graph, node);
    const links = graph.links(node);
    for (let at = 0; at < links.length; at++) {
      let row = `${source},${target(links[at])}`;
      for (const name of columns) row += `,${cell(linkFacts?.[at]?.[name])}`;
      yield row;
    }
  }
}

export function csv(graph: Graph, options: FormatOptions): Iterable<string> {
  return withBom(options.edges ? linkRows(graph, options) : nodeRows(graph, options), options);
}
