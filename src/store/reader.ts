import type { CrawlInfo } from "../core/graph.js";
import { Ledger } from "../core/ledger.js";
import { Ints } from "../core/packed.js";
import { REASONS, type Reason, STATES } from "../core/records.js";
import { Tree } from "../core/tree.js";
import type { Outcome, PageFacts } from "../core/visitor.js";
import { openFile } from "./file.js";
import { type Database, firstValue, type Statement, unreadable } from "./sqlite.js";

type OutcomeRow = [number, Outcome["state"], Reason | null, number | null, string | null, number[]];
type TreeRow = [id: number, parent: number | null, depth: number, refusal: Reason | null, flags: number];

/** Rows come out of SQLite as JSON, this many keys at a time: that is twice as fast as an object a row. */
const KEYS_A_QUERY = 2048;

/** Reads a crawl file. Every fault in the file becomes a `BAD_FILE` error. */
export class Reader {
  readonly path: string;
  private readonly db: Database;
  private readonly statements = new Map<string, Statement>();
  private closed = false;

  constructor(path: string, db: Database) {
    this.path = path;
    this.db = db;
  }

  /** Opens a file for reading alone, and sees it as it is now until `release`, whatever a crawl writes meanwhile. */
  static open(path: string): Reader {
    const reader = new Reader(path, openFile(path, true));
    reader.db.exec("BEGIN");
    return reader;
  }

  /** Lets go of a file at rest, whose readers would keep the next crawl out. One under way keeps its snapshot. */
  release(): void {
    if (this.value("PRAGMA crawl.journal_mode") !== "wal") this.db.exec("COMMIT");
  }

  close(): void {
    if (!this.closed) this.db.close();
    this.closed = true;
  }

  verify(): void {
    const report = String(this.value("PRAGMA crawl.quick_check(1)"));
    if (report !== "ok") throw unreadable(this.path, new Error(report.split("\n").at(-1)));
  }

  meta(key: string): string | undefined {
    return this.value("SELECT value FROM meta WHERE key = ?", key) as string | undefined;
  }

  info(): CrawlInfo {
    return this.guard(() => {
      const { starts, order, options } = JSON.parse(this.meta("crawl") ?? "{}");
      this.expect(Array.isArray(starts) && starts.length > 0 && typeof options === "object", "it names no start URL");
      return { starts, order, options, finished: this.meta("finished") === "true" };
    });
  }

  ledger(mostLinksHeld?: number): Ledger {
    const ledger = new Ledger(mostLinksHeld);
    const { urls } = ledger;
    ledger.readLinks = (id) => this.links(id);
    this.each<string>("urls", "id", "json_quote(url)", (url) => {
      const next = urls.size + 1;
      this.expect(urls.add(url) === next, "a URL stands twice");
    });
    this.expect(urls.size === (this.value("SELECT max(id) FROM urls") ?? 0), "URLs are missing");
    const columns = "id || ',' || json_quote(state) || ',' || json_quote(reason) || ',' || json_quote(status)";
    const row = `'[' || ${columns} || ',' || json_quote(type) || ',' || links || ']'`;
    this.each<OutcomeRow>("outcomes", "id", row, ([id, state, reason, status, type, links]) => {
      const known = STATES.indexOf(state) > 0 && (reason === null || REASONS.includes(reason));
      this.expect(
        known && id <= urls.size && (state !== "redirect" || links.length === 1),
        "an outcome makes no sense",
      );
      for (const link of links) this.expect(link !== 0 && Math.abs(link) <= urls.size, "a link leads to no URL");
      ledger.record(id, { state, reason: reason ?? undefined, status: status ?? 0, type: type ?? undefined }, links);
    });
    return ledger;
  }

  /** The walk's result, which only a finished crawl has. */
  tree(ledger: Ledger): Tree {
    const tree = new Tree();
    this.each<TreeRow>("tree", "place", "json_array(id, parent, depth, refusal, flags)", (row) => {
      const [id, parent, depth, refusal, flags] = row;
      this.expect(
        id > 0 && id <= ledger.urls.size && (parent === null || tree.isSettled(parent)),
        "a node is misplaced",
      );
      this.expect(refusal !== null || ledger.has(id), "an outcome is missing");
      tree.hang(id, parent ?? 0, depth);
      tree.mark(id, flags);
      tree.settle(id, refusal ?? undefined);
    });
    this.expect(tree.order.length === Number(this.meta("size")), "nodes are missing");
    return tree;
  }

  /** Undefined until the sitemaps have been read to their end. */
  listed(): Ints | undefined {
    if (this.meta("listed") !== "true") return undefined;
    const ids = new Ints();
    this.each<number>("listed", "place", "id", (id) => ids.push(id));
    return ids;
  }

  links(id: number): Int32Array {
    return new Int32Array(JSON.parse(String(this.value("SELECT links FROM outcomes WHERE id = ?", id) ?? "[]")));
  }

  facts(id: number): PageFacts {
    const sql = "SELECT title, canonical, noindex, etag, last_modified, detail FROM outcomes WHERE id = ?";
    const row = this.guard(() => this.statement(sql).get(id)) ?? {};
    const text = (column: string): string | undefined => (row[column] as string | null) ?? undefined;
    return {
      title: text("title"),
      canonical: text("canonical"),
      noindex: row.noindex === 1 || undefined,
      etag: text("etag"),
      lastModified: text("last_modified"),
      detail: text("detail"),
    };
  }

  /** Calls `take` with `json`, an SQL expression, for each row in the order of `key`. */
  private each<Row>(table: string, key: string, json: string, take: (row: Row) => void): void {
    const last = Number(this.value(`SELECT max(${key}) FROM ${table}`));
    const sql = `SELECT group_concat(${json}) FROM ${table} WHERE ${key} >= ? AND ${key} < ?`;
    this.guard(() => {
      for (let from = 0; from <= last; from += KEYS_A_QUERY) {
        for (const row of JSON.parse(`[${this.value(sql, from, from + KEYS_A_QUERY) ?? ""}]`)) take(row);
      }
    });
  }

  private value(sql: string, ...values: (string | number)[]): string | number | null | undefined {
    return this.guard(() => firstValue(this.statement(sql), ...values));
  }

  private statement(sql: string): Statement {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private expect(holds: boolean, fault: string): void {
    if (!holds) throw unreadable(this.path, new Error(fault));
  }

  private guard<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw unreadable(this.path, error);
    }
  }
}
