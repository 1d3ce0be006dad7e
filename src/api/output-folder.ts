import { closeSync, lstatSync, mkdirSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SitetrieError } from "../core/errors.js";
import type { Folder } from "../format/content/markdown-files.js";
import { bestEffort, explainFileError } from "../util/file-errors.js";

function startsWith(path: string, signature: string): boolean {
  const head = Buffer.alloc(signature.length);
  const file = openSync(path, "r");
  readSync(file, head);
  closeSync(file);
  return head.toString() === signature;
}

/** The site chooses the names, so it must not be able to replace the user's files or to write through a symlink. */
function assertReplaceable(root: string, { names, signature }: Folder): void {
  const folders = new Set(["."]);
  const refuse = (path: string, what: string): never => {
    const remedy = "Nothing was written: move it away, or choose another folder.";
    throw new SitetrieError("BAD_FILE", `The export needs the name ${path}, which is taken by ${what}. ${remedy}`);
  };
  function checkFolder(name: string): void {
    if (folders.has(name)) return;
    folders.add(name);
    checkFolder(dirname(name));
    const stats = lstatSync(join(root, name), { throwIfNoEntry: false });
    if (stats && !stats.isDirectory()) refuse(join(root, name), "a file or a symlink");
  }
  for (const name of names) {
    checkFolder(dirname(name));
    const path = join(root, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats && !(stats.isFile() && startsWith(path, signature))) refuse(path, "a file that no export wrote");
  }
}

function attempt(path: string, write: () => void): void {
  try {
    write();
  } catch (cause) {
    if (cause instanceof SitetrieError) throw cause;
    throw new SitetrieError("WRITE_FAILED", `Cannot write ${path}: ${explainFileError(cause)}`, { cause });
  }
}

/** Writes files into a folder, and removes none. Each file is either unchanged or complete. */
export async function writeFolder(root: string, folder: Folder, signal?: AbortSignal): Promise<void> {
  attempt(root, () => {
    mkdirSync(root, { recursive: true });
    assertReplaceable(root, folder);
  });
  for (const name of new Set(folder.names.map(dirname))) {
    const path = join(root, name);
    attempt(path, () => mkdirSync(path, { recursive: true }));
  }
  const temporary = join(root, `.sitetrie-${Math.random().toString(36).slice(2, 10)}.part`);
  let at = 0;
  try {
    for (const text of folder.texts) {
      const path = join(root, folder.names[at++]);
      attempt(path, () => {
        writeFileSync(temporary, text);
        renameSync(temporary, path);
      });
      // A signal can only arrive when the event loop turns.
      await new Promise(setImmediate);
      signal?.throwIfAborted();
    }
  } finally {
    bestEffort(() => rmSync(temporary, { force: true }));
  }
}
