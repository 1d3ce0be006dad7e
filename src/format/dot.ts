import type { Graph } from "../core/graph.js";
import { printable } from "../core/text.js";
import { decoded, lastSegment } from "../graph/address.js";
import type { FormatOptions } from "./options.js";

function quote(text: string): string {
  return `"${printable(text).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;")}"`;
}

export function* dot(graph: Graph, options: FormatOptions): Generator<string> {
  const ids: string[] = [];
  const taken = new Set<string>();
  yield `digraph ${quote(options.title ?? "site")} {`;
  for (let node = 0; node < graph.size; node++) {
    const label = decoded(lastSegment(graph.url(node)));
    let id = label.replace(/[^\p{L}\p{N}]/gu, "_");
    while (taken.has(id)) id += `_${node}`;
    taken.add(id);
    ids.push(quote(id));
    yield `  ${ids[node]} [label=${quote(label)}];`;
  }
  for (let node = 0; node < graph.size; node++) {
    for (const target of graph.links(node)) yield `  ${ids[node]} -> ${ids[target]};`;
  }
  yield "}";
}
