// How each host maps a path to a file: with or without a trailing slash, and with or without `.html`.
import { SitetrieError } from "../../core/errors.js";
import type { Options } from "../../options/table.js";
import { messageOf } from "../../util/errors.js";
import { childPath, type FolderIndex, isFolder } from "./files.js";

export type HostName = Options["host"];

/** The file to serve, or the path to redirect to. Both are relative to the folder. */
export type Route = { readonly file: string } | { readonly to: string; readonly status: number } | undefined;

/** `path` has no slash at either end, and `slash` says whether the URL ends with one. The root's path is empty. */
export type Router = (path: string, slash: boolean) => Route;

export function indexOf(files: FolderIndex, folder: string): string | undefined {
  if (!isFolder(files.kind(folder))) return undefined;
  return ["index.html", "index.htm"].map((name) => childPath(folder, name)).find((path) => files.kind(path) === "file");
}

/** Turns `a.html` into `a`, and `a/index.html` into `a/`. */
export const cleanPath = (file: string): string => file.replace(/(?<=^|\/)index\.html$|\.html$/, "");

export function routerOf(host: HostName, files: FolderIndex): Router {
  switch (host) {
    case "github":
      return fileOrFolder(files, 301, false);
    case "netlify":
      return fileOrFolder(files, 301, true);
    case "cloudflare":
      return cloudflare(files);
    case "vercel":
      return vercel(files);
  }
}

/** `/a` is the file `a` or `a.html`, and `/a/` is an index. With `dropsSlash`, `/a/` also redirects to `a.html`. */
function fileOrFolder(files: FolderIndex, status: number, dropsSlash: boolean): Router {
  return (path, slash) => {
    if (!slash && files.kind(path) === "file") return { file: path };
    const hasPage = path !== "" && files.kind(`${path}.html`) === "file";
    if (!slash && hasPage) return { file: `${path}.html` };
    const index = indexOf(files, path);
    if (index !== undefined) return slash ? { file: index } : { to: `${path}/`, status };
    return hasPage && dropsSlash ? { to: path, status } : undefined;
  };
}

/** Cloudflare Pages redirects every page to its URL without `.html`. */
function cloudflare(files: FolderIndex): Router {
  const route = fileOrFolder(files, 308, true);
  return (path, slash) => {
    const found = route(path, slash);
    if (!found || !("file" in found)) return found;
    const clean = cleanPath(found.file);
    const isClean = clean === (slash && path !== "" ? `${path}/` : path);
    if (clean === found.file) return isClean ? found : undefined;
    // The file `a` takes the URL that `a.html` would get.
    return isClean || (!/(^|\/)$/.test(clean) && files.kind(clean) === "file") ? found : { to: clean, status: 308 };
  };
}

/** Vercel serves an index with and without the slash, and leaves the rest to two settings. */
function vercel(files: FolderIndex): Router {
  const { cleanUrls, trailingSlash } = vercelSettings(files);
  return (path, slash) => {
    const clean = cleanUrls === true ? cleanPath(path).replace(/\/$/, "") : path;
    const candidates = [
      ...(slash && cleanUrls !== true ? [] : [path]),
      ...(cleanUrls === true ? [`${path}.html`] : []),
    ];
    const file = candidates.find((one) => files.kind(one) === "file") ?? indexOf(files, path);
    if (file === undefined) return undefined;
    const hasExtension = /\.\w+$/.test(clean);
    const wantsSlash = typeof trailingSlash === "boolean" ? trailingSlash && !hasExtension : slash;
    if (clean === path && (path === "" || wantsSlash === slash)) return { file };
    return { to: wantsSlash && clean !== "" ? `${clean}/` : clean, status: 308 };
  };
}

function vercelSettings(files: FolderIndex): { cleanUrls?: unknown; trailingSlash?: unknown } {
  if (files.kind("vercel.json") !== "file") return {};
  const text = files.text("vercel.json");
  try {
    return JSON.parse(text) ?? {};
  } catch (error) {
    const problem = `${files.onDisk("vercel.json")} is not valid JSON (${messageOf(error)}).`;
    throw new SitetrieError("BAD_FILE", `${problem} Correct it, or remove it.`);
  }
}
