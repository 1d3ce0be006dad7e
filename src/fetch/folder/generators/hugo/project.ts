// The config of a Hugo site, with its languages, themes and mounts.
import { posix } from "node:path";
import { at, type Data, entriesOf, isData, listOf, textOf, textsOf } from "../config/data.js";
import { below, isBelow, joinPath, matchGlobs, stemOf } from "../paths.js";
import type { Site } from "../site/index.js";

/** A folder or a file that is mounted at `prefix` below one of Hugo's own folders. */
export interface Mount {
  readonly source: string;
  readonly prefix: string;
  readonly language?: string;
  /** Whether the mount leaves out a file, by its path below `source`. */
  omits?(name: string): boolean;
}

const DOCSY = /(^|\/)docsy(\/|$)/;

/** A pattern that matches a folder covers its files. A `?` stands for one character, which `*` includes. */
const globsOf = (glob: string): string[] => [glob, `${glob}/**`].map((one) => one.replace(/\?+/g, "*"));

/** Merges the root config with the files of `config/_default`, which hold one key each. */
function readConfig(site: Site, files: Map<string, unknown>): Data {
  const config: Record<string, unknown> = {};
  const isRoot = (path: string): boolean => /(^|\/)(hugo|config)\.\w+$/.test(path);
  const folder = [...site.walk(joinPath(site.project, "config/_default"))].filter((path) =>
    /\.(toml|ya?ml|json)$/.test(path),
  );
  for (const path of new Set([site.configPath, ...folder])) {
    // A script may make `module.yaml` of `module-template.yaml`.
    const [key, language] = stemOf(posix.basename(path))
      .replace(/[._-]template$/, "")
      .split(".");
    const data = site.read(path);
    files.set(path, isRoot(path) ? data : { [key]: data });
    site.setting(data, "");
    if (isRoot(path)) Object.assign(config, isData(data) && data);
    else if (language === undefined) config[key] = { ...Object(config[key]), ...Object(at(data, key) ?? data) };
    else {
      const own = {
        ...Object(at(config.languages, language)),
        ...Object(key === "languages" ? data : { [key]: data }),
      };
      if (key === "languages" || key === "params") config.languages = { ...Object(config.languages), [language]: own };
    }
  }
  return config;
}

export class Project {
  readonly config: Data;
  /** The settings in each config file. */
  readonly files = new Map<string, unknown>();
  readonly main: string;
  readonly languages: ReadonlyMap<string, unknown>;
  /** Each language has a host of its own. Their routes are kept apart as if each were a folder. */
  readonly isMultihost: boolean;
  /** A theme or a module is not in the repository, so its templates are not known. */
  readonly lacksTheme: boolean;
  /** It may have render hooks. Docsy has none for links and images, and a module that only mounts other files has none. */
  readonly lacksHooks: boolean;
  /** Such a theme is known to look for the page or the file that a link names. */
  readonly findsPages: boolean;
  readonly hasDocsy: boolean;
  readonly #site: Site;
  readonly #themes: string[];

