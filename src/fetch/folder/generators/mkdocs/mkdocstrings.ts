// The plugins mkdocstrings, which shows a Python object for `::: name`, and autorefs, which links `[text][name]` to it.
import { linearPattern } from "../../../../util/patterns.js";
import { at, COMPUTED, listOf, parseData, textOf, textsOf } from "../config/data.js";
import { asciiSlug } from "../markdown/syntax.js";
import { joinPath } from "../paths.js";
import type { Site } from "../site/index.js";
import { OUTSIDE, type Rules, type Target, unchecked } from "../types.js";
import { type Definition, Packages } from "./python.js";

const DIRECTIVE = /^([ \t]*)(?:#{1,6} *)?::: ?([\w.]+) *\r?$((?:\n\1[ \t]+\S.*)*)/gm;
/** Aliases can show the same class again and again. */
const MAX_IDS = 20_000;

type Option = (name: string) => unknown;

/** Later filters count more. A name that matches none is kept, unless they all say what to keep. */
function filterOf(filters: readonly string[]): (name: string) => boolean {
  const rules = filters.map((one) => ({ keeps: one[0] !== "!", pattern: linearPattern(one.replace(/^!/, "")) }));
  if (rules.some(({ pattern }) => !pattern)) return () => false;
  const otherwise = rules.length === 0 || rules.some(({ keeps }) => !keeps);
  return (name) => rules.findLast(({ pattern }) => pattern?.test(name))?.keeps ?? otherwise;
}

/** Returns the ids that are sure to be shown for an object, each with the dotted name of its definition. */
function idsOf(packages: Packages, identifier: string, option: Option): Map<string, string> {
  const ids = new Map<string, string>();
  const filters = option("filters");
  const isKept = filterOf(filters === undefined ? ["!^_[^_]"] : textsOf(filters));
  const resolved = (member: Definition | string): Definition | undefined =>
    typeof member === "string" ? packages.find(member) : member;
  const hasDocstrings = (one: Definition): boolean =>
    one.hasDocstring || [...one.members.values()].some((member) => typeof member !== "string" && hasDocstrings(member));

  function addMembers(parent: Definition, id: string, listed: unknown): void {
    const submodules =
      option("show_submodules") === true && parent.kind === "module" ? packages.submodulesOf(parent) : [];
    const members = packages.membersOf(parent, option("inherited_members") === true);
    for (const one of submodules) members.set(one.path.slice(parent.path.length + 1), one);
    for (const [name, member] of members) {
      const definition = resolved(member);
      if (!definition || ids.size > MAX_IDS || (name === "__init__" && option("merge_init_into_class"))) continue;
      if (definition.kind === "module" && !submodules.includes(definition)) continue;
      const isImported = typeof member === "string";
      const isPublic = parent.exports?.includes(name) ?? (!isImported && !/^_(?!_.*__$)/.test(name));
      const isChosen =
        (filters === "public" ? isPublic : isKept(name) && (!isImported || isPublic)) &&
        (option("show_if_no_docstring") === true || hasDocstrings(definition));
      if (!(listed === undefined ? isChosen : listed === true || textsOf(listed).includes(name))) continue;
      ids.set(`${id}.${name}`, isImported ? definition.path : `${parent.path}.${name}`);
      addMembers(definition, `${id}.${name}`, undefined);
    }
  }

  const root = packages.find(identifier);
  if (option("show_root_heading") === true || option("show_root_toc_entry") !== false)
    ids.set(identifier, root?.path ?? identifier);
  if (root && filters !== COMPUTED) addMembers(root, identifier, option("members"));
  return ids;
}

export function mkdocstrings(
  site: Site,
  plugins: ReadonlyMap<string, unknown>,
): Required<Pick<Rules, "anchors" | "reference">> {
  const settings = plugins.get("mkdocstrings");
  // The autorefs that mkdocstrings turns on by itself only knows its objects.
  const findsHeadings = plugins.has("autorefs");
  const python = at(settings, "handlers", "python");
  const folders = [...textsOf(at(python, "paths")), ".", "src"].map((folder) => joinPath(site.project, folder));
  const packages = new Packages(site, folders);
  const hasInventories = listOf(at(python, "inventories") ?? at(python, "import")).length > 0;
  /** The page that shows each id and definition, and the packages that any page shows. */
  const [pages, roots] = [new Map<string, string>(), new Set<string>()];

  function* shownIds(identifier: string, block: string, path: string): Generator<string> {
    let own: unknown;
    try {
      own = parseData(".yaml", block);
    } catch {
      return;
    }
    roots.add(identifier.split(".")[0]);
    if ((textOf(at(own, "handler") ?? at(settings, "default_handler")) ?? "python") !== "python") return;
    const all = [own, python].flatMap((one) => ["options", "selection", "rendering"].map((key) => at(one, key)));
    // `null` sets an option back to its default.
    const option: Option = (name) =>
      at(
        all.find((one) => one === COMPUTED || name in Object(one)),
        name,
      );
    for (const [id, definition] of idsOf(packages, identifier, option)) {
      pages.set(definition, path).set(id, path);
      yield id;
    }
  }

  return {
    anchors: (text, path) =>
      Array.from(settings ? text.matchAll(DIRECTIVE) : [], ([, , name, block]) => [
        ...shownIds(name, block, path),
      ]).flat(),
    reference(written, pageWith): Target {
      const [, text = "", label] = /^\[(.*)\]\[(.*)\]$/s.exec(written) ?? [];
      const code = /^`+([^`]+)`+$/.exec(text)?.[1];
      const name = label || (code ?? text);
      const root = name.split(".")[0];
      // This reads every page, so `pages` and `roots` are complete after it.
      const heading = pageWith(name) ?? (label || code ? undefined : pageWith(asciiSlug(text)));
      const anchored = (findsHeadings ? heading : undefined) ?? pages.get(name);
      const definition = packages.find(name)?.path;
      // Whether the members of an imported class are known by the import's name depends on the plugin's version.
      const isKnown = packages.find(name.replace(/\.\w+$/, ""))?.kind === "module";
      const path = anchored ?? (definition && isKnown ? pages.get(definition) : undefined);
      if (path !== undefined) return { kind: "file", path };
      if (roots.has(root) || packages.find(root)) return unchecked("mkdocstrings may show the object");
      // Only an inventory of another site can have a name from another package.
      return hasInventories && /^[\w.]+$/.test(name)
        ? OUTSIDE
        : hasInventories
          ? unchecked("an inventory may have the name")
          : { kind: "missing", path: name };
    },
  };
}
