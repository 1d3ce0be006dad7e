import { ignore } from "../util/errors.js";
import type { IntList } from "../util/int-list.js";
import { Frontier } from "./frontier.js";
import { Lookahead } from "./lookahead.js";
import { hostnameOf } from "./origin.js";
import { PageBudget } from "./page-budget.js";
import { Prefetcher } from "./prefetcher.js";
import { MAX_REDIRECTS } from "./redirects.js";
import { requestFor, type Visitor, type VisitRequest, type VisitResult } from "./visitor.js";
import { NEED_LISTED, PAUSE, type Walk } from "./walk.js";

/** How the URLs of a crawl are fetched. */
export interface Fetcher {
  readonly visit: Visitor;
  /** The limit on visits in flight: for each host if `perHost` is set, and otherwise in total. */
  readonly maxVisits: number;
  readonly perHost: boolean;
  /** Whether a visit can end in a redirect. */
  readonly redirects: boolean;
}

/** A visited URL on its way through the sinks. */
export interface CrawledPage {
  readonly id: number;
  readonly url: string;
  readonly result: VisitResult;
  /** The URL ids of its links, negative for a connection hint. The array is reused once the sink has finished. */
  linkIds: Int32Array;
}

/**
 * Receives each page when it arrives, in no particular order. A page counts as done only when every sink has finished
 * with it, and keeps its place among the visits in flight until then. So a slow sink pauses the frontier.
 */
export type Sink = (page: CrawledPage) => void | Promise<void>;

export interface SchedulerHooks {
  /** Sees each page before the sinks do. It returns false for a page that it has passed to `repeat`. */
  review?(page: CrawledPage): boolean;
  /** Each page passes through these in order. */
  readonly sinks: readonly Sink[];
  /** Called for each node once it is final, in the order of the records. The next call waits for a promise. */
  onNode?(id: number): Promise<unknown> | undefined;
  /** Called when the redirects of all start URLs have been followed. It may throw to stop the crawl. */
  onSeedsResolved(): void;
  /** Returns the ids of the URLs that sitemaps or a folder listing name. */
  listed(): Promise<IntList>;
}

export interface Progress {
  /** The URLs that were fetched in this run. */
  readonly done: number;
  /** The URLs that are waiting or in flight. */
  readonly queued: number;
  /** How many of `done` are broken or blocked. */
  readonly errors: number;
  /** In a cluster, the number of live workers. */
  readonly workers?: number;
}

/** Runs a walk to its end. It fetches the URL that the walk is waiting for, and prefetches those that it will need. */
export class Scheduler {
  readonly #walk: Walk;
  readonly #steps: Generator<number, void, void>;
  readonly #fetcher: Fetcher;
  readonly #hooks: SchedulerHooks;
  readonly #signal: AbortSignal;
  readonly #frontier: Frontier;
  readonly #prefetcher: Prefetcher;
  readonly #budget: PageBudget | undefined;
  readonly #lookahead: Lookahead | undefined;
  /** The pages that an asynchronous sink is still working on. */
  readonly #inSinks = new Set<number>();
  readonly #repeating = new Set<number>();
  /** The visits that began before their URL was certain to be within `maxPages`. No sink sees one until it is. */
  readonly #early = new Map<number, Promise<VisitResult>>();
  /** The URL that the walk is waiting for. */
  #needed = NEED_LISTED;
  #nextSlice: NodeJS.Immediate | undefined;
  #walked = false;
  #reported = 0;
  #awaitsOnNode = false;
  #done = 0;
  #errors = 0;
  /** Undefined unless the crawl is running. */
  #finish: (() => void) | undefined;
  #fail: (error: unknown) => void = ignore;

