import type { Notify } from "../core/visitor.js";
import { type HostGate, type RequestResult, reportThrottling } from "../fetch/politeness/host-gate.js";
import { Throttle } from "../fetch/politeness/throttle.js";
import type { Options } from "../options/table.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import { LruCache } from "../util/lru-cache.js";
import { abortListeners } from "../util/sleep.js";
import { type ThrottledLogger, throttledLogger } from "../util/throttled-logger.js";
import { keyOf, partitionOf } from "./protocol.js";
import type { RequestSlots } from "./request-slots.js";
import type { WorkerContext } from "./shared-state.js";

/** How responses have changed a host's throttling since this worker last reported to the broker. */
interface ThrottleUpdate {
  /** The shared gap is multiplied by this, and then raised to at least `slowedGapMs`. */
  gapFactor: number;
  slowedGapMs: number;
  pauseMs: number;
}

/** The argument of the `gate` script. */
interface PermitRequest extends ThrottleUpdate {
  readonly active: number;
  readonly wanted: number;
  readonly concurrency: number;
  /** The minimum gap between requests, from the rate limit and `Crawl-delay`. */
  readonly gapMs: number;
  /** The minimum gap before the retry of a request that got a 429 or 503. */
  readonly retryGapMs: number;
  readonly leaseMs: number;
}

interface SharedHostState {
  readonly host: string;
  readonly waiters: { throttledBefore: boolean; grant(): void; cancel(reason: unknown): void }[];
  readonly syncer: CoalescingTask;
  /** Called by `RequestSlots` when it hands this host a slot. */
  readonly onSlot: () => void;
  active: number;
  /** The slots that this host has been handed and has not used yet. */
  spareSlots: number;
  update: ThrottleUpdate;
  /** The broker has yet to be told the current value of `active`. */
  dirty: boolean;
  /** Set while the host is waiting for the time that the broker returned. */
  timer?: NodeJS.Timeout;
}

/** A host at its concurrency limit is polled this often, in case the message that it has room was lost. */
const FULL_HOST_POLL_MS = 250;
/** The permits in a later reply are not used. The broker has given their turn, or their place, to other workers. */
const MAX_PERMIT_AGE_MS = 1000;
const MAX_CACHED_HOSTS = 10_000;
const emptyUpdate = (): ThrottleUpdate => ({ gapFactor: 1, slowedGapMs: 0, pauseMs: 0 });

/**
 * The host gate that all workers share, with its state in the broker. A request takes one of this worker's slots just
 * before it applies for a permit, so that it is sent the moment that it gets one. It holds no slot while it waits.
 */
export class SharedGate implements HostGate {
  /** The number of requests in flight. */
  active = 0;
  readonly #context: WorkerContext;
  readonly #slots: RequestSlots;
  readonly #settings: Pick<Options, "concurrency" | "rateLimit">;
  readonly #log: ThrottledLogger;
  readonly #onCapacity: () => void;
  readonly #hosts = new Map<string, SharedHostState>();
  readonly #limits = new LruCache<number>(MAX_CACHED_HOSTS, () => 1);
  readonly #crawlDelays = new LruCache<number>(MAX_CACHED_HOSTS, () => 1);
  readonly #throttles = new LruCache<Throttle>(MAX_CACHED_HOSTS, () => 1);
  #closed = false;

  /** `onCapacity` is called when the worker may have room for more tasks. */
  constructor(context: WorkerContext, slots: RequestSlots, settings: Options, notify: Notify, onCapacity: () => void) {
    this.#context = context;
    this.#slots = slots;
    this.#settings = settings;
    this.#log = throttledLogger(notify);
    this.#onCapacity = onCapacity;
    abortListeners(context.signal).add(() => {
      this.close();
      for (const state of this.#hosts.values())
        for (const waiter of state.waiters.splice(0)) waiter.cancel(context.signal.reason);
    });
  }

  /** The number of requests that are only waiting for a slot. */
  get demand(): number {
    let demand = 0;
    for (const state of this.#hosts.values()) demand += this.#wanted(state);
    return demand;
  }

  /** `signal` must be the context's signal, because that is the one that cancels the waiting requests. */
  acquire(host: string, signal: AbortSignal, throttledBefore: boolean): Promise<void> {
    return new Promise((grant, cancel) => {
      signal.throwIfAborted();
      const state = this.#stateOf(host);
      state.waiters.push({ throttledBefore, grant, cancel });
      state.syncer.schedule();
    });
  }

  release(host: string, result: RequestResult): void {
    const state = this.#stateOf(host);
    state.active--;
    state.dirty = true;
    this.active--;
    this.#limits.set(host, result.maxConcurrency);
    this.#updateThrottle(state, result);
    this.#slots.release(1);
    this.#resume(state);
    this.#onCapacity();
  }

  setCrawlDelay(host: string, ms: number): void {
    this.#crawlDelays.set(host, ms);
  }

  /** Called when another worker's request to the host has ended. */
  retryHost(host: string): void {
    const state = this.#hosts.get(host);
    if (state) this.#resume(state);
  }

  /** Reports the requests in flight again. The broker forgets those of a worker that is silent for a lease period. */
  renew(): void {
    for (const state of this.#hosts.values()) {
      state.dirty ||= state.active > 0;
      if (state.dirty) state.syncer.schedule();
    }
  }

  /** Stops granting permits. Resolves when every pending change has been reported to the broker. */
  async close(): Promise<void> {
    this.#closed = true;
    const hosts = [...this.#hosts.values()];
    for (const state of hosts) {
      clearTimeout(state.timer);
      this.#slots.cancel(state.onSlot);
    }
    await Promise.all(hosts.map((state) => state.syncer.schedule()));
  }

  #wanted({ host, waiters, active, timer }: SharedHostState): number {
    return timer || this.#closed ? 0 : Math.min(waiters.length, this.#limitOf(host) - active);
  }

  #limitOf(host: string): number {
    return this.#limits.get(host) ?? this.#settings.concurrency;
  }

  #resume(state: SharedHostState): void {
    clearTimeout(state.timer);
    state.timer = undefined;
    state.syncer.schedule();
  }

