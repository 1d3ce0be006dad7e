/** A page that `site.search()` found. */
export interface SearchResult {
  url: string;
  /** It is "" for a page without a title. */
  title: string;
  /** The heading of the section that matches best. It is "" before the page's first heading. */
  heading: string;
  /** The fragment that leads to that section, without `#`, or null if the page has none for it. */
  anchor: string | null;
  /** About 200 characters of that section, around the best match. It is plain text. */
  snippet: string;
}

/** The options of `site.search()`. */
export interface SearchOptions {
  /** The maximum number of results (default 10). 0 means no limit. */
  limit?: number;
  /** The number of threads that build the index. By default it depends on the cores and the workload. */
  threads?: number;
  /** Aborts the building of the index. */
  signal?: AbortSignal;
}
