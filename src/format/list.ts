import { type Graph, isVisited } from "../core/graph.js";
import { printable } from "../util/text.js";
import type { FormatOptions } from "./options.js";
import { selectedNodes } from "./selection.js";

export function* list(graph: Graph, options: FormatOptions): Generator<string> {
  for (const node of selectedNodes(graph, options)) {
    if (isVisited(graph, node)) yield printable(graph.url(node));
  }
}
