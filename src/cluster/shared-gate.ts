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

/** What answers have taught this worker of a host since it last told the engine. */
interface ThrottleUpdate {
  /** The shared gap is multiplied by this, and then raised to `slowMs`. */
  ease: number;
  slowMs: number;
  pauseMs: number;
}

/** What the script `gate` is told. */
interface PermitRequest extends ThrottleUpdate {
  readonly active: number;
  readonly want: number;
  readonly concurrency: number;
  /** By the rate limit and `Crawl-delay`. */
  readonly gapMs: number;
  /** The gap before a request that was refused before. */
  readonly roomMs: number;
  readonly leaseMs: number;
}

interface SharedHostState {
  readonly host: string;
  readonly turns: { throttledBefore: boolean; grant(): void; cancel(reason: unknown): void }[];
  readonly chore: CoalescingTask;
  /** Is handed a slot. */
  readonly wake: () => void;
  active: number;
  /** Slots that it has been handed and not yet used. */
  spare: number;
  lessons: ThrottleUpdate;
  /** The engine is owed word of `active`. */
  owes: boolean;
  /** Set while the engine has said to wait. */
  timer?: NodeJS.Timeout;
}

/** A host that is full is asked again this often, in case the word that it has room was lost. */
const FULL_MS = 250;
const HOSTS_KEPT = 10_000;
const noLessons = (): ThrottleUpdate => ({ ease: 1, slowMs: 0, pauseMs: 0 });

/**
 * The gate of all workers together, which the engine keeps. A request gets one of this worker's slots before it asks,
 * so that it leaves the moment its turn is granted, and holds none while it waits.
 */
export class SharedGate implements HostGate {
  /** Requests in flight. */
  active = 0;
  readonly #seat: WorkerContext;
  readonly #slots: RequestSlots;
  readonly #settings: Pick<Options, "concurrency" | "rateLimit">;
  readonly #remark: ThrottledLogger;
  readonly #changed: () => void;
  readonly #lanes = new Map<string, SharedHostState>();
  readonly #delays = new LruCache<number>(HOSTS_KEPT, () => 1);
  readonly #throttles = new LruCache<Throttle>(HOSTS_KEPT, () => 1);
  #shut = false;

  /** `changed` is called when there may be room for more work. */
  constructor(seat: WorkerContext, slots: RequestSlots, settings: Options, notify: Notify, changed: () => void) {
    this.#seat = seat;
    this.#slots = slots;
    this.#settings = settings;
    this.#remark = throttledLogger(notify);
    this.#changed = changed;
    abortListeners(seat.signal).add(() => {
      this.shut();
      for (const lane of this.#lanes.values()) for (const turn of lane.turns.splice(0)) turn.cancel(seat.signal.reason);
    });
  }

  /** The requests that wait for nothing but a slot. */
  get demand(): number {
    let demand = 0;
    for (const lane of this.#lanes.values()) demand += this.#wanted(lane);
    return demand;
  }

  /** Every visit of a seat runs under the seat's signal. */
  acquire(host: string, signal: AbortSignal, throttledBefore: boolean): Promise<void> {
    return new Promise((grant, cancel) => {
      signal.throwIfAborted();
      const lane = this.#laneOf(host);
      lane.turns.push({ throttledBefore, grant, cancel });
      lane.chore.schedule();
    });
  }

  release(host: string, passage: RequestResult): void {
    const lane = this.#laneOf(host);
    lane.active--;
    lane.owes = true;
    this.active--;
    this.#learn(lane, passage);
    this.#slots.give(1);
    this.#resume(lane);
    this.#changed();
  }

  setCrawlDelay(host: string, ms: number): void {
    this.#delays.set(host, ms);
  }

  /** Another worker's request to the host has ended. */
  opened(host: string): void {
    const lane = this.#lanes.get(host);
    if (lane) this.#resume(lane);
  }

  /** The engine forgets the requests of a worker that it has not heard from for a lease. */
  renew(): void {
    for (const lane of this.#lanes.values()) {
      lane.owes ||= lane.active > 0;
      if (lane.owes) lane.chore.schedule();
    }
  }

  /** Lets no further request leave. Resolves when the engine has been told all that there is to tell. */
  async shut(): Promise<void> {
    this.#shut = true;
    const lanes = [...this.#lanes.values()];
    for (const lane of lanes) {
      clearTimeout(lane.timer);
      this.#slots.forget(lane.wake);
    }
    await Promise.all(lanes.map((lane) => lane.chore.schedule()));
  }

  #wanted({ turns, active, timer }: SharedHostState): number {
    return timer || this.#shut ? 0 : Math.min(turns.length, this.#settings.concurrency - active);
  }

  #resume(lane: SharedHostState): void {
    clearTimeout(lane.timer);
    lane.timer = undefined;
    lane.chore.schedule();
  }

  /** Each worker judges its own answers as a lone crawler would, and the scopes move one shared gap. */
  #learn({ host, lessons }: SharedHostState, passage: RequestResult): void {
    const { sentAt, busy, retryAfterMs, throttledBefore } = passage;
    const throttle = busy ? this.#throttleOf(host) : this.#throttles.get(host);
    if (!throttle || busy === undefined) return;
    const before = throttle.gapMs;
    if (busy === 0) throttle.accepted(sentAt);
    else {
      const reaction = throttle.refused(sentAt, performance.now(), retryAfterMs, throttledBefore);
      if (reaction === "paused") lessons.pauseMs = Math.max(lessons.pauseMs, retryAfterMs);
      reportThrottling(this.#remark, host, reaction, passage);
    }
    if (throttle.gapMs < before) lessons.ease *= throttle.gapMs / before;
    if (busy) lessons.slowMs = throttle.gapMs;
  }

  #throttleOf(host: string): Throttle {
    const throttle = this.#throttles.get(host) ?? new Throttle();
    this.#throttles.set(host, throttle);
    return throttle;
  }

