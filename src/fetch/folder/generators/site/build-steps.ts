// Recognises the files that a repository lacks because its build writes or downloads them.
import { posix } from "node:path";
import { memoized } from "../../../../util/collections.js";
import { bestEffort } from "../../../../util/file-errors.js";
import { isFolder, isUnlisted } from "../../files.js";
import { isIgnoredPath } from "../../gitignore.js";
import type { ProjectFiles } from "../config/project-files.js";
import { below, foldersOf, isBelow, joinPath, stemOf, TEMPLATE_ENDINGS } from "../paths.js";
import { pastOf } from "./past.js";

type Project = ProjectFiles & { readonly content: readonly { folder: string }[] };

const SCRIPTS = "Makefile justfile package.json project.json scripts script hack .github/workflows".split(" ");
const SCRIPT_FILE = /\.(sh|py|rb|[cm]?[jt]s)$|workflows\//;
/** These describe the build of their own folder. */
const RECIPES = ["meson.build", "CMakeLists.txt", "BUILD.bazel", "local.mk"];
/** A build often puts such a file beside the pages. */
const DOWNLOAD = /\.(zip|t?gz|pdf|epub|json|ya?ml|txt|sh)$/;
/** A script may put a folder of its own among the output, as in `cp -r target/doc book/api`. */
const IN_OUTPUT = /(?:(?<![\w-])(?:dist|build|public|_?site|book)|\$\{?\w+\}?)\/(?!index\b)([\w-]+)(?![\w.-])/g;
/** Only an ignore rule with a wildcard matches a file of this name. */
const ANY_NAME = "any-name";
/** A route may lack the capitals and the number prefixes of its path. */
const UNLIKE_ROUTE = /^[\w/-]*([A-Z]|\/\d+[-_.])[\w/.-]*/gm;
const SOME_PAGES = /^[\w/.-]+\/[\w.-]*\*[\w.-]*\.mdx?(?=\r?$)/gm;
const asRoute = (path: string): string => path.toLowerCase().replace(/\/\d+[-_.]/g, "/");
/** Matches a command that copies one literal path, or all that a folder holds. */
const COPY = /\bcp(?: +-\w+)* +"?(?!\/)([\w./-]+?)(\/[*.])?"? +"?(?!\/)([\w./-]+)"?(?=[ \t]*(?:$|[;&"]))/gm;
/** Matches the code from the first hook on that VitePress, Vite, Docusaurus or Astro calls once the output is written. */
const AFTER_BUILD = /\b(buildEnd|closeBundle|writeBundle|postBuild|astro:build:done)\b.*/s;
/** Matches a string. The first group is set if it is the target of a menu or a tag, and so shows no step of the build. */
const STRING = /(\b(?:link|href|to|src): *)?["'`]([^\s"'`]+)["'`]/g;
const tailOf = (path: string): string => path.split("/").slice(-2).join("/");
const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export class BuildSteps {
  readonly #site: Project;
  /** The script that names each path, by the path's last two names. */
  readonly #scripts = memoized<Map<string, string>, void>(() => this.#readScripts());

  constructor(site: Project) {
    this.#site = site;
  }

  /** Returns the evidence that the build writes a missing file. With `isAlone`, a script must name the file, and not a folder. */
  whyMayWrite(path: string, isAlone = false): string | undefined {
    const { files } = this.#site;
    if (this.#site.has(path)) return undefined;
    if (/^\.\.|(^|\/)node_modules\//.test(path)) return undefined;
    let lacking = path;
    while (!isFolder(files.kind(parentOf(lacking)))) lacking = parentOf(lacking);
    const isIgnored = this.#isIgnoredSource(path) || this.#ignored().some((one) => isBelow(one, asRoute(path)));
    if (isIgnored) return `Git ignores ${lacking}, so the build probably writes it`;
    if (/escape|other/.test(files.kind(lacking) ?? ""))
      return `the symlink ${lacking} leads to no file of the repository`;
    if (files.count(parentOf(lacking)) === 0 && this.#site.text(".gitmodules").includes(parentOf(lacking)))
      return `${parentOf(lacking)} is empty, as a submodule is until it is checked out`;
    const template = this.templateOf(path) ?? this.templateOf(joinPath(path, "../index.md"));
    if (template) return `the build probably writes it with ${template}`;
    const names = [
      ...(/\.mdx?$/.test(path) || DOWNLOAD.test(path) ? [tailOf(path), posix.basename(path)] : []),
      ...(lacking !== path && lacking.includes("/") && !isAlone ? [tailOf(lacking)] : []),
      `./${stemOf(lacking)}`,
      // Any missing route could be that of an `index.md`.
    ].filter((name) => !name.startsWith("index.md"));
    const isNamedIn = (file: string): boolean => this.#site.text(file).includes(posix.basename(lacking));
    const recipes = RECIPES.map((name) => joinPath(lacking, "..", name));
    const script = names.map((name) => this.#scripts().get(name)).find(Boolean) ?? recipes.find(isNamedIn);
    return script && !pastOf(files).lost("recently").has(lacking) ? `${script} probably writes ${lacking}` : undefined;
  }

  /** Whether a hook names a file that is no page, by its path below the site's root, or the folder that has that file. */
  isNamedByHook(path: string): boolean {
    const [name, parent] = path.split("/").reverse();
    if (!/\.(?!html$|mdx?$)\w+$/.test(name)) return false;
    const exists = (): boolean => this.#site.content.some(({ folder }) => this.#site.has(joinPath(folder, path)));
    return this.#namesInHooks().has(name) || (this.#namesInHooks().has(parent) && exists());
  }

  readonly #namesInHooks = memoized<Set<string>, void>(() => {
    const strings = this.#site.code.flatMap((text) => [...(AFTER_BUILD.exec(text)?.[0] ?? "").matchAll(STRING)]);
    return new Set(strings.flatMap(([, key, path]) => (key ? [] : path.split("/"))));
  });

  /** Returns the file that a script copies to a path. */
  originalOf(path: string): string | undefined {
    const copies = this.#site.has(path) ? [] : this.#copies().filter(({ to }) => isBelow(to, path));
    return copies.map(({ from, to }) => joinPath(from, below(to, path))).find((one) => this.#site.has(one));
  }

  /** A script runs in its own folder or in the root. */
  readonly #copies = memoized<{ from: string; to: string }[], void>(() => {
    const { files } = this.#site;
    const folders = [...files.entries("")].filter(([path, kind]) => kind === "folder" && !isUnlisted(path));
    const others: string[] = [];
    for (const [folder] of folders)
      bestEffort(() =>
        others.push(...[...files.entries(folder)].map(([path]) => path).filter((path) => path.endsWith(".sh"))),
      );
    return [...this.#scriptFiles(), ...others].flatMap((script) =>
      Array.from(this.#site.text(script).matchAll(COPY)).flatMap(([, source, isContents, target]) => {
        const start = [parentOf(script), ""].find((one) => files.kind(joinPath(one, source)));
        if (start === undefined) return [];
        const [from, to] = [joinPath(start, source), joinPath(start, target)];
        const isInto = !isContents && (target.endsWith("/") || isFolder(files.kind(to)));
        return { from, to: isInto ? joinPath(to, posix.basename(from)) : to };
      }),
    );
  });

  /** Returns the file, such as `index.md.in`, that the build makes a file of. */
  templateOf(path: string): string | undefined {
    return TEMPLATE_ENDINGS.map((ending) => `${path}.${ending}`).find((one) => this.#site.has(one));
  }

  /** Whether Git ignores some Markdown files in the folder of a path, as `docs/_*.md` does. Their routes are not known. */
  addsPagesBeside(path: string): boolean {
    return this.#partlyIgnored().has(parentOf(path));
  }

  readonly #partlyIgnored = memoized<Set<string>, void>(() => new Set(this.#ignoreRules(SOME_PAGES).map(parentOf)));

  #ignoreRules(pattern: RegExp): string[] {
    return ["", this.#site.project].flatMap((folder) =>
      (this.#site.text(joinPath(folder, ".gitignore")).match(pattern) ?? []).map((one) => joinPath(folder, one)),
    );
  }

  /** The absent paths that a `.gitignore` names, as their routes would spell them. */
  readonly #ignored = memoized<string[], void>(() => {
    const paths = this.#ignoreRules(UNLIKE_ROUTE);
    return paths.filter((path) => !this.#site.files.kind(path)).map(asRoute);
  });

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

  /** The files and folders that may have the scripts of the build. */
  get scriptPlaces(): string[] {
    const site = this.#site;
    const folders = new Set(["", ...foldersOf(`${site.project}/`)].map((folder) => joinPath(folder)));
    return [...folders].flatMap((one) => [
      ...SCRIPTS.map((name) => posix.join(one, name)),
      ...Array.from(site.files.entries(one), ([path]) => path).filter((path) => path.endsWith(".sh")),
    ]);
  }

  readonly #scriptFiles = memoized<string[], void>(() =>
    this.scriptPlaces.flatMap((one) =>
      this.#site.has(one) ? [one] : [...this.#site.walk(one)].filter((name) => SCRIPT_FILE.test(name)),
    ),
  );

  /** Whether a script of the build has this text. */
  mentions(pattern: RegExp): boolean {
    return this.#scriptFiles().some((script) => pattern.test(this.#site.text(script)));
  }

  /** A script that names a missing file or folder, with the folder that it is in, probably writes or downloads it. */
  #readScripts(): Map<string, string> {
    const site = this.#site;
    const named = new Map<string, string>();
    for (const script of [...this.#scriptFiles(), ...site.hooks]) {
      // A path may be joined from its names, as in `join("docs", "api")`.
      const text = site.text(script).replace(/["'] *[,/] *["']/g, "/");
      for (const [, name] of text.matchAll(IN_OUTPUT)) {
        const paths = site.content.map(({ folder }) => joinPath(folder, name));
        // A script that names the content folder itself does not put it into the output.
        const isThere = paths.some((path) => site.files.kind(path) || parentOf(path).split("/").includes(name));
        if (!isThere) for (const path of paths) named.set(`./${path}`, script);
      }
      for (const word of text.match(/[\w./:-]+/g) ?? []) {
        if (word.includes("://") && !/\.mdx?$/.test(word)) continue;
        if (DOWNLOAD.test(word)) named.set(posix.basename(word), script);
        // A workflow names the pages and folders whose changes start it.
        if (/\.ya?ml$/.test(script)) continue;
        if (word.includes("/")) named.set(tailOf(word.replace(/\/$/, "")), script);
        if (site.hooks.includes(script) && word.endsWith(".md")) named.set(posix.basename(word), script);
      }
    }
    return named;
  }
}
