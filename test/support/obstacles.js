import { join } from "node:path";
import { connect } from "../../dist/store/sqlite.js";
import { records, scratch } from "./site.js";

export function query(file, sql) {
  const db = connect(file);
  const rows = db.prepare(sql).all().map(Object.values);
  db.close();
  return rows;
}

/** Crawls into a file, and returns the obstacles that it holds, by path. */
export async function obstaclesOf(start, { db = join(scratch(), "site.db"), ...options } = {}) {
  await records(start, { ...options, db });
  const rows = query(db, "SELECT url, obstacle FROM outcomes JOIN urls USING (id) WHERE obstacle IS NOT NULL");
  return Object.fromEntries(rows.map(([url, obstacle]) => [new URL(url).pathname, obstacle]));
}
