// A config may compute its redirects, but it has to take their old routes from somewhere.
import { memoized } from "../../../../util/collections.js";
import { unignoredFiles } from "../../gitignore.js";
import { entriesOf, textsOf } from "../config/data.js";
import { joinPath, nameOf } from "../paths.js";
import type { Site } from "./index.js";

const DATA_FILE = /(?<=["'`])[\w./-]+\.(json|ya?ml|csv|txt)(?=["'`])/g;
const FROM_ELSEWHERE = /\bfetch\(|\bimport [^"';]{0,80}redirect[^"';]{0,80}["'][^.]/i;

/** Returns the names in the site's code, in the data that it reads and in the redirects of its front matter. */
function namesIn(site: Site): Set<string> {
  const data = site.setup.flatMap((module) =>
    (site.text(module).match(DATA_FILE) ?? []).flatMap((name) => [
      joinPath(module, "..", name),
      joinPath(site.project, name),
    ]),
  );
  const lists = [
    ...unignoredFiles(site.files, site.project, (path, isFolder) => isFolder || /redirect[^/]*$/i.test(path)),
  ];
  const matter = [...site.pages.values()].flatMap((page) => entriesOf(page.matter));
  const texts = [
    ...site.code,
    ...[...data, ...lists].map((path) => site.text(path)),
    ...matter.flatMap(([key, value]) => (/redirect|alias|old|legacy/i.test(key) ? textsOf(value) : [])),
  ];
  return new Set(texts.flatMap((text) => text.split(/[\s/"'`#,:]/)).map(nameOf));
}

/** Names the routes that a setting may redirect. With `isDerived`, a function also makes them of the routes of pages. */
export function addComputedRedirects(site: Site, setting: string, isDerived = false): void {
  const names = memoized<Set<string>, void>(() => namesIn(site));
  function test(route: string): boolean {
    if (/\.mdx?$/.test(route) || site.isMisspelled(route)) return false;
    return (isDerived && site.hasNamesake(route)) || site.codeHas(FROM_ELSEWHERE) || names().has(nameOf(route));
  }
  site.changesPages = true;
  site.possible.set({ test }, `the computed setting ${setting}`);
}
