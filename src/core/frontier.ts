import { IntList } from "../util/int-list.js";

interface HostQueue {
  readonly host: string;
  /** The ends of a list of URL ids that is linked through `Frontier.#next`. `first` is 0 when the queue is empty. */
  first: number;
  last: number;
  /** The URL that the walk is waiting for, which is dispatched before the others. */
  urgent: number;
  inFlight: number;
  /** The queue is in `Frontier.#ready`. */
  ready: boolean;
}

const QUEUED = 1;
const TAKEN = 2;
/**
 * The soft limit on visits in flight over all hosts. Above it, and up to twice as many, only hosts with no visit in
 * flight get one, so that slow hosts cannot starve the others.
 */
const MAX_IN_FLIGHT = 512;

/** The URLs that are waiting to be fetched, in one FIFO queue for each host. The hosts are served round-robin. */
export class Frontier {
  queued = 0;
  inFlight = 0;
  readonly #maxPerHost: number;
  readonly #queues = new Map<string, HostQueue>();
  /** The hosts that may have more than `#maxPerHost` visits in flight, and how many more. */
  readonly #extra = new Map<string, number>();
  #ready: HostQueue[] = [];
  #nextReady = 0;
  readonly #next = new IntList();
  readonly #states = new IntList();

  constructor(maxPerHost: number) {
    this.#maxPerHost = maxPerHost;
  }

  /** Whether the URL was ever added or removed. */
  hasSeen(id: number): boolean {
    return this.#states.get(id) !== 0;
  }

  isQueued(id: number): boolean {
    return this.#states.get(id) === QUEUED;
  }

  add(id: number, host: string): void {
    const queue = this.#queues.get(host) ?? { host, first: 0, last: 0, urgent: 0, inFlight: 0, ready: false };
    this.#queues.set(host, queue);
    if (queue.first === 0) queue.first = id;
    else this.#next.set(queue.last, id);
    queue.last = id;
    this.#states.set(id, QUEUED);
    this.queued++;
    this.#update(queue);
  }

  /** Marks a URL as not needing a visit. */
  remove(id: number): void {
    if (this.isQueued(id)) this.queued--;
    this.#states.set(id, TAKEN);
  }

  prioritize(id: number, host: string): void {
    const queue = this.#queues.get(host);
    if (queue) queue.urgent = id;
  }

  allowMore(host: string, visits: number): void {
    if (visits === 0) this.#extra.delete(host);
    else this.#extra.set(host, visits);
    const queue = this.#queues.get(host);
    if (queue) this.#update(queue);
  }

  /** Calls `start` for each URL that may be fetched now. Each call must be followed by one `release` of its host. */
  dispatch(start: (id: number, host: string) => void): void {
    const limit = Math.max(MAX_IN_FLIGHT, this.#maxPerHost);
    while (this.#nextReady < this.#ready.length && this.inFlight < 2 * limit) {
      const queue = this.#ready[this.#nextReady++];
      queue.ready = false;
      if (queue.inFlight > 0 && this.inFlight >= limit) continue;
      const id = this.#take(queue);
      if (id !== 0) start(id, queue.host);
      this.#update(queue);
    }
    if (2 * this.#nextReady < this.#ready.length) return;
    this.#ready = this.#ready.slice(this.#nextReady);
    this.#nextReady = 0;
  }

  release(host: string): void {
    const queue = this.#queues.get(host) as HostQueue;
    queue.inFlight--;
    this.inFlight--;
    this.#update(queue);
  }

  #take(queue: HostQueue): number {
    let id = queue.urgent;
    queue.urgent = 0;
    while (!this.isQueued(id) && queue.first !== 0) {
      id = queue.first;
      queue.first = this.#next.get(id);
    }
    if (!this.isQueued(id)) return 0;
    this.#states.set(id, TAKEN);
    this.queued--;
    this.inFlight++;
    queue.inFlight++;
    return id;
  }

  /** Puts a queue in line if it can dispatch, and drops it if it has nothing left to do. */
  #update(queue: HostQueue): void {
    if (queue.first === 0) {
      if (queue.inFlight === 0) this.#queues.delete(queue.host);
    } else if (!queue.ready && queue.inFlight < this.#maxPerHost + (this.#extra.get(queue.host) ?? 0)) {
      queue.ready = true;
      this.#ready.push(queue);
    }
  }
}
