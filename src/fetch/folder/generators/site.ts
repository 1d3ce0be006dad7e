import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { MARKDOWN_FILE } from "../../../options/folders.js";
import { matchAny } from "../../../url/glob.js";
import { placeholderOrigin } from "../../../url/mounts.js";
import { addTo } from "../../../util/collections.js";
import { bestEffort } from "../../../util/file-errors.js";
import { type FolderIndex, isFolder, isUnlisted } from "../files.js";
import { RuleMatcher } from "../hosting/match.js";
import { parseRedirects, parseTomlRedirects, type Rule } from "../hosting/parse.js";
import { BuildSteps } from "./build-steps.js";
import { at, COMPUTED, frontMatterOf, listOf, parseData, textOf } from "./data.js";
import { modulesOf, readModule } from "./javascript.js";
import { Menus } from "./menus.js";
import type { Page, Router, Target } from "./types.js";

export const UNCHECKED: Target = { kind: "unchecked" };
export const OUTSIDE: Target = { kind: "outside" };
export const unchecked = (cause: string): Target => ({ kind: "unchecked", cause });
const NO_BASE = "the config does not say under which path the site is published";
const MAX_NAMED = 3;
const MAX_REDIRECTS = 5;
const ORIGIN = placeholderOrigin(0);
/** Any generator may write these, itself or with a plugin. */
const FEED = /\/((sitemap|feed|rss|atom|blog|index)[\w-]*\.(xml|rss|atom|json)|(llms[\w-]*|robots)\.txt)$/;

/** Joins the parts of a path in the repository, whose root is "". */
export const joinPath = (...parts: string[]): string => posix.join(".", ...parts).replace(/^\.\/?$|\/$/, "");
export const joinRoute = (...parts: string[]): string => posix.join("/", ...parts);
export const isBelow = (folder: string, path: string): boolean => folder === "" || `${path}/`.startsWith(`${folder}/`);
export const below = (folder: string, path: string): string => path.slice(folder === "" ? 0 : folder.length + 1);
export const stemOf = (path: string): string => path.replace(/\.[^./]+$/, "");
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The files that a static host tries for a route. */
export const outputsOf = (route: string): string[] =>
  route.endsWith("/") ? [`${route}index.html`] : [route, `${route}.html`, `${route}/index.html`];

export function matchGlobs(globs: readonly string[]): (name: string) => boolean {
  const matches = matchAny(globs.map((glob) => joinRoute(glob)));
  return (name) => globs.length > 0 && matches(`///${name}`);
}

/** What a generator will publish. The generator's row fills it in from the config and the content folders. */
export class Site {
  readonly files: FolderIndex;
  /** The paths of the config file and of the project's folder. */
  readonly configPath: string;
  readonly project: string;
  /** The Markdown files, by their paths. */
  readonly pages = new Map<string, Page>();
  readonly content: { folder: string; router: Router; route?: string }[] = [];
  readonly menus = new Menus();
  readonly build = new BuildSteps(this);
  /** The files that could not be parsed. */
  readonly problems: string[] = [];
  /** It is undefined if the config does not say where the site is published. */
  base: string | undefined;
  /** The names of the plugins, and the like, that may add whole sections. */
  readonly plugins = new Set<string>();
  /** Why no route is known to be missing, such as a computed setting that decides routes. */
  uncertainty: string | undefined;
  readonly #outputs = new Map<string, Target>();
  /** The folders whose files are copied, by their routes. */
  readonly #static = new Map<string, { folder: string; route: string; isCopied: (name: string) => boolean }[]>();
  readonly #possible = new Map([[FEED.source, { pattern: FEED, source: "a feed or a sitemap" }]]);
  /** The first name of each page's route below its home page, and of its path below its content folder. */
  readonly #sections = new Set<string>();
  /** The lines of a `_redirects` that the build writes. */
  readonly moreRedirects: string[] = [];
  #hasHostRules = false;
  #code: string[] | undefined;
  #redirects: RuleMatcher | undefined;
  readonly #texts = new Map<string, string>();

  constructor(files: FolderIndex, configPath: string, project: string) {
    this.files = files;
    this.configPath = configPath;
    this.project = project;
  }

  get home(): string {
    return this.base ?? "/";
  }

  /** Takes the base path from a URL or a path. */
  setBase(setting: unknown): void {
    const path = textOf(setting)?.replace(/^(\w+:)?\/\/[^/]*/, "");
    if (path !== undefined) this.base = joinRoute(path, "/");
  }

  /** Notes a setting that decides routes. */
  dependOn(value: unknown, name: string): void {
    if (value === COMPUTED || typeof value === "function")
      this.uncertainty ??= `${name} in ${posix.basename(this.configPath)} is computed`;
  }

  /** Returns a setting, or its default. */
  setting<Value extends string | boolean>(
    value: unknown,
    fallback: Value,
    name = "a setting",
  ): Value extends string ? string : boolean {
    this.dependOn(value, name);
    return (typeof value === typeof fallback ? value : fallback) as Value extends string ? string : boolean;
  }

