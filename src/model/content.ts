// What the pages of a site say. It needs the parser for content, so it is loaded on demand, unlike the rest of the model.

import { RENDERED_DISPLAY } from "../content/hints.js";
import { documentContent, type HtmlPage, type MainContent, SiteContent } from "../content/index.js";
import { inflateContent } from "../content/stored-html.js";
import type { FactName, PageFacts } from "../core/facts.js";
import { type Graph, hasContent, type KeptPage } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { originOf } from "../core/origin.js";
import { relativeTo } from "../url/address.js";
import { decodeBytes } from "../util/decode.js";
import { contentNodes } from "./documents.js";

const FACTS: readonly FactName[] = ["title", "fields", "rows", "encoding", "digest", "change", "document"];

/** One version of a page. `content` gives its stored HTML, if there is any. */
export interface Version {
  readonly url: string;
  readonly facts: PageFacts;
  readonly content?: () => Uint8Array;
}

export function versionOf(graph: Graph, node: number): Version {
  const content = hasContent(graph, node) ? () => graph.content(node) : undefined;
  return { url: graph.url(node), facts: graph.facts(node, FACTS), content };
}

/** Returns the pages as they were before the last refresh. The file holds a body twice only if it has changed. */
export function earlierVersions(graph: Graph): Version[] {
  return graph.earlier().flatMap((page) => {
    if (page.content) return page;
    const node = graph.find(page.url);
    return node >= 0 && hasContent(graph, node) ? { ...page, content: () => graph.content(node) } : [];
  });
}

export const htmlOf = ({ url, facts, content }: Version): HtmlPage => ({
  url,
  html: content ? decodeBytes(inflateContent(content(), url), facts.document ? undefined : facts.encoding) : "",
});

/**
 * The pages of a crawl whose HTML is stored, numbered from 0: its own in the order of the records, and then those that
 * it kept from before a refresh that could not read them.
 */
export class StoredPages {
  readonly length: number;
  readonly #graph: Graph;
  readonly #nodes: Int32Array;
  readonly #kept: readonly KeptPage[];
  readonly #site: SiteContent;
  /** The number of each page that is HTML. Documents have no part in the template. */
  readonly #htmlPages: number[];
  readonly #sources = new Map<string, string>();

  /** Without `selector`, that of the crawl applies. `versions` take the place of the crawl's pages. */
  constructor(graph: Graph, selector = graph.info.options.contentSelector as string | undefined, versions?: Version[]) {
    this.#graph = graph;
    this.#nodes = versions ? new Int32Array() : contentNodes(graph);
    this.#kept = versions ?? graph.kept().filter(({ content }) => content);
    this.length = this.#nodes.length + this.#kept.length;
    const pages = this.select().filter((page) =>
      page < this.#nodes.length ? isHtml(graph.type(this.#nodes[page])) : !this.version(page).facts.document,
    );
    this.#htmlPages = pages;
    const html = (at: number): string => htmlOf(this.version(pages[at])).html;
    this.#site = new SiteContent({ length: pages.length, url: (at) => this.url(pages[at]), html }, selector);
  }

  /** Returns the numbers of all pages, or of those that the last refresh found to be new or changed. */
  select(onlyChanged = false): number[] {
    const all = Array.from({ length: this.length }, (_, page) => page);
    return onlyChanged ? all.filter((page) => this.version(page).facts.change !== "unchanged") : all;
  }

  url(page: number): string {
    return page < this.#nodes.length ? this.#graph.url(this.#nodes[page]) : this.#kept[page - this.#nodes.length].url;
  }

  version(page: number): Version {
    return page < this.#nodes.length
      ? versionOf(this.#graph, this.#nodes[page])
      : this.#kept[page - this.#nodes.length];
  }

  /** Names all that a page's content is made from: its own body, and those that its template is learnt from. */
  sourceOf(page: number): string {
    const bodyOf = ({ facts }: Version): string => `${facts.digest} ${facts.encoding}`;
    const host = originOf(this.url(page));
    const template =
      this.#sources.get(host) ??
      this.#site
        .sampleOf(host)
        .map((at) => bodyOf(this.version(this.#htmlPages[at])))
        .join();
    this.#sources.set(host, template);
    return `${bodyOf(this.version(page))},${template}`;
  }

  /** Parses a page, and removes this site's template from it. The page need not be one of these. */
  contentOf(version: Version): MainContent {
    return version.facts.document ? documentContent(htmlOf(version)) : this.#site.of(htmlOf(version));
  }

  /** Whether a page's content is still the same. Both versions lose this site's template, so a new footer is no change. */
  isUnchanged(then: Version, now: Version): boolean {
    if (then.facts.digest === now.facts.digest && then.facts.encoding === now.facts.encoding) return true;
    if (!then.content || !now.content) return false;
    // A page that was rendered by an earlier release does not say what its style sheets hide.
    const isMarked = htmlOf(then).html.includes(RENDERED_DISPLAY);
    const [before, after] = [then, now].map((version) => {
      const { html } = htmlOf(version);
      const page = { url: then.url, html: isMarked ? html : html.replaceAll(` ${RENDERED_DISPLAY}="`, ' data-x="') };
      const content = version.facts.document ? documentContent(page) : this.#site.of(page);
      // The two versions may be on different hosts, as staging and production are.
      const markdown = content.markdown((url) => relativeTo(originOf(now.url), relativeTo(originOf(then.url), url)));
      // A generator may give the time of its build as the date of each page.
      return JSON.stringify({ ...content.metadata(), published: undefined, modified: undefined }) + markdown;
    });
    return before === after;
  }
}
