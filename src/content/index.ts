// A page's content is found in four stages, each in a folder: assemble, recognise, select and write.

import { originOf } from "../core/origin.js";
import { type AssembledPage, assemble } from "./assemble/index.js";
import { metadataOf } from "./metadata.js";
import { parseContent, parseHtml } from "./parse/index.js";
import { recognise } from "./recognise/index.js";
import { notesMissingFrom } from "./select/notes.js";
import { singlePageContent } from "./select/page.js";
import { learnTemplate, type Template, TemplateRemover } from "./select/template/index.js";
import { keepVisible, removeHidden } from "./select/visible.js";
import { selectOutermost } from "./selector.js";
import { Trait } from "./tags.js";
import { Element } from "./tree.js";
import type { HtmlPage, LinkMapper, MainContent, PageList } from "./types.js";
import { baseUrl } from "./urls.js";
import { toMarkdown } from "./write/markdown/index.js";
import { toText } from "./write/text.js";

export type { HtmlPage, LinkMapper, MainContent, PageList, PageMetadata, WrittenHeading } from "./types.js";

function contentOf(parts: Element[], page: AssembledPage, url: string): MainContent {
  // The wrapper makes the writers treat each part itself as a block, which matters if it is a table or a `<pre>`.
  const root = new Element("body");
  root.children = parts;
  const outlined = (mapLink?: LinkMapper) => toMarkdown(root, baseUrl(url, page.baseHref), mapLink);
  return {
    root,
    part: (part) => contentOf([part], page, url),
    metadata: () => metadataOf(page),
    text: () => toText(root),
    markdown: (mapLink) => outlined(mapLink).markdown,
    outlined,
  };
}

function selectedContent({ url, html }: HtmlPage, selector: string | undefined): MainContent | undefined {
  if (selector === undefined) return undefined;
  const page = assemble(parseHtml(html), html);
  const matches = selectOutermost(page.root, selector);
  if (matches.length === 0) return undefined;
  recognise(page, url);
  const parts = matches.filter((part) => !part.is(Trait.unrendered) || part.name === "noscript");
  for (const part of parts) removeHidden(part);
  return contentOf(
    parts.flatMap((part) => [part, new Element("div")]),
    page,
    url,
  );
}

function prepare({ url, html }: HtmlPage): { page: AssembledPage; notes: Element[] } {
  const page = assemble(parseContent(html), html);
  const notes = recognise(page, url);
  keepVisible(page.root);
  return { page, notes };
}

function contentByRule(source: HtmlPage, rule: (root: Element, page: AssembledPage) => Element[]): MainContent {
  const { page, notes } = prepare(source);
  const parts = rule(page.root, page);
  return contentOf([...parts, ...notesMissingFrom(parts, notes)], page, source.url);
}

/** Returns what the selector matches. Without a selector or a match, it applies the single-page rule. */
export function mainContent(page: HtmlPage, selector?: string): MainContent {
  return selectedContent(page, selector) ?? contentByRule(page, singlePageContent);
}

/** All the HTML that was made of a PDF, a Markdown file or plain text is content. */
export const documentContent = (page: HtmlPage): MainContent => contentByRule(page, (root) => [root]);

/** Returns what the selector matches, or else the page without its site's template, which is only asked for then. */
export function siteContent(
  page: HtmlPage,
  selector: string | undefined,
  templateOf: () => Template | undefined,
): MainContent {
  const selected = selectedContent(page, selector);
  if (selected) return selected;
  const template = templateOf();
  return contentByRule(
    page,
    (root, assembled) =>
      (template && new TemplateRemover(template).contentOf(root)) ?? singlePageContent(root, assembled),
  );
}

/** A host with fewer pages than this has no template to speak of. */
const MIN_RELATIVES = 4;
const SAMPLE_SIZE = 40;
/** A page this long is left out of a sample. It costs more than the rest together, and its template is the same. */
const MAX_SAMPLED_LENGTH = 1_000_000;
/** The trees of this much HTML take about 50 MB. */
const MAX_HELD_LENGTH = 4_000_000;

/** Learns the template of each host from a sample of its pages, when it is first needed. */
export class SiteTemplates {
  readonly #pages: PageList;
  readonly #templates = new Map<string, Template | undefined>();
  #pagesByHost: Map<string, number[]> | undefined;

  constructor(pages: PageList) {
    this.#pages = pages;
  }

  /** The pages from which a host's template is learnt. They are spread evenly over the walk, which starts with indexes. */
  sampleOf(host: string): number[] {
    this.#pagesByHost ??= groupByHost(this.#pages);
    const all = this.#pagesByHost.get(host) ?? [];
    const length = Math.min(SAMPLE_SIZE, all.length);
    return Array.from({ length }, (_, at) => all[Math.floor((at * all.length) / length)]);
  }

  of(host: string): Template | undefined {
    if (!this.#templates.has(host)) {
      const relatives = this.sampleOf(host);
      this.#templates.set(host, relatives.length < MIN_RELATIVES ? undefined : learnTemplate(this.#sampler(relatives)));
    }
    return this.#templates.get(host);
  }

  /** The sample is read twice. As many of its trees as fit are held in between, and the others are parsed again. */
  #sampler(relatives: number[]): () => Iterable<Element> {
    const [pages, held] = [this.#pages, new Map<number, Element>()];
    let room = MAX_HELD_LENGTH;
    return function* () {
      for (const page of relatives) {
        const html = held.has(page) ? "" : pages.html(page);
        if (html.length > MAX_SAMPLED_LENGTH) continue;
        const root = held.get(page) ?? prepare({ url: pages.url(page), html }).page.root;
        room -= html.length;
        if (room > 0) held.set(page, root);
        yield root;
      }
    };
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
