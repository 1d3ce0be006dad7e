// What a command reads, so that its output cannot replace any of it.

import { type BigIntStats, fstatSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { SitetrieError } from "../core/errors.js";
import type { Graph, Mount } from "../core/graph.js";
import { FolderIndex } from "../fetch/folder/files.js";
import { urlOfPath } from "../fetch/folder/paths.js";
import { isInside, MARKDOWN_FILE } from "../options/folders.js";
import type { OptionInput } from "../options/table.js";
import { realPath } from "../store/file.js";
import { relativePath } from "../util/paths.js";

/** A file or a folder that a command reads. */
export interface Input {
  /** An absolute path, or "-" for standard input. */
  readonly path: string;
  /** What the file is, or what each file of the folder is, as in "the baseline". */
  readonly role: string;
  /** Only a folder has this. It says whether the file at a relative path is read. */
  readonly reads?: (path: string) => boolean;
}

const ROLES = {
  urls: "the list of --urls",
  cookieFile: "the cookie file",
  config: "the config file",
  ignoreFile: "the ignore file",
  baseline: "the baseline",
  db: "the crawl file",
  cache: "the cache",
} as const;

export const inputAt = (path: unknown, role: string): Input[] =>
  typeof path === "string" ? [{ path: path === "-" ? path : resolve(path), role }] : [];

/** Returns what the options name. */
export function inputsOf(options: OptionInput): Input[] {
  const files = Object.entries(ROLES).flatMap(([name, role]) => inputAt(options[name as keyof typeof ROLES], role));
  const sources = inputAt(options.sourceDir, "a file of the --source folder");
  const rules = [options.rules].flat().flatMap((file) => inputAt(file, "the file of --rules"));
  return [...files, ...rules, ...sources.map((folder) => ({ ...folder, reads: () => true }))];
}

/** Of a repository, it is the given folders, any Markdown, and once there is a graph, each file that a link leads to. */
export function crawledFolders(mounts: readonly Mount[], graph?: Graph): Input[] {
  return mounts.map(({ path: root, base, markdown }) => ({
    path: root,
    role: "one of the files that are crawled",
    reads: (path) =>
      !markdown ||
      MARKDOWN_FILE.test(path) ||
      markdown.some((given) => isInside(join(root, given), join(root, path))) ||
      (graph?.find(urlOfPath(base, path)) ?? -1) >= 0,
  }));
}

/** Returns the input that a file is, under any of its names. Of a folder, only the files that exist are inputs. */
export function findInput(file: string, inputs: readonly Input[]): Input | undefined {
  const real = realPath(file);
  const stats = statsOf(real);
  const named = inputs.find(({ path, reads }) => !reads && (stats ? isSame(stats, statsOf(path)) : isAt(path, real)));
  if (named || !stats) return named;
  // A symlink in a folder belongs to it, wherever it leads.
  const names = [real, join(realPath(dirname(file)), basename(file))];
  return inputs.find(({ path: root, reads }) => {
    const folder = reads && statsOf(root);
    if (!folder?.isDirectory() || !reads) return false;
    for (const name of names) {
      for (let [above, below] = [dirname(name), name]; above !== below; [above, below] = [dirname(above), above])
        if (isSame(folder, statsOf(above)) && reads(relativePath(above, name))) return true;
    }
    if (stats.nlink === 1n) return false;
    return [...new FolderIndex(root).all()].some((path) => reads(path) && isSame(stats, statsOf(join(root, path))));
  });
}

/** Throws if the crawl file or the cache is a file that another option names. */
export function checkStores(options: OptionInput): void {
  for (const name of ["cache", "db"] as const) {
    const file = options[name];
    const input = file && findInput(file, inputsOf({ ...options, [name]: undefined, sourceDir: undefined }));
    if (input)
      throw new SitetrieError("BAD_FILE", `--${name} names ${file}, which is ${input.role}. Give it its own file.`);
  }
}

function statsOf(path: string): BigIntStats | undefined {
  try {
    return path === "-" ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

/** Some network file systems give every file the number 0, so the time of its last change is compared instead. */
const isSame = (a: BigIntStats, b: BigIntStats | undefined): boolean =>
  a.dev === b?.dev && a.ino === b.ino && (a.ino !== 0n || a.ctimeNs === b.ctimeNs);

/** Compares the places of two files that do not exist yet. */
const isAt = (path: string, real: string): boolean =>
  basename(path) === basename(real) && statsOf(dirname(path)) !== undefined && realPath(path) === real;
