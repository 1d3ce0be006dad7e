import type { LinkMapper } from "../../content/index.js";
import type { Graph } from "../../core/graph.js";
import { originOf } from "../../core/origin.js";
import { endOfRedirects } from "../../core/redirects.js";
import { normalizeUrl } from "../../url/identity.js";
import { LruCache } from "../../util/lru-cache.js";
import type { FormatOptions } from "../options.js";
import { wellFormed } from "../text.js";
import { type Document, documents, selectedPages } from "./documents.js";
import { fileNames } from "./file-names.js";

const MAX_CACHED_TARGETS = 20_000;

/** The file of each page, by its URL. */
type Names = ReadonlyMap<string, string>;

/** The files of a format that writes a folder. Their names are relative, and known before any is written. */
export interface Folder {
  readonly files: readonly { readonly name: string; readonly url: string }[];
  /** The text of each file, in the order of `files`. */
  readonly texts: Iterable<string>;
}

/** JSON is valid YAML, and quotes any text. */
function frontMatter({ url, title, fields }: Document): string {
  const values = { url, title, ...(Object.keys(fields).length > 0 && { fields }) };
  const lines = Object.entries(values).map(([key, value]) => `${key}: ${wellFormed(JSON.stringify(value))}\n`);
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
  const cache = new LruCache<string>(MAX_CACHED_TARGETS, () => 1);
  function fileOf(url: string): string {
    const node = graph.find(normalizeUrl(url, undefined, ignoredParams) ?? url);
    const page = node < 0 ? node : endOfRedirects(graph, node);
    const file = (page >= 0 && names.get(graph.url(page))) || "";
    cache.set(url, file);
    return file;
  }
  return (file) => (url, hasFragment) => {
    const target = names.get(url) ?? cache.get(url) ?? fileOf(url);
    if (target === "") return url;
    return target === file && hasFragment ? "" : relativePath(file, target);
  };
}

/** A page that lost its name to a new page, or gained that of a page that is gone, needs its file again. */
function changedOrRenamed(graph: Graph, all: readonly number[], names: Names, origin: string): number[] {
  const changed = new Set(selectedPages(graph, { changed: true }));
  const kept = all.filter((node) => (graph.facts(node).change ?? "new") !== "new").map((node) => graph.url(node));
  const earlier = fileNames(kept.concat(graph.gone()), origin);
  return all.filter((node) => changed.has(node) || earlier.get(graph.url(node)) !== names.get(graph.url(node)));
}

export function markdownFiles(graph: Graph, options: FormatOptions): Folder {
  const all = [...selectedPages(graph, {})];
  const urls = all.map((node) => graph.url(node));
  const origin = originOf(urls[0] ?? "");
  const names = fileNames(urls, origin);
  const nameOf = (url: string) => names.get(url) as string;
  const nodes = options.changed ? changedOrRenamed(graph, all, names, origin) : all;
  const mapperFor = linkMappers(graph, names);
  function* texts(): Generator<string> {
    for (const page of documents(graph, options, nodes)) {
      yield `${frontMatter(page)}\n${page.markdown(mapperFor(nameOf(page.url))).trimEnd()}\n`;
    }
  }
  return { files: nodes.map((node) => graph.url(node)).map((url) => ({ name: nameOf(url), url })), texts: texts() };
}
