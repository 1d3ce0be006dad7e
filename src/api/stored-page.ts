import { PageSections, type Section } from "../content/sections.js";
import type { PageChange } from "../core/facts.js";
import { type Graph, hasContent } from "../core/graph.js";
import type { Fields } from "../core/rows.js";
import { candidateUrls } from "../graph/lookup.js";
import { StoredPages, type Version, versionOf } from "../model/content.js";
import { modelOf } from "../model/index.js";

/** A page or a document of a crawl file, without the site's template. It stays valid after the site is closed. */
export interface StoredPage {
  /** The URL of the page itself, which differs from the given one after a redirect or for a copy. */
  readonly url: string;
  readonly title: string | undefined;
  /** The value of each field of `extract`, which is null if its selector matches nothing. */
  readonly fields: Fields;
  /** How the last refresh found the content. Every page of a crawl that was never refreshed is new. */
  readonly change: PageChange;
  text(): string;
  /** Links and images are absolute. */
  markdown(): string;
  /** Returns all sections, or the one that `anchor` leads into and its subsections. An unknown anchor gives none. */
  sections(anchor?: string): Section[];
}

/** Finds the stored page that a user's text refers to. */
export class PageLookup {
  readonly #graph: Graph;
  readonly #stored: StoredPages;
  readonly #kept: Map<string, Version>;

  constructor(graph: Graph, selector?: string, stored = new StoredPages(graph, selector)) {
    this.#graph = graph;
    this.#stored = stored;
    this.#kept = new Map(graph.kept().flatMap((page) => (page.content ? [[page.url, page]] : [])));
  }

  /** `text` is a URL or a path. Its anchor is ignored, also where that is the `?id=` of a route. */
  page(text: string): StoredPage | undefined {
    const version = this.#find(text) ?? this.#find(text.replace(/(#[/!].*)[?&]id=[^&]*$/, "$1"));
    if (!version) return undefined;
    const { title, fields = "{}", change = "new" } = version.facts;
    const content = this.#stored.contentOf(version);
    let sections: PageSections | undefined;
    return {
      url: version.url,
      title,
      fields: JSON.parse(fields),
      change: change as PageChange,
      text: () => content.text(),
      markdown: () => content.markdown(),
      sections(anchor) {
        sections ??= new PageSections(content);
        return anchor === undefined ? [...sections.all] : sections.at(anchor.replace(/^#/, ""));
      },
    };
  }

  #find(text: string): Version | undefined {
    const graph = this.#graph;
    for (const url of candidateUrls(graph, text)) {
      const found = graph.find(url);
      const node = found < 0 ? found : modelOf(graph).pages.destination(found);
      const kept = this.#kept.get(url) ?? (node < 0 ? undefined : this.#kept.get(graph.url(node)));
      if (kept) return kept;
      if (node >= 0 && hasContent(graph, node)) return versionOf(graph, node);
    }
    return undefined;
  }
}
