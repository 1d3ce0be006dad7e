// Finds the file from which each page was generated, by the end that their paths have in common or by its text.

import type { Graph } from "../core/graph.js";
import { isOwnHtml } from "../core/graph.js";
import { modelOf } from "../model/index.js";
import { addTo, groupBy, only } from "../util/collections.js";
import { squeezed } from "../util/text.js";
import { routeOf, startsWith } from "./address.js";
import { type SourceFile, shownText } from "./file.js";
import { linksOf } from "./links.js";
import { PageTexts } from "./page-text.js";
import { fromBytes } from "./scan/types.js";

/** A source file under one of its paths from the source folder. A symlink gives it another. */
export interface Entry {
  readonly path: string;
  readonly file: SourceFile;
}

export interface Match extends Entry {
  /** How many names the paths of the page and the file have in common. */
  readonly length: number;
}

/** A name that more files than this have says nothing about a page. */
const MAX_RIVALS = 100;
/** A generator may change some phrases of a document, such as those with an emoji's name. */
const MIN_SHARE_SHOWN = 0.75;
const INDEX = /^(_?index|readme)$/i;
const README = /(^|\/)readme\.[^/]+$/i;
/** Next.js and SvelteKit name a page by its folder. */
const FOLDER_PAGE = /(?<=(?:^|\/)(?:app|routes)\/(?:.*\/)?)\+?page(?=\.\w+$)/;
const LANGUAGE = /^(.+)\.([a-z]{2}(?:-[a-z]{2,4})?)$/i;
/** Jekyll drops the date from a post's name, and Docusaurus the number from a document's. */
const ORDERING = /^(?:\d{4}-\d\d-\d\d|\d+)[-_. ](?=\D)/;

const keyOf = (names: readonly string[]): string => names.map((name) => squeezed(name) || name).join("/");
const endOf = (names: readonly string[], length: number): string[] => names.slice(names.length - length);

export const isIndexFile = (path: string): boolean => INDEX.test(path.slice(path.lastIndexOf("/") + 1).split(".")[0]);

/** The folder that the path of a page is counted from, such as `content/en`. */
export function contentRootOf({ path, length }: Match): string[] {
  const names = routeOf(path);
  return names.slice(0, Math.max(0, names.length - length));
}

export function titleOf(file: SourceFile): string {
  const heading = file.isProse ? /^# (.*)|^(.+)\r?\n={3}/m : /<title>([^<]*)/i;
  const written = file.setting("title") ?? fromBytes(heading.exec(file.bytes)?.slice(1).join("") ?? "");
  return squeezed(shownText(written.replace(/\{[^{}]*\}\s*$/, "")));
}

/** Returns every path that a page from this file may end in. */
function keysOf({ path, file }: Entry): Set<string> {
  const folders = path.replace(FOLDER_PAGE, "index").split("/");
  const stem = (folders.pop() as string).replace(/\.\w+$/, "");
  const [, name = stem, language] = LANGUAGE.exec(stem) ?? [];
  const own = INDEX.test(name) ? folders : [...folders, name];
  const routes = [own, own.map((part) => part.replace(ORDERING, ""))];
  if (language) routes.push([...folders, stem]);
  const address = file.setting("url|permalink") ?? file.setting("slug") ?? file.setting("id");
  if (address) routes.push(address.startsWith("/") ? routeOf(address) : [...own.slice(0, -1), ...routeOf(address)]);
  const keys = new Set<string>(INDEX.test(name) || address === "/" ? [""] : []);
  // A permalink pattern may be made of the title.
  if (file.setting("title")) keys.add(titleOf(file) || keyOf(own));
  for (const route of routes) {
    for (let length = 0; length <= route.length; length++) {
      if (length > 0) keys.add(keyOf(endOf(route, length)));
      if (language && (length > 0 || INDEX.test(name))) keys.add(keyOf([language, ...endOf(route, length)]));
    }
  }
  return keys;
}

/** The HTML pages of a site. The URLs of one page, such as `/a/` and `/a/index.html`, are grouped under its route. */
export function pagesByRoute(graph: Graph): Map<string, number[]> {
  const pages: number[] = [];
  for (let node = 0; node < graph.size; node++) {
    if (!isOwnHtml(graph, node)) continue;
    // A page that only forwards, such as `/en/` to `/`, would take the file of the page that it leads to.
    if (modelOf(graph).pages.role(node) !== "stub") pages.push(node);
  }
  return groupBy(pages, (page) => routeOf(graph.url(page)).join("/"));
}

/**
 * Adds to `matches` at most one file for each page, and one page for each file. The longest matches come first, so
 * that `fr/usage.md` is taken by `/fr/usage/` before `/usage/` chooses, and `/tags/usage/` finds nothing left.
 */
