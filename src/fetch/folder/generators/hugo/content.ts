// Publishes the content of a Hugo site, and finds its pages as `GetPage` does.

import { posix } from "node:path";
import { addTo, memoized } from "../../../../util/collections.js";
import { escapeRegExp } from "../../../../util/text.js";
import { at, type Data, entriesOf, listOf, textOf, textsOf } from "../config/data.js";
import { below, isBelow, joinPath, joinRoute, stemOf } from "../paths.js";
import type { Site } from "../site/index.js";
import { type Placement, type Target, unchecked } from "../types.js";
import type { Mount, Project } from "./project.js";
import { type Entry, isTarget, routeOf } from "./routes.js";

export const CONTENT_FILE = /\.(md|markdown|mdown|html?|adoc|org|rst|pdc)$/;
const INDEX = /(^|\/)_?index$/;

const keyOf = (language: string, path: string): string =>
  `${language}/${path.replace(INDEX, "")}`.toLowerCase().replaceAll(" ", "-");

export class Content {
  /** The pages by their files, each with the logical path of the file's folder. */
  readonly entries = new Map<string, Entry & { folder: string }>();
  /** Says which content is not checked out. A `ref` may name a page of it without its folder. */
  absentMount: string | undefined;
  readonly #site: Site;
  readonly #project: Project;
  /** By language and logical path. The files include those that are not published. */
  readonly #targets = new Map<string, Target>();
  readonly #files = new Map<string, string>();
  /** The keys of the pages by their language and their name alone. */
  readonly #byName = new Map<string, string[]>();
  /** The sections and terms that have a page even without a file. */
  readonly #implied = new Map<string, Entry>();
  readonly #mounts: Mount[];
  readonly #assets: Mount[];
  readonly #taxonomies: string[];
  readonly #aliases: [route: string, path: string][] = [];
  readonly #indexIn = memoized((start) =>
    ["md", "html", "markdown"].map((ending) => `${start}.${ending}`).find((path) => this.#site.has(path)),
  );
  readonly #cascadeOf = memoized((path) => {
    return this.#site.text(path).includes("cascade") ? listOf(at(this.#site.matterOf(path), "cascade")) : [];
  });

  constructor(site: Site, project: Project) {
    [this.#site, this.#project] = [site, project];
    const { config, languages, main } = project;
    const taxonomies = at(config, "taxonomies") ?? { tag: "tags", category: "categories" };
    this.#taxonomies = entriesOf(taxonomies).flatMap(([, name]) => textsOf(name));
    const own = [...languages].flatMap(([name, value]): [unknown, string][] =>
      at(value, "contentDir") ? [[at(value, "contentDir"), name]] : [],
    );
    const usual: [unknown, string?][] = own.some(([, name]) => name === main) ? [] : [[at(config, "contentDir")]];
    this.#mounts = project.mounts("content", [...own, ...usual]);
    this.#assets = [...project.mounts("assets"), ...project.themeMounts("assets")];
    for (const mount of this.#mounts) this.#mount(mount);
    const isByLanguage = [...languages.keys()].filter((one) => site.files.kind(joinPath(site.project, "content", one)));
    if (isByLanguage.length > 1 && this.#mounts.every(({ source }) => source === joinPath(site.project, "content")))
      site.uncertainty ??= "the config does not mount the folders of the languages";
    // The folder of a language that is switched off is still written for the site.
    site.addHidden(joinPath(site.project, "content"));
    for (const language of [main, ...languages.keys()]) {
      this.#imply("home", language, []);
      site.publish(`${site.home}${language}/`);
      for (const name of this.#taxonomies) {
        this.#imply("taxonomy", language, [name]);
        site.mayPublish(project.homeOf(language) + name, "(/.*)?");
      }
    }
    const disabled = textsOf(at(config, "disableKinds")).map((kind) => kind.toLowerCase());
    for (const [key, entry] of this.#implied) {
      if (this.#files.has(key) || disabled.includes(entry.kind)) continue;
      site.publish(routeOf(site, project, entry));
      this.#add(entry, { kind: "file", path: site.configPath, isOpaque: true });
    }
    // A page takes the place of an alias.
    for (const [route, path] of this.#aliases) site.publish(route, path, !site.pages.has(path));
    site.publish(site.home);
    for (const entry of disabled.includes("rss") ? [] : [...this.entries.values(), ...this.#implied.values()]) {
      const outputs = textsOf(
        entry.value("outputs") ?? at(config, "outputs", entry.kind) ?? (entry.kind !== "page" && "rss"),
      );
      const isRenamed = at(config, "outputFormats", "rss") !== undefined;
      if (
        /\brss\b/i.test(outputs.join()) &&
        !isRenamed &&
        this.#targets.has(keyOf(entry.language, entry.names.join("/")))
      )
        site.publish(joinRoute(routeOf(site, project, entry), "index.xml"));
    }
    if (!disabled.includes("sitemap") && !at(config, "sitemap", "filename")) site.publish(`${site.home}sitemap.xml`);
    site.mayPublish(site.home, "(.*/)?(page/\\d+/?|404\\.html|_print/.*|index\\.\\w+(?<!html|md))");
  }

  /** Finds a page from the folder of `file`, and then from the content's root. A `ref` may also give a name alone. */
  getPage(path: string, file: string, isRef = false): Target | undefined {
    const found = this.#keysFor(path, file).find((key) => this.#targets.has(key));
    if (found || !isRef || /^\.|\/./.test(path)) return found ? this.#targets.get(found) : undefined;
    const named = this.#named(path, file);
    return named.length > 1 ? unchecked("several pages have the name") : this.#targets.get(named[0]);
  }

  /** Older versions also look inside a page's own bundle, and take the end of a path. */
  mayGetPage(path: string, file: string): boolean {
    const { language, folder } = this.#placeOf(file);
    const stem = this.#stemOf(path);
    const ending = keyOf("", joinPath(stem));
    return (
      this.#targets.has(keyOf(language, joinPath(folder, stem))) ||
      (!/^\.|^\/.*\/./.test(path) && this.#named(path, file).some((key) => key.endsWith(ending)))
    );
  }

  /** Returns the files that `GetPage` may find for a path, with the headless ones. */
  filesAt(path: string, file: string): string[] {
    return this.#keysFor(path, file).flatMap((key) => this.#files.get(key) ?? []);
  }

  /** Finds a file in a page's bundle, which its translations share, or else in `assets`. */
  resourceAt(path: string, file: string): Target | undefined {
    const name = joinPath(path);
    const isBundle = /(^|\/)_?index\.[^/]*$/.test(file) && !name.startsWith("..");
    const inMounts = (mounts: Mount[], logical: string): string[] =>
      mounts.flatMap(({ source, prefix }) =>
        isBelow(prefix, logical) ? joinPath(source, below(prefix, logical)) : [],
      );
    const own = isBundle
      ? [joinPath(file, "..", name), ...inMounts(this.#mounts, joinPath(this.#placeOf(file).folder, name))]
      : [];
    const found = [...own, ...inMounts(this.#assets, name)].find((one) => this.#site.has(one));
    return found === undefined || CONTENT_FILE.test(found) ? undefined : this.#site.atFile(found);
  }

  #placeOf(file: string): Pick<Entry, "language" | "kind" | "names"> & { folder: string } {
    return this.entries.get(file) ?? { language: this.#project.main, kind: "home", names: [], folder: "" };
  }

  #stemOf(path: string): string {
    const stem = path.replace(/\/$/, "").replace(CONTENT_FILE, "");
    return stem !== path && this.#project.languages.has(posix.extname(stem).slice(1)) ? stemOf(stem) : stem;
  }

  #keysFor(path: string, file: string): string[] {
    const { language, kind, names, folder } = this.#placeOf(file);
    const container = kind === "page" ? names.slice(0, -1).join("/") : folder;
    // From a bundle, only the name of a file starts inside the bundle's folder.
    const near = !/\.\w+\/?$/.test(path) ? [container] : path.startsWith("../") ? [folder] : [container, folder];
    const starts = path[0] === "/" ? [""] : path[0] === "." ? near : [...near, ""];
    // A `../` too many is dropped at the root.
    return starts.map((start) => keyOf(language, joinPath(joinRoute(start, this.#stemOf(path)))));
  }

  #named(path: string, file: string): string[] {
    const name = posix.basename(this.#stemOf(path).replace(INDEX, ""));
    return this.#byName.get(keyOf(this.#placeOf(file).language, name)) ?? [];
  }

  #add({ language, names }: Entry, target: Target): void {
    const key = keyOf(language, names.join("/"));
    if (this.#targets.has(key)) return;
    this.#targets.set(key, target);
    addTo(this.#byName, keyOf(language, names.at(-1) ?? ""), key);
  }

  #imply(kind: Entry["kind"], language: string, names: string[]): void {
    const entry = { kind, language, names, sections: names.length > 0 ? [1] : [], value: () => undefined };
    this.#implied.set(keyOf(language, names.join("/")), entry);
  }

  #mount(mount: Mount): void {
    const [site, { source, prefix }] = [this.#site, mount];
    const root = this.#project.homeOf(mount.language ?? this.#project.main);
    if (!site.files.kind(source) && prefix) {
      this.absentMount ??= `the mount of ${source} may supply the page`;
      site.mayPublish(
        joinRoute(root, prefix.toLowerCase().replace(/(\/_?index)?\.md$/, "")),
        "(/.*)?",
        `the mount of ${source}`,
      );
    }
    if (site.has(source)) {
      const page = CONTENT_FILE.test(source) ? this.#place(mount, "", site.matterOf(source), source) : undefined;
      if (!page?.isHidden) site.publish(page?.route ?? joinRoute(root, prefix), source, true);
      return;
    }
    const isResource = (name: string): boolean => !CONTENT_FILE.test(name);
    const omits = (path: string): boolean => site.has(path) && mount.omits?.(below(source, path)) === true;
    for (const { path, route, matter, home = "" } of site.addPages(
      source,
      (...file) => this.#place(mount, ...file),
      omits,
    )) {
      // The files of a bundle are published beside its page.
      if (/(^|\/)_?index\.[^/]*$/.test(path))
        site.copy(joinPath(path, ".."), route.replace(/\.html$/, "/"), isResource);
      for (const alias of textsOf(at(matter, "aliases")))
        for (const start of alias[0] === "/" ? [site.home, home] : [joinRoute(route, "..")])
          this.#aliases.push([joinRoute(start, alias, alias.endsWith(".html") ? "" : "/"), path]);
    }
    site.copy(source, joinRoute(root, prefix, "/"), isResource);
  }

  #place(mount: Mount, name: string, matter: Data | undefined, path: string): Placement | undefined {
    const [site, project] = [this.#site, this.#project];
    const logical = joinPath(mount.prefix, name);
    // A content adapter adds pages beside those that are there.
    if (/(^|\/)_content(\.[\w-]+)?\.gotmpl$/.test(name)) {
      const beside = [...site.files.entries(joinPath(path, ".."))].map(([one]) => escapeRegExp(posix.basename(one)));
      const home = project.homeOf(mount.language ?? project.main);
      site.mayPublish(joinRoute(home, logical, "../"), `(?!(${beside.join("|")})/).*`, "a content adapter");
    }
    if (!CONTENT_FILE.test(logical)) return undefined;
    const suffix = posix.extname(stemOf(logical)).toLowerCase();
    const hasLanguage = project.languages.has(suffix.slice(1));
    const language = hasLanguage ? suffix.slice(1) : (mount.language ?? project.main);
    const stem = hasLanguage ? stemOf(stemOf(logical)) : stemOf(logical);
    const names = stem.replace(INDEX, "").split("/").filter(Boolean);
    const isBranch = /(^|\/)_index$|^index$/.test(stem);
    // These are the folders from the mount down to the file.
    const folders = Array.from(`/${name}`.matchAll(/\//g), ({ index }) => joinPath(mount.source, name.slice(0, index)));
    const indexIn = (folder: string, index: string): string | undefined =>
      this.#indexIn(joinPath(folder, `${index}.${language}`)) ?? this.#indexIn(joinPath(folder, index));
    const branches = folders.map((folder) => indexIn(folder, "_index"));
    const depth = mount.prefix.split("/").filter(Boolean).length;
    const nested = branches.flatMap((branch, at) => (branch && depth + at > 1 ? [depth + at] : []));
    const isTaxonomy = this.#taxonomies.includes(names[0]);
    const branchKind = names.length === 0 ? "home" : !isTaxonomy ? "section" : names.length > 1 ? "term" : "taxonomy";
    const place = {
      names,
      language,
      kind: isBranch ? branchKind : "page",
      sections: names.length > (isBranch ? 0 : 1) ? [1, ...nested] : [],
    } as const;
    const cascades = [
      ...branches.reverse().flatMap((branch) => (branch ? this.#cascadeOf(branch) : [])),
      ...listOf(project.setting(language, "cascade")),
    ].filter((one) => isTarget(at(one, "target") ?? at(one, "_target"), place));
    const value = (...keys: string[]): unknown =>
      [matter, ...cascades].map((one) => at(one, ...keys)).find((one) => one !== undefined);
    const entry = { ...place, value, folder: joinPath(stem, "..") };
    const exists = site.has(path);
    const render = value("build", "render") ?? value("_build", "render");
    const timeOf = (key: string): number => Date.parse(textOf(value(key)) ?? "");
    const isUnused = project.isDisabled(language);
    const isHidden =
      isUnused ||
      (timeOf("expiryDate") < Date.now() && at(project.config, "buildExpired") !== true) ||
      folders.slice(1, /(^|\/)index$/.test(stem) ? -1 : undefined).some((folder) => indexIn(folder, "index")) ||
      (value("draft") === true && at(project.config, "buildDrafts") !== true) ||
      value("headless") === true ||
      render === "never" ||
      render === false;
    if (!this.entries.has(path)) this.entries.set(path, entry);
    const key = keyOf(language, names.join("/"));
    if (exists && !this.#files.has(key)) this.#files.set(key, path);
    if (exists && !isHidden) {
      this.#add(entry, { kind: "file", path, isOpaque: !/\.(md|markdown|mdown)$/.test(name) });
      if (names.length > 1 && !isTaxonomy) this.#imply("section", language, [names[0]]);
      for (const taxonomy of this.#taxonomies)
        for (const term of textsOf(value(taxonomy) ?? value("params", taxonomy)))
          this.#imply("term", language, [taxonomy, term]);
    }
    return { route: routeOf(site, project, entry, exists), home: project.homeOf(language), isHidden, isUnused };
  }
}
