import type { Notify } from "../../core/visitor.js";
import type { Options } from "../../options/table.js";
import { abortListeners, seconds } from "../../util/sleep.js";
import { type ThrottledLogger, throttledLogger } from "../../util/throttled-logger.js";
import { Throttle, type ThrottleAction } from "./throttle.js";

/** How a request ended. */
export interface RequestResult {
  /** When the request was sent, by `performance.now()`. */
  readonly sentAt: number;
  /** This is 429 or 503 if the host was overloaded, 0 for any other response, and undefined if there was none. */
  readonly overloadStatus: number | undefined;
  /** The pause that the host requested with `Retry-After`, or 0. */
  readonly retryAfterMs: number;
  readonly throttledBefore: boolean;
  /** The limit on requests in flight to the host from now on, which congestion may have lowered. */
  readonly maxConcurrency: number;
}

/** Decides when a request to a hostname may be sent. Every successful `acquire` is followed by one `release`. */
export interface HostGate {
  /** Waits for a permit, in FIFO order. It returns undefined if there is no wait, and rejects if the signal aborts. */
  acquire(host: string, signal: AbortSignal, throttledBefore: boolean): Promise<void> | undefined;
  release(host: string, result: RequestResult): void;
  /** Sets the host's `Crawl-delay`. It is called before every visit, so the gate may forget an idle host. */
  setCrawlDelay(host: string, ms: number): void;
}

interface Waiter {
  readonly throttledBefore: boolean;
  readonly signal: AbortSignal;
  readonly grant: () => void;
  readonly cancel: () => void;
  next?: Waiter;
}

interface HostState {
  active: number;
  maxConcurrency: number;
  /** The minimum time between two requests, from the rate limit and `Crawl-delay`. */
  gapMs: number;
  sentAt: number;
  throttle?: Throttle;
  first?: Waiter;
  last?: Waiter;
  timer?: NodeJS.Timeout;
}

const MIN_SWEEP_SIZE = 1024;
/**
 * Timers fire slightly late. Up to this much is made up for, or no rate above a few hundred a second could be reached.
 */
const TIMER_SLACK_MS = 2;

/** The host gate of a crawl that runs in one process. */
export class LocalGate implements HostGate {
  readonly #hosts = new Map<string, HostState>();
  readonly #concurrency: number;
  readonly #gapMs: number;
  readonly #log: ThrottledLogger;
  #sweepAt = MIN_SWEEP_SIZE;

  constructor(settings: Pick<Options, "concurrency" | "rateLimit">, notify: Notify) {
    this.#concurrency = settings.concurrency;
    this.#gapMs = 1000 / settings.rateLimit;
    this.#log = throttledLogger(notify);
  }

  acquire(host: string, signal: AbortSignal, throttledBefore: boolean): Promise<void> | undefined {
    if (signal.aborted) return Promise.reject(signal.reason);
    const state = this.#stateOf(host);
    if (!state.first && state.active < state.maxConcurrency) {
      const now = performance.now();
      if (dueAt(state, throttledBefore) <= now) {
        state.active++;
        state.sentAt = now;
        return undefined;
      }
    }
    return new Promise((grant, reject) => {
      const cancel = () => {
        reject(signal.reason);
        if (state.first === waiter) this.#wake(state);
      };
      const waiter: Waiter = { throttledBefore, signal, grant, cancel, next: undefined };
      abortListeners(signal).add(cancel);
      if (state.first && state.last) state.last.next = waiter;
      else state.first = waiter;
      state.last = waiter;
      if (!state.timer) this.#admit(state, 0);
    });
  }

  release(host: string, result: RequestResult): void {
    const state = this.#stateOf(host);
    state.active--;
    state.maxConcurrency = result.maxConcurrency;
    if (result.overloadStatus) this.#slowDown(host, state, result);
    else if (result.overloadStatus === 0) state.throttle?.accepted(result.sentAt);
    if (state.throttle) this.#wake(state);
    else if (!state.timer) this.#admit(state, 0);
  }

  setCrawlDelay(host: string, ms: number): void {
    const state = this.#stateOf(host);
    state.gapMs = Math.max(state.gapMs, ms);
  }

  #slowDown(host: string, state: HostState, result: RequestResult): void {
    const { sentAt, retryAfterMs, throttledBefore } = result;
    state.throttle ??= new Throttle();
    const action = state.throttle.refused(sentAt, performance.now(), retryAfterMs, throttledBefore);
    reportThrottling(this.#log, host, action, result);
  }

  #wake(state: HostState, slackMs = 0): void {
    clearTimeout(state.timer);
    state.timer = undefined;
    this.#admit(state, slackMs);
  }

  #admit(state: HostState, slackMs: number): void {
    for (let waiter = state.first; waiter; waiter = state.first) {
      if (!waiter.signal.aborted) {
        if (state.active >= state.maxConcurrency) return;
        const now = performance.now();
        const due = dueAt(state, waiter.throttledBefore);
        if (due > now) {
          // A longer wait overflows the timer, which then fires at once.
          state.timer = setTimeout(() => this.#wake(state, TIMER_SLACK_MS), Math.min(due - now, 2 ** 30));
          return;
        }
        state.active++;
        state.sentAt = Math.max(due, now - slackMs);
        abortListeners(waiter.signal).delete(waiter.cancel);
        waiter.grant();
      }
      state.first = waiter.next;
    }
    state.last = undefined;
  }

  #stateOf(host: string): HostState {
    let state = this.#hosts.get(host);
    if (state) return state;
    if (this.#hosts.size >= this.#sweepAt) this.#sweep();
    state = { active: 0, maxConcurrency: this.#concurrency, gapMs: this.#gapMs, sentAt: Number.NEGATIVE_INFINITY };
    this.#hosts.set(host, state);
    return state;
  }

  /** Forgets the hosts that have no request in flight or queued, and no delay left to observe. */
  #sweep(): void {
    const now = performance.now();
    for (const [host, state] of this.#hosts) {
      if (state.active === 0 && !state.first && dueAt(state, true) <= now) this.#hosts.delete(host);
    }
    this.#sweepAt = Math.max(MIN_SWEEP_SIZE, 2 * this.#hosts.size);
  }
}

export function reportThrottling(
  log: ThrottledLogger,
  host: string,
  action: ThrottleAction,
  { overloadStatus, retryAfterMs }: RequestResult,
): void {
  const report = (note: string) => log(`${action} ${host}`, `${host} returned ${overloadStatus}${note}`);
  if (action === "slowed") report(": slowing down until it recovers.");
  else if (action === "paused") report(` and asks for a pause: waiting ${seconds(retryAfterMs)}.`);
  else if (action === "suspended") {
    report(" even at a low rate: no longer slowing down.");
  }
}

function dueAt({ sentAt, gapMs, throttle }: HostState, throttledBefore: boolean): number {
  if (!throttle) return sentAt + gapMs;
  return Math.max(sentAt + Math.max(gapMs, throttle.gapBefore(throttledBefore)), throttle.pausedUntil);
}
