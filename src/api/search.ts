import { SitetrieError } from "../core/errors.js";
import { type CrawlInfo, mountsOf } from "../core/graph.js";
import { assertContent } from "../format/selection.js";
import { parseOptions } from "../options/parse.js";
import { OPTIONS } from "../options/table.js";
import type { IndexOptions, SearchIndex } from "../search/index.js";
import type { SearchOptions, SearchResult } from "../search/types.js";
import { CrawlStore, type OpenGraph } from "../store/crawl-store.js";
import { realPath, stampOf } from "../store/file.js";
import { CrawlReader } from "../store/reader.js";
import { folderNames, showHosts } from "../url/display.js";

/** Searches one crawl. The index and its code are loaded by the first search. */
export class Searcher {
  readonly #options: IndexOptions;
  #index: SearchIndex | undefined;

  constructor(options: IndexOptions) {
    this.#options = options;
  }

  async search(text: string, { limit, threads, signal }: SearchOptions): Promise<SearchResult[]> {
    if (typeof text !== "string" || text.trim() === "") {
      throw new SitetrieError("BAD_OPTION", "There is no text to search for. Give one or more words.");
    }
    const parsed = parseOptions({ limit, threads });
    assertContent(this.#options, "A search");
    const { SearchIndex } = await import("../search/index.js");
    this.#index ??= new SearchIndex({ ...this.#options, threads: parsed.threads ?? this.#options.threads });
    return (await this.#index.search(text, parsed.limit ?? OPTIONS.limit.default, signal)).map(({ result }) => result);
  }

  close(): void {
    this.#index?.close();
  }
}

/** Opens a crawl file only to search it. Its graph is verified and loaded only if the index is not current. */
export function openForSearch(file: string) {
  const [stamp, reader] = [stampOf(file), CrawlReader.open(file)];
  let info: CrawlInfo;
  try {
    info = reader.info();
  } finally {
    reader.close();
  }
  let opened: OpenGraph | undefined;
  async function graph() {
    opened ??= await CrawlStore.openGraph(file);
    return opened.graph;
  }
  const searcher = new Searcher({ info, graph, path: realPath(file), stamp });
  return {
    isFinished: info.finished,
    search: searcher.search.bind(searcher),
    displayUrl: (url: string): string => showHosts(folderNames(mountsOf(info)), url),
    close(): void {
      searcher.close();
      opened?.close();
    },
  };
}
