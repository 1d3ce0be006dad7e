import type { PageFacts } from "../core/facts.js";
import type { PageRecord } from "../core/records.js";
import { jsonOfInts, RowWriter } from "./rows.js";
import { FACT_COLUMNS } from "./schema.js";
import type { Database, Value } from "./sqlite.js";

const RECORD_COLUMNS = ["id", "state", "reason", "status", "type", "links"];
const LINKS_COLUMN = RECORD_COLUMNS.indexOf("links");

/** The page records that are waiting for the next commit. */
export class RecordBatch {
  readonly #db: Database;
  /** One for each set of columns that a batch has had. */
  readonly #writers = new Map<string, RowWriter>();
  #rows: { readonly values: Value[]; readonly facts: PageFacts }[] = [];

  constructor(db: Database) {
    this.#db = db;
  }

  get size(): number {
    return this.#rows.length;
  }

  add(id: number, { state, reason, status, type, facts }: PageRecord, linkIds: Int32Array): void {
    this.#rows.push({ values: [id, state, reason ?? null, status ?? null, type ?? null, jsonOfInts(linkIds)], facts });
  }

  /** Searches from the end, because the walk mostly asks for the page that has just arrived. */
  links(id: number): Int32Array | undefined {
    const row = this.#rows.findLast(({ values }) => values[0] === id);
    return row && Int32Array.from(JSON.parse(String(row.values[LINKS_COLUMN])));
  }

  /** Writes only the columns of the facts that occur in the batch, so a crawl pays nothing for the others. */
  write(): void {
    const used = FACT_COLUMNS.filter(({ fact }) => this.#rows.some(({ facts }) => facts[fact] !== undefined));
    const columns = [...RECORD_COLUMNS, ...used.map(({ name }) => name)];
    const writer = this.#writers.get(columns.join()) ?? new RowWriter(this.#db, "outcomes", columns);
    this.#writers.set(columns.join(), writer);
    writer.writeEach(this.#rows.length, (index, values) => {
      const row = this.#rows[index];
      for (const value of row.values) values.push(value);
      for (const { fact } of used) {
        const value = row.facts[fact];
        values.push(value === true ? 1 : (value ?? null));
      }
    });
  }

  clear(): void {
    this.#rows = [];
  }
}
