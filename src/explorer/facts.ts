import type { Graph } from "../core/graph.js";
import { NodeTable, type TableOptions } from "../model/records.js";
import { printable } from "../util/text.js";
import { type CsvColumn, type FactValue, SAME_AS_TITLE, SAME_AS_URL } from "./data.js";
import { BATCH_SIZE, type Blocks, clip, type Pieces } from "./texts.js";

const SHORT_TEXT = 200;

/**
 * The cells of `--format csv`, unescaped and whole, so that a download equals that file. Only when the long texts have
 * used up their `room`, in characters, are further ones clipped.
 */
export function* factBlocks(
  graph: Graph,
  nodes: Int32Array,
  titleOf: (node: number) => string,
  room: number,
  options: TableOptions,
): Blocks {
  const table = new NodeTable(graph, options);
  const columns = table.csvColumns();
  const described = columns.map(({ name, id = name, label, type }, index): CsvColumn => {
    const heading = printable(label ?? id[0].toUpperCase() + id.slice(1).replaceAll("_", " "));
    return { name, id: printable(id), label: heading, index, type, isUsed: false, isClipped: false };
  });
  function line(node: number): string {
    const row = table.row(node);
    const [url, title] = [printable(graph.url(node)), printable(titleOf(node))];
    const values = columns.map(({ read }, index): FactValue => {
      const value = read(row) ?? null;
      described[index].isUsed ||= value !== null;
      if (typeof value !== "string") return value;
      if (value === url || value === title) return value === url ? SAME_AS_URL : SAME_AS_TITLE;
      if (value.length > SHORT_TEXT) room -= value.length;
      if (value.length <= SHORT_TEXT || room >= 0) return value;
      described[index].isClipped = true;
      return clip(value, SHORT_TEXT);
    });
    return `${JSON.stringify(values)}\n`;
  }
  function* lines(): Pieces {
    for (let from = 0; from < nodes.length; from += BATCH_SIZE) {
      yield Array.from(nodes.subarray(from, from + BATCH_SIZE), line).join("");
    }
  }
  yield ["facts", lines()];
  yield ["factNames", [JSON.stringify(described)]];
}
