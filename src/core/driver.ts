import { Ahead } from "./ahead.js";
import { Budget } from "./budget.js";
import { Lanes } from "./lanes.js";
import type { Ints } from "./packed.js";
import { MOST_HOPS } from "./records.js";
import type { Outcome, Visitor, VisitRequest } from "./visitor.js";
import { NEED_LISTED, type Walk } from "./walk.js";

/** How the URLs of a crawl are fetched. */
export interface Fetching {
  readonly visit: Visitor;
  /** Visits under way: for each host, or in all when not `perHost`. */
  readonly width: number;
  readonly perHost: boolean;
  /** Whether a visit can end in a redirect. */
  readonly redirects: boolean;
}

export interface DriverHooks {
  /** An outcome has arrived, in any order. `links` holds only during the call. */
  save(id: number, outcome: Outcome, links: Int32Array): void;
  /** A node is final. Called in the order of the records. */
  settled?(id: number): void;
  /** The start URLs have been followed to their ends. It may throw to stop the crawl. */
  landed(): void;
  /** The numbers of the URLs that sitemaps or a folder listing name. */
  listed(): Promise<Ints>;
}

export interface Progress {
  /** URLs answered in this run. */
  readonly done: number;
  /** URLs waiting or in flight. */
  readonly queued: number;
  /** Those of `done` that are broken or blocked. */
  readonly errors: number;
  /** In a cluster, the workers that are alive. */
  readonly workers?: number;
}

const OUTSIDE: VisitRequest = { outside: true };

/** Runs a walk to its end: fetches what it needs, and ahead of it whatever it is sure to need. */
export class Driver {
  private readonly walk: Walk;
  private readonly steps: Generator<number, void, void>;
  private readonly fetching: Fetching;
  private readonly hooks: DriverHooks;
  private readonly signal: AbortSignal;
  private readonly lanes: Lanes;
  private readonly ahead: Ahead;
  private readonly budget: Budget | undefined;
  /** The URL that the walk waits for. */
  private needed = NEED_LISTED;
  private reported = 0;
  private done = 0;
  private errors = 0;
  private finish: (() => void) | undefined;
  private fail: (error: unknown) => void = () => {};

  constructor(walk: Walk, fetching: Fetching, hooks: DriverHooks, signal: AbortSignal) {
    this.walk = walk;
    this.steps = walk.steps();
    this.fetching = fetching;
    this.hooks = hooks;
    this.signal = signal;
    this.lanes = new Lanes(fetching.width);
    this.ahead = new Ahead(walk, (id) => this.want(id));
    const limited = walk.plan.maxPages !== Infinity;
    this.budget = limited ? new Budget(walk, this.ahead, fetching.redirects ? MOST_HOPS : 0) : undefined;
    walk.events = {
      landed: () => {
        hooks.landed();
        this.budget?.reconsider();
        this.ahead.reconsider();
      },
      clicked: (id, page) => {
        this.budget?.clicked(id, page);
        this.report();
      },
      listed: limited ? undefined : (id) => this.ahead.reach(id, 0),
    };
  }

  get progress(): Progress {
    return { done: this.done, queued: this.lanes.waiting + this.lanes.running, errors: this.errors };
  }

  /** Rejects with the signal's reason, or with the first error of a visitor or a hook. */
  run(): Promise<void> {
    const onAbort = (): void => this.fail(this.signal.reason);
    return new Promise<void>((resolve, reject) => {
      this.finish = resolve;
      this.fail = (error) => {
        this.finish = undefined;
        reject(error);
      };
      this.signal.throwIfAborted();
      this.signal.addEventListener("abort", onAbort);
      if (!this.budget) for (const id of this.walk.starts) this.ahead.reach(id, 0);
      this.proceed();
    }).finally(() => {
      this.finish = undefined;
      this.signal.removeEventListener("abort", onAbort);
    });
  }

  /** Takes in the outcome of a URL that no visit is waiting for. Returns whether it was news. */
  accept(url: string, outcome: Outcome): boolean {
    const { ledger } = this.walk;
    const id = this.finish ? ledger.urls.add(url) : 0;
    if (id === 0 || ledger.has(id)) return false;
    this.lanes.drop(id);
    this.arrive(id, outcome);
    return true;
  }

  /** The walk is sure to get to this URL in so many clicks and then redirects, or fewer. */
  wayTo(url: string): [depth: number, hops: number] | undefined {
    return this.ahead.wayTo(this.walk.ledger.urls.find(url));
  }

  /** Lets the walk go on until it lacks an outcome. */
  private proceed(): void {
    const step = this.steps.next();
    if (step.done) {
      this.report();
      this.finish?.();
      return;
    }
    const id = step.value;
    this.needed = id;
    if (id === NEED_LISTED) {
      this.hooks
        .listed()
        .then((listed) => {
          this.walk.listed = listed;
          if (this.finish) this.proceed();
        })
        .catch(this.fail);
      return;
    }
    this.want(id);
    if (this.lanes.isWaiting(id)) this.lanes.hurry(id, this.laneOf(id));
    this.dispatch();
  }

  private dispatch(): void {
    this.budget?.advance();
    this.lanes.dispatch(this.start);
  }

  private readonly start = (id: number, lane: string): void => {
    if (!this.finish) return;
    const request = this.walk.verdicts.of(id) === "outside" ? OUTSIDE : undefined;
    this.fetching.visit(this.walk.ledger.urls.text(id), this.signal, request).then((outcome) => {
      try {
        this.lanes.done(lane);
        if (this.finish) this.arrive(id, outcome);
      } catch (error) {
        this.fail(error);
      }
    }, this.fail);
  };

  private arrive(id: number, outcome: Outcome): void {
    const { ledger } = this.walk;
    const links = ledger.urls.addLinks(outcome.links);
    ledger.record(id, outcome, links);
    this.hooks.save(id, outcome, links);
    this.done++;
    if (outcome.state === "broken" || outcome.state === "blocked") this.errors++;
    this.budget?.arrived(id);
    this.ahead.arrived(id);
    if (id === this.needed) this.proceed();
    else this.dispatch();
  }

  private want(id: number): void {
    if (!this.lanes.knows(id)) this.lanes.add(id, this.laneOf(id));
  }

  private laneOf(id: number): string {
    return this.fetching.perHost ? (this.walk.verdicts.scope.hostnameOf(this.walk.ledger.urls.text(id)) ?? "") : "";
  }

  private report(): void {
    const { order } = this.walk.tree;
    if (!this.hooks.settled) return;
    while (this.finish && this.reported < order.length) this.hooks.settled(order.get(this.reported++));
  }
}
