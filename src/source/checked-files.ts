import type { Graph } from "../core/graph.js";
import { type MarkdownScan, scanMarkdown } from "../extract/parsers/markdown/scan.js";
import { MARKDOWN_FILE } from "../options/folders.js";
import { groupBy } from "../util/collections.js";
import { type Mention, SourceFile } from "./file.js";
import { linksOf, type Tracer } from "./links.js";
import { fromBytes, type Span } from "./scan/types.js";

/** Returns the links that the check's own parser finds in Markdown, with their offsets in bytes. */
function parsedSpans(bytes: string, path: string, scan: MarkdownScan | undefined): Span[] {
  const text = fromBytes(bytes).replace(/^\ufeff/, "");
  let [unit, byte] = [0, bytes.startsWith("\xef\xbb\xbf") ? 3 : 0];
  const { links } = scan ?? scanMarkdown(text, /\.mdx$/i.test(path));
  const byteAt = new Map<number, number>();
  for (const next of links.flatMap(({ offset, start, end }) => [offset, start, end]).sort((a, b) => a - b)) {
    byte += Buffer.byteLength(text.slice(unit, next));
    byteAt.set(next, byte);
    unit = next;
  }
  return links.map((link) => {
    const [linkStart, start, end] = [link.offset, link.start, link.end].map((at) => byteAt.get(at) as number);
    return {
      linkStart,
      unit: link.start,
      start,
      end,
      syntax: text[link.offset] === "<" && link.start > link.offset + 1 ? "attribute" : "markdown",
    };
  });
}

/** Traces links to the checked files themselves, by the positions that their parsers gave. */
export class CheckedFileTracer implements Tracer {
  readonly #graph: Graph;
  readonly #pathOf: (page: number) => string | undefined;
  readonly #scanOf: (page: number) => MarkdownScan | undefined;
  /** One file may be several pages. */
  readonly #files = new Map<string, SourceFile | undefined>();
  readonly #pages = new Map<number, Map<number, Mention>>();

  /** `pathOf` returns the real path of a page's file, if that is a source. `scanOf` returns its generator's scan. */
  constructor(
    graph: Graph,
    pathOf: (page: number) => string | undefined,
    scanOf: (page: number) => MarkdownScan | undefined,
  ) {
    this.#scanOf = scanOf;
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
    if (!this.#files.has(path))
      this.#files.set(
        path,
        SourceFile.read(
          path,
          MARKDOWN_FILE.test(path) || this.#scanOf(page)
            ? (bytes) => parsedSpans(bytes, path, this.#scanOf(page))
            : undefined,
        ),
      );
    const file = this.#files.get(path);
    if (!file) return traced;
    const mentions = file.mentions.filter(({ partial }) => !partial);
    const byLine = groupBy(mentions, ({ linkStart, value }) => `${file.positionOf(linkStart).line} ${value}`);
    for (const [key, links] of groupBy(linksOf(this.#graph, page), ({ line, value }) => `${line} ${value}`)) {
      const written = byLine.get(key) ?? [];
      const byColumn = new Map(written.map((mention) => [file.positionOf(mention.linkStart).column, mention]));
      for (const [at, { occurrence, column }] of links.entries()) {
        const mention = written.length === links.length ? written[at] : byColumn.get(column);
        if (mention) traced.set(occurrence, mention);
      }
    }
    return traced;
  }
}
