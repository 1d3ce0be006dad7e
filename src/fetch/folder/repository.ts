import { existsSync } from "node:fs";
import { join } from "node:path";
import { SitetrieError } from "../../core/errors.js";
import type { Mount } from "../../core/graph.js";
import { type LinkList, packLinks, unpackLinks } from "../../core/links.js";
import { MARKDOWN } from "../../core/media-types.js";
import type { Notify } from "../../core/visitor.js";
import { MARKDOWN_FILE } from "../../options/folders.js";
import { isLeavingUrl } from "../../url/mounts.js";
import { groupBy } from "../../util/collections.js";
import { relativePath } from "../../util/paths.js";
import { printable } from "../../util/text.js";
import { type FolderIndex, isFolder } from "./files.js";
import { ProjectFiles } from "./generators/config/project-files.js";
import { Sites } from "./generators/index.js";
import { isBelow, joinPath } from "./generators/paths.js";
import { isolatedGit } from "./git.js";
import { isIgnoredPath, unignoredFiles } from "./gitignore.js";
import {
  ABSENCES,
  absentUrl,
  BOILERPLATE,
  decodePath,
  lookupBesideBase,
  missingAt,
  nearestPath,
  OUTSIDE_QUERY,
  shallowest,
  splitQuery,
  urlOfPath,
} from "./paths.js";
import type { FileLookup, FolderHost } from "./types.js";

export const README = /(^|\/)readme(\.[a-z]+)?$/i;
/** GitHub's own pages for a repository, which are two levels above its files. */
const GITHUB_PAGE =
  /^(actions|blob|commits?|compare|discussions|graphs|issues|labels|packages|projects|pulls?|raw|releases|security|tags|tree|wiki)\//;

/** Beside one of these, `vendor` holds copies of other projects, from which a package manager has dropped files. */
const MANIFESTS = ["go.mod", "Cargo.toml", "composer.json", "Gemfile"];

/** A repository of a generator has dozens of sample sites. */
const MAX_NAMED = 3;

/** Maps URLs to the files of a repository and back, as GitHub does. Its pages are the Markdown files that were given. */
export class Repository implements FolderHost {
  readonly path: string;
  readonly base: string;
  readonly markdown: readonly string[];
  readonly files: FolderIndex;
  /** The Markdown files of each given path. */
  readonly #given: string[][];
  readonly #pages: Set<string>;
  readonly #siteFiles = new Set<string>();
  /** It is only set while the root is a guess that the user has not been told of. */
  #notify: Notify | undefined;
  readonly #mount: Mount;
  readonly #isInGit: boolean;
  #sites: Sites | undefined;
  #tracked: Set<string> | undefined;
  readonly #ignored = new Map<string, boolean>();

  constructor(mount: Mount, files: FolderIndex, notify: Notify) {
    const { path, base, markdown = [] } = mount;
    this.#mount = mount;
    this.#isInGit = existsSync(join(path, ".git"));
    this.#notify = this.#isInGit ? undefined : notify;
    this.path = path;
    this.base = base;
    this.markdown = markdown;
    this.files = files;
    this.#given = markdown.map((given) => this.#pagesOf(given));
    this.#pages = new Set(this.#given.flat());
  }

  get sites(): Sites {
    this.#sites ??= new Sites(this.files, this.#needsSites() ? this.#mount : { ...this.#mount, generator: "none" });
    return this.#sites;
  }

