import { posix } from "node:path";
import { memoized } from "../../../../util/collections.js";
import { bestEffort } from "../../../../util/file-errors.js";
import { type FolderIndex, isFolder, isUnlisted } from "../../files.js";
import { joinPath, TEMPLATE_ENDING } from "../paths.js";
import { COMPUTED, parseData } from "./data.js";
import { CALLEE, modulesOf, readModule } from "./javascript.js";

const MODULE = /\.[cm]?[jt]s$/;
const EXTENDS_MARKDOWN = /(remark|rehype|ast)Plugins|\.use\(|\.(renderer|ruler)\b|slugify/;
const NAMES_HEADINGS = /roperties\.id *=[^=]|attrSet\(.id\b/;
const CHANGES_TEXT = /\bstate\.src *=[^=]|\bpreprocessor *[:(]|\btransform\(.{0,300}\.md\b/s;
const REWRITES_LINKS =
  /\.(url|href) *=[^=]|attrSet\(.href|onBrokenMarkdown\w+:? *\(|def on_page_(markdown|content)|\bre(mark|hype)(?!\W?(ext|auto))[\w-]*(link|base|url)|Plugins: *\[[^\]]{0,500}(?<!auto|external)link/i;

/** A call is read as its options, but its result is not known. */
const isComputed = (value: unknown): boolean =>
  value === COMPUTED || typeof value === "function" || CALLEE in Object(value);

/** Reads the files and the settings of a generator's project, and keeps track of what cannot be read. */
export class ProjectFiles {
  readonly files: FolderIndex;
  /** The paths of the config file and of the project's folder. */
  readonly configPath: string;
  readonly project: string;
  /** The files that could not be parsed. */
  readonly problems: string[] = [];
  /** The names of the plugins, and the like, that may add whole sections. */
  readonly plugins = new Set<string>();
  /** A preprocessor or the like may change the pages that there are. */
  changesPages = false;
  changesLinks = false;
  /** The content folder is computed, so any Markdown file of the repository may be a page. */
  hasUnknownContent = false;
  /** Why no route is known to be missing, such as a computed setting that decides routes. */
  uncertainty: string | undefined;
  /** Names the package that makes the config out of the site's settings, and may add any of its own. */
  wrapper: string | undefined;
  /** The scripts that the config names. They may name a file without its folder. */
  readonly hooks: string[] = [];
  readonly #texts = new Map<string, string>();

  constructor(files: FolderIndex, configPath: string, project: string) {
    this.files = files;
    this.configPath = configPath;
    this.project = project;
  }

  /** Notes a setting that decides routes. */
  dependOn(value: unknown, name: string): void {
    if (isComputed(value)) this.uncertainty ??= `${name} in ${posix.basename(this.configPath)} is computed`;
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

  /** Returns the path of a folder that a setting names. `name` is given for the one that has the content. */
  folder(value: unknown, fallback: string, name?: string): string {
    if (name && isComputed(value)) this.hasUnknownContent = true;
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
      return MODULE.test(path)
        ? readModule(this.files, path, this.project)
        : parseData(path.replace(TEMPLATE_ENDING, ""), this.text(path));
    } catch {
      this.problems.push(path);
      if (path === this.configPath) this.uncertainty ??= `${path} cannot be parsed`;
      return COMPUTED;
    }
  }

  /** Reads a module or a JSON file with the places of its strings. */
  readonly readMenus = memoized((path): unknown => {
    try {
      return this.has(path) ? readModule(this.files, path, this.project, true) : undefined;
    } catch {
      return COMPUTED;
    }
  });

  /** The config file, the modules that a JavaScript one names, and the hooks. */
  get setup(): string[] {
    return [...this.modulesOf(this.configPath), ...this.hooks];
  }

  /** Returns a file and, if it is JavaScript, the repository's modules that it names. */
  readonly modulesOf = memoized((entry): string[] =>
    MODULE.test(entry) ? modulesOf(this.files, entry, (path) => this.text(path)) : [entry],
  );

  /** The texts of the site's own code. */
  get code(): string[] {
    return this.setup.filter((path) => path !== this.configPath || MODULE.test(path)).map((path) => this.text(path));
  }

  /** Whether the build has a part whose effect on links is not known: a plugin, a hook or a computed setting. */
  get isExtended(): boolean {
    const isNamed = this.changesPages || !!this.uncertainty || this.plugins.size + this.hooks.length > 0;
    return isNamed || this.rewritesLinks || this.codeHas(EXTENDS_MARKDOWN);
  }

  get rewritesLinks(): boolean {
    return this.changesLinks || this.codeHas(REWRITES_LINKS) || this.changesText;
  }

  /** Whether the site's own code changes Markdown before the generator reads it. */
  get changesText(): boolean {
    return this.codeHas(CHANGES_TEXT);
  }

  /** Names what may give headings other anchors than the generator does. */
  get headingNamer(): string | undefined {
    return this.wrapper ?? (this.codeHas(NAMES_HEADINGS) ? "the site's own code" : undefined);
  }

  readonly codeHas = memoized((pattern: RegExp) => this.code.some((text) => pattern.test(text)));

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
}
