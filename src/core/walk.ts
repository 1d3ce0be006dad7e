import type { Ledger } from "./ledger.js";
import { Ints } from "./packed.js";
import { MOST_HOPS, type Reason } from "./records.js";
import { ENDLESS, FOUND, ORPHAN, OUTSIDE, START, Tree } from "./tree.js";
import type { Verdicts } from "./verdicts.js";

export const ORDERS = ["bfs", "dfs"] as const;

export interface Plan {
  readonly starts: readonly string[];
  readonly order: (typeof ORDERS)[number];
  /** Infinity for no limit, as with `maxPages`. */
  readonly depth: number;
  readonly maxPages: number;
}

/** What the walk reports as it goes. */
export interface WalkEvents {
  /** Every start URL has been followed to its end, so the scope is final. */
  landed?(): void;
  /** The click on `id` is over, and the nodes that it settled are final. `page` is where it ended, or 0. */
  clicked?(id: number, page: number): void;
  /** A URL that no link leads to has been queued. */
  listed?(id: number): void;
}

/** Yielded in place of a URL number when the linked pages are done, and `listed` may be filled. */
export const NEED_LISTED = 0;

type Steps<Result = void> = Generator<number, Result, void>;

/**
 * The one-at-a-time walk, which alone decides order, depth, parent and cut. It makes no request: it reads the ledger,
 * and yields the number of a URL whose outcome is not there yet. If it is resumed without one, that node is `pending`.
 * So a crawl, a resumed crawl and the export of an unfinished file are the same walk.
 */
export class Walk {
  readonly tree = new Tree();
  readonly starts: number[];
  /** Where the redirects of each start URL end, as far as they have been followed. */
  readonly landings: number[] = [];
  /** The breadth-first queue; for depth-first, the roots. The entry at `head` is the click under way. */
  readonly queue = new Ints();
  head = 0;
  visited = 0;
  /** URLs from sitemaps or a folder listing. */
  listed = new Ints();
  events: WalkEvents = {};
  readonly plan: Plan;
  readonly ledger: Ledger;
  readonly verdicts: Verdicts;
  /** Targets that are nodes with a reason, unless an ordinary link to them turns up before the end. */
  private readonly leftovers = new Map<number, { parent: number; reason: Reason }>();

  constructor(plan: Plan, ledger: Ledger, verdicts: Verdicts) {
    this.plan = plan;
    this.ledger = ledger;
    this.verdicts = verdicts;
    this.starts = [...new Set(plan.starts)].map((url) => ledger.urls.add(url));
    for (const id of this.starts) {
      verdicts.admit(id);
      this.tree.mark(id, START | FOUND);
      this.queue.push(id);
    }
  }

  *steps(): Steps {
    const { tree, plan } = this;
    // Depth-first, the last start comes after the others' subtrees, whose links may lead into its part of the scope.
    if (plan.order === "dfs" && plan.maxPages === Infinity) {
      while (this.landings.length < this.starts.length) yield* this.landNextStart();
    }
    yield* this.drain();
    yield NEED_LISTED;
    for (let i = 0; i < this.listed.length; i++) {
      const id = this.listed.get(i);
      if (tree.is(id, FOUND) || this.verdicts.of(id) !== "inside") continue;
      tree.mark(id, FOUND | ORPHAN);
      this.queue.push(id);
      this.events.listed?.(id);
    }
    yield* this.drain();
    for (const [id, { parent, reason }] of this.leftovers) {
      if (tree.isSettled(id)) continue;
      tree.hang(id, parent, tree.depths.get(parent) + (reason === "hint" ? 1 : 0));
      tree.settle(id, reason);
    }
  }

  private *drain(): Steps {
    for (; this.head < this.queue.length; this.head++) {
      if (this.head === this.landings.length && this.landings.length < this.starts.length) yield* this.landNextStart();
      const id = this.queue.get(this.head);
      const page = yield* this.click(id, this.tree.parents.get(id), this.tree.depths.get(id));
      if (page === 0) continue;
      if (this.plan.order === "bfs") this.enqueueLinks(page);
      else yield* this.descend(page);
    }
  }

  private enqueueLinks(page: number): void {
    const { tree } = this;
    const depth = tree.depths.get(page) + 1;
    const links = this.ledger.links(page);
    for (let i = 0; i < links.length; i++) {
      const id = links[i];
      if (id < 0) this.leave(-id, page, "hint");
      else if (!tree.is(id, FOUND)) {
        tree.mark(id, FOUND);
        tree.hang(id, page, depth);
        this.queue.push(id);
      }
    }
  }

