import { posix } from "node:path";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { NameCatalog } from "../../../../url/name-catalog.js";
import { addTo, memoized } from "../../../../util/collections.js";
import { escapeRegExp } from "../../../../util/text.js";
import { type Data, frontMatterOf, textOf } from "../config/data.js";
import { ProjectFiles } from "../config/project-files.js";
import { bareOf, below, foldersOf, inEnglish, isBelow, joinPath, joinRoute, MEDIA, nameOf } from "../paths.js";
import { OUTSIDE, type Page, type Router, type Target, unchecked } from "../types.js";
import { BuildSteps } from "./build-steps.js";
import { HostRules } from "./host-rules.js";
import { Menus } from "./menus.js";
import { pastOf } from "./past.js";

const NO_BASE = "the config does not say under which path the site is published";
const MAX_NAMED = 3;
const MAX_IN_SKETCH = 4;
/** A site that has lost this share of its pages has been rearranged. */
const REARRANGED = 0.1;
/** Any generator may write these, itself or with a plugin. */
const FEED = /\/((sitemap|feed|rss|atom|blog|index)[\w-]*\.(xml|rss|atom|json)|(llms[\w-]*|robots)\.txt)$/;
/** Matches a section such as `/v2/` or `/mill-1.4/`, but not a year. */
const VERSION = /^(\/.*)?\/(?!\d{4}\/)([^/]*\d\.[\d.x]+|([^/]*[-_@])?(v?\d+|latest|stable|dev(el)?))\/$/;
const UNNAMED = unchecked("Git ignores some pages in its folder, so the build probably writes one with this route");
const OTHER_VERSION: Target = { kind: "outside", cause: "the host may have another version of the site there" };

