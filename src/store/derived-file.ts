import { renameSync, statSync, writeFileSync } from "node:fs";
import { SitetrieError } from "../core/errors.js";
import { messageOf } from "../util/errors.js";
import { bestEffort } from "../util/file-errors.js";
import { attach, removeFile, sidecarPath } from "./file.js";
import { type Database, firstValue, lock } from "./sqlite.js";
import { explainStoreError } from "./sqlite-errors.js";

/** A database that is computed from a crawl, and can be computed again at any time. Its schema is named `derived`. */
export interface Derivation {
  readonly purpose: string;
  /** It changes whenever the result would. */
  readonly fingerprint: string;
  fill(db: Database): Promise<void>;
}

function openCurrent(file: string, { fingerprint }: Derivation): Database | undefined {
  let db: Database | undefined;
  try {
    db = attach(file, true, "derived");
    if (firstValue(db.prepare("SELECT fingerprint FROM source")) === fingerprint) return db;
  } catch {
    // The file is missing or damaged, so it is built again.
  }
  db?.close();
  return undefined;
}

async function build(file: string, { purpose, fingerprint, fill }: Derivation): Promise<Database> {
  const db = attach(file, false, "derived");
  try {
    db.exec("PRAGMA derived.journal_mode = OFF; BEGIN; CREATE TABLE derived.source(fingerprint)");
    await fill(db);
    db.prepare("INSERT INTO source VALUES (?)").run(fingerprint);
    db.exec("COMMIT");
    return db;
  } catch (cause) {
    db.close();
    if ((cause as { code?: unknown } | undefined)?.code !== "ERR_SQLITE_ERROR") throw cause;
    const reason = /no such module/.test(messageOf(cause))
      ? "the SQLite of this Node.js lacks FTS5. Use Node 22.16 or later."
      : explainStoreError(cause);
    throw new SitetrieError("WRITE_FAILED", `Cannot build the ${purpose} index: ${reason}`, { cause });
  }
}

/** Returns undefined if the folder is read-only, or if another process is building the same file. */
function tryLock(file: string): Database | undefined {
  try {
    return lock(file);
  } catch {
    return undefined;
  }
}

/**
 * Opens a derived database, which is kept beside the crawl file so that a reader never writes to the crawl. Where it
 * cannot be kept, it is built in a temporary file.
 */
export async function openDerivedFile(crawlPath: string | undefined, derivation: Derivation): Promise<Database> {
  if (crawlPath === undefined) return build("", derivation);
  const file = sidecarPath(crawlPath, derivation.purpose);
  const current = openCurrent(file, derivation);
  if (current) return current;
  const [draft, lockPath] = [`${file}-new`, `${file}-lock`];
  const held = tryLock(lockPath);
  if (!held) return build("", derivation);
  try {
    removeFile(draft);
    // It holds the text of the crawl, so it is as private as the crawl.
    bestEffort(() => writeFileSync(draft, "", { mode: statSync(crawlPath).mode | 0o200 }));
    (await build(draft, derivation)).close();
    bestEffort(() => renameSync(draft, file));
  } finally {
    bestEffort(() => removeFile(draft));
    held.close();
    bestEffort(() => removeFile(lockPath));
  }
  return openCurrent(file, derivation) ?? build("", derivation);
}
