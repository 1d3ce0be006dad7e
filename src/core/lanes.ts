import { Ints } from "./packed.js";

interface Lane {
  readonly key: string;
  /** A list of URL numbers, linked through `Lanes.following`; 0 when empty. */
  first: number;
  last: number;
  /** The URL that the walk is waiting for, which goes first. */
  urgent: number;
  running: number;
  /** It stands in `Lanes.ready`. */
  ready: boolean;
}

const WAITING = 1;
const TAKEN = 2;
/** Visits under way over all hosts. Past it a host gets only one, up to twice as many, so slow hosts starve no other. */
const MOST_RUNNING = 512;

/** The URLs waiting to be fetched, in one queue for each host. The hosts take turns. */
export class Lanes {
  waiting = 0;
  running = 0;
  private readonly width: number;
  private readonly lanes = new Map<string, Lane>();
  private ready: Lane[] = [];
  private nextReady = 0;
  private readonly following = new Ints();
  private readonly states = new Ints();

  /** `width`: visits under way in one lane. */
  constructor(width: number) {
    this.width = width;
  }

  knows(id: number): boolean {
    return this.states.get(id) !== 0;
  }

  add(id: number, key: string): void {
    const lane = this.lanes.get(key) ?? { key, first: 0, last: 0, urgent: 0, running: 0, ready: false };
    this.lanes.set(key, lane);
    if (lane.first === 0) lane.first = id;
    else this.following.set(lane.last, id);
    lane.last = id;
    this.states.set(id, WAITING);
    this.waiting++;
    this.wake(lane);
  }

  isWaiting(id: number): boolean {
    return this.states.get(id) === WAITING;
  }

  /** The URL needs no visit after all. */
  drop(id: number): void {
    if (this.isWaiting(id)) this.waiting--;
    this.states.set(id, TAKEN);
  }

  hurry(id: number, key: string): void {
    const lane = this.lanes.get(key);
    if (lane) lane.urgent = id;
  }

  /** Calls `start` for each URL that may go now. Each must be answered by one call of `done` with the same key. */
  dispatch(start: (id: number, key: string) => void): void {
    const most = Math.max(MOST_RUNNING, this.width);
    while (this.nextReady < this.ready.length && this.running < 2 * most) {
      const lane = this.ready[this.nextReady++];
      lane.ready = false;
      if (lane.running > 0 && this.running >= most) continue;
      const id = this.take(lane);
      if (id !== 0) start(id, lane.key);
      this.wake(lane);
    }
    if (2 * this.nextReady < this.ready.length) return;
    this.ready = this.ready.slice(this.nextReady);
    this.nextReady = 0;
  }

  done(key: string): void {
    const lane = this.lanes.get(key) as Lane;
    lane.running--;
    this.running--;
    this.wake(lane);
  }

  private take(lane: Lane): number {
    let id = lane.urgent;
    lane.urgent = 0;
    while (!this.isWaiting(id) && lane.first !== 0) {
      id = lane.first;
      lane.first = this.following.get(id);
    }
    if (!this.isWaiting(id)) return 0;
    this.states.set(id, TAKEN);
    this.waiting--;
    this.running++;
    lane.running++;
    return id;
  }

  private wake(lane: Lane): void {
    if (lane.first === 0) {
      if (lane.running === 0) this.lanes.delete(lane.key);
    } else if (!lane.ready && lane.running < this.width) {
      lane.ready = true;
      this.ready.push(lane);
    }
  }
}
