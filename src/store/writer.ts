import type { CrawlInfo, KeptPage } from "../core/graph.js";
import type { LinkTree } from "../core/link-tree.js";
import type { PageTable } from "../core/page-table.js";
import type { PageRecord } from "../core/records.js";
import { bestEffort } from "../util/file-errors.js";
import type { IntList } from "../util/int-list.js";
import { createFile, kindOfFile, leaveWalMode, openFile, realPath, removeFile } from "./file.js";
import { parseLinkRows } from "./link-text.js";
import { creationSql } from "./migrations.js";
import { CrawlReader } from "./reader.js";
import { RecordBatch } from "./record-batch.js";
import { RowWriter } from "./rows.js";
import { SCHEMA } from "./schema.js";
import { connect, type Database, firstValue, rollBack, unwritable } from "./sqlite.js";

/** A record waits at most this long for its commit, which limits the work that a kill can lose. */
const COMMIT_INTERVAL_MS = 250;
/** A temporary file is only created when this many batches are waiting. */
const FIRST_BATCH_SCALE = 4;
const URLS_PER_STATEMENT = 2048;
const TREE_COLUMNS = ["place", "id", "parent", "depth", "refusal", "flags"];

/** What the file stores about the node at `place` only for its views. */
export interface DerivedValues {
  readonly place: number;
  readonly finalId?: number;
  readonly pageRank?: number;
  readonly similarityHash?: string;
}

/** The result of a crawl. `derived` is only called if the file is kept, and may read the records. */
export interface FinishedTree {
  readonly tree: LinkTree;
  readonly derived: () => Iterable<DerivedValues>;
}

/** What a refresh learns about the stored pages only at its end. `added` are nodes that count as new after all. */
export interface RefreshResult {
  readonly gone: string[];
  readonly kept: KeptPage[];
  readonly added: number[];
  readonly earlier: KeptPage[];
}

/** Writes one crawl to its file, or to a temporary one when the path is "". Records are committed in batches. */
export class CrawlWriter {
  /** A reader that shares this connection. */
  readonly reader: CrawlReader;
  /** Called when a commit that ran on the timer fails. */
  onError: (error: unknown) => void = () => {};
  /** Makes batches this many times as large, and as far apart. */
  batchScale = 1;
  readonly #path: string;
  #connection: Database | undefined;
  /** The writes that wait for the temporary file to be created. */
  readonly #postponed: (() => void)[] = [];
  readonly #pages: PageTable;
  #savedUrls: number;
  readonly #batch = new RecordBatch();
  readonly #laterState = new Map<string, () => string>();
  #closed = false;
  #timer: NodeJS.Timeout | undefined;

