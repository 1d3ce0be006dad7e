import type { CrawlInfo } from "../core/graph.js";
import type { LinkTree } from "../core/link-tree.js";
import { PageTable } from "../core/page-table.js";
import { TreeGraph } from "../core/tree-graph.js";
import { assertResumable } from "../options/stored.js";
import { createWalk } from "../options/walk.js";
import { runToEnd } from "../util/collections.js";
import { IntList } from "../util/int-list.js";
import { kindOfFile } from "./file.js";
import { CrawlReader } from "./reader.js";
import { CrawlWriter } from "./writer.js";

/** The memory for URL text. It holds all of a small site, and all of a large one whose URLs have long common prefixes. */
const TEXT_BYTES = 4 * 1024 * 1024;
const TEXT_BYTES_PER_URL = 36;

/** A graph, and the connection through which it reads facts and whatever else is not in memory. */
export interface OpenGraph {
  readonly graph: TreeGraph;
  /** Only a crawl in a temporary file has this. */
  readonly copyTo?: (file: string) => void;
  close(): void;
}

/** A crawl's page table, together with its current connection to the file, which holds what does not fit in memory. */
export class CrawlStore {
  readonly pages: PageTable;
  #connection: CrawlReader | CrawlWriter | undefined;

  /** A `lean` store leaves nearly all URL text in the file. */
  constructor(lean = false) {
    this.pages = new PageTable({
      urls: {
        read: (id) => this.#reader.url(id),
        allowedBytes: (urls) => TEXT_BYTES + (lean ? 0 : TEXT_BYTES_PER_URL * urls),
      },
      readLinks: (first, last, take) => this.#connected.readLinks(first, last, take),
    });
  }

  /**
   * Loads the crawl in a file, if there is one, in order to resume it as `wanted`. The whole file is read before
   * anything is written, so a file that is refused stays as it was.
   */
  static load(path: string, wanted: CrawlInfo): CrawlStore {
    const store = new CrawlStore();
    if (kindOfFile(path) === "none") return store;
    const reader = store.connectReader(path);
    try {
      assertResumable(path, reader.info(), wanted);
      reader.verify();
      reader.loadPages(store.pages);
      reader.loadFingerprints(store.pages);
    } finally {
      store.close();
    }
    return store;
  }

  /**
   * Opens the graph in a file. An unfinished crawl is walked as far as its records go, and the rest is `pending`.
   * An `exclusive` graph keeps writers out until it is closed, which saves a lock for each query. A `lean` one
   * leaves the text of its URLs, and the index that finds them, on the disk.
   */
  static async openGraph(path: string, { exclusive = false, lean = false } = {}): Promise<OpenGraph> {
    const store = new CrawlStore(lean);
    const reader = store.connectReader(path);
    try {
      reader.verify();
      const info = reader.info();
      reader.loadPages(store.pages);
      const tree = info.finished ? reader.tree(store.pages) : await walkOffline(reader, info, store.pages);
      if (lean) store.pages.urls.freeze(reader.indexUrls());
      if (!exclusive) reader.release();
      return store.graph(info, tree);
    } catch (error) {
      store.close();
      throw error;
    }
  }

  connectReader(path: string): CrawlReader {
    this.#connection = CrawlReader.open(path);
    return this.#connection;
  }

  /** The caller holds the lock. The path "" means a temporary file. */
  connectWriter(path: string, info: CrawlInfo): CrawlWriter {
    this.#connection = new CrawlWriter(path, info, this.pages);
    return this.#connection;
  }

  graph(info: CrawlInfo, tree: LinkTree): OpenGraph {
    return {
      graph: new TreeGraph(info, tree, this.pages, () => this.#reader),
      close: () => this.close(),
    };
  }

  /** Closes the connection. The pages stay in memory, so the store can be connected again. */
  close(): void {
    this.#connection?.close();
  }

  /** Facts and content aside, it only sees what has been committed. */
  get #reader(): CrawlReader {
    const connection = this.#connected;
    return connection instanceof CrawlWriter ? connection.reader : connection;
  }

  get #connected(): CrawlReader | CrawlWriter {
    if (!this.#connection) throw new Error("The crawl file is not open.");
    return this.#connection;
  }
}

/** Opens a file for one read. Returns undefined if there is no crawl at `path` yet. */
export function withReader<Result>(path: string, read: (reader: CrawlReader) => Result): Result | undefined {
  if (kindOfFile(path) === "none") return undefined;
  const reader = CrawlReader.open(path);
  try {
    return read(reader);
  } finally {
    reader.close();
  }
}

export const storedInfo = (path: string): CrawlInfo | undefined => withReader(path, (reader) => reader.info());

async function walkOffline(reader: CrawlReader, info: CrawlInfo, pages: PageTable): Promise<LinkTree> {
  reader.loadFingerprints(pages);
  const walk = await createWalk(info, pages);
  const { sitemap, folders, startSitemaps } = info.options;
  walk.listed = (sitemap || folders || startSitemaps ? reader.listed() : undefined) ?? new IntList();
  runToEnd(walk.steps());
  return walk.tree;
}
