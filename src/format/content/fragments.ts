// Turns the fragments of a site's links into the anchors that GitHub gives the headings of its Markdown.

import { unescape as decodePercent } from "node:querystring";
import type { WrittenHeading } from "../../content/index.js";
import { lazyRequire } from "../../util/lazy-require.js";

const slugger = lazyRequire<typeof import("github-slugger")>("github-slugger");

/** Goes between a link's file and its fragment. Markdown has no control characters, so nothing else looks like it. */
export const markFragment = (page: number): string => `\x7f${page}`;
const MARKED = /(\]\()?\x7f(\d+)#((?:\\.|[^\\)])*)/g;

export class Fragments {
  /** For each page, the anchor of the heading at or above each of its ids. */
  readonly #anchors: Map<string, string>[] = [];
  readonly #headingsOf: (page: number) => readonly WrittenHeading[];

  /** `headingsOf` is asked for the pages that were not added. */
  constructor(headingsOf: (page: number) => readonly WrittenHeading[]) {
    this.#headingsOf = headingsOf;
  }

  add(page: number, headings: readonly WrittenHeading[]): Map<string, string> {
    const slugs = new (slugger().default)();
    const entries: [string, string][] = [];
    for (const { title, ids } of headings) {
      const slug = slugs.slug(title);
      for (const id of ids) entries.push([id, slug]);
    }
    // The first of two equal ids counts. The strings are copied, because a slice keeps the whole page in memory.
    this.#anchors[page] = new Map(JSON.parse(JSON.stringify(entries.reverse())));
    return this.#anchors[page];
  }

  /** Replaces each marked fragment. One with no heading above it leads to the top of its page. */
  resolve(markdown: string): string {
    return markdown.replace(MARKED, (_, opening = "", page: string, escaped: string) => {
      const anchors = this.#anchors[+page] ?? this.add(+page, this.#headingsOf(+page));
      const fragment = escaped.includes("\\") ? escaped.replace(/\\(.)/g, "$1") : escaped;
      const slug = anchors.get(fragment) ?? anchors.get(decodePercent(fragment)) ?? "";
      return slug === "" && opening === "" ? "" : `${opening}#${slug}`;
    });
  }
}
