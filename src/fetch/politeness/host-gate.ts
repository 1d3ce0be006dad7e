import type { Notify } from "../../core/visitor.js";
import type { Options } from "../../options/table.js";
import { abortListeners, seconds } from "../../util/sleep.js";
import { type ThrottledLogger, throttledLogger } from "../../util/throttled-logger.js";
import { type Reaction, Throttle } from "./throttle.js";

/** How a request ended. */
export interface RequestResult {
  /** By `performance.now()`. */
  readonly sentAt: number;
  /** 429 or 503 when the host was too busy; 0 for any other answer; undefined when none came. */
  readonly busy: number | undefined;
  /** The pause that the host asked for, or 0. */
  readonly retryAfterMs: number;
  readonly throttledBefore: boolean;
}

/** Decides when a request to a hostname may leave. Every `enter` that succeeds is followed by one `leave`. */
export interface HostGate {
  /** Undefined when the request may leave at once. Turns come in the order of asking. Rejects on the signal. */
  acquire(host: string, signal: AbortSignal, throttledBefore: boolean): Promise<void> | undefined;
  release(host: string, passage: RequestResult): void;
  /** The host's `Crawl-delay`. It is given before every visit, so the gate is free to forget an idle host. */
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
  /** The least time between two requests, by the rate limit and `Crawl-delay`. */
  gapMs: number;
  sentAt: number;
  throttle?: Throttle;
  first?: Waiter;
  last?: Waiter;
  timer?: NodeJS.Timeout;
}

const LANES_KEPT = 1024;
/** A timer fires a little late. Up to this much is made good, or no rate above a few hundred would be reached. */
const TIMER_SLACK_MS = 2;

/** The gate of one process. */
export class LocalGate implements HostGate {
  readonly #lanes = new Map<string, HostState>();
  readonly #concurrency: number;
  readonly #gapMs: number;
  readonly #remark: ThrottledLogger;
  #sweepAt = LANES_KEPT;

  constructor(settings: Pick<Options, "concurrency" | "rateLimit">, notify: Notify) {
    this.#concurrency = settings.concurrency;
    this.#gapMs = 1000 / settings.rateLimit;
    this.#remark = throttledLogger(notify);
  }

  acquire(host: string, signal: AbortSignal, throttledBefore: boolean): Promise<void> | undefined {
    if (signal.aborted) return Promise.reject(signal.reason);
    const lane = this.#laneOf(host);
    if (!lane.first && lane.active < this.#concurrency) {
      const now = performance.now();
      if (dueAt(lane, throttledBefore) <= now) {
        lane.active++;
        lane.sentAt = now;
        return undefined;
      }
    }
    return new Promise((grant, reject) => {
      const cancel = () => {
        reject(signal.reason);
        if (lane.first === turn) this.#wake(lane);
      };
      const turn: Waiter = { throttledBefore, signal, grant, cancel, next: undefined };
      abortListeners(signal).add(cancel);
      if (lane.first && lane.last) lane.last.next = turn;
      else lane.first = turn;
      lane.last = turn;
      if (!lane.timer) this.#admit(lane, 0);
    });
  }

  release(host: string, passage: RequestResult): void {
    const lane = this.#laneOf(host);
    lane.active--;
    if (passage.busy) this.#slow(host, lane, passage);
    else if (passage.busy === 0) lane.throttle?.accepted(passage.sentAt);
    if (lane.throttle) this.#wake(lane);
    else if (!lane.timer) this.#admit(lane, 0);
  }

  setCrawlDelay(host: string, ms: number): void {
    const lane = this.#laneOf(host);
    lane.gapMs = Math.max(lane.gapMs, ms);
  }

  #slow(host: string, lane: HostState, passage: RequestResult): void {
    const { sentAt, retryAfterMs, throttledBefore } = passage;
    lane.throttle ??= new Throttle();
    const reaction = lane.throttle.refused(sentAt, performance.now(), retryAfterMs, throttledBefore);
    reportThrottling(this.#remark, host, reaction, passage);
  }

  #wake(lane: HostState, slackMs = 0): void {
    clearTimeout(lane.timer);
    lane.timer = undefined;
    this.#admit(lane, slackMs);
  }

  #admit(lane: HostState, slackMs: number): void {
    for (let turn = lane.first; turn; turn = lane.first) {
      if (!turn.signal.aborted) {
        if (lane.active >= this.#concurrency) return;
        const now = performance.now();
        const due = dueAt(lane, turn.throttledBefore);
        if (due > now) {
          // A longer wait overflows the timer, which then fires at once.
          lane.timer = setTimeout(() => this.#wake(lane, TIMER_SLACK_MS), Math.min(due - now, 2 ** 30));
          return;
        }
        lane.active++;
        lane.sentAt = Math.max(due, now - slackMs);
        abortListeners(turn.signal).delete(turn.cancel);
        turn.grant();
      }
      lane.first = turn.next;
    }
    lane.last = undefined;
  }

  #laneOf(host: string): HostState {
    let lane = this.#lanes.get(host);
    if (lane) return lane;
    if (this.#lanes.size >= this.#sweepAt) this.#sweep();
    lane = { active: 0, gapMs: this.#gapMs, sentAt: Number.NEGATIVE_INFINITY };
    this.#lanes.set(host, lane);
    return lane;
  }

  /** Forgets the hosts that have nothing under way and are owed no wait. */
  #sweep(): void {
    const now = performance.now();
    for (const [host, lane] of this.#lanes) {
      if (lane.active === 0 && !lane.first && dueAt(lane, true) <= now) this.#lanes.delete(host);
    }
    this.#sweepAt = Math.max(LANES_KEPT, 2 * this.#lanes.size);
  }
}

export function reportThrottling(
  remark: ThrottledLogger,
  host: string,
  reaction: Reaction,
  { busy, retryAfterMs }: RequestResult,
): void {
  const say = (note: string) => remark(`${reaction} ${host}`, `${host} answered ${busy}${note}`);
  if (reaction === "slowed") say(": slowing down until it recovers.");
  else if (reaction === "paused") say(` and asks for a pause: waiting ${seconds(retryAfterMs)}.`);
  else if (reaction === "written-off") {
    say(" however slowly it was asked: going on. With --db, --retry-broken asks for those pages again later.");
  }
}

function dueAt({ sentAt, gapMs, throttle }: HostState, throttledBefore: boolean): number {
  if (!throttle) return sentAt + gapMs;
  return Math.max(sentAt + Math.max(gapMs, throttle.gapBefore(throttledBefore)), throttle.pausedUntil);
}