  /** A README or the like in the root keeps GitHub's rules on any site, unless it has front matter. */
  #needsSites(): boolean {
    const files = new ProjectFiles(this.files, "", "");
    const isForGitHub = (path: string): boolean =>
      !path.includes("/") && BOILERPLATE.test(path) && files.has(path) && !/^\s*(---|\+\+\+)/.test(files.text(path));
    return this.#mount.generator !== undefined || !this.markdown.every(isForGitHub);
  }

  /** Adds to the pages the other files in the given folders that have links of a site, so that a check reads those. */
  addSiteFiles(): void {
    for (const path of this.sites.otherFiles) {
      if (!this.markdown.some((given) => isBelow(given, path))) continue;
      this.#pages.add(path);
      this.#siteFiles.add(path);
    }
  }

  /** Says which generators publish the files that were given. */
  *notes(): Generator<string> {
    const shown = this.#shown;
    for (const [name, all] of groupBy(this.sites.showing(this.#pages), (one) => one.name)) {
      const sites = all.map(({ site }) => site).sort((a, b) => b.pages.size - a.pages.size);
      const configs = sites.map((site) =>
        site.has(site.configPath) ? shown(site.configPath) : `its defaults in ${shown(site.project)}`,
      );
      const more = configs.length > MAX_NAMED ? ` and ${configs.length - MAX_NAMED} more` : "";
      yield `Links are resolved as ${name} does, by ${configs.slice(0, MAX_NAMED).join(", ")}${more}.`;
      for (const path of new Set(sites.flatMap((site) => site.problems)))
        yield `${shown(path)} cannot be parsed, so the links that depend on it are not checked. Correct it.`;
    }
  }

  /** Says why links of the files that were given could not be judged. The files must have been read. */
  uncheckedNotes(): Iterable<string> {
    return this.sites.explainUnchecked(this.#pages, this.#shown);
  }

  readonly #shown = (path: string): string => relativePath(".", this.files.onDisk(path)) || ".";

  aliasesOf(url: string): string[] {
    const path = this.pathOf(splitQuery(url)[0]);
    return path ? this.sites.aliasesOf(path).map((one) => urlOfPath(this.base, one.slice(1))) : [];
  }

  /** Returns the path of the file that a URL names. */
  pathOf(url: string): string | undefined {
    return url.startsWith(this.base) && !url.includes("?") ? decodePath(url.slice(this.base.length)) : undefined;
  }

  onGitHub(links: LinkList, from: string): LinkList {
    if (!this.#isInGit || this.sites.ownerOf(from)?.isForGitHub === false) return links;
    const written = unpackLinks(links);
    const shown = written.map(({ url, kind }) => ({ url: this.#urlOnGitHub(url, from), kind }));
    return shown.some(({ url }, at) => url !== written[at].url) ? packLinks(shown) : links;
  }

  #urlOnGitHub(url: string, from: string): string {
    const path = this.pathOf(url);
    if (!path || this.files.kind(path) === undefined) return url;
    const folders = Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1));
    if (folders.some((folder) => !from.startsWith(folder) && this.files.kind(`${folder}.git`)))
      return absentUrl(url, "submodule");
    if (!this.#ignored.has(path)) this.#ignored.set(path, isIgnoredPath(this.files, path));
    return this.#ignored.get(path) && this.#isTracked(from) && !this.#isTracked(path) ? absentUrl(url, "ignored") : url;
  }

  /** A folder is tracked if a file in it is. */
  #isTracked(path: string): boolean {
    if (!this.#tracked) {
      this.#tracked = new Set();
      for (const file of isolatedGit(this.path)("ls-files", "-z").split("\0"))
        for (const { index } of `${file}/`.matchAll(/\//g)) this.#tracked.add(file.slice(0, index));
    }
    return this.#tracked.has(path);
  }

  /** A file has one URL, and any other spelling redirects there. The status is 302, because such a link is right. */
  lookup(url: string): FileLookup {
    const [address, query] = splitQuery(url);
    if (!address.startsWith(this.base)) return lookupBesideBase(this.base, address, "");
    if (query.startsWith(OUTSIDE_QUERY)) return { kind: "outside" };
    const absence = Object.entries(ABSENCES).find(([cause]) => query === `?${cause}`);
    if (absence) return { kind: "missing", note: absence[1] };
    if (isLeavingUrl(this.base, address)) return this.#leave(address.slice(this.base.length).replaceAll("%2F", "/"));
    const written = decodePath(address.slice(this.base.length));
    if (written === undefined || /(^|\/)\.git(\/|$)/.test(written)) return { kind: "missing" };
    const kind = this.files.kind(written);
    if (kind !== "file" && !isFolder(kind)) return missingAt(this.files, written);
    const file = kind === "file" ? written : this.#readmeOf(written);
    if (file === undefined) return { kind: "listing" };
    // The links of a file are relative to where it really is, not to a symlink.
    const path = this.files.realPath(file);
    const to = urlOfPath(this.base, path);
    // The parser for Markdown asks the file's site for its links.
    if (to === url && this.#siteFiles.has(path)) return { kind: "file", path, headers: ["content-type", MARKDOWN] };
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
    if (found === undefined) {
      const route = this.sites.routeNear(path);
      return route && urlOfPath(this.base, route);
    }
    if (found === path) return undefined;
    return urlOfPath(this.base, isFolder(this.files.kind(found)) ? `${found}/` : found);
  }

  /** Above the root are other branches and GitHub's own pages. A link that names one of our files has climbed too far. */
  #leave(written: string): FileLookup {
    const path = decodePath(written.replace(/^(\.\.\/)+/, "")) ?? "";
    const [kind, isOneUp] = [path && this.files.kind(path), !written.startsWith("../../")];
    if (this.#isInGit && (isOneUp ? kind : kind === "file" && !GITHUB_PAGE.test(path)))
      return { kind: "missing", note: "it has too many ../ and leaves the repository" };
    const remedy = "To check them, run the command in a folder that also holds their targets.";
    this.#notify?.(
      `Links that lead out of ${printable(this.path)} are not checked, as it is in no Git repository. ${remedy}`,
    );
    this.#notify = undefined;
    return { kind: "outside" };
  }

  #pagesOf(given: string): string[] {
    if (!isFolder(this.files.kind(given))) return [given];
    const isVendored = (folder: string): boolean =>
      (/(^|\/)_?vendor$/.test(folder) && MANIFESTS.some((name) => this.files.kind(joinPath(folder, "..", name)))) ||
      // A theme of Hugo brings its own documentation and example site.
      (/(^|\/)themes\/[^/]+$/.test(folder) &&
        !isBelow(folder, `${given}/x`) &&
        this.files.kind(joinPath(folder, "theme.toml")) === "file");
    const own = unignoredFiles(this.files, given, (path, isFolder) => !isFolder || !isVendored(path));
    const listed = [...own].filter((path) => MARKDOWN_FILE.test(path));
    return listed.map((path) => this.files.realPath(path));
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