/** A splat stands for the rest of a route, and a parameter for the rest of one name, apart from its ending. */
const [SPLAT, PARAMETER] = [/\[\.\.\.|:\w+[*+?(]|[*(]/, /[:[][^/]*?(?=(?:\.(?!html)\w+)?(?:\/|$))/];

/** The files that a static host tries for a route. */
const outputsOf = (route: string): string[] =>
  route.endsWith("/") ? [`${route}index.html`] : [route, `${route}.html`, `${route}/index.html`];

/** What a generator will publish. The generator's row fills it in from the config and the content folders. */
export class Site extends ProjectFiles {
  /** The Markdown files, by their paths. */
  readonly pages = new Map<string, Page>();
  /** The HTML files with front matter that are published. Their anchors depend on templates. */
  readonly htmlPages = new Map<string, Page>();
  readonly content: { folder: string; router: Router; route?: string }[] = [];
  readonly menus = new Menus();
  readonly host: HostRules = new HostRules(this);
  readonly build = new BuildSteps(this);
  /** It is undefined if the config does not say where the site is published. */
  base: string | undefined;
  /** Blank lines may come before the front matter. */
  hasLooseMatter = false;
  /** A plugin may add files that are never on the disk. Those that others write are ignored by Git. */
  hasVirtualFiles = false;
  /** Matches the files other than Markdown that may have front matter. */
  otherPages = /\.(html?|mdoc|adoc)$/;
  /** The routes that only a build could list, with what makes them. */
  readonly possible = new Map<Pick<RegExp, "test">, string>([[FEED, "a feed or a sitemap"]]);
  /** The last names of the pages' paths and routes. */
  readonly #names = memoized<Set<string>, void>(
    () => new Set([...this.pages.values()].flatMap(({ path, route }) => [nameOf(path), nameOf(route)])),
  );
  readonly #spellings = memoized<NameCatalog, void>(() => {
    const targets = [...this.pages.values()].flatMap(({ path, route }) => [path, route]);
    return new NameCatalog([...new Set(targets.flatMap((one) => bareOf(one).toLowerCase().split("/")))]);
  });
  readonly #outputs = new Map<string, Target>();
  /** The folders whose files are copied, by their routes. */
  readonly #static = new Map<string, { folder: string; route: string; isCopied: (name: string) => boolean }[]>();
  readonly #patternOf = memoized((source) => new RegExp(source));
  /** The first name of each page's route below its home page, and of its path below its content folder. */
  readonly #sections = new Set<string>();
  /** The number of pages that are in no section. */
  #atTop = 0;

  get home(): string {
    return this.base ?? "/";
  }

  /** The page from which the links of a menu start. */
  get menuPage(): Page {
    return { path: this.configPath, route: this.home, matter: undefined };
  }

  /** Whether the route of a page such as `a.md` is a folder. */
  readonly hasFolderRoutes = memoized<boolean, void>(() => {
    const placed = this.content.map(({ folder, router }) => router("any.md", {}, joinPath(folder, "any.md")));
    return placed.findLast(Boolean)?.route.endsWith("/") === true;
  });

  /** Takes the base path from a URL or a path. */
  setBase(setting: unknown): void {
    const path = textOf(setting)?.replace(/^(\w+:)?\/\/[^/]*/, "");
    if (path !== undefined) this.base = joinRoute(path, "/");
  }

  matterOf(path: string): Data | undefined {
    return frontMatterOf(this.hasLooseMatter ? this.text(path).trimStart() : this.text(path));
  }

  /** Publishes the pages of a content folder. */
  addPages(folder: string, router: Router, skips?: (path: string) => boolean): Page[] {
    const index = router("index.md", {}, joinPath(folder, "index.md"));
    const route = index && !index.isHidden ? joinRoute(index.route.replace(/index\.html$/, ""), "/") : undefined;
    this.content.push({ folder, router, route });
    // The folder is filled by the build, or lies outside the repository.
    if (folder.startsWith("..")) this.uncertainty ??= "the content folder is outside the repository";
    return [...this.walk(folder, skips)].flatMap((path) => {
      const isMarkdown = MARKDOWN_FILE.test(path);
      const hasMatter = isMarkdown || this.otherPages.test(path);
      const matter = this.pages.get(path)?.matter ?? (hasMatter ? this.matterOf(path) : undefined);
      const placement = router(below(folder, path), matter, path);
      if (!placement) return [];
      const page = { folders: [folder], ...placement, path, matter };
      if (isMarkdown && !this.pages.has(path)) this.pages.set(path, page);
      if (page.isHidden) return [];
      if (matter && /\.html?$/.test(path)) this.htmlPages.set(path, page);
      this.publish(page.route, path, !isMarkdown);
      this.#sections.add(this.#sectionOf(page.route)).add(this.#sectionOf(path));
      if (isMarkdown && this.#isAtTop(page.route)) this.#atTop++;
      return [page];
    });
  }

  /** Adds a file, or those of a folder, as written for the site although no page is made of it. */
  addHidden(start: string): void {
    for (const path of this.has(start) ? [start] : this.walk(start))
      if (MARKDOWN_FILE.test(path) && !this.pages.has(path))
        this.pages.set(path, { path, route: this.home, matter: this.matterOf(path), isHidden: true });
  }

  /** Adds a route. One that has no file of its own, such as a redirect, leads to the config file. */
  publish(route: string, path = this.configPath, isOpaque = path === this.configPath): void {
    const [exact, page = exact] = outputsOf(route);
    const output = /\.(html?|xml|json|txt|ico|png)$/.test(route) ? exact : page;
    if (!this.#outputs.has(output)) this.#outputs.set(output, { kind: "file", path, isOpaque });
  }

  /** Publishes the files of a folder as they are. */
  copy(folder: string, route = this.home, isCopied: (name: string) => boolean = () => true): void {
    addTo(this.#static, route, { folder, route, isCopied });
  }

  /** Names routes that only a build could list, by the source of a regular expression for what follows `route`. */
  mayPublish(route: string, pattern = ".*", source = "the generator"): void {
    this.possible.set(this.#patternOf(`^${escapeRegExp(route)}(?:${pattern})$`), source);
  }

  /** Names the routes of a file such as `[id].md`, or of a rule such as `/old/:id` or `/old/*`. */
  mayMatch(route: string, source = `the dynamic route ${route}`): void {
    const [start] = route.split(SPLAT, 1);
    const ending = /(?<=\])[^\]]*\.(?!html)\w+$|(?<=\*)\/[\w/-]*\w(?=\/?$)/.exec(route)?.[0] ?? "";
    const rest =
      start === route ? "(/|\\.html)?" : start.endsWith("/") && !ending ? "(/.*)?" : `.*${escapeRegExp(ending)}/?`;
    this.mayPublish("", start.replace(/\/$/, "").split(PARAMETER).map(escapeRegExp).join("[^/]*") + rest, source);
  }

  /** Reads the host's redirects, once the site's own routes are known. */
  addHostRules(): void {
    this.host.read(["", this.project, ...(this.#static.get(this.home) ?? []).map(({ folder }) => folder)]);
  }

  /** The options of a plugin often say where its pages go, and a hook names the files that it writes. */
  addPluginRoutes(): void {
    const named = this.text(this.configPath).matchAll(
      /\b(?:base|prefix|route|out(?:put)?(?:_?dir)?): *["']?(?:\.\/)?([\w/-]*\w)/gi,
    );
    for (const [, path] of this.plugins.size > 0 ? named : [])
      if (joinRoute(path, "/") !== this.home) this.mayPublish(joinRoute(this.home, path), "(/.*)?", this.#pluginNames);
    const isCopied = (route: string): boolean => this.build.isNamedByHook(route.slice(this.home.length));
    this.possible.set({ test: isCopied }, "a hook that runs after the build");
  }

  /** Returns what a route serves, if that is known. */
  served(route: string): Target | undefined {
    const outputs = outputsOf(route);
    for (const output of outputs) if (this.#outputs.has(output)) return this.#outputs.get(output);
    for (const output of outputs) {
      const path = this.sourcesOf(output).find((one) => this.has(one));
      if (path !== undefined) return { kind: "file", path, isOpaque: !/\.html?$/.test(path) };
    }
    return undefined;
  }

  /** Returns the other names of a route or of a file's path: the routes of a file, and the files of a route. */
  aliasesOf(path: string): string[] {
    const content = this.content.find(({ folder }) => isBelow(folder, path) && MARKDOWN_FILE.test(path));
    const route = this.pages.get(path)?.route ?? content?.router(below(content.folder, path), {}, path)?.route;
    const routes = route === undefined ? this.routesOf(path) : [route];
    const files = this.has(path) ? [] : [...this.pagesAt(`/${path}`), ...this.sourcesOf(`/${path}`)];
    const bare = [`/${path}`, ...routes].map((one) => one.replace(/(\/index)?\.html$|\/$/, "") || "/");
    const all = [...routes, ...files.map((one) => `/${one}`)];
    return all.length > 0 ? [...new Set([...all, ...bare])] : [];
  }

  /** The paths that a page with this route would usually have. */
  pagesAt(route: string): string[] {
    const bare = route.replace(/(\.html|\/)$/, "");
    const endings = route.endsWith(".html") ? [".md", ".mdx"] : [".md", ".mdx", "/index.md"];
    return this.content.flatMap(({ folder, route: root }) =>
      root && route.startsWith(root) ? endings.map((ending) => joinPath(folder, bare.slice(root.length) + ending)) : [],
    );
  }

  /** The routes at which a file is published. */
  routesOf(path: string): string[] {
    const page = this.pages.get(path);
    if (page) return [page.route];
    const copies = [...this.#static.values()].flat().filter(({ folder }) => isBelow(folder, path));
    return copies.map(({ folder, route }) => route + below(folder, path));
  }

  /** Resolves a URL's path as a browser does on the page. */
  atRoute(written: string, { route: from, path: file }: Page): Target {
    const start = written.startsWith("/") ? "" : from.replace(/[^/]*$/, "");
    const path = start + written.replace(/(^|\/)\.\.?$/, "$&/");
    const route = joinRoute(path);
    // Without a base path, the site may be one of several on its host. A browser only drops a `../` at the host's root.
    if (this.base === undefined && posix.normalize(`.${path}`).startsWith("..")) {
      const own = this.served(route);
      return own?.kind === "file" && own.path !== file
        ? unchecked(`${NO_BASE}, and a ../ may be one too many`)
        : OUTSIDE;
    }
    const found = this.served(route) ?? this.host.follow(route);
    if (found) return found;
    for (const [pattern, maker] of this.possible)
      if (pattern.test(route)) return unchecked(`${maker} may supply the target`);
    // A computed setting may keep the routes of pages that were moved all at once.
    const isRearranged = (): boolean => pastOf(this.files).lost("recently").pageCount > this.pages.size * REARRANGED;
    const isLost = (): boolean => this.had(route, "recently") && !(this.hasNamesake(route) && isRearranged());
    if (this.uncertainty && !this.isMisspelled(route) && !isLost()) return unchecked(this.uncertainty);
    // Netlify and others serve a page with any ending.
    const bare = route.replace(/(\.html|\/)$/, "");
    if (this.host.hasConfig && this.served(bare)) return unchecked("the host may serve the page with another ending");
    // Another site may be there, unless the link has just left out the base path.
    if (!`${route}/`.startsWith(this.home))
      return this.served(joinRoute(this.home, route)) ? { kind: "missing", path: route } : OUTSIDE;
    const rest = route.slice(this.home.length);
    const mayHaveBase = this.base === undefined && start === "" && /\/./.test(rest);
    if (mayHaveBase && !this.#sections.has(this.#sectionOf(route)) && this.served(rest.replace(/^[^/]*/, "")))
      return unchecked(NO_BASE);
    return this.#absent(route, [...this.pagesAt(route), ...this.sourcesOf(route)]);
  }

  /** Resolves the link of a menu, which gets the base path if it lacks it. */
  readonly inMenu = (path: string): Target =>
    this.atRoute(`${path}/`.startsWith(this.home) ? path : joinRoute(this.home, path), this.menuPage);

  /** The paths that a static file with this route could have. */
  sourcesOf(route: string): string[] {
    return foldersOf(route).flatMap((start) => {
      const name = route.slice(start.length);
      const copies = this.#static.get(start) ?? [];
      return copies.flatMap(({ folder, isCopied }) => (isCopied(name) ? joinPath(folder, name) : []));
    });
  }

  /** Returns the first of these files that is a published page, or that exists and is no Markdown. */
  atFile(...paths: string[]): Target {
    const isThere = (path: string): boolean =>
      this.pages.has(path) ? !this.pages.get(path)?.isHidden : this.has(path) && !MARKDOWN_FILE.test(path);
    const path = paths.find(isThere);
    if (path !== undefined) return { kind: "file", path, isOpaque: !this.pages.has(path) };
    const [first] = paths;
    const cause = (this.has(first) || first.startsWith("..")) && this.uncertainty;
    return cause ? unchecked(cause) : this.#absent(first, [first]);
  }

  /** Judges a route or a path that has no file. `sources` are the files that would have made it. */
  #absent(target: string, sources: readonly string[]): Target {
    const original = sources.map((path) => this.build.originalOf(path)).find(Boolean);
    if (original) return { kind: "file", path: original, isOpaque: true };
    // Among pages, a folder that another source of routes lacks is not missed.
    const isAmongPages = this.#folders().has(joinRoute(target, "../"));
    const isAlone = (path: string): boolean => isAmongPages && !this.files.kind(joinPath(bareOf(path), ".."));
    const cause = sources.map((path) => this.build.whyMayWrite(path, isAlone(path))).find(Boolean);
    if (cause) return unchecked(cause);
    // MkDocs has no languages, so a script usually lays a translation over a copy of the original.
    if (this.hasVirtualFiles && sources.some((path) => inEnglish(path) !== path && this.has(inEnglish(path))))
      return unchecked("the build may take the target from the English pages");
    const section = this.#sectionOf(target);
    // A plugin adds routes and folders, but seldom a file beside the others.
    const isNew = target.startsWith("/")
      ? !this.sourcesOf(section).some((path) => MEDIA.test(target) && this.files.kind(joinPath(path)))
      : this.hasVirtualFiles && section.endsWith("/") && !this.files.kind(joinPath(section));
    const isNamed = (hook: string): boolean => this.text(hook).split(/["'/]/).includes(posix.basename(section));
    // Only Git could tell a renamed page at the top from one of a plugin.
    const isFlat = (): boolean =>
      this.#atTop > Math.max(MAX_IN_SKETCH, this.pages.size / 2) && !pastOf(this.files).isWhole;
    const isKnown = this.#sections.has(section) || (this.#isAtTop(target) && isFlat());
    const doubt =
      (isNew && (!isKnown || this.hooks.some(isNamed)) && this.ofPlugins()) ||
      (isNew && !isKnown && VERSION.test(section) && OTHER_VERSION) ||
      (target[0] === "/" && sources.some((path) => this.build.addsPagesBeside(path)) && UNNAMED);
    // Nor does it take the place of a page that is lost or misspelled.
    return doubt && !this.hasLost(target) && !this.isMisspelled(target) ? doubt : { kind: "missing", path: target };
  }

  /** Whether a link leaves the site's folders with the first name that is `written`, and no page is or was like its target. */
  isForeign(target: string, written: string): boolean {
    const names = written.split("/").filter((name) => !/^\.*$/.test(name));
    const parent = foldersOf(target.replace(/\/$/, "")).at(-Math.max(1, names.length - 1)) ?? "";
    const paths = parent[0] === "/" ? this.sourcesOf(parent) : [joinPath(parent)];
    const isInside = this.#folders().has(parent) || paths.some((path) => this.files.kind(path));
    return !isInside && !this.hasNamesake(target) && !this.had(target, "ever");
  }

  readonly #folders = memoized<Set<string>, void>(
    () => new Set([...this.pages.values()].flatMap(({ route }) => foldersOf(route))),
  );

  /** Whether a target has been moved, or was deleted recently. Without the history, a page of its name shows a move. */
  hasLost(target: string): boolean {
    // The link only has the wrong ending for its page.
    if (target[0] === "/" && this.served(bareOf(target) || "/")) return false;
    if (!this.hasNamesake(target)) return this.had(target, "recently");
    return !pastOf(this.files).isWhole || this.had(target, "ever");
  }

  /** Whether Git shows that there was a file for a path or a route. */
  had(target: string, period: "recently" | "ever"): boolean {
    return [target, ...this.pagesAt(target), ...(MEDIA.test(target) ? this.sourcesOf(target) : [])].some(
      pastOf(this.files).lost(period).fits,
    );
  }

  /** Whether any page has the last name of a path or a route. */
  hasNamesake(target: string): boolean {
    return this.#names().has(nameOf(target));
  }

  /** Whether a path or a route only differs from that of a page by a typo in one of its names. */
  isMisspelled(target: string): boolean {
    return Array.from(bareOf(target).matchAll(/[^/]+/g)).some(({ 0: written, index }) => {
      const name = this.#spellings().typoOf(written.toLowerCase());
      const meant = name && target.slice(0, index) + name + target.slice(index + written.length);
      return !!meant && (this.pages.has(meant) || !!this.served(meant));
    });
  }

  /** The verdict on a target that a plugin may add. It is undefined if the site has none. */
  ofPlugins(): Target | undefined {
    return this.plugins.size > 0 ? unchecked(`${this.#pluginNames} may supply the target`) : undefined;
  }

  #isAtTop(route: string): boolean {
    return route[0] === "/" && !/\/./.test(route.slice(this.home.length));
  }

  get #pluginNames(): string {
    const names = [...this.plugins];
    return [...names.slice(0, MAX_NAMED), ...(names.length > MAX_NAMED ? ["another"] : [])].join(" or ");
  }

  #sectionOf(target: string): string {
    const folder = this.content.find((one) => isBelow(one.folder, target))?.folder;
    const start = target.startsWith("/") ? this.home.length : folder ? folder.length + 1 : 0;
    const end = target.indexOf("/", start);
    return end < 0 ? target : target.slice(0, end + 1);
  }
}
