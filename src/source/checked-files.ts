import type { Graph } from "../core/graph.js";
import { groupBy } from "../util/collections.js";
import { type Mention, SourceFile, startOf } from "./file.js";
import { linksOf, type Tracer } from "./links.js";

/** Traces links to the checked files themselves, by the positions that their parsers gave. */
export class CheckedFileTracer implements Tracer {
  readonly #graph: Graph;
  readonly #pathOf: (page: number) => string | undefined;
  /** One file may be several pages. */
  readonly #files = new Map<string, SourceFile | undefined>();
  readonly #pages = new Map<number, Map<number, Mention>>();

  /** `pathOf` returns the real path of a page's file, if that is a source. */
  constructor(graph: Graph, pathOf: (page: number) => string | undefined) {
    this.#graph = graph;
    this.#pathOf = pathOf;
  }

  mentionOf(page: number, occurrence: number): Mention | undefined {
    if (!this.#pages.has(page)) this.#pages.set(page, this.#trace(page));
    return this.#pages.get(page)?.get(occurrence);
  }

  #trace(page: number): Map<number, Mention> {
    const traced = new Map<number, Mention>();
    const path = this.#pathOf(page);
    if (path === undefined) return traced;
    if (!this.#files.has(path)) this.#files.set(path, SourceFile.read(path));
    const file = this.#files.get(path);
    if (!file) return traced;
    // A definition counts once, however many links refer to it.
    const mentions = new Map(
      file.mentions.filter(({ partial }) => !partial).map((mention) => [mention.target, mention]),
    );
    const byLine = groupBy(
      mentions.values(),
      (mention) => `${file.positionOf(startOf(mention)).line} ${mention.value}`,
    );
    for (const [key, links] of groupBy(linksOf(this.#graph, page), ({ line, value }) => `${line} ${value}`)) {
      const written = byLine.get(key) ?? [];
      const byColumn = new Map(written.map((mention) => [file.positionOf(startOf(mention)).column, mention]));
      for (const [at, { occurrence, column }] of links.entries()) {
        const mention = written.length === links.length ? written[at] : byColumn.get(column);
        if (mention) traced.set(occurrence, mention);
      }
    }
    return traced;
  }
}
