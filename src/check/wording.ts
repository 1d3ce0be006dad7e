import { join } from "node:path";
import { type Graph, mountsOf } from "../core/graph.js";
import { type PageDetail, type Wording, wordingAt } from "../core/page-detail.js";
// biome-ignore lint/style/noRestrictedImports: a folder check leaves the wording in the files until a finding needs it.
import { rescanFile } from "../extract/rescan.js";
import { mountOf } from "../url/mounts.js";
import { detailOf } from "./targets.js";

type WordingLookup = (occurrence: number) => Wording | undefined;

/** Looks up how the links of a page are written. It keeps the last page, because a page's findings are consecutive. */
export class WordingReader {
  readonly #graph: Graph;
  #last: { page: number; lookUp: WordingLookup } | undefined;

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** `occurrence` counts the page's links from 0. A crawl file of an earlier release holds no wording. */
  of(page: number, occurrence: number): Wording | undefined {
    if (this.#last?.page !== page) {
      const detail = detailOf(this.#graph, page);
      const inFile = detail.wording ? undefined : this.#lookUpInFile(page, detail);
      this.#last = { page, lookUp: inFile ?? ((index) => wordingAt(detail, index)) };
    }
    return this.#last.lookUp(occurrence);
  }

  /** The file may have changed since the crawl, so a link only counts if it has the same position and target. */
  #lookUpInFile(page: number, { file, places, fragments }: PageDetail): WordingLookup | undefined {
    const graph = this.#graph;
    const url = graph.url(page);
    const mount = mountOf(mountsOf(graph.info), url);
    if (!mount || file === undefined) return undefined;
    const now = rescanFile(join(mount.path, file), url, graph.type(page), graph.info.options);
    if (!now) return undefined;
    const targets = graph.links(page);
    return (occurrence) => {
      const [link, line, column, fragment] = places.slice(4 * occurrence, 4 * occurrence + 4);
      const found = now.detail.places.slice(4 * occurrence, 4 * occurrence + 4);
      const isSame =
        found[1] === line &&
        found[2] === column &&
        now.detail.fragments[found[3]] === fragments[fragment] &&
        (now.links[found[0]]?.url ?? url) === graph.url(targets[link] ?? page);
      return isSame ? wordingAt(now.detail, occurrence) : undefined;
    };
  }
}
