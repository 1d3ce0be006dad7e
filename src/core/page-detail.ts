/** What a link check needs to know about a page: where its links are in the source, and which anchors it has. */
export interface PageDetail {
  /**
   * Four numbers for each occurrence of a link, in document order: the index into the page's links (-1 for the page
   * itself), the line, the column, and the index into `fragments` (-1 for none).
   */
  places: number[];
  /** The fragments as the URL parser gives them, without the `#`. A redirect has that of its `Location`, if any. */
  fragments: string[];
  /** Each `id` and `a[name]`. It is null when the body is not HTML or was truncated, so no fragment can be checked. */
  anchors: string[] | null;
  /** In a folder crawl: the file that was read, relative to the folder. */
  file?: string;
  /** In a folder crawl, for a URL that failed: the URL of a file with a similar name. */
  near?: string;
  /** In a folder crawl, for a URL that failed: the cause in words. */
  note?: string;
}

export const NO_DETAIL: PageDetail = { places: [], fragments: [], anchors: null };
