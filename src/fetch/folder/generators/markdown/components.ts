// Tells the components that may give a page anchors from those whose source shows that they do not.
import { posix } from "node:path";
import { groupBy } from "../../../../util/collections.js";
import { joinPath, stemOf } from "../paths.js";
import type { Site } from "../site/index.js";
import type { Adder } from "../types.js";

const FOLDERS = ["src", "components", ".vitepress"];
const COMPONENT_FILE = /\.(vue|astro|svelte|[jt]sx?)$/;
/** An id, raw HTML, a heading that a theme may name, or a script that may read the fragment. */
const MAY_ADD =
  /\bid\s*=|\{id\}|<a\s+name|v-(html|bind=)|set:html|innerHTML|\{@html|<h[1-6]|<component\b(?![\s\S]*<slot)|createElement|\bh\(|\bhash/i;
/** The id of such a part of a drawing is only there for its other parts. */
const SVG_PART = /<(\w+Gradient|clipPath|mask|filter|pattern)\s[^<>]*/g;
/** A component without a source in the repository adds no anchor if it is the generator's, or only shows what its name says. */
const PLAIN =
  /^(VP\w+|Admonition|Aside|Details|DocCardList|FileTree|Steps|TOCInline|Fragment|Suspense)$|(Alert|Badge|Banner|Button|Callout|Card|CardGrid|Code|CodeBlock|Diagram|Embed|Icon|Image|Img|Logos?|Link|Mermaid|Only|PackageManagers|Picture|Player|Screenshot|TabItem|Tabs|TabsTab|Tooltip|Tweet|Video|You[Tt]ube)$/;
/** A component from a package, or one under another name, is not the file that has its name. */
const importOf = (name: string): RegExp =>
  new RegExp(`^import\\s[^'"]{0,500}?\\b${name}\\b[^'"]{0,500}['"]([^'"\\n]+)`, "m");

const namesIn = (text: string): string[] => [
  ...new Set(Array.from(text.matchAll(/(?<![\w\\])<([A-Z]\w*)/g), ([, name]) => name)),
];

/** Returns a function that finds a component of a page that may add anchors. */
export function componentWithAnchors(site: Site): (text: string) => Adder {
  let files: Map<string, string[]> | undefined;
  const verdicts = new Map<string, boolean>();

  function isPlain(name: string, user: string): boolean {
    const source = importOf(name).exec(user)?.[1] ?? `./${name}`;
    const folders = FOLDERS.map((folder) => joinPath(site.project, folder));
    files ??= groupBy(
      folders.flatMap((one) => [...site.walk(one)].filter((path) => COMPONENT_FILE.test(path))),
      nameOf,
    );
    const isOwn = /^(\.|~|@\/|@site\/|@(components|theme)\/|\/?src\/)/.test(source) && nameOf(source) === name;
    const texts = (isOwn && files.get(name)?.map((path) => site.text(path))) || [];
    // The site's copy of a theme's component does what the original does.
    if (texts.length === 0 || (source.startsWith("@theme/") && PLAIN.test(name))) return PLAIN.test(name);
    if (!verdicts.has(name)) {
      verdicts.set(name, PLAIN.test(name));
      const isClean = (text: string): boolean =>
        /<[a-z]/i.test(text) &&
        !MAY_ADD.test(text.replace(SVG_PART, "")) &&
        namesIn(text).every((inner) => isPlain(inner, text));
      verdicts.set(name, texts.every(isClean));
    }
    return verdicts.get(name) === true;
  }

  return (text) => {
    // A component in a heading is a badge.
    const name = namesIn(text.replace(/^#.*/gm, "")).find((one) => !isPlain(one, text));
    return [name, `the component ${name}`];
  };
}

const nameOf = (path: string): string => posix.basename(stemOf(path).replace(/\/index$/, ""));
