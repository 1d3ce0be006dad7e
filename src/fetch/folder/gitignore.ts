import type { Ignore } from "ignore";
import { lazyRequire } from "../../util/lazy-require.js";
import { childPath, type FolderIndex, isUnlisted } from "./files.js";

const matcher = lazyRequire<typeof import("ignore")>("ignore");

/** One `.gitignore`, and the length of its folder's path with the slash. */
interface IgnoreFile {
  readonly rules: Ignore;
  readonly prefixLength: number;
}

/** Yields the files below a folder that no `.gitignore` excludes, from the root down. The folder itself may be ignored. */
export function* unignoredFiles(files: FolderIndex, folder: string): Generator<string> {
  let above: IgnoreFile[] = [];
  let parent = "";
  for (const name of folder === "" ? [] : folder.split("/")) {
    above = enter(files, parent, above);
    parent = childPath(parent, name);
  }
  yield* walk(files, folder, above);
}

function* walk(files: FolderIndex, folder: string, above: readonly IgnoreFile[]): Generator<string> {
  const inForce = enter(files, folder, above);
  for (const [path, kind] of files.entries(folder)) {
    if (kind === "file" && !isIgnored(inForce, path)) yield path;
    else if (kind === "folder" && !isUnlisted(path) && !isIgnored(inForce, `${path}/`))
      yield* walk(files, path, inForce);
  }
}

/** Returns the files that apply in a folder, the innermost first. */
function enter(files: FolderIndex, folder: string, above: readonly IgnoreFile[]): IgnoreFile[] {
  // A file that excludes this folder has been overruled, by the user or by a deeper file. It would exclude all below.
  const inForce = above.filter((file) => !isIgnored([file], `${folder}/`));
  const path = childPath(folder, ".gitignore");
  if (files.kind(path) !== "file") return inForce;
  const rules = matcher()({ ignorecase: false, allowRelativePaths: true }).add(files.text(path));
  return [{ rules, prefixLength: path.length - ".gitignore".length }, ...inForce];
}

function isIgnored(inForce: readonly IgnoreFile[], path: string): boolean {
  for (const { rules, prefixLength } of inForce) {
    const { ignored, unignored } = rules.test(path.slice(prefixLength));
    if (ignored || unignored) return ignored;
  }
  return false;
}
