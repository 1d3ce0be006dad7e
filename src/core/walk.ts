import { IntList } from "../util/int-list.js";
import { DISCOVERED, EXTERNAL, LinkTree, ORPHAN, REDIRECT_LOOP, START } from "./link-tree.js";
import { isHtml } from "./media-types.js";
import { hostnameOf } from "./origin.js";
import type { PageTable } from "./page-table.js";
import type { Reason } from "./records.js";
import { MAX_REDIRECTS, redirectChain } from "./redirects.js";
import type { ScopeDecision } from "./scope.js";
import type { ScopeCache } from "./scope-cache.js";
import { Traps } from "./traps.js";

export const ORDERS = ["bfs", "dfs"] as const;

export interface WalkPlan {
  readonly starts: readonly string[];
  readonly order: (typeof ORDERS)[number];
  /** Infinity means no limit, here and in `maxPages`. */
  readonly depth: number;
  readonly maxPages: number;
  readonly followTraps: boolean;
}

/** What the walk reports as it goes. */
export interface WalkEvents {
  /** A start URL redirects to `id`, which is now in scope. */
  admitted?(id: number): void;
  /** Every start URL has been followed to its end, so the scope is final. */
  seedsResolved?(): void;
  /** The link to `id` has been followed, and the nodes that it added are final. `page` is where it ended, or 0. */
  linkFollowed?(id: number, page: number): void;
  /** The walk will reach `id` at this depth or less, which no record shows by itself. */
  certain?(id: number, depth: number): void;
}

/** The walk yields this instead of a URL id when it has visited all linked pages and needs `listed` to be filled. */
export const NEED_LISTED = 0;
/** The walk yields this regularly, so that a long run of records that are already there holds up no request. */
export const PAUSE = -1;
const NODES_PER_PAUSE = 4096;

type Steps<Result = void> = Generator<number, Result, void>;

/**
 * The sequential walk, which alone decides the order, the depths, the parents and where a limit applies. It makes no
 * request: it reads the page table, and yields the id of any URL whose record is missing. If it is resumed without that
 * record, the node is `pending`. So a crawl, a resumed crawl and the export of an unfinished file are the same walk.
 *
 * The record of a redirect may be replaced when its chain turns out to be a detour. So the walk acts on no redirect
 * until it has the records of the whole chain, and a replaced record leaves no trace in the tree or the scope.
 */
export class Walk {
  readonly tree = new LinkTree();
  readonly starts: number[];
  /** Where the redirects of each start URL end, as far as they have been followed. */
  readonly resolvedSeeds: number[] = [];
  /** The breadth-first queue, or the roots of a depth-first walk. The entry at `head` is being followed. */
  readonly queue = new IntList();
  head = 0;
  visited = 0;
  /** The walk is following links that it had cut, ahead of the queue. */
  isGoingBack = false;
  /** The URLs from sitemaps or a folder listing. */
  listed = new IntList();
  events: WalkEvents = {};
  readonly plan: WalkPlan;
  readonly pages: PageTable;
  readonly scopes: ScopeCache;
  readonly traps: Traps | undefined;
  /** These URLs become skipped nodes at the end of the walk, unless an ordinary link reaches them first. */
  readonly #deferred = new Map<number, { parent: number; depth: number; reason: Reason }>();
  /** The URLs that were requested to resolve a start URL that redirects. */
  readonly #seedHops = new Set<number>();
  readonly #startIds: ReadonlySet<number>;
  /** The redirects that have decided the scope. */
  readonly #seedRedirects = new Set<number>();
  /** The path of a depth-first walk: each page, and the index of its next link. */
  readonly #stack = new IntList();
  /** The last link has made its page productive, so the links that were cut there are to be followed after all. */
  #reopens = false;

  constructor(plan: WalkPlan, pages: PageTable, scopes: ScopeCache) {
    this.plan = plan;
    this.pages = pages;
    this.scopes = scopes;
    const onSure = (id: number, page: number): void => this.events.certain?.(id, this.tree.depths.get(page) + 1);
    this.traps = plan.followTraps ? undefined : new Traps(pages, onSure);
    this.starts = [...new Set(plan.starts)].map((url) => pages.urls.add(url));
    this.#startIds = new Set(this.starts);
    for (const id of this.starts) {
      scopes.admit(id);
      this.traps?.admit(id);
      this.tree.mark(id, START | DISCOVERED);
      this.queue.push(id);
    }
  }

