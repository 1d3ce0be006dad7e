import { PageLookup } from "../api/stored-page.js";
import { type Graph, mountsOf } from "../core/graph.js";
import { assertContent } from "../format/selection.js";
import { StoredPages } from "../model/content.js";
import { SearchIndex } from "../search/index.js";
import { CrawlStore } from "../store/crawl-store.js";
import { realPath, stampOf } from "../store/file.js";
import { CrawlReader } from "../store/reader.js";
import { ignore } from "../util/errors.js";

/** A crawl file as it was when it was opened. */
export class Snapshot {
  readonly graph: Graph;
  readonly index: SearchIndex;
  #pages: StoredPages | undefined;
  #lookup: PageLookup | undefined;

  constructor(graph: Graph, index: SearchIndex) {
    this.graph = graph;
    this.index = index;
  }

  get pages(): StoredPages {
    this.#pages ??= new StoredPages(this.graph);
    return this.#pages;
  }

  get lookup(): PageLookup {
    this.#lookup ??= new PageLookup(this.graph, undefined, this.pages);
    return this.#lookup;
  }
}

interface Opened {
  readonly stamp: string | undefined;
  readonly opening: Promise<{ snapshot: Snapshot; close(): void }>;
  /** The calls that are reading it, plus one while it is the latest. */
  users: number;
}

/** One of the server's files. It is opened again whenever it has changed. */
export class ServedCrawl {
  readonly file: string;
  readonly starts: readonly string[];
  readonly hasFolder: boolean;
  /** Every folder is crawled under the same placeholder host, so each further file gets a host of its own. */
  readonly #hostEnding: string;
  #latest: Opened | undefined;

  /** Reads only the description of the crawl, and throws if it cannot be served. */
  constructor(file: string, earlier: readonly ServedCrawl[]) {
    const reader = CrawlReader.open(file);
    try {
      const info = reader.info();
      assertContent({ info }, `Serving ${file}`);
      this.starts = info.starts;
      this.hasFolder = mountsOf(info).length > 0;
    } finally {
      reader.close();
    }
    this.file = file;
    const folders = this.hasFolder ? earlier.filter(({ hasFolder }) => hasFolder).length : 0;
    this.#hostEnding = folders > 0 ? `.${folders + 1}.invalid` : ".invalid";
  }

  /** Rewrites the URLs in a text of this crawl for the client. */
  toClient(text: string): string {
    return text.replace(/(\/\/folder(?:-\d+)?)\.invalid\b/g, `$1${this.#hostEnding}`);
  }

  /** Returns undefined for a URL in the folder of another file. */
  fromClient(url: string): string | undefined {
    const [, before, ending, after] = /^((?:https?:\/\/)?folder(?:-\d+)?)((?:\.\d+)?\.invalid)\b(.*)/s.exec(url) ?? [];
    if (ending === undefined) return url;
    return ending === this.#hostEnding ? `${before}.invalid${after}` : undefined;
  }

  /** Calls `read` with the file as it is now. That snapshot stays open until `read` has finished. */
  async use<Result>(read: (snapshot: Snapshot) => Result | Promise<Result>): Promise<Result> {
    const stamp = stampOf(this.file);
    if (this.#latest?.stamp !== stamp || stamp === undefined) this.close();
    this.#latest ??= { stamp, opening: this.#open(stamp), users: 1 };
    const opened = this.#latest;
    opened.users++;
    try {
      const { snapshot } = await opened.opening.catch((error) => {
        if (this.#latest === opened) this.close();
        throw error;
      });
      return await read(snapshot);
    } finally {
      release(opened);
    }
  }

  async #open(stamp: string | undefined): Opened["opening"] {
    const path = realPath(this.file);
    const { graph, close } = await CrawlStore.openGraph(this.file);
    // A server builds in the background, beside an editor, and each further thread would take about 100 MB.
    const index = new SearchIndex({ info: graph.info, graph: () => graph, path, stamp, threads: 1 });
    return {
      snapshot: new Snapshot(graph, index),
      close() {
        index.close();
        close();
      },
    };
  }

  close(): void {
    if (this.#latest) release(this.#latest);
    this.#latest = undefined;
  }
}

function release(opened: Opened): void {
  if (--opened.users === 0) opened.opening.then(({ close }) => close()).catch(ignore);
}