  async #plead(lane: SharedHostState): Promise<void> {
    const { host, turns } = lane;
    const wanted = Math.min(this.#wanted(lane), turns[0]?.throttledBefore ? 1 : Infinity);
    let held = lane.spare;
    lane.spare = 0;
    if (held < wanted) held += this.#slots.take(wanted - held, lane.wake);
    try {
      const want = Math.min(held, wanted);
      if (want > 0 || lane.owes) held -= await this.#ask(lane, want);
    } finally {
      this.#slots.give(held);
    }
    if (turns.length === 0 && lane.active === 0 && lane.spare === 0 && !lane.owes) {
      clearTimeout(lane.timer);
      this.#slots.forget(lane.wake);
      if (this.#lanes.get(host) === lane) this.#lanes.delete(host);
    }
  }

  /** Returns the number of requests that left. */
  async #ask(lane: SharedHostState, want: number): Promise<number> {
    const { engine, crawl, worker, leaseMs } = this.#seat;
    const { host, turns, active, lessons } = lane;
    const { concurrency, rateLimit } = this.#settings;
    const gapMs = Math.max(1000 / rateLimit, this.#delays.get(host) ?? 0);
    const roomMs = turns[0]?.throttledBefore ? this.#throttleOf(host).gapBefore(true) : 0;
    const plea: PermitRequest = { ...lessons, active, want, concurrency, gapMs, roomMs, leaseMs };
    lane.lessons = noLessons();
    lane.owes = false;
    const key = keyOf(crawl, partitionOf(host));
    const [granted, waitMs, slowedMs] = await engine.run<number[]>("gate", key, [host, worker, JSON.stringify(plea)]);
    if (lane.lessons.slowMs === 0 && (slowedMs > 0 || this.#throttles.get(host)))
      this.#throttleOf(host).gapMs = slowedMs;
    // A refusal that came meanwhile must hold back these turns too.
    if (this.#shut || lane.lessons.pauseMs > 0) {
      lane.owes ||= granted > 0;
      if (lane.owes) lane.chore.schedule();
      return 0;
    }
    lane.active += granted;
    this.active += granted;
    for (const turn of turns.splice(0, granted)) turn.grant();
    if (waitMs !== 0 && !lane.owes) {
      lane.timer = setTimeout(() => this.#resume(lane), waitMs < 0 ? FULL_MS : Math.min(waitMs, 2 ** 30));
      this.#changed();
    } else if (this.#wanted(lane) > 0) lane.chore.schedule();
    return granted;
  }

  #laneOf(host: string): SharedHostState {
    const known = this.#lanes.get(host);
    if (known) return known;
    const chore = new CoalescingTask(() => this.#plead(lane), this.#seat.fail);
    const wake = (): void => {
      lane.spare++;
      chore.schedule();
    };
    const lane: SharedHostState = {
      host,
      turns: [],
      chore,
      wake,
      active: 0,
      spare: 0,
      lessons: noLessons(),
      owes: false,
    };
    this.#lanes.set(host, lane);
    return lane;
  }
}
