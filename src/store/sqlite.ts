import { rmSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SitetrieError } from "../core/errors.js";
import { messageOf } from "../util/errors.js";
import { bestEffort } from "../util/file-errors.js";
import { loadDriver } from "./driver.js";
import { explainStoreError, isBusy, isDamage, NO_LOCKS } from "./sqlite-errors.js";

export type Value = string | number | Uint8Array | null;

export interface Statement {
  run(...values: Value[]): unknown;
  get(...values: Value[]): Record<string, Value> | undefined;
  all(...values: Value[]): Record<string, Value>[];
}

/** The part of `node:sqlite` that the store uses. @photostructure/sqlite has the same API. */
export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

interface Driver {
  DatabaseSync: new (path: string, options: { readOnly: boolean }) => Database;
}

let driver: Driver | undefined;

/** The path "" opens a temporary file, which disappears even if the process is killed. */
export function connect(path: string, readOnly = false): Database {
  driver ??= loadDriver() as Driver;
  return new driver.DatabaseSync(path, { readOnly });
}

/** The first column of the first row. */
export function firstValue(statement: Statement, ...values: Value[]): Value | undefined {
  const row = statement.get(...values);
  return row && Object.values(row)[0];
}

export function rollBack(db: Database): void {
  try {
    db.exec("ROLLBACK");
  } catch {
    // No transaction was open, or SQLite has rolled it back by itself.
  }
}

/** Takes SQLite's exclusive lock on an empty file. Closing the connection releases it. */
export function lock(file: string): Database {
  const db = connect(file);
  try {
    db.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/**
 * Writes and locks a scratch file beside `path`, and returns the explanation if that fails. SQLite does not pass on
 * the system's error code, and it reports a file system without locks as if another process held the lock.
 */
export function probeFolder(path: string): string | undefined {
  const file = join(dirname(path), `sitetrie-probe-${Math.random().toString(36).slice(2)}`);
  try {
    writeFileSync(file, Buffer.alloc(4096));
    truncateSync(file);
    lock(file).close();
    return undefined;
  } catch (error) {
    return isBusy(error) ? NO_LOCKS : explainStoreError(error);
  } finally {
    bestEffort(() => rmSync(file));
  }
}

export function unreadable(path: string, error: unknown): SitetrieError {
  if (error instanceof SitetrieError) return error;
  const message = isDamage(error)
    ? `${path} is damaged (${messageOf(error)}). It was left as it is: restore a copy, or crawl into a new file.`
    : `Cannot open ${path}: ${explainStoreError(error)}`;
  return new SitetrieError("BAD_FILE", message, { cause: error });
}

export function unwritable(path: string, error: unknown): SitetrieError {
  if (error instanceof SitetrieError) return error;
  const message = path
    ? `Cannot write ${path}: ${probeFolder(path) ?? explainStoreError(error)} A later run resumes from what was saved.`
    : `Cannot write the temporary crawl file: ${explainStoreError(error)} Use --db or TMPDIR to keep it on another disk.`;
  return new SitetrieError("WRITE_FAILED", message, { cause: error });
}
