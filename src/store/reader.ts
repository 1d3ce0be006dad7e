import type { PageFacts } from "../core/facts.js";
import type { CrawlInfo } from "../core/graph.js";
import { LinkTree } from "../core/link-tree.js";
import type { PageTable } from "../core/page-table.js";
import { type PageRecord, REASONS, type Reason, STATES } from "../core/records.js";
import { IntList } from "../util/packed-arrays.js";
import { openFile } from "./file.js";
import { FACT_COLUMNS } from "./schema.js";
import { type Database, firstValue, type Statement, unreadable } from "./sqlite.js";

type OutcomeRow = [number, PageRecord["state"], Reason | null, number | null, string | null, number[]];
type TreeRow = [id: number, parent: number | null, depth: number, refusal: Reason | null, flags: number];

/** Rows come out of SQLite as JSON, this many keys at a time: that is twice as fast as an object a row. */
const KEYS_A_QUERY = 2048;

const SELECT_FACTS = `SELECT ${FACT_COLUMNS.map(({ name }) => name)} FROM outcomes WHERE id = ?`;

/** Reads a crawl file. Every fault in the file becomes a `BAD_FILE` error. */
export class CrawlReader {
  readonly path: string;
  readonly #db: Database;
  readonly #statements = new Map<string, Statement>();
  #closed = false;

  constructor(path: string, db: Database) {
    this.path = path;
    this.#db = db;
  }

  /** Opens a file for reading alone, and sees it as it is now until `release`, whatever a crawl writes meanwhile. */
  static open(path: string): CrawlReader {
    const reader = new CrawlReader(path, openFile(path, true));
    reader.#db.exec("BEGIN");
    return reader;
  }

  /** Lets go of a file at rest, whose readers would keep the next crawl out. One under way keeps its snapshot. */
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
      this.#expect(Array.isArray(starts) && starts.length > 0 && typeof options === "object", "it names no start URL");
      return { starts, order, options, finished: this.meta("finished") === "true" };
    });
  }

  /** Loads every URL and record into an empty table. */
  loadPages(pages: PageTable): void {
    const { urls } = pages;
    this.#each<string>("urls", "id", "json_quote(url)", (url) => {
      const next = urls.size + 1;
      this.#expect(urls.add(url) === next, "a URL stands twice");
    });
    this.#expect(urls.size === (this.#value("SELECT max(id) FROM urls") ?? 0), "URLs are missing");
    const columns = "id || ',' || json_quote(state) || ',' || json_quote(reason) || ',' || json_quote(status)";
    const row = `'[' || ${columns} || ',' || json_quote(type) || ',' || links || ']'`;
    this.#each<OutcomeRow>("outcomes", "id", row, ([id, state, reason, status, type, links]) => {
      const known = STATES.indexOf(state) > 0 && (reason === null || REASONS.includes(reason));
      this.#expect(
        known && id <= urls.size && (state !== "redirect" || links.length === 1),
        "an outcome makes no sense",
      );
      for (const link of links) this.#expect(link !== 0 && Math.abs(link) <= urls.size, "a link leads to no URL");
      pages.set(id, { state, reason: reason ?? undefined, status: status ?? 0, type: type ?? undefined }, links);
    });
  }

  /** The walk's result, which only a finished crawl has. */
  tree(pages: PageTable): LinkTree {
    const tree = new LinkTree();
    this.#each<TreeRow>("tree", "place", "json_array(id, parent, depth, refusal, flags)", (row) => {
      const [id, parent, depth, refusal, flags] = row;
      this.#expect(id > 0 && id <= pages.urls.size && (parent === null || tree.has(parent)), "a node is misplaced");
      this.#expect(refusal !== null || pages.has(id), "an outcome is missing");
      tree.setParent(id, parent ?? 0, depth);
      tree.mark(id, flags);
      tree.append(id, refusal ?? undefined);
    });
    this.#expect(tree.order.length === Number(this.meta("size")), "nodes are missing");
    return tree;
  }

  /** Undefined until the sitemaps have been read to their end. */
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

  /** Calls `take` with `json`, an SQL expression, for each row in the order of `key`. */
  #each<Row>(table: string, key: string, json: string, take: (row: Row) => void): void {
    const last = Number(this.#value(`SELECT max(${key}) FROM ${table}`));
    const sql = `SELECT group_concat(${json}) FROM ${table} WHERE ${key} >= ? AND ${key} < ?`;
    this.#guard(() => {
      for (let from = 0; from <= last; from += KEYS_A_QUERY) {
        for (const row of JSON.parse(`[${this.#value(sql, from, from + KEYS_A_QUERY) ?? ""}]`)) take(row);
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

  #expect(holds: boolean, fault: string): void {
    if (!holds) throw unreadable(this.path, new Error(fault));
  }

  #guard<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw unreadable(this.path, error);
    }
  }
}
