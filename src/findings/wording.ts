import type { Graph } from "../core/graph.js";
import { checksumOf, occurrenceAt, type Wording, wordingAt } from "../core/page-detail.js";
import { rescanFile } from "../extract/rescan.js";
import { detailOf } from "../model/nodes.js";
import { PageFiles } from "./page-files.js";

type WordingLookup = (occurrence: number) => Wording | undefined;

/** Looks up how the links of a page are written. It keeps the last page, because a page's findings are consecutive. */
export class WordingReader {
  readonly #graph: Graph;
  readonly #files: PageFiles;
  readonly #pinned = new Map<string, Wording | undefined>();
  #last: { page: number; lookUp: WordingLookup } | undefined;

  constructor(graph: Graph, files = new PageFiles(graph)) {
    this.#graph = graph;
    this.#files = files;
  }

  /** `occurrence` counts the page's links from 0. A crawl file of an earlier release holds no wording. */
  of(page: number, occurrence: number): Wording | undefined {
    if (this.#pinned.size > 0 && this.#pinned.has(`${page} ${occurrence}`))
      return this.#pinned.get(`${page} ${occurrence}`);
    if (this.#last?.page !== page) {
      const checksum = this.#files.linksChecksum(page);
      this.#last = { page, lookUp: checksum === 0 ? this.#lookUpInDetail(page) : this.#lookUpInFile(page, checksum) };
    }
    return this.#last.lookUp(occurrence);
  }

  /** Remembers the wording of a link whose file is about to change. */
  pin(page: number, occurrence: number): void {
    this.#pinned.set(`${page} ${occurrence}`, this.of(page, occurrence));
  }

  #lookUpInDetail(page: number): WordingLookup {
    const detail = detailOf(this.#graph, page);
    return (occurrence) => wordingAt(detail, occurrence);
  }

  /** The file may have changed since the crawl, so a link only counts if it has the same position and target. */
  #lookUpInFile(page: number, checksum: number): WordingLookup {
    const graph = this.#graph;
    const now = rescanFile(this.#files.pathOf(page) as string, graph.url(page), graph.type(page), graph.info.options);
    if (!now || checksumOf(now.detail) !== checksum) return () => undefined;
    const targets = graph.links(page);
    return (occurrence) => {
      const { link } = occurrenceAt(now.detail, occurrence);
      const isSame = link < 0 || (link < targets.length && now.linkAt(link) === graph.url(targets[link]));
      return isSame ? wordingAt(now.detail, occurrence) : undefined;
    };
  }
}
