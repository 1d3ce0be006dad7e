// How each host maps a path to a file: with or without a trailing slash, and with or without `.html`.
import type { Options } from "../../options/table.js";
import { childPath, type FolderIndex, isFolder } from "./files.js";
import type { Table } from "./hosting/config-file.js";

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

export function routerOf(host: HostName, files: FolderIndex, settings: Table = {}): Router {
  switch (host) {
    case undefined:
    case "github":
      return fileOrFolder(files, 301, false);
    case "netlify":
      return fileOrFolder(files, 301, true);
    case "cloudflare":
      return cloudflare(files);
    case "vercel":
      return vercel(files, settings);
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

/** Returns the path to which Vercel's `cleanUrls` and `trailingSlash` redirect a path, whether or not it has a file. */
export function vercelPath(path: string, { cleanUrls, trailingSlash }: Table): string {
  const bare = path.replace(/\/$/, "");
  const clean = cleanUrls === true ? bare.replace(/\/index(\.html)?$|\.html$/, "") : bare;
  if (clean === "") return "/";
  if (trailingSlash === false) return clean;
  if (trailingSlash !== true || path.startsWith("/.well-known")) return clean === bare ? path : clean;
  return /\.\w+$/.test(clean) ? clean : `${clean}/`;
}

/** Vercel serves an index with and without the slash, and leaves the rest to two settings. */
function vercel(files: FolderIndex, settings: Table): Router {
  const cleanUrls = settings.cleanUrls === true;
  return (path, slash) => {
    const candidates = cleanUrls ? [path, `${path}.html`] : slash ? [] : [path];
    const file = candidates.find((one) => files.kind(one) === "file") ?? indexOf(files, path);
    if (file === undefined) return undefined;
    const written = `/${path}${slash && path !== "" ? "/" : ""}`;
    const to = vercelPath(written, settings);
    return to === written ? { file } : { to: to.slice(1), status: 308 };
  };
}
