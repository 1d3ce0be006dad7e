// Splits a page's content into sections, at its headings and at the definition terms that have an id.

import { unescape as decodePercent } from "node:querystring";
import { outlineOf } from "./section-starts.js";
import type { LinkMapper, MainContent } from "./types.js";

/** A heading or a term, and what follows it up to the next one. The sections of a page hold all of its content once. */
export interface Section {
  /** It is "" for what precedes the first heading. */
  readonly heading: string;
  /** The headings of the sections around it, outermost first, and then its own. */
  readonly headings: readonly string[];
  /** It is 1 to 6 for a heading, 7 or more for a term, and 0 for what precedes the first heading. */
  readonly level: number;
  /** The page's own fragment for it, without `#`. A heading without one has that of the section around it. */
  readonly anchor: string | undefined;
  /** It starts with the heading, and has no subsections. */
  readonly markdown: string;
  readonly text: string;
}

/** Returns the URL that cites a section. */
export const sectionUrl = (url: string, anchor: string | undefined): string =>
  anchor === undefined ? url : url + new URL(`http://h/#${anchor}`).hash;

export class PageSections {
  readonly all: Section[] = [];
  /** The first section in which each id of the page lies. */
  readonly #byId = new Map<string, number>();

  constructor(content: MainContent, mapLink?: LinkMapper) {
    const open: Section[] = [];
    for (const { heading, level, anchor, ids, markdown, text } of outlineOf(content, mapLink)) {
      while ((open.at(-1)?.level ?? 0) >= level && open.length > 0) open.pop();
      const parent = open.at(-1);
      const headings = level === 0 ? [] : [...(parent?.headings ?? []), heading];
      const section = { heading, headings, level, anchor: anchor ?? parent?.anchor, markdown, text };
      for (const id of ids) if (!this.#byId.has(id)) this.#byId.set(id, this.all.length);
      this.all.push(section);
      if (level > 0) open.push(section);
    }
  }

  /** Returns the section that a fragment leads into, and then its subsections. It is empty if there is none. */
  at(anchor: string): Section[] {
    const start = this.#byId.get(anchor) ?? this.#byId.get(decodePercent(anchor));
    if (start === undefined) return [];
    const { level } = this.all[start];
    const end = this.all.findIndex((section, at) => at > start && (level === 0 || section.level <= level));
    return this.all.slice(start, end < 0 ? undefined : end);
  }
}

/** Returns the Markdown of sections that follow each other. */
export const joinSections = (sections: readonly Section[]): string =>
  sections.map(({ markdown }) => `${markdown}\n`).join("\n");