export function matchPages(
  graph: Graph,
  pages: Map<string, number[]>,
  entries: readonly Entry[],
  matches: Map<number, Match>,
): void {
  const index = new Map<string, Entry[]>();
  for (const entry of entries) for (const key of keysOf(entry)) addTo(index, key, entry);
  const routes = [...pages].map(([route, nodes]) => ({ names: route === "" ? [] : route.split("/"), nodes }));
  routes.sort((a, b) => b.names.length - a.names.length);
  const taken = new Set<Entry>();
  const texts = new PageTexts(graph);
  function assign(nodes: readonly number[], rivals: Entry[], length: number): void {
    const entry = choose(graph, texts, nodes[0], rivals);
    if (!entry) return;
    taken.add(entry);
    for (const node of nodes) matches.set(node, { ...entry, length });
  }
  for (let length = routes[0]?.names.length ?? 0, count = 0; length > 0; length--) {
    while (count < routes.length && routes[count].names.length >= length) count++;
    for (const { names, nodes } of routes.slice(0, count).reverse()) {
      if (matches.has(nodes[0])) continue;
      const all = index.get(keyOf(endOf(names, length))) ?? [];
      const rivals = all.length > MAX_RIVALS ? [] : all.filter((entry) => !taken.has(entry));
      assign(nodes, rivals, length);
    }
  }
  // The home page has no name to match. The README of a repository is not it, unless the documents are beside it.
  const roots = new Set([...matches.values()].map((match) => contentRootOf(match).join("/")));
  const canBeHome = (entry: Entry): boolean =>
    !taken.has(entry) && (!README.test(entry.path) || roots.size === 0 || roots.has(routeOf(entry.path).join("/")));
  const home = routes.at(-1);
  if (home && !matches.has(home.nodes[0]) && routes.every(({ names }) => startsWith(names, home.names)))
    assign(home.nodes, index.get("")?.filter(canBeHome) ?? [], 0);
}

/**
 * Adds to `matches` the pages whose paths have nothing in common with those of their documents, such as `/p/123/`. Such
 * a page must have the document's links and text, and be the only one that does or the only one with its title.
 */
export function matchPagesByText(
  graph: Graph,
  pages: Map<string, number[]>,
  entries: readonly Entry[],
  matches: Map<number, Match>,
): void {
  const taken = new Set([...matches.values()].map(({ file }) => file));
  const byLinkText = new Map<string, Entry[]>();
  for (const entry of entries.filter(({ file }) => !taken.has(file) && !isDraft(file)))
    for (const text of new Set(linkTextsOf(entry.file))) addTo(byLinkText, text, entry);
  const texts = new PageTexts(graph);
  const hasTitle = (page: number, file: SourceFile): boolean =>
    titleOf(file) !== "" && squeezed(graph.facts(page).title ?? "").startsWith(titleOf(file));
  const claims = new Map<Entry, number[][]>();
  for (const nodes of byLinkText.size === 0 ? [] : pages.values()) {
    const [page] = nodes;
    if (matches.has(page)) continue;
    const shown = new Set(linksOf(graph, page).map(({ text }) => text));
    const lists = [...shown].map((text) => byLinkText.get(text) ?? []).filter(({ length }) => length <= MAX_RIVALS);
    const fitting = [...new Set(lists.flat())].filter(({ file }) => {
      if (!linkTextsOf(file).every((text) => shown.has(text))) return false;
      const share = texts.shareShown(page, file);
      return share === undefined ? hasTitle(page, file) : share >= MIN_SHARE_SHOWN;
    });
    if (fitting.length === 1) addTo(claims, fitting[0], nodes);
  }
  for (const [entry, all] of claims) {
    const nodes = only(all) ?? only(all.filter(([page]) => hasTitle(page, entry.file)));
    for (const node of nodes ?? []) matches.set(node, { ...entry, length: 1 });
  }
}

const isDraft = (file: SourceFile): boolean => file.setting("draft") === "true";
export const isLikelyPublished = (file: SourceFile): boolean => !isDraft(file) && !README.test(file.name);
const linkTextsOf = ({ mentions }: SourceFile): string[] =>
  mentions.filter(({ text, doubtful }) => text !== "" && !doubtful).map(({ text }) => text);

/** Breaks a tie against a draft, then by the texts of the links and of the page, against a README, and by the title. */
function choose(graph: Graph, texts: PageTexts, page: number, rivals: Entry[]): Entry | undefined {
  if (rivals.length < 2) return rivals[0];
  const title = squeezed(graph.facts(page).title ?? "");
  const shown = new Set(linksOf(graph, page).map(({ text }) => text));
  const tests: ((entry: Entry) => boolean)[] = [
    ({ file }) => !isDraft(file),
    ({ file }) => linkTextsOf(file).every((text) => shown.has(text)),
    ({ file }) => (texts.shareShown(page, file) ?? 1) >= MIN_SHARE_SHOWN,
    ({ path }) => !README.test(path),
    ({ file }) => titleOf(file) !== "" && title.includes(titleOf(file)),
  ];
  let left = rivals;
  for (const test of tests) {
    const passed = left.filter(test);
    if (passed.length > 0) left = passed;
  }
  return only(left.map(({ file }) => file)) && left[0];
}
