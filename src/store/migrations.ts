// Migrations are derived from the schema, in which each table and column says which format version added it.

import { APPLICATION_ID, type Column, type Schema, type Table, versionOf } from "./schema.js";

/** The SQL that creates an empty crawl file. A new file is a migration from version 0. */
export function creationSql(schema: Schema): string {
  return `PRAGMA page_size = 8192; PRAGMA application_id = ${APPLICATION_ID}; ${migrationSql(schema, "main", 0)}`;
}

/** The SQL that migrates a file from version `from`, in one transaction. `database` is its name on the connection. */
export function migrationSql(schema: Schema, database: string, from: number): string {
  const tables = schema.tables.flatMap((table) =>
    isNewer(table, from)
      ? [createTable(database, table)]
      : table.columns
          .filter((column) => isNewer(column, from))
          .map(({ name, type }) => `ALTER TABLE ${database}.${table.name} ADD COLUMN ${name} ${type}`),
  );
  const views = Object.entries(schema.views).map(
    ([name, select]) => `DROP VIEW IF EXISTS ${database}.${name}; CREATE VIEW ${database}.${name} AS ${select}`,
  );
  return [
    "BEGIN IMMEDIATE",
    ...tables,
    ...views,
    `PRAGMA ${database}.user_version = ${versionOf(schema)}`,
    "COMMIT;",
  ].join(";\n");
}

/**
 * The SQL that makes a file of version `from` look up to date to one connection, without changing the file. SQLite
 * looks a name up among the temporary tables first, so these take the place of the file's own.
 */
export function overlaySql(schema: Schema, database: string, from: number): string {
  const statements = schema.tables.flatMap((table) => {
    if (isNewer(table, from)) return [createTable("temp", table)];
    if (!table.columns.some((column) => isNewer(column, from))) return [];
    const values = table.columns.map((column) => (isNewer(column, from) ? `NULL AS ${column.name}` : column.name));
    return [`CREATE TEMP VIEW ${table.name} AS SELECT ${values.join(", ")} FROM ${database}.${table.name}`];
  });
  return statements.join(";\n");
}

const isNewer = ({ since = 1 }: Table | Column, version: number): boolean => since > version;

function createTable(database: string, { name, columns, withoutRowid }: Table): string {
  const definitions = columns.map((column) => `${column.name} ${column.type}`).join(", ");
  return `CREATE TABLE ${database}.${name} (${definitions})${withoutRowid ? " WITHOUT ROWID" : ""}`;
}
