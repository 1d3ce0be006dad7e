import type { Graph } from "../core/graph.js";
import { inboundCounts } from "../graph/nodes.js";
import { printable } from "../util/text.js";
import { memo } from "./memo.js";
import type { FormatOptions } from "./options.js";

/** A spreadsheet evaluates a cell that starts with one of these, even in quotes. A leading `'` makes it text. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;

function cell(value: string | number | undefined): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = printable(FORMULA.test(value) ? `'${value}` : value);
  // A semicolon needs quotes too, because spreadsheets in many locales split on it.
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function* nodeRows(graph: Graph): Generator<string> {
  yield "url,title,depth,state,status,reason,type,parent,links_in,links_out";
  const inbound = inboundCounts(graph);
  for (let node = 0; node < graph.size; node++) {
    const parent = graph.parent(node);
    const row = [
      graph.url(node),
      graph.state(node) === "ok" ? graph.facts(node).title : undefined,
      graph.depth(node),
      graph.state(node),
      graph.status(node),
      graph.reason(node),
      graph.type(node),
      parent < 0 ? undefined : graph.url(parent),
      inbound[node],
      graph.linkCount(node),
    ];
    yield row.map(cell).join(",");
  }
}

function* linkRows(graph: Graph): Generator<string> {
  yield "source,target,state,status";
  const target = memo((node) => `${cell(graph.url(node))},${graph.state(node)},${graph.status(node) ?? ""}`);
  for (let node = 0; node < graph.size; node++) {
    if (graph.linkCount(node) === 0) continue;
    const source = cell(graph.url(node));
    for (const to of graph.links(node)) yield `${source},${target(to)}`;
  }
}

export function csv(graph: Graph, options: FormatOptions): Iterable<string> {
  return options.edges ? linkRows(graph) : nodeRows(graph);
}
