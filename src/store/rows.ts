import type { Database, Statement, Value } from "./sqlite.js";

const ROWS_PER_STATEMENT = 64;

/** Writes rows to one table, many in each statement, because a call into SQLite costs more than a row does. */
export class RowWriter {
  readonly #db: Database;
  readonly #table: string;
  readonly #columns: readonly string[];
  #one: Statement | undefined;
  #many: Statement | undefined;

  constructor(db: Database, table: string, columns: readonly string[]) {
    this.#db = db;
    this.#table = table;
    this.#columns = columns;
  }

  /** `values` holds one row after another. */
  #write(values: readonly Value[]): void {
    const width = this.#columns.length;
    const step = ROWS_PER_STATEMENT * width;
    let at = 0;
    for (; at + step <= values.length; at += step) {
      this.#many ??= this.#prepare(ROWS_PER_STATEMENT);
      this.#many.run(...values.slice(at, at + step));
    }
    for (; at < values.length; at += width) {
      this.#one ??= this.#prepare(1);
      this.#one.run(...values.slice(at, at + width));
    }
  }

  /** Writes `count` rows without holding them all in memory. `add` pushes the values of one row. */
  writeEach(count: number, add: (index: number, values: Value[]) => void): void {
    for (let first = 0; first < count; first += ROWS_PER_STATEMENT) {
      const values: Value[] = [];
      for (let index = first; index < Math.min(count, first + ROWS_PER_STATEMENT); index++) add(index, values);
      this.#write(values);
    }
  }

  #prepare(rows: number): Statement {
    const row = `(${this.#columns.map(() => "?")})`;
    return this.#db.prepare(`INSERT OR REPLACE INTO ${this.#table} (${this.#columns}) VALUES ${Array(rows).fill(row)}`);
  }
}
