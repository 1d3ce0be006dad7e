import type { CrawlInfo, Graph } from "./graph.js";
import type { Ledger } from "./ledger.js";
import type { LinkList } from "./links.js";
import type { Reason, State } from "./records.js";
import { ENDLESS, ORPHAN, OUTSIDE, type Tree } from "./tree.js";
import type { PageFacts } from "./visitor.js";

const NONE = new Int32Array(0);

/** The graph that a walk's decisions and the ledger's outcomes make together. */
export class TreeGraph implements Graph {
  readonly info: CrawlInfo;
  protected readonly tree: Tree;
  protected readonly ledger: Ledger;
  private readonly readFacts: (id: number) => PageFacts;

  constructor(info: CrawlInfo, tree: Tree, ledger: Ledger, readFacts: (id: number) => PageFacts) {
    this.info = info;
    this.tree = tree;
    this.ledger = ledger;
    this.readFacts = readFacts;
  }

  get size(): number {
    return this.tree.order.length;
  }

  /** The URL number of a node, as the file has it. */
  idOf(node: number): number {
    return this.tree.order.get(node);
  }

  protected nodeOf(id: number): number {
    return this.tree.place(id);
  }

  find(url: string): number {
    return this.nodeOf(this.ledger.urls.find(url));
  }

  url(node: number): string {
    return this.ledger.urls.text(this.idOf(node));
  }

  parent(node: number): number {
    return this.nodeOf(this.tree.parents.get(this.idOf(node)));
  }

  depth(node: number): number {
    return this.tree.depths.get(this.idOf(node));
  }

  state(node: number): State {
    const id = this.idOf(node);
    if (this.tree.refusal(id) !== undefined) return "skipped";
    return this.tree.is(id, ENDLESS) ? "broken" : this.ledger.state(id);
  }

  reason(node: number): Reason | undefined {
    const id = this.idOf(node);
    return this.tree.refusal(id) ?? (this.tree.is(id, ENDLESS) ? "redirect-loop" : this.ledger.reason(id));
  }

  status(node: number): number | undefined {
    return this.ledger.status(this.answerOf(node));
  }

  type(node: number): string | undefined {
    return this.ledger.type(this.answerOf(node));
  }

  orphan(node: number): boolean {
    return this.tree.is(this.idOf(node), ORPHAN);
  }

  external(node: number): boolean {
    return this.tree.is(this.idOf(node), OUTSIDE);
  }

  linkCount(node: number): number {
    return this.ledger.linkCount(this.answerOf(node));
  }

  links(node: number): Int32Array {
    const ids = this.ledger.links(this.answerOf(node));
    if (ids.length === 0) return NONE;
    const nodes = new Int32Array(ids.length);
    for (let i = 0; i < ids.length; i++) nodes[i] = this.nodeOf(Math.abs(ids[i]));
    return nodes;
  }

  /** The links of a node as its visitor gave them. */
  linkList(node: number): LinkList {
    return this.ledger.urls.packIds(this.ledger.links(this.answerOf(node)));
  }

  facts(node: number): PageFacts {
    const id = this.answerOf(node);
    return this.ledger.has(id) ? this.readFacts(id) : {};
  }

  /** 0, which has no outcome, for a node that the walk refused: it may have one from a run with wider limits. */
  private answerOf(node: number): number {
    const id = this.idOf(node);
    return this.tree.refusal(id) === undefined ? id : 0;
  }
}

/** The graph of a walk under way, whose nodes go by URL number, as the targets of links have no place yet. */
export class GrowingGraph extends TreeGraph {
  override idOf(node: number): number {
    return node;
  }

  protected override nodeOf(id: number): number {
    return id === 0 ? -1 : id;
  }
}
