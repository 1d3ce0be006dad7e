// A build may copy or include Markdown from outside the content folders that are known. Such files show it by their links.
import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { MARKDOWN_FILE } from "../../../options/folders.js";
import { groupBy, memoized } from "../../../util/collections.js";
import { bestEffort } from "../../../util/file-errors.js";
import type { FolderIndex } from "../files.js";
import { unignoredFiles } from "../gitignore.js";
import { BOILERPLATE } from "../paths.js";
import { pastOf } from "./past.js";
import { bareOf, foldersOf, isBelow, joinPath, nameOf, PLACEHOLDER } from "./paths.js";
import type { Site } from "./site.js";

/** The files below a folder name this many pages in a way that only works on a site. */
const MIN_TARGETS = 4;
/** Finds most links, which is enough to tell what a file is written for. */
const LINK = /(?:\]\(|^[ \t]{0,8}\[[^[\]\n]+\]: +|(?:href|src)=")<?([^\s()<>"]+)/gm;
const MATTER = /^(---|\+\+\+)/;

/** The name of a page may have a dot, as `Options.external` has. */
const isRoute = (path: string): boolean => !/\.(?!html$)([a-z][a-z\d]{0,3}|markdown)$/i.test(path);

interface Link {
  readonly path: string;
  readonly kind: "found" | "missing" | "forSite";
  /** The file other than a page that it names there. */
  readonly asset?: string;
}

/** Judges the Markdown files that no site is known to show, in a repository that has a generator. */
export class Strays {
  readonly #files: FolderIndex;
  readonly #sites: readonly Site[];
  readonly #isShown: (path: string) => boolean;
  /** The folders of all projects, with those whose rules are not known. */
  readonly #projects: readonly string[];
  #names: Set<string> | undefined;

  constructor(files: FolderIndex, sites: readonly Site[], projects: string[], isShown: (path: string) => boolean) {
    [this.#files, this.#sites, this.#projects, this.#isShown] = [files, sites, projects, isShown];
  }

  /** Whether a file has a link that is written for a site. Away from a site's own folders, many around it must be. */
  isForSite(file: string): boolean {
    const has = (wanted: Link["kind"]): boolean => this.#linksOf(file).some(({ kind }) => kind === wanted);
    if (!has("forSite"))
      return (has("missing") || MATTER.test(this.#textOf(file))) && this.#isSiteFolder(posix.dirname(file));
    const own = this.#sites.flatMap(({ project, configPath }) => [project, joinPath(configPath, "..")]);
    const isNear = this.#isInContent(file) || own.some((folder) => folder !== "" && isBelow(folder, file));
    return isNear || foldersOf(file).reverse().some(this.#isSiteFolder);
  }

  /** Whether a link of such a file may work there. One whose target has been moved or deleted does not. */
  mayWork(url: string, file: string): boolean {
    const link = this.#linkOf(url, file);
    // On GitHub, `/#top` and `docs#top` lead to a README.
    if (link?.kind === "found") return url.includes("#") && isRoute(link.path);
    const { lost } = pastOf(this.#files);
    return !!link && !lost(link.kind === "forSite" ? "recently" : "ever").has(link.path);
  }

  /** Returns the file that a relative link names if the route of its page is a folder. */
  assetOf(url: string, file: string): string | undefined {
    return url[0] === "/" ? undefined : this.#linkOf(url, file)?.asset;
  }

  readonly #linksOf = memoized((file): Link[] => {
    return Array.from(this.#textOf(file).matchAll(LINK)).flatMap(([, url]) => this.#linkOf(url, file) ?? []);
  });

  readonly #textOf = memoized((file): string => {
    let text = "";
    const mayBeStray = this.#projects.length > 0 && MARKDOWN_FILE.test(file) && file.includes("/");
    if (mayBeStray && !this.#isShown(file)) bestEffort(() => (text = this.#files.text(file)));
    return BOILERPLATE.test(file) && !MATTER.test(text) ? "" : text;
  });

  readonly #isSiteFolder = memoized((folder) => {
    const isWanted = (path: string, isFolder: boolean): boolean => isFolder || MARKDOWN_FILE.test(path);
    const links = [...unignoredFiles(this.#files, joinPath(folder), isWanted)].flatMap(this.#linksOf);
    const kinds = groupBy(new Map(links.map((link) => [link.path, link])).values(), ({ kind }) => kind);
    const sizeOf = (kind: Link["kind"]): number => kinds.get(kind)?.length ?? 0;
    return sizeOf("forSite") >= Math.max(MIN_TARGETS, sizeOf("missing"), sizeOf("found") / 4);
  });

  #linkOf(url: string, file: string): Link | undefined {
    if (/^([a-z][a-z\d+.-]*:|\/\/|[?#]|$)/i.test(url)) return undefined;
    const written = percentDecoded(url.split(/[?#]/, 1)[0]);
    const path = joinPath(written[0] === "/" ? "" : posix.dirname(file), written);
    const has = (one: string): boolean => !one.startsWith("..") && this.#files.kind(one) !== undefined;
    if (has(path)) return { path, kind: "found" };
    const hasPage = (one: string): boolean => [".md", ".mdx"].some((ending) => has(bareOf(one) + ending));
    const statics = this.#projects.flatMap((folder) => ["public", "static"].map((name) => joinPath(folder, name)));
    // A static file is at the root or the base path of the site, and the route of a page is often a folder.
    const places =
      written[0] === "/"
        ? [
            ...statics.flatMap((folder) =>
              [path, path.replace(/^[^/]*(?=\/)/, "")].map((one) => joinPath(folder, one)),
            ),
            ...foldersOf(file).map((folder) => joinPath(folder, path)),
            ...this.#sites.flatMap((site) => site.sourcesOf(`/${path}`)),
          ]
        : MATTER.test(this.#textOf(file))
          ? [joinPath(bareOf(file), written)]
          : [];
    const asset = isRoute(path) || MARKDOWN_FILE.test(path) ? undefined : places.find(has);
    if (PLACEHOLDER.test(written) || places.some((one) => has(one) || hasPage(one)))
      return { path, kind: "forSite", asset };
    const isForSite = isRoute(path)
      ? written[0] === "/" || hasPage(path) || this.#namesPage(path)
      : // A link to a file in a content folder is written for GitHub.
        MARKDOWN_FILE.test(path) && !this.#isInContent(path) && this.#namesPage(path);
    return { path, kind: isForSite ? "forSite" : "missing" };
  }

  #isInContent(path: string): boolean {
    return this.#sites.some(({ content }) => content.some(({ folder }) => folder !== "" && isBelow(folder, path)));
  }

  #namesPage(path: string): boolean {
    this.#names ??= new Set(this.#sites.flatMap(({ pages }) => [...pages.keys()].map(nameOf)));
    return this.#names.has(nameOf(path));
  }
}