  *steps(): Steps {
    const { tree, plan } = this;
    // A depth-first walk reaches a later start URL only after the subtrees of the earlier ones. Those may link into its
    // part of the scope, so all start URLs are resolved first.
    if (plan.order === "dfs" && plan.maxPages === Infinity) {
      while (this.resolvedSeeds.length < this.starts.length) yield* this.#resolveNextSeed();
    }
    yield* this.#drain();
    for (const id of this.#deferred.keys()) {
      if (tree.has(id) || this.visited >= plan.maxPages || !this.traps?.deservesRetry(id)) continue;
      tree.mark(id, DISCOVERED);
      this.queue.push(id);
      yield* this.#drain();
    }
    yield NEED_LISTED;
    // Where no start URL is a page to follow links from, the listed pages take their place, and are not orphans.
    const role = this.resolvedSeeds.some((id) => isHtml(this.pages.type(id))) ? ORPHAN : START;
    for (let i = 0; i < this.listed.length; i++) {
      const id = this.listed.get(i);
      if (tree.is(id, DISCOVERED) || this.scopes.of(id) !== "inside") continue;
      // The pages that would link to it may be unread too, so it cannot be called an orphan.
      const root = this.isUnread(id) ? START : role;
      tree.mark(id, DISCOVERED | (this.traps?.wasCut(id) ? 0 : root));
      this.traps?.admit(id);
      this.queue.push(id);
      this.events.certain?.(id, tree.depths.get(id));
    }
    yield* this.#drain();
    for (const [id, { parent, depth, reason }] of this.#deferred) {
      if (tree.has(id)) continue;
      tree.setParent(id, parent, depth);
      tree.append(id, reason === "hint" ? this.scopes.scope.reasonOfHint(this.pages.urls.text(id)) : reason);
    }
  }

  /** Whether the walk has acted on a redirect, whose record must then stay as it is. */
  hasUsed(id: number): boolean {
    return this.tree.has(id) || this.#seedRedirects.has(id);
  }

  /** Whether the entry of the queue at `position` is followed even if all before it turn out to be unproductive. */
  escapesTraps(position: number): boolean {
    const { traps } = this;
    const id = this.queue.get(position);
    if (!traps || traps.isSure(id) || this.scopes.of(id) !== "inside") return true;
    return traps.budgetFor(id, this.tree.parents.get(id)) > position - this.head;
  }

  /** Whether a URL is requested as an external link. */
  isExternal(id: number): boolean {
    return this.scopes.of(id) === "outside" && !this.#seedHops.has(id);
  }

  /** Whether a URL is requested without being read. A start URL and the targets of its redirects are always read. */
  isUnread(id: number): boolean {
    const { noDescend } = this.scopes.scope;
    if (!noDescend || this.#startIds.has(id) || this.#seedHops.has(id)) return false;
    return noDescend(this.pages.urls.text(id));
  }

  *#drain(): Steps {
    for (; this.head < this.queue.length; this.head++) {
      if (this.head === this.resolvedSeeds.length && this.resolvedSeeds.length < this.starts.length)
        yield* this.#resolveNextSeed();
      const id = this.queue.get(this.head);
      const from = this.tree.parents.get(id);
      const page = yield* this.#followLink(id, from, this.tree.depths.get(id));
      const reopens = this.#reopens;
      if (this.plan.order === "dfs") yield* this.#descend(page);
      else this.#enqueueLinks(page);
      if (reopens && this.plan.order === "bfs") yield* this.#followCutLinks(from);
    }
  }

