import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { SitetrieError } from "../../core/errors.js";
import type { Mount } from "../../core/graph.js";
import type { Notify } from "../../core/visitor.js";
import { MARKDOWN_FILE } from "../../options/folders.js";
import { isLeavingUrl } from "../../url/mounts.js";
import { relativePath } from "../../util/paths.js";
import { printable } from "../../util/text.js";
import { FolderIndex, isFolder } from "./files.js";
import { unignoredFiles } from "./gitignore.js";
import { decodePath, lookupBesideBase, missingAt, nearestPath, shallowest, splitQuery, urlOfPath } from "./paths.js";
import type { FileLookup, FolderHost } from "./types.js";

export const README = /(^|\/)readme(\.[a-z]+)?$/i;

/** Maps URLs to the files of a repository and back, as GitHub does. Its pages are the Markdown files that were given. */
export class Repository implements FolderHost {
  readonly path: string;
  readonly base: string;
  readonly markdown: readonly string[];
  readonly files: FolderIndex;
  /** The Markdown files of each given path. */
  readonly #given: string[][];
  readonly #pages: Set<string>;
  /** It is only set while the root is a guess that the user has not been told of. */
  #notify: Notify | undefined;

  constructor({ path, base, markdown = [] }: Mount, notify: Notify) {
    this.#notify = existsSync(join(path, ".git")) ? undefined : notify;
    this.path = path;
    this.base = base;
    this.markdown = markdown;
    this.files = new FolderIndex(path);
    this.#given = markdown.map((given) => this.#pagesOf(given));
    this.#pages = new Set(this.#given.flat());
  }

  /** A file has one URL, and any other spelling redirects there. The status is 302, because such a link is right. */
  lookup(url: string): FileLookup {
    const [address] = splitQuery(url);
    if (!address.startsWith(this.base)) return lookupBesideBase(this.base, address, "");
    if (isLeavingUrl(this.base, address)) return this.#leave();
    const written = decodePath(address.slice(this.base.length));
    if (written === undefined || /(^|\/)\.git(\/|$)/.test(written)) return { kind: "missing" };
    const kind = this.files.kind(written);
    if (kind !== "file" && !isFolder(kind)) return missingAt(this.files, written);
    const file = kind === "file" ? written : this.#readmeOf(written);
    if (file === undefined) return { kind: "listing" };
    const path = this.#realPath(file);
    const to = urlOfPath(this.base, path);
    return to === url ? { kind: this.#pages.has(path) ? "file" : "target", path } : { kind: "moved", to, status: 302 };
  }

  /** Returns the URL of each given file, and of the README, the index or else the first file of each given folder. */
  starts(): string[] {
    return this.#given.map((pages, at) => {
      const given = this.markdown[at];
      const isFront = (path: string): boolean => /^\/?(readme|index)\.\w+$/i.test(path.slice(given.length));
      const first = shallowest(pages.filter(isFront)) ?? shallowest(pages);
      if (first !== undefined) return urlOfPath(this.base, first);
      const problem = `${this.files.onDisk(given)} holds no Markdown file, apart from any that .gitignore excludes.`;
      throw new SitetrieError("BAD_FILE", `${problem} Give another folder, or name the files.`);
    });
  }

  unreached(_reached: Iterable<string>, isReached: (url: string) => boolean): string[] {
    const urls = [...this.#pages].sort().map((path) => urlOfPath(this.base, path));
    return urls.filter((url) => !isReached(url));
  }

  near(path: string): string | undefined {
    const found = nearestPath(this.files, path);
    if (found === undefined || found === path) return undefined;
    return urlOfPath(this.base, isFolder(this.files.kind(found)) ? `${found}/` : found);
  }

  #leave(): FileLookup {
    const remedy = "To check them, run the command in a folder that also holds their targets.";
    this.#notify?.(
      `Links that lead out of ${printable(this.path)} are not checked, as it is in no Git repository. ${remedy}`,
    );
    this.#notify = undefined;
    return { kind: "outside" };
  }

  #pagesOf(given: string): string[] {
    if (!isFolder(this.files.kind(given))) return [given];
    const listed = [...unignoredFiles(this.files, given)].filter((path) => MARKDOWN_FILE.test(path));
    return listed.map((path) => this.#realPath(path));
  }

  /** The links of a file are relative to where it really is, not to a symlink. */
  #realPath(path: string): string {
    return relativePath(this.files.root, realpathSync.native(this.files.onDisk(path)));
  }

  /** For the root, GitHub also looks in two other folders. It prefers Markdown to other formats. */
  #readmeOf(folder: string): string | undefined {
    for (const place of folder === "" ? [".github", folder, "docs"] : [folder]) {
      if (!isFolder(this.files.kind(place))) continue;
      const readmes = [...this.files.entries(place)].filter(([path, kind]) => kind === "file" && README.test(path));
      const paths = readmes.map(([path]) => path).sort();
      if (paths.length > 0) return paths.find((path) => MARKDOWN_FILE.test(path)) ?? paths[0];
    }
    return undefined;
  }
}
