// What the pages of a site say. It needs the parser for content, so it is loaded on demand, unlike the rest of the model.

import { RENDERED_DISPLAY } from "../content/hints.js";
import { type MainContent, SiteTemplates } from "../content/index.js";
import { contentOf, htmlOf, type PageSource } from "../content/page-source.js";
import { assertSelector } from "../content/selector.js";
import type { FactName, PageChange, PageFacts } from "../core/facts.js";
import { type Graph, hasContent, type KeptPage } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { relativeTo } from "../url/address.js";
import { withGetters } from "../util/getters.js";
import { contentNodes } from "./documents.js";

const FACTS: readonly FactName[] = ["title", "encoding", "digest", "change", "document"];
/** These may be long, so they cost a query for each page. */
const WITH_FIELDS: readonly FactName[] = [...FACTS, "fields", "rows"];

/** One version of a page. `content` gives its stored HTML, if there is any. */
export interface Version {
  readonly url: string;
  readonly facts: PageFacts;
  readonly content?: () => Uint8Array;
}

export function versionOf(graph: Graph, node: number): Version {
  const content = hasContent(graph, node) ? () => graph.content(node) : undefined;
  return { url: graph.url(node), facts: graph.facts(node, graph.info.options.extract ? WITH_FIELDS : FACTS), content };
}

/** Returns the pages as they were before the last refresh. The file holds a body twice only if it has changed. */
export function earlierVersions(graph: Graph): Version[] {
  return graph.earlier().flatMap((page) => {
    if (page.content) return page;
    const node = graph.find(page.url);
    return node >= 0 && hasContent(graph, node) ? { ...page, content: () => graph.content(node) } : [];
  });
}

/**
 * The pages of a crawl whose HTML is stored, numbered from 0: its own in the order of the records, and then those that
 * it kept from before a refresh that could not read them.
 */
export class StoredPages {
  readonly length: number;
  readonly #graph: Graph;
  readonly #nodes: Int32Array;
  readonly #kept: readonly KeptPage[];
  readonly #selector: string | undefined;
  readonly #templates: SiteTemplates;
  /** The number of each page that is HTML. Documents have no part in the template, and a second page with the same body would make its text repeat. */
  readonly #htmlPages: number[];
  readonly #signatures = new Map<string, string>();

  /** Without `selector`, that of the crawl applies. `versions` take the place of the crawl's pages. */
  constructor(graph: Graph, selector = graph.info.options.contentSelector as string | undefined, versions?: Version[]) {
    if (selector !== undefined) assertSelector("--content-selector", selector);
    this.#selector = selector;
    this.#graph = graph;
    this.#nodes = versions ? new Int32Array() : contentNodes(graph);
    this.#kept = versions ?? graph.kept().filter(({ content }) => content);
    this.length = this.#nodes.length + this.#kept.length;
    const digests = new Set<string | undefined>();
    const pages = this.select().filter((page) => {
      const { document, digest } =
        page < this.#nodes.length ? graph.facts(this.#nodes[page], FACTS) : this.version(page).facts;
      return !document && (digest === undefined || digests.size < digests.add(digest).size);
    });
    this.#htmlPages = pages;
    const html = (at: number): string => htmlOf(this.sourceOf(this.version(pages[at])));
    this.#templates = new SiteTemplates({ length: pages.length, url: (at) => this.url(pages[at]), html });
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
  signatureOf(page: number): string {
    const bodyOf = ({ facts }: Version): string => `${facts.digest} ${facts.encoding}`;
    const host = originOf(this.url(page));
    const template =
      this.#signatures.get(host) ??
      this.#templates
        .sampleOf(host)
        .map((at) => bodyOf(this.version(this.#htmlPages[at])))
        .join();
    this.#signatures.set(host, template);
    return `${bodyOf(this.version(page))},${template}`;
  }

  /** Reads a page's stored HTML, and adds this site's template. The page need not be one of these. */
  sourceOf({ url, facts, content }: Version): PageSource {
    const { title = "", fields = "{}", change = "new", document, encoding } = facts;
    const source = {
      url,
      title,
      fields: JSON.parse(fields),
      change: change as PageChange,
      content: content?.(),
      encoding: document ? undefined : encoding,
      isDocument: Boolean(document),
      selector: this.#selector,
    };
    // A page that the selector matches needs no template, unless it is sent to another thread.
    return withGetters(source, { template: () => (document ? undefined : this.#templates.of(originOf(url))) });
  }

  *sources(pages: Iterable<number>): Generator<PageSource> {
    for (const page of pages) yield this.sourceOf(this.version(page));
  }

  contentOf(version: Version): MainContent {
    return contentOf(this.sourceOf(version));
  }

  /** Whether a page's content is still the same. Both versions lose this site's template, so a new footer is no change. */
  isUnchanged(then: Version, now: Version): boolean {
    if (then.facts.digest === now.facts.digest && then.facts.encoding === now.facts.encoding) return true;
    if (!then.content || !now.content) return false;
    // A page that was rendered by an earlier release does not say what its style sheets hide.
    let isMarked: boolean | undefined;
    const [before, after] = [then, now].map((version) => {
      const source = this.sourceOf({ ...version, url: then.url });
      const html = htmlOf(source);
      isMarked ??= html.includes(RENDERED_DISPLAY);
      const content = contentOf(source, isMarked ? html : html.replaceAll(` ${RENDERED_DISPLAY}="`, ' data-x="'));
      // The two versions may be on different hosts, as staging and production are.
      const markdown = content.markdown((url) => relativeTo(originOf(now.url), relativeTo(originOf(then.url), url)));
      // A generator may give the time of its build as the date of each page.
      return JSON.stringify({ ...content.metadata(), published: undefined, modified: undefined }) + markdown;
    });
    return before === after;
  }
}
