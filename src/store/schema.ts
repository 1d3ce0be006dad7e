import { FACTS, type FactSpec, factsWhere } from "../core/facts.js";
import { COLUMNS, type ColumnName, snakeCase, TRAILING_COLUMNS } from "../model/columns.js";

/** "Trie" in ASCII. */
export const APPLICATION_ID = 0x54726965;

export interface Column {
  readonly name: string;
  /** The SQL type with its constraints. A column that is added after its table must allow null. */
  readonly type: string;
  /** The format version that added it (default: that of its table). */
  readonly since?: number;
}

export interface Table {
  readonly name: string;
  readonly columns: readonly Column[];
  readonly withoutRowid?: true;
  /** The format version that added it (default: 1). */
  readonly since?: number;
}

/** A format of the crawl file. A later format only adds tables and columns, and may redefine the views. */
export interface Schema {
  readonly tables: readonly Table[];
  /** The `SELECT` of each view. The views are for users; sitetrie does not read them. */
  readonly views: Readonly<Record<string, string>>;
}

const SQL_TYPES = { text: "TEXT", flag: "INTEGER", number: "INTEGER", json: "TEXT", bytes: "BLOB" } as const;

/** The facts that the file stores, each with its column in `outcomes`. */
export const FACT_COLUMNS = factsWhere((spec) => spec.column).map((fact) => {
  const { type, column, since }: FactSpec = FACTS[fact];
  return { fact, isFlag: type === "flag", name: column as string, type: SQL_TYPES[type], since };
});

const columns = (types: Record<string, string>): Column[] =>
  Object.entries(types).map(([name, type]) => ({ name, type }));
const KEY = "INTEGER PRIMARY KEY";

/**
 * The links of the page `o` as a JSON array, in which a link with facts is `[element, rel, text, id]` and any other is
 * its id. The two lists are paired by grouping, because looking up each index would take quadratic time.
 */
const LINKS_WITH_FACTS = `iif(o.link_facts IS NULL OR o.state != 'ok', o.links, (
  SELECT json_group_array(json(link)) FROM (
    SELECT coalesce(json_insert(max(facts), '$[#]', max(target)), max(target)) AS link FROM (
      SELECT key, value AS target, NULL AS facts FROM json_each(o.links)
      UNION ALL SELECT key, NULL, value FROM json_each(o.link_facts))
    GROUP BY key ORDER BY key)))`;

/** The columns of the view `nodes` that are not stored facts. */
const COMPUTED: Partial<Record<ColumnName, string>> = {
  url: "u.url",
  parent: "p.url",
  depth: "t.depth",
  state: "CASE WHEN t.refusal IS NOT NULL THEN 'skipped' WHEN t.flags & 8 THEN 'broken' ELSE o.state END",
  reason: "CASE WHEN t.refusal IS NOT NULL THEN t.refusal WHEN t.flags & 8 THEN 'redirect-loop' ELSE o.reason END",
  status: "o.status",
  type: "o.type",
  orphan: "t.flags & 2 != 0",
  external: "t.flags & 4 != 0",
  finalUrl: "f.url",
  similarityHash: "t.similarity_hash",
  pageRank: "t.page_rank",
};

/** A column is in the view if it is in `COMPUTED`, or if it shows the stored fact of its name. */
function selectionOf(name: ColumnName): string | never[] {
  const stored = FACT_COLUMNS.find(({ fact }) => fact === name && fact === COLUMNS[name].fact);
  const sql = COMPUTED[name] ?? (stored && `o.${stored.name}${stored.isFlag ? " IS 1" : ""}`);
  return sql ? `${sql} AS ${snakeCase(name)}` : [];
}

const LEADING = ["url", "parent", "depth", "state", "reason", "status", "type", "title", "orphan", "external"] as const;

/** docs/crawl-file.md describes every column. */
export const SCHEMA: Schema = {
  tables: [
    { name: "meta", columns: columns({ key: "TEXT PRIMARY KEY", value: "TEXT NOT NULL" }), withoutRowid: true },
    { name: "urls", columns: columns({ id: KEY, url: "TEXT NOT NULL" }) },
    {
      name: "outcomes",
      columns: [
        ...columns({
          id: KEY,
          state: "TEXT NOT NULL",
          reason: "TEXT",
          status: "INTEGER",
          type: "TEXT",
          links: "TEXT NOT NULL",
        }),
        ...FACT_COLUMNS,
      ],
    },
    { name: "contents", columns: columns({ id: KEY, html: "BLOB NOT NULL" }), since: 2 },
    { name: "gone", columns: columns({ place: KEY, url: "TEXT NOT NULL" }), since: 2 },
    ...["kept", "earlier"].map((name) => ({
      name,
      columns: columns({ place: KEY, url: "TEXT NOT NULL", facts: "TEXT NOT NULL", html: "BLOB" }),
      since: 4,
    })),
    {
      name: "listed",
      columns: [
        ...columns({ place: KEY, id: "INTEGER NOT NULL" }),
        { name: "sitemap", type: "INTEGER", since: 3 },
        { name: "alternates", type: "TEXT", since: 4 },
      ],
    },
    {
      name: "tree",
      columns: [
        ...columns({
          place: KEY,
          id: "INTEGER NOT NULL",
          parent: "INTEGER",
          depth: "INTEGER NOT NULL",
          refusal: "TEXT",
          flags: "INTEGER NOT NULL",
        }),
        { name: "final_id", type: "INTEGER", since: 3 },
        { name: "page_rank", type: "REAL", since: 3 },
        { name: "similarity_hash", type: "TEXT", since: 3 },
      ],
    },
  ],
  views: {
    nodes: `
      SELECT t.place, t.id, ${[...LEADING, ...TRAILING_COLUMNS].flatMap(selectionOf).join(", ")}
      FROM tree t JOIN urls u ON u.id = t.id LEFT JOIN urls p ON p.id = t.parent LEFT JOIN urls f ON f.id = t.final_id
      LEFT JOIN outcomes o ON o.id = t.id AND t.refusal IS NULL`,
    links: `
      SELECT t.id AS source_id, u.id AS target_id, s.url AS source, u.url AS target, l.key AS position,
        l.value ->> 0 AS element, l.value ->> 1 AS rel, l.value ->> 2 AS text
      FROM tree t JOIN outcomes o ON o.id = t.id JOIN urls s ON s.id = t.id, json_each(${LINKS_WITH_FACTS}) l
      CROSS JOIN urls u ON u.id = abs(iif(l.type = 'array', l.value ->> 3, l.value))
      WHERE t.refusal IS NULL`,
  },
};

/** The format version of a schema is that of its newest table or column. */
export function versionOf({ tables }: Schema): number {
  return Math.max(...tables.flatMap((table) => [table, ...table.columns]).map(({ since = 1 }) => since));
}

export const FORMAT_VERSION = versionOf(SCHEMA);
