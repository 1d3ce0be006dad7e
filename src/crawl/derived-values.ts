import type { FactName } from "../core/facts.js";
import { finalNode } from "../core/graph.js";
import type { TreeGraph } from "../core/tree-graph.js";
import { modelOf } from "../model/index.js";
import { similarityHashOf } from "../model/sketch.js";
import type { DerivedValues } from "../store/writer.js";

const SKETCH: readonly FactName[] = ["sketch"];

/** Yields the values of the records that SQL cannot compute for the `nodes` view, for each node that has any. */
export function* derivedValues(graph: TreeGraph): Generator<DerivedValues> {
  const { ranks } = modelOf(graph);
  for (let node = 0; node < graph.size; node++) {
    const end = finalNode(graph, node);
    if (end >= 0) yield { place: node, finalId: graph.idOf(end) };
    if (!ranks || graph.state(node) !== "ok" || graph.external(node)) continue;
    yield {
      place: node,
      pageRank: ranks[node] || undefined,
      similarityHash: similarityHashOf(graph.facts(node, SKETCH).sketch),
    };
  }
}
