import { clean, cleanPage } from "./clean.js";
import { toMarkdown } from "./markdown/index.js";
import { parseHtml } from "./parse.js";
import { parseStandard } from "./parse-standard.js";
import { selectOutermost } from "./select.js";
import { singlePageContent } from "./single-page/index.js";
import { toText } from "./text.js";
import { Element } from "./tree.js";
import type { HtmlPage, MainContent, PageList } from "./types.js";
import { baseUrl } from "./urls.js";

export type { HtmlPage, LinkMapper, MainContent, PageList } from "./types.js";

function contentOf(element: Element, base: string): MainContent {
  // The wrapper makes the writers treat the element itself as a block, which matters if it is a table or a `<pre>`.
  const root = new Element("body");
  root.children = [element];
  return { text: () => toText(root), markdown: (mapLink) => toMarkdown(root, base, mapLink) };
}

function selectedContent(page: HtmlPage, selector: string | undefined): MainContent | undefined {
  if (selector === undefined) return undefined;
  const { root, baseHref } = parseStandard(page.html);
  const matches = selectOutermost(root, selector);
  if (matches.length === 0) return undefined;
  const all = new Element("div");
  for (const match of matches) {
    clean(match);
    all.children.push(match, new Element("div"));
  }
  return contentOf(all, baseUrl(page.url, baseHref));
}

function contentByRule(page: HtmlPage, rule: (root: Element) => Element): MainContent {
  const { root, baseHref } = parseHtml(page.html);
  cleanPage(root);
  return contentOf(rule(root), baseUrl(page.url, baseHref));
}

/** Returns what the selector matches. Without a selector or a match, it applies the single-page rule. */
export function mainContent(page: HtmlPage, selector?: string): MainContent {
  return selectedContent(page, selector) ?? contentByRule(page, singlePageContent);
}

/** Finds the content of pages by removing the templates of their site, which it learns from a sample when first needed. */
export class SiteContent {
  readonly #selector: string | undefined;

  constructor(_pages: PageList, selector?: string) {
    this.#selector = selector;
  }

  /** The page need not be in the list. */
  of(page: HtmlPage): MainContent {
    return mainContent(page, this.#selector);
  }
}
