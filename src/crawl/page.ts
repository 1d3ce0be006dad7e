import type { Section } from "../content/sections.js";
import type { PageMetadata } from "../content/types.js";
import type { PageChange } from "../core/facts.js";
import type { Fields, ItemRow } from "../core/rows.js";

/** A page as `pages()` and `onPage` deliver it. It stays valid after the crawl has moved on. */
export interface Page {
  readonly url: string;
  /** A page that a refresh confirmed with a 304 has its earlier status. */
  readonly status: number;
  /** The media type, without parameters. */
  readonly type: string | undefined;
  /** The response headers but `Set-Cookie`, with names in lower case. Repeated ones are joined by commas. */
  readonly headers: Readonly<Record<string, string>>;
  /** The decompressed body. With `render`, it is the live DOM of a page that has scripts. */
  readonly body: Uint8Array;
  /** The page was cut off at `maxBody`, or has more links than are kept. */
  readonly truncated: boolean;
  readonly title: string | undefined;
  /** The description, language, author and dates that an HTML page gives in its meta tags and JSON-LD. */
  readonly metadata: PageMetadata;
  /** The distinct targets of its links, in document order. */
  readonly links: string[];
  /** The value of each field of `extract`, which is null if its selector matches nothing. */
  readonly fields: Fields;
  /** A row for each match of `each` on this page. Unlike `site.rows()`, it has those that other pages repeat. */
  readonly rows: ItemRow[];
  /** With `refresh`, how the content compares with that of the earlier crawl. */
  readonly change: PageChange | undefined;
  /** Returns the body as text, in the encoding that a browser would use. */
  html(): string;
  /** Returns the main content of an HTML page or a kept document as plain text. It is judged from this page alone. */
  text(): string;
  /** Returns the same content as Markdown, with absolute links. */
  markdown(): string;
  /** Returns the same content, split at its headings and at the terms that it defines. */
  sections(): Section[];
}
