import { createHash } from "node:crypto";
import type { Graph } from "../core/graph.js";
import { StoredPages } from "../model/content.js";
import { openDerivedFile } from "../store/derived-file.js";
import { type Database, firstValue } from "../store/sqlite.js";
import { VERSION } from "../version.js";
import { MATCH_END, MATCH_START, snippetOf } from "./snippet.js";
import { parseQuery, type Query, TOKENIZER, toIndexed } from "./terms.js";
import type { SearchResult } from "./types.js";

/** The weights of a match in the title, the text and the headings. */
const WEIGHTS = "10, 1, 5";
const LITERAL_COUNT = "(SELECT count(*) FROM json_each(?1) WHERE instr(lower(title || ' ' || text), value))";

export interface IndexOptions {
  /** The crawl file, beside which the index is kept. */
  readonly path: string | undefined;
  readonly contentSelector: string | undefined;
  readonly signal: AbortSignal | undefined;
}

/** Covers all that the index depends on, so that it is built again after a resume, a refresh or an upgrade. */
function fingerprintOf(stored: StoredPages, selector: unknown): string {
  const hash = createHash("sha256").update(JSON.stringify([VERSION, selector]));
  for (let page = 0; page < stored.length; page++) {
    const { url, facts } = stored.version(page);
    hash.update(`${url} ${facts.digest} ${facts.encoding}\n`);
  }
  return hash.digest("hex");
}

async function fillIndex(db: Database, stored: StoredPages, signal: AbortSignal | undefined): Promise<void> {
  db.exec(`CREATE VIRTUAL TABLE derived.pages USING fts5(title, text, headings, tokenize = "${TOKENIZER}")`);
  const insert = db.prepare("INSERT INTO pages(rowid, title, text, headings) VALUES (CAST(? AS INTEGER), ?, ?, ?)");
  for (let page = 0; page < stored.length; page++) {
    const version = stored.version(page);
    const content = stored.contentOf(version);
    insert.run(page, ...[version.facts.title ?? "", content.text(), content.headings()].map(toIndexed));
    // A signal can only arrive when the event loop turns.
    await new Promise(setImmediate);
    signal?.throwIfAborted();
  }
}

/** Pages that have the symbols of the query come first, then those with the best BM25 score. */
function rankedPages(db: Database, { match, literals }: Query, limit: number): number[] {
  const sql = match
    ? `WHERE pages MATCH ?2 ORDER BY ${LITERAL_COUNT} DESC, bm25(pages, ${WEIGHTS}), rowid`
    : `WHERE ${LITERAL_COUNT} = ?2 ORDER BY rowid`;
  const statement = db.prepare(`SELECT rowid AS page FROM pages ${sql} LIMIT CAST(?3 AS INTEGER)`);
  return statement.all(JSON.stringify(literals), match ?? literals.length, limit || -1).map(({ page }) => Number(page));
}

function highlightedText(db: Database, { match }: Query, page: number): string {
  const row = "FROM pages WHERE rowid = CAST(? AS INTEGER)";
  if (!match) return String(firstValue(db.prepare(`SELECT text ${row}`), page));
  const statement = db.prepare(`SELECT highlight(pages, 1, ?, ?) ${row} AND pages MATCH ?`);
  return String(firstValue(statement, MATCH_START, MATCH_END, page, match));
}

/** A full-text index of the titles and the content of a crawl's pages. */
export class SearchIndex {
  readonly #stored: StoredPages;
  readonly #db: Database;

  /** Builds the index, unless an earlier search has left one that is up to date. */
  static async open(graph: Graph, options: IndexOptions): Promise<SearchIndex> {
    const stored = new StoredPages(graph, options.contentSelector);
    const fingerprint = fingerprintOf(stored, options.contentSelector ?? graph.info.options.contentSelector);
    const fill = (db: Database): Promise<void> => fillIndex(db, stored, options.signal);
    return new SearchIndex(stored, await openDerivedFile(options.path, { purpose: "search", fingerprint, fill }));
  }

  constructor(stored: StoredPages, db: Database) {
    this.#stored = stored;
    this.#db = db;
  }

  /** A `limit` of 0 returns every match. */
  search(text: string, limit: number): SearchResult[] {
    const query = parseQuery(text);
    return rankedPages(this.#db, query, limit).map((page) => ({
      url: this.#stored.url(page),
      title: this.#stored.version(page).facts.title ?? "",
      snippet: snippetOf(highlightedText(this.#db, query, page), query.literals),
    }));
  }

  close(): void {
    this.#db.close();
  }
}
