import { type Graph, isVisited } from "../core/graph.js";
import { printable } from "../util/text.js";

export function* list(graph: Graph): Generator<string> {
  for (let node = 0; node < graph.size; node++) {
    if (isVisited(graph, node)) yield printable(graph.url(node));
  }
}
