import type { PageFacts } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { inboundCounts } from "../graph/nodes.js";
import { printable } from "../util/text.js";
import { memo } from "./memo.js";
import type { FormatOptions } from "./options.js";
import { selectedNodes } from "./selection.js";

/** A spreadsheet evaluates a cell that starts with one of these, even in quotes. A leading `'` makes it text. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;

export type Cell = string | number | boolean | null | undefined;

function cell(value: Cell): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = printable(FORMULA.test(value) ? `'${value}` : value);
  // A semicolon needs quotes too, because spreadsheets in many locales split on it.
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const csvRow = (values: readonly Cell[]): string => values.map(cell).join(",");

const NO_FACTS: PageFacts = {};
const COLUMNS = "url title depth state status reason type parent links_in links_out".split(" ");

function* nodeRows(graph: Graph, options: FormatOptions): Generator<string> {
  const fieldNames = Object.keys(graph.info.options.extract ?? {});
  // Most readers of CSV would silently drop one of two columns with the same name.
  const fieldColumns = fieldNames.map((name) => (COLUMNS.includes(name) ? `field:${name}` : name));
  yield csvRow([...COLUMNS, ...fieldColumns]);
  const inbound = inboundCounts(graph);
  for (const node of selectedNodes(graph, options)) {
    const { title, fields } = graph.state(node) === "ok" ? graph.facts(node) : NO_FACTS;
    const values: Record<string, string | null> | undefined = fields && JSON.parse(fields);
    const parent = graph.parent(node);
    const row = [
      graph.url(node),
      title,
      graph.depth(node),
      graph.state(node),
      graph.status(node),
      graph.reason(node),
      graph.type(node),
      parent < 0 ? undefined : graph.url(parent),
      inbound[node],
      graph.linkCount(node),
      ...fieldNames.map((name) => values?.[name] ?? undefined),
    ];
    yield csvRow(row);
  }
}

function* linkRows(graph: Graph, options: FormatOptions): Generator<string> {
  yield "source,target,state,status";
  const target = memo((node) => `${cell(graph.url(node))},${graph.state(node)},${graph.status(node) ?? ""}`);
  for (const node of selectedNodes(graph, options)) {
    if (graph.linkCount(node) === 0) continue;
    const source = cell(graph.url(node));
    for (const to of graph.links(node)) yield `${source},${target(to)}`;
  }
}

export function csv(graph: Graph, options: FormatOptions): Iterable<string> {
  return options.edges ? linkRows(graph, options) : nodeRows(graph, options);
}
