// With `--each`, the formats `csv` and `jsonl` have a line for each item.
import type { Graph } from "../core/graph.js";
import { columnOfField, fieldSpecs, type ItemRow } from "../core/rows.js";
import { fieldCell } from "../model/records.js";
import { siteRows } from "../model/rows.js";
import { csvRow } from "../util/csv.js";
import { printableJson } from "../util/text.js";
import type { FormatOptions } from "./options.js";
import { selectedNodes } from "./selection.js";

function* selectedRows(graph: Graph, options: FormatOptions): Generator<ItemRow> {
  const selected = options.changed ? new Set(selectedNodes(graph, options)) : undefined;
  for (const [node, row] of siteRows(graph, options.keepRepeats)) if (!selected || selected.has(node)) yield row;
}

export function* itemsAsCsv(graph: Graph, options: FormatOptions): Generator<string> {
  const columns = ["url", ...fieldSpecs(graph.info.options.extract).map(({ name }) => columnOfField(name))];
  yield csvRow(columns);
  for (const row of selectedRows(graph, options)) yield csvRow(columns.map((name) => fieldCell(row[name])));
}

export function* itemsAsJsonl(graph: Graph, options: FormatOptions): Generator<string> {
  for (const row of selectedRows(graph, options)) yield printableJson(row);
}
