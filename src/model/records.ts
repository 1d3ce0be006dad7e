// Reads the columns of `columns.ts`: as records, and as the cells of a flat table.
import type { FactName, PageFacts } from "../core/facts.js";
import { type Graph, hasFacts } from "../core/graph.js";
import { pageRanks } from "../core/ranks.js";
import type { Cell } from "../util/csv.js";
import {
  COLUMNS,
  type Column,
  type ColumnName,
  FACT_COLUMNS,
  type LEADING_FACTS,
  type Row,
  snakeCase,
} from "./columns.js";
import { inboundCounts } from "./nodes.js";

type ValueOf<One> = One extends Column<infer Value> ? Value : never;
/** A property is optional if a node may lack its value. It keeps the doc comment of its column. */
type RecordOf<Table> = {
  [Name in keyof Table as undefined extends ValueOf<Table[Name]> ? never : Name]: ValueOf<Table[Name]>;
} & {
  [Name in keyof Table as undefined extends ValueOf<Table[Name]> ? Name : never]?: Exclude<
    ValueOf<Table[Name]>,
    undefined
  >;
};

/** What a record says about a page. The facts from `description` on need the option `facts`. */
export interface RecordFacts extends RecordOf<typeof LEADING_FACTS & typeof FACT_COLUMNS> {}

/** One node of the link graph: a line of `--format jsonl`. */
export interface NodeRecord extends RecordOf<typeof COLUMNS> {}

export interface TableOptions {
  readonly responseTime?: boolean;
  /** The records are for `onNode`, and only have what is known while a crawl runs. */
  readonly isEarly?: boolean;
}

/** A column whose values are single cells. */
export interface FlatColumn {
  /** Its name in a file. */
  readonly name: string;
  /** Its name in the explorer's address, if that differs. */
  readonly id?: string;
  readonly label?: string;
  readonly type: Exclude<Column["type"], "json">;
  read(row: Row): Cell;
}

const TITLE: readonly FactName[] = ["title"];
const MESSAGE: readonly FactName[] = ["message"];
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
    const { extract, source } = graph.info.options;
    const has = { facts: hasFacts(graph.info), extract, source, responseTime };
    this.columns = (Object.entries(COLUMNS) as [ColumnName, Column][]).filter(([, { needs }]) => !needs || has[needs]);
    this.#graph = graph;
    const facts = this.columns.flatMap(([, { fact }]) => fact ?? []);
    this.#facts = factLists.get(facts.join()) ?? facts;
    factLists.set(facts.join(), this.#facts);
    this.#ranks = isEarly ? undefined : pageRanks(graph);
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

  /** The facts with which a flat table ends. */
  flatFacts(): FlatColumn[] {
    return this.columns.filter(([name]) => name in FACT_COLUMNS).map(([name]) => flat(name));
  }

  /** The columns of `--format csv`, which the explorer has too. */
  csvColumns(): FlatColumn[] {
    const inbound = inboundCounts(this.#graph);
    const leading: FlatColumn[] = [
      ...(["url", "title", "depth", "state", "status", "reason", "type", "parent"] as const).map(flat),
      { name: "links_in", type: "int", read: ({ node }) => inbound[node] },
      { name: "links_out", type: "int", read: ({ graph, node }) => graph.linkCount(node) },
    ];
    const names = Object.keys(this.#graph.info.options.extract ?? {});
    let last: { row: Row; fields: NodeRecord["fields"] } | undefined;
    // Most readers of CSV would silently drop one of two columns with the same name.
    const fields = names.map(
      (name): FlatColumn => ({
        name: leading.some((column) => column.name === name) ? `field:${name}` : name,
        id: `field:${name}`,
        label: name,
        type: "string",
        read(row) {
          if (last?.row !== row) last = { row, fields: COLUMNS.fields.read(row) };
          return last.fields?.[name];
        },
      }),
    );
    const facts = this.flatFacts().map((one) =>
      names.includes(one.name) ? { ...one, id: one.name, name: `fact:${one.name}` } : one,
    );
    return [...leading, ...fields, ...facts];
  }

  #shownFacts(node: number): PageFacts {
    const graph = this.#graph;
    const state = graph.state(node);
    if (graph.info.options.source) return state === "broken" ? { message: graph.facts(node, MESSAGE).message } : {};
    if (state !== "ok") return {};
    // The other facts of an external link depend on whether it came from a cache.
    return graph.external(node) ? { title: graph.facts(node, TITLE).title } : graph.facts(node, this.#facts);
  }
}

export function flat(name: ColumnName): FlatColumn {
  const { type, read, label, cell = JSON.stringify }: Column = COLUMNS[name];
  if (type !== "json") return { name: snakeCase(name), label, type, read: read as FlatColumn["read"] };
  const text = (value: unknown) => (value ? cell(value) : undefined);
  return { name: snakeCase(name), label, type: "string", read: (row) => text(read(row)) };
}
