import type { MainContent } from "../../content/index.js";
import type { PageChange } from "../../core/facts.js";
import type { Fields } from "../../core/rows.js";
import type { StoredPages } from "../../model/content.js";

/** A stored page without its template. The text and the Markdown are made on each call. */
export interface Document extends MainContent {
  /** Its number among the stored pages. */
  readonly page: number;
  readonly url: string;
  /** It is "" for a page without a title. */
  readonly title: string;
  readonly fields: Fields;
  /** Every page of a crawl that was never refreshed is new. */
  readonly change: PageChange;
}

/** Parses one page at a time. */
export function* documents(stored: StoredPages, pages: Iterable<number>): Generator<Document> {
  for (const page of pages) {
    const version = stored.version(page);
    const { title = "", fields = "{}", change = "new" } = version.facts;
    const { url } = version;
    yield { page, url, title, fields: JSON.parse(fields), change: change as PageChange, ...stored.contentOf(version) };
  }
}
