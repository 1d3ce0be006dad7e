import type { Graph } from "../core/graph.js";
import { checksumOf, occurrenceAt, occurrenceCount, type Wording, wordingAt } from "../core/page-detail.js";
import { PageFile, type Rescanned } from "../extract/rescan.js";
import { wordingOf } from "../model/nodes.js";
import type { Link } from "./page.js";
import { PageFiles } from "./page-files.js";

type WordingLookup = (occurrence: number, place?: Link) => Wording | undefined;

/** For more links than this, a scan of the whole file is quicker than one of each element. */
const MAX_ELEMENTS_SCANNED = 8;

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

  /**
   * `occurrence` counts the page's links from 0. Its `place` may save a scan of the whole file. A crawl file of an
   * earlier release holds no wording.
   */
  of(page: number, occurrence: number, place?: Link): Wording | undefined {
    if (this.#pinned.size > 0 && this.#pinned.has(`${page} ${occurrence}`))
      return this.#pinned.get(`${page} ${occurrence}`);
    if (this.#last?.page !== page) {
      const checksum = this.#files.linksChecksum(page);
      this.#last = { page, lookUp: checksum === 0 ? this.#lookUpInDetail(page) : this.#lookUpInFile(page, checksum) };
    }
    return this.#last.lookUp(occurrence, place);
  }

  /** Remembers the wording of a link, so that its page need not be read again. */
  pin(page: number, link: Link): void {
    this.#pinned.set(`${page} ${link.occurrence}`, this.of(page, link.occurrence, link));
  }

  #lookUpInDetail(page: number): WordingLookup {
    const detail = wordingOf(this.#graph, page);
    return (occurrence) => wordingAt(detail, occurrence);
  }

  /** The file may have changed since the crawl, so a link only counts if it has the same position and target. */
  #lookUpInFile(page: number, checksum: number): WordingLookup {
    const graph = this.#graph;
    const file = PageFile.read(
      this.#files.pathOf(page) as string,
      graph.url(page),
      graph.type(page),
      graph.info.options,
    );
    let elements = 0;
    let whole: { now: Rescanned | undefined; targets: Int32Array } | undefined;
    function inElement({ line, column, target, fragment }: Link): Wording | undefined {
      const now = file?.scanElement(line, column);
      if (!now || occurrenceCount(now.detail) !== 1) return undefined;
      const found = occurrenceAt(now.detail, 0);
      const isSame = (found.link < 0 ? graph.url(page) : now.linkAt(found.link)) === graph.url(target);
      return isSame && (fragment === undefined || fragment === found.fragment) ? wordingAt(now.detail, 0) : undefined;
    }
    return (occurrence, place) => {
      const quick = place && !whole && elements++ < MAX_ELEMENTS_SCANNED ? inElement(place) : undefined;
      if (quick) return quick;
      if (!whole) {
        const now = file?.scan();
        whole = { now: now && checksumOf(now.detail) === checksum ? now : undefined, targets: graph.links(page) };
      }
      const { now, targets } = whole;
      if (!now) return undefined;
      const { link } = occurrenceAt(now.detail, occurrence);
      const isSame = link < 0 || (link < targets.length && now.linkAt(link) === graph.url(targets[link]));
      return isSame ? wordingAt(now.detail, occurrence) : undefined;
    };
  }
}
