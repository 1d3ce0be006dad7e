// Splits a page's content into sections, at its headings and at the definition terms that have an id.

import { unescape as decodePercent } from "node:querystring";
import { withGetters } from "../util/getters.js";
import { lazyRequire } from "../util/lazy-require.js";
import { copyOf, PDF_PAGE, type SectionTree, sectionTrees, TERM_LEVEL } from "./section-trees.js";
import { type Element, isElement } from "./tree.js";
import type { LinkMapper, MainContent } from "./types.js";

const slugger = lazyRequire<typeof import("github-slugger")>("github-slugger");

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
  /** It goes on with an earlier section of the same heading, after a list of terms or on the next page of a PDF. */
  readonly continued: boolean;
  /** It starts with the heading, unless it is continued, and has no subsections. */
  readonly markdown: string;
  readonly text: string;
}

/** Each link repeats the page's base URL. Past this much Markdown, the sections of a page get no more links. */
const MAX_LINKED_LENGTH = 64_000_000;

/** docsify's headings link to their own route, with the anchor as `?id=`. */
export const isDocsify = (html: string): boolean => /<a href="#\/[^"?]{0,999}\?id=[^"]{1,999}" data-id=/.test(html);

/** Returns the URL that cites a section. */
export function sectionUrl(url: string, anchor: string | undefined, inDocsify = false): string {
  if (anchor === undefined) return url;
  if (!inDocsify) return url + new URL(`http://h/#${anchor}`).hash;
  return `${url}${url.includes("#") ? "" : "#/"}${/#.*\?/.test(url) ? "&" : "?"}id=${encodeURIComponent(anchor)}`;
}

/** Names a section for people. A heading that is part of the page's title is not repeated. */
export const placeOf = (title: string, heading: string): string =>
  title.includes(heading) ? title : [title, heading].filter(Boolean).join(" › ");

/** Returns the Markdown of sections that follow each other. */
export const joinSections = (sections: readonly Section[]): string =>
  sections.map(({ markdown }) => `${markdown}\n`).join("\n");

/** The anchor that GitHub gives a heading, as in a Markdown export. */
const slugOf = (text: string): string => slugger().slug(text);

/** Returns a tree in which links and images are only their text. */
function withoutTargets(element: Element): Element {
  const children = element.children.map((child) => (isElement(child) ? withoutTargets(child) : child));
  if (element.name !== "a" && element.name !== "img") return copyOf(element, children);
  // The spaces keep the text of an image apart from the words that touch it.
  return copyOf(element, children, ["alt", ` ${element.attribute("alt") ?? ""} `]);
}

export class PageSections {
  readonly all: Section[];
  readonly #trees: SectionTree[];
  #lengthLeft = MAX_LINKED_LENGTH;

  /** With `links` set to false, the Markdown has no link targets. It and the text are made when they are first read. */
  constructor(content: MainContent, links?: LinkMapper | false) {
    this.#trees = sectionTrees(content.root, (element) => content.part(element).text());
    const write = (root: Element): string => {
      const tree = links === false || this.#lengthLeft < 0 ? withoutTargets(root) : root;
      const markdown = content.part(tree).markdown(links || undefined);
      this.#lengthLeft -= markdown.length;
      return markdown.trimEnd();
    };
    const anchors: (string | undefined)[] = [];
    this.all = this.#trees.map(({ headings, level, anchor, continued, root }) => {
      const depth = headings.length;
      if (!continued) anchors[depth] = anchor ?? anchors[depth - 1];
      let markdown: string | undefined;
      let text: string | undefined;
      const place = { heading: headings.at(-1) ?? "", headings, level, anchor: anchor ?? anchors[depth], continued };
      return withGetters(place, {
        markdown: () => (markdown ??= write(root)),
        text: () => (text ??= content.part(root).text()),
      });
    });
  }

  /**
   * Returns the section that a fragment leads into, and then its subsections, or nothing if there is none. A heading
   * is also found by its text, and `page=N` gives that page of a PDF.
   */
  at(fragment: string): Section[] {
    const [{ all }, trees, decoded] = [this, this.#trees, decodePercent(fragment)];
    if (PDF_PAGE.test(decoded)) return all.filter(({ anchor }) => anchor === decoded);
    const slug = slugOf(decoded);
    const start = [
      trees.findIndex(({ ids }) => ids.includes(fragment)),
      trees.findIndex(({ ids }) => ids.includes(decoded)),
      all.findIndex(({ heading }) => slug !== "" && slugOf(heading) === slug),
    ].find((at) => at >= 0);
    if (start === undefined) return [];
    const { level, headings } = all[start];
    let end = start + 1;
    for (; end < all.length && level > 0; end++) {
      const next = all[end];
      // Several terms may share one definition.
      const isShared = level >= TERM_LEVEL && next.level === level && !trees[end - 1].hasBody;
      if (!isShared && next.headings.length + (next.continued ? 1 : 0) <= headings.length) break;
    }
    return all.slice(start, end);
  }
}
