import { chmodSync, closeSync, existsSync, fsyncSync, openSync, renameSync, statSync } from "node:fs";
import { SitetrieError } from "../core/errors.js";
import { messageOf } from "../util/errors.js";
import { draftOf, openFile, realPath } from "./file.js";

/** Lets those read the draft who may read the crawl, and no others. */
export function protectDraft(path: string): void {
  const { mode } = statSync(path);
  try {
    for (const ending of ["", "-wal", "-shm"]) chmodSync(draftOf(path) + ending, mode | 0o600);
  } catch {
    // Some file systems have no modes.
  }
}

/** Puts a finished, closed draft in the place of the crawl, in one step. Readers of the earlier crawl keep theirs. */
export function promoteDraft(path: string): void {
  const [real, draft] = [realPath(path), draftOf(path)];
  try {
    for (const file of [real, draft]) foldLog(file);
    // Or a power cut could leave the new name on a file that never reached the disk.
    const descriptor = openSync(draft, "r+");
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, real);
  } catch (error) {
    const way = "Nothing is lost: close other programs that have it open, then run the same command.";
    throw new SitetrieError("WRITE_FAILED", `Cannot put the refreshed crawl in ${path}: ${messageOf(error)}. ${way}`);
  }
}

/** A log belongs to a file by its name alone: the draft would lose its own, and be spoilt by the earlier crawl's. */
function foldLog(file: string): void {
  if (!existsSync(`${file}-wal`)) return;
  const db = openFile(file, false);
  try {
    db.exec("PRAGMA crawl.journal_mode = DELETE");
  } finally {
    db.close();
  }
}
