import { IntList } from "../util/packed-arrays.js";
import { DISCOVERED, EXTERNAL, LinkTree, ORPHAN, REDIRECT_LOOP, START } from "./link-tree.js";
import type { PageTable } from "./page-table.js";
import type { Reason } from "./records.js";
import { MAX_REDIRECTS, redirectChain } from "./redirects.js";
import type { ScopeCache } from "./scope-cache.js";

export const ORDERS = ["bfs", "dfs"] as const;

export interface WalkPlan {
  readonly starts: readonly string[];
  readonly order: (typeof ORDERS)[number];
  /** Infinity for no limit, as with `maxPages`. */
  readonly depth: number;
  readonly maxPages: number;
}

/** What the walk reports as it goes. */
export interface WalkEvents {
  /** Every start URL has been followed to its end, so the scope is final. */
  seedsResolved?(): void;
  /** The click on `id` is over, and the nodes that it settled are final. `page` is where it ended, or 0. */
  linkFollowed?(id: number, page: number): void;
  /** A URL that no link leads to has been queued. */
  listed?(id: number): void;
}

/** Yielded in place of a URL number when the linked pages are done, and `listed` may be filled. */
export const NEED_LISTED = 0;

type Steps<Result = void> = Generator<number, Result, void>;

/**
 * The one-at-a-time walk, which alone decides order, depth, parent and cut. It makes no request: it reads the pages,
 * and yields the number of a URL whose outcome is not there yet. If it is resumed without one, that node is `pending`.
 * So a crawl, a resumed crawl and the export of an unfinished file are the same walk.
 */
export class Walk {
  readonly tree = new LinkTree();
  readonly starts: number[];
  /** Where the redirects of each start URL end, as far as they have been followed. */
  readonly resolvedSeeds: number[] = [];
  /** The breadth-first queue; for depth-first, the roots. The entry at `head` is the click under way. */
  readonly queue = new IntList();
  head = 0;
  visited = 0;
  /** URLs from sitemaps or a folder listing. */
  listed = new IntList();
  events: WalkEvents = {};
  readonly plan: WalkPlan;
  readonly pages: PageTable;
  readonly scopes: ScopeCache;
  /** Targets that are nodes with a reason, unless an ordinary link to them turns up before the end. */
  readonly #leftovers = new Map<number, { parent: number; reason: Reason }>();

  constructor(plan: WalkPlan, pages: PageTable, scopes: ScopeCache) {
    this.plan = plan;
    this.pages = pages;
    this.scopes = scopes;
    this.starts = [...new Set(plan.starts)].map((url) => pages.urls.add(url));
    for (const id of this.starts) {
      scopes.admit(id);
      this.tree.mark(id, START | DISCOVERED);
      this.queue.push(id);
    }
  }

  *steps(): Steps {
    const { tree, plan } = this;
    // Depth-first, the last start comes after the others' subtrees, whose links may lead into its part of the scope.
    if (plan.order === "dfs" && plan.maxPages === Infinity) {
      while (this.resolvedSeeds.length < this.starts.length) yield* this.#landNextStart();
    }
    yield* this.#drain();
    yield NEED_LISTED;
    for (let i = 0; i < this.listed.length; i++) {
      const id = this.listed.get(i);
      if (tree.is(id, DISCOVERED) || this.scopes.of(id) !== "inside") continue;
      tree.mark(id, DISCOVERED | ORPHAN);
      this.queue.push(id);
      this.events.listed?.(id);
    }
    yield* this.#drain();
    for (const [id, { parent, reason }] of this.#leftovers) {
      if (tree.has(id)) continue;
      tree.setParent(id, parent, tree.depths.get(parent) + (reason === "hint" ? 1 : 0));
      tree.append(id, reason);
    }
  }

