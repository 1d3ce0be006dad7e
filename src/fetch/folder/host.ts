import { SitetrieError } from "../../core/errors.js";
import type { Mount } from "../../core/graph.js";
import { UrlTable } from "../../core/url-table.js";
import type { Notify } from "../../core/visitor.js";
import { MARKDOWN_FILE } from "../../options/folders.js";
import { printable } from "../../util/text.js";
import { type FolderIndex, isFolder } from "./files.js";
import { readHostConfig } from "./hosting/config-file.js";
import { withHostRules } from "./hosting/index.js";
import { decodePath, lookupBesideBase, missingAt, nearestPath, shallowest, splitQuery, urlOfPath } from "./paths.js";
import { cleanPath, type HostName, indexOf, type Router, routerOf } from "./routing.js";
import type { FileLookup, FolderHost } from "./types.js";

export const HTML_FILE = /\.(x?html|htm)$/i;

/** Maps URLs to the files of a folder and back, as a static host does. */
export class StaticHost implements FolderHost {
  readonly path: string;
  readonly base: string;
  readonly files: FolderIndex;
  readonly lookup: (url: string) => FileLookup;
  readonly rules: string | undefined;
  readonly #route: Router;
  readonly #notify: Notify;

  constructor(mount: Mount, files: FolderIndex, host: HostName, notify: Notify) {
    const { path, base } = mount;
    this.path = path;
    this.base = base;
    this.files = files;
    const config = host === "netlify" || host === "vercel" ? readHostConfig(this.files.root, host, notify) : undefined;
    this.rules = host && JSON.stringify([host, config?.data]);
    this.#route = routerOf(host, this.files, config?.data);
    this.#notify = notify;
    this.lookup = withHostRules((url) => this.#serve(url), { files: this.files, base, host, config, notify });
  }

  /** Returns the URL of the home page, or else that of the first of the least deeply nested pages. */
  starts(): string[] {
    if (indexOf(this.files, "") !== undefined) return [this.base];
    const first = shallowest(this.files.matching(HTML_FILE));
    if (first === undefined) {
      const remedy = "Build the site first, and give the build's output folder.";
      throw new SitetrieError("BAD_FILE", `${this.path} holds no HTML file, and no Markdown. ${remedy}`);
    }
    const home = this.lookup(this.base);
    const hasHome = home.kind === "moved" && home.to.startsWith(this.base) && this.lookup(home.to).kind === "file";
    return [hasHome ? this.base : (this.#urlOf(first) ?? urlOfPath(this.base, first))];
  }

  *unreached(reached: Iterable<string>, isReached: (url: string) => boolean): Generator<string> {
    const aliased = new UrlTable();
    for (const url of reached) {
      const lookup = url.startsWith(this.base) ? this.lookup(url) : undefined;
      if (lookup?.kind === "file" && url !== this.base + lookup.path) aliased.add(lookup.path);
    }
    const orphans: string[] = [];
    let markdownSurplus = 0;
    for (const path of this.files.all()) {
      if (MARKDOWN_FILE.test(path)) markdownSurplus++;
      if (!HTML_FILE.test(path)) continue;
      markdownSurplus--;
      if (aliased.find(path) === 0 && !isReached(this.base + path)) orphans.push(path);
    }
    if (markdownSurplus > 0) {
      this.#notify(
        printable(`${this.path} holds a built site, so its Markdown is not read. To read that, add --markdown.`),
      );
    }
    for (const path of orphans.sort()) {
      const url = this.#urlOf(path);
      if (url !== undefined) yield url;
    }
  }

  near(path: string): string | undefined {
    const found = nearestPath(this.files, path);
    const file = found !== undefined && isFolder(this.files.kind(found)) ? indexOf(this.files, found) : found;
    return file === undefined ? undefined : this.#urlOf(file);
  }

  /** Responds from the files alone. */
  #serve(url: string): FileLookup {
    const [address, query] = splitQuery(url);
    if (!address.startsWith(this.base)) return lookupBesideBase(this.base, address, query);
    const path = decodePath(address.slice(this.base.length));
    if (path === undefined) return { kind: "missing" };
    const route = this.#route(path, address.endsWith("/"));
    if (route === undefined) return missingAt(this.files, path);
    if ("file" in route) return { kind: "file", path: route.file };
    // A redirect that only adds a slash keeps the spelling of the URL.
    const to = route.to === `${path}/` ? `${address}/` : urlOfPath(this.base, route.to);
    return { kind: "moved", to: to + query, status: route.status };
  }

  /** Returns the URL that serves a file without a redirect. A file that a forced rule hides has none. */
  #urlOf(file: string): string | undefined {
    const clean = cleanPath(file);
    const paths = [file.replace(/(?<=^|\/)index\.html$/, ""), file, clean, clean.replace(/\/$/, ""), `${clean}/`];
    const isFile = (found: FileLookup): boolean => found.kind === "file" && found.path === file;
    for (const path of paths) {
      const url = urlOfPath(this.base, path);
      if (isFile(this.#serve(url))) return isFile(this.lookup(url)) ? url : undefined;
    }
    return undefined;
  }
}
