import { createHash } from "node:crypto";
import type { Graph } from "../../core/graph.js";
import { printableJson } from "../../util/text.js";
import type { FormatOptions } from "../options.js";
import { documents, selectedPages } from "./documents.js";

/** Yields a line of JSON for each page. */
export function* pages(graph: Graph, options: FormatOptions): Generator<string> {
  for (const page of documents(graph, options, selectedPages(graph, options))) {
    const { url, title, fields } = page;
    const markdown = page.markdown();
    const hash = createHash("sha256").update(markdown).digest("hex");
    const change = options.changed ? page.change : undefined;
    yield printableJson({ url, title, text: page.text(), markdown, hash, fields, change });
  }
  if (options.changed) for (const url of graph.gone()) yield printableJson({ url, change: "gone" });
}
