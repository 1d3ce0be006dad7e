// Outlines Python packages from their text, as Griffe does for mkdocstrings. Nothing in them is run.
import { unignoredFiles } from "../../gitignore.js";
import { joinPath } from "../paths.js";
import type { Site } from "../site/index.js";

/** A module, a class, a function or an attribute. */
export interface Definition {
  /** Its dotted name, by the module that defines it. */
  readonly path: string;
  /** A string is the dotted name of what is imported. */
  readonly members: Map<string, Definition | string>;
  /** The dotted names of a class's bases, or of the modules from which a module imports `*`. */
  readonly bases: string[];
  readonly kind: "module" | "class" | "function" | "attribute";
  hasDocstring: boolean;
  /** The names in a module's `__all__`. */
  exports?: string[];
}

const TOKEN = /("""|''')(?:\\.|[^\\])*?(?:\1|$)|(["'])(?:\\.|[^\\\n])*?(?:\2|(?=\n)|$)|#[^\n]*|\\\r?\n|[()[\]{}\n]/gs;
const ASSIGNMENT = /^(?<self>self\.)?(?!(?:else|try|except|finally)\b)(?<name>\w+) *(?::|\+?=(?!=))/;
const MAX_PACKAGE_DEPTH = 4;

/** Returns the logical lines without comments. Of a string, only a plain name is kept. */
function linesOf(text: string): string[] {
  let depth = 0;
  const joined = text.replace(TOKEN, (token) => {
    if (/^["']/.test(token)) return /^.\w+.$/.test(token) ? token : '""';
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth = Math.max(0, depth - 1);
    else return token === "\n" && depth === 0 ? token : " ";
    return token;
  });
  return joined.split("\n").filter((line) => line.trim() !== "");
}

const define = (path: string, kind: Definition["kind"]): Definition => ({
  path,
  kind,
  members: new Map(),
  bases: [],
  hasDocstring: false,
});

function outline(path: string, text: string, isPackage: boolean): Definition {
  const module = define(path, "module");
  const scopes = [{ indent: -1, definition: module }];
  /** The definition that a string on the next line would document. */
  let last: Definition | undefined = module;
  let isVariant = false;
  for (const whole of linesOf(text)) {
    const [line, indent] = [whole.trim(), whole.search(/\S/)];
    while (indent <= scopes[scopes.length - 1].indent) scopes.pop();
    const [scope, outer] = [-1, -2].map((at) => scopes.at(at)?.definition) as [Definition, Definition | undefined];
    if (last && /^[ru]?["']/i.test(line)) last.hasDocstring = true;
    last = undefined;
    const [, keyword, declared, bases = ""] =
      /^(?:async +)?(def|class) +(\w+)(?:\[[^()]*\])?(?:\((.*)\))?/.exec(line) ?? [];
    const { self, name } = ASSIGNMENT.exec(line.replace(/^type +(\w+)(\[.*?\])?/, "$1"))?.groups ?? {};
    if (line[0] === "@") isVariant ||= /\boverload$|\.(setter|deleter)$/.test(line);
    else if (keyword) {
      last = define(`${scope.path}.${declared}`, keyword === "def" ? "function" : "class");
      if (keyword === "class")
        last.bases.push(...bases.split(",").map((base) => `${path}.${base.trim().split("[")[0]}`));
      if (!isVariant && scope.kind !== "function") scope.members.set(declared, last);
      scopes.push({ indent, definition: last });
      isVariant = false;
    } else if (name === "__all__")
      module.exports = [...(module.exports ?? []), ...(line.match(/(?<=["'])\w+(?=["'])/g) ?? [])];
    else if (name) {
      const owner = self ? scope.path.endsWith(".__init__") && outer : scope.kind !== "function" && scope;
      if (!owner) continue;
      const earlier = owner.members.get(name);
      last = typeof earlier === "object" ? earlier : define(`${owner.path}.${name}`, "attribute");
      owner.members.set(name, last);
    } else if (scope === module) addImports(module, line, isPackage);
  }
  return module;
}

function addImports(module: Definition, line: string, isPackage: boolean): void {
  const [, dots, from, names] = /^from +(\.*)([\w.]*) +import\b(.*)/.exec(line) ?? [];
  if (names === undefined) return;
  const parents = dots ? [...module.path.split("."), ...(isPackage ? [""] : [])].slice(0, -dots.length) : [];
  const source = [...parents, from].filter(Boolean).join(".");
  if (names.includes("*")) module.bases.push(source);
  for (const [, name, alias = name] of names.matchAll(/(\w+)(?: +as +(\w+))?/g))
    if (`${source}.${name}` !== `${module.path}.${alias}`) module.members.set(alias, `${source}.${name}`);
}

/** The Python packages of a repository. */
export class Packages {
  readonly #site: Site;
  readonly #folders: readonly string[];
  readonly #modules = new Map<string, Definition | undefined>();
  readonly #found = new Map<string, Definition | undefined>();
  #others: string[] | undefined;

  /** `folders` are searched first. A package that is elsewhere in the repository is taken to be installed. */
  constructor(site: Site, folders: readonly string[]) {
    this.#site = site;
    this.#folders = folders;
  }

  /** Finds what a dotted name stands for, through imports. */
  find(name: string): Definition | undefined {
    if (this.#found.has(name)) return this.#found.get(name);
    // Imports and base classes may form a cycle.
    this.#found.set(name, undefined);
    const [first, ...rest] = name.split(".");
    let found = /^\w+(\.\w+){0,20}$/.test(name) ? this.#module(first) : undefined;
    for (const one of rest) found &&= this.#member(found, one);
    this.#found.set(name, found);
    return found;
  }

  /** Returns the members of a definition, with those of its bases if `inherits`. */
  membersOf(definition: Definition, inherits: boolean, seen = new Set<Definition>()): Map<string, Definition | string> {
    if (seen.has(definition)) return new Map();
    seen.add(definition);
    const isModule = definition.kind === "module";
    const bases = isModule || inherits ? definition.bases.flatMap((name) => this.find(name) ?? []) : [];
    const taken = bases.reverse().flatMap((base): (readonly [string, Definition | string])[] => {
      const members = [...this.membersOf(base, inherits, seen)];
      const exported = members.filter(([name]) => base.exports?.includes(name) ?? name[0] !== "_");
      return isModule ? exported.map(([name]) => [name, `${base.path}.${name}`] as const) : members;
    });
    return new Map([...taken, ...definition.members]);
  }

  /** Returns the modules in a package's own folder. */
  submodulesOf({ path }: Definition): Definition[] {
    const folder = this.#stemOf(path);
    if (folder === undefined || this.#site.files.kind(folder) !== "folder") return [];
    const names = Array.from(this.#site.files.entries(folder), ([one]) => /\/(\w+)(\.pyi?)?$/.exec(one)?.[1]);
    return names.flatMap((name) => (name && name !== "__init__" && this.#module(`${path}.${name}`)) || []);
  }

  #member(parent: Definition, name: string): Definition | undefined {
    const module = parent.kind === "module" ? this.#module(`${parent.path}.${name}`) : undefined;
    const member = module ?? parent.members.get(name) ?? this.membersOf(parent, true).get(name);
    return typeof member === "string" ? this.find(member) : member;
  }

  #module(name: string): Definition | undefined {
    if (!this.#modules.has(name)) {
      const stem = this.#stemOf(name);
      const file = stem === undefined ? undefined : this.#fileOf(stem);
      const isPackage = file?.includes("/__init__.") === true;
      this.#modules.set(name, file === undefined ? undefined : outline(name, this.#site.text(file), isPackage));
    }
    return this.#modules.get(name);
  }

  #fileOf(stem: string): string | undefined {
    return ["/__init__.py", "/__init__.pyi", ".py", ".pyi"].map((end) => stem + end).find((one) => this.#site.has(one));
  }

  /** Returns the path of a module without its ending. */
  #stemOf(name: string): string | undefined {
    const [root, ...rest] = name.split(".");
    if (!/^\w+$/.test(root)) return undefined;
    const listed = this.#folders.map((folder) => joinPath(folder, root)).find((stem) => this.#fileOf(stem));
    const found = listed ? [listed] : this.#installed().filter((folder) => `/${folder}`.endsWith(`/${root}`));
    return found.length === 1 ? joinPath(found[0], ...rest) : undefined;
  }

  /** The folders of the top-level packages in the repository. */
  #installed(): string[] {
    const isWanted = (path: string, isFolder: boolean): boolean =>
      isFolder
        ? path.split("/").length <= MAX_PACKAGE_DEPTH && !this.#site.has(joinPath(path, "../__init__.py"))
        : path.endsWith("/__init__.py");
    this.#others ??= Array.from(unignoredFiles(this.#site.files, "", isWanted), (path) => joinPath(path, ".."));
    return this.#others;
  }
}
