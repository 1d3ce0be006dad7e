// Recognises the files that a repository lacks because its build writes or downloads them.
import { posix } from "node:path";
import { type FolderIndex, isFolder } from "../files.js";
import { isIgnoredPath } from "../gitignore.js";

/** The part of a site that is needed here. */
interface Project {
  readonly files: FolderIndex;
  readonly project: string;
  readonly content: readonly { folder: string }[];
  has(path: string): boolean;
  text(path: string): string;
  walk(folder: string): Iterable<string>;
}

const SCRIPTS = ["Makefile", "justfile", "package.json", "scripts", "script", "hack"];
const SCRIPT_FILE = /\.(sh|py|rb|[cm]?[jt]s)$/;
/** Only an ignore rule with a wildcard matches a file of this name. */
const ANY_NAME = "any-name";
const tailOf = (path: string): string => path.split("/").slice(-2).join("/");
const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export class BuildSteps {
  /** The scripts that the config names. They may name a file without its folder. */
  readonly hooks: string[] = [];
  readonly #site: Project;
  /** The script that names each Markdown file, by the end of the file's path. */
  #scripts: Map<string, string> | undefined;

  constructor(site: Project) {
    this.#site = site;
  }

  /** Returns the evidence that the build writes a missing file, if there is any. */
  whyMayWrite(path: string): string | undefined {
    const { files } = this.#site;
    if (this.#site.has(path)) return undefined;
    if (!/^\.\.|(^|\/)node_modules\//.test(path)) {
      if (this.#isIgnoredSource(path)) return `Git ignores ${this.#ignoredPart(path)}, so the build probably writes it`;
      if (files.kind(path) === "escape") return "a symlink leads out of the repository";
      let folder = parentOf(path);
      while (!isFolder(files.kind(folder))) folder = parentOf(folder);
      if (files.count(folder) === 0) return `${folder} is empty, as a submodule is until it is checked out`;
    }
    this.#scripts ??= this.#readScripts();
    const script = this.#scripts.get(tailOf(path)) ?? this.#scripts.get(posix.basename(path));
    return script && `${script} probably writes ${path}`;
  }

  /** A rule for every HTML file, such as `*.html`, is about the site's output. It shows no source that a build writes. */
  #isIgnoredSource(path: string): boolean {
    const { files, content, project } = this.#site;
    if (!isIgnoredPath(files, path)) return false;
    const extension = /\.html?$/.exec(path)?.[0];
    const root = content.find(({ folder }) => folder === "" || path.startsWith(`${folder}/`))?.folder ?? project;
    if (!extension || !isIgnoredPath(files, posix.join(root, ANY_NAME + extension))) return true;
    // Another rule may ignore the whole folder.
    return isIgnoredPath(files, posix.join(parentOf(path), ANY_NAME));
  }

  /** Returns the topmost folder whose files are all ignored, or else the file itself. */
  #ignoredPart(path: string): string {
    const parent = parentOf(path);
    const isWhole = parent !== "" && isIgnoredPath(this.#site.files, `${parent}/${ANY_NAME}.md`);
    return isWhole ? this.#ignoredPart(parent) : path;
  }

  /** A script that names a missing file, with its folder, probably writes or downloads it. */
  #readScripts(): Map<string, string> {
    const site = this.#site;
    const places = [...new Set(["", site.project])].flatMap((one) => SCRIPTS.map((name) => posix.join(one, name)));
    const scripts = places.flatMap((one) =>
      site.has(one) ? [one] : [...site.walk(one)].filter((name) => SCRIPT_FILE.test(name)),
    );
    return new Map(
      [...scripts, ...this.hooks].flatMap((script) => {
        const pattern = this.hooks.includes(script) ? /\.mdx?$/ : /\/.*\.mdx?$/;
        const names =
          site
            .text(script)
            .match(/[\w./-]+/g)
            ?.filter((word) => pattern.test(word)) ?? [];
        return names.map((name) => [tailOf(name), script] as const);
      }),
    );
  }
}
