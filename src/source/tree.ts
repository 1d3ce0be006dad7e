import { realpathSync } from "node:fs";
import { join } from "node:path";
import { type Graph, mountsOf } from "../core/graph.js";
import { FolderIndex } from "../fetch/folder/files.js";
import { unignoredFiles } from "../fetch/folder/gitignore.js";
import { isInside, repositoriesOf } from "../options/folders.js";
import { squeezed } from "../util/text.js";
import { routeOf } from "./address.js";
import { SourceFile } from "./file.js";
import { type Entry, isIndexFile, type Match, matchPages, matchPagesByText, pagesByRoute, titleOf } from "./pages.js";

/** These name URLs without writing links, or are made by a tool. */
const NEVER_SOURCES =
  /(^|\/)(_redirects|_headers|sitemap[^/]*\.xml|[^/]*(\.(jsonl|ndjson|sarif|log|map|patch|diff|lock)|-lock\.json))$/;
/** Frameworks make a page of each component in these folders. */
const ROUTED = /(^|\/)(pages|routes|app)\/.*\.(astro|vue|svelte|[jt]sx?)$/;

/** The source files of a site, and the page that each was made into. */
export class SourceTree {
  /** The path of every file from the source folder, binary files included. */
  readonly paths: readonly string[];
  readonly files: ReadonlySet<SourceFile>;
  readonly pages: ReadonlyMap<number, Match>;
  /** The routes that have pages below them. */
  readonly #sections = new Set<string>();
  readonly #graph: Graph;

  /** `root` is a real path. */
  constructor(graph: Graph, root: string) {
    const listing = listFiles(graph, root);
    const read = new Map([...new Set(listing.values())].map((real) => [real, SourceFile.read(real)]));
    const all = [...listing].flatMap(([path, real]) => {
      const file = NEVER_SOURCES.test(path) ? undefined : read.get(real);
      return file ? [{ path, file }] : [];
    });
    const pages = pagesByRoute(graph);
    const matches = new Map<number, Match>();
    const match = (candidates: readonly Entry[]): void => matchPages(graph, pages, candidates, matches);
    match(all.filter(isDocumentFile));
    match(all.filter(isComponent));
    const outputs = outputFolders(graph, pages, all, matches);
    const isSource = (path: string): boolean => !outputs.some((output) => path.startsWith(output));
    const entries = all.filter(({ path }) => isSource(path));
    match(entries.filter((entry) => isPlainHtml(entry) && !isComponent(entry)));
    matchPagesByText(graph, pages, entries.filter(isDocumentFile), matches);
    this.pages = matches;
    this.paths = [...listing.keys()].filter(isSource);
    this.files = new Set(entries.map(({ file }) => file));
    this.#graph = graph;
    for (const route of pages.keys()) {
      const names = route.split("/");
      while (names.pop()) this.#sections.add(names.join("/"));
    }
  }

  /** Whether a page may be a list that repeats the summaries of other pages. */
  isList(page: number): boolean {
    const match = this.pages.get(page);
    if (!match || match.length === 0 || /(^|\/)_index\./.test(match.path)) return true;
    const isSection = this.#sections.has(routeOf(this.#graph.url(page)).join("/"));
    return isSection && isIndexFile(match.path);
  }
}

/** Maps the path of each file that could be a source to its real path. */
function listFiles(graph: Graph, root: string): Map<string, string> {
  const built = mountsOf(graph.info).flatMap(({ path, markdown }) => (markdown ? [] : (realPathOf(path) ?? [])));
  const excluded = built.filter((folder) => isInside(root, folder));
  // A .gitignore above the source folder applies too.
  const [{ path: repository, markdown: [folder] = [""] }] = repositoriesOf([root]);
  const unignored = [...unignoredFiles(new FolderIndex(repository), folder)];
  const paths = unignored.map((path) => path.slice(folder === "" ? 0 : folder.length + 1)).sort();
  const listed = new Set(paths.map((path) => join(root, path)));
  const files = new Map<string, string>();
  for (const path of paths) {
    const real = realPathOf(join(root, path));
    const isBuilt = (folder: string): boolean => isInside(folder, real as string) || isInside(folder, join(root, path));
    if (real !== undefined && listed.has(real) && !excluded.some(isBuilt)) files.set(path, real);
  }
  return files;
}

export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}

const isDocumentFile = ({ path, file }: Entry): boolean => file.isProse && !path.endsWith(".txt");
const isPlainHtml = ({ file }: Entry): boolean => file.language === "html" && !/\{\{|\{%/.test(file.bytes);

/** Whether it is a page that is written in a template language. */
const isComponent = ({ path, file }: Entry): boolean =>
  !file.isProse && (ROUTED.test(path) || file.setting("title") !== undefined);

/**
 * Finds the output of builds other than the one that is checked, such as `public/` beside a preview server. It gives
 * itself away by holding, as finished HTML, a page that was written as a document.
 */
function outputFolders(
  graph: Graph,
  pages: Map<string, number[]>,
  entries: readonly Entry[],
  written: ReadonlyMap<number, Match>,
): string[] {
  const folders = new Set<string>();
  const byTitle = new Map([...pages.values()].map(([page]) => [squeezed(graph.facts(page).title ?? ""), page]));
  for (const { path, file } of entries.filter(isPlainHtml)) {
    const page = titleOf(file) === "" ? undefined : byTitle.get(titleOf(file));
    if (page === undefined || !written.has(page)) continue;
    const [names, route] = [routeOf(path), routeOf(graph.url(page))];
    while (route.length > 0 && names.at(-1) === route.pop()) names.pop();
    folders.add(names.length === 0 ? path : `${names.join("/")}/`);
  }
  return [...folders];
}
