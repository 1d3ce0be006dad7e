import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { SitetrieError } from "../core/errors.js";
import type { Mount } from "../core/graph.js";
import { normalizeUrl } from "../url/identity.js";
import { placeholderOrigin } from "../url/mounts.js";
import { relativePath } from "../util/paths.js";

/** The extensions of MDX, and the usual ones that GitHub renders as Markdown. */
export const MARKDOWN_FILE = /\.(mdx?|markdown|mdown|mkdn?)$/i;

// biome-ignore format: the list fits a line
export const GENERATOR_NAMES = ["vitepress", "docusaurus", "mkdocs", "mdbook", "starlight", "hugo", "jekyll", "none"] as const;

/** Returns the absolute path if the text names a folder. A folder takes precedence over a host of the same name. */
export const folderOf = (text: string): string | undefined => pathOf(text, "isDirectory");

/** Like `folderOf`, for a Markdown file or a PDF. */
export const markdownFileOf = (text: string): string | undefined =>
  MARKDOWN_FILE.test(text) || /\.pdf$/i.test(text) ? pathOf(text, "isFile") : undefined;

function pathOf(text: string, test: "isDirectory" | "isFile"): string | undefined {
  if (/^https?:\/\//i.test(text)) return undefined;
  try {
    const path = /^file:/i.test(text) ? fileURLToPath(text) : text;
    return statSync(path)[test]() ? resolve(path) : undefined;
  } catch {
    return undefined;
  }
}

export const isInside = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(join(folder, sep));

/** Returns the real path of a file or a folder, unless it is missing or special, or a symlink leads out of `root`. */
export function pathInside(root: string, path: string): string | undefined {
  if ((pathOf(path, "isFile") ?? folderOf(path)) === undefined) return undefined;
  const real = realpathSync.native(path);
  return isInside(realpathSync.native(root), real) ? real : undefined;
}

/**
 * Groups Markdown files and folders by their repository. Outside Git, the root is the outermost of the working directory
 * and the given folders that holds the path.
 */
export function repositoriesOf(paths: readonly string[]): Omit<Mount, "base">[] {
  const reals = [...new Set(paths.map((path) => realpathSync.native(path)))];
  const folders = reals.map((path) => folderOf(path) ?? dirname(path));
  // A container starts in the root of the file system, which is no project's root.
  const working = [realpathSync.native(".")].filter((folder) => dirname(folder) !== folder);
  const candidates = [...new Set([...working, ...folders])].sort((a, b) => a.length - b.length);
  const repositories = new Map<string, string[]>();
  for (const [at, path] of reals.entries()) {
    const root = gitRootOf(folders[at]) ?? candidates.find((folder) => isInside(folder, path)) ?? folders[at];
    const given = repositories.get(root) ?? [];
    repositories.set(root, given);
    given.push(relativePath(root, path));
  }
  return [...repositories].map(([path, markdown]) => ({ path, markdown }));
}

export function gitRootOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : gitRootOf(dirname(folder));
}

/** Gives each folder its base URL. Returns undefined if there are no folders. */
export function mountFolders(
  folders: readonly Omit<Mount, "base">[],
  baseUrl: string | undefined,
): Mount[] | undefined {
  if (baseUrl !== undefined && folders.length > 1) {
    const remedy = "Give one folder at a time.";
    throw new SitetrieError("BAD_OPTION", `--base-url sets the URL at which one folder will be published. ${remedy}`);
  }
  if (folders.length === 0) return undefined;
  const base = (baseUrl ?? "/").replace(/\/*$/, "/");
  return folders.map((folder, index) => ({ ...folder, base: normalizeUrl(base, placeholderOrigin(index)) as string }));
}
