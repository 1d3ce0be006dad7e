import type { Element } from "./tree.js";

export interface HtmlPage {
  readonly url: string;
  readonly html: string;
}

/** The HTML pages of a crawl, in the walk's order. It may hold millions of pages and many hosts. */
export interface PageList {
  readonly length: number;
  url(index: number): string;
  /** This reads and inflates the page, so it is called for a sample only. */
  html(index: number): string;
}

/** Rewrites the target of a link or an image. It receives the absolute URL without the fragment, which is added to its result. */
export interface LinkMapper {
  (url: string, hasFragment: boolean): string;
  /** Returns the whole target for an absolute URL with a `#/route`, if that route is a page of its own. */
  route?(url: string): string | undefined;
}

/** What a page says about itself in meta tags and JSON-LD. Dates are as the page writes them. */
export interface PageMetadata {
  readonly description?: string;
  readonly language?: string;
  readonly author?: string;
  readonly published?: string;
  readonly modified?: string;
}

export interface WrittenHeading {
  /** The text as a reader of the Markdown sees it. */
  readonly title: string;
  /** The ids of the page for which this is the nearest heading above. */
  readonly ids: string[];
}

export interface Outlined {
  readonly markdown: string;
  readonly headings: readonly WrittenHeading[];
}

export interface MainContent {
  readonly root: Element;
  /** Returns a part of `root`, or a copy of one, as content of its own. */
  part(element: Element): MainContent;
  metadata(): PageMetadata;
  /** Plain text, with line breaks between blocks. */
  text(): string;
  /** CommonMark with GFM tables. Links and images are absolute. */
  markdown(mapLink?: LinkMapper): string;
  /** The same Markdown, with its headings. */
  outlined(mapLink?: LinkMapper): Outlined;
}
