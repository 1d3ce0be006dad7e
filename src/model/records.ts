// Reads the columns of `columns.ts`: as records, and as the cells of a flat table.

import type { FactName, PageFacts } from "../core/facts.js";
import { type Graph, hasFacts } from "../core/graph.js";
import { type Fields, fieldSpecs } from "../core/rows.js";
import type { Cell } from "../util/csv.js";
import { COLUMNS, type Column, type ColumnName, type Row, snakeCase, TRAILING_COLUMNS } from "./columns.js";
import { modelOf } from "./index.js";
import { inboundCounts } from "./nodes.js";

// Both types map over the keys of `COLUMNS`, so that an editor shows the doc comment of a column on its property.
type Values = { [Name in keyof typeof COLUMNS]: ReturnType<(typeof COLUMNS)[Name]["read"]> };
type Always = { [Name in keyof Values as undefined extends Values[Name] ? never : Name]: Values[Name] };
type Sometimes = { [Name in keyof Values]?: Exclude<Values[Name], undefined> };

/** One node of the link graph: a line of `--format jsonl`. */
export interface NodeRecord extends Always, Omit<Sometimes, keyof Always> {}

/** What a record says about a page. The facts from `description` on need the option `facts`. */
export type RecordFacts = Omit<NodeRecord, keyof Always | NotFact>;
type NotFact = "status" | "reason" | "type" | "orphan" | "external" | "linkFacts";

export interface TableOptions {
  readonly responseTime?: boolean;
  /** The records are for `onNode`, and only have what is known while a crawl runs. */
  readonly isEarly?: boolean;
}

/** A column whose values are single cells. */
export interface FlatColumn {
  readonly name: string;
  /** Its name in the explorer's address, if that is not its name in a file. */
  readonly id?: string;
  readonly label?: string;
  readonly type: Exclude<Column["type"], "json">;
  read(row: Row): Cell;
}

const TITLE: readonly FactName[] = ["title"];
/** The reader of a file keeps a query for each array of names, so equal lists must be one array. */
const factLists = new Map<string, readonly FactName[]>();

/** The columns of one crawl. They depend on its options and never on its pages, so that a program can rely on them. */
export class NodeTable {
  readonly columns: readonly (readonly [ColumnName, Column])[];
  readonly #graph: Graph;
  readonly #facts: readonly FactName[];
  readonly #ranks: Float64Array | undefined;
  readonly #isEarly: boolean;

  constructor(graph: Graph, { responseTime, isEarly = false }: TableOptions) {
    const { extract, each, source } = graph.info.options;
    const has = { facts: hasFacts(graph.info), extract: !each && extract, source, responseTime };
    this.columns = (Object.entries(COLUMNS) as [ColumnName, Column][]).filter(([, { needs }]) => !needs || has[needs]);
    this.#graph = graph;
    const facts = this.columns.flatMap(([, { fact }]) => fact ?? []);
    this.#facts = factLists.get(facts.join()) ?? facts;
    factLists.set(facts.join(), this.#facts);
    this.#ranks = isEarly ? undefined : modelOf(graph).ranks;
    this.#isEarly = isEarly;
  }

  row(node: number): Row {
    return { graph: this.#graph, node, facts: this.#shownFacts(node), ranks: this.#ranks, isEarly: this.#isEarly };
  }

  record(node: number): NodeRecord {
    const row = this.row(node);
    const record: Partial<Record<ColumnName, unknown>> = {};
    for (const [name, { read }] of this.columns) {
      const value = read(row);
      if (value !== undefined) record[name] = value;
    }
    return record as NodeRecord;
  }

  /** The columns with which a flat table ends. */
  trailing(): FlatColumn[] {
    return this.columns.filter(([name]) => TRAILING_COLUMNS.includes(name)).map(([name]) => flat(name));
  }

  /** The columns of `--format csv`, which the explorer has too. */
  csvColumns(): FlatColumn[] {
    const inbound = inboundCounts(this.#graph);
    const leading: FlatColumn[] = [
      ...(["url", "title", "depth", "state", "status", "reason", "type", "parent"] as const).map(flat),
      { name: "links_in", type: "int", read: ({ node }) => inbound[node] },
      { name: "links_out", type: "int", read: ({ graph, node }) => graph.linkCount(node) },
    ];
    const { extract, each } = this.#graph.info.options;
    const names = each ? [] : fieldSpecs(extract).map(({ name }) => name);
    let last: [Row, NodeRecord["fields"]] | undefined;
    const fieldsOf = (row: Row) => {
      if (last?.[0] !== row) last = [row, COLUMNS.fields.read(row)];
      return last[1];
    };
    // Most readers of CSV would silently drop one of two columns with the same name.
    const fields = names.map((label): FlatColumn => {
      const id = `field:${label}`;
      const read = (row: Row) => fieldCell(fieldsOf(row)?.[label]);
      return { name: leading.some(({ name }) => name === label) ? id : label, id, label, type: "string", read };
    });
    const renamed = (one: FlatColumn) => ({ ...one, id: one.name, name: `fact:${one.name}` });
    return [...leading, ...fields, ...this.trailing().map((one) => (names.includes(one.name) ? renamed(one) : one))];
  }

  #shownFacts(node: number): PageFacts {
    const graph = this.#graph;
    const state = graph.state(node);
    if (graph.info.options.source) return state === "broken" ? { message: graph.facts(node, this.#facts).message } : {};
    // A page that navigated or failed in the browser still has the facts of its response.
    const wasRendered = graph.info.options.render && graph.status(node) === 200 && !graph.external(node);
    if (state !== "ok" && !wasRendered) return {};
    // The other facts of an external link depend on whether it came from a cache.
    return graph.external(node) ? { title: graph.facts(node, TITLE).title } : graph.facts(node, this.#facts);
  }
}

/** A list is written as JSON, because any separator could also stand in a value. */
export const fieldCell = (value: Fields[string] | undefined): Cell =>
  value && typeof value === "object" ? JSON.stringify(value) : value;

export function flat(name: ColumnName): FlatColumn {
  const { type, read, label, cell = JSON.stringify }: Column = COLUMNS[name];
  if (type !== "json") return { name: snakeCase(name), label, type, read: read as FlatColumn["read"] };
  const text = (value: unknown) => (value ? cell(value) : undefined);
  return { name: snakeCase(name), label, type: "string", read: (row) => text(read(row)) };
}
