import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SitetrieError } from "../core/errors.js";

/** A smaller crawl is soon made again, and not worth a file that nobody asked for. */
const MIN_VISITED = 100;

/** Keeps a temporary crawl whose output has failed, and returns the error with the way to it. */
export function saveRecoveryCopy(error: unknown, visited: number, copyTo: (file: string) => void): unknown {
  if (!(error instanceof SitetrieError) || visited < MIN_VISITED) return error;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), "sitetrie-"));
    const file = join(folder, "crawl.db");
    copyTo(file);
    const way = `The crawl was kept, so it need not be made again: sitetrie export ${file}`;
    return new SitetrieError(error.code, `${error.message} ${way}`, { cause: error });
  } catch {
    // That disk may be the full one.
    if (folder) rmSync(folder, { recursive: true, force: true });
    return error;
  }
}
