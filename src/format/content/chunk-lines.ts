import { hash as digest } from "node:crypto";
import { chunksOf } from "../../content/chunks.js";
import { contentOf, htmlOf, type PageSource, sizeOf } from "../../content/page-source.js";
import { isDocsify, PageSections, sectionUrl } from "../../content/sections.js";
import { inOrder } from "../../content/threads/in-order.js";
import type { Job } from "../../content/threads/job.js";
import type { Graph } from "../../core/graph.js";
import { earlierVersions, StoredPages } from "../../model/content.js";
import { OPTIONS } from "../../options/table.js";
import { printable, printableJson } from "../../util/text.js";
import type { FormatOptions } from "../options.js";

interface Settings {
  readonly size: number;
  readonly isRendered: boolean;
  readonly changed: boolean | undefined;
}

/** A page as it is and as it was. A page that is gone, and whose earlier text is not known, has neither. */
interface Versions {
  readonly url: string;
  readonly now?: PageSource;
  readonly before?: PageSource;
}

/** A chunk's record as JSON, without its hash. */
interface ChunkRecord {
  readonly url: string;
  readonly json: string;
}

/** Returns the chunks of a page by their hashes. A hash covers the whole record, and no two records share one. */
function recordsOf(source: PageSource | undefined, { size, isRendered }: Settings): Map<string, ChunkRecord> {
  const records = new Map<string, ChunkRecord>();
  if (!source) return records;
  const html = htmlOf(source);
  const inDocsify = isRendered && isDocsify(html);
  const repeats = new Map<string, number>();
  const hashOf = (text: string): string => digest("sha256", text);
  for (const { section, markdown } of chunksOf(new PageSections(contentOf(source, html), false).all, size)) {
    const url = sectionUrl(source.url, section.anchor, inDocsify);
    const json = JSON.stringify({ url, title: source.title, headings: section.headings, markdown });
    const first = hashOf(json);
    const count = repeats.get(first) ?? 0;
    repeats.set(first, count + 1);
    records.set(count === 0 ? first : hashOf(json + count), { url, json });
  }
  return records;
}

function* difference(versions: Versions, settings: Settings): Generator<string> {
  if (!versions.now && !versions.before) yield printableJson({ url: versions.url, change: "gone" });
  const [now, before] = [recordsOf(versions.now, settings), recordsOf(versions.before, settings)];
  for (const [hash, { url }] of before) if (!now.has(hash)) yield printableJson({ url, hash, change: "gone" });
  const change = settings.changed ? ',"change":"new"' : "";
  for (const [hash, { json }] of now)
    if (!before.has(hash)) yield `${printable(json).slice(0, -1)},"hash":"${hash}"${change}}`;
}

export const chunksJob: Job<Settings, Versions, string[]> = {
  name: "chunks",
  sizeOf: ({ now, before }) => (now ? sizeOf(now) : 0) + (before ? sizeOf(before) : 0),
  start: (settings) => (batch) => batch.flatMap((versions) => [...difference(versions, settings)]),
};

function* versionsOf(graph: Graph, { changed, contentSelector }: FormatOptions): Generator<Versions> {
  const stored = new StoredPages(graph, contentSelector);
  const earlier = new StoredPages(graph, contentSelector, changed ? earlierVersions(graph) : []);
  const earlierPages = new Map(earlier.select().map((page) => [earlier.url(page), page]));
  const earlierSource = (old: number | undefined) => (old === undefined ? old : earlier.sourceOf(earlier.version(old)));
  // A refresh by an older release kept no earlier pages.
  for (const page of stored.select(changed && earlier.length === 0)) {
    const url = stored.url(page);
    const old = earlierPages.get(url);
    earlierPages.delete(url);
    if (old === undefined || stored.signatureOf(page) !== earlier.signatureOf(old))
      yield { url, now: stored.sourceOf(stored.version(page)), before: earlierSource(old) };
  }
  for (const url of changed ? graph.gone() : []) yield { url, before: earlierSource(earlierPages.get(url)) };
}

/** Yields a line of JSON for each chunk. With `changed`, it yields what differs from the chunks before the refresh. */
export function chunkLines(graph: Graph, options: FormatOptions): AsyncGenerator<string[]> {
  const { changed, threads, chunkSize: size = OPTIONS.chunkSize.default } = options;
  const settings = { size, changed, isRendered: graph.info.options.render === true };
  return inOrder(chunksJob, settings, versionsOf(graph, options), threads);
}
