// A suggestion only has to be likely. These functions answer only when no other reading of a link is plausible.

import { folded } from "../../url/name-catalog.js";
import { groupBy, only } from "../../util/collections.js";
import { isDocument, parseAddress, routeOf } from "../address.js";

const LANGUAGE = /^[a-z]{2}([-_][a-z]{2,4})?$/i;
const VERSION = /\d|^(latest|stable|next|dev|current)$/i;
/** Folders of assets whose names look like languages. */
const NOT_A_LANGUAGE = /^(js|ts|ui|db|go|py)$/i;

/** `.md` names a document, whereas `/`, `.html` and nothing all name a page. */
function keyOf(url: string, names: readonly string[]): string {
  const { origin, ending } = parseAddress(url);
  return `${origin}/${names.join("/")} ${isDocument(ending) ? ending : ""}`;
}

/** Finds the URL that a missing one must have meant, among all that exist. */
export class UrlCatalog {
  readonly #byPath: Map<string, string[]>;
  readonly #byName: Map<string, string[]>;

  constructor(urls: readonly string[]) {
    this.#byPath = groupBy(urls, (url) => folded(keyOf(url, routeOf(url))));
    this.#byName = groupBy(urls, (url) => folded(keyOf(url, routeOf(url).slice(-1))));
  }

  /** Returns the only URL that has the same path in another letter case. */
  byCase(missing: string): string | undefined {
    return onePage(missing, this.#byPath.get(folded(keyOf(missing, routeOf(missing)))));
  }

  /** Returns the only URL that has the same name in another folder, unless that is another version or language. */
  byName(missing: string): string | undefined {
    const route = routeOf(missing);
    const found = onePage(missing, this.#byName.get(folded(keyOf(missing, route.slice(-1)))));
    if (found === undefined || !/\p{L}/u.test(route.at(-1) ?? "")) return undefined;
    return isOtherEdition(route, routeOf(found)) ? undefined : found;
  }
}

/** Whether the folders of two routes differ in a version or a language. */
export function isOtherEdition(...routes: [readonly string[], readonly string[]]): boolean {
  const [from, to] = routes.map((names) => names.slice(0, -1).map(folded));
  const changed = [...from.filter((name) => !to.includes(name)), ...to.filter((name) => !from.includes(name))];
  return changed.some((name) => VERSION.test(name) || (LANGUAGE.test(name) && !NOT_A_LANGUAGE.test(name)));
}

/** If the URLs are all one page, returns the one that ends most like the missing URL. */
function onePage(missing: string, urls: readonly string[] = []): string | undefined {
  const MAX_SPELLINGS = 10;
  if (urls.length > MAX_SPELLINGS || only(urls.map((url) => keyOf(url, routeOf(url)))) === undefined) return undefined;
  const endingOf = (url: string): string => folded(parseAddress(url).ending);
  return urls.find((url) => endingOf(url) === endingOf(missing)) ?? urls[0];
}

export const isHomePage = (route: readonly string[]): boolean =>
  route.every((name) => LANGUAGE.test(name) || name === "home");
