import { type FactName, isNavigation, linkFactsOf } from "../core/facts.js";
import { type Graph, hasFacts } from "../core/graph.js";
import { inRepository } from "../url/mounts.js";
import { stemOf } from "../url/page-urls.js";
import { IntList } from "../util/int-list.js";
import type { Coverage } from "./coverage.js";
import { isStart } from "./nodes.js";
import type { PageIndex } from "./pages.js";

const LINK_FACTS: readonly FactName[] = ["linkFacts"];
const NODES_PER_STEP = 2000;
export const NO_PATH = -1;

/**
 * The ways that a reader can take through a site. A redirect, a stub and the step between two URLs of one page are no
 * clicks. Without the option `facts`, any link counts as one that can be clicked.
 */
export class ClickGraph {
  /** The fewest clicks from a start URL to each node, or NO_PATH. A node that no click reaches counts its other links. */
  readonly depths: Int32Array;
  /** The node before each on such a path, or -1. */
  readonly before: Int32Array;
  /** The listed pages to which no link leads from a start URL, and which no part that was not read can link to. */
  readonly orphans = new Set<number>();
  /** The number of listed pages without a link that are not among the orphans, because of such a part. */
  possibleOrphans = 0;
  /** Whether a part that was not read may link to any page, so that no orphan is known. */
  hasHiddenLinks = false;
  /** The first node of such a part, or -1. */
  hiddenBy = -1;
  readonly #graph: Graph;
  readonly #pages: PageIndex;
  readonly #coverage: Coverage;
  /** With facts, one bit for each link says whether it can be clicked. Those of node `n` start at `#firstBits[n]`. */
  readonly #bits = new IntList();
  readonly #firstBits: Float64Array;

  constructor(graph: Graph, pages: PageIndex, coverage: Coverage) {
    this.#graph = graph;
    this.#pages = pages;
    this.#coverage = coverage;
    this.depths = new Int32Array(graph.size).fill(NO_PATH);
    this.before = new Int32Array(graph.size).fill(-1);
    this.#firstBits = new Float64Array(hasFacts(graph.info) ? graph.size : 0);
  }

  /** The links of a node that a reader can click. */
  links(node: number): Int32Array {
    const links = this.#graph.links(node);
    const first: number | undefined = this.#firstBits[node];
    if (first === undefined) return links;
    return links.filter((_, at) => this.#bits.get(Math.floor((first + at) / 32)) & (1 << ((first + at) % 32)));
  }

  /** Calls `take` once for each pair of a page and the destination of a link that can be clicked on any of its URLs. */
  eachClick(take: (page: number, destination: number) => void): void {
    const [graph, pages] = [this.#graph, this.#pages];
    const ends = Int32Array.from({ length: graph.size }, (_, node) => pages.destination(node));
    const lastPage = new Int32Array(graph.size).fill(-1);
    const nextUrl = this.#ringsOfUrls();
    for (let page = 0; page < graph.size; page++) {
      if (pages.role(page) !== "page") continue;
      let url = page;
      do {
        for (const link of this.links(url)) {
          const end = ends[link];
          if (end < 0 || end === page || lastPage[end] === page) continue;
          lastPage[end] = page;
          take(page, end);
        }
        url = nextUrl[url];
      } while (url !== page);
    }
  }

  /** Reads the links. It yields regularly, so that the caller can let the event loop run. */
  *load(): Generator<void, this> {
    yield* this.#readClickable();
    const [graph, pages, { depths, before }] = [this.#graph, this.#pages, this];
    const nextUrl = this.#ringsOfUrls();
    const queue = new IntList();
    /** Reaches a node, and all that the same click reaches: its redirects, and then the other URLs of that page. */
    const reach = (first: number, from: number): void => {
      const depth = from < 0 ? 0 : depths[from] + 1;
      let last = from;
      for (let node = first; node >= 0 && depths[node] === NO_PATH; node = pages.next(node) ?? -1) {
        for (let url = node; depths[url] === NO_PATH; url = nextUrl[url]) {
          depths[url] = depth;
          before[url] = url === node ? last : node;
          queue.push(url);
        }
        last = node;
      }
    };
    for (const start of graph.info.starts) reach(graph.find(start), -1);
    for (let node = 0; node < graph.size; node++) if (isStart(graph, node)) reach(node, -1);
    const searches = [(node: number) => this.links(node), (node: number) => graph.links(node)];
    for (const linksOf of searches.slice(0, hasFacts(graph.info) ? 2 : 1)) {
      for (let head = 0; head < queue.length && queue.length < graph.size; head++) {
        if (head % NODES_PER_STEP === 0) yield;
        const node = queue.get(head);
        if (graph.linkCount(node) === 0) continue;
        for (const link of linksOf(node)) if (depths[link] === NO_PATH) reach(link, node);
      }
    }
    this.#findOrphans();
    return this;
  }

  *#readClickable(): Generator<void> {
    const [graph, bits] = [this.#graph, this.#bits];
    for (let node = 0, next = 0; node < this.#firstBits.length; next += graph.linkCount(node++)) {
      if (node % NODES_PER_STEP === 0) yield;
      this.#firstBits[node] = next;
      if (graph.linkCount(node) === 0 || graph.state(node) !== "ok") continue;
      for (const [at, [element]] of linkFactsOf(graph.facts(node, LINK_FACTS)).entries()) {
        const word = Math.floor((next + at) / 32);
        if (isNavigation(element)) bits.set(word, bits.get(word) | (1 << ((next + at) % 32)));
      }
    }
  }

  /** Links the URLs of each page in a ring. Any other node is a ring of its own. */
  #ringsOfUrls(): Int32Array {
    const { originals } = this.#pages;
    const next = originals.map((_, node) => node);
    for (const [node, original] of originals.entries()) {
      if (original >= 0 && original !== node) [next[node], next[original]] = [next[original], node];
    }
    return next;
  }

  #findOrphans(): void {
    const [graph, pages] = [this.#graph, this.#pages];
    const unlinked = new Set<number>();
    const closedFolders = new Set<string>();
    this.hasHiddenLinks = !graph.info.finished;
    for (let node = 0; node < graph.size; node++) {
      const hides = this.depths[node] === NO_PATH ? undefined : this.#coverage.hides(node);
      if (hides === "any" && !this.hasHiddenLinks) [this.hasHiddenLinks, this.hiddenBy] = [true, node];
      else if (hides === "below") closedFolders.add(stemOf(graph.url(node)));
      // GitHub lists the files of a repository, so its Markdown needs no link.
      if (!graph.orphan(node) || inRepository(graph, node)) continue;
      const page = pages.destination(node);
      if (page >= 0 && pages.role(page) === "page" && this.depths[page] === NO_PATH) unlinked.add(page);
    }
    for (const page of [...unlinked].sort((a, b) => a - b)) {
      const url = graph.url(page);
      const isBelow = [...url.matchAll(/\//g)].some(({ index }) => closedFolders.has(url.slice(0, index)));
      if (this.hasHiddenLinks || isBelow) this.possibleOrphans++;
      else this.orphans.add(page);
    }
  }
}
