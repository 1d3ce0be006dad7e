import type { FactName, PageFacts } from "./facts.js";
import { type CrawlInfo, type Graph, hasContent, type KeptPage } from "./graph.js";
import { EXTERNAL, type LinkTree, ORPHAN, REDIRECT_LOOP } from "./link-tree.js";
import type { PageTable } from "./page-table.js";
import type { Reason, State } from "./records.js";

const NONE = new Int32Array(0);
const CHANGE: readonly FactName[] = ["change"];

/** The parts of a crawl that are only in its file. */
export interface GraphBacking {
  facts(id: number, names?: readonly FactName[]): PageFacts;
  content(id: number): Uint8Array;
  gone(): string[];
  kept(table?: "earlier"): KeptPage[];
  ranks(size: number): Float64Array | undefined;
  inSitemaps(): number[];
  listedAlternates(): [id: number, json: string][];
}

/** The graph that combines the walk's link tree with the page records. */
export class TreeGraph implements Graph {
  readonly info: CrawlInfo;
  readonly pages: PageTable;
  readonly #tree: LinkTree;
  readonly #backing: () => GraphBacking;

  constructor(info: CrawlInfo, tree: LinkTree, pages: PageTable, backing: () => GraphBacking) {
    this.info = info;
    this.#tree = tree;
    this.pages = pages;
    this.#backing = backing;
  }

  get size(): number {
    return this.#tree.order.length;
  }

  /** The URL id of a node, as stored in the crawl file. */
  idOf(node: number): number {
    return this.#tree.order.get(node);
  }

  nodeOf(id: number): number {
    return this.#tree.position(id);
  }

  find(url: string): number {
    return this.nodeOf(this.pages.urls.find(url));
  }

  url(node: number): string {
    return this.pages.urls.text(this.idOf(node));
  }

  parent(node: number): number {
    return this.nodeOf(this.#tree.parents.get(this.idOf(node)));
  }

  depth(node: number): number {
    return this.#tree.depths.get(this.idOf(node));
  }

  state(node: number): State {
    const id = this.idOf(node);
    if (this.#tree.skipReason(id) !== undefined) return "skipped";
    return this.#tree.is(id, REDIRECT_LOOP) ? "broken" : this.pages.state(id);
  }

  reason(node: number): Reason | undefined {
    const id = this.idOf(node);
    return this.#tree.skipReason(id) ?? (this.#tree.is(id, REDIRECT_LOOP) ? "redirect-loop" : this.pages.reason(id));
  }

  status(node: number): number | undefined {
    return this.pages.status(this.#recordIdOf(node));
  }

  type(node: number): string | undefined {
    return this.pages.type(this.#recordIdOf(node));
  }

  orphan(node: number): boolean {
    return this.#tree.is(this.idOf(node), ORPHAN);
  }

  external(node: number): boolean {
    return this.#tree.is(this.idOf(node), EXTERNAL);
  }

  linkCount(node: number): number {
    return this.pages.linkCount(this.#recordIdOf(node));
  }

  links(node: number): Int32Array {
    const ids = this.pages.links(this.#recordIdOf(node));
    if (ids.length === 0) return NONE;
    const nodes = new Int32Array(ids.length);
    for (let i = 0; i < ids.length; i++) nodes[i] = this.nodeOf(Math.abs(ids[i]));
    return nodes;
  }

  redirectTarget(node: number): number | undefined {
    return this.state(node) === "redirect" ? this.links(node)[0] : undefined;
  }

  facts(node: number, names?: readonly FactName[]): PageFacts {
    const id = this.#recordIdOf(node);
    return this.pages.has(id) ? this.#backing().facts(id, names) : {};
  }

  content(node: number): Uint8Array {
    return this.#backing().content(this.idOf(node));
  }

  gone(): string[] {
    return this.info.finished
      ? this.#backing()
          .gone()
          .filter((url) => !this.#wasFetchedSince(url))
      : [];
  }

  kept(): KeptPage[] {
    return this.#backing()
      .kept()
      .filter(({ url }) => !this.#wasFetchedSince(url));
  }

  earlier(): KeptPage[] {
    return this.#backing().kept("earlier");
  }

  /** A later run may have fetched such a page after all, as `retryBroken` does. Only a refresh sets `change`. */
  #wasFetchedSince(url: string): boolean {
    const node = this.find(url);
    return node >= 0 && hasContent(this, node) && this.facts(node, CHANGE).change === undefined;
  }

  storedRanks(): Float64Array | undefined {
    return this.info.finished ? this.#backing().ranks(this.size) : undefined;
  }

  inSitemaps(): number[] {
    const nodes = this.#backing()
      .inSitemaps()
      .map((id) => this.nodeOf(id));
    return nodes.filter((node) => node >= 0);
  }

  listedAlternates(): Map<number, string> {
    const rows = this.#backing().listedAlternates();
    return new Map(rows.map(([id, json]) => [this.nodeOf(id), json]));
  }

  /** Returns 0, which has no record, for a skipped node. Its own id may have a record from a run with higher limits. */
  #recordIdOf(node: number): number {
    const id = this.idOf(node);
    return this.#tree.skipReason(id) === undefined ? id : 0;
  }
}

/** The graph of a walk in progress. Its nodes are numbered by URL id, because link targets have no position yet. */
export class GrowingGraph extends TreeGraph {
  override idOf(node: number): number {
    return node;
  }

  override nodeOf(id: number): number {
    return id === 0 ? -1 : id;
  }
}
