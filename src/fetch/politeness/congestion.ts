import type { PageRecord } from "../../core/records.js";
import type { Notify } from "../../core/visitor.js";
import type { Options } from "../../options/table.js";
import { LruCache } from "../../util/lru-cache.js";
import { type ThrottledLogger, throttledLogger } from "../../util/throttled-logger.js";

const MAX_HOSTS = 10_000;
/** A URL has few attempts, so the limit must fall quickly. */
const DECREASE_FACTOR = 4;
/** When a lower limit did not help, it is not lowered again for this many timeouts. */
const SUSPENDED_TIMEOUTS = 10;
/** A host that has refused this many URLs and then served them limits the rate, whichever page is asked for. */
const MIN_RECOVERIES = 10;

/** Times are from `performance.now()`. */
export interface HostLoad {
  limit: number;
  inFlight: number;
  lastSentAt: number;
  /** The responses since the limit last changed that were fast enough for a higher one. */
  fastResponses: number;
  loweredAt: number;
  suspendedUntil: number;
  /** How long the latest response took, and when its request was sent. */
  latencyMs: number;
  respondedSentAt: number;
  /** The URLs that succeeded after a 429 or 503. */
  recoveries: number;
}

/**
 * Lowers a host's concurrency when its requests time out because they queue behind each other, and raises it again as
 * the responses get faster. Without this, retries would pile up on a server that is only slow.
 */
export class CongestionControl {
  readonly #hosts = new LruCache<HostLoad>(MAX_HOSTS, () => 1);
  readonly #options: Pick<Options, "concurrency" | "timeout">;
  readonly #log: ThrottledLogger;

  constructor(options: Pick<Options, "concurrency" | "timeout">, notify: Notify) {
    this.#options = options;
    this.#log = throttledLogger(notify);
  }

  loadOf(host: string): HostLoad {
    let load = this.#hosts.get(host);
    if (load) return load;
    const never = Number.NEGATIVE_INFINITY;
    load = {
      limit: this.#options.concurrency,
      inFlight: 0,
      lastSentAt: never,
      fastResponses: 0,
      loweredAt: never,
      suspendedUntil: never,
      latencyMs: 0,
      respondedSentAt: never,
      recoveries: 0,
    };
    this.#hosts.set(host, load);
    return load;
  }

  /** Takes note of a request that has just ended, while `inFlight` still counts it. */
  observe(host: string, load: HostLoad, { reason, status }: PageRecord, sentAt: number): void {
    if (reason === "timeout") this.#timedOut(host, load, sentAt);
    else if (status !== undefined) this.#responded(load, sentAt);
  }

  /** Whether a request that began at this time and timed out was probably waiting behind our other requests. */
  explainsTimeout(host: string, startedAt: number): boolean {
    const load = this.loadOf(host);
    return load.loweredAt >= startedAt && this.#isSlow(load);
  }

  /** Whether a 429 or 503 from this host is more likely to be about our rate than about the page. */
  explainsRefusal(host: string): boolean {
    return this.loadOf(host).recoveries >= MIN_RECOVERIES;
  }

  /** A host is slow if it could not work through a full set of requests, one at a time, in half of the timeout. */
  #isSlow({ latencyMs }: HostLoad): boolean {
    return 2 * latencyMs * this.#options.concurrency >= this.#options.timeout;
  }

  #responded(load: HostLoad, sentAt: number): void {
    const { concurrency, timeout } = this.#options;
    load.latencyMs = performance.now() - sentAt;
    load.respondedSentAt = sentAt;
    if (load.limit === concurrency) return;
    const expectedMs = (load.latencyMs * (load.limit + 1)) / load.limit;
    if (2 * expectedMs > timeout || ++load.fastResponses < load.limit) return;
    load.limit++;
    load.fastResponses = 0;
  }

  #timedOut(host: string, load: HostLoad, sentAt: number): void {
    const { concurrency, timeout } = this.#options;
    const now = performance.now();
    const overtaken = load.respondedSentAt > sentAt && !this.#isSlow(load);
    if (overtaken || sentAt < load.loweredAt || now < load.suspendedUntil) return;
    if (load.limit === 1 && !this.#isSlow(load)) {
      // The request was alone, so these pages hang at any concurrency. One at a time, they would take for ever.
      load.limit = concurrency;
      load.suspendedUntil = now + SUSPENDED_TIMEOUTS * timeout;
    } else if (load.limit > 1 && load.inFlight > 1) {
      load.limit = Math.ceil(load.limit / DECREASE_FACTOR);
      load.loweredAt = now;
      load.fastResponses = 0;
      this.#log(host, `Requests to ${host} time out: sending ${load.limit} at a time until it responds faster.`);
    }
  }
}
