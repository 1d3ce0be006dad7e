import type { Reportable } from "../check/reportable.js";
import type { Graph } from "../core/graph.js";
import type { FactSource } from "../explorer/facts.js";
import { factsOfRecord, recordExtras } from "../model/records.js";
import { factColumns } from "./fact-columns.js";
import type { FormatOptions } from "./options.js";

/** Writes the explorer page. Its module is loaded on demand, because it needs zlib and crypto. */
export async function* html(graph: Graph, options: FormatOptions, report?: () => Reportable): AsyncGenerator<string> {
  const { explorerPage } = await import("../explorer/index.js");
  yield* explorerPage(graph, { title: options.title, report: report?.(), facts: factSource(graph, options) });
}

/** The explorer has the facts of `csv`, and the fields of `--extract`. */
function factSource(graph: Graph, options: FormatOptions): FactSource {
  const columns = factColumns(graph, options);
  const fields = Object.keys(graph.info.options.extract ?? {});
  const extras = recordExtras(graph, options);
  return {
    names: [...columns.map(({ name }) => name), ...fields.map((name) => `field:${name}`)],
    valuesOf(node) {
      const facts = factsOfRecord(graph, node, extras);
      return [...columns.map(({ read }) => read(facts)), ...fields.map((name) => facts.fields?.[name])];
    },
  };
}