  /** The recursive walk below `root`, with its stack in a packed array of page and position. */
  private *descend(root: number): Steps {
    const stack = new Ints();
    stack.push(root);
    stack.push(0);
    while (stack.length > 0) {
      let next = stack.pop();
      const page = stack.pop();
      const links = this.ledger.links(page);
      let child = 0;
      while (child === 0 && next < links.length) {
        const id = links[next++];
        if (id < 0) this.leave(-id, page, "hint");
        else child = yield* this.click(id, page, this.tree.depths.get(page) + 1);
      }
      if (child !== 0) for (const item of [page, next, child, 0]) stack.push(item);
    }
  }

  /**
   * Follows one link through its redirects. Returns the newly visited node whose links come next, or 0.
   * Each click has its own MOST_HOPS, also through redirects that an earlier click visited. So the set of visited URLs
   * does not depend on the order of the clicks, which is what lets the fetchers run ahead.
   */
  private *click(first: number, from: number, depth: number): Steps<number> {
    const { tree, ledger } = this;
    const firstPlace = tree.order.length;
    let page = 0;
    for (let id = first, parent = from, hops = 0; ; hops++) {
      const fresh = !tree.isSettled(id);
      if (hops > MOST_HOPS) {
        if (fresh) this.leave(id, parent, "trap");
        this.markEndless(first, id, firstPlace);
        break;
      }
      if (fresh) yield* this.visit(id, parent, depth);
      if (tree.refusal(id) !== undefined) break;
      const target = ledger.target(id);
      // Where an outside link leads back into the site, its target waits its turn like any other link.
      if (target === 0 || (tree.is(id, OUTSIDE) && this.verdicts.of(target) === "inside")) {
        if (fresh) page = id;
        break;
      }
      parent = id;
      id = target;
    }
    this.events.clicked?.(first, page);
    return page;
  }

  private *visit(id: number, parent: number, depth: number): Steps {
    const { tree, ledger, plan } = this;
    if (!tree.is(id, START | ORPHAN)) tree.hang(id, parent, depth);
    tree.mark(id, FOUND);
    const verdict = this.verdicts.of(id);
    if (verdict !== "inside" && verdict !== "outside") return tree.settle(id, verdict);
    if (verdict === "inside" && depth > plan.depth) return tree.settle(id, "depth");
    if (verdict === "inside" && this.visited >= plan.maxPages) return tree.settle(id, "limit");
    if (!ledger.has(id)) yield id;
    if (verdict === "outside") tree.mark(id, OUTSIDE);
    else if (ledger.state(id) !== "skipped") this.visited++;
    tree.settle(id);
  }

  /** In a loop no node leads anywhere. In a chain that is merely too long, only the click on its first node fails. */
  private markEndless(first: number, last: number, firstPlace: number): void {
    const { tree, ledger } = this;
    let loops = false;
    for (let id = first, hops = 0; hops <= MOST_HOPS; hops++, id = ledger.target(id)) loops ||= id === last;
    for (let place = firstPlace; place < tree.order.length; place++) {
      const id = tree.order.get(place);
      if (loops || id === first) tree.mark(id, ENDLESS);
    }
  }

  /** Follows a start URL's redirects before it is clicked, as they may widen the scope. */
  private *landNextStart(): Steps {
    const { ledger, verdicts } = this;
    const start = this.starts[this.landings.length];
    const startUrl = ledger.urls.text(start);
    const most = Math.min(MOST_HOPS + 1, this.plan.maxPages - this.visited);
    let id = start;
    for (let hops = 0; hops < most && this.tree.refusal(id) === undefined; hops++) {
      if (!ledger.has(id)) yield id;
      const target = ledger.target(id);
      if (target === 0 || !verdicts.scope.followStart(startUrl, ledger.urls.text(target))) break;
      verdicts.admit(target);
      id = target;
    }
    verdicts.scope.land(startUrl, ledger.urls.text(id));
    if (this.landings.push(id) < this.starts.length) return;
    verdicts.forgetRefusals();
    this.events.landed?.();
  }

  private leave(id: number, parent: number, reason: Reason): void {
    if (!this.leftovers.has(id)) this.leftovers.set(id, { parent, reason });
  }
}
