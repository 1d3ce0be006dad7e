import type { PageFacts } from "../core/facts.js";
import type { PageRecord } from "../core/records.js";
import { formatLinks } from "./link-text.js";
import { RowWriter } from "./rows.js";
import { FACT_COLUMNS } from "./schema.js";
import type { Database, Value } from "./sqlite.js";

const RECORD_COLUMNS = ["id", "state", "reason", "status", "type", "links"];
const WIDTH = RECORD_COLUMNS.length;
const LINKS_COLUMN = RECORD_COLUMNS.indexOf("links");

/** The page records that are waiting for the next commit. */
export class RecordBatch {
  readonly #db: Database;
  /** There is one writer for each set of columns that a batch has used. */
  readonly #writers = new Map<string, RowWriter>();
  /** The values of `RECORD_COLUMNS`, row after row. */
  #values: Value[] = [];
  #facts: PageFacts[] = [];

  constructor(db: Database) {
    this.#db = db;
  }

  get size(): number {
    return this.#facts.length;
  }

  add(id: number, { state, reason, status, type, facts }: PageRecord, linkIds: Int32Array): void {
    this.#values.push(id, state, reason ?? null, status ?? null, type ?? null, formatLinks(linkIds));
    this.#facts.push(facts);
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
  write(): void {
    const used = FACT_COLUMNS.filter(({ fact }) => this.#facts.some((facts) => facts[fact] !== undefined));
    const columns = [...RECORD_COLUMNS, ...used.map(({ name }) => name)];
    const writer = this.#writers.get(columns.join()) ?? new RowWriter(this.#db, "outcomes", columns);
    this.#writers.set(columns.join(), writer);
    writer.writeEach(this.size, (row, values) => {
      for (let at = 0; at < WIDTH; at++) values.push(this.#values[row * WIDTH + at]);
      for (let at = 0; at < used.length; at++) {
        const value = this.#facts[row][used[at].fact];
        values.push(value === true ? 1 : (value ?? null));
      }
    });
  }

  clear(): void {
    this.#values = [];
    this.#facts = [];
  }
}
