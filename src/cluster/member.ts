import { messageOf, SitetrieError } from "../core/errors.js";
import { count } from "../core/text.js";
import type { Notify } from "../core/visitor.js";
import { seconds } from "../fetch/guest/wait.js";
import { Chore } from "./chore.js";
import { type Engine, Gone } from "./engine.js";
import { channelOf, keyOf, type Spec } from "./protocol.js";
import type { Fault } from "./roll.js";
import { readShared } from "./shared.js";
import { type Assignment, Shift } from "./shift.js";
import type { Slots } from "./slots.js";

/** What the crawls of one worker have in common. */
export interface Workplace {
  readonly engine: Engine;
  readonly worker: string;
  readonly slots: Slots;
  readonly notify: Notify;
  assign(settings: unknown): Promise<Assignment>;
  /** There may be room for more work. */
  changed(): void;
}

const LONGEST_BEAT_MS = 1000;

/** A worker's membership of one crawl. It shows that it is alive, and after a fault it rests and begins a new shift. */
export class Member {
  shift: Shift | undefined;
  /** It has left, and may be forgotten. */
  left = false;
  readonly #place: Workplace;
  readonly #crawl: string;
  readonly #leaseMs: number;
  readonly #beating: Chore;
  readonly #timer: NodeJS.Timeout;
  #fault: Fault | undefined;
  #restUntil = 0;
  #resting: Promise<void> | undefined;
  #leaving: Promise<void> | undefined;
  #site: string | undefined;
  #visits = 0;

  constructor(place: Workplace, crawl: string, leaseMs: number) {
    this.#place = place;
    this.#crawl = crawl;
    this.#leaseMs = leaseMs;
    this.#beating = new Chore(() => this.#beat(), this.#fail);
    this.#timer = setInterval(this.#beating.ask, Math.min(leaseMs / 4, LONGEST_BEAT_MS));
    place.engine.listen(channelOf(crawl, "workers"), this.#hear).then(this.#beating.ask, this.#fail);
  }

  leave(gently: boolean): Promise<void> {
    this.#leaving ??= this.#leave(gently);
    return this.#leaving;
  }

  async #leave(gently: boolean): Promise<void> {
    const { engine, worker, notify, changed } = this.#place;
    // The beats go on meanwhile, as the last requests may take longer than a lease.
    await Promise.all([this.shift?.end(gently), this.#resting]);
    this.shift = undefined;
    clearInterval(this.#timer);
    engine.ignore(channelOf(this.#crawl, "workers"));
    await engine.run("rollOfWorkers", keyOf(this.#crawl, 0), [worker, ""]).catch(() => {});
    if (this.#site) notify(`Left the crawl of ${this.#site} after ${count(this.#visits, "URL")}.`);
    this.left = true;
    changed();
  }

  readonly #hear = (message: string): void => {
    if (message === "over") this.leave(false);
    else if (message.startsWith("gate ")) this.shift?.gate.opened(message.slice("gate ".length));
    else {
      this.shift?.leases.look(Number(message));
      this.#place.changed();
    }
  };

  async #beat(): Promise<void> {
    const { engine, worker, changed } = this.#place;
    if (this.#leaving && !this.shift) return;
    this.shift?.gate.renew();
    this.shift?.leases.lookEverywhere();
    changed();
    const state = JSON.stringify({ fault: this.#fault });
    await Promise.all([
      engine.run("rollOfWorkers", keyOf(this.#crawl, 0), [worker, state]),
      this.shift?.leases.renew(),
    ]);
    if (!this.shift && !this.#resting && performance.now() >= this.#restUntil) await this.#begin();
  }

  async #begin(): Promise<void> {
    const { engine, worker, slots, notify, assign, changed } = this.#place;
    const crawl = this.#crawl;
    const fields = await readShared(engine, crawl);
    const text = fields.get("spec");
    if (!text) return;
    const assignment = await assign((JSON.parse(text) as Spec<unknown>).settings);
    if (this.#leaving) return;
    if (!this.#site) notify(`Joined the crawl of ${assignment.starts[0]}`);
    this.#site = assignment.starts[0];
    const seat = { engine, crawl, worker, leaseMs: this.#leaseMs, fail: this.#fail };
    const tell = (note: string): void => {
      notify(note);
      this.#tell(`note ${note}`);
    };
    this.shift = new Shift({ seat, slots, notify: tell, changed, visited: () => this.#visits++ }, assignment, fields);
    this.#tell("roll");
    changed();
  }

  #tell(message: string): void {
    const args = [channelOf(this.#crawl, "collector"), message];
    this.#place.engine.run("tell", keyOf(this.#crawl, 0), args).catch(() => {});
  }

  /** One crawl's trouble, or this machine's, must not end the worker: the collector decides whether anyone can go on. */
  readonly #fail = (error: unknown): void => {
    if (error instanceof Gone) this.leave(false);
    if (this.#leaving || this.#resting || performance.now() < this.#restUntil) return;
    const code = error instanceof SitetrieError ? error.code : "CLUSTER_FAILED";
    const message = messageOf(error).replace(/\.?$/, ".");
    this.#fault = { serial: (this.#fault?.serial ?? 0) + 1, code, message };
    this.#place.notify(`${message} Giving the URLs back, and trying again in ${seconds(this.#leaseMs)}.`);
    this.#restUntil = performance.now() + this.#leaseMs;
    this.#resting = this.shift?.end(false).then(() => {
      this.#resting = undefined;
    });
    this.shift = undefined;
  };
}
