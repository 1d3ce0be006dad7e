import { type FactName, factsWhere, type PageFacts } from "../core/facts.js";
import type { CrawlInfo, KeptPage } from "../core/graph.js";
import { LinkTree } from "../core/link-tree.js";
import { packLinks } from "../core/links.js";
import { HTML } from "../core/media-types.js";
import type { PageTable, RecordSummary } from "../core/page-table.js";
import { type PageRecord, REASONS, type Reason, STATES } from "../core/records.js";
import type { GraphBacking } from "../core/tree-graph.js";
import { IntList } from "../util/int-list.js";
import { FactQuery } from "./fact-query.js";
import { openFile } from "./file.js";
import { LINK_ROWS, parseLinkRows } from "./link-text.js";
import type { RecordBatch } from "./record-batch.js";
import { FACT_COLUMNS } from "./schema.js";
import { type Database, firstValue, type Statement, unreadable, unwritable, type Value } from "./sqlite.js";

type RecordRow = [number, PageRecord["state"], Reason | null, number | null, string | null];
type TreeRow = [id: number, parent: number | null, depth: number, skipReason: Reason | null, flags: number];

/** Rows are concatenated in SQLite, which is much faster than an object for each. A batch has about this many bytes. */
const BYTES_PER_QUERY = 64 * 1024;
const MAX_KEYS_PER_QUERY = 2048;

/** Nearly every record has this summary, so only the others are spelt out. */
const HTML_PAGE = { state: "ok", status: 200, type: HTML } as const;
const OTHER_SUMMARIES = `group_concat(json_array(id, state, reason, status, type))
  FILTER (WHERE NOT (state = 'ok' AND reason IS NULL AND status IS 200 AND type IS '${HTML}'))`;

const NO_BYTES = new Uint8Array(0);

const SELECT_LINKS = `SELECT ${LINK_ROWS} FROM outcomes WHERE id BETWEEN ? AND ?`;

const ALL_FACTS = FACT_COLUMNS.map(({ fact }) => fact);

/** The records that a writer on the same connection has yet to commit. */
type Uncommitted = Pick<RecordBatch, "factsOf" | "contentOf">;

/** Reads a crawl file. Any damage to the file is reported as a `BAD_FILE` error. */
export class CrawlReader implements GraphBacking {
  readonly path: string;
  readonly #connect: () => Database;
  readonly #statements = new Map<string, Statement>();
  /** Callers keep their lists of facts in constants, so a list can be the key. */
  readonly #factQueries = new Map<readonly FactName[], FactQuery>();
  readonly #uncommitted: Uncommitted | undefined;
  #closed = false;

  constructor(path: string, connect: () => Database, uncommitted?: Uncommitted) {
    this.#uncommitted = uncommitted;
    this.path = path;
    this.#connect = connect;
  }

