// A suggestion only has to be likely. These functions answer only when no other reading of a link is plausible.

import { editDistance } from "../../url/near.js";
import { addTo, groupBy, only } from "../../util/collections.js";
import { isDocument, parseAddress, routeOf } from "../address.js";

/** In a shorter word, one letter makes another word too often. */
const MIN_MISSPELLED_LENGTH = 5;
const LANGUAGE = /^[a-z]{2}([-_][a-z]{2,4})?$/i;
const VERSION = /\d|^(latest|stable|next|dev|current)$/i;
/** Folders of assets whose names look like languages. */
const NOT_A_LANGUAGE = /^(js|ts|ui|db|go|py)$/i;

const folded = (text: string): string => text.normalize().toLowerCase();
const wordsOf = (anchor: string): string[] => folded(anchor).match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? [];
/** Leaves out the punctuation, except that `1-2` stays different from `12`. */
const lettersOf = (anchor: string): string =>
  wordsOf(anchor)
    .map((word) => (/\d/.test(word) ? `${word}.` : word))
    .join("");

/** Finds the anchor of one page that a missing fragment must have meant. */
export class AnchorCatalog {
  readonly #anchors: ReadonlySet<string>;
  readonly #byLetters: Map<string, string[]>;
  /** The anchors under each text that is left when at most one letter is taken out. A typo shares one of those. */
  #byDeletion: Map<string, string[]> | undefined;

  constructor(anchors: readonly string[]) {
    this.#anchors = new Set(anchors);
    this.#byLetters = groupBy(this.#anchors, lettersOf);
  }

  /** An anchor that exists is its own answer. */
  find(wanted: string): string | undefined {
    if (this.#anchors.has(wanted)) return wanted;
    const letters = lettersOf(wanted);
    if (letters === "") return undefined;
    const alike = this.#byLetters.get(letters);
    if (alike) return only(alike) ?? only(alike.filter((anchor) => folded(anchor) === folded(wanted)));
    if (!this.#byDeletion) {
      this.#byDeletion = new Map();
      for (const anchor of this.#anchors)
        for (const key of deletionsOf(lettersOf(anchor))) addTo(this.#byDeletion, key, anchor);
    }
    const near = only(deletionsOf(letters).flatMap((key) => this.#byDeletion?.get(key) ?? []));
    return near !== undefined && isTypo(wordsOf(wanted), wordsOf(near)) ? near : undefined;
  }
}

function deletionsOf(text: string): string[] {
  const MAX_LENGTH = 100;
  return text.length > MAX_LENGTH ? [] : [text, ...Array.from(text, (_, at) => text.slice(0, at) + text.slice(at + 1))];
}

/** Whether one long word is off by one letter. Not its first, which is the only difference between `sync` and `async`. */
function isTypo(written: readonly string[], meant: readonly string[]): boolean {
  const at = only([...written.keys()].filter((index) => written[index] !== meant[index]));
  if (at === undefined || written.length !== meant.length) return false;
  const [a, b] = [written[at], meant[at]];
  return !/\d/.test(a + b) && a[0] === b[0] && b.length >= MIN_MISSPELLED_LENGTH && editDistance(a, b, 1) === 1;
}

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
