import { createRequire } from "node:module";
import { assetUrl } from "../assets.js";
import { SitetrieError } from "../core/errors.js";
import { messageOf } from "../util/errors.js";

export type Value = string | number | null;

export interface Statement {
  run(...values: Value[]): unknown;
  get(...values: Value[]): Record<string, Value> | undefined;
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

/** Earlier releases of `node:sqlite` print a warning, and the library prints nothing. */
const FIRST_QUIET_NODE = 26;

/** The path "" opens a temporary file, which disappears even if the process is killed. */
export function connect(path: string, readOnly = false): Database {
  const builtIn = Number.parseInt(process.versions.node, 10) >= FIRST_QUIET_NODE;
  const driver: Driver = createRequire(assetUrl("index.js"))(builtIn ? "node:sqlite" : "@photostructure/sqlite");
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

function resultCode(error: unknown): number {
  return typeof error === "object" && error !== null && "errcode" in error ? Number(error.errcode) & 0xff : 0;
}

export const isBusy = (error: unknown): boolean => resultCode(error) === 5;

export function unreadable(path: string, error: unknown): SitetrieError {
  if (error instanceof SitetrieError) return error;
  const message =
    isBusy(error) || resultCode(error) === 14 || resultCode(error) === 8
      ? `Cannot open ${path}: ${messageOf(error)}. Check its permissions and its folder's, and close other programs that use it.`
      : `${path} is damaged (${messageOf(error)}). It was left as it is: restore a copy, or crawl into a new file.`;
  return new SitetrieError("BAD_FILE", message, { cause: error });
}

export function unwritable(path: string, error: unknown): SitetrieError {
  if (error instanceof SitetrieError) return error;
  const message = path
    ? `Cannot write ${path}: ${messageOf(error)}. What was saved is intact: free some space, then run the same command to resume.`
    : `Cannot write the temporary crawl file: ${messageOf(error)}. Free some space, or use --db to keep it on another disk.`;
  return new SitetrieError("WRITE_FAILED", message, { cause: error });
}
