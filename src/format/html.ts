import type { Graph } from "../core/graph.js";
import type { Report } from "../findings/report.js";
import type { FormatOptions } from "./options.js";

/** Writes the explorer page. Its module is loaded on demand, because it needs zlib and crypto. */
export async function* html(graph: Graph, options: FormatOptions, report?: Report): AsyncGenerator<string> {
  const { explorerPage } = await import("../explorer/index.js");
  yield* explorerPage(graph, { title: options.title, report, responseTime: options.responseTime });
}
