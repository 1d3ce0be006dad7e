// A build may copy or include Markdown from outside the content folders that are known. Such files show it by their links.
import { posix } from "node:path";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { groupBy, memoized } from "../../../../util/collections.js";
import { bestEffort } from "../../../../util/file-errors.js";
import type { FolderIndex } from "../../files.js";
import { unignoredFiles } from "../../gitignore.js";
import { BOILERPLATE } from "../../paths.js";
import {
  bareOf,
  foldersOf,
  hasOwnPath,
  inEnglish,
  isBelow,
  joinPath,
  PLACEHOLDER,
  pathFrom,
  pathIn,
} from "../paths.js";
import type { Site } from "../site/index.js";
import { pastOf } from "../site/past.js";
import { OWN_SYNTAX, projectOf } from "../table.js";

/** The files below a folder name this many pages in a way that only works on a site. */
const MIN_TARGETS = 4;
/** Finds most links, which is enough to tell what a file is written for. */
const LINK = /(?:\]\(|^[ \t]{0,8}\[[^[\]\n]+\]: +|(?:href|src)=")<?([^\s()<>"]+)/gm;
const RUSTDOC_LINK = /(\]\(|\]: )[\w./]{0,200}\b(struct|enum|trait|fn|macro|attr|derive|type|constant)\.\w+\.html/;
const MATTER = /^(---|\+\+\+)/;
const OWN_ROUTE = /^(slug|url|permalink|id) *[:=]/m;
const PAGE_ENDINGS = [".md", ".mdx", "/index.md", "/index.mdx", "/_index.md"];
/** A folder is judged by the starts of this many files. So many of those must be written for a site, or all of a few. */
const SAMPLE = { files: 20, length: 8000, min: 5, fewest: 3 };

/** The name of a page may have a dot, as `Options.external` has. */
const isRoute = (path: string): boolean => !/\.(?!html$)([a-z][a-z\d]{0,3}|markdown)$/i.test(path);

interface Link {
  readonly path: string;
  readonly kind: "found" | "missing" | "forSite";
  /** The file other than a page that it names there. */
  readonly asset?: string;
  /** It names a page that is there, but without the page's ending. */
  readonly isBare?: boolean;
}

/** A folder whose files are written for a site. The generator is known if they have its own syntax. */
export interface Guess {
  readonly folder: string;
  readonly generator?: string;
}

/** Judges the Markdown files that no site is known to show. */
export class Strays {
  readonly #files: FolderIndex;
  readonly #sites: readonly Site[];
  readonly #isShown: (path: string) => boolean;
  /** The folders of all projects, with those whose rules are not known. */
  readonly #projects: readonly string[];

