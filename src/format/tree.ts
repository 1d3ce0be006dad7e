import type { Graph } from "../core/graph.js";
import { count, printable } from "../core/text.js";
import { originOf, relativeTo } from "../graph/address.js";
import { linkTree } from "../graph/tree.js";
import type { FormatOptions } from "./options.js";

const MOST_INDENTS = 40;

export function* tree(graph: Graph, options: FormatOptions): Generator<string> {
  const { parent, nextSibling } = linkTree(graph);
  const levels = new Int32Array(graph.size);
  const indents = [""];
  let origin = "";
  let links = 0;
  for (const node of linkTree(graph).preorder()) {
    const level = parent[node] < 0 ? 0 : levels[parent[node]] + 1;
    levels[node] = level;
    const url = graph.url(node);
    const last = nextSibling[node] < 0;
    if (level === 0) origin = originOf(url);
    else if (level < MOST_INDENTS) indents[level] = indents[level - 1] + (last ? "    " : "│   ");
    let line = level === 0 ? "" : indents[Math.min(level, MOST_INDENTS) - 1] + (last ? "└── " : "├── ");
    if (level > MOST_INDENTS) line += `[level ${level}] `;
    const state = graph.state(node);
    const held = graph.linkCount(node);
    const note = state === "ok" ? count(held, "link") : `${state} ${graph.status(node) ?? graph.reason(node) ?? ""}`;
    line += `${printable(level === 0 ? url : relativeTo(origin, url))}  (${note.trim()})`;
    if (options.links && held > 0) {
      line += ` -> ${Array.from(graph.links(node), (to) => printable(relativeTo(origin, graph.url(to)))).join(", ")}`;
    }
    links += held;
    yield line;
  }
  yield `${count(graph.size, "node")}, ${count(links, "link")}`;
}
