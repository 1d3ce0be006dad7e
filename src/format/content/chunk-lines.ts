import { createHash } from "node:crypto";
import { chunksOf } from "../../content/chunks.js";
import { isDocsify, PageSections, sectionUrl } from "../../content/sections.js";
import type { Graph } from "../../core/graph.js";
import { earlierVersions, htmlOf, StoredPages } from "../../model/content.js";
import { OPTIONS } from "../../options/table.js";
import { printableJson } from "../../util/text.js";
import type { FormatOptions } from "../options.js";

/** Returns the chunks of a page by their hashes. A hash covers the whole record, and no two records share one. */
function recordsOf(
  stored: StoredPages,
  page: number | undefined,
  size: number,
  isRendered: boolean,
): Map<string, { url: string }> {
  const records = new Map<string, { url: string }>();
  if (page === undefined) return records;
  const version = stored.version(page);
  const inDocsify = isRendered && isDocsify(htmlOf(version).html);
  const repeats = new Map<string, number>();
  for (const { section, markdown } of chunksOf(new PageSections(stored.contentOf(version), false).all, size)) {
    const url = sectionUrl(version.url, section.anchor, inDocsify);
    const record = { url, title: version.facts.title ?? "", headings: section.headings, markdown };
    const json = JSON.stringify(record);
    const count = repeats.get(json) ?? 0;
    repeats.set(json, count + 1);
    const hash = createHash("sha256").update(json + (count || ""));
    records.set(hash.digest("hex"), record);
  }
  return records;
}

/** Yields a line of JSON for each chunk. With `changed`, it yields what differs from the chunks before the refresh. */
export function* chunkLines(graph: Graph, options: FormatOptions): Generator<string> {
  const { changed, contentSelector, chunkSize = OPTIONS.chunkSize.default } = options;
  const isRendered = graph.info.options.render === true;
  const stored = new StoredPages(graph, contentSelector);
  const earlier = new StoredPages(graph, contentSelector, changed ? earlierVersions(graph) : []);
  const earlierPages = new Map(earlier.select().map((page) => [earlier.url(page), page]));
  function* difference(page: number | undefined, old: number | undefined): Generator<string> {
    const [now, then] = [
      recordsOf(stored, page, chunkSize, isRendered),
      recordsOf(earlier, old, chunkSize, isRendered),
    ];
    for (const [hash, { url }] of then) if (!now.has(hash)) yield printableJson({ url, hash, change: "gone" });
    for (const [hash, record] of now) {
      if (!then.has(hash)) yield printableJson({ ...record, hash, change: changed ? "new" : undefined });
    }
  }
  // A refresh by an older release kept no earlier pages.
  for (const page of stored.select(changed && earlier.length === 0)) {
    const old = earlierPages.get(stored.url(page));
    earlierPages.delete(stored.url(page));
    if (old === undefined || stored.sourceOf(page) !== earlier.sourceOf(old)) yield* difference(page, old);
  }
  for (const url of changed ? graph.gone() : []) {
    if (earlierPages.has(url)) yield* difference(undefined, earlierPages.get(url));
    else yield printableJson({ url, change: "gone" });
  }
}