  constructor(files: FolderIndex, sites: readonly Site[], projects: string[], isShown: (path: string) => boolean) {
    [this.#files, this.#sites, this.#projects, this.#isShown] = [files, sites, projects, isShown];
  }

  isForSite(file: string): boolean {
    return this.#isCopied(file) || this.guessFor(file) !== undefined;
  }

  /** The config of a site may be in another repository. */
  guessFor(file: string): Guess | undefined {
    const guess = file.includes("/") ? this.#guessIn(file.split("/", 1)[0]) : undefined;
    return guess && this.#textOf(file) !== "" ? guess : undefined;
  }

  readonly #guessIn = memoized((folder): Guess | undefined => {
    const { configPath } = this.#sites.find((site) => site.hasUnknownContent) ?? {};
    if (configPath) return { folder, generator: projectOf(configPath, String)?.generator.name.toLowerCase() };
    const all = this.#filesIn(folder).filter((file) => !this.#isShown(file) && !BOILERPLATE.test(file));
    const step = Math.ceil(all.length / SAMPLE.files);
    const min = Math.max(SAMPLE.fewest, Math.min(SAMPLE.min, all.length));
    const sample = all.length < min ? [] : all.filter((_, at) => at % step === 0);
    const isCommon = (test: (text: string, file: string) => boolean): boolean =>
      sample.filter((file) => test(this.#textOf(file).slice(0, SAMPLE.length), file)).length >= min;
    const generator = Object.keys(OWN_SYNTAX).find((name) => isCommon((text) => OWN_SYNTAX[name].test(text)));
    const hasRoutes = (text: string, file: string): boolean =>
      Array.from(text.matchAll(LINK)).some(([, url]) => isRoute(url.split("#")[0]) && this.#linkOf(url, file)?.isBare);
    return generator || isCommon(hasRoutes) ? { folder, generator } : undefined;
  });

  /** Whether a file has a link that is written for a project's site. Away from its folders, many around it must be. */
  readonly #isCopied = memoized((file): boolean => {
    // Rust's `include_str!` makes such a file a part of the crate's documentation.
    if (/(^|\/)(src|docs?)\//.test(file) && RUSTDOC_LINK.test(this.#textOf(file))) return true;
    if (this.#projects.length === 0) return false;
    // A partial's fragments name the headings of the page that shows it.
    if (/\/_(?!index\.|sidebar\.)[^/]*$/.test(file) && this.#textOf(file).includes("](#")) return true;
    const has = (wanted: Link["kind"]): boolean => this.#linksOf(file).some(({ kind }) => kind === wanted);
    if (!has("forSite"))
      return (has("missing") || MATTER.test(this.#textOf(file))) && this.#isSiteFolder(posix.dirname(file));
    const own = this.#sites.flatMap(({ project, configPath }) => [project, joinPath(configPath, "..")]);
    const isNear = this.#isInContent(file) || own.some((folder) => folder !== "" && isBelow(folder, file));
    // A file that has sections but no title is often a piece of a page.
    const isServed = ({ kind, path }: Link): boolean =>
      kind === "forSite" && this.#sites.some((site) => site.served(`/${path}`));
    const start = this.#textOf(file).slice(0, SAMPLE.length);
    const isPiece = /^#{2,} /m.test(start) && !/^(# |={3})|<h1/m.test(start) && this.#linksOf(file).some(isServed);
    return isNear || isPiece || foldersOf(file).reverse().some(this.#isSiteFolder);
  });

  /** Whether a link of such a file may work there. One whose target has been moved or deleted does not. */
  mayWork(url: string, file: string): boolean {
    // The page that shows the file may have the anchors that it lacks.
    if (url[0] === "#") return this.#isCopied(file) || /^\{\{(?![<%#])/m.test(this.#textOf(file));
    const link = this.#linkOf(url, file);
    // On GitHub, `/#top` and `docs#top` lead to a README.
    if (!link || link.kind === "found")
      return !!link && url.includes("#") && (isRoute(link.path) || this.#translated(link.path, file) !== link.path);
    const { lost } = pastOf(this.#files);
    if (link.kind === "forSite") return !lost("recently").has(link.path);
    if (url[0] === "/" || this.#isCopied(file)) return !lost("ever").has(link.path);
    // A site's own pages find each other as they do on GitHub, unless its build fills a whole folder.
    const absent = this.#absentAbove(link.path);
    const missed = absent === undefined ? [] : (this.#absencesIn(file.split("/", 1)[0]).get(absent) ?? []);
    return missed.length >= MIN_TARGETS && !lost("recently").has(link.path);
  }

  /** Returns the file that a link names if the files keep their places in the site. `hasFolders` says if each route is a folder. */
  pageOf(url: string, file: string, hasFolders: boolean): string | undefined {
    const link = this.#linkOf(url, file);
    if (!link) return url[0] === "#" ? file : undefined;
    if (link.kind === "found" && MARKDOWN_FILE.test(link.path)) return this.#translated(link.path, file);
    const written = pathIn(url);
    if (written[0] === "/" || !isRoute(written) || (hasFolders && written.endsWith(".html"))) return undefined;
    const stem = bareOf(joinPath(hasFolders ? bareOf(file) : posix.dirname(file), written));
    const endings = PAGE_ENDINGS.filter((ending) => hasFolders || !written.endsWith("/") || ending[0] === "/");
    const keepsPlace = (one: string): boolean =>
      isBelow(file.split("/", 1)[0], one) && this.#textOf(one) !== "" && !OWN_ROUTE.test(this.#textOf(one));
    return keepsPlace(file) ? endings.map((ending) => stem + ending).find(keepsPlace) : undefined;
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
    const mayBeStray = MARKDOWN_FILE.test(file) && file.includes("/") && this.#files.kind(file) === "file";
    if (mayBeStray && !this.#isShown(file)) bestEffort(() => (text = this.#files.text(file)));
    return BOILERPLATE.test(file) && !MATTER.test(text) ? "" : text;
  });

  #filesIn(folder: string): string[] {
    return [...unignoredFiles(this.#files, joinPath(folder), (path, isFolder) => isFolder || MARKDOWN_FILE.test(path))];
  }

  /** Returns one link for each target. */
  #linksIn(folder: string): Link[] {
    const links = this.#filesIn(folder).flatMap(this.#linksOf);
    return [...new Map(links.map((link) => [link.path, link])).values()];
  }

  /** On a site, a link from `a.fr.md` to `b.md` leads to `b.fr.md` if that is there. */
  #translated(path: string, file: string): string {
    const own = path.replace(/\.md$/, /\.[a-z]{2}(-\w+)?\.md$/.exec(file)?.[0] ?? ".md");
    return this.#files.kind(own) === "file" ? own : path;
  }

  #absentAbove(path: string): string | undefined {
    return foldersOf(path).find((folder) => !this.#files.kind(joinPath(folder)));
  }

  readonly #absencesIn = memoized((folder) => groupBy(this.#linksIn(folder), ({ path }) => this.#absentAbove(path)));

  readonly #isSiteFolder = memoized((folder) => {
    const kinds = groupBy(this.#linksIn(folder), ({ kind }) => kind);
    const sizeOf = (kind: Link["kind"]): number => kinds.get(kind)?.length ?? 0;
    return sizeOf("forSite") >= Math.max(MIN_TARGETS, sizeOf("missing"), sizeOf("found") / 4);
  });

  #linkOf(url: string, file: string): Link | undefined {
    if (!hasOwnPath(url)) return undefined;
    const written = pathIn(url);
    const path = pathFrom(file, url);
    const has = (one: string): boolean => !one.startsWith("..") && this.#files.kind(one) !== undefined;
    if (has(path)) return { path, kind: "found" };
    const hasPage = (one: string): boolean =>
      [".md", ".mdx"].some((ending) => has(bareOf(one) + ending) || has(one + ending));
    const statics = this.#projects.flatMap((folder) => ["public", "static"].map((name) => joinPath(folder, name)));
    // A static file is at the root or the base path of the site, and the route of a page is often a folder.
    const places =
      url[0] === "/"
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
    const isBare = isRoute(path) && [path, ...places].some(hasPage);
    // A build may lay a translation over a copy of the original.
    const isInOriginal = this.#isShown(inEnglish(file)) && has(inEnglish(path));
    if (PLACEHOLDER.test(written) || isBare || isInOriginal || places.some((one) => has(one) || hasPage(one)))
      return { path, kind: "forSite", asset, isBare };
    const namesPage = this.#sites.some((site) => site.hasNamesake(path));
    const isForSite = isRoute(path)
      ? url[0] === "/" || this.#sites.some((site) => site.hasUnknownContent) || namesPage
      : // A link to a file in a content folder, or to one that Git once had, is written for GitHub.
        MARKDOWN_FILE.test(path) &&
        !this.#isInContent(path) &&
        namesPage &&
        !pastOf(this.#files).lost("ever").has(path);
    return { path, kind: isForSite ? "forSite" : "missing" };
  }

  #isInContent(path: string): boolean {
    return this.#sites.some(({ content }) => content.some(({ folder }) => folder !== "" && isBelow(folder, path)));
  }
}
