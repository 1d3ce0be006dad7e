import { closeSync, openSync, readSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SitetrieError } from "../core/errors.js";
import { codeOf, messageOf } from "../util/errors.js";
import { creationSql, migrationSql, overlaySql } from "./migrations.js";
import { APPLICATION_ID, FORMAT_VERSION, SCHEMA } from "./schema.js";
import { connect, type Database, firstValue, isBusy, rollBack, unreadable, unwritable } from "./sqlite.js";

const MAGIC = "SQLite format 3\0";
const APPLICATION_ID_AT = 68;

/**
 * Connections of this process, by real path. Closing any descriptor of a file drops all of the process's locks on it,
 * so the header of a file that SQLite has open must not be read behind its back.
 */
const connections = new Map<string, number>();

/** One name for a file, which need not exist yet, however it is reached. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    try {
      return join(realpathSync(dirname(path)), basename(path));
    } catch {
      throw new SitetrieError("BAD_FILE", `The folder of ${path} does not exist. Create it, or name another file.`);
    }
  }
}

/** A file beside the crawl that may be replaced and removed, so its name is none that a person would choose. */
const companionOf = (path: string, purpose: string): string => `${realPath(path)}-sitetrie-${purpose}`;

/** Looks at the header alone: SQLite would leave files of its own beside another program's database. */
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
    throw new SitetrieError(
      "BAD_FILE",
      `Cannot read ${path}: ${messageOf(error)}. Check the name and its permissions.`,
    );
  }
}

/** Opens a crawl file. One of an earlier format is migrated when it is opened for writing, and never when read. */
export function openFile(path: string, readOnly: boolean): Database {
  const kind = kindOfFile(path);
  if (kind === "none") {
    throw new SitetrieError("BAD_FILE", `There is no crawl at ${path}. Make one with: sitetrie URL --db ${path}`);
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
 * The file is attached to an empty connection, as `crawl`, which its pragmas must name. @photostructure/sqlite holds a
 * closed connection's file and locks until its statements are collected; a file that is detached is let go at once.
 */
function attach(real: string, readOnly: boolean): Database {
  const db = connect(":memory:", readOnly);
  try {
    db.exec("PRAGMA busy_timeout = 5000");
    db.prepare("ATTACH ? AS crawl").run(real);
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
      db.exec("DETACH crawl");
      db.close();
      const left = (connections.get(real) ?? 1) - 1;
      if (left === 0) connections.delete(real);
      else connections.set(real, left);
    },
  };
}

/** Makes the file and runs the SQL `fill` under another name first, so that a kill leaves either no file or a whole one. */
export function createFile(path: string, fill: string): void {
  const real = realPath(path);
  const draft = companionOf(path, "new");
  try {
    removeFile(draft);
    // The log of an earlier crawl of this name would be played into the new file.
    removeFile(real);
    const db = connect(draft);
    try {
      db.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; ${creationSql(SCHEMA)} ${fill}`);
    } finally {
      db.close();
    }
    renameSync(draft, real);
  } catch (error) {
    rmSync(draft, { force: true });
    throw unwritable(path, error);
  }
}

/** Where a refresh writes the crawl that will take this one's place. */
export const draftOf = (path: string): string => companionOf(path, "refresh");

export function removeFile(real: string): void {
  for (const ending of ["", "-wal", "-shm", "-journal"]) rmSync(real + ending, { force: true });
}

/**
 * Keeps a second writer out until the returned function is called. The lock is SQLite's, on an empty file beside the
 * crawl: the system lifts it however the process ends, and readers of the crawl do not meet it.
 */
export function lockFile(path: string): () => void {
  const name = companionOf(path, "lock");
  let db: Database | undefined;
  try {
    db = connect(name);
    db.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (error) {
    db?.close();
    const message = isBusy(error)
      ? `Another crawl is writing ${path}. Wait for it or stop it; "sitetrie export" can read the file meanwhile.`
      : `Cannot write beside ${path}: ${messageOf(error)}. Name a file in a folder that you may write to.`;
    throw new SitetrieError("BAD_FILE", message);
  }
  return () => {
    db.close();
    rmSync(name, { force: true });
  };
}
