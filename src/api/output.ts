import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { SitetrieError } from "../core/errors.js";
import { kindOfFile, realPath } from "../store/file.js";
import { type Chunks, isDevice, WriteError, writeAtomically, writeChunks } from "../util/atomic-write.js";
import { explainFileError } from "../util/file-errors.js";

/** Checks that a file can be written, so that a crawl does not fail at its very end. */
export function checkTarget(file: string, db: string | undefined): void {
  if (typeof file !== "string" || file === "") {
    throw new SitetrieError("BAD_FILE", "Give the path of the output file as a string.");
  }
  if (isDevice(file)) return;
  const real = realPath(file);
  // This call comes first, because it explains a path that cannot be examined.
  const kind = kindOfFile(file);
  if (statSync(real, { throwIfNoEntry: false })?.isDirectory()) {
    throw new SitetrieError("BAD_FILE", `${file} is a folder. Give the path of a file to write.`);
  }
  if (kind === "crawl" || (db !== undefined && realPath(db) === real)) {
    throw new SitetrieError(
      "BAD_FILE",
      `${file} is a crawl file, and the output would replace it. Choose another file.`,
    );
  }
  try {
    accessSync(dirname(real), constants.W_OK);
  } catch (error) {
    throw new SitetrieError("BAD_FILE", `Cannot write to the folder of ${file}: ${explainFileError(error)}`);
  }
}

/** Like `checkTarget`, for a folder that need not exist yet. */
export function checkFolderTarget(folder: string): void {
  if (typeof folder !== "string" || folder === "") {
    throw new SitetrieError("BAD_FILE", "Give the path of the output folder as a string.");
  }
  let existing = resolve(folder);
  while (!existsSync(existing)) existing = dirname(existing);
  if (!statSync(existing).isDirectory()) {
    throw new SitetrieError("BAD_FILE", `${existing} is a file. Give the path of a folder for the Markdown files.`);
  }
  try {
    accessSync(existing, constants.W_OK);
  } catch (error) {
    throw new SitetrieError("BAD_FILE", `Cannot write to ${folder}: ${explainFileError(error)}`);
  }
}

/** Writes an output file, which is replaced only when the new one is complete. */
export async function writeOutput(file: string, chunks: Chunks, signal?: AbortSignal): Promise<void> {
  const device = isDevice(file);
  try {
    await (device ? writeChunks(file, "a", chunks, signal) : writeAtomically(realPath(file), chunks, signal));
  } catch (error) {
    if (!(error instanceof WriteError)) throw error;
    const unchanged = device ? "" : " Any existing file of this name is unchanged.";
    throw new SitetrieError("WRITE_FAILED", `Cannot write ${file}: ${error.message}${unchanged}`, {
      cause: error.cause,
    });
  }
}
