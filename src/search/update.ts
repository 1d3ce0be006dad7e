// Writes the inverted index. Passages are numbered, and a page has the number of its first.

import { crc32 } from "node:zlib";
import { inOrder } from "../content/threads/in-order.js";
import type { Graph } from "../core/graph.js";
import { StoredPages } from "../model/content.js";
import { modelOf } from "../model/index.js";
import { type Database, firstValue } from "../store/sqlite.js";
import { indexJob } from "./passages.js";
import { PostingsWriter } from "./postings.js";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS derived.pages(id INTEGER PRIMARY KEY, url, title, version, weight, lengths);
  CREATE TABLE IF NOT EXISTS derived.summary(checksum, pages, lengths);
  CREATE TABLE IF NOT EXISTS derived.passages(id INTEGER PRIMARY KEY, heading, anchor, text);
  CREATE TABLE IF NOT EXISTS derived.postings(bucket, first, checksum, list);
  CREATE INDEX IF NOT EXISTS derived.buckets ON postings(bucket)`;

/** A driver may cut a string at a NUL. */
const storable = (text: string): string => text.replaceAll("\0", " ");

/**
 * Brings an index, which may be empty, up to date by reading only the pages that are new or changed. The postings of
 * the old versions stay, and readers pass over them. Once they are the majority, the index starts afresh.
 */
export async function updateIndex(
  db: Database,
  graph: Graph,
  { contentSelector, threads }: { contentSelector?: string; threads?: number },
  signal: AbortSignal | undefined,
): Promise<void> {
  const stored = new StoredPages(graph, contentSelector);
  db.exec(SCHEMA);
  const versions = stored.select().map((page) => {
    const { url, facts } = stored.version(page);
    return `${facts.digest} ${facts.encoding} ${url}`;
  });
  const count = (sql: string): number => Number(firstValue(db.prepare(sql)) ?? 0);
  let next = count("SELECT max(id) + 1 FROM passages");
  db.prepare("DELETE FROM pages WHERE version NOT IN (SELECT value FROM json_each(?))").run(JSON.stringify(versions));
  const removed = count("SELECT changes()");
  if (next > 2 * count("SELECT sum(json_array_length(lengths)) FROM pages")) {
    db.exec("DELETE FROM pages; DELETE FROM passages; DELETE FROM postings");
    next = 0;
  }
  // The text of a page that is gone does not stay behind.
  if (removed > 0)
    db.exec(`UPDATE passages SET heading = '', anchor = NULL, text = '' WHERE text != ''
    AND id NOT IN (SELECT pages.id + key FROM pages, json_each(lengths))`);
  const indexed = new Set(
    db
      .prepare("SELECT version FROM pages")
      .all()
      .map(({ version }) => version),
  );
  const insertPage = db.prepare("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)");
  const insertPassage = db.prepare("INSERT INTO passages VALUES (?, ?, ?, ?)");
  const writer = new PostingsWriter(db, next);
  const missing = stored.select().filter((page) => !indexed.has(versions[page]));
  let at = 0;
  for await (const { pages, terms } of inOrder(indexJob, undefined, stored.sources(missing), threads)) {
    for (const { url, title, weight, passages } of pages) {
      const lengths = JSON.stringify(passages.map(({ length }) => length));
      insertPage.run(next, url, storable(title), versions[missing[at++]], weight, lengths);
      for (const { heading, anchor, text } of passages)
        insertPassage.run(next++, storable(heading), anchor ?? null, storable(text));
    }
    writer.add(terms);
    signal?.throwIfAborted();
  }
  writer.flush();
  summarise(db, graph, next);
}

/** Every search needs a few numbers of each page and passage, so they are also kept in two blobs. */
function summarise(db: Database, graph: Graph, passages: number): void {
  const inlinks = new Int32Array(graph.size);
  modelOf(graph).clicks.eachClick((_, destination) => inlinks[destination]++);
  const rows = firstValue(db.prepare("SELECT json_group_array(json_array(id, url, weight, json(lengths))) FROM pages"));
  const all = new Uint16Array(passages);
  const numbers = (JSON.parse(String(rows)) as [number, string, number, number[]][]).flatMap(
    ([first, url, weight, lengths]) => {
      all.set(lengths, first);
      const words = lengths.reduce((sum, one) => sum + one, 0);
      return [first, first + lengths.length, weight, inlinks[graph.find(url)] ?? 0, words];
    },
  );
  // A driver may take an empty array for NULL, so each blob is followed by a byte.
  const [pages, lengths] = [Float64Array.from(numbers), all].map(({ buffer }) =>
    Buffer.concat([Buffer.from(buffer), Buffer.of(0)]),
  );
  db.prepare("REPLACE INTO summary(rowid, checksum, pages, lengths) VALUES (1, ?, ?, ?)").run(
    crc32(lengths, crc32(pages)),
    pages,
    lengths,
  );
}
