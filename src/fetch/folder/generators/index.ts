// Finds the sites that generators make of a repository, and reads their files.
import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import type { Mount } from "../../../core/graph.js";
import { UNDEFINED_REFERENCE } from "../../../core/links.js";
import { type MarkdownLink, type MarkdownScan, scanMarkdown } from "../../../extract/parsers/markdown/scan.js";
import { nestsTooDeeply } from "../../../extract/parsers/markdown/tree.js";
import { MARKDOWN_FILE } from "../../../options/folders.js";
import { leavingUrl } from "../../../url/mounts.js";
import { Nearest, nameOf } from "../../../url/near.js";
import { groupBy, memoized } from "../../../util/collections.js";
import { bestEffort } from "../../../util/file-errors.js";
import { count, truncate } from "../../../util/text.js";
import type { FolderIndex } from "../files.js";
import { unignoredFiles } from "../gitignore.js";
import { absentUrl, BOILERPLATE, outsideUrl, urlOfPath } from "../paths.js";
import { type Destination, Documents } from "./documents.js";
import { Misses } from "./misses.js";
import { isBelow, joinPath, PLACEHOLDER, pathIn } from "./paths.js";
import { Site } from "./site.js";
import { type Guess, Strays } from "./strays.js";
import { generatorNamed, mayBeConfig, type Project, projectOf } from "./table.js";
import type { Page } from "./types.js";

