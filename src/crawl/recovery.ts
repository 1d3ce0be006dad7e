import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SitetrieError } from "../core/errors.js";
import type { JobHooks } from "./job.js";

/** A smaller crawl is quick to repeat, so it is not worth leaving an unexpected file behind. */
const MIN_VISITED = 100;

/** A crawl without a file of its own. */
export interface TemporaryCrawl {
  readonly visited: number;
  copyTo(file: string): void;
}

/** Saves a crawl that `error` has stopped, if the user can resume it and the caller will say where it is. */
export function saveIfStopped(error: unknown, crawl: TemporaryCrawl, { signal, onSaved }: JobHooks): void {
  const interrupted = signal?.aborted && error === signal.reason;
  if (!onSaved || !(interrupted || (error instanceof SitetrieError && error.code === "NETWORK_DOWN"))) return;
  const file = saveCopy(crawl);
  if (file) onSaved(file);
}

/** Saves a crawl after its output has failed, and returns the error with the path of the copy added. */
export function saveRecoveryCopy(error: unknown, crawl: TemporaryCrawl, hooks: JobHooks): unknown {
  if (!(error instanceof SitetrieError)) {
    saveIfStopped(error, crawl, hooks);
    return error;
  }
  const file = saveCopy(crawl);
  if (!file) return error;
  const remedy = `The crawl was saved, so you need not repeat it: sitetrie export ${file}`;
  return new SitetrieError(error.code, `${error.message} ${remedy}`, { cause: error });
}

function saveCopy({ visited, copyTo }: TemporaryCrawl): string | undefined {
  if (visited < MIN_VISITED) return undefined;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), "sitetrie-"));
    const file = join(folder, "crawl.db");
    copyTo(file);
    return file;
  } catch {
    // The temporary folder may be on the disk that is full.
    if (folder) rmSync(folder, { recursive: true, force: true });
    return undefined;
  }
}
