import { statSync } from "node:fs";
import { unescape as percentDecoded } from "node:querystring";
import { SitetrieError } from "../../core/errors.js";
import type { Mount } from "../../core/graph.js";
import { UrlTable } from "../../core/url-table.js";
import { normalizeUrl } from "../../url/identity.js";
import { Nearest } from "../../url/near.js";
import { childPath, FolderIndex, isFolder } from "./files.js";

const INDEX_FILES = ["index.html", "index.htm"];
const PAGE = /\.(x?html|htm)$/i;
/** In a longer listing, the search for a similar name would make each missing file slow. */
const MAX_NAMES_COMPARED = 5000;
const MAX_PATH_LENGTH = 4096;

export type FileLookup =
  | { kind: "file"; path: string }
  | { kind: "moved"; to: string }
  | { kind: "missing"; path?: string; escapes?: boolean };

/** Maps URLs to the files of a folder and back, as a static host does. */
export class StaticHost implements Mount {
  readonly path: string;
  readonly base: string;
  readonly files: FolderIndex;

  constructor({ path, base }: Mount) {
    this.path = path;
    this.base = base;
    this.files = new FolderIndex(path);
  }

  /** Finds the file, redirect or 404 for a URL that `mountOf` assigns to this folder. */
  lookup(url: string): FileLookup {
    const queryAt = url.indexOf("?");
    const address = queryAt < 0 ? url : url.slice(0, queryAt);
    const query = url.slice(address.length);
    if (!address.startsWith(this.base)) {
      const secure = this.base.slice(0, this.base.indexOf(":")) + address.slice(address.indexOf(":"));
      if (secure.startsWith(this.base)) return { kind: "moved", to: secure + query };
      return `${secure}/` === this.base ? { kind: "moved", to: this.base + query } : { kind: "missing" };
    }
    const written = address.slice(this.base.length);
    // An escaped slash would be part of a file name, and no file name contains a slash.
    if (written.includes("%2F") || written.length > MAX_PATH_LENGTH) return { kind: "missing" };
    const path = percentDecoded(written).replace(/^\/+|\/+$|\/(?=\/)/g, "");
    const kind = this.files.kind(path);
    const slash = address.endsWith("/");
    if (!slash && kind === "file") return { kind, path };
    if (!slash && this.files.kind(`${path}.html`) === "file") return { kind: "file", path: `${path}.html` };
    const index = isFolder(kind) ? this.#indexOf(path) : undefined;
    if (index === undefined) return { kind: "missing", path, escapes: kind === "escape" };
    return slash ? { kind: "file", path: index } : { kind: "moved", to: `${address}/${query}` };
  }

  /** Returns the start URL, which is the index page or else the first of the least deeply nested pages. */
  start(): string {
    if (this.#indexOf("") !== undefined) return this.base;
    const levels = (path: string): number => path.split("/").length;
    let first: string | undefined;
    for (const path of this.files.all()) {
      if (!PAGE.test(path)) continue;
      if (first === undefined || (levels(path) - levels(first) || (path < first ? -1 : 1)) < 0) first = path;
    }
    if (first !== undefined) return this.#urlOf(first);
    const remedy = "Build the site first, and give the build's output folder.";
    throw new SitetrieError("BAD_FILE", `${this.path} holds no HTML file. ${remedy}`);
  }

  /** Yields the pages that were not reached under any of their URLs, sorted by path. */
  *unreached(reached: Iterable<string>, isReached: (url: string) => boolean): Generator<string> {
    const aliased = new UrlTable();
    for (const url of reached) {
      const lookup = url.startsWith(this.base) ? this.lookup(url) : undefined;
      if (lookup?.kind === "file" && url !== this.base + lookup.path) aliased.add(lookup.path);
    }
    const orphans: string[] = [];
    for (const path of this.files.all()) {
      if (PAGE.test(path) && aliased.find(path) === 0 && !isReached(this.base + path)) orphans.push(path);
    }
    for (const path of orphans.sort()) yield this.#urlOf(path);
  }

  /** Returns the URL of the file that a link to this missing path most likely meant. */
  near(path: string): string | undefined {
    let found = "";
    for (const name of path.split("/")) {
      if (!isFolder(this.files.kind(found))) return undefined;
      const exact = childPath(found, name);
      const next = this.files.kind(exact) === undefined ? this.#nearIn(found, name) : exact;
      if (next === undefined) return undefined;
      found = next;
    }
    const file = isFolder(this.files.kind(found)) ? this.#indexOf(found) : found;
    return file !== undefined && this.files.kind(file) === "file" ? this.#urlOf(file) : undefined;
  }

  /** Returns a fingerprint of the folder, which changes whenever a file is written, added or removed. */
  async stamp(): Promise<string> {
    const { createHash } = await import("node:crypto");
    let sum = 0n;
    for (const path of this.files.all()) {
      const stats = statSync(this.files.onDisk(path), { throwIfNoEntry: false });
      const facts = `${path}\0${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
      sum ^= createHash("sha256").update(facts).digest().readBigUInt64BE();
    }
    return sum.toString(16);
  }

  #nearIn(folder: string, name: string): string | undefined {
    if (this.files.count(folder) > MAX_NAMES_COMPARED) return undefined;
    const nearest = new Nearest<string>(name, "file");
    for (const [path] of this.files.entries(folder)) nearest.offer(path.slice(path.lastIndexOf("/") + 1), path);
    return nearest.best;
  }

  #indexOf(folder: string): string | undefined {
    return INDEX_FILES.map((name) => childPath(folder, name)).find((path) => this.files.kind(path) === "file");
  }

  #urlOf(path: string): string {
    const escaped = path.replace(/(?<=^|\/)index\.html$/, "").replace(/[%?#\\\0- ]/g, encodeURIComponent);
    return normalizeUrl(this.base + escaped) ?? this.base;
  }
}