/** Away from the files that are checked, a config is looked for this many folders down, as in `apps/docs/.vitepress`. */
const SEARCH_DEPTH = 3;
const MAX_CAUSES = 5;
const MAX_SHOWN_LENGTH = 80;
const ELSEWHERE = "the target is not part of the site";
const NO_CONFIG = "but no config for it was found";
const STRAY = "the file is not among the known content, but its links are written for a site";
const ONLY_ON_GITHUB = "the link works on GitHub, but the site also shows its file and seems to lack the target";
const MAY_BE_COPIED = "the link fails on GitHub, but names a page of the site, into which a build may copy the file";
const IN_TEMPLATE = "in an issue or a pull request, a link from the root starts at github.com";
const GITHUB_TEMPLATE = /^(\.github\/|docs\/)?(pull_request|issue)_template(\.md$|\/)/i;
const ROOTED_LINK = /(\]\(<?|\]: +|(href|src)=["'])\/[^/]/;

/** Returns the projects in a repository. The config with the shortest path is most likely the site's own, and is first. */
export function findProjects(files: FolderIndex, given: readonly string[]): Project[] {
  const lineage = new Set(
    given.flatMap((path) => Array.from(`${path}/`.matchAll(/\//g), ({ index }) => path.slice(0, index))),
  );
  const folders = given.filter((path) => files.kind(path) !== "file");
  function isWanted(path: string, isFolder: boolean): boolean {
    if (!isFolder) return mayBeConfig(path);
    const isNear =
      path.split("/").length <= SEARCH_DEPTH || lineage.has(path.replace(/\/(\.vitepress|config)\b.*/, ""));
    let isReadable = false;
    if (isNear || folders.some((folder) => isBelow(folder, path)))
      bestEffort(() => (isReadable = files.count(path) > 0));
    return isReadable;
  }
  const site = new Site(files, "", "");
  const projects = [...unignoredFiles(files, "", isWanted)].flatMap(
    (path) => projectOf(path, () => site.text(path)) ?? [],
  );
  const rank = ({ config }: Project): number => config.length + (config.includes(".vitepress/theme/") ? 10 : 0);
  return projects.sort((a, b) => rank(a) - rank(b) || (a.config < b.config ? -1 : 1));
}

function open(files: FolderIndex, { generator, config, folder }: Project): Documents | undefined {
  const site = new Site(files, config, folder);
  const rules = generator.read?.(site);
  if (!rules || site.pages.size === 0) return undefined;
  site.addHostRules();
  site.addPluginRoutes();
  return new Documents(generator.name, site, rules);
}

/** A file of a site, with the path by which its generator knows it. */
export interface SiteFile {
  readonly documents: Documents;
  readonly path: string;
  /** The site shows the file, but it is a README or the like, and keeps GitHub's rules. */
  readonly isForGitHub: boolean;
}

type JudgedLink = MarkdownLink & { cause?: string };
const causesOf = (links: readonly JudgedLink[], text: string): { cause: string; written: string }[] =>
  links.flatMap(({ cause, start, end }) => (cause ? { cause, written: text.slice(start, end) } : []));

/** The sites of a repository. */
export class Sites {
  /** The projects whose rules are not known. */
  readonly others: Project[] = [];
  readonly projects: readonly Project[] = [];
  readonly #files: FolderIndex;
  readonly #base: string;
  readonly #sites: Site[] = [];
  readonly #strays: Strays | undefined;
  readonly #misses = new Map<Documents, Misses>();
  /** The links of each file that was scanned that could not be judged, with the causes. */
  readonly #unchecked = new Map<string, { cause: string; written: string }[]>();
  readonly #urls = new Map<string, string>();
  /** By real path. */
  readonly #owners = new Map<string, SiteFile>();

  constructor(files: FolderIndex, { base, markdown: given = [], generator }: Mount) {
    this.#files = files;
    this.#base = base;
    const chosen = generator === undefined ? undefined : generatorNamed(generator);
    const found = generator === "none" ? [] : findProjects(files, given);
    const projects = found.filter((one) => !chosen || one.generator.name === chosen.name);
    this.projects = projects;
    const folders = projects.map(({ folder }) => folder);
    if (!generator || projects.length > 0)
      this.#strays = new Strays(files, this.#sites, folders, (path) => this.#owners.has(path));
    const opened = new Set<string>();
    for (const project of projects) {
      // Each config of MkDocs may have a content folder of its own.
      const key = `${project.generator.name} ${project.folder}`;
      if (opened.has(key) && !/^docs_dir:/m.test(new Site(files, "", "").text(project.config))) continue;
      const documents = open(files, project);
      if (!opened.has(key) && (!documents || documents.site.uncertainty)) this.others.push(project);
      if (documents) opened.add(key);
      if (documents) this.#add(documents);
    }
    if (!chosen || opened.size > 0) return;
    // Without a config file, the generator has its defaults, in the nearest folder where those find a page.
    for (let folder = given[0]; !folder.startsWith("..") && this.#owners.size === 0; folder = joinPath(folder, "..")) {
      const documents = open(files, { generator: chosen, config: folder, folder });
      if (documents) this.#add(documents);
    }
  }

  /** The sites that show any of these files. */
  showing(paths: Iterable<string>): Set<Documents> {
    const owners = Array.from(paths, (path) => this.#owners.get(path));
    return new Set(owners.flatMap((owner) => (owner && !owner.isForGitHub ? owner.documents : [])));
  }

  /** The config files that have the links of a menu. */
  get menus(): string[] {
    return this.#sites.flatMap(({ menus }) => [...menus.files.keys()].map((path) => this.#files.realPath(path)));
  }

  /** Returns the site that shows a file, by the file's real path. */
  ownerOf(file: string): SiteFile | undefined {
    return this.#owners.get(file);
  }

  /** Whether the links of a file depend on a site. */
  decides(file: string): boolean {
    return this.#owners.has(file) || this.#strays?.isForSite(file) === true || this.#mayHaveRoutes(file);
  }

  /** Whether the links from the root in a file that no site is known to show may name something other than files. */
  #mayHaveRoutes(file: string): boolean {
    if (GITHUB_TEMPLATE.test(file)) return true;
    const mayBeCopied =
      file.includes("/") && !file.startsWith(".github/") && BOILERPLATE.test(file) && MARKDOWN_FILE.test(file);
    return mayBeCopied && ROOTED_LINK.test(this.#sites.at(0)?.text(file) ?? "");
  }

  /** Returns the route, without its first slash, of which a missing one is a misspelling. */
  routeNear(path: string): string | undefined {
    const nearest = new Nearest<string>(posix.basename(path).replace(/\.html$/, ""), "file");
    for (const route of this.#routesByFolder().get(posix.dirname(`/${path}`)) ?? []) {
      const name = posix.basename(route, ".html");
      const ending = path.endsWith(".html") ? "" : ".html";
      nearest.offer(nameOf(name), (ending && route.endsWith(ending) ? route.slice(0, -ending.length) : route).slice(1));
    }
    return nearest.best !== undefined && joinPath(nearest.best) !== path ? nearest.best : undefined;
  }

  readonly #routesByFolder = memoized<Map<string, string[]>, void>(() => {
    const pages = this.#sites.flatMap(({ pages }) => [...pages.values()].filter(({ isHidden }) => !isHidden));
    return groupBy(new Set(pages.map(({ route }) => route)), (route) => posix.dirname(route));
  });

  /** Returns the folder of a file that is written for a site whose config was not found. */
  guessFor(file: string): Guess | undefined {
    return this.#strays?.guessFor(file);
  }

  /** Scans a file by the rules of its site. Each link has the URL of the file that its target is made from. */
  scan(file: string): MarkdownScan | undefined {
    const owner = this.#owners.get(file);
    if (!owner && this.#strays?.isForSite(file)) return this.#scanStray(file, this.#strays);
    if (!owner)
      return this.#mayHaveRoutes(file) ? this.#scanForGitHub(file, (link) => this.#asRoute(link, file)) : undefined;
    if (owner.isForGitHub) return this.#scanForGitHub(file, (link) => [link, ...this.#lostOnSite(link, file, owner)]);
    const { documents, path } = owner;
    const scan = documents.scan(path);
    const links = scan.links.flatMap((link) => {
      const found = documents.pagesShowing(path, link.offset).flatMap((page) => this.#resolve(link, owner, page));
      // Many pages may show a partial, and a link in it is one link wherever it leads to the same place.
      return found.length === 1 ? found : [...new Map(found.map((one) => [one.url, one])).values()];
    });
    this.#unchecked.set(file, causesOf(links, documents.site.text(path)));
    return { ...scan, links, published: [...documents.anchorsOf(path).names].filter(Boolean) };
  }

  /** Scans a file by GitHub's rules, and puts what `judge` returns in the place of each link. */
  #scanForGitHub(
    file: string,
    judge: (link: MarkdownLink, scan: MarkdownScan, text: string) => JudgedLink | JudgedLink[],
  ): MarkdownScan {
    const text = this.#files.text(file);
    const scan = scanMarkdown(nestsTooDeeply(text) ? "" : text, /\.mdx$/i.test(file));
    const links = scan.links.flatMap((link) => judge(link, scan, text));
    this.#unchecked.set(file, causesOf(links, text));
    return { ...scan, links };
  }

  /** A link from the root may name a page of github.com, or of a site into which a script copies the file. */
  #asRoute(link: MarkdownLink, file: string): JudgedLink {
    if (!/^\/[^/]/.test(link.url)) return link;
    if (GITHUB_TEMPLATE.test(file)) return { ...link, url: outsideUrl(this.#base, link.url), cause: IN_TEMPLATE };
    const route = pathIn(link.url);
    const isRoute = !this.#files.kind(joinPath(route)) && this.#sites.some((site) => site.served(route));
    return isRoute ? { ...link, isUnchecked: true, cause: MAY_BE_COPIED } : link;
  }

  /** Returns a second link, which is not checked, if a site shows a link to a file that only GitHub has there. */
  #lostOnSite(link: MarkdownLink, file: string, { documents, path }: SiteFile): JudgedLink[] {
    const written = pathIn(link.url);
    if (written === "" || !this.#files.kind(joinPath(written[0] === "/" ? "" : posix.dirname(file), written)))
      return [];
    const isLost = (page: Page): boolean =>
      !page.isHidden && (documents.resolve(link, link.url, path, page)?.kind ?? "file") !== "file";
    return documents.pagesShowing(path, link.offset).some(isLost)
      ? [{ ...link, isUnchecked: true, cause: ONLY_ON_GITHUB }]
      : [];
  }

  /** A generator with its default settings, which tells the anchors of a page and the form of its route. */
  readonly #defaultsOf = memoized(({ folder, generator: name = "" }: Guess): Documents | undefined => {
    const [site, generator] = [new Site(this.#files, folder, folder), generatorNamed(name)];
    const rules = generator?.read?.(site);
    return rules && generator && new Documents(generator.name, site, rules);
  });

  #scanStray(file: string, strays: Strays): MarkdownScan {
    const guess = strays.guessFor(file);
    const guessed = guess && this.#defaultsOf(guess);
    const sites = [...this.#misses.keys()].filter(({ name }) => name === (guessed?.name ?? name));
    const reader = (sites.length === 1 && (guessed || this.others.length === 0) ? sites[0] : undefined) ?? guessed;
    const cause = guessed && reader === guessed ? `the file has the syntax of ${guessed.name}, ${NO_CONFIG}` : STRAY;
    const candidates = [...this.#misses.keys(), ...(guessed && reader === guessed ? [guessed] : [])];
    return this.#scanForGitHub(file, (link, scan, text) => {
      const fragment = percentDecoded(link.url.split("#")[1] ?? "");
      if (link.url[0] === "#" && scan.anchors.includes(fragment)) return link;
      const page = reader && !link.embedded && strays.pageOf(link.url, file, reader.site.hasFolderRoutes());
      if (page && (!fragment || reader.anchorsOf(page).names.has(fragment))) return { ...link, url: this.#urlOf(page) };
      const mayWork = link.url.startsWith(UNDEFINED_REFERENCE) || strays.mayWork(link.url, file);
      if (!mayWork && !(page && guessed && reader.whyMayHave(page, fragment))) return link;
      const written = text.slice(link.start, link.end);
      const asset = strays.assetOf(link.url, file);
      if (asset) return { ...link, url: this.#urlOf(asset) };
      // A link from the root leads to the same place on whichever page shows the file.
      for (const documents of link.url[0] === "/" || PLACEHOLDER.test(link.url) ? candidates : []) {
        const to = documents.resolve(link, written, file, documents.site.menuPage);
        if (to?.kind === "file" && documents.hasAnchor(to)) return { ...link, url: this.#urlOf(to.path) };
      }
      return { ...link, isUnchecked: true, cause };
    });
  }

  /** Says why links of these files were not checked, from the most common cause on. */
  *explainUnchecked(files: Iterable<string>, shown: (path: string) => string): Generator<string> {
    const all = [...files].sort().flatMap((file) => this.#unchecked.get(file)?.map((one) => ({ ...one, file })) ?? []);
    const groups = [...groupBy(all, ({ cause }) => cause)].sort(([, a], [, b]) => b.length - a.length);
    for (const [cause, [{ written, file }, ...others]] of groups.slice(0, MAX_CAUSES)) {
      const more = others.length > 0 ? ` and ${count(others.length, "other link")}` : "";
      yield `Not checked, because ${cause}: ${truncate(written, MAX_SHOWN_LENGTH)} in ${shown(file)}${more}.`;
    }
  }

  /** Returns the other names that the sites have for a file or a missing target, as paths from the root. */
  aliasesOf(path: string): string[] {
    const owner = this.#owners.get(path);
    return owner?.documents.site.aliasesOf(owner.path) ?? this.#sites.flatMap((site) => site.aliasesOf(path));
  }

  #resolve(link: MarkdownLink, { documents, path }: SiteFile, page: Page): JudgedLink[] {
    const written = documents.site.text(path).slice(link.start, link.end);
    const unchecked = (cause = "only a build can resolve the target") => [
      { ...link, url: written, isUnchecked: true, cause },
    ];
    const isReference = link.url.startsWith(UNDEFINED_REFERENCE);
    const isUndefined = isReference ? documents.isUndefined(link.url, page) : undefined;
    if (isUndefined === false) return [];
    const target: Destination | undefined = isUndefined
      ? { kind: "missing", path }
      : isReference
        ? documents.resolveReference(written)
        : documents.resolve(link, written, path, page);
    const isJudged = target?.kind === "missing" || (target?.kind === "file" && !isReference);
    const doubt = isJudged && this.#misses.get(documents)?.whyMayWork(link, path, target);
    if (doubt) return unchecked(doubt);
    if (isReference && target?.kind === "missing") return [link];
    if (!target) return [{ ...link, url: documents.expand(link, written, page)?.url ?? link.url, isUnchecked: false }];
    if (target.kind === "unchecked") return unchecked(target.cause);
    if (target.kind === "outside")
      return [{ ...link, url: outsideUrl(this.#base, written), isUnchecked: false, cause: target.cause ?? ELSEWHERE }];
    const url = target.kind === "missing" ? this.#missingUrl(target.path.replace(/^\//, "")) : this.#urlOf(target.path);
    const { offset, start, end, embedded, text } = link;
    const whole = target.fragment === undefined ? url : `${url}#${target.fragment}`;
    return [{ offset, start, end, embedded, text, url: whole, isUnchecked: false }];
  }

  #urlOf(path: string): string {
    const url = this.#urls.get(path) ?? urlOfPath(this.#base, this.#files.realPath(path));
    this.#urls.set(path, url);
    return url;
  }

  /** A missing route is shown as if it were a path, so it may name a file of the repository that the site lacks. */
  #missingUrl(path: string): string {
    const leaving = leavingUrl(this.#base, path);
    const url = leaving ?? urlOfPath(this.#base, path);
    return leaving || this.#files.kind(joinPath(path)) !== undefined ? absentUrl(url, "unpublished") : url;
  }

  #add(documents: Documents): void {
    const { site } = documents;
    this.#sites.push(site);
    this.#misses.set(documents, new Misses(documents));
    for (const path of documents.paths) {
      const file = this.#files.realPath(path);
      const page = site.pages.get(file);
      const earlier = this.#owners.get(file);
      // A project inside another has its own files, and a page's own place counts before a symlink to it.
      const isInner =
        earlier && site.project.length > earlier.documents.site.project.length && isBelow(site.project, file);
      if (earlier && !isInner && !(earlier.documents === documents && earlier.path !== file && path === file)) continue;
      const isAside = !page || page.isHidden || (posix.dirname(file) === "." && !page.matter);
      const isForGitHub = BOILERPLATE.test(file) && isAside && !file.includes(".vitepress/");
      this.#owners.set(file, { documents, path, isForGitHub });
    }
  }
}
