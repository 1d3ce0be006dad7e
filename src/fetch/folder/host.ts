import { SitetrieError } from "../../core/errors.js";
import type { Mount } from "../../core/graph.js";
import { UrlTable } from "../../core/url-table.js";
import { childPath, FolderIndex, isFolder } from "./files.js";
import { decodePath, lookupBesideBase, missingAt, nearestPath, shallowest, urlOfPath } from "./paths.js";
import type { FileLookup, FolderHost } from "./types.js";

const INDEX_FILES = ["index.html", "index.htm"];
export const HTML_FILE = /\.(x?html|htm)$/i;

/** Maps URLs to the files of a folder and back, as a static host does. */
export class StaticHost implements FolderHost {
  readonly path: string;
  readonly base: string;
  readonly files: FolderIndex;

  constructor({ path, base }: Mount) {
    this.path = path;
    this.base = base;
    this.files = new FolderIndex(path);
  }

  lookup(url: string): FileLookup {
    const queryAt = url.indexOf("?");
    const address = queryAt < 0 ? url : url.slice(0, queryAt);
    const query = url.slice(address.length);
    if (!address.startsWith(this.base)) return lookupBesideBase(this.base, address, query);
    const path = decodePath(address.slice(this.base.length));
    if (path === undefined) return { kind: "missing" };
    const kind = this.files.kind(path);
    const slash = address.endsWith("/");
    if (!slash && kind === "file") return { kind, path };
    if (!slash && this.files.kind(`${path}.html`) === "file") return { kind: "file", path: `${path}.html` };
    const index = isFolder(kind) ? this.#indexOf(path) : undefined;
    if (index === undefined) return missingAt(this.files, path);
    return slash ? { kind: "file", path: index } : { kind: "moved", to: `${address}/${query}`, status: 301 };
  }

  /** Returns the start URL, which is the index page or else the first of the least deeply nested pages. */
  starts(): string[] {
    if (this.#indexOf("") !== undefined) return [this.base];
    const first = shallowest(this.files.matching(HTML_FILE));
    if (first !== undefined) return [this.#urlOf(first)];
    const remedy = "Build the site first, and give the build's output folder.";
    throw new SitetrieError("BAD_FILE", `${this.path} holds no HTML file. ${remedy}`);
  }

  *unreached(reached: Iterable<string>, isReached: (url: string) => boolean): Generator<string> {
    const aliased = new UrlTable();
    for (const url of reached) {
      const lookup = url.startsWith(this.base) ? this.lookup(url) : undefined;
      if (lookup?.kind === "file" && url !== this.base + lookup.path) aliased.add(lookup.path);
    }
    const orphans: string[] = [];
    for (const path of this.files.matching(HTML_FILE)) {
      if (aliased.find(path) === 0 && !isReached(this.base + path)) orphans.push(path);
    }
    for (const path of orphans.sort()) yield this.#urlOf(path);
  }

  near(path: string): string | undefined {
    const found = nearestPath(this.files, path);
    if (found === undefined) return undefined;
    const file = isFolder(this.files.kind(found)) ? this.#indexOf(found) : found;
    return file !== undefined && this.files.kind(file) === "file" ? this.#urlOf(file) : undefined;
  }

  #indexOf(folder: string): string | undefined {
    return INDEX_FILES.map((name) => childPath(folder, name)).find((path) => this.files.kind(path) === "file");
  }

  #urlOf(path: string): string {
    return urlOfPath(this.base, path.replace(/(?<=^|\/)index\.html$/, ""));
  }
}
