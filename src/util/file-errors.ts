import { constants } from "node:os";
import { codeOf, messageOf } from "./errors.js";

export const DISK_FULL = "the disk is full. Free some space.";
export const DISK_FAILED = "the disk or the network folder has failed. Check it, or use another disk.";
const DISCONNECTED = "its network folder is not connected. Connect it again, or use a local disk.";
const UNSUPPORTED = "its file system does not support this operation. Use a local disk.";
const TOO_MANY_FILES = "too many files are open. Raise the limit with ulimit -n, or lower --concurrency.";

/** The cause and the remedy for each error code of the file system. */
const EXPLANATIONS: Readonly<Record<string, string>> = {
  ENOSPC: DISK_FULL,
  EDQUOT: "your disk quota is used up. Have it raised, or use another disk.",
  EFBIG: "the file has reached the maximum size. Raise ulimit -f, or use a file system that allows larger files.",
  EACCES: "permission was denied. Check the permissions of the file and its folder.",
  // Windows reports EPERM when another program has the target of a rename open.
  EPERM: "the file is locked or protected. Close the program that has it open, or check its owner and attributes.",
  EBUSY: "the file is locked or is a mount point. Close the program that has it open, or mount its folder instead.",
  EROFS: "its file system is read-only. Use a folder on another one.",
  ENOENT: "the file or its folder does not exist. Create the folder, or name another file.",
  ENOTDIR: "a part of its path is not a folder. Check the path.",
  EISDIR: "it is a folder. Give the path of a file.",
  ELOOP: "its path has a loop of symbolic links. Check the links.",
  ENAMETOOLONG: "its name is too long. Use a shorter one.",
  EMFILE: TOO_MANY_FILES,
  ENFILE: TOO_MANY_FILES,
  EPIPE: "the program that was reading it has exited. Check that program.",
  EIO: DISK_FAILED,
  ESTALE: DISCONNECTED,
  ENOTCONN: DISCONNECTED,
  EHOSTDOWN: DISCONNECTED,
  ETIMEDOUT: DISCONNECTED,
  ENOTSUP: UNSUPPORTED,
  ENOSYS: UNSUPPORTED,
};

/** Returns the cause of a file system error and its remedy, as the text that follows "Cannot write FILE: ". */
export function explainFileError(error: unknown): string {
  return EXPLANATIONS[errnoName(error)] ?? `${messageOf(error)}. Check the file and its disk.`;
}

/** libuv has no name for some codes, such as EDQUOT and ESTALE, so Node reports them only by number. */
function errnoName(error: unknown): string {
  const code = codeOf(error);
  if (code in EXPLANATIONS) return code;
  const errno = (error as NodeJS.ErrnoException | undefined)?.errno;
  return Object.entries(constants.errno).find(([, number]) => -number === errno)?.[0] ?? code;
}

/** Runs a step, such as a clean-up, whose failure must neither stop the work nor hide an earlier error. */
export function bestEffort(step: () => void): void {
  try {
    step();
  } catch {
    // The caller can do without the step.
  }
}