  /** The caller holds the lock. `pages` must match the file, which is created if it does not exist. */
  constructor(path: string, info: CrawlInfo, pages: PageTable) {
    this.#path = path;
    this.#pages = pages;
    this.#savedUrls = pages.urls.size;
    this.reader = new CrawlReader(path, () => this.#db, this.#batch);
    if (path === "") {
      this.setInfo(info);
      // Sockets may take every descriptor later on, so a crawl that makes requests loads SQLite now.
      if (!info.options.folders || info.options.external) this.#commit();
      return;
    }
    const isNew = kindOfFile(path) === "none";
    if (isNew) createFile(path, infoSql(info));
    this.#connection = openFile(path, false);
    try {
      // In WAL mode, NORMAL survives any kill. A power cut can lose the last commits, but cannot corrupt the file.
      this.#db.exec("PRAGMA crawl.journal_mode = WAL; PRAGMA crawl.synchronous = NORMAL");
      this.#commit(() => this.#db.exec(`${infoSql(info)}; DELETE FROM tree`));
    } catch (error) {
      const failure = unwritable(path, error);
      this.#db.close();
      bestEffort(() => (isNew ? removeFile : leaveWalMode)(realPath(path)));
      throw failure;
    }
  }

  /** Creates the temporary file on first use. The crawl of a small folder does without it, and so need not load SQLite. */
  get #db(): Database {
    if (this.#connection) return this.#connection;
    if (this.#closed) throw new Error("The crawl file is not open.");
    const db = connect("");
    this.#connection = db;
    try {
      db.exec(creationSql(SCHEMA));
    } catch (error) {
      throw unwritable("", error);
    }
    this.#commit(() => {
      for (const write of this.#postponed.splice(0)) write();
    });
    return db;
  }

  /** The values that a later run of this crawl can read back. */
  readonly state = {
    get: (key: string): string | undefined =>
      this.#laterState.get(key)?.() ?? (this.#connection && this.reader.meta(`memory:${key}`)),
    set: (key: string, value: string): void => {
      this.setStateLater(key, () => value);
      this.flush();
    },
  };

  readLinks(first: number, last: number, take: (id: number, links: Int32Array) => void): void {
    this.reader.readLinks(first, last, take);
    parseLinkRows(this.#batch.linkRows(first, last), Infinity, take);
  }

  save(id: number, record: PageRecord, linkIds: Int32Array): void {
    this.#batch.add(id, record, linkIds);
    if (this.#batch.isFull(this.#connection ? this.batchScale : FIRST_BATCH_SCALE)) this.#commit();
    else if (this.#connection) this.#timer ??= setTimeout(this.#commitOnTimer, this.batchScale * COMMIT_INTERVAL_MS);
  }

  /** Commits the records that are waiting. */
  flush(): void {
    if (this.#connection) this.#commit();
  }

  /** Deletes the records of these URLs, which become `pending` again. */
  deleteRecords(ids: readonly number[]): void {
    this.#commit(() => {
      for (const table of ["outcomes", "contents"]) {
        this.#db.prepare(`DELETE FROM ${table} WHERE id IN (SELECT value FROM json_each(?))`).run(JSON.stringify(ids));
      }
    });
    for (const id of ids) this.#pages.delete(id);
  }

  setMeta(key: string, value: string): void {
    this.#write(() => setMeta(this.#db, key, value));
  }

  /** Like `state.set`, for a value that changes often. It is only computed and written with the next commit. */
  setStateLater(key: string, value: () => string): void {
    this.#laterState.set(key, value);
  }

  /** Replaces the description of the crawl, which is then unfinished. */
  setInfo(info: CrawlInfo): void {
    this.#write(() => this.#db.exec(infoSql(info)));
  }

  saveListed(ids: IntList, inSitemap: IntList, alternates: ReadonlyMap<number, string>): void {
    this.#write(() => {
      this.#db.exec("DELETE FROM listed");
      new RowWriter(this.#db, "listed", ["place", "id", "sitemap", "alternates"]).writeEach(
        ids.length,
        (position, values) =>
          values.push(position, ids.get(position), inSitemap.get(position), alternates.get(ids.get(position)) ?? null),
      );
      setMeta(this.#db, "listed", "true");
    });
  }

  /** `idOf` gives the URL id of a node. */
  saveRefresh({ gone, kept, added, earlier }: RefreshResult, idOf: (node: number) => number): void {
    this.#commit(() => {
      this.#db.exec("DELETE FROM gone; DELETE FROM kept; DELETE FROM earlier");
      new RowWriter(this.#db, "gone", ["place", "url"]).writeEach(gone.length, (at, values) =>
        values.push(at, gone[at]),
      );
      for (const [table, pages] of Object.entries({ kept, earlier })) {
        const insert = this.#db.prepare(`INSERT INTO ${table}(place, url, facts, html) VALUES (?, ?, ?, ?)`);
        for (const [at, { url, facts, content }] of pages.entries())
          insert.run(at, url, JSON.stringify(facts), content?.() ?? null);
      }
      const ids = JSON.stringify(added.map(idOf));
      this.#db.prepare("UPDATE outcomes SET change = 'new' WHERE id IN (SELECT value FROM json_each(?))").run(ids);
    });
  }

