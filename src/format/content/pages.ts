import { createHash } from "node:crypto";
import type { Graph } from "../../core/graph.js";
import { StoredPages } from "../../model/content.js";
import { printableJson } from "../../util/text.js";
import type { FormatOptions } from "../options.js";
import { documents } from "./documents.js";

/** Yields a line of JSON for each page. */
export function* pages(graph: Graph, options: FormatOptions): Generator<string> {
  const stored = new StoredPages(graph, options.contentSelector);
  for (const page of documents(stored, stored.select(options.changed))) {
    const { url, title, fields } = page;
    const markdown = page.markdown();
    const hash = createHash("sha256").update(markdown).digest("hex");
    const change = options.changed ? page.change : undefined;
    yield printableJson({ url, title, metadata: page.metadata(), text: page.text(), markdown, hash, fields, change });
  }
  if (options.changed) for (const url of graph.gone()) yield printableJson({ url, change: "gone" });
}
