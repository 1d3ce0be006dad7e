import { createHash } from "node:crypto";
import type { PageSource } from "../../content/page-source.js";
import { contentOf, sizeOf } from "../../content/page-source.js";
import { inOrder } from "../../content/threads/in-order.js";
import type { Job } from "../../content/threads/job.js";
import type { Graph } from "../../core/graph.js";
import { StoredPages } from "../../model/content.js";
import { printableJson } from "../../util/text.js";
import type { FormatOptions } from "../options.js";

function lineOf(source: PageSource, changed: boolean | undefined): string {
  const [{ url, title, fields }, content] = [source, contentOf(source)];
  const markdown = content.markdown();
  const hash = createHash("sha256").update(markdown).digest("hex");
  const change = changed ? source.change : undefined;
  const metadata = content.metadata();
  return printableJson({ url, title, metadata, text: content.text(), markdown, hash, fields, change });
}

export const pagesJob: Job<boolean | undefined, PageSource, string[]> = {
  name: "pages",
  sizeOf,
  start: (changed) => (batch) => batch.map((source) => lineOf(source, changed)),
};

/** Yields a line of JSON for each page. */
export async function* pages(graph: Graph, options: FormatOptions): AsyncGenerator<string[]> {
  const { changed, contentSelector, threads } = options;
  const stored = new StoredPages(graph, contentSelector);
  yield* inOrder(pagesJob, changed, stored.sources(stored.select(changed)), threads);
  if (changed) yield graph.gone().map((url) => printableJson({ url, change: "gone" }));
}
