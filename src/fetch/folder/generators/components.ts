// Tells the components that may give a page anchors from those whose source shows that they do not.
import { posix } from "node:path";
import { groupBy } from "../../../util/collections.js";
import { joinPath, stemOf } from "./paths.js";
import type { Site } from "./site.js";

const FOLDERS = ["src", "components", ".vitepress"];
const COMPONENT_FILE = /\.(vue|astro|svelte|[jt]sx?)$/;
/** An id, passed attributes, raw HTML, a heading that a theme may name, or a script that may read the fragment. */
const MAY_ADD =
  /\b(id|name)\s*[=:]|\.\.\.|v-(html|bind=)|set:html|innerHTML|\{@html|<h[1-6]|<component\b|createElement|\bh\(|\bhash/i;
/** A component from a package, or one under another name, is not the file that has its name. */
const importOf = (name: string): RegExp =>
  new RegExp(`^import\\s[^'"]{0,500}?\\b${name}\\b[^'"]{0,500}['"]([^'"\\n]+)`, "m");

const namesIn = (text: string): string[] => [
  ...new Set(Array.from(text.matchAll(/(?<![\w\\])<([A-Z]\w*)/g), ([, name]) => name)),
];

/** Returns a function that names a component of a page that may add anchors. The `known` ones add none. */
export function componentWithAnchors(site: Site, known: RegExp): (text: string) => string | false {
  let files: Map<string, string[]> | undefined;
  const verdicts = new Map<string, boolean>();

  function isPlain(name: string, user: string): boolean {
    if (known.test(name)) return true;
    const source = importOf(name).exec(user)?.[1];
    if (
      source !== undefined &&
      !(/^(\.|~|@\/|@site\/|@(components|theme)\/|\/?src\/)/.test(source) && nameOf(source) === name)
    )
      return false;
    const folders = FOLDERS.map((folder) => joinPath(site.project, folder));
    files ??= groupBy(
      folders.flatMap((one) => [...site.walk(one)].filter((path) => COMPONENT_FILE.test(path))),
      nameOf,
    );
    if (!verdicts.has(name)) {
      verdicts.set(name, false);
      const texts = files.get(name)?.map((path) => site.text(path)) ?? [];
      const isClean = (text: string): boolean =>
        /<[a-z]/i.test(text) && !MAY_ADD.test(text) && namesIn(text).every((inner) => isPlain(inner, text));
      verdicts.set(name, texts.length > 0 && texts.every(isClean));
    }
    return verdicts.get(name) === true;
  }

  return (text) => {
    // A component in a heading is a badge.
    const name = namesIn(text.replace(/^#.*/gm, "")).find((one) => !isPlain(one, text));
    return name !== undefined && `the component ${name}`;
  };
}

const nameOf = (path: string): string => posix.basename(stemOf(path).replace(/\/index$/, ""));
