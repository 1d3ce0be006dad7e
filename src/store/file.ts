import { closeSync, openSync, readSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SitetrieError } from "../core/errors.js";
import { codeOf } from "../util/errors.js";
import { bestEffort, explainFileError } from "../util/file-errors.js";
import { creationSql, migrationSql, overlaySql } from "./migrations.js";
import { APPLICATION_ID, FORMAT_VERSION, SCHEMA } from "./schema.js";
import { connect, type Database, firstValue, lock, probeFolder, rollBack, unreadable, unwritable } from "./sqlite.js";
import { explainStoreError, isBusy } from "./sqlite-errors.js";

const MAGIC = "SQLite format 3\0";
const APPLICATION_ID_AT = 68;

/**
 * The number of connections that this process has to each file, by real path. Closing any descriptor of a file drops
 * all of the process's locks on it, so the header of a file that SQLite has open must not be read directly.
 */
const connections = new Map<string, number>();

/** Returns the canonical path of a file, which need not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    try {
      return join(realpathSync(dirname(path)), basename(path));
    } catch (error) {
      const message =
        codeOf(error) === "ENOENT"
          ? `The folder of ${path} does not exist. Create it, or name another file.`
          : `Cannot use ${path}: ${explainFileError(error)}`;
      throw new SitetrieError("BAD_FILE", message);
    }
  }
}

/** A sidecar file may be replaced or removed at any time, so it has a name that no user would choose. */
export const sidecarPath = (path: string, purpose: string): string => `${realPath(path)}-sitetrie-${purpose}`;

/** Returns a text that changes whenever the file is written or replaced, or undefined if it cannot be read. */
export function stampOf(path: string): string | undefined {
  try {
    const real = realpathSync(path);
    const log = statSync(`${real}-wal`, { bigint: true, throwIfNoEntry: false });
    const files = [statSync(real, { bigint: true }), ...(log?.size ? [log] : [])];
    return files.map(({ ino, size, mtimeNs, ctimeNs }) => [ino, size, mtimeNs, ctimeNs]).join(" ");
  } catch {
    return undefined;
  }
}

/** Reads only the header, because SQLite would leave its own files beside another program's database. */
export function kindOfFile(path: string): "none" | "crawl" | "database" | "other" {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return "other";
    if (stats.size === 0) return "none";
    if (connections.has(realPath(path))) return "crawl";
    const header = Buffer.alloc(100);
    const file = openSync(path, "r");
    readSync(file, header);
    closeSync(file);
    if (header.toString("latin1", 0, MAGIC.length) !== MAGIC) return "other";
    return header.readUInt32BE(APPLICATION_ID_AT) === APPLICATION_ID ? "crawl" : "database";
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "none";
    throw new SitetrieError("BAD_FILE", `Cannot use ${path}: ${explainFileError(error)}`);
  }
}

/** Opens a crawl file. One of an earlier format is migrated when it is opened for writing, and never when read. */
export function openFile(path: string, readOnly: boolean): Database {
  const kind = kindOfFile(path);
  if (kind === "none") {
    throw new SitetrieError("BAD_FILE", `There is no crawl at ${path}. Create one with: sitetrie URL --db ${path}`);
  }
  if (kind !== "crawl") {
    const what = kind === "database" ? "another program's database" : "not a crawl file";
    throw new SitetrieError("BAD_FILE", `${path} is ${what}. It was left as it is: name another file.`);
  }
  let db: Database | undefined;
  try {
    db = attach(realPath(path), readOnly);
    const version = Number(firstValue(db.prepare("PRAGMA crawl.user_version")));
    if (version <= FORMAT_VERSION) {
      if (version < FORMAT_VERSION) db.exec((readOnly ? overlaySql : migrationSql)(SCHEMA, "crawl", version));
      return db;
    }
    const cause = `${path} has format ${version}, from a newer sitetrie; this one reads up to ${FORMAT_VERSION}.`;
    throw new SitetrieError("BAD_FILE", `${cause} It was left as it is: upgrade sitetrie to open it.`);
  } catch (error) {
    db?.close();
    throw unreadable(path, error);
  }
}

/**
 * Attaches the file to an empty connection as `schema`, which every pragma must then name. @photostructure/sqlite keeps
 * a closed connection's file and locks until its statements are garbage-collected, but releases a detached file at
 * once.
 */
export function attach(real: string, readOnly: boolean, schema = "crawl"): Database {
  const db = connect(":memory:", readOnly);
  try {
    db.exec("PRAGMA busy_timeout = 5000");
    db.prepare(`ATTACH ? AS ${schema}`).run(real);
  } catch (error) {
    db.close();
    throw error;
  }
  connections.set(real, (connections.get(real) ?? 0) + 1);
  return {
    exec: (sql) => db.exec(sql),
    prepare: (sql) => db.prepare(sql),
    close() {
      rollBack(db);
      db.exec(`DETACH ${schema}`);
      db.close();
      const left = (connections.get(real) ?? 1) - 1;
      if (left === 0) connections.delete(real);
      else connections.set(real, left);
    },
  };
}

/** Creates the file and runs the SQL `fill` under a temporary name, so that a kill leaves a complete file or none. */
export function createFile(path: string, fill: string): void {
  const real = realPath(path);
  const draft = sidecarPath(path, "new");
  try {
    removeFile(draft);
    // SQLite would replay the write-ahead log of an earlier crawl of this name into the new file.
    removeFile(real);
    const db = connect(draft);
    try {
      db.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; ${creationSql(SCHEMA)} ${fill}`);
    } finally {
      db.close();
    }
    renameSync(draft, real);
  } catch (error) {
    // The draft still takes up its space, which the search for the cause relies on.
    const failure = unwritable(path, error);
    bestEffort(() => rmSync(draft));
    throw failure;
  }
}

/** The path of the draft, in which a refresh writes the crawl that will replace this one. */
export const draftOf = (path: string): string => sidecarPath(path, "refresh");

export function removeFile(real: string): void {
  try {
    for (const suffix of ["", "-wal", "-shm", "-journal"]) rmSync(real + suffix, { force: true });
  } catch (cause) {
    throw new SitetrieError("WRITE_FAILED", `Cannot remove ${real}: ${explainFileError(cause)}`, { cause });
  }
}

/**
 * Makes a file readable again in a folder that lacks the shared memory of WAL mode. SQLite does without shared memory
 * if a connection is exclusive from its first access.
 */
export function leaveWalMode(real: string): void {
  const db = connect(real);
  try {
    db.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE");
  } finally {
    db.close();
  }
}

/**
 * Locks out other writers until the returned function is called. It takes an SQLite lock on an empty sidecar file, so
 * the operating system releases it however the process ends, and it does not block readers of the crawl.
 */
export function lockFile(path: string): () => void {
  const name = sidecarPath(path, "lock");
  let db: Database;
  try {
    db = lock(name);
  } catch (error) {
    if (error instanceof SitetrieError) throw error;
    const fault = probeFolder(name);
    const message =
      fault === undefined && isBusy(error)
        ? `Another crawl is writing ${path}. Wait for it or stop it; "sitetrie export" can read the file meanwhile.`
        : `Cannot create a lock file beside ${path}: ${fault ?? explainStoreError(error)}`;
    throw new SitetrieError("BAD_FILE", message, { cause: error });
  }
  return () => {
    db.close();
    bestEffort(() => rmSync(name));
  };
}
