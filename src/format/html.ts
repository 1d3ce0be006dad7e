import type { CheckReport } from "../check/report.js";
import type { Graph } from "../core/graph.js";
import type { FormatOptions } from "./options.js";

/** Writes the explorer page. Its module is loaded on demand, because it needs zlib and crypto. */
export async function* html(graph: Graph, options: FormatOptions, report?: CheckReport): AsyncGenerator<string> {
  const { explorerPage } = await import("../explorer/index.js");
  yield* explorerPage(graph, options.title, undefined, report);
}
