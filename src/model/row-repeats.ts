// Filters, sort orders and "load more" show one item on many pages.
import type { FactName } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { bareHostnameOf, withoutOrigin } from "../core/origin.js";
import type { Item } from "../core/rows.js";
import { isArchivePath } from "../url/archives.js";
import { lazyRequire } from "../util/lazy-require.js";
import { modelOf } from "./index.js";
import { filtersOf, listOf, surveyLists } from "./row-lists.js";

const crypto = lazyRequire<typeof import("node:crypto")>("node:crypto");

const NAMES: readonly FactName[] = ["title", "canonical"];
/** These parameters of a link say where the reader came from. */
const REFERRAL =
  /(?<=[?&])(?:utm_\w+|ref|referr?er|from|source|back|return\w*|_?pos(?:ition)?|_[fs]id|_ss|sort|order(?:by)?)=[^&#]*&?/gi;
const MAX_FILTERS = 16;
/** The key under which the items of all lists are counted. */
const SITE = "";

/** The number of different items that have each key. */
type Counts = Map<string, number>;

/** Says of each key whether an earlier page had it. The second of two equal items on a page needs an earlier second. */
function repeatsIn(counts: Counts | undefined, keys: readonly string[]): boolean[] {
  const onPage: Counts = new Map();
  return keys.map((key) => {
    onPage.set(key, (onPage.get(key) ?? 0) + 1);
    return (onPage.get(key) as number) <= (counts?.get(key) ?? 0);
  });
}

/**
 * Finds the items that repeat those of other pages. Equal fields are not enough, because two products may have the same
 * name and price, and two product pages the same line in a table. In doubt, an item is kept.
 */
class Repeats {
  readonly #graph: Graph;
  readonly #lists = new Map<string, Counts>();
  /** Each list with each title that its pages have. */
  readonly #titles = new Set<string>();

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** Must be called for the plain pages of a list before its filters. */
  judge(node: number, matches: readonly Item[], isTeaser: boolean): boolean[] {
    const { title, canonical } = this.#graph.facts(node, NAMES);
    const hosts = [this.#graph.url(node), canonical ?? ""].map(bareHostnameOf);
    // A title that leads to another site names a person or a product there, which many lists of this one may have.
    const items = matches.map((item) =>
      item.id === undefined || ["", ...hosts].includes(bareHostnameOf(item.id))
        ? item
        : { ...item, id: undefined, kind: undefined, link: item.id },
    );
    const keys = items.map((item) => this.#key(item, item.hash));
    // Another view of a list may word an item differently, as when it numbers them.
    const loose = items.map((item, at) => (item.id === undefined ? keys[at] : this.#key(item)));
    // One line of text that a page shares with another does not show that both have one list.
    const isTelling = items.length > 1 || (items[0].id ?? items[0].link) !== undefined;
    // Opening hours, or the members of a board, are facts about their page. Another title means another subject.
    const isAboutPage = items.some(({ kind, link }) => (kind ?? link) === undefined);
    const mayShow = (list: string) => this.#lists.has(list) && (!isAboutPage || this.#titles.has(`${list} ${title}`));
    const { list, isPlain } = this.#listShownBy(node, loose, isTelling, mayShow);
    this.#titles.add(`${list} ${title}`);
    const inList = repeatsIn(this.#lists.get(list), isPlain ? keys : loose);
    const isArchive = isArchivePath(withoutOrigin(listOf(this.#graph.url(node))));
    const inSite = repeatsIn(
      this.#lists.get(SITE),
      items.map(({ kind }, at) => (kind || isArchive || isTeaser ? loose : keys)[at]),
    );
    const isAllKnown = isTelling && inSite.every(Boolean);
    const repeated = items.map(({ id, link = id, kind, hash }, at) => {
      if (hash === undefined) return false;
      const isSameItem = kind !== undefined || (isTeaser && id !== undefined);
      if (inSite[at] && (isSameItem || (isArchive && !inList[at] && (link !== undefined || isAllKnown)))) return true;
      // The numbered pages of a list overlap in runs. One item that only has the text of an earlier one is another.
      const isInRun = [at - 1, at + 1].some((next) => inList[next] && keys[next] !== keys[at]);
      return inList[at] && (!isPlain || link !== undefined || isInRun);
    });
    const otherwiseWorded = loose.map((key, at) => (key === keys[at] ? "" : key));
    for (const name of [list, SITE]) {
      this.#add(name, keys, repeated);
      this.#add(name, otherwiseWorded, repeated);
    }
    return repeated;
  }

  /** Returns the list that a page is a view of. Failing that, the page is a plain one of its own list. */
  #listShownBy(
    node: number,
    keys: readonly string[],
    isTelling: boolean,
    mayShow: (list: string) => boolean,
  ): { list: string; isPlain: boolean } {
    const graph = this.#graph;
    const { pages } = modelOf(graph);
    const path = listOf(graph.url(node));
    // `?p=2` is the second page in a shop, and a post in a blog.
    const filters = filtersOf(graph.url(node)).filter((pair) => !/^p=\d+$/.test(pair) || !this.#lists.has(path));
    const withQuery = (pairs: readonly string[]) => (pairs.length > 0 ? `${path}?${pairs.join("&")}` : path);
    const share = (list: string) =>
      mayShow(list) ? repeatsIn(this.#lists.get(list), keys).filter(Boolean).length / keys.length : 0;
    // A query may filter a list, or name a page of its own, as in `/product?id=1`. Only the items can tell.
    const wider = filters.slice(0, MAX_FILTERS).flatMap((pair, at) => [[], [pair], filters.toSpliced(at, 1)]);
    const filtered = [...new Set(wider.map(withQuery))].find(
      (list) => list !== withQuery(filters) && share(list) >= 0.5,
    );
    // A filter may also be a folder, as in `/shop/red/`.
    const above = isTelling ? Array.from(path.matchAll(/(?<![:/])\//g), ({ index }) => path.slice(0, index)) : [];
    const named = [pages.originals[node], pages.canonical(node)].flatMap((other) =>
      other < 0 ? [] : listOf(graph.url(other)),
    );
    const list = filtered ?? [...named, ...above].find((other) => other !== path && share(other) === 1);
    return { list: list ?? withQuery(filters), isPlain: list === undefined };
  }

  #add(list: string, keys: readonly string[], repeated: readonly boolean[]): void {
    const counts: Counts = this.#lists.get(list) ?? new Map();
    this.#lists.set(list, counts);
    for (const [at, key] of keys.entries()) if (!repeated[at]) counts.set(key, (counts.get(key) ?? 0) + 1);
    for (const [at, isKnown] of repeatsIn(counts, keys).entries()) {
      if (!isKnown) counts.set(keys[at], (counts.get(keys[at]) ?? 0) + 1);
    }
  }

  #key({ fields, id, link = id ?? "" }: Item, hash = ""): string {
    const graph = this.#graph;
    const linked = graph.find(link);
    const page = linked < 0 ? -1 : modelOf(graph).pages.destination(linked);
    // Links to different items may all end at a login page, or at the page of a product with variants.
    const bare = (url: string) => url.replace(REFERRAL, "").replace(/[?&]$/, "");
    const lastSegment = (url: string) => bare(url).replace(/\/$/, "").split("/").at(-1);
    const isAlias = page >= 0 && lastSegment(graph.url(page)) === lastSegment(link);
    const text = JSON.stringify([fields, hash, bare(isAlias ? graph.url(page) : link)]);
    return crypto().createHash("sha256").update(text).digest().toString("latin1", 0, 12);
  }
}

/** Says which items of each page are repeats. The plain lists are judged first, so that they keep theirs. */
export function findRepeats(
  graph: Graph,
  nodes: readonly number[],
  itemsAt: (node: number) => Item[],
): Map<number, boolean[]> {
  const { teasers, editions } = surveyLists(graph, nodes, itemsAt);
  const ranked = nodes.map((node) => {
    const url = graph.url(node);
    const isArchive = isArchivePath(withoutOrigin(listOf(url)));
    const filters = filtersOf(url).reduce((sum, pair) => sum + (/^p=\d+$/.test(pair) ? 0.5 : 1), 0);
    return { node, rank: [teasers.has(node) ? 2 : Number(isArchive), listOf(url).split("/").length, filters] };
  });
  const byEdition = new Map<string | undefined, Repeats>();
  const repeated = new Map<number, boolean[]>();
  for (const { node } of ranked.sort(({ rank: a }, { rank: b }) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2])) {
    const items = itemsAt(node);
    const repeats = byEdition.get(editions.get(node)) ?? new Repeats(graph);
    byEdition.set(editions.get(node), repeats);
    if (items.some(({ hash }) => hash !== undefined)) repeated.set(node, repeats.judge(node, items, teasers.has(node)));
  }
  return repeated;
}
