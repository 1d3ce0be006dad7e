import {
  closeSync,
  fchmodSync,
  fchownSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf } from "./errors.js";
import { bestEffort, explainFileError } from "./file-errors.js";
import { LruCache } from "./lru-cache.js";

export type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string>;

/** A failure of the file system, as opposed to an error from the source of the chunks. */
export class WriteError extends Error {}

/** A file name may have 255 bytes, and a temporary file's name needs room for its suffix. */
const MAX_STEM_BYTES = 200;
const STARTED_AT = Date.now() - 1000 * process.uptime();
/** The temporary files that each folder held at first. A listing for each write would make many writes quadratic. */
const leftovers = new LruCache<string[]>(10_000, () => 1);

/** Whether the path is /dev/stdout, a pipe or the like. These are written to directly and never replaced. */
export function isDevice(file: string): boolean {
  try {
    const stats = statSync(file);
    return file.startsWith("/dev/std") || file.startsWith("/dev/fd/") || (!stats.isFile() && !stats.isDirectory());
  } catch {
    return false;
  }
}

/**
 * Writes beside `path` and then renames, so the file is either unchanged or complete. It keeps its owner and mode.
 * `path` must not be a symlink.
 */
export async function writeAtomically(path: string, chunks: Chunks, signal?: AbortSignal): Promise<void> {
  const folder = dirname(path);
  // Files with this prefix get removed, so it is one that no user would choose.
  const prefix = `${Buffer.from(basename(path)).toString("utf8", 0, MAX_STEM_BYTES)}-sitetrie-`;
  bestEffort(() => removeStaleParts(folder, prefix));
  // The process id is not unique: containers share it, and so do two writes in one process.
  const temporary = join(folder, `${prefix}${process.pid}-${Math.random().toString(36).slice(2, 10)}.part`);
  try {
    const old = attempt(() => statSync(path, { throwIfNoEntry: false }));
    await writeChunks(temporary, "wx", chunks, signal, old);
    attempt(() => {
      const { uid, gid } = old ? statSync(temporary) : {};
      if (uid === old?.uid && gid === old?.gid) renameSync(temporary, path);
      else overwrite(path, temporary);
    });
  } catch (error) {
    bestEffort(() => rmSync(temporary, { force: true }));
    throw error;
  }
}

/** Only root can give a file to another user. Anyone else keeps its owner by copying the complete contents into it. */
function overwrite(path: string, temporary: string): void {
  const contents = readFileSync(temporary);
  writeFileSync(path, contents, { flag: "r+" });
  truncateSync(path, contents.length);
  rmSync(temporary);
}

/** Removes the temporary files that killed processes left while they were writing the same target. */
function removeStaleParts(folder: string, prefix: string): void {
  const names = leftovers.get(folder) ?? readdirSync(folder).filter((name) => name.endsWith(".part"));
  leftovers.set(folder, names);
  for (const name of names) {
    const pid = name.startsWith(prefix) && /^(\d+)-\w+\.part$/.exec(name.slice(prefix.length))?.[1];
    if (!pid) continue;
    const file = join(folder, name);
    bestEffort(() => {
      // In a container, every run has the same process id.
      const stale = Number(pid) === process.pid ? statSync(file).mtimeMs < STARTED_AT : hasExited(Number(pid));
      if (stale) rmSync(file);
    });
  }
}

function hasExited(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

export async function writeChunks(
  path: string,
  flags: "wx" | "a",
  chunks: Chunks,
  signal?: AbortSignal,
  like?: Stats,
): Promise<void> {
  const descriptor = attempt(() => openSync(path, flags, like?.mode));
  try {
    if (like) bestEffort(() => fchownSync(descriptor, like.uid, like.gid));
    // This restores the bits that the umask removed. It fails on file systems that have no modes, such as SMB.
    if (like) bestEffort(() => fchmodSync(descriptor, like.mode));
    for await (const chunk of chunks) {
      attempt(() => writeFileSync(descriptor, chunk));
      // A signal can only arrive when the event loop turns.
      if (signal) await new Promise(setImmediate);
      signal?.throwIfAborted();
    }
  } catch (error) {
    bestEffort(() => closeSync(descriptor));
    throw error;
  }
  // NFS may not report a failed write until the file is closed.
  attempt(() => closeSync(descriptor));
}

function attempt<Result>(write: () => Result): Result {
  try {
    return write();
  } catch (cause) {
    throw new WriteError(explainFileError(cause), { cause });
  }
}
