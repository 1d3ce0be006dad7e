import { withoutOrigin } from "../../core/origin.js";
import { hasPlaceholderOrigin } from "../../url/mounts.js";
import { stemOf } from "../../url/page-urls.js";
import { escapeRegExp } from "../../util/text.js";
import { FLAGS } from "../data.js";
import { has, readable, type SiteData, shortName } from "./site.js";

/** Whether a text that went through `searchable` has one word of the query. */
export type WordTest = (text: string) => boolean;

const folded = (text: string): string => text.toLowerCase().normalize();
const wordsOf = (query: string): string[] => query.split(/\s+/).filter(Boolean);

/** A text in its written and its readable spelling, so that either finds it. */
export function searchable(site: SiteData, text: string): string {
  const shown = readable(site, text);
  // The made-up host of a folder would make "invalid" match everything.
  const written = hasPlaceholderOrigin(text) ? withoutOrigin(text) : text;
  return folded(shown === written ? shown : `${written} ${shown}`);
}

/** The dots of a qualified name, such as `java.util.HashMap` or `std::vec::Vec`, may be slashes in its URL. */
const patternOf = (word: string): string =>
  word
    .split(/\b(?:\.|::)\b/)
    .map(escapeRegExp)
    .join("(?:[./]|::)");

export function wordTests(site: SiteData, query: string): WordTest[] {
  return wordsOf(query).map((word) => {
    const spellings = new Set([folded(word), folded(readable(site, word))]);
    const pattern = new RegExp(Array.from(spellings, patternOf).join("|"));
    return (text) => pattern.test(text);
  });
}

/** The path by which a page is named: `/a/b` for `/a/b.html`, `/a/b/` and `/a/b/index.html`. */

/** Searches the URLs and titles of the nodes. */
export class NodeSearch {
  readonly #site: SiteData;
  readonly #texts: string[];
  readonly #names: string[];
  readonly #stems: string[];

  constructor(site: SiteData) {
    this.#site = site;
    this.#names = site.urls.map((_, node) => shortName(site, node));
    this.#stems = this.#names.map(stemOf);
    this.#texts = site.urls.map((url, node) => `${searchable(site, url)} ${folded(site.titles[node])}`);
  }

  /** Returns the nodes that have every word, best first. */
  find(query: string): number[] {
    const tests = wordTests(this.#site, query);
    const tierOf = this.#ranking(query);
    const tiers: number[][] = [];
    for (const [node, text] of this.#texts.entries()) {
      if (!tests.every((test) => test(text))) continue;
      // Within a tier, pages come before files and external URLs.
      const tier = 2 * tierOf(node) + (has(this.#site, node, FLAGS.page) ? 0 : 1);
      tiers[tier] ??= [];
      tiers[tier].push(node);
    }
    // Of several pages with one name, the one that most others link to is meant. Other matches keep the crawl order.
    const { linksIn } = this.#site;
    for (const exact of tiers.slice(2, 6)) exact?.sort((a, b) => linksIn[b] - linksIn[a]);
    return tiers.flat();
  }

  /** The tiers are: the whole URL, the name, the name in another case, the title, and then ever smaller parts. */
  #ranking(query: string): (node: number) => number {
    const site = this.#site;
    const shown = readable(site, query).normalize();
    const phrase = wordsOf(shown.replace(/^\/|\/$/g, ""))
      .map(patternOf)
      .join("[ ./_-]?");
    const name = new RegExp(`(?:^|/)${phrase}$`);
    const [anyCase, title, start, word, part] = [
      name.source,
      `^${phrase}(?:$| [^\\p{L}\\p{N}])`,
      `^${phrase}`,
      `(?<![\\p{L}\\p{N}])${phrase}(?![\\p{L}\\p{N}])`,
      phrase,
    ].map((source) => new RegExp(source, "iu"));
    return (node) => {
      const [path, stem] = [this.#names[node], this.#stems[node]];
      if (path === shown || site.urls[node] === query || stem === `/${shown}`) return 0;
      const isInside = !has(site, node, FLAGS.outside);
      if (isInside && (name.test(stem) || name.test(path))) return 1;
      if (isInside && (anyCase.test(stem) || anyCase.test(path))) return 2;
      if (title.test(site.titles[node])) return 3;
      const segment = stem.slice(stem.lastIndexOf("/") + 1);
      if (start.test(segment)) return 4;
      if (word.test(stem) || word.test(site.titles[node])) return 5;
      return part.test(segment) ? 6 : 7;
    };
  }
}
