import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SitetrieError } from "../core/errors.js";

/** A smaller crawl is quick to repeat, so it is not worth leaving an unexpected file behind. */
const MIN_VISITED = 100;

/** Saves a temporary crawl after its output has failed, and returns the error with the path of the copy added. */
export function saveRecoveryCopy(error: unknown, visited: number, copyTo: (file: string) => void): unknown {
  if (!(error instanceof SitetrieError) || visited < MIN_VISITED) return error;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), "sitetrie-"));
    const file = join(folder, "crawl.db");
    copyTo(file);
    const remedy = `The crawl was saved, so you need not repeat it: sitetrie export ${file}`;
    return new SitetrieError(error.code, `${error.message} ${remedy}`, { cause: error });
  } catch {
    // The temporary folder may be on the disk that is full.
    if (folder) rmSync(folder, { recursive: true, force: true });
    return error;
  }
}
