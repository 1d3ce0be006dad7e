import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { FolderIndex } from "./files.js";

/**
 * Returns a fingerprint of a folder, which changes whenever a file is written, added or removed. The crawl file `db` and
 * its journals are left out, because they often lie in the repository that is checked.
 */
export function stampOf(files: FolderIndex, db: string): string {
  const crawlFile = resolve(db);
  let sum = 0n;
  for (const path of files.all()) {
    const onDisk = files.onDisk(path);
    if (onDisk.startsWith(crawlFile) && /^(-\w+)?$/.test(onDisk.slice(crawlFile.length))) continue;
    const stats = statSync(onDisk, { throwIfNoEntry: false });
    const facts = `${path}\0${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
    sum ^= createHash("sha256").update(facts).digest().readBigUInt64BE();
  }
  return sum.toString(16);
}
