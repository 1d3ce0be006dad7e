import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { SitetrieError } from "../core/errors.js";
import type { Mount } from "../core/graph.js";
import { normalizeUrl } from "../url/identity.js";
import { placeholderOrigin } from "../url/mounts.js";

/** Returns the absolute path if the text names a folder. A folder takes precedence over a host of the same name. */
export function folderOf(text: string): string | undefined {
  if (/^https?:\/\//i.test(text)) return undefined;
  try {
    const path = /^file:/i.test(text) ? fileURLToPath(text) : text;
    return statSync(path).isDirectory() ? resolve(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Gives each folder its base URL. Returns undefined if there are no folders. */
export function mountFolders(paths: readonly string[], baseUrl: string | undefined): Mount[] | undefined {
  if (baseUrl !== undefined && paths.length !== 1) {
    const remedy = paths.length === 0 ? "Name the folder, or leave the option out." : "Give one folder at a time.";
    throw new SitetrieError("BAD_OPTION", `--base-url sets the URL at which one folder will be published. ${remedy}`);
  }
  if (paths.length === 0) return undefined;
  const folder = (baseUrl ?? "/").replace(/\/*$/, "/");
  return paths.map((path, index) => ({ path, base: normalizeUrl(folder, placeholderOrigin(index)) as string }));
}