  *#drain(): Steps {
    for (; this.head < this.queue.length; this.head++) {
      if (this.head === this.resolvedSeeds.length && this.resolvedSeeds.length < this.starts.length)
        yield* this.#landNextStart();
      const id = this.queue.get(this.head);
      const page = yield* this.#click(id, this.tree.parents.get(id), this.tree.depths.get(id));
      if (page === 0) continue;
      if (this.plan.order === "bfs") this.#enqueueLinks(page);
      else yield* this.#descend(page);
    }
  }

  #enqueueLinks(page: number): void {
    const { tree } = this;
    const depth = tree.depths.get(page) + 1;
    const links = this.pages.links(page);
    for (let i = 0; i < links.length; i++) {
      const id = links[i];
      if (id < 0) this.#leave(-id, page, "hint");
      else if (!tree.is(id, DISCOVERED)) {
        tree.mark(id, DISCOVERED);
        tree.setParent(id, page, depth);
        this.queue.push(id);
      }
    }
  }

  /** The recursive walk below `root`, with its stack in a packed array of page and position. */
  *#descend(root: number): Steps {
    const stack = new IntList();
    stack.push(root);
    stack.push(0);
    while (stack.length > 0) {
      let next = stack.pop();
      const page = stack.pop();
      const links = this.pages.links(page);
      let child = 0;
      while (child === 0 && next < links.length) {
        const id = links[next++];
        if (id < 0) this.#leave(-id, page, "hint");
        else child = yield* this.#click(id, page, this.tree.depths.get(page) + 1);
      }
      if (child !== 0) for (const item of [page, next, child, 0]) stack.push(item);
    }
  }

  /**
   * Follows one link through its redirects. Returns the newly visited node whose links come next, or 0.
   * Each click has its own MAX_REDIRECTS, also through redirects that an earlier click visited. So the set of visited URLs
   * does not depend on the order of the clicks, which is what lets the fetchers run ahead.
   */
  *#click(first: number, from: number, depth: number): Steps<number> {
    const { tree, pages } = this;
    const firstPlace = tree.order.length;
    let page = 0;
    for (let id = first, parent = from, hops = 0; ; hops++) {
      const fresh = !tree.has(id);
      if (hops > MAX_REDIRECTS) {
        if (fresh) this.#leave(id, parent, "trap");
        this.#markEndless(first, id, firstPlace);
        break;
      }
      if (fresh) yield* this.#visit(id, parent, depth);
      if (tree.skipReason(id) !== undefined) break;
      const target = pages.redirectTarget(id);
      // Where an outside link leads back into the site, its target waits its turn like any other link.
      if (target === undefined || (tree.is(id, EXTERNAL) && this.scopes.of(target) === "inside")) {
        if (fresh) page = id;
        break;
      }
      parent = id;
      id = target;
    }
    this.events.linkFollowed?.(first, page);
    return page;
  }

  *#visit(id: number, parent: number, depth: number): Steps {
    const { tree, pages, plan } = this;
    if (!tree.is(id, START | ORPHAN)) tree.setParent(id, parent, depth);
    tree.mark(id, DISCOVERED);
    const verdict = this.scopes.of(id);
    if (verdict !== "inside" && verdict !== "outside") return tree.append(id, verdict);
    if (verdict === "inside" && depth > plan.depth) return tree.append(id, "depth");
    if (verdict === "inside" && this.visited >= plan.maxPages) return tree.append(id, "limit");
    if (!pages.has(id)) yield id;
    if (verdict === "outside") tree.mark(id, EXTERNAL);
    else if (pages.state(id) !== "skipped") this.visited++;
    tree.append(id);
  }

  /** In a loop no node leads anywhere. In a chain that is merely too long, only the click on its first node fails. */
  #markEndless(first: number, last: number, firstPlace: number): void {
    const { tree, pages } = this;
    const loops = redirectChain(pages, first).includes(last);
    for (let place = firstPlace; place < tree.order.length; place++) {
      const id = tree.order.get(place);
      if (loops || id === first) tree.mark(id, REDIRECT_LOOP);
    }
  }

  /** Follows a start URL's redirects before it is clicked, as they may widen the scope. */
  *#landNextStart(): Steps {
    const { pages, scopes } = this;
    const start = this.starts[this.resolvedSeeds.length];
    const startUrl = pages.urls.text(start);
    const most = Math.min(MAX_REDIRECTS + 1, this.plan.maxPages - this.visited);
    let id = start;
    for (let hops = 0; hops < most && this.tree.skipReason(id) === undefined; hops++) {
      if (!pages.has(id)) yield id;
      const target = pages.redirectTarget(id);
      if (target === undefined || !scopes.scope.followSeedRedirect(startUrl, pages.urls.text(target))) break;
      scopes.admit(target);
      id = target;
    }
    scopes.scope.addSeedFolder(startUrl, pages.urls.text(id));
    if (this.resolvedSeeds.push(id) < this.starts.length) return;
    scopes.forgetExclusions();
    this.events.seedsResolved?.();
  }

  #leave(id: number, parent: number, reason: Reason): void {
    if (!this.#leftovers.has(id)) this.#leftovers.set(id, { parent, reason });
  }
}
