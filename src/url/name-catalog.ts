// Finds the name that a misspelled one must have meant. It answers only when no other reading is plausible.
import { addTo, groupBy, only } from "../util/collections.js";
import { editDistance } from "./near.js";

/** In a shorter word, one letter makes another word too often. */
const MIN_MISSPELLED_LENGTH = 5;

export const folded = (text: string): string => text.normalize().toLowerCase();
const wordsOf = (name: string): string[] => folded(name).match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? [];
/** Leaves out the punctuation, except that `1-2` stays different from `12`. */
const lettersOf = (name: string): string =>
  wordsOf(name)
    .map((word) => (/\d/.test(word) ? `${word}.` : word))
    .join("");

/** Corrects a name against those that exist, such as the anchors of a page or the pages of a site. */
export class NameCatalog {
  readonly #names: ReadonlySet<string>;
  readonly #byLetters: Map<string, string[]>;
  /** The names under each text that is left when at most one letter is taken out. A typo shares one of those. */
  #byDeletion: Map<string, string[]> | undefined;

  constructor(names: readonly string[]) {
    this.#names = new Set(names);
    this.#byLetters = groupBy(this.#names, lettersOf);
  }

  /** A name that exists is its own answer. */
  find(wanted: string): string | undefined {
    if (this.#names.has(wanted)) return wanted;
    const letters = lettersOf(wanted);
    if (letters === "") return undefined;
    const alike = this.#byLetters.get(letters);
    if (alike) return only(alike) ?? only(alike.filter((name) => folded(name) === folded(wanted)));
    if (!this.#byDeletion) {
      this.#byDeletion = new Map();
      for (const name of this.#names)
        for (const key of deletionsOf(lettersOf(name))) addTo(this.#byDeletion, key, name);
    }
    const near = only(deletionsOf(letters).flatMap((key) => this.#byDeletion?.get(key) ?? []));
    return near !== undefined && isTypo(wordsOf(wanted), wordsOf(near)) ? near : undefined;
  }

  /** Whether a name only differs from one in letter case or punctuation. A class and a function often do. */
  hasLike(wanted: string): boolean {
    return !wanted.includes(".") && this.#byLetters.has(lettersOf(wanted));
  }

  /** Finds the name with one other letter, in a catalog that may be incomplete. A plural or a dropped accent is no typo. */
  typoOf(wanted: string): string | undefined {
    const near = this.find(wanted) ?? wanted;
    const [a, b] = [near, wanted].map(lettersOf);
    return a.startsWith(b) || b.startsWith(a) || /\P{ASCII}/u.test(a) ? undefined : near;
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
