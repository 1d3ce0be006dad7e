import type { PageChange } from "../core/facts.js";
import type { Fields } from "../core/rows.js";
import { decodeBytes } from "../util/decode.js";
import { documentContent, siteContent } from "./index.js";
import type { Template } from "./select/template/index.js";
import { inflateContent, inflatedSize } from "./stored-html.js";
import type { MainContent } from "./types.js";

/** A stored page, with all that its content is made from. It is plain data, so any thread can read it. */
export interface PageSource {
  readonly url: string;
  /** It is "" for a page without a title. */
  readonly title: string;
  readonly fields: Fields;
  /** Every page of a crawl that was never refreshed is new. */
  readonly change: PageChange;
  /** The stored HTML. */
  readonly content: Uint8Array | undefined;
  readonly encoding: string | undefined;
  readonly isDocument: boolean;
  readonly selector: string | undefined;
  readonly template: Template | undefined;
}

export const sizeOf = ({ content }: PageSource): number => (content ? inflatedSize(content) : 0);

export const htmlOf = ({ url, content, encoding }: Pick<PageSource, "url" | "content" | "encoding">): string =>
  content ? decodeBytes(inflateContent(content, url), encoding) : "";

/** Parses a page, and removes its site's template from it. */
export function contentOf(source: PageSource, html = htmlOf(source)): MainContent {
  const page = { url: source.url, html };
  return source.isDocument ? documentContent(page) : siteContent(page, source.selector, () => source.template);
}
