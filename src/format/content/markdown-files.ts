import type { LinkMapper } from "../../content/index.js";
import type { Graph } from "../../core/graph.js";
import { originOf } from "../../core/origin.js";
import { goneTest } from "../../model/absence.js";
import { StoredPages } from "../../model/content.js";
import { modelOf } from "../../model/index.js";
import { publicationOf } from "../../model/published.js";
import { normalizeUrl } from "../../url/identity.js";
import { fragmentOf, splitRoute } from "../../url/routes.js";
import { LruCache } from "../../util/lru-cache.js";
import { printableJson } from "../../util/text.js";
import type { FormatOptions } from "../options.js";
import { wellFormed } from "../text.js";
import { type Document, documents } from "./documents.js";
import { fileNames } from "./file-names.js";
import { Fragments, markFragment } from "./fragments.js";
import { Spool } from "./spool.js";

const MAX_CACHED_TARGETS = 20_000;

/** The file of each page, by its URL. */
type Names = ReadonlyMap<string, string>;

/** The files of a format that writes a folder. Their names are relative, and known before any is written. */
export interface Folder {
  /** Whether the page of an earlier file is gone, or now has another name. */
  isObsolete(name: string, url: string): boolean;
  readonly files: readonly { readonly name: string; readonly url: string }[];
  /** The text of each file, in the order of `files`. Before the first, it yields undefined wherever its reader may pause. */
  readonly texts: Iterable<string | undefined>;
}

/** What the folder holds already. */
export interface EarlierExport {
  readonly urls: readonly string[];
  /** Whether it has this file as an export left it. */
  has(name: string): boolean;
}

/** JSON is valid YAML, and quotes any text. */
function frontMatter({ url, title, metadata, fields }: Document): string {
  const objects = Object.entries({ metadata: metadata(), fields }).filter(([, value]) => Object.keys(value).length > 0);
  const values = { url, title, ...Object.fromEntries(objects) };
  const lines = Object.entries(values).map(([key, value]) => `${key}: ${wellFormed(printableJson(value))}\n`);
  return `---\n${lines.join("")}---\n`;
}

function relativePath(from: string, to: string): string {
  let shared = 0;
  for (let at = 0; at < from.length && from[at] === to[at]; at++) if (from[at] === "/") shared = at + 1;
  return "../".repeat(from.slice(shared).split("/").length - 1) + to.slice(shared);
}

/** Returns a function that makes the links of a file relative, where they lead to a page that has a file. */
function linkMappers(graph: Graph, names: Names): (file: string) => LinkMapper {
  const ignoredParams = (graph.info.options.ignoreParam as string[] | undefined) ?? [];
  const [{ pages }, { addressOf }] = [modelOf(graph), publicationOf(graph)];
  const pageOf = new Map(Array.from(names.values(), (name, page) => [name, page]));
  const cache = new LruCache<string>(MAX_CACHED_TARGETS, () => 1);
  function fileOf(url: string): string {
    const node = graph.find(normalizeUrl(url, undefined, ignoredParams) ?? url);
    const page = pages.destination(node);
    const file = (page >= 0 && names.get(graph.url(page))) || "";
    cache.set(url, file);
    return file;
  }
  /** The `?id=` of a route is an anchor, as in docsify, unless the route is a page with it. */
  function routeFrom(file: string, url: string): string | undefined {
    const document = normalizeUrl(url, undefined, ignoredParams) ?? url;
    const readings = [false, true].map((isDocsify) => splitRoute(fragmentOf(url), ignoredParams, isDocsify));
    const { route, anchor } = readings.find((one) => names.has(document + one.route)) ?? readings[0];
    const page = pages.destination(graph.find(document + route));
    const target = page < 0 ? undefined : names.get(graph.url(page));
    return target === undefined
      ? addressOf(url)
      : relativePath(file, target) + (anchor ? `${markFragment(pageOf.get(target) as number)}#${anchor}` : "");
  }
  return (file) => {
    const mapLink: LinkMapper = (url, hasFragment) => {
      const target = names.get(url) ?? cache.get(url) ?? fileOf(url);
      if (target === "") return addressOf(url);
      if (!hasFragment) return relativePath(file, target);
      return (target === file ? "" : relativePath(file, target)) + markFragment(pageOf.get(target) as number);
    };
    if (graph.info.options.render) mapLink.route = (url) => routeFrom(file, url);
    return mapLink;
  };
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
  const mapperFor = linkMappers(graph, names);
  // A fragment depends on the headings of a page that may come later, so all texts are made before any is finished.
  function* texts(): Generator<string | undefined> {
    const fragments = new Fragments((page) => stored.contentOf(stored.version(page)).outlined().headings);
    const spool = new Spool();
    try {
      for (const page of documents(stored, pages)) {
        const { markdown, headings } = page.outlined(mapperFor(nameOf(page.url)));
        fragments.add(page.page, headings);
        spool.add(`${frontMatter(page)}\n${markdown.trimEnd()}\n`);
        yield undefined;
      }
      for (const text of spool) yield fragments.resolve(text);
    } finally {
      spool.close();
    }
  }
  return { files: pages.map((page) => ({ name: nameOf(urls[page]), url: urls[page] })), texts: texts(), isObsolete };
}
