// These tests migrate the format-1 fixture to an invented later format.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { creationSql, migrationSql, overlaySql } from "../../dist/store/migrations.js";
import { FORMAT_VERSION, SCHEMA, versionOf } from "../../dist/store/schema.js";
import { connect } from "../../dist/store/sqlite.js";
import { ROOT, scratch } from "../support/site.js";

const since = FORMAT_VERSION + 1;
const LATER = {
  tables: [
    ...SCHEMA.tables.map((table) =>
      table.name === "outcomes"
        ? { ...table, columns: [...table.columns, { name: "extra", type: "TEXT", since }] }
        : table,
    ),
    { name: "extras", columns: [{ name: "id", type: "INTEGER PRIMARY KEY" }], since },
  ],
  views: { ...SCHEMA.views, nodes: SCHEMA.views.nodes.replace("SELECT", "SELECT o.extra,") },
};
const COUNTS =
  "SELECT count(*) AS records, count(extra) AS filled, (SELECT count(*) FROM extras) AS extras FROM outcomes";

function openFixture(readOnly) {
  const file = join(scratch(), "old.db");
  copyFileSync(join(ROOT, "test/fixtures/format-1.db"), file);
  const db = connect(":memory:", readOnly);
  db.prepare("ATTACH ? AS crawl").run(file);
  const { records } = db.prepare("SELECT count(*) AS records FROM outcomes").get();
  return { file, db, records };
}

const layoutOf = (db, database) =>
  db
    .prepare(
      `SELECT t.name || '.' || c.name || ' ' || c.type || ' ' || c."notnull" || ' ' || c.pk AS line
       FROM ${database}.sqlite_schema t, pragma_table_info(t.name, '${database}') c ORDER BY 1`,
    )
    .all()
    .map(({ line }) => line);

test("an old file reads as the new format and is not changed", () => {
  const { file, db, records } = openFixture(true);
  const before = readFileSync(file);
  db.exec(overlaySql(LATER, "crawl", 1));
  expect({ ...db.prepare(COUNTS).get() }).toEqual({ records, filled: 0, extras: 0 });
  db.close();
  expect(readFileSync(file).equals(before)).toBe(true);
});

test("a migrated file keeps its rows and has the layout of a new file", () => {
  const { db, records } = openFixture(false);
  const nodes = db.prepare("SELECT url, state, title FROM nodes").all();
  db.exec(migrationSql(LATER, "crawl", 1));
  expect(db.prepare("PRAGMA crawl.user_version").get().user_version).toBe(versionOf(LATER));
  expect({ ...db.prepare(COUNTS).get() }).toEqual({ records, filled: 0, extras: 0 });
  expect(db.prepare("SELECT url, state, title FROM nodes WHERE extra IS NULL").all()).toEqual(nodes);
  const fresh = connect(":memory:");
  fresh.exec(creationSql(LATER));
  expect(layoutOf(db, "crawl")).toEqual(layoutOf(fresh, "main"));
  for (const one of [db, fresh]) one.close();
});

test("a migration that fails leaves the file in its old format", () => {
  const { db } = openFixture(false);
  const before = layoutOf(db, "crawl");
  expect(() => db.exec(migrationSql({ ...LATER, views: { nodes: "not SQL" } }, "crawl", 1))).toThrow();
  db.exec("ROLLBACK");
  expect(db.prepare("PRAGMA crawl.user_version").get().user_version).toBe(1);
  expect(layoutOf(db, "crawl")).toEqual(before);
  db.close();
});
