import type { Report } from "../check/report.js";
import type { Graph } from "../core/graph.js";
import type { FormatOptions } from "./options.js";

/** The explorer page. Loaded on demand, as it needs zlib and crypto. */
export async function* html(graph: Graph, options: FormatOptions, report?: Report): AsyncGenerator<string> {
  const { explorerPage } = await import("../explorer/index.js");
  yield* explorerPage(graph, options.title, undefined, report);
}
