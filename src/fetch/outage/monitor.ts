import type { Notify } from "../../core/visitor.js";
import { abortListeners, seconds, sleep } from "../../util/sleep.js";

/** An unconfirmed failure needs its probe soon, or a short outage could end unnoticed. */
const URGENT_PROBE_DELAY_MS = 20;
/** Other failures wait, so that one probe settles several of them. */
const PROBE_DELAY_MS = 500;
/** No other request can make this probe needless, and the failures that wait for it hold up the crawl. */
const CACHE_PROBE_DELAY_MS = 100;
/** A probe is put off while a later request is in flight, which may make it needless, but not for longer than this. */
const MAX_PROBE_DELAY_MS = 1000;
const FIRST_PROBE_GAP_MS = 500;
const MAX_PROBE_GAP_MS = 4000;
/** This many failures together may have been an outage that ended before any probe, so one of them is repeated. */
const MIN_RECHECKED_BATCH = 3;
/** After this long without a success, as on an idle cluster worker, even one failure may be the tail of an outage. */
const STALE_MS = 250;

/** A URL that can be requested again, with whether it is an external link. */
export interface ProbeTarget {
  readonly url: string;
  readonly external: boolean;
  /** The URL has not worked before, and was answered with a diversion. */
  readonly diverted?: boolean;
}

/** A failed request that an outage could explain. Times are from `performance.now()`. */
export interface FailedAttempt extends ProbeTarget {
  readonly startedAt: number;
  /** Only a request that was sent after this time can show that the site is up. */
  readonly since: number;
  readonly isLast: boolean;
  /** It is the URL's last attempt, and no earlier attempt failed in the same way. */
  readonly unconfirmed: boolean;
  /** Other pages may come from a cache, so only a probe that gets past it can show that the site is up. */
  readonly behindCache?: boolean;
}

export interface MonitorContext {
  /** Names what is monitored, in a note. */
  readonly name: string;
  readonly outageWait: number;
  readonly notify: Notify;
  /** Requests a URL again. It returns the cause of a failure, or undefined if the URL works. */
  probe(target: ProbeTarget, signal: AbortSignal, pastCache?: boolean): Promise<string | undefined>;
  /** Called when an outage has lasted for `outageWait`. It throws to stop the crawl, or returns to continue without the site. */
  giveUp(cause: string): void;
  /** Whether a request that was sent to the site after this time is still in flight. */
  isBusySince?(time: number): boolean;
  /** Called with how many probes in a row have found the site up while nothing else succeeded. */
  onStreak?(probes: number): void;
}

interface Waiter {
  readonly failure: FailedAttempt;
  /** The site was not seen to work shortly before the attempt. */
  readonly stale: boolean;
  resolve(wasUp: boolean): void;
  reject(error: unknown): void;
}

/**
 * Holds the failures on one site until the site is shown to be up or down. Any successful request that was sent after a
 * failure shows that it is up, so a busy crawl needs no probe.
 */
export class OutageMonitor {
  /** The URLs that worked most recently, the latest first. */
  targets: ProbeTarget[] = [];
  /** Set during an outage, and resolved when that ends. It stays set, and rejected, if the outage stopped the crawl. */
  outage: Promise<void> | undefined;
  readonly #context: MonitorContext;
  #waiters: Waiter[] = [];
  /** When the latest request that succeeded was sent. */
  #upAt = Number.NEGATIVE_INFINITY;
  /** The same, for a probe that got past any cache. */
  #upPastCacheAt = Number.NEGATIVE_INFINITY;
  #recoveredAt = Number.NEGATIVE_INFINITY;
  #checking = false;
  #signal: AbortSignal | undefined;
  #timer: NodeJS.Timeout | undefined;
  #probeDueAt = Infinity;
  #recheckedBatch = MIN_RECHECKED_BATCH;
  #streak = 0;

  constructor(context: MonitorContext) {
    this.#context = context;
  }