  finish({ tree, derived }: FinishedTree, kept = this.#path !== ""): void {
    this.flush();
    // A temporary file is never opened again, so it does not need the tree.
    if (!kept) return;
    this.#commit(() => {
      new RowWriter(this.#db, "tree", TREE_COLUMNS).writeEach(tree.order.length, (position, values) => {
        const id = tree.order.get(position);
        const parent = tree.parents.get(id) || null;
        values.push(position, id, parent, tree.depths.get(id), tree.skipReason(id) ?? null, tree.storedFlags(id));
      });
      const update = this.#db.prepare(
        "UPDATE tree SET final_id = ?, page_rank = ?, similarity_hash = ? WHERE place = ?",
      );
      for (const { place, finalId = null, pageRank = null, similarityHash = null } of derived()) {
        update.run(finalId, pageRank, similarityHash, place);
      }
      setMeta(this.#db, "size", String(tree.order.length));
      setMeta(this.#db, "finished", "true");
    });
  }

  /** Writes a temporary crawl to a new file. Without `tree`, the copy is unfinished. */
  copyTo(file: string, tree?: FinishedTree): void {
    if (tree) this.finish(tree, true);
    else this.flush();
    this.#db.prepare("VACUUM INTO ?").run(file);
  }

  /**
   * Commits and closes the file. A file without records is removed, so that it does not tie a later command to its
   * options.
   */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    if (!this.#connection) return;
    let empty = false;
    try {
      this.#commit();
      empty = firstValue(this.#db.prepare("SELECT 1 FROM outcomes LIMIT 1")) === undefined;
    } finally {
      try {
        this.#db.exec("PRAGMA busy_timeout = 0; PRAGMA crawl.journal_mode = DELETE");
      } catch {
        // A reader has the file open, or the disk is full. The write-ahead log then stays beside the file as a part of
        // it.
      }
      this.#db.close();
    }
    if (empty && this.#path) removeFile(realPath(this.#path));
  }

  readonly #commitOnTimer = (): void => {
    try {
      this.#commit();
    } catch (error) {
      this.onError(error);
    }
  };

  /** Commits a write, unless that would create the temporary file. */
  #write(write: () => void): void {
    if (this.#connection) this.#commit(write);
    else this.#postponed.push(write);
  }

  /** Writes the waiting records and the new URLs, and runs `alsoWrite`, all in one transaction. */
  #commit(alsoWrite?: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { urls } = this.#pages;
    const db = this.#db;
    try {
      db.exec("BEGIN IMMEDIATE");
      this.#writeNewUrls();
      this.#batch.write(db);
      for (const [key, value] of this.#laterState) setMeta(this.#db, `memory:${key}`, value());
      alsoWrite?.();
      this.#db.exec("COMMIT");
    } catch (error) {
      rollBack(this.#db);
      throw unwritable(this.#path, error);
    }
    this.#savedUrls = urls.size;
    urls.markSaved();
    this.#batch.clear();
    this.#laterState.clear();
    this.reader.forgetFacts();
  }

  /** The URLs are passed as JSON, which unlike a bound string may hold a NUL. */
  #writeNewUrls(): void {
    const { urls } = this.#pages;
    for (let first = this.#savedUrls + 1; first <= urls.size; first += URLS_PER_STATEMENT) {
      const texts: string[] = [];
      for (let id = first; id < first + URLS_PER_STATEMENT && id <= urls.size; id++) texts.push(urls.text(id));
      this.#db.prepare(`INSERT INTO urls SELECT ${first} + key, value FROM json_each(?)`).run(JSON.stringify(texts));
    }
  }
}

/** The key in `meta` that says whether changes have yet to reach their output. A file that never had an output lacks it. */
export const UNDELIVERED = "undelivered";

export function markDelivered(path: string): void {
  const db = openFile(path, false);
  try {
    setMeta(db, UNDELIVERED, "false");
  } catch (error) {
    throw unwritable(path, error);
  } finally {
    db.close();
  }
}

function setMeta(db: Database, key: string, value: string): void {
  db.prepare("INSERT OR REPLACE INTO meta VALUES (?, ?)").run(key, value);
}

function infoSql({ starts, order, options }: CrawlInfo): string {
  const quoted = JSON.stringify({ starts, order, options }).replaceAll("'", "''");
  return `INSERT OR REPLACE INTO meta VALUES ('crawl', '${quoted}'), ('finished', 'false')`;
}
