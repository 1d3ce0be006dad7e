import type { FactName, PageFacts } from "../core/facts.js";
import type { PageRecord } from "../core/records.js";
import { formatLinks } from "./link-text.js";
import { RowWriter } from "./rows.js";
import { FACT_COLUMNS } from "./schema.js";
import type { Database, Value } from "./sqlite.js";

/** A larger batch would keep the threads waiting for their next URLs while it is written. */
const MAX_RECORDS = 512;
const MAX_CONTENT_BYTES = 4 * 1024 * 1024;

const RECORD_COLUMNS = ["id", "state", "reason", "status", "type", "links"];
const STORED = new Set<FactName>(FACT_COLUMNS.map(({ fact }) => fact));
const WIDTH = RECORD_COLUMNS.length;
const LINKS_COLUMN = RECORD_COLUMNS.indexOf("links");

/** The page records that are waiting for the next commit. */
export class RecordBatch {
  /** There is one writer for each set of columns that a batch has used. */
  readonly #writers = new Map<string, RowWriter>();
  /** The values of `RECORD_COLUMNS`, row after row. */
  #values: Value[] = [];
  #facts: PageFacts[] = [];
  readonly #factsById = new Map<number, PageFacts>();
  #contentWriter: RowWriter | undefined;
  #contents: [id: number, html: Uint8Array][] = [];
  #contentBytes = 0;

  isFull(scale: number): boolean {
    return this.#facts.length >= scale * MAX_RECORDS || this.#contentBytes >= MAX_CONTENT_BYTES;
  }

  add(id: number, { state, reason, status, type, facts }: PageRecord, linkIds: Int32Array): void {
    this.#values.push(id, state, reason ?? null, status ?? null, type ?? null, formatLinks(linkIds));
    this.#facts.push(facts);
    this.#factsById.set(id, facts);
    if (facts.content === undefined) return;
    this.#contents.push([id, facts.content]);
    this.#contentBytes += facts.content.length;
  }

  /** Returns what the file will give for these facts of a record, if that is in the batch. */
  factsOf(id: number, names: readonly FactName[]): PageFacts | undefined {
    const all = this.#factsById.get(id);
    if (!all) return undefined;
    const facts: Record<string, unknown> = {};
    for (let at = 0; at < names.length; at++) if (STORED.has(names[at])) facts[names[at]] = all[names[at]];
    return facts;
  }

  contentOf(id: number): Uint8Array | undefined {
    return this.#factsById.get(id)?.content;
  }

  /** The links of the pages from `first` to `last`, in the form of `LINK_ROWS`. */
  linkRows(first: number, last: number): Uint8Array {
    let rows = "";
    for (let row = 0; row < this.#values.length; row += WIDTH) {
      const id = this.#values[row] as number;
      if (id >= first && id <= last) rows += `${id}${this.#values[row + LINKS_COLUMN]}`;
    }
    return Buffer.from(rows, "latin1");
  }

  /** Writes only the columns of the facts that occur in the batch, so a crawl pays nothing for the others. */
  write(db: Database): void {
    const names = new Set<string>();
    for (let row = 0; row < this.#facts.length; row++) for (const name in this.#facts[row]) names.add(name);
    const used = FACT_COLUMNS.filter(({ fact }) => names.has(fact));
    const columns = [...RECORD_COLUMNS, ...used.map(({ name }) => name)];
    const writer = this.#writers.get(columns.join()) ?? new RowWriter(db, "outcomes", columns);
    this.#writers.set(columns.join(), writer);
    // SQLite appends a row faster than it inserts one between others.
    const rows = this.#facts.map((_, row) => row);
    rows.sort((a, b) => (this.#values[a * WIDTH] as number) - (this.#values[b * WIDTH] as number));
    writer.writeEach(rows.length, (index, values) => {
      const row = rows[index];
      for (let at = 0; at < WIDTH; at++) values.push(this.#values[row * WIDTH + at]);
      for (let at = 0; at < used.length; at++) {
        const value = this.#facts[row][used[at].fact];
        values.push(value === true ? 1 : (value ?? null));
      }
    });
    this.#contentWriter ??= new RowWriter(db, "contents", ["id", "html"]);
    this.#contentWriter.writeEach(this.#contents.length, (row, values) => values.push(...this.#contents[row]));
  }

  clear(): void {
    this.#values = [];
    this.#facts = [];
    this.#factsById.clear();
    this.#contents = [];
    this.#contentBytes = 0;
  }
}
