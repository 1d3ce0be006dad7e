import type { Ignore } from "ignore";
import { lazyRequire } from "../../util/lazy-require.js";
import { childPath, type FolderIndex, isFolder, isUnlisted } from "./files.js";

const matcher = lazyRequire<{ default: typeof import("ignore") }>("ignore");

/** One `.gitignore`, and the length of its folder's path with the slash. */
interface IgnoreFile {
  readonly rules: Ignore;
  readonly prefixLength: number;
}

type Filter = (path: string, isFolder: boolean) => boolean;

/** Yields the files below a folder that no `.gitignore` excludes, from the root down. The folder itself may be ignored. */
export function* unignoredFiles(files: FolderIndex, folder: string, isWanted: Filter = () => true): Generator<string> {
  let above: IgnoreFile[] = [];
  let parent = "";
  for (const name of folder === "" ? [] : folder.split("/")) {
    above = enter(files, parent, above);
    parent = childPath(parent, name);
  }
  yield* walk(files, folder, above, isWanted);
}

/** Whether a `.gitignore` excludes a path or a folder above it. The path need not exist. */
export function isIgnoredPath(files: FolderIndex, path: string): boolean {
  let inForce: IgnoreFile[] = [];
  let parent = "";
  for (const name of path.split("/")) {
    inForce = enter(files, parent, inForce);
    parent = childPath(parent, name);
    if (name && isIgnored(inForce, parent === path && !isFolder(files.kind(path)) ? path : `${parent}/`)) return true;
  }
  return false;
}

export function matchIgnoreRules(text: string): (path: string) => boolean {
  const rules = rulesOf(text);
  return (path) => path !== "" && rules.ignores(path);
}

const rulesOf = (text: string): Ignore => matcher().default({ ignorecase: false, allowRelativePaths: true }).add(text);
const parsed = new WeakMap<FolderIndex, Map<string, Ignore>>();

function* walk(files: FolderIndex, folder: string, above: readonly IgnoreFile[], isWanted: Filter): Generator<string> {
  const inForce = enter(files, folder, above);
  for (const [path, kind] of files.entries(folder)) {
    if (kind === "file" && isWanted(path, false) && !isIgnored(inForce, path)) yield path;
    else if (kind === "folder" && !isUnlisted(path) && !isIgnored(inForce, `${path}/`) && isWanted(path, true))
      yield* walk(files, path, inForce, isWanted);
  }
}

/** Returns the files that apply in a folder, the innermost first. */
function enter(files: FolderIndex, folder: string, above: readonly IgnoreFile[]): IgnoreFile[] {
  // A file that excludes this folder has been overruled, by the user or by a deeper file. It would exclude all below.
  const inForce = above.filter((file) => !isIgnored([file], `${folder}/`));
  const path = childPath(folder, ".gitignore");
  if (files.kind(path) !== "file") return inForce;
  const known = parsed.get(files) ?? new Map<string, Ignore>();
  const rules = known.get(path) ?? rulesOf(files.text(path));
  parsed.set(files, known.set(path, rules));
  return [{ rules, prefixLength: path.length - ".gitignore".length }, ...inForce];
}

function isIgnored(inForce: readonly IgnoreFile[], path: string): boolean {
  for (const { rules, prefixLength } of inForce) {
    const { ignored, unignored } = rules.test(path.slice(prefixLength));
    if (ignored || unignored) return ignored;
  }
  return false;
}
