import type { Graph } from "../core/graph.js";
import type { ColumnName, Row } from "../model/columns.js";
import { NodeTable } from "../model/records.js";
import { printableJson } from "../util/text.js";
import { memo } from "./memo.js";
import type { FormatOptions } from "./options.js";
import { itemsAsJsonl } from "./rows.js";
import { selectedNodes } from "./selection.js";

const PLAIN = /^[ !#-[\]-~]*$/;

/** Most texts need no escapes, and testing for that is faster than serializing them. */
function json(value: unknown): string | undefined {
  if (typeof value === "string" && PLAIN.test(value)) return `"${value}"`;
  return value === undefined ? value : typeof value === "number" ? `${value}` : printableJson(value);
}

/** Each line equals the JSON of a record. It is built column by column, so that a much-linked URL is quoted only once. */
export function* jsonl(graph: Graph, options: FormatOptions): Generator<string> {
  if (graph.info.options.each) return yield* itemsAsJsonl(graph, options);
  const url = memo((node) => json(graph.url(node)) as string);
  const withUrls: Partial<Record<ColumnName, (row: Row) => string>> = {
    url: ({ node }) => url(node),
    parent: ({ node }) => (graph.parent(node) < 0 ? "null" : url(graph.parent(node))),
    links({ node }) {
      const links = graph.links(node);
      const targets = new Array<string>(links.length);
      for (let at = 0; at < links.length; at++) targets[at] = url(links[at]);
      return `[${targets.join(",")}]`;
    },
  };
  const table = new NodeTable(graph, options);
  const members = table.columns.map(([name, { read }], at) => ({
    key: `${at === 0 ? "{" : ","}"${name}":`,
    write: withUrls[name] ?? ((row: Row) => json(read(row))),
  }));
  for (const node of selectedNodes(graph, options)) {
    const row = table.row(node);
    let line = "";
    for (const { key, write } of members) {
      const text = write(row);
      if (text !== undefined) line += key + text;
    }
    yield `${line}}`;
  }
}
