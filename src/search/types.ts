/** A page that `site.search()` found. */
export interface SearchResult {
  url: string;
  /** It is "" for a page without a title. */
  title: string;
  /** About 200 characters of the page's content, around the best match. It is plain text. */
  snippet: string;
}

/** The options of `site.search()`. */
export interface SearchOptions {
  /** The maximum number of results (default 10). 0 means no limit. */
  limit?: number;
  /** Aborts the building of the index. */
  signal?: AbortSignal;
}
