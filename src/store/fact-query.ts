import { FACTS, type FactName, type PageFacts } from "../core/facts.js";
import { FACT_COLUMNS } from "./schema.js";
import type { Value } from "./sqlite.js";

/** Runs a query, and returns its first row. */
type FirstRow = (sql: string, ...values: number[]) => Record<string, Value> | undefined;

const IDS_PER_BLOCK = 128;
const SLOTS = 64;

/**
 * Reads one list of facts. A query costs far more than a short row does, and readers go through the pages in about the
 * order of their ids, so short facts are read a block at a time.
 */
export class FactQuery {
  readonly #firstRow: FirstRow;
  readonly #columns: typeof FACT_COLUMNS;
  readonly #selectOne: string;
  /** It is undefined if any of the facts can be long. */
  readonly #selectBlock: string | undefined;
  readonly #blocks: { readonly first: number; rows?: Value[][] }[] = [];

  constructor(names: readonly FactName[], firstRow: FirstRow) {
    this.#firstRow = firstRow;
    this.#columns = FACT_COLUMNS.filter(({ fact }) => names.includes(fact));
    const list = this.#columns.map(({ name }) => name).join();
    this.#selectOne = `SELECT ${list} FROM outcomes WHERE id = ?`;
    if (names.some((name) => FACTS[name].type === "json" || FACTS[name].type === "bytes")) return;
    this.#selectBlock = `SELECT group_concat(json_array(${list}, id)) AS batch FROM outcomes WHERE id >= ? AND id < ?`;
  }

  read(id: number): PageFacts {
    if (this.#columns.length === 0) return {};
    const values = this.#fromBlock(id) ?? Object.values(this.#firstRow(this.#selectOne, id) ?? {});
    const facts: Record<string, unknown> = {};
    for (let at = 0; at < this.#columns.length; at++) {
      const { fact, isFlag } = this.#columns[at];
      facts[fact] = isFlag ? values[at] === 1 || undefined : (values[at] ?? undefined);
    }
    return facts;
  }

  /** Forgets what was read, because the file has changed. */
  clear(): void {
    this.#blocks.length = 0;
  }

  #fromBlock(id: number): Value[] | undefined {
    if (this.#selectBlock === undefined) return undefined;
    const first = id - (id % IDS_PER_BLOCK);
    const slot = (first / IDS_PER_BLOCK) % SLOTS;
    const block = this.#blocks[slot];
    // A block is read on its second miss in a row, so that a reader which jumps about does not pay for whole blocks.
    if (block?.first !== first) {
      this.#blocks[slot] = { first };
      return undefined;
    }
    if (!block.rows) {
      const rows: Value[][] = JSON.parse(
        `[${this.#firstRow(this.#selectBlock, first, first + IDS_PER_BLOCK)?.batch ?? ""}]`,
      );
      block.rows = new Array(IDS_PER_BLOCK);
      for (const row of rows) block.rows[(row[this.#columns.length] as number) - first] = row;
    }
    return block.rows[id - first];
  }
}
