import { constants, copyFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { SitetrieError } from "../core/errors.js";
import { bestEffort } from "../util/file-errors.js";
import { attach, removeFile, sidecarPath } from "./file.js";
import { type Database, lock } from "./sqlite.js";
import { explainStoreError } from "./sqlite-errors.js";

/** A database that is computed from a crawl, and can be computed again at any time. Its schema is named `derived`. */
export interface Derivation {
  readonly purpose: string;
  /** A file that was made by another recipe is of no use. */
  readonly recipe: string;
  /** A file with this stamp of the crawl is current. Without a stamp, none is. */
  readonly stamp: string | undefined;
  readonly isDamaged: boolean;
  /** Brings the database up to date. It is empty, or a copy of an earlier result. */
  update(db: Database): Promise<void>;
}

/** Returns undefined if the file is missing, damaged or made by another recipe. */
function openEarlier(file: string, { recipe }: Derivation): { db: Database; stamp: unknown } | undefined {
  let db: Database | undefined;
  try {
    db = attach(file, true, "derived");
    const source = db.prepare("SELECT recipe, stamp FROM source").get();
    if (source?.recipe === recipe) return { db, stamp: source.stamp };
  } catch {
    // It is built again.
  }
  db?.close();
  return undefined;
}

async function build(file: string, { purpose, recipe, stamp, update }: Derivation): Promise<Database> {
  const db = attach(file, false, "derived");
  try {
    db.exec("PRAGMA derived.journal_mode = OFF; BEGIN; CREATE TABLE IF NOT EXISTS derived.source(recipe, stamp)");
    await update(db);
    db.prepare("REPLACE INTO source(rowid, recipe, stamp) VALUES (1, ?, ?)").run(recipe, stamp ?? null);
    db.exec("COMMIT");
    return db;
  } catch (cause) {
    db.close();
    if ((cause as { code?: unknown } | undefined)?.code !== "ERR_SQLITE_ERROR") throw cause;
    throw new SitetrieError("WRITE_FAILED", `Cannot build the ${purpose} index: ${explainStoreError(cause)}`, {
      cause,
    });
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
  const earlier = derivation.isDamaged ? undefined : openEarlier(file, derivation);
  if (earlier && earlier.stamp === derivation.stamp) return earlier.db;
  earlier?.db.close();
  const [draft, lockPath] = [`${file}-new`, `${file}-lock`];
  const held = tryLock(lockPath);
  if (!held) return build("", derivation);
  async function buildDraft(isUpdate: boolean): Promise<void> {
    removeFile(draft);
    // It holds the text of the crawl, so it is as private as the crawl.
    bestEffort(() => writeFileSync(draft, "", { mode: statSync(crawlPath as string).mode | 0o200 }));
    // A copy is updated, so that a reader of the file never waits and a kill never leaves half an update.
    if (isUpdate) copyFileSync(file, draft, constants.COPYFILE_FICLONE);
    (await build(draft, derivation)).close();
  }
  try {
    // An update fails if the earlier file is damaged.
    await (earlier ? buildDraft(true).catch(() => buildDraft(false)) : buildDraft(false));
    bestEffort(() => renameSync(draft, file));
  } finally {
    bestEffort(() => removeFile(draft));
    held.close();
    bestEffort(() => removeFile(lockPath));
  }
  const built = openEarlier(file, derivation);
  if (built && (built.stamp ?? undefined) === derivation.stamp) return built.db;
  built?.db.close();
  return build("", derivation);
}