  /** Goes back to the links of a page that has turned productive. They are as deep as the link that showed it. */
  *#followCutLinks(page: number): Steps {
    const { tree } = this;
    this.isGoingBack = true;
    for (const id of this.pages.links(page).filter((link) => link > 0 && this.traps?.wasCut(link))) {
      this.#enqueueLinks(yield* this.#followLink(id, page, tree.depths.get(page) + 1));
    }
    this.isGoingBack = false;
  }

  #enqueueLinks(page: number): void {
    const { tree } = this;
    const depth = tree.depths.get(page) + 1;
    const links = this.pages.links(page);
    for (let i = 0; i < links.length; i++) {
      const id = links[i];
      if (id < 0) this.#defer(-id, page, depth, "hint");
      else if (!tree.is(id, DISCOVERED)) {
        tree.mark(id, DISCOVERED);
        tree.setParent(id, page, depth);
        this.queue.push(id);
      }
    }
  }

  /** Walks depth-first below `root`. */
  *#descend(root: number): Steps {
    const stack = this.#stack;
    stack.push(root);
    stack.push(0);
    while (stack.length > 0) {
      let next = stack.pop();
      const page = stack.pop();
      let child = 0;
      while (child === 0 && next < this.pages.linkCount(page)) {
        const id = this.pages.links(page)[next++];
        const depth = this.tree.depths.get(page) + 1;
        if (id < 0) this.#defer(-id, page, depth, "hint");
        else child = yield* this.#followLink(id, page, depth);
        if (id > 0 && this.#reopens) next = 0;
      }
      if (child !== 0) for (const item of [page, next, child, 0]) stack.push(item);
    }
  }

  /**
   * Follows one link through its redirects. Returns the newly visited node whose links come next, or 0. Each link may
   * take `MAX_REDIRECTS` hops, including hops through redirects that an earlier link visited. So the set of visited
   * URLs does not depend on the order of the links, which makes prefetching possible.
   */
  *#followLink(first: number, from: number, depth: number): Steps<number> {
    const { tree, pages, traps } = this;
    const firstPosition = tree.order.length;
    const isJudged = traps && !tree.has(first) && this.scopes.of(first) === "inside" && depth <= this.plan.depth;
    this.#reopens = false;
    if (isJudged && !traps.isSure(first) && this.visited < this.plan.maxPages) {
      if (traps.cuts(first, from)) {
        tree.unmark(first, DISCOVERED);
        tree.setParent(first, from, depth);
        this.#defer(first, from, depth, "trap");
        return 0;
      }
      this.events.certain?.(first, depth);
    }
    let page = 0;
    for (let id = first, parent = from, hops = 0; ; hops++) {
      const isNew = !tree.has(id);
      if (hops > MAX_REDIRECTS) {
        if (isNew) this.#defer(id, parent, depth, "trap");
        this.#markRedirectLoop(first, id, firstPosition);
        break;
      }
      if (isNew) yield* this.#visit(id, parent, depth, MAX_REDIRECTS - hops);
      if (tree.skipReason(id) !== undefined) break;
      const target = pages.redirectTarget(id);
      // If an external link redirects back into the site, its target is queued like any other link.
      if (target === undefined || (tree.is(id, EXTERNAL) && this.scopes.of(target) === "inside")) {
        if (isNew) page = id;
        break;
      }
      parent = id;
      id = target;
    }
    if (traps && tree.order.length > firstPosition && tree.skipReason(first) === undefined) {
      this.#reopens = traps.judge(isJudged ? first : 0, page, from, tree.is(first, START));
    }
    this.events.linkFollowed?.(first, page);
    return page;
  }

  *#visit(id: number, parent: number, depth: number, maxHops: number): Steps {
    const { tree, pages, plan } = this;
    if (!tree.is(id, START | ORPHAN)) tree.setParent(id, parent, depth);
    tree.mark(id, DISCOVERED);
    const decision = this.scopes.of(id);
    if (decision !== "inside" && decision !== "outside") return tree.append(id, decision);
    if (decision === "inside" && depth > plan.depth) return tree.append(id, "depth");
    if (decision === "inside" && this.visited >= plan.maxPages) return tree.append(id, "limit");
    if (tree.order.length % NODES_PER_PAUSE === NODES_PER_PAUSE - 1) yield PAUSE;
    if (!pages.has(id)) yield id;
    if (pages.redirectTarget(id) !== undefined) yield* this.#awaitChain(() => this.#missingHop(id, depth, maxHops));
    if (decision === "outside") tree.mark(id, EXTERNAL);
    else if (pages.state(id) !== "skipped") this.visited++;
    tree.append(id);
  }

  /** Waits until `missingHop` returns 0. It is called anew after each record, as an earlier one may have been replaced. */
  *#awaitChain(missingHop: () => number): Steps {
    for (let id = missingHop(); id !== 0; id = missingHop()) {
      yield id;
      if (!this.pages.has(id)) return;
    }
  }

  /** Returns the URL without a record that `#followLink` would request on its way from `first`, or 0. */
  #missingHop(first: number, depth: number, maxHops: number): number {
    const { tree, pages, plan } = this;
    let remaining = plan.maxPages - this.visited;
    let previous: ScopeDecision | undefined;
    for (const id of redirectChain(pages, first).slice(0, maxHops + 1)) {
      const decision = this.scopes.of(id);
      if (tree.skipReason(id) !== undefined || (decision !== "inside" && decision !== "outside")) break;
      if (decision === "inside" && previous === "outside") break;
      if (decision === "inside" && !tree.has(id) && (depth > plan.depth || remaining-- <= 0)) break;
      if (!pages.has(id)) return id;
      previous = decision;
    }
    return 0;
  }

  /** In a loop, every new node is broken. In a chain that is only too long, just the first node is. */
  #markRedirectLoop(first: number, last: number, firstPosition: number): void {
    const { tree, pages } = this;
    const loops = redirectChain(pages, first).includes(last);
    for (let position = firstPosition; position < tree.order.length; position++) {
      const id = tree.order.get(position);
      if (loops || id === first) tree.mark(id, REDIRECT_LOOP);
    }
  }

  /** Follows the redirects of a start URL before the walk visits it, because they may widen the scope. */
  *#resolveNextSeed(): Steps {
    const { pages, scopes } = this;
    const start = this.starts[this.resolvedSeeds.length];
    const startUrl = pages.urls.text(start);
    const maxRequests = Math.min(MAX_REDIRECTS + 1, this.plan.maxPages - this.visited);
    const allowedChain = (): number[] => this.#allowedChain(start, maxRequests);
    yield* this.#awaitChain(() => this.#missingSeedHop(allowedChain().slice(0, maxRequests)));
    scopes.scope.provisionalHost = undefined;
    let id = start;
    for (const target of allowedChain().slice(1)) {
      this.#seedRedirects.add(id);
      scopes.scope.addSeedHost(pages.urls.text(target));
      scopes.admit(target);
      this.events.admitted?.(target);
      id = target;
    }
    scopes.scope.addSeedFolder(startUrl, pages.urls.text(id));
    if (this.resolvedSeeds.push(id) < this.starts.length) return;
    scopes.forgetExclusions();
    this.events.seedsResolved?.();
  }

  /** Returns a start URL and the targets of its first redirects, as far as they may be followed. */
  #allowedChain(start: number, maxRedirects: number): number[] {
    const { pages, scopes, tree } = this;
    const chain = [start];
    for (let id = start; chain.length <= maxRedirects && tree.skipReason(id) === undefined; chain.push(id)) {
      const target = pages.redirectTarget(id);
      if (!target || !scopes.scope.allowsSeedRedirect(pages.urls.text(start), pages.urls.text(target))) break;
      id = target;
    }
    return chain;
  }

  /** Returns the last URL of a start URL's chain if it has yet to be requested, and lets it be requested as a page. */
  #missingSeedHop(chain: readonly number[]): number {
    const id = chain.at(-1);
    if (id === undefined || this.pages.has(id) || this.tree.skipReason(id) !== undefined) return 0;
    if (chain.length > 1) this.#seedHops.add(id);
    const url = this.pages.urls.text(id);
    if (!this.scopes.scope.includesHost(url)) this.scopes.scope.provisionalHost = hostnameOf(url);
    return id;
  }

  #defer(id: number, parent: number, depth: number, reason: Reason): void {
    if (!this.#deferred.has(id)) this.#deferred.set(id, { parent, depth, reason });
  }
}
