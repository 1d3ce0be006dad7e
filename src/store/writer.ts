import type { CrawlInfo } from "../core/graph.js";
import type { Ledger } from "../core/ledger.js";
import type { Ints } from "../core/packed.js";
import type { Tree } from "../core/tree.js";
import type { Outcome } from "../core/visitor.js";
import { createFile, kindOfFile, openFile, realPath, removeFile } from "./file.js";
import { Reader } from "./reader.js";
import { SCHEMA } from "./schema.js";
import { connect, type Database, firstValue, rollBack, unwritable, type Value } from "./sqlite.js";

/** The longest that an outcome waits for its commit, and so the most work that a kill can lose. */
const COMMIT_MS = 250;
const MOST_WAITING = 2000;
const ROWS_A_STATEMENT = 8192;
const LINKS_COLUMN = 5;

/** Writes one crawl to its file, or to a temporary one when the path is "". Outcomes are committed in batches. */
export class Writer {
  /** Reads through this connection. */
  readonly reader: Reader;
  /** Told when a commit that ran on the timer failed. */
  onError: (error: unknown) => void = () => {};
  private readonly path: string;
  private readonly db: Database;
  private readonly ledger: Ledger;
  private savedUrls: number;
  private readonly waiting = new Map<number, Value[]>();
  private closed = false;
  private timer: NodeJS.Timeout | undefined;

  /** The caller holds the lock. `ledger` is what the file holds; the file is made if it is not there. */
  constructor(path: string, info: CrawlInfo, ledger: Ledger) {
    this.path = path;
    this.ledger = ledger;
    this.savedUrls = ledger.urls.size;
    if (path && kindOfFile(path) === "none") createFile(path, infoSql(info));
    this.db = path ? openFile(path, false) : connect("");
    this.reader = new Reader(path, this.db);
    ledger.readLinks = (id) => {
      const row = this.waiting.get(id);
      return row ? Int32Array.from(JSON.parse(String(row[LINKS_COLUMN]))) : this.reader.links(id);
    };
    try {
      // With a log, NORMAL survives any kill, and a power cut costs the last commits but never the file.
      this.db.exec(path ? "PRAGMA crawl.journal_mode = WAL; PRAGMA crawl.synchronous = NORMAL" : SCHEMA);
      this.commit(() => this.db.exec(`${infoSql(info)}; DELETE FROM tree`));
    } catch (error) {
      this.db.close();
      throw unwritable(path, error);
    }
  }

  save(id: number, outcome: Outcome, links: Int32Array): void {
    this.waiting.set(id, [
      id,
      outcome.state,
      outcome.reason ?? null,
      outcome.status ?? null,
      outcome.type ?? null,
      `[${links.join()}]`,
      outcome.title ?? null,
      outcome.canonical ?? null,
      outcome.noindex ? 1 : null,
      outcome.etag ?? null,
      outcome.lastModified ?? null,
      outcome.detail ?? null,
    ]);
    if (this.waiting.size >= MOST_WAITING) this.commit();
    else this.timer ??= setTimeout(this.commitLate, COMMIT_MS);
  }

  /** Commits the outcomes that are waiting. */
  flush(): void {
    this.commit();
  }

  /** Returns URLs to `pending`. */
  forget(ids: readonly number[]): void {
    const sql = "DELETE FROM outcomes WHERE id IN (SELECT value FROM json_each(?))";
    this.commit(() => this.db.prepare(sql).run(JSON.stringify(ids)));
    for (const id of ids) this.ledger.forget(id);
  }

  remember(key: string, value: string): void {
    this.commit(() => setMeta(this.db, key, value));
  }

  saveListed(ids: Ints): void {
    this.commit(() => {
      this.db.exec("DELETE FROM listed");
      this.insert("listed", "value", 0, ids.length, (place) => ids.get(place));
      setMeta(this.db, "listed", "true");
    });
  }

  finish(tree: Tree): void {
    this.commit(() => {
      // Nobody can open a temporary file again.
      if (!this.path) return;
      const columns = "value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4";
      this.insert("tree", columns, 0, tree.order.length, (place) => {
        const id = tree.order.get(place);
        return [id, tree.parents.get(id) || null, tree.depths.get(id), tree.refusal(id) ?? null, tree.lastingFlags(id)];
      });
      setMeta(this.db, "size", String(tree.order.length));
      setMeta(this.db, "finished", "true");
    });
  }

  /** Commits what is waiting. A file without an outcome is removed, so that it binds no later command to its options. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    let empty = false;
    try {
      this.commit();
      empty = firstValue(this.db.prepare("SELECT 1 FROM outcomes LIMIT 1")) === undefined;
    } finally {
      try {
        this.db.exec("PRAGMA busy_timeout = 0; PRAGMA crawl.journal_mode = DELETE");
      } catch {
        // A reader has the file open, or the disk is full. The log then stays beside the file, and is part of it.
      }
      this.db.close();
    }
    if (empty && this.path) removeFile(realPath(this.path));
  }

  private readonly commitLate = (): void => {
    try {
      this.commit();
    } catch (error) {
      this.onError(error);
    }
  };

  /** One transaction for the waiting outcomes, the URLs that they name, and `more`. */
  private commit(more?: () => void): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { urls } = this.ledger;
    try {
      this.db.exec("BEGIN IMMEDIATE");
      this.insert("urls", "value", this.savedUrls + 1, urls.size + 1, (id) => urls.text(id));
      const insert = this.db.prepare("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
      for (const row of this.waiting.values()) insert.run(...row);
      more?.();
      this.db.exec("COMMIT");
    } catch (error) {
      rollBack(this.db);
      throw unwritable(this.path, error);
    }
    this.savedUrls = urls.size;
    this.waiting.clear();
  }

  /** Inserts rows with consecutive keys, many to a statement as JSON: a call into SQLite costs more than a row. */
  private insert(table: string, columns: string, from: number, to: number, rowOf: (key: number) => unknown): void {
    for (let first = from; first < to; first += ROWS_A_STATEMENT) {
      const rows = Array.from({ length: Math.min(ROWS_A_STATEMENT, to - first) }, (_, i) => rowOf(first + i));
      const sql = `INSERT INTO ${table} SELECT ${first} + key, ${columns} FROM json_each(?)`;
      this.db.prepare(sql).run(JSON.stringify(rows));
    }
  }
}

function setMeta(db: Database, key: string, value: string): void {
  db.prepare("INSERT OR REPLACE INTO meta VALUES (?, ?)").run(key, value);
}

function infoSql({ starts, order, options }: CrawlInfo): string {
  const quoted = JSON.stringify({ starts, order, options }).replaceAll("'", "''");
  return `INSERT OR REPLACE INTO meta VALUES ('crawl', '${quoted}'), ('finished', 'false')`;
}
