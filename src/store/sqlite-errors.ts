import { messageOf } from "../util/errors.js";
import { DISK_FAILED, DISK_FULL, explainFileError } from "../util/file-errors.js";

/** The result codes of https://sqlite.org/rescode.html. The low byte of an extended code is its primary code. */
const SQLITE = {
  PERM: 3,
  BUSY: 5,
  NOMEM: 7,
  READONLY: 8,
  IOERR: 10,
  CORRUPT: 11,
  FULL: 13,
  CANTOPEN: 14,
  PROTOCOL: 15,
  NOTADB: 26,
  IOERR_WRITE: 778,
  READONLY_DBMOVED: 1032,
  IOERR_UNLOCK: 2058,
  IOERR_RDLOCK: 2314,
  IOERR_CHECKRESERVEDLOCK: 3594,
  IOERR_LOCK: 3850,
  IOERR_SHMOPEN: 4618,
  IOERR_SHMSIZE: 4874,
  IOERR_SHMLOCK: 5130,
  IOERR_SHMMAP: 5386,
} as const;

export const NO_LOCKS =
  "its folder lacks the locks or shared memory that SQLite needs, as network folders often do. Keep the crawl file on a local disk.";
const NO_ACCESS = "SQLite has no access to it. Check the permissions of the file and its folder.";
const WRITE_REFUSED = "the system refused a write. Check the maximum file size (ulimit -f), your quota and the disk.";
const DAMAGED = "it is damaged. Restore a copy, or crawl into a new file.";

const EXPLANATIONS: Readonly<Record<number, string>> = {
  [SQLITE.FULL]: DISK_FULL,
  [SQLITE.BUSY]: "it is locked. Close the program that has it open. If it is in a network folder, use a local disk.",
  [SQLITE.NOMEM]: "there is not enough memory. Close other programs, or raise the memory limit.",
  [SQLITE.PERM]: NO_ACCESS,
  [SQLITE.READONLY]: NO_ACCESS,
  [SQLITE.CANTOPEN]: NO_ACCESS,
  [SQLITE.READONLY_DBMOVED]: "it was moved or deleted while it was open. Leave it in place until the crawl ends.",
  [SQLITE.CORRUPT]: DAMAGED,
  [SQLITE.NOTADB]: DAMAGED,
  [SQLITE.IOERR]: DISK_FAILED,
  [SQLITE.IOERR_WRITE]: WRITE_REFUSED,
  [SQLITE.IOERR_SHMSIZE]: WRITE_REFUSED,
  [SQLITE.PROTOCOL]: NO_LOCKS,
  [SQLITE.IOERR_UNLOCK]: NO_LOCKS,
  [SQLITE.IOERR_RDLOCK]: NO_LOCKS,
  [SQLITE.IOERR_CHECKRESERVEDLOCK]: NO_LOCKS,
  [SQLITE.IOERR_LOCK]: NO_LOCKS,
  [SQLITE.IOERR_SHMOPEN]: NO_LOCKS,
  [SQLITE.IOERR_SHMLOCK]: NO_LOCKS,
  [SQLITE.IOERR_SHMMAP]: NO_LOCKS,
};

/** The extended result code, or 0 if the error is not SQLite's. */
function resultCode(error: unknown): number {
  return typeof error === "object" && error !== null && "errcode" in error ? Number(error.errcode) : 0;
}

export const isBusy = (error: unknown): boolean => (resultCode(error) & 0xff) === SQLITE.BUSY;

/** Whether a failure to read lies in the file's content, and not in its surroundings. */
export const isDamage = (error: unknown): boolean => [DAMAGED, undefined].includes(lookUp(error));

/** Returns the cause of an error from SQLite or the file system, and its remedy. */
export function explainStoreError(error: unknown): string {
  if (resultCode(error) === 0) return explainFileError(error);
  return lookUp(error) ?? `${messageOf(error)}. If another program has changed it, crawl into a new file.`;
}

function lookUp(error: unknown): string | undefined {
  const code = resultCode(error);
  return EXPLANATIONS[code] ?? EXPLANATIONS[code & 0xff];
}
