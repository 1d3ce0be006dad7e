import { type Graph, hasFacts } from "../core/graph.js";
import { LINK_COLUMNS, linksOfRecord } from "../model/columns.js";
import { NodeTable } from "../model/records.js";
import { cell, csvRow } from "../util/csv.js";
import { memo } from "./memo.js";
import type { FormatOptions } from "./options.js";
import { itemsAsCsv } from "./rows.js";
import { selectedNodes } from "./selection.js";

/** Excel reads a file without a byte order mark in the system's legacy encoding. */
export function* withBom(rows: Iterable<string>, { bom }: FormatOptions): Generator<string> {
  let prefix = bom ? "\ufeff" : "";
  for (const row of rows) {
    yield prefix + row;
    prefix = "";
  }
}

function* nodeRows(graph: Graph, options: FormatOptions): Generator<string> {
  const table = new NodeTable(graph, options);
  const columns = table.csvColumns();
  yield csvRow(columns.map(({ name }) => name));
  for (const node of selectedNodes(graph, options)) {
    const row = table.row(node);
    yield columns.map(({ read }) => cell(read(row))).join(",");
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
  const rows = options.edges ? linkRows : graph.info.options.each ? itemsAsCsv : nodeRows;
  return withBom(rows(graph, options), options);
}