  /** Each worker judges its own responses as a local crawl would, and all of them adjust one shared gap. */
  #updateThrottle({ host, update }: SharedHostState, result: RequestResult): void {
    const { sentAt, overloadStatus, retryAfterMs, throttledBefore } = result;
    const throttle = overloadStatus ? this.#throttleOf(host) : this.#throttles.get(host);
    if (!throttle || overloadStatus === undefined) return;
    const before = throttle.gapMs;
    if (overloadStatus === 0) throttle.accepted(sentAt);
    else {
      const reaction = throttle.refused(sentAt, performance.now(), retryAfterMs, throttledBefore);
      if (reaction === "paused") update.pauseMs = Math.max(update.pauseMs, retryAfterMs);
      reportThrottling(this.#log, host, reaction, result);
    }
    if (throttle.gapMs < before) update.gapFactor *= throttle.gapMs / before;
    if (overloadStatus) update.slowedGapMs = throttle.gapMs;
  }

  #throttleOf(host: string): Throttle {
    const throttle = this.#throttles.get(host) ?? new Throttle();
    this.#throttles.set(host, throttle);
    return throttle;
  }

  async #sync(state: SharedHostState): Promise<void> {
    const { host, waiters } = state;
    const wanted = Math.min(this.#wanted(state), waiters[0]?.throttledBefore ? 1 : Infinity);
    let held = state.spareSlots;
    state.spareSlots = 0;
    if (held < wanted) held += this.#slots.take(wanted - held, state.onSlot);
    try {
      const permits = Math.min(held, wanted);
      if (permits > 0 || state.dirty) held -= await this.#requestPermits(state, permits);
    } finally {
      this.#slots.release(held);
    }
    if (waiters.length === 0 && state.active === 0 && state.spareSlots === 0 && !state.dirty) {
      clearTimeout(state.timer);
      this.#slots.cancel(state.onSlot);
      if (this.#hosts.get(host) === state) this.#hosts.delete(host);
    }
  }

  /** Returns the number of requests that were allowed to start. */
  async #requestPermits(state: SharedHostState, wanted: number): Promise<number> {
    const { broker, crawl, worker, leaseMs } = this.#context;
    const { host, waiters, active, update } = state;
    const { rateLimit } = this.#settings;
    const concurrency = this.#limitOf(host);
    const gapMs = Math.max(1000 / rateLimit, this.#crawlDelays.get(host) ?? 0);
    const retryGapMs = waiters[0]?.throttledBefore ? this.#throttleOf(host).gapBefore(true) : 0;
    const request: PermitRequest = { ...update, active, wanted, concurrency, gapMs, retryGapMs, leaseMs };
    state.update = emptyUpdate();
    state.dirty = false;
    const key = keyOf(crawl, partitionOf(host));
    const args = [host, worker, JSON.stringify(request)];
    const askedAt = performance.now();
    const [granted, waitMs, slowedMs] = await broker.run<number[]>("gate", key, args);
    if (state.update.slowedGapMs === 0 && (slowedMs > 0 || this.#throttles.get(host)))
      this.#throttleOf(host).gapMs = slowedMs;
    // A Retry-After that arrived during the call must hold back these requests too.
    if (this.#closed || state.update.pauseMs > 0 || performance.now() - askedAt > MAX_PERMIT_AGE_MS) {
      state.dirty ||= granted > 0;
      if (state.dirty || !this.#closed) state.syncer.schedule();
      return 0;
    }
    state.active += granted;
    this.active += granted;
    for (const waiter of waiters.splice(0, granted)) waiter.grant();
    if (waitMs !== 0 && !state.dirty) {
      state.timer = setTimeout(() => this.#resume(state), waitMs < 0 ? FULL_HOST_POLL_MS : Math.min(waitMs, 2 ** 30));
      this.#onCapacity();
    } else if (this.#wanted(state) > 0) state.syncer.schedule();
    return granted;
  }

  #stateOf(host: string): SharedHostState {
    const known = this.#hosts.get(host);
    if (known) return known;
    const syncer = new CoalescingTask(() => this.#sync(state), this.#context.fail);
    const onSlot = (): void => {
      state.spareSlots++;
      syncer.schedule();
    };
    const state: SharedHostState = {
      host,
      waiters: [],
      syncer,
      onSlot,
      active: 0,
      spareSlots: 0,
      update: emptyUpdate(),
      dirty: false,
    };
    this.#hosts.set(host, state);
    return state;
  }
}
