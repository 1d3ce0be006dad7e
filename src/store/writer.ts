import type { CrawlInfo } from "../core/graph.js";
import type { Ledger } from "../core/ledger.js";
import type { Ints } from "../core/packed.js";
import type { Tree } from "../core/tree.js";
import type { Outcome } from "../core/visitor.js";
import { createFile, kindOfFile, openFile, realPath, removeFile } from "./file.js";
import { Reader } from "./reader.js";
import { jsonOfInts, RowWriter } from "./rows.js";
import { SCHEMA } from "./schema.js";
import { connect, type Database, firstValue, rollBack, unwritable, type Value } from "./sqlite.js";

/** The longest that an outcome waits for its commit, and so the most work that a kill can lose. */
const COMMIT_MS = 250;
/** A larger batch would keep the threads waiting for their next URLs while it is written. */
const MOST_WAITING = 512;
const URLS_A_STATEMENT = 2048;
const OUTCOME_COLUMNS = 12;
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
  private readonly outcomes: RowWriter;
  /** The values of the outcomes that are not yet committed, row after row. */
  private waiting: Value[] = [];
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
    this.outcomes = new RowWriter(this.db, "outcomes", OUTCOME_COLUMNS);
    ledger.readLinks = (id) => this.waitingLinks(id) ?? this.reader.links(id);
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
    this.waiting.push(
      id,
      outcome.state,
      outcome.reason ?? null,
      outcome.status ?? null,
      outcome.type ?? null,
      jsonOfInts(links),
      outcome.title ?? null,
      outcome.canonical ?? null,
      outcome.noindex ? 1 : null,
      outcome.etag ?? null,
      outcome.lastModified ?? null,
      outcome.detail ?? null,
    );
    if (this.waiting.length >= MOST_WAITING * OUTCOME_COLUMNS) this.commit();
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
      new RowWriter(this.db, "listed", 2).writeEach(ids.length, (place, values) => values.push(place, ids.get(place)));
      setMeta(this.db, "listed", "true");
    });
  }

  finish(tree: Tree, kept = this.path !== ""): void {
    this.commit(() => {
      // Nobody can open a temporary file again.
      if (!kept) return;
      new RowWriter(this.db, "tree", 6).writeEach(tree.order.length, (place, values) => {
        const id = tree.order.get(place);
        const parent = tree.parents.get(id) || null;
        values.push(place, id, parent, tree.depths.get(id), tree.refusal(id) ?? null, tree.lastingFlags(id));
      });
      setMeta(this.db, "size", String(tree.order.length));
      setMeta(this.db, "finished", "true");
    });
  }

  /** Writes a finished, temporary crawl to a new file. */
  copyTo(file: string, tree: Tree): void {
    this.finish(tree, true);
    this.db.prepare("VACUUM INTO ?").run(file);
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

  /** From the last, as the walk mostly asks for the page that has just arrived. */
  private waitingLinks(id: number): Int32Array | undefined {
    for (let row = this.waiting.length - OUTCOME_COLUMNS; row >= 0; row -= OUTCOME_COLUMNS) {
      if (this.waiting[row] === id) return Int32Array.from(JSON.parse(String(this.waiting[row + LINKS_COLUMN])));
    }
    return undefined;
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
      this.writeNewUrls();
      this.outcomes.write(this.waiting);
      more?.();
      this.db.exec("COMMIT");
    } catch (error) {
      rollBack(this.db);
      throw unwritable(this.path, error);
    }
    this.savedUrls = urls.size;
    this.waiting = [];
  }

  /** As JSON, which unlike a bound string may hold a NUL. */
  private writeNewUrls(): void {
    const { urls } = this.ledger;
    for (let first = this.savedUrls + 1; first <= urls.size; first += URLS_A_STATEMENT) {
      const texts: string[] = [];
      for (let id = first; id < first + URLS_A_STATEMENT && id <= urls.size; id++) texts.push(urls.text(id));
      this.db.prepare(`INSERT INTO urls SELECT ${first} + key, value FROM json_each(?)`).run(JSON.stringify(texts));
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
