import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, extname } from "node:path";
import { messageOf, SitetrieError } from "../core/errors.js";
import { FORMATS, type FormatName, formatOfFile } from "../format/index.js";
import { kindOfFile, realPath } from "../store/file.js";

type Chunks = Iterable<string> | AsyncIterable<string>;

/** The format that was named, else the one that the file's extension picks, else the tree. */
export function pickFormat(name: string | undefined, file: string | undefined): FormatName {
  const names = Object.keys(FORMATS).join(", ");
  if (name !== undefined) {
    if (Object.hasOwn(FORMATS, name)) return name as FormatName;
    throw new SitetrieError("BAD_OPTION", `There is no format ${JSON.stringify(name)}. Use one of ${names}.`);
  }
  const picked = file === undefined || extname(file) === "" ? "tree" : formatOfFile(file);
  if (picked) return picked;
  throw new SitetrieError("BAD_OPTION", `The extension of ${file} names no format. Add --format with one of ${names}.`);
}

/** Finds out before a crawl what would otherwise lose its result at the end. */
export function checkTarget(file: string, db: string | undefined): void {
  if (typeof file !== "string" || file === "") {
    throw new SitetrieError("BAD_FILE", "Name the file to write by its path, as a string.");
  }
  if (isDevice(file)) return;
  const real = realPath(file);
  if (statSync(real, { throwIfNoEntry: false })?.isDirectory()) {
    throw new SitetrieError("BAD_FILE", `${file} is a folder. Name a file to write.`);
  }
  if (kindOfFile(file) === "crawl" || (db !== undefined && realPath(db) === real)) {
    throw new SitetrieError("BAD_FILE", `${file} is a crawl file, and the output would replace it. Name another file.`);
  }
  try {
    accessSync(dirname(real), constants.W_OK);
  } catch {
    throw new SitetrieError("BAD_FILE", `Cannot write in the folder of ${file}. Name a file somewhere else.`);
  }
}

/** /dev/stdout, a pipe and their like, which are written to and never replaced. */
export function isDevice(file: string): boolean {
  try {
    const stats = statSync(file);
    return file.startsWith("/dev/std") || file.startsWith("/dev/fd/") || (!stats.isFile() && !stats.isDirectory());
  } catch {
    return false;
  }
}

/** Writes beside the target and renames, so that the target is either as it was or complete. */
export async function writeWhole(file: string, chunks: Chunks, signal?: AbortSignal): Promise<void> {
  const real = isDevice(file) ? undefined : realPath(file);
  const draft = real === undefined ? file : `${real}.${process.pid}.part`;
  const attempt = <Result>(write: () => Result): Result => {
    try {
      return write();
    } catch (error) {
      const way = "Free some space or name another file; an earlier one of this name was left as it is.";
      throw new SitetrieError("WRITE_FAILED", `Cannot write ${file}: ${messageOf(error)}. ${way}`);
    }
  };
  const descriptor = attempt(() => openSync(draft, real === undefined ? "a" : "w"));
  try {
    try {
      const earlier = real === undefined ? undefined : statSync(real, { throwIfNoEntry: false });
      if (earlier) attempt(() => fchmodSync(descriptor, earlier.mode));
      await pour(chunks, (chunk) => attempt(() => writeFileSync(descriptor, chunk)), signal);
    } finally {
      closeSync(descriptor);
    }
    if (real !== undefined) attempt(() => renameSync(draft, real));
  } finally {
    if (real !== undefined) rmSync(draft, { force: true });
  }
}

async function pour(chunks: Chunks, write: (chunk: string) => void, signal?: AbortSignal): Promise<void> {
  for await (const chunk of chunks) {
    write(chunk);
    // The event loop must turn for a signal to arrive.
    if (signal) await new Promise(setImmediate);
    signal?.throwIfAborted();
  }
}
