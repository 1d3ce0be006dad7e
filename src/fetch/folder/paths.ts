// The paths of a folder's files, as links name them.
import { unescape as percentDecoded, escape as percentEncoded } from "node:querystring";
import { isPlainUrl, normalizeUrl } from "../../url/identity.js";
import { type Name, Nearest, nameOf } from "../../url/near.js";
import { LruCache } from "../../util/lru-cache.js";
import { childPath, type FolderIndex, isFolder } from "./files.js";
import type { FileLookup } from "./types.js";

/** In a longer listing, the search for a similar name would make each missing file slow. */
const MAX_NAMES_COMPARED = 5000;
const MAX_NAMES_KEPT = 50_000;
export const MAX_PATH_LENGTH = 4096;

/** The query is empty, or starts with its `?`. */
export function splitQuery(url: string): [address: string, query: string] {
  const at = url.indexOf("?");
  return at < 0 ? [url, ""] : [url.slice(0, at), url.slice(at)];
}

export function urlOfPath(base: string, path: string): string {
  const url = base + path;
  return isPlainUrl(url) ? url : (normalizeUrl(base + path.replace(/[%?#\\\0- ]/g, encodeURIComponent)) ?? base);
}

/** A built site may have these beside its pages, and they are written for GitHub. */
export const BOILERPLATE = /(^|\/)(readme|licen[cs]e|changelog|contributing|security|code_of_conduct|notice)[^/]*$/i;

/** Why a link fails although its target is on the disk. */
export const ABSENCES = {
  unpublished: "the site has no page or file there",
  ignored: "Git ignores the file, so it is not on GitHub",
  submodule: "GitHub does not follow a link into a submodule",
};

/** Such a link gets a URL of its own, because a link from another file may reach the same target. */
export const absentUrl = (url: string, cause: keyof typeof ABSENCES): string => `${url}?${cause}`;

/** The URL of a link that leaves its generator's site, so that only the host knows the target. */
export const OUTSIDE_QUERY = "?outside=";
export const outsideUrl = (base: string, written: string): string =>
  base + OUTSIDE_QUERY + percentEncoded(written.split("#", 1)[0]);

/** Turns the part of a URL's path below the base into the path of a file, if a file could have it. */
export function decodePath(written: string): string | undefined {
  // An escaped slash would be part of a file name, and no file name contains a slash.
  if (written.includes("%2F") || written.length > MAX_PATH_LENGTH) return undefined;
  return percentDecoded(written).replace(/^\/+|\/+$|\/(?=\/)/g, "");
}

/** Responds to a URL that does not start with the base: it has the other scheme, lacks the last slash, or is missing. */
export function lookupBesideBase(base: string, address: string, query: string): FileLookup {
  const secure = base.slice(0, base.indexOf(":")) + address.slice(address.indexOf(":"));
  if (secure.startsWith(base)) return { kind: "moved", to: secure + query, status: 301 };
  return `${secure}/` === base ? { kind: "moved", to: base + query, status: 301 } : { kind: "missing" };
}

export function missingAt(files: FolderIndex, path: string): FileLookup {
  if (files.kind(path) === "escape") return { kind: "missing", note: "a symlink that leads out of the folder" };
  return { kind: "missing", path };
}

/** Returns the first of the least deeply nested paths. */
export function shallowest(paths: Iterable<string>): string | undefined {
  const levels = (path: string): number => path.split("/").length;
  let first: string | undefined;
  for (const path of paths) {
    if (first === undefined || (levels(path) - levels(first) || (path < first ? -1 : 1)) < 0) first = path;
  }
  return first;
}

/** Returns the existing path that a missing one was most likely meant to be. */
export function nearestPath(files: FolderIndex, path: string): string | undefined {
  let found = "";
  for (const name of path.split("/")) {
    if (!isFolder(files.kind(found))) return undefined;
    const exact = childPath(found, name);
    const next = files.kind(exact) === undefined ? nearestIn(files, found, name) : exact;
    if (next === undefined) return undefined;
    found = next;
  }
  return found;
}

/** The names in the folders that were searched last. */
const prepared = new WeakMap<FolderIndex, LruCache<Name[]>>();

function nearestIn(files: FolderIndex, folder: string, name: string): string | undefined {
  if (files.count(folder) > MAX_NAMES_COMPARED) return undefined;
  const listings = prepared.get(files) ?? new LruCache<Name[]>(MAX_NAMES_KEPT, (names) => names.length);
  prepared.set(files, listings);
  const names =
    listings.get(folder) ??
    Array.from(files.entries(folder), ([path]) => nameOf(path.slice(path.lastIndexOf("/") + 1)));
  listings.set(folder, names);
  const nearest = new Nearest<string>(name, "file");
  for (const one of names) nearest.offer(one, one.written);
  return nearest.best && childPath(folder, nearest.best);
}
