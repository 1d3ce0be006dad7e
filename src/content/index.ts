import { originOf } from "../core/origin.js";
import { clean, cleanPage } from "./clean.js";
import { toMarkdown } from "./markdown/index.js";
import { parseHtml } from "./parse.js";
import { parseStandard } from "./parse-standard.js";
import { assertSelector, selectOutermost } from "./select.js";
import { singlePageContent } from "./single-page/index.js";
import { labelTabPanels } from "./tabs.js";
import { headingLevel, UNRENDERED } from "./tags.js";
import { Template } from "./template/index.js";
import { toText } from "./text.js";
import { type Document, Element, findOutermost } from "./tree.js";
import type { HtmlPage, MainContent, PageList } from "./types.js";
import { baseUrl } from "./urls.js";

export type { HtmlPage, LinkMapper, MainContent, PageList } from "./types.js";

const isHeadingOrTerm = ({ name }: Element): boolean => name === "dt" || headingLevel(name) > 0;

function contentOf(element: Element, base: string): MainContent {
  // The wrapper makes the writers treat the element itself as a block, which matters if it is a table or a `<pre>`.
  const root = new Element("body");
  root.children = [element];
  return {
    root,
    part: (part) => contentOf(part, base),
    text: () => toText(root),
    headings: () => findOutermost(root, isHeadingOrTerm).map(toText).join("\n"),
    markdown: (mapLink) => toMarkdown(root, base, mapLink),
  };
}

function selectedContent(page: HtmlPage, selector: string | undefined): MainContent | undefined {
  if (selector === undefined) return undefined;
  const { root, baseHref } = parseStandard(page.html);
  const matches = selectOutermost(root, selector);
  if (matches.length === 0) return undefined;
  labelTabPanels(root);
  const all = new Element("div");
  for (const match of matches) {
    if (UNRENDERED.has(match.name) && match.name !== "noscript") continue;
    clean(match);
    all.children.push(match, new Element("div"));
  }
  return contentOf(all, baseUrl(page.url, baseHref));
}

function parseAndClean(html: string): Document {
  const document = parseHtml(html);
  labelTabPanels(document.root);
  cleanPage(document.root);
  return document;
}

function contentByRule(page: HtmlPage, rule: (root: Element) => Element): MainContent {
  const { root, baseHref } = parseAndClean(page.html);
  return contentOf(rule(root), baseUrl(page.url, baseHref));
}

/** Returns what the selector matches. Without a selector or a match, it applies the single-page rule. */
export function mainContent(page: HtmlPage, selector?: string): MainContent {
  return selectedContent(page, selector) ?? contentByRule(page, singlePageContent);
}

/** All the HTML that was made of a PDF, a Markdown file or plain text is content. */
export const documentContent = (page: HtmlPage): MainContent => contentByRule(page, (root) => root);

/** A host with fewer pages than this has no template to speak of. */
const MIN_RELATIVES = 4;
const SAMPLE_SIZE = 40;
/** A page this long is left out of a sample. It costs more than the rest together, and its template is the same. */
const MAX_SAMPLED_LENGTH = 1_000_000;

/** Finds the content of pages by removing the template of their host, which it learns from a sample when first needed. */
export class SiteContent {
  readonly #pages: PageList;
  readonly #selector: string | undefined;
  readonly #templates = new Map<string, Template>();
  #pagesByHost: Map<string, number[]> | undefined;

  constructor(pages: PageList, selector?: string) {
    if (selector !== undefined) assertSelector("--content-selector", selector);
    this.#pages = pages;
    this.#selector = selector;
  }

  /** The page need not be in the list. */
  of(page: HtmlPage): MainContent {
    return (
      selectedContent(page, this.#selector) ??
      contentByRule(page, (root) => this.#templateOf(originOf(page.url))?.contentOf(root) ?? singlePageContent(root))
    );
  }

  /** The pages from which a host's template is learnt. They are spread evenly over the walk, which starts with indexes. */
  sampleOf(host: string): number[] {
    this.#pagesByHost ??= groupByHost(this.#pages);
    const all = this.#pagesByHost.get(host) ?? [];
    const length = Math.min(SAMPLE_SIZE, all.length);
    return Array.from({ length }, (_, at) => all[Math.floor((at * all.length) / length)]);
  }

  #templateOf(host: string): Template | undefined {
    const relatives = this.sampleOf(host);
    if (relatives.length < MIN_RELATIVES) return undefined;
    const template = this.#templates.get(host) ?? new Template(() => this.#sample(relatives));
    this.#templates.set(host, template);
    return template;
  }

  *#sample(relatives: number[]): Generator<Element> {
    for (const page of relatives) {
      const html = this.#pages.html(page);
      if (html.length <= MAX_SAMPLED_LENGTH) yield parseAndClean(html).root;
    }
  }
}

function groupByHost(pages: PageList): Map<string, number[]> {
  const groups = new Map<string, number[]>();
  for (let index = 0; index < pages.length; index++) {
    const host = originOf(pages.url(index));
    const group = groups.get(host) ?? [];
    groups.set(host, group);
    group.push(index);
  }
  return groups;
}