  constructor(site: Site) {
    const config = readConfig(site, this.files);
    [this.config, this.#site] = [config, site];
    this.main = (textOf(at(config, "defaultContentLanguage")) ?? "en").toLowerCase();
    this.languages = new Map(entriesOf(at(config, "languages")).map(([name, value]) => [name.toLowerCase(), value]));
    this.isMultihost = [...this.languages.values()].some((one) => at(one, "baseURL"));
    const url = textOf(at(config, "baseURL"));
    if (url?.includes("//") && !this.isMultihost) site.setBase(url);
    const imports = listOf(at(config, "module", "imports")).filter((one) => at(one, "disable") !== true);
    const names = [...textsOf(at(config, "theme")), ...imports.flatMap((one) => textsOf(at(one, "path")))];
    const themes = names.map((name) => this.#themeFolder(name));
    this.#themes = themes.filter((folder) => folder !== undefined);
    this.findsPages = /\brelearn\b/.test(names.join()) || !!at(config, "params", "BookPortableLinks");
    // A theme may also come from npm, and be mounted.
    const isAbsent = ({ source }: Mount): boolean => source.includes("node_modules/") && !site.files.kind(source);
    const absent = [
      ...names.filter((_, at) => themes[at] === undefined),
      ...this.mounts("layouts").flatMap((mount) => (isAbsent(mount) ? mount.source : [])),
    ];
    const hasNoLayouts = (one: unknown): boolean =>
      at(one, "mounts") !== undefined && !JSON.stringify(at(one, "mounts")).includes("layouts");
    const others = new Set(imports.filter(hasNoLayouts).map((one) => at(one, "path")));
    this.lacksTheme = absent.length > 0;
    this.hasDocsy = absent.some((name) => DOCSY.test(name));
    this.lacksHooks = absent.some((name) => !DOCSY.test(name) && !others.has(name));
  }

  /** Returns a setting of a language, or else of the site. */
  setting(language: string, ...keys: string[]): unknown {
    return at(this.languages.get(language), ...keys) ?? at(this.config, ...keys);
  }

  isDisabled(language: string): boolean {
    const listed = textsOf(at(this.config, "disableLanguages")).map((one) => one.toLowerCase());
    return listed.includes(language) || at(this.languages.get(language), "disabled") === true;
  }

  homeOf(language: string): string {
    const isInFolder = language !== this.main || this.isMultihost || at(this.config, "defaultContentLanguageInSubdir");
    return isInFolder ? `${this.#site.home}${language}/` : this.#site.home;
  }

  /** Returns what the site mounts below one of Hugo's own folders, or else the folders that its settings name. */
  mounts(name: string, usual: [unknown, string?][] = [[at(this.config, `${name.replace(/s$/, "")}Dir`)]]): Mount[] {
    const site = this.#site;
    const mountsOf = (module: unknown): unknown[] =>
      listOf(at(module, "mounts")).filter((mount) => isBelow(name, textOf(at(mount, "target")) ?? ""));
    const own = mountsOf(at(this.config, "module")).map((mount) => ({ mount, root: site.project }));
    // A module may bring pages, and is seldom checked out.
    const imported = listOf(name === "content" && at(this.config, "module", "imports")).flatMap((one) =>
      mountsOf(one).map((mount) => ({ mount, root: joinPath(site.project, "themes", String(at(one, "path"))) })),
    );
    const plain = usual.map(([value, language]) => ({ source: site.folder(value, name), prefix: "", language }));
    const mounted = [...own, ...imported].flatMap(({ mount, root }) => {
      const source = joinPath(root, site.setting(at(mount, "source"), name));
      const prefix = below(name, String(at(mount, "target")));
      const listed = textsOf(at(mount, "lang") ?? at(mount, "sites", "matrix", "languages") ?? this.main);
      const globs = textsOf(at(mount, "files") ?? at(mount, "includeFiles"));
      const marked = globs.flatMap((glob) => /^! (.*)/.exec(glob)?.[1] ?? []);
      const negated = [...marked, ...textsOf(at(mount, "excludeFiles"))];
      const wanted = globs.filter((glob) => !glob.startsWith("! "));
      const [isNegated, isWanted] = [negated, wanted].map((all) => matchGlobs(all.flatMap((glob) => globsOf(glob))));
      const omits = (name: string): boolean => isNegated(name) || (wanted.length > 0 && !isWanted(name));
      return listed.map((language) => ({ source, prefix, omits, language: language.toLowerCase() }));
    });
    return own.length > 0 ? mounted : [...plain, ...mounted];
  }

  /** Returns the folders of this name in the themes. */
  themeMounts(name: string): Mount[] {
    return this.#themes.map((folder) => ({ source: joinPath(folder, name), prefix: "" }));
  }

  /** A theme is in `themes` or `_vendor`, or it is the Go module or the theme that has this site as its sample. */
  #themeFolder(name: string): string | undefined {
    const site = this.#site;
    const above = ["..", "../.."].map((path) => joinPath(site.project, path));
    const modules = above
      .flatMap((folder) => [folder, joinPath(folder, posix.basename(name))])
      .filter((folder) =>
        `/${/^module\s+(\S+)/m.exec(site.text(joinPath(folder, "go.mod")))?.[1]}`.endsWith(`/${name}`),
      );
    const folders = [
      joinPath(site.folder(at(this.config, "themesDir"), "themes"), name),
      joinPath(site.project, "_vendor", name),
      ...modules,
      ...(/(^|\/)exampleSite$/.test(site.project) ? [above[0]] : []),
    ];
    return folders.find((folder) => !site.walk(joinPath(folder, "layouts")).next().done);
  }
}
