import { inOrder } from "../../content/threads/in-order.js";
import type { Graph } from "../../core/graph.js";
import { originOf } from "../../core/origin.js";
import { goneTest } from "../../model/absence.js";
import { StoredPages } from "../../model/content.js";
import { modelOf } from "../../model/index.js";
import { publicationOf } from "../../model/published.js";
import { addTo } from "../../util/collections.js";
import type { FormatOptions } from "../options.js";
import { fileNames } from "./file-names.js";
import { type Anchors, anchorsOf, resolveFragments } from "./fragments.js";
import { type LinkTargets, markdownJob } from "./markdown-page.js";
import { discard, Spool } from "./spool.js";

/** The file of each page, by its URL. */
type Names = ReadonlyMap<string, string>;

export interface PageFile {
  readonly name: string;
  readonly url: string;
}

/** The files of a format that writes a folder. Their names are relative, and known before any is written. */
export interface Folder {
  /** Whether the page of an earlier file is gone, or now has another name. */
  isObsolete(name: string, url: string): boolean;
  readonly files: readonly PageFile[];
  /** Yields the text of each file once it is complete, and undefined wherever else its reader may stop. */
  readonly texts: AsyncIterable<[PageFile, Buffer] | undefined>;
}

/** What the folder holds already. */
export interface EarlierExport {
  readonly urls: readonly string[];
  /** Whether it has this file as an export left it. */
  has(name: string): boolean;
}

function linkTargets(graph: Graph, urls: readonly string[], files: readonly string[]): LinkTargets {
  const [{ pages }, { root, production }, { options }] = [modelOf(graph), publicationOf(graph), graph.info];
  const pageOf = new Map(urls.map((url, page) => [url, page]));
  const aliases: [string, number][] = [];
  for (let node = 0; node < graph.size; node++) {
    const end = pages.destination(node);
    const page = end < 0 || end === node ? undefined : pageOf.get(graph.url(end));
    if (page !== undefined) aliases.push([graph.url(node), page]);
  }
  const ignoredParams = (options.ignoreParam as string[] | undefined) ?? [];
  return { urls, files, aliases, ignoredParams, hasRoutes: Boolean(options.render), addresses: { root, production } };
}

/** A page that lost its name to a new page, or gained that of a page that is gone, needs its file again. */
function changedOrRenamed(graph: Graph, stored: StoredPages, names: Names, origin: string): number[] {
  const [all, changed] = [stored.select(), new Set(stored.select(true))];
  const known = all.filter((page) => (stored.version(page).facts.change ?? "new") !== "new");
  const earlier = fileNames(known.map((page) => stored.url(page)).concat(graph.gone()), origin);
  return all.filter((page) => changed.has(page) || earlier.get(stored.url(page)) !== names.get(stored.url(page)));
}

/**
 * With `changed`, the files of an earlier export are made again too, because a link or a fragment in an unchanged page
 * follows the page that it leads to.
 */
export function markdownFiles(graph: Graph, options: FormatOptions, earlier: EarlierExport): Folder {
  const stored = new StoredPages(graph, options.contentSelector);
  const urls = stored.select().map((page) => stored.url(page));
  const origin = originOf(urls[0] ?? "");
  const names = fileNames(urls, origin);
  const nameOf = (url: string) => names.get(url) as string;
  const changed = options.changed ? new Set(changedOrRenamed(graph, stored, names, origin)) : undefined;
  const pages = stored.select().filter((page) => !changed || changed.has(page) || earlier.has(nameOf(urls[page])));
  const isGone = goneTest(graph, earlier.urls);
  const written = new Set(pages.map((page) => urls[page]));
  const isObsolete = (name: string, url: string): boolean =>
    names.has(url) ? written.has(url) && nameOf(url) !== name : isGone(url);
  const fileOf = (page: number): PageFile => ({ name: nameOf(urls[page]), url: urls[page] });
  // A fragment depends on the headings of a page that may come later, so a text waits for the last such page.
  async function* texts(): AsyncGenerator<[PageFile, Buffer] | undefined> {
    const anchors = urls.map((): Anchors | undefined => undefined);
    function anchorsOfPage(page: number): Anchors {
      anchors[page] ??= anchorsOf(stored.contentOf(stored.version(page)).outlined().headings);
      return anchors[page];
    }
    const [spool, waiting] = [new Spool(), new Map<number, [page: number, read: () => Uint8Array][]>()];
    function finish(page: number, draft: Uint8Array): [PageFile, Buffer] {
      const bytes = resolveFragments(draft, anchorsOfPage);
      discard(draft);
      return [fileOf(page), bytes];
    }
    function* release(target: number): Generator<[PageFile, Buffer]> {
      for (const [page, read] of waiting.get(target) ?? []) yield finish(page, read());
      waiting.delete(target);
    }
    try {
      const targets = linkTargets(graph, urls, urls.map(nameOf));
      for await (const drafts of inOrder(markdownJob, targets, stored.sources(pages), options.threads)) {
        for (const { page, bytes, lastTarget, ...draft } of drafts) {
          anchors[page] = draft.anchors;
          if (lastTarget <= page) yield finish(page, bytes);
          else addTo(waiting, lastTarget, [page, spool.add(bytes)]);
          yield* release(page);
        }
        yield undefined;
      }
      for (const target of waiting.keys()) yield* release(target);
    } finally {
      spool.close();
    }
  }
  return { files: pages.map(fileOf), texts: texts(), isObsolete };
}
