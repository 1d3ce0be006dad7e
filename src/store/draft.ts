import { chmodSync, chownSync, closeSync, existsSync, fsyncSync, openSync, renameSync, statSync } from "node:fs";
import { SitetrieError } from "../core/errors.js";
import { draftOf, openFile, realPath } from "./file.js";
import { explainStoreError, isBusy } from "./sqlite-errors.js";

/** Gives the draft the owner and the permissions of the crawl file, so that nobody else can read it. */
export function protectDraft(path: string): void {
  const { mode, uid, gid } = statSync(path);
  try {
    for (const suffix of ["", "-wal", "-shm"]) chmodSync(draftOf(path) + suffix, mode | 0o600);
    for (const suffix of ["", "-wal", "-shm"]) chownSync(draftOf(path) + suffix, uid, gid);
  } catch {
    // Some file systems have no modes, and only root can give a file away.
  }
}

/** Atomically replaces the crawl file with a finished, closed draft. Open readers still see the earlier crawl. */
export function promoteDraft(path: string): void {
  const [real, draft] = [realPath(path), draftOf(path)];
  try {
    for (const file of [real, draft]) checkpoint(file);
    // Without the fsync, a power cut could leave the new name on a file that never reached the disk.
    const descriptor = openSync(draft, "r+");
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, real);
  } catch (error) {
    const explanation = isBusy(error)
      ? "it is locked. Nothing is lost: close other programs that have it open, then run the same command."
      : `${error instanceof SitetrieError ? error.message : explainStoreError(error)} Nothing is lost.`;
    const message = `Cannot save the refreshed crawl as ${path}: ${explanation}`;
    throw new SitetrieError("WRITE_FAILED", message, { cause: error });
  }
}

/**
 * Merges the write-ahead log into its file. SQLite finds a log by file name, so after the rename the draft would lose
 * its own log, and be corrupted by that of the earlier crawl.
 */
function checkpoint(file: string): void {
  if (!existsSync(`${file}-wal`)) return;
  const db = openFile(file, false);
  try {
    db.exec("PRAGMA crawl.journal_mode = DELETE");
  } finally {
    db.close();
  }
}
