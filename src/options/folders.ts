import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { SitetrieError } from "../core/errors.js";
import type { Mount } from "../core/graph.js";
import { identify } from "../url/identity.js";
import { madeUpOrigin } from "../url/mounts.js";

/** The absolute path, if a start names a folder. A folder wins over a host of the same name. */
export function folderOf(text: string): string | undefined {
  if (/^https?:\/\//i.test(text)) return undefined;
  try {
    const path = /^file:/i.test(text) ? fileURLToPath(text) : text;
    return statSync(path).isDirectory() ? resolve(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Gives each folder its address. Undefined when there is none. */
export function mountFolders(paths: readonly string[], baseUrl: string | undefined): Mount[] | undefined {
  if (baseUrl !== undefined && paths.length !== 1) {
    const way = paths.length === 0 ? "Name the folder, or leave the option out." : "Give one folder at a time.";
    throw new SitetrieError("BAD_OPTION", `--base-url says where one folder will be published. ${way}`);
  }
  if (paths.length === 0) return undefined;
  const folder = (baseUrl ?? "/").replace(/\/*$/, "/");
  return paths.map((path, index) => ({ path, base: identify(folder, madeUpOrigin(index)) as string }));
}
