import { join } from "node:path";
import { type Graph, mountsOf } from "../core/graph.js";
import { checksumOf, type PageDetail } from "../core/page-detail.js";
import { UrlTable } from "../core/url-table.js";
import { detailOf } from "../model/nodes.js";
import { mountOf } from "../url/mounts.js";
import { IntList } from "../util/int-list.js";
import { relativePath } from "../util/paths.js";

/** The files of a folder's pages. They are noted while a page's detail is at hand, because parsing it again is slow. */
export class PageFiles {
  readonly #graph: Graph;
  readonly #names = new UrlTable();
  readonly #nameIds = new IntList();
  readonly #checksums = new IntList();
  #last: { page: number; path?: string } = { page: -1 };

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  note(page: number, detail: PageDetail): void {
    const { file } = detail;
    if (file === undefined) return;
    this.#nameIds.set(page, this.#names.add(file));
    if (!("wording" in detail)) this.#checksums.set(page, checksumOf(detail));
  }

  /** Returns the page's file relative to the working directory, with forward slashes. */
  pathOf(page: number): string | undefined {
    if (this.#last.page !== page) this.#last = { page, path: this.#lookUp(page) };
    return this.#last.path;
  }

  /** The checksum of the page's links. It is 0 unless the crawl left their wording in the file, which may have changed. */
  linksChecksum(page: number): number {
    return this.pathOf(page) === undefined ? 0 : this.#checksums.get(page);
  }

  #lookUp(page: number): string | undefined {
    const mount = mountOf(mountsOf(this.#graph.info), this.#graph.url(page));
    if (!mount) return undefined;
    if (this.#nameIds.get(page) === 0) this.note(page, detailOf(this.#graph, page));
    const id = this.#nameIds.get(page);
    return id === 0 ? undefined : relativePath(".", join(mount.path, this.#names.text(id)));
  }
}
