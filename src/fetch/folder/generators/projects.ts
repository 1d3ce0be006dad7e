// Finds the config files of generators in a repository.
import { bestEffort } from "../../../util/file-errors.js";
import type { FolderIndex } from "../files.js";
import { unignoredFiles } from "../gitignore.js";
import { ProjectFiles } from "./config/project-files.js";
import { isBelow } from "./paths.js";
import { mayBeConfig, type Project, projectOf } from "./table.js";

/** Away from the files that are checked, a config is looked for this many folders down, as in `apps/docs/.vitepress`. */
const SEARCH_DEPTH = 3;

/** Returns the projects in a repository. The config with the shortest path is most likely the site's own, and is first. */
export function findProjects(files: FolderIndex, given: readonly string[]): Project[] {
  const lineage = new Set(
    given.flatMap((path) => Array.from(`${path}/`.matchAll(/\//g), ({ index }) => path.slice(0, index))),
  );
  const folders = given.filter((path) => files.kind(path) !== "file");
  function isWanted(path: string, isFolder: boolean): boolean {
    if (!isFolder) return mayBeConfig(path);
    const isNear =
      path.split("/").length <= SEARCH_DEPTH || lineage.has(path.replace(/\/(\.vitepress|config)\b.*/, ""));
    let isReadable = false;
    if (isNear || folders.some((folder) => isBelow(folder, path)))
      bestEffort(() => (isReadable = files.count(path) > 0));
    return isReadable;
  }
  const site = new ProjectFiles(files, "", "");
  const projects = [...unignoredFiles(files, "", isWanted)].flatMap(
    (path) => projectOf(path, () => site.text(path)) ?? [],
  );
  const rank = ({ config }: Project): number => config.length + (config.includes(".vitepress/theme/") ? 10 : 0);
  return projects.sort((a, b) => rank(a) - rank(b) || (a.config < b.config ? -1 : 1));
}
