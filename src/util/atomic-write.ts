import { closeSync, fchmodSync, openSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { messageOf } from "./errors.js";

export type Chunks = Iterable<string> | AsyncIterable<string>;

/** A failure of the file system, as opposed to an error from the source of the chunks. */
export class WriteError extends Error {}

/** Whether the path is /dev/stdout, a pipe or the like. These are written to directly and never replaced. */
export function isDevice(file: string): boolean {
  try {
    const stats = statSync(file);
    return file.startsWith("/dev/std") || file.startsWith("/dev/fd/") || (!stats.isFile() && !stats.isDirectory());
  } catch {
    return false;
  }
}

/** Writes beside `path` and then renames, so the file is either unchanged or complete. `path` must not be a symlink. */
export async function writeAtomically(path: string, chunks: Chunks, signal?: AbortSignal): Promise<void> {
  const temporary = `${path}.${process.pid}.part`;
  try {
    await writeChunks(temporary, "w", chunks, signal, statSync(path, { throwIfNoEntry: false })?.mode);
    attempt(() => renameSync(temporary, path));
  } finally {
    rmSync(temporary, { force: true });
  }
}

export async function writeChunks(
  path: string,
  flags: "w" | "a",
  chunks: Chunks,
  signal?: AbortSignal,
  mode?: number,
): Promise<void> {
  const descriptor = attempt(() => openSync(path, flags));
  try {
    if (mode !== undefined) attempt(() => fchmodSync(descriptor, mode));
    for await (const chunk of chunks) {
      attempt(() => writeFileSync(descriptor, chunk));
      // A signal can only arrive when the event loop turns.
      if (signal) await new Promise(setImmediate);
      signal?.throwIfAborted();
    }
  } finally {
    closeSync(descriptor);
  }
}

function attempt<Result>(write: () => Result): Result {
  try {
    return write();
  } catch (cause) {
    throw new WriteError(messageOf(cause), { cause });
  }
}