  get #db(): Database {
    return this.#connect();
  }

  /** Opens a file read-only. Until `release`, the reader sees a snapshot, whatever a running crawl writes. */
  static open(path: string): CrawlReader {
    const db = openFile(path, true);
    const reader = new CrawlReader(path, () => db);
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
    this.#eachBatch<string>("urls", "id", "json_quote(url)", (texts) => {
      const expected = urls.size + texts.length;
      urls.addLinks(packLinks(texts));
      this.#expect(urls.size === expected, "a URL is stored twice");
      urls.markSaved();
    });
    this.#expect(urls.size === (this.#value("SELECT max(id) FROM urls") ?? 0), "URLs are missing");
    const columns = `count(*) AS records, ${LINK_ROWS} AS links, ${OTHER_SUMMARIES} AS others`;
    this.#eachRange("outcomes", "id", columns, (row) => {
      const rows = (row.links ?? NO_BYTES) as Uint8Array;
      const others: RecordRow[] = JSON.parse(`[${row.others ?? ""}]`);
      let [records, next] = [0, 0];
      parseLinkRows(rows, urls.size, (id, links) => {
        pages.set(id, others[next]?.[0] === id ? this.#summaryOf(others[next++], links) : HTML_PAGE, links);
        records++;
      });
      this.#expect(records === row.records && next === others.length, "a page record is invalid");
      return rows.length;
    });
  }

  /** Only a walk needs these. */
  loadFingerprints(pages: PageTable): void {
    const pairs = "group_concat(json_array(id, fingerprint)) FILTER (WHERE fingerprint IS NOT NULL) AS batch";
    this.#eachRange("outcomes", "id", pairs, ({ batch }) => {
      const text = `[${batch ?? ""}]`;
      for (const [id, fingerprint] of JSON.parse(text)) pages.setFingerprint(id, fingerprint);
      return text.length;
    });
  }

  #summaryOf([, state, reason, status, type]: RecordRow, links: Int32Array): RecordSummary {
    const known = STATES.indexOf(state) > 0 && (reason === null || REASONS.includes(reason));
    this.#expect(known && (state !== "redirect" || links.length === 1), "a page record is invalid");
    return { state, reason: reason ?? undefined, status: status ?? 0, type: type ?? undefined };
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

  inSitemaps(): number[] {
    const ids: number[] = [];
    if (this.meta("listed") !== "true") return ids;
    this.#each<number>("listed", "place", "iif(sitemap, id, 0)", (id) => id > 0 && ids.push(id));
    return ids;
  }

  listedAlternates(): [id: number, json: string][] {
    const rows: [number, string][] = [];
    if (this.meta("listed") !== "true") return rows;
    const row = "iif(alternates IS NULL, NULL, json_array(id, alternates))";
    this.#each<[number, string]>("listed", "place", row, (one) => rows.push(one));
    return rows;
  }

  readLinks(first: number, last: number, take: (id: number, links: Int32Array) => void): void {
    const rows = (this.#value(SELECT_LINKS, first, last) ?? NO_BYTES) as Uint8Array;
    this.#guard(() => parseLinkRows(rows, Infinity, take));
  }

  /** The text is read as JSON, because a driver may cut a string at a NUL. */
  url(id: number): string {
    const json = this.#value("SELECT json_quote(url) FROM urls WHERE id = ?", id);
    this.#expect(json !== undefined, "URLs are missing");
    return JSON.parse(json as string);
  }

  /**
   * Returns a function that finds the id of a URL, or 0. The file has no index for that, so one is built in a temporary
   * file. It lasts as long as this reader.
   */
  indexUrls(): (url: string) => number {
    try {
      this.#db.exec(`CREATE TEMP TABLE url_ids (url TEXT PRIMARY KEY, id INTEGER) WITHOUT ROWID;
        INSERT INTO url_ids SELECT url, id FROM urls ORDER BY url`);
    } catch (error) {
      throw unwritable("", error);
    }
    return (url) => Number(this.#value("SELECT id FROM url_ids WHERE url = ? ->> '$'", JSON.stringify(url)) ?? 0);
  }

  facts(id: number, names: readonly FactName[] = ALL_FACTS): PageFacts {
    return this.#uncommitted?.factsOf(id, names) ?? this.#guard(() => this.#factQuery(names).read(id));
  }

  /** A writer calls this after each commit. */
  forgetFacts(): void {
    for (const query of this.#factQueries.values()) query.clear();
  }

  #factQuery(names: readonly FactName[]): FactQuery {
    const known = this.#factQueries.get(names);
    if (known) return known;
    // Each column adds to the cost of a row, even if it is null.
    const absent = this.info().options.facts ? [] : factsWhere((spec) => spec.optional);
    const present = names.filter((name) => !absent.includes(name));
    const query = new FactQuery(present, (sql, ...values) => this.#statement(sql).get(...values));
    this.#factQueries.set(names, query);
    return query;
  }

  content(id: number): Uint8Array {
    const html = this.#uncommitted?.contentOf(id) ?? this.#value("SELECT html FROM contents WHERE id = ?", id);
    this.#expect(html instanceof Uint8Array, "the content of a page is missing");
    return html as Uint8Array;
  }

  gone(): string[] {
    const urls: string[] = [];
    this.#each<string>("gone", "place", "json_quote(url)", (url) => urls.push(url));
    return urls;
  }

  /** The tree is empty until the crawl has finished, and its ranks are written last. */
  ranks(size: number): Float64Array | undefined {
    if (this.meta("finished") !== "true") return undefined;
    const ranks = new Float64Array(size);
    this.#each<[number, number]>(
      "tree",
      "place",
      "json_array(place, page_rank)",
      ([place, rank]) => (ranks[place] = rank ?? 0),
    );
    return ranks;
  }

  kept(table: "kept" | "earlier" = "kept"): KeptPage[] {
    const pages: KeptPage[] = [];
    const json = "json_array(place, url, json(facts), html IS NOT NULL)";
    this.#each<[number, string, PageFacts, number]>(table, "place", json, ([place, url, facts, hasHtml]) => {
      const content = (): Uint8Array => this.#value(`SELECT html FROM ${table} WHERE place = ?`, place) as Uint8Array;
      pages.push({ url, facts, content: hasHtml ? content : undefined });
    });
    return pages;
  }

  /** Calls `take` with the value of the SQL expression `json` for each row, in the order of `key`. */
  #each<Row>(table: string, key: string, json: string, take: (row: Row) => void): void {
    this.#eachBatch<Row>(table, key, json, (rows) => {
      for (const row of rows) take(row);
    });
  }

  #eachBatch<Row>(table: string, key: string, json: string, take: (rows: Row[]) => void): void {
    this.#eachRange(table, key, `group_concat(${json}) AS batch`, ({ batch }) => {
      const text = `[${batch ?? ""}]`;
      take(JSON.parse(text));
      return text.length;
    });
  }

  /** Runs SQL aggregates over consecutive ranges of `key`. `take` returns the size of its row, which sets the next range. */
  #eachRange(table: string, key: string, aggregates: string, take: (row: Record<string, Value>) => number): void {
    const last = Number(this.#value(`SELECT max(${key}) FROM ${table}`));
    const sql = `SELECT ${aggregates} FROM ${table} WHERE ${key} >= ? AND ${key} < ?`;
    this.#guard(() => {
      for (let from = 0, keys = 16; from <= last; ) {
        const bytes = take(this.#statement(sql).get(from, from + keys) ?? {});
        from += keys;
        keys = Math.min(2 * keys, MAX_KEYS_PER_QUERY, Math.ceil((keys * BYTES_PER_QUERY) / bytes));
      }
    });
  }

  #value(sql: string, ...values: (string | number)[]): Value | undefined {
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
