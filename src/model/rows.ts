// Which rows of `--each` a site has. Filters, sort orders and "load more" show one item on many pages.
import type { FactName } from "../core/facts.js";
import type { Graph } from "../core/graph.js";
import { bareHostnameOf, withoutOrigin } from "../core/origin.js";
import { fieldSpecs, fieldValuesOf, type Item, type ItemRow, itemsOf, rowOf } from "../core/rows.js";
import { isArchivePath } from "../url/archives.js";
import { withoutIndex } from "../url/page-urls.js";
import { lazyRequire } from "../util/lazy-require.js";
import { count, printable } from "../util/text.js";
import { modelOf } from "./index.js";

const crypto = lazyRequire<typeof import("node:crypto")>("node:crypto");

const FACTS: readonly FactName[] = ["rows", "fields", "fieldsCut"];
const NAMES: readonly FactName[] = ["title", "canonical"];
const PAGE_IN_PATH = /\/(?:page[/-]?\d+(?:\.html?)?\/?)?$/;
const PAGE_IN_QUERY = /^(?:pg|page|paged|offset|start|skip)=\d+$/;
/** These parameters of a link say where the reader came from. */
const REFERRAL =
  /(?<=[?&])(?:utm_\w+|ref|referr?er|from|source|back|return\w*|_?pos(?:ition)?|_[fs]id|_ss|sort|order(?:by)?)=[^&#]*&?/gi;
const MAX_FILTERS = 16;
/** The key under which the items of all lists are counted. */
const SITE = "";

/** The address that all pages, filters and sort orders of a list share. */
const listOf = (url: string): string => withoutIndex(url.replace(/\?[^#]*/g, "")).replace(PAGE_IN_PATH, "");

/** The parameters of a URL that are not a page number. */
const filtersOf = (url: string): string[] =>
  (/\?([^#]*)/.exec(url)?.[1].split("&") ?? []).filter((pair) => pair !== "" && !PAGE_IN_QUERY.test(pair)).sort();

/** Yields the nodes whose items count. A copy is left out, unless its items show that it is not one after all. */
function* pagesWithItems(graph: Graph): Generator<number> {
  const valuesAt = (node: number) => fieldValuesOf(graph.facts(node, FACTS));
  for (const [node, original] of modelOf(graph).pages.originals.entries()) {
    if (original === node || (original >= 0 && valuesAt(node) !== valuesAt(original))) yield node;
  }
}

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
  judge(node: number, matches: readonly Item[]): boolean[] {
    const { title, canonical } = this.#graph.facts(node, NAMES);
    const hosts = [this.#graph.url(node), canonical ?? ""].map(bareHostnameOf);
    // A title that leads to another site names a person or a product there, which many lists of this one may have.
    const items = matches.map((item) =>
      item.id === undefined || ["", ...hosts].includes(bareHostnameOf(item.id))
        ? item
        : { ...item, id: undefined, link: item.id },
    );
    const keys = items.map((item) => this.#key(item, item.hash));
    // Another view of a list may word an item differently, as when it numbers them.
    const loose = items.map((item, at) => (item.id === undefined ? keys[at] : this.#key(item)));
    // One line of text that a page shares with another does not show that both have one list.
    const isTelling = items.length > 1 || (items[0].id ?? items[0].link) !== undefined;
    // Lines without links, such as opening hours, are facts about their page. Another title means another subject.
    const isBare = items.some(({ id, link }) => (id ?? link) === undefined);
    const mayShow = (list: string) => this.#lists.has(list) && (!isBare || this.#titles.has(`${list} ${title}`));
    const { list, isPlain } = this.#listShownBy(node, loose, isTelling, mayShow);
    this.#titles.add(`${list} ${title}`);
    const inList = repeatsIn(this.#lists.get(list), isPlain ? keys : loose);
    const inSite = repeatsIn(this.#lists.get(SITE), keys);
    const isArchive = isArchivePath(withoutOrigin(listOf(this.#graph.url(node))));
    const isAllKnown = isTelling && inSite.every(Boolean);
    const repeated = items.map(({ id, link, hash }, at) => {
      if (hash === undefined) return false;
      if (inSite[at] && (id !== undefined || (isArchive && !inList[at] && (link !== undefined || isAllKnown))))
        return true;
      // The numbered pages of a list overlap in runs. One item that only has the text of an earlier one is another.
      const isInRun = [at - 1, at + 1].some((next) => inList[next] && keys[next] !== keys[at]);
      return inList[at] && (!isPlain || link !== undefined || isInRun);
    });
    this.#add(list, keys, repeated);
    this.#add(
      list,
      loose.map((key, at) => (key === keys[at] ? "" : key)),
      repeated,
    );
    this.#add(SITE, keys, repeated);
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

const judged = new WeakMap<Graph, Map<number, boolean[]>>();

/** Says which items of each page are repeats. The plain lists are judged first, so that they keep theirs. */
function repeatsOf(graph: Graph): Map<number, boolean[]> {
  const known = judged.get(graph);
  if (known) return known;
  const ranked = Array.from(pagesWithItems(graph), (node) => {
    const url = graph.url(node);
    const isArchive = isArchivePath(withoutOrigin(listOf(url)));
    const filters = filtersOf(url).reduce((sum, pair) => sum + (/^p=\d+$/.test(pair) ? 0.5 : 1), 0);
    return { node, rank: [Number(isArchive), listOf(url).split("/").length, filters] };
  });
  const repeats = new Repeats(graph);
  const repeated = new Map<number, boolean[]>();
  for (const { node } of ranked.sort(({ rank: a }, { rank: b }) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2])) {
    const items = itemsOf(graph.facts(node, FACTS));
    if (items.some(({ hash }) => hash !== undefined)) repeated.set(node, repeats.judge(node, items));
  }
  judged.set(graph, repeated);
  return repeated;
}

/** Yields the items of a site in the order of the walk, and each only once unless `keepRepeats` is set. */
export function* siteRows(graph: Graph, keepRepeats = false): Generator<[node: number, row: ItemRow]> {
  const repeated = keepRepeats ? undefined : repeatsOf(graph);
  for (const node of pagesWithItems(graph)) {
    const [url, isRepeat] = [graph.url(node), repeated?.get(node)];
    for (const [at, item] of itemsOf(graph.facts(node, FACTS)).entries())
      if (!isRepeat?.[at]) yield [node, rowOf(url, item)];
  }
}

function repeatNotes(graph: Graph): string[] {
  const pages = [...repeatsOf(graph)].filter(([, repeated]) => repeated.includes(true));
  if (pages.length === 0) return [];
  const amount = pages.reduce((sum, [, repeated]) => sum + repeated.filter(Boolean).length, 0);
  const where = `${pages.length > 1 ? "the first " : ""}on ${graph.url(pages[0][0])}`;
  const what = count(
    amount,
    "match repeats a row of another page, and is",
    "matches repeat rows of other pages, and are",
  );
  return [`${what} left out (${where}). Add --keep-repeats for a row for each match.`];
}

/** Names the selectors that matched on no page, and says what was left out at a limit or as a repeat. */
export function fieldNotes(graph: Graph, keepRepeats = false): string[] {
  const { each, extract, render } = graph.info.options;
  const unmatched = new Set(fieldSpecs(extract));
  const cut: number[] = [];
  let hasItems = false;
  for (let node = 0; node < graph.size; node++) {
    if (graph.state(node) !== "ok" || graph.external(node)) continue;
    const facts = graph.facts(node, FACTS);
    if (facts.fieldsCut) cut.push(node);
    for (const { fields } of unmatched.size > 0 ? itemsOf(facts) : []) {
      hasItems = true;
      for (const spec of unmatched)
        if (spec.isList ? fields[spec.name]?.length : fields[spec.name] !== null) unmatched.delete(spec);
    }
  }
  const remedy = `Check the selector${render ? "" : ", or add --render if scripts write that part"}.`;
  const where = each === undefined ? "on no page" : "in no match of --each";
  const notes =
    each !== undefined && !hasItems
      ? [`--each ${each} matched on no page. ${remedy}`]
      : Array.from(unmatched, ({ name, selector }) => `--extract ${name} (${selector}) matched ${where}. ${remedy}`);
  if (cut.length > 0) {
    const pages = `${count(cut.length, "page")} (${cut.length > 1 ? "the first is " : ""}${graph.url(cut[0])})`;
    notes.push(`Incomplete: the fields of ${pages} were cut at a limit. Use narrower or simpler selectors.`);
  }
  if (each !== undefined && !keepRepeats) notes.push(...repeatNotes(graph));
  return notes.map(printable);
}