  /** Takes note of a request that shows the site to be up. */
  succeeded(sentAt: number): void {
    this.#upAt = Math.max(this.#upAt, sentAt);
    if (this.#streak > 0) this.#setStreak(0);
    if (this.#waiters.length > 0) this.#check(false);
  }

  /** Resolves to true if the site was up around the failure, and to false once an outage that explains it is over. */
  wasUpAround(failure: FailedAttempt, signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      this.#signal = signal;
      abortListeners(signal).add(this.#abort);
      this.#waiters.push({ failure, stale: this.#upAt < failure.startedAt - STALE_MS, resolve, reject });
      this.#check(false);
    });
  }

  /** Declares an outage, which lasts until `check` finds no failure. */
  waitOut(cause: string, check: () => Promise<string | undefined>, signal: AbortSignal): Promise<void> {
    this.outage ??= this.#wait(cause, check, signal).then(() => {
      this.#recoveredAt = performance.now();
      this.outage = undefined;
    });
    return this.outage;
  }

  async #wait(first: string, check: () => Promise<string | undefined>, signal: AbortSignal): Promise<void> {
    const { name, outageWait, notify, giveUp } = this.#context;
    const deadline = performance.now() + outageWait;
    this.#setStreak(0);
    if (outageWait > 0) notify(`${name} is down: ${first}. Waiting up to ${seconds(outageWait)} for it to come back.`);
    let cause: string | undefined = first;
    for (let gapMs = FIRST_PROBE_GAP_MS; cause !== undefined; gapMs = Math.min(2 * gapMs, MAX_PROBE_GAP_MS)) {
      const leftMs = deadline - performance.now();
      if (leftMs <= 0) return giveUp(cause);
      await sleep(Math.min(gapMs, Math.ceil(leftMs)), signal);
      cause = await check();
    }
    notify(`${name} is back.`);
  }

  /** Settles the waiters that can be settled. With `probe`, it first finds out whether the site is up now. */
  #check(probe: boolean): void {
    const signal = this.#signal;
    if (this.#checking || !signal || this.#waiters.length === 0) return;
    this.#checking = true;
    this.#settleWaiters(probe, signal).then(
      () => {
        this.#checking = false;
        if (this.#waiters.some((waiter) => this.#isDecided(waiter))) this.#check(false);
        else this.#schedule();
      },
      (error) => {
        this.#checking = false;
        this.#rejectAll(error);
      },
    );
  }

  async #settleWaiters(probe: boolean, signal: AbortSignal): Promise<void> {
    if (probe && !this.outage) await this.#probeSite(signal);
    if (this.outage) await this.outage;
    const batch = this.#waiters.filter((waiter) => this.#isDecided(waiter));
    await this.#recheck(batch, signal);
    const settled = new Set(batch);
    this.#waiters = this.#waiters.filter((waiter) => !settled.has(waiter));
    if (batch.length > 0) this.#stopTimer();
    for (const waiter of batch) waiter.resolve(!this.#isExplained(waiter));
  }

  #isExplained({ failure }: Waiter): boolean {
    return failure.startedAt <= this.#recoveredAt;
  }

  #isDecided(waiter: Waiter): boolean {
    const { since, behindCache } = waiter.failure;
    return this.#isExplained(waiter) || since <= (behindCache ? this.#upPastCacheAt : this.#upAt);
  }

  get #mustPassCache(): boolean {
    return this.#waiters.some(({ failure }) => failure.behindCache);
  }

  /** The site is only down if every target fails, because one page can start to fail by itself. */
  async #probeSite(signal: AbortSignal): Promise<void> {
    const targets = [...this.targets];
    const sentAt = performance.now();
    const pastCache = this.#mustPassCache;
    const probe = (target: ProbeTarget) => this.#context.probe(target, signal, pastCache);
    let cause: string | undefined;
    for (const target of targets) {
      cause = await probe(target);
      if (cause === undefined) break;
    }
    if (cause === undefined) {
      this.#upAt = Math.max(this.#upAt, sentAt);
      if (pastCache) this.#upPastCacheAt = sentAt;
      this.#setStreak(this.#streak + 1);
      return;
    }
    let turn = 0;
    await this.waitOut(cause, () => probe(targets[turn++ % targets.length]), signal);
  }

  /** Each time the repeated URL fails again, the next batch must be larger, so a members' area costs few requests. */
  async #recheck(batch: readonly Waiter[], signal: AbortSignal): Promise<void> {
    const unsure = batch.filter((waiter) => waiter.failure.unconfirmed && !this.#isExplained(waiter));
    const stale = this.#recheckedBatch === MIN_RECHECKED_BATCH && unsure.some((waiter) => waiter.stale);
    if (unsure.length < this.#recheckedBatch && !stale) return;
    const cause = await this.#context.probe(unsure[unsure.length >> 1].failure, signal);
    if (cause === undefined) this.#recoveredAt = performance.now();
    else this.#recheckedBatch = 8 * unsure.length;
  }

  #schedule(): void {
    if (this.#waiters.length === 0) return;
    const isUrgent = this.#waiters.some(({ failure }) => failure.unconfirmed);
    const delayMs = isUrgent ? URGENT_PROBE_DELAY_MS : this.#mustPassCache ? CACHE_PROBE_DELAY_MS : PROBE_DELAY_MS;
    if (performance.now() + delayMs < this.#probeDueAt) this.#startTimer(delayMs);
  }

  #startTimer(delayMs: number): void {
    this.#stopTimer();
    this.#probeDueAt = performance.now() + delayMs;
    this.#timer = setTimeout(() => {
      this.#stopTimer();
      if (this.#waiters.length === 0) return;
      const { since } = this.#waiters[0].failure;
      const putOff = performance.now() < since + MAX_PROBE_DELAY_MS && this.#context.isBusySince?.(since);
      if (putOff && !this.#mustPassCache) this.#startTimer(URGENT_PROBE_DELAY_MS);
      else this.#check(true);
    }, delayMs);
  }

  #setStreak(probes: number): void {
    this.#streak = probes;
    this.#context.onStreak?.(probes);
  }

  #stopTimer(): void {
    clearTimeout(this.#timer);
    this.#probeDueAt = Infinity;
  }

  readonly #abort = (): void => this.#rejectAll(this.#signal?.reason);

  #rejectAll(error: unknown): void {
    this.#stopTimer();
    for (const waiter of this.#waiters.splice(0)) waiter.reject(error);
  }
}