  /** Returns the path of a folder that a setting names. */
  folder(value: unknown, fallback: string, name?: string): string {
    return joinPath(this.project, this.setting(value, fallback, name));
  }

  has(path: string): boolean {
    return this.files.kind(path) === "file";
  }

  /** The text is empty if there is no such file. The check itself reports a page that cannot be read. */
  text(path: string): string {
    if (!this.#texts.has(path)) bestEffort(() => this.#texts.set(path, this.has(path) ? this.files.text(path) : ""));
    return this.#texts.get(path) ?? "";
  }

  /** Reads a config file, if there is one. */
  read(path = this.configPath): unknown {
    if (!this.has(path)) return undefined;
    try {
      return /\.[cm]?[jt]s$/.test(path) ? readModule(this.files, path) : parseData(path, this.text(path));
    } catch {
      this.problems.push(path);
      if (path === this.configPath) this.uncertainty ??= `${path} cannot be parsed`;
      return COMPUTED;
    }
  }

  /** Reads a module or a JSON file with the places of its strings. */
  readMenus(path = this.configPath): unknown {
    try {
      return this.has(path) ? readModule(this.files, path, true) : undefined;
    } catch {
      return COMPUTED;
    }
  }

  /** The texts of the site's own code: a JavaScript config with the modules that it names, and hooks. */
  get code(): string[] {
    const isModule = /\.[cm]?[jt]s$/.test(this.configPath);
    this.#code ??= isModule ? modulesOf(this.files, this.configPath, (path) => this.text(path)) : [];
    return [...this.#code, ...this.build.hooks].map((path) => this.text(path));
  }

  /** Yields the files below a folder, without hidden ones. Symlinks are followed, but not from inside another. */
  *walk(folder: string, skips?: (path: string) => boolean, isLinked = false): Generator<string> {
    if (!isFolder(this.files.kind(folder))) return;
    for (const [path, kind] of this.files.entries(folder)) {
      if (posix.basename(path).startsWith(".") || isUnlisted(path) || skips?.(path)) continue;
      if (kind === "file") yield path;
      else if (kind === "folder") yield* this.walk(path, skips, isLinked);
      else if (kind === "linked-folder" && !isLinked) yield* this.walk(path, skips, true);
      else if (kind === "escape" || kind === "other") this.plugins.add(`the symlink ${path}`);
    }
  }

  /** Publishes the pages of a content folder. */
  addPages(folder: string, router: Router, skips?: (path: string) => boolean): Page[] {
    const index = router("index.md", {}, joinPath(folder, "index.md"));
    this.content.push({
      folder,
      router,
      route: index && !index.isHidden ? joinRoute(index.route.replace(/index\.html$/, ""), "/") : undefined,
    });
    // The folder is filled by the build, or lies outside the repository.
    if (folder.startsWith("..")) this.uncertainty ??= "the content folder is outside the repository";
    return [...this.walk(folder, skips)].flatMap((path) => {
      const isMarkdown = MARKDOWN_FILE.test(path);
      const hasMatter = isMarkdown || /\.(html?|mdoc)$/.test(path);
      const matter = this.pages.get(path)?.matter ?? (hasMatter ? frontMatterOf(this.text(path)) : undefined);
      const placement = router(below(folder, path), matter, path);
      if (!placement) return [];
      const page = { folders: [folder], ...placement, path, matter };
      if (isMarkdown && !this.pages.has(path)) this.pages.set(path, page);
      if (page.isHidden) return [];
      this.publish(page.route, path, !isMarkdown);
      this.#sections.add(this.#sectionOf(page.route)).add(this.#sectionOf(path));
      return [page];
    });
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
    const whole = `^${escapeRegExp(route)}(?:${pattern})$`;
    if (!this.#possible.has(whole)) this.#possible.set(whole, { pattern: new RegExp(whole), source });
  }

  /** Names the routes of a file such as `[id].md`, or of a rule such as `/old/:id` or `/old/*`. */
  mayMatch(route: string, source = `the dynamic route ${route}`): void {
    const fixed = /^[^[:*(]*/.exec(route)?.[0] ?? "";
    const ending = /\]([^\]]*\.(?!html)\w+)$/.exec(route)?.[1] ?? "";
    const rest = fixed.endsWith("/") && !ending ? "(/.*)?" : `.*${escapeRegExp(ending)}`;
    this.mayPublish(fixed.replace(/\/$/, ""), fixed === route ? "/?" : rest, source);
  }

  /** The host's redirects keep old links alive. A rule for every path is that of an error page. */
  addHostRules(): void {
    const folders = new Set(["", this.project, ...(this.#static.get(this.home) ?? []).map(({ folder }) => folder)]);
    const redirects: Rule[][] = [];
    for (const folder of folders) {
      this.#hasHostRules ||= ["_redirects", "netlify.toml", "vercel.json"].some((name) =>
        this.has(joinPath(folder, name)),
      );
      const [netlify, vercel] = ["netlify.toml", "vercel.json"].map((name) => this.read(joinPath(folder, name)));
      const rules = [
        ...parseRedirects(
          [this.text(joinPath(folder, "_redirects")), ...this.moreRedirects].join("\n"),
          "netlify",
          ORIGIN,
          true,
        ).rules,
        ...parseTomlRedirects(at(netlify, "redirects"), ORIGIN).rules,
      ].filter(({ status }) => status < 400);
      const routes = ["redirects", "rewrites"].flatMap((key) =>
        listOf(at(vercel, key)).map((one) => at(one, "source")),
      );
      for (const from of [...rules.map((rule) => percentDecoded(rule.from)), ...routes])
        if (typeof from === "string" && /^\/[^:*(]/.test(from)) this.mayMatch(from, `the host's rule for ${from}`);
      redirects.push(rules.filter(({ from }) => /^\/[^:*]/.test(from)));
    }
    this.#redirects = new RuleMatcher(redirects.flat(), "netlify");
  }

  /** Follows the host's redirects from a route that the site lacks, and returns what they are known to end at. */
  #redirected(route: string, hops = MAX_REDIRECTS): Target | undefined {
    const to = hops > 0 ? this.#redirects?.match(new URL(`${ORIGIN}/.${route}`).pathname, "")?.to : undefined;
    if (to === undefined) return undefined;
    if (to[0] !== "/") return { kind: "file", path: this.configPath, isOpaque: true };
    const next = percentDecoded(to.replace(/[?#].*/, ""));
    const target = this.served(next) ?? this.#redirected(next, hops - 1);
    // A rule's own fragment takes the place of the link's.
    return target?.kind === "file" && to.includes("#") ? { ...target, isOpaque: true } : target;
  }

  /** The options of a plugin often say where its pages go. */
  addPluginRoutes(): void {
    const named = this.text(this.configPath).matchAll(
      /\b(?:base|prefix|route|out(?:put)?(?:_?dir)?): *["']?(?:\.\/)?([\w/-]*\w)/gi,
    );
    for (const [, path] of this.plugins.size > 0 ? named : [])
      if (joinRoute(path, "/") !== this.home) this.mayPublish(joinRoute(this.home, path), "(/.*)?", this.#pluginNames);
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
    const files = this.has(path) ? [] : [...this.#pagesAt(`/${path}`), ...this.sourcesOf(`/${path}`)];
    const bare = [`/${path}`, ...routes].map((one) => one.replace(/(\/index)?\.html$|\/$/, "") || "/");
    const all = [...routes, ...files.map((one) => `/${one}`)];
    return all.length > 0 ? [...new Set([...all, ...bare])] : [];
  }

  /** The paths that a page with this route would usually have. */
  #pagesAt(route: string): string[] {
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
    const found = this.served(route) ?? this.#redirected(route);
    if (found) return found;
    const maker = [...this.#possible.values()].find(({ pattern }) => pattern.test(route));
    if (maker) return unchecked(`${maker.source} may supply the target`);
    if (this.uncertainty) return unchecked(this.uncertainty);
    // Netlify and others serve a page with any ending.
    const bare = route.replace(/(\.html|\/)$/, "");
    if (this.#hasHostRules && this.served(bare)) return unchecked("the host may serve the page with another ending");
    // Another site may be there, unless the link has just left out the base path.
    if (!`${route}/`.startsWith(this.home))
      return this.served(joinRoute(this.home, route)) ? { kind: "missing", path: route } : OUTSIDE;
    const rest = route.slice(this.home.length);
    const mayHaveBase = this.base === undefined && start === "" && /\/./.test(rest);
    if (mayHaveBase && !this.#sections.has(this.#sectionOf(route)) && this.served(rest.replace(/^[^/]*/, "")))
      return unchecked(NO_BASE);
    return this.#absent(route, [...this.#pagesAt(route), ...this.sourcesOf(route)]);
  }

  /** The paths that a static file with this route could have. */
  sourcesOf(route: string): string[] {
    return Array.from(route.matchAll(/\//g)).flatMap(({ index }) => {
      const name = route.slice(index + 1);
      const copies = this.#static.get(route.slice(0, index + 1)) ?? [];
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
    const cause = sources.map((path) => this.build.whyMayWrite(path)).find(Boolean);
    if (cause) return unchecked(cause);
    const section = this.#sectionOf(target);
    // A plugin adds routes and folders, but seldom a file beside the others.
    const isNew = target.startsWith("/") || (section.endsWith("/") && !this.has(target));
    return (isNew && !this.#sections.has(section) && this.ofPlugins()) || { kind: "missing", path: target };
  }

  /** The verdict on a target that a plugin may add. It is undefined if the site has none. */
  ofPlugins(): Target | undefined {
    return this.plugins.size > 0 ? unchecked(`${this.#pluginNames} may supply the target`) : undefined;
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
