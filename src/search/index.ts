import type { CrawlInfo, Graph } from "../core/graph.js";
import { openDerivedFile } from "../store/derived-file.js";
import type { Database } from "../store/sqlite.js";
import { ignore } from "../util/errors.js";
import { VERSION } from "../version.js";
import { parseQuery } from "./query.js";
import { rank } from "./rank.js";
import { IndexReader } from "./reader.js";
import { snippetOf } from "./snippet.js";
import type { SearchResult } from "./types.js";

/** Raise this when the tables, the terms or the sections of a page change. */
const LAYOUT = 10;

export interface IndexOptions {
  readonly info: CrawlInfo;
  /** It is only called if the index is not current. */
  graph(): Graph | Promise<Graph>;
  /** The crawl file, beside which the index is kept. */
  readonly path: string | undefined;
  /** The `stampOf` that file from before it was opened. With it, a current index is used without a look at the pages. */
  readonly stamp: string | undefined;
  readonly contentSelector?: string;
  readonly threads?: number;
}

export interface ScoredResult {
  readonly result: SearchResult;
  readonly score: number;
}

/** The full-text index of a crawl. It is built or brought up to date when it is first needed. */
export class SearchIndex {
  readonly #options: IndexOptions;
  #db: Promise<Database> | undefined;
  #reader: IndexReader | undefined;

  constructor(options: IndexOptions) {
    this.#options = options;
  }

  open(signal: AbortSignal | undefined, isDamaged = false): Promise<Database> {
    const { info, graph, path, stamp, contentSelector } = this.#options;
    const recipe = JSON.stringify([VERSION, LAYOUT, contentSelector ?? info.options.contentSelector]);
    const update = async (db: Database): Promise<void> => {
      const { updateIndex } = await import("./update.js");
      await updateIndex(db, await graph(), this.#options, signal);
    };
    this.#db ??= openDerivedFile(path, { purpose: "search", recipe, stamp, isDamaged, update }).catch((error) => {
      this.#db = undefined;
      throw error;
    });
    return this.#db;
  }

  /** A `limit` of 0 returns every match. */
  async search(text: string, limit: number, signal?: AbortSignal): Promise<ScoredResult[]> {
    const opening = this.open(signal);
    const db = await opening;
    try {
      return this.#search(db, text, limit);
    } catch {
      // Another search may have met the damage first.
      if (this.#db === opening) this.close();
      return this.#search(await this.open(signal, true), text, limit);
    }
  }

  #search(db: Database, text: string, limit: number): ScoredResult[] {
    this.#reader ??= new IndexReader(db);
    const [index, query] = [this.#reader, parseQuery(text)];
    return rank(index, query, limit || Infinity).map(({ page, passage, score }) => {
      const [{ url, title }, { heading, anchor, text }] = [index.page(page), index.passage(passage)];
      return { result: { url, title, heading, anchor, snippet: snippetOf(text, query) }, score };
    });
  }

  close(): void {
    this.#db?.then((db) => db.close()).catch(ignore);
    [this.#db, this.#reader] = [undefined, undefined];
  }
}
