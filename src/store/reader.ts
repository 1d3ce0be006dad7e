import type { PageFacts } from "../core/facts.js";
import type { CrawlInfo } from "../core/graph.js";
import { LinkTree } from "../core/link-tree.js";
import type { PageTable } from "../core/page-table.js";
import { type PageRecord, REASONS, type Reason, STATES } from "../core/records.js";
import { IntList } from "../util/packed-arrays.js";
import { openFile } from "./file.js";
import { FACT_COLUMNS } from "./schema.js";
import { type Database, firstValue, type Statement, unreadable } from "./sqlite.js";

type RecordRow = [number, PageRecord["state"], Reason | null, number | null, string | null, number[]];
type TreeRow = [id: number, parent: number | null, depth: number, skipReason: Reason | null, flags: number];

/** Rows are read as JSON, this many keys at a time, which is twice as fast as one object for each row. */
const KEYS_PER_QUERY = 2048;

const SELECT_FACTS = `SELECT ${FACT_COLUMNS.map(({ name }) => name)} FROM outcomes WHERE id = ?`;

/** Reads a crawl file. Any damage to the file is reported as a `BAD_FILE` error. */
export class CrawlReader {
  readonly path: string;
  readonly #db: Database;
  readonly #statements = new Map<string, Statement>();
  #closed = false;

  constructor(path: string, db: Database) {
    this.path = path;
    this.#db = db;
  }

  /** Opens a file read-only. Until `release`, the reader sees a snapshot, whatever a running crawl writes. */
  static open(path: string): CrawlReader {
    const reader = new CrawlReader(path, openFile(path, true));
    reader.#db.exec("BEGIN");
    return reader;
  }

  /**
   * Ends the read transaction if no crawl is writing the file, because it would lock out the next crawl. A file that is
   * being written is in WAL mode, where the reader can keep its snapshot.
   */
  release(): void {
    if (this.#value("PRAGMA crawl.journal_mode") !== "wal") this.#db.exec("COMMIT");
  }

  close(): void {
    if (!this.#closed) this.#db.close();
    this.#closed = true;
  }

  verify(): void {
    const report = String(this.#value("PRAGMA crawl.quick_check(1)"));
    if (report !== "ok") throw unreadable(this.path, new Error(report.split("\n").at(-1)));
  }

  meta(key: string): string | undefined {
    return this.#value("SELECT value FROM meta WHERE key = ?", key) as string | undefined;
  }

  info(): CrawlInfo {
    return this.#guard(() => {
      const { starts, order, options } = JSON.parse(this.meta("crawl") ?? "{}");
      this.#expect(Array.isArray(starts) && starts.length > 0 && typeof options === "object", "it has no start URL");
      return { starts, order, options, finished: this.meta("finished") === "true" };
    });
  }

  /** Loads every URL and record into an empty table. */
  loadPages(pages: PageTable): void {
    const { urls } = pages;
    this.#each<string>("urls", "id", "json_quote(url)", (url) => {
      const next = urls.size + 1;
      this.#expect(urls.add(url) === next, "a URL is stored twice");
    });
    this.#expect(urls.size === (this.#value("SELECT max(id) FROM urls") ?? 0), "URLs are missing");
    const columns = "id || ',' || json_quote(state) || ',' || json_quote(reason) || ',' || json_quote(status)";
    const row = `'[' || ${columns} || ',' || json_quote(type) || ',' || links || ']'`;
    this.#each<RecordRow>("outcomes", "id", row, ([id, state, reason, status, type, links]) => {
      const known = STATES.indexOf(state) > 0 && (reason === null || REASONS.includes(reason));
      this.#expect(
        known && id <= urls.size && (state !== "redirect" || links.length === 1),
        "a page record is invalid",
      );
      for (const link of links)
        this.#expect(link !== 0 && Math.abs(link) <= urls.size, "a link refers to an unknown URL");
      pages.set(id, { state, reason: reason ?? undefined, status: status ?? 0, type: type ?? undefined }, links);
    });
  }

  /** The walk's result, which only a finished crawl has. */
  tree(pages: PageTable): LinkTree {
    const tree = new LinkTree();
    this.#each<TreeRow>("tree", "place", "json_array(id, parent, depth, refusal, flags)", (row) => {
      const [id, parent, depth, skipReason, flags] = row;
      this.#expect(
        id > 0 && id <= pages.urls.size && (parent === null || tree.has(parent)),
        "a node has an invalid id or parent",
      );
      this.#expect(skipReason !== null || pages.has(id), "a page record is missing");
      tree.setParent(id, parent ?? 0, depth);
      tree.mark(id, flags);
      tree.append(id, skipReason ?? undefined);
    });
    this.#expect(tree.order.length === Number(this.meta("size")), "nodes are missing");
    return tree;
  }

  /** Returns undefined until the sitemaps have been read completely. */
  listed(): IntList | undefined {
    if (this.meta("listed") !== "true") return undefined;
    const ids = new IntList();
    this.#each<number>("listed", "place", "id", (id) => ids.push(id));
    return ids;
  }

  links(id: number): Int32Array {
    return new Int32Array(JSON.parse(String(this.#value("SELECT links FROM outcomes WHERE id = ?", id) ?? "[]")));
  }

  facts(id: number): PageFacts {
    const row = this.#guard(() => this.#statement(SELECT_FACTS).get(id)) ?? {};
    const facts: Record<string, unknown> = {};
    for (const { fact, name, isFlag } of FACT_COLUMNS)
      facts[fact] = isFlag ? row[name] === 1 || undefined : (row[name] ?? undefined);
    return facts;
  }

  /** Calls `take` with the value of the SQL expression `json` for each row, in the order of `key`. */
  #each<Row>(table: string, key: string, json: string, take: (row: Row) => void): void {
    const last = Number(this.#value(`SELECT max(${key}) FROM ${table}`));
    const sql = `SELECT group_concat(${json}) FROM ${table} WHERE ${key} >= ? AND ${key} < ?`;
    this.#guard(() => {
      for (let from = 0; from <= last; from += KEYS_PER_QUERY) {
        for (const row of JSON.parse(`[${this.#value(sql, from, from + KEYS_PER_QUERY) ?? ""}]`)) take(row);
      }
    });
  }

  #value(sql: string, ...values: (string | number)[]): string | number | null | undefined {
    return this.#guard(() => firstValue(this.#statement(sql), ...values));
  }

  #statement(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #expect(condition: boolean, problem: string): void {
    if (!condition) throw unreadable(this.path, new Error(problem));
  }

  #guard<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw unreadable(this.path, error);
    }
  }
}