  /** Up to `maxUnused` requests go unused if redirects take the places of their pages under `maxPages`. */
  constructor(walk: Walk, fetcher: Fetcher, hooks: SchedulerHooks, signal: AbortSignal, maxUnused = 0) {
    this.#walk = walk;
    this.#steps = walk.steps();
    this.#fetcher = fetcher;
    this.#hooks = hooks;
    this.#signal = signal;
    this.#frontier = new Frontier(fetcher.maxVisits);
    this.#prefetcher = new Prefetcher(walk, (id) => this.#enqueue(id));
    const limited = walk.plan.maxPages !== Infinity;
    const earlyVisits = { limit: maxUnused, start: (id: number) => this.#visitEarly(id) };
    const maxHops = fetcher.redirects ? MAX_REDIRECTS : 0;
    this.#budget = limited ? new PageBudget(walk, this.#prefetcher, maxHops, earlyVisits) : undefined;
    this.#lookahead = limited ? undefined : new Lookahead(walk, this.#prefetcher);
    walk.events = {
      admitted: (id) => this.#prefetcher.onRecord(id),
      seedsResolved: () => {
        hooks.onSeedsResolved();
        this.#budget?.onSeedsResolved();
        this.#prefetcher.onSeedsResolved();
      },
      linkFollowed: (id, page) => {
        this.#budget?.onLinkFollowed(id, page);
        this.#reportNodes();
      },
      certain: limited ? undefined : (id, depth) => this.#prefetcher.add(id, depth),
    };
  }

  get progress(): Progress {
    return { done: this.#done, queued: this.#frontier.queued + this.#frontier.inFlight, errors: this.#errors };
  }

  /** Rejects with the signal's reason, or with the first error from a visitor, a sink or a hook. */
  run(): Promise<void> {
    const onAbort = (): void => this.#fail(this.#signal.reason);
    return new Promise<void>((resolve, reject) => {
      this.#finish = resolve;
      this.#fail = (error) => {
        this.#finish = undefined;
        reject(error);
      };
      this.#signal.throwIfAborted();
      this.#signal.addEventListener("abort", onAbort);
      if (!this.#budget) for (const id of this.#walk.starts) this.#prefetcher.add(id, 0);
      this.#advanceWalk();
    }).finally(() => {
      this.#finish = undefined;
      this.#signal.removeEventListener("abort", onAbort);
    });
  }

  /** Takes a result that was not requested, as a cluster worker may send. Returns false if the URL already has one. */
  accept(url: string, result: VisitResult): boolean {
    const { pages } = this.#walk;
    const id = this.#finish ? pages.urls.add(url) : 0;
    if (id === 0 || pages.has(id) || this.#inSinks.has(id) || this.#repeating.has(id)) return false;
    this.#frontier.remove(id);
    this.#receive(id, url, result, undefined);
    return true;
  }

  /** Requests a URL again. The caller has discarded its record, which the walk must not have used. */
  repeat(id: number, request: VisitRequest): void {
    this.#frontier.remove(id);
    this.#repeating.add(id);
    this.#visit(id, undefined, { ...request, ...this.#requestFor(id), repeat: true });
  }

  /** Lets this many more visits to a host be in flight than `maxVisits`, from the next dispatch on. */
  allowMoreVisits(host: string, visits: number): void {
    this.#frontier.allowMore(host, visits);
  }

  /** An upper bound on the distance at which the walk will reach this URL, if one is known. */
  distanceTo(url: string): [depth: number, hops: number] | undefined {
    return this.#prefetcher.distanceTo(this.#walk.pages.urls.find(url));
  }

  /** Runs the walk until it needs a record that has not arrived. */
  #advanceWalk(): void {
    const step = this.#steps.next();
    if (step.done) {
      this.#walked = true;
      this.#reportNodes();
      return;
    }
    const id = step.value;
    this.#needed = id;
    if (id === PAUSE) {
      this.#dispatch();
      return;
    }
    if (id === NEED_LISTED) {
      this.#hooks
        .listed()
        .then((listed) => {
          this.#walk.listed = listed;
          if (this.#finish) this.#advanceWalk();
        })
        .catch(this.#fail);
      return;
    }
    // What the prefetcher knows was found earlier, so it goes into the frontier first.
    this.#prefetcher.propagate();
    this.#enqueue(id);
    if (this.#frontier.isQueued(id)) this.#frontier.prioritize(id, this.#hostOf(id));
    this.#dispatch();
  }

  #dispatch(): void {
    this.#budget?.advance();
    this.#lookahead?.advance();
    this.#prefetcher.propagate();
    this.#frontier.dispatch(this.#startVisit);
    this.#budget?.runAhead();
    if (this.#prefetcher.isBehind || this.#needed === PAUSE) this.#nextSlice ??= setImmediate(this.#catchUp);
  }

  /** The prefetcher goes first, because it finds the URLs to request sooner than the walk does. */
  readonly #catchUp = (): void => {
    this.#nextSlice = undefined;
    try {
      if (!this.#finish) return;
      if (this.#needed === PAUSE && !this.#prefetcher.isBehind) this.#advanceWalk();
      else this.#dispatch();
    } catch (error) {
      this.#fail(error);
    }
  };

  readonly #startVisit = (id: number, host: string): void => {
    if (this.#finish) this.#visit(id, host, this.#requestFor(id));
  };

  #requestFor(id: number): VisitRequest | undefined {
    return requestFor(this.#walk.isExternal(id), this.#walk.isUnread(id));
  }

  #visitEarly(id: number): void {
    const { pages } = this.#walk;
    if (!this.#finish || pages.has(id) || this.#frontier.hasSeen(id)) return;
    const visit = this.#fetcher.visit(pages.urls.text(id), this.#signal, this.#requestFor(id));
    visit.catch(this.#fail);
    this.#early.set(id, visit);
  }

  #visit(id: number, host: string | undefined, request: VisitRequest | undefined): void {
    const url = this.#walk.pages.urls.text(id);
    const early = this.#early.size > 0 && !request?.repeat ? this.#early.get(id) : undefined;
    if (early) this.#early.delete(id);
    (early ?? this.#fetcher.visit(url, this.#signal, request)).then((result) => {
      if (request?.repeat) this.#repeating.delete(id);
      try {
        if (this.#finish) this.#receive(id, url, result, host);
      } catch (error) {
        this.#fail(error);
      }
    }, this.#fail);
  }

  /** `host` is the queue of the frontier that the visit was dispatched from. */
  #receive(id: number, url: string, result: VisitResult, host: string | undefined): void {
    this.#runSinks({ id, url, result, linkIds: this.#walk.pages.urls.addLinks(result.record.links) }, 0, host);
  }

  /** Synchronous sinks run without a promise, which keeps a plain crawl fast. */
  #runSinks(page: CrawledPage, first: number, host: string | undefined): void {
    const { sinks, review } = this.#hooks;
    // A page is reviewed again after an asynchronous sink, because the rest of its loop may have arrived meanwhile.
    const isKept = review?.(page) !== false;
    for (let at = first; isKept && at < sinks.length; at++) {
      const pending = sinks[at](page);
      if (!pending) continue;
      page.linkIds = page.linkIds.slice();
      this.#inSinks.add(page.id);
      pending
        .then(() => {
          this.#inSinks.delete(page.id);
          if (this.#finish) this.#runSinks(page, at + 1, host);
        })
        .catch(this.#fail);
      return;
    }
    if (host !== undefined) this.#frontier.release(host);
    if (isKept) this.#complete(page);
    else this.#dispatch();
  }

  #complete({ id, result: { record }, linkIds }: CrawledPage): void {
    this.#walk.pages.set(id, record, linkIds);
    this.#walk.pages.setFingerprint(id, record.facts.fingerprint);
    this.#done++;
    if (record.state === "broken" || record.state === "blocked") this.#errors++;
    this.#budget?.onRecord(id);
    this.#prefetcher.onRecord(id);
    if (id === this.#needed) this.#advanceWalk();
    else this.#dispatch();
  }

  #enqueue(id: number): void {
    if (!this.#frontier.hasSeen(id)) this.#frontier.add(id, this.#hostOf(id));
  }

  #hostOf(id: number): string {
    return this.#fetcher.perHost ? hostnameOf(this.#walk.pages.urls.text(id)) : "";
  }

  /** Calls `onNode` for the nodes that have become final, and ends the crawl after the last one. */
  #reportNodes(): void {
    const { order } = this.#walk.tree;
    const { onNode } = this.#hooks;
    while (onNode && this.#finish && !this.#awaitsOnNode && this.#reported < order.length) {
      const pending = onNode(order.get(this.#reported++));
      this.#awaitsOnNode = pending !== undefined;
      pending?.then(this.#resumeReporting).catch(this.#fail);
    }
    if (this.#walked && !this.#awaitsOnNode) this.#finish?.();
  }

  readonly #resumeReporting = (): void => {
    this.#awaitsOnNode = false;
    this.#reportNodes();
  };
}
