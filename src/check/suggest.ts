import { unescape as percentDecoded } from "node:querystring";
import type { Graph } from "../core/graph.js";
import { withoutQuery } from "../core/origin.js";
import { anchorsOf } from "../model/nodes.js";
import { type Name, Nearest, nameOf } from "../url/near.js";
import { addTo } from "../util/collections.js";

/** Each search is expensive, and nobody fixes more distinct faults than this one by one. */
const MAX_SEARCHES = 1000;
const MAX_COMPARISONS = 2_000_000;

interface Search {
  readonly node: number;
  readonly folder: string;
  readonly nearest: Nearest<number>;
  /** Working URLs with the same name, in any folder. If there is exactly one, the page has probably moved there. */
  readonly sameName: number[];
}

/** Finds the URL or anchor that a bad link was probably meant to have. */
export class Suggestions {
  readonly #graph: Graph;
  readonly #anchors = new Map<string, string | undefined>();
  readonly #anchorsOfPages = new Map<number, readonly Name[]>();
  #urls: Map<number, number> | undefined;

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  forFragment(page: number, fragment: string): string | undefined {
    const key = `${page}#${fragment}`;
    if (!this.#anchors.has(key) && this.#anchors.size < MAX_SEARCHES) {
      const nearest = new Nearest<string>(percentDecoded(fragment), "anchor");
      const detail = this.#anchorsOfPages.has(page) ? undefined : anchorsOf(this.#graph, page);
      const anchors = this.#anchorsOfPages.get(page) ?? (detail?.published ?? detail?.anchors ?? []).map(nameOf);
      this.#anchorsOfPages.set(page, anchors);
      for (const anchor of anchors) if (anchor.written !== fragment) nearest.offer(anchor, anchor.written);
      this.#anchors.set(key, nearest.best && `#${nearest.best}`);
    }
    return this.#anchors.get(key);
  }

  /** Searches the URLs that the crawl found to work. */
  forUrl(node: number): string | undefined {
    this.#urls ??= searchUrls(this.#graph);
    const found = this.#urls.get(node);
    return found === undefined ? undefined : this.#graph.url(found);
  }
}

/** Splits a URL into its folder and name, both in lower case. The name of `/docs/setup/` is `setup`. */
function split(url: string): [folder: string, name: string] {
  const path = percentDecoded(withoutQuery(url)).replace(/\/(index\.html?)?$/, "");
  const slash = path.lastIndexOf("/") + 1;
  return [path.slice(0, slash).toLowerCase(), path.slice(slash).toLowerCase()];
}

/** Finds a suggestion for each missing URL of the site, in one pass over the working URLs. */
function searchUrls(graph: Graph): Map<number, number> {
  const searches: Search[] = [];
  const byFolder = new Map<string, Search[]>();
  const byName = new Map<string, Search[]>();
  for (let node = 0; node < graph.size && searches.length < MAX_SEARCHES; node++) {
    const status = graph.status(node);
    if ((status !== 404 && status !== 410) || graph.external(node)) continue;
    const [folder, name] = split(graph.url(node));
    const search = { node, folder, nearest: new Nearest<number>(name, "file"), sameName: [] };
    searches.push(search);
    addTo(byFolder, folder, search);
    addTo(byName, name, search);
  }
  let comparisons = 0;
  for (let node = 0; node < graph.size && searches.length > 0; node++) {
    if (graph.state(node) !== "ok" || graph.external(node)) continue;
    const [folder, name] = split(graph.url(node));
    const neighbours = byFolder.get(folder) ?? [];
    const sameName = byName.get(name) ?? [];
    comparisons += neighbours.length;
    const compared = comparisons < MAX_COMPARISONS ? neighbours : sameName.filter((one) => one.folder === folder);
    const candidate = nameOf(name);
    for (const search of compared) search.nearest.offer(candidate, node);
    for (const search of sameName) if (search.sameName.length < 2) search.sameName.push(node);
  }
  const found = new Map<number, number>();
  for (const { node, nearest, sameName } of searches) {
    const best = nearest.best ?? (sameName.length === 1 ? sameName[0] : undefined);
    // /item?id=7 is not a misspelling of /item?id=8.
    if (best !== undefined && withoutQuery(graph.url(best)) !== withoutQuery(graph.url(node))) found.set(node, best);
  }
  return found;
}
