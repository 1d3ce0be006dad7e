import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { FolderHost } from "./types.js";

const hashOf = (text: string): bigint => createHash("sha256").update(text).digest().readBigUInt64BE();

/**
 * Returns a fingerprint of a folder, which changes whenever a file is written, added or removed. The crawl file `db` and
 * its journals are left out, because they often lie in the repository that is checked.
 */
export function stampOf({ files, rules }: FolderHost, db: string): string {
  const crawlFile = resolve(db);
  let sum = rules === undefined ? 0n : hashOf(rules);
  for (const path of files.all()) {
    const onDisk = files.onDisk(path);
    if (onDisk.startsWith(crawlFile) && /^(-\w+)?$/.test(onDisk.slice(crawlFile.length))) continue;
    const stats = statSync(onDisk, { throwIfNoEntry: false });
    const facts = `${path}\0${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
    sum ^= hashOf(facts);
  }
  return sum.toString(16);
}
