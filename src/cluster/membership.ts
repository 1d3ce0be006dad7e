import { SitetrieError } from "../core/errors.js";
import type { Notify } from "../core/visitor.js";
import type { OptionInput } from "../options/table.js";
import { createScope } from "../options/walk.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import { messageOf } from "../util/errors.js";
import { seconds } from "../util/sleep.js";
import { count } from "../util/text.js";
import { type Broker, CrawlGone } from "./broker.js";
import { decodeJob } from "./job.js";
import { channelOf, keyOf, type Spec } from "./protocol.js";
import type { RequestSlots } from "./request-slots.js";
import { readShared } from "./shared-state.js";
import type { Fault } from "./worker-registry.js";
import { WorkerSession } from "./worker-session.js";

/** What the crawls of one worker have in common. */
export interface Workplace {
  readonly engine: Broker;
  readonly worker: string;
  readonly slots: RequestSlots;
  readonly notify: Notify;
  /** The options that this worker sets for its own machine. */
  readonly local: OptionInput;
  /** There may be room for more work. */
  changed(): void;
}

const MAX_BEAT_MS = 1000;

/** A worker's membership of one crawl. It shows that it is alive, and after a fault it rests and begins a new shift. */
export class Membership {
  shift: WorkerSession | undefined;
  /** It has left, and may be forgotten. */
  left = false;
  readonly #place: Workplace;
  readonly #crawl: string;
  readonly #leaseMs: number;
  readonly #beating: CoalescingTask;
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
    this.#beating = new CoalescingTask(() => this.#beat(), this.#fail);
    this.#timer = setInterval(this.#beating.schedule, Math.min(leaseMs / 4, MAX_BEAT_MS));
    place.engine.listen(channelOf(crawl, "workers"), this.#hear).then(this.#beating.schedule, this.#fail);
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
    const { engine, worker, slots, notify, local, changed } = this.#place;
    const crawl = this.#crawl;
    const fields = await readShared(engine, crawl);
    const text = fields.get("spec");
    if (!text) return;
    const job = decodeJob((JSON.parse(text) as Spec).settings, local);
    const renderer = job.options.render ? (await import("../render/index.js")).openRenderer : undefined;
    const assignment = { job, scope: await createScope(job.info), renderer };
    if (this.#leaving) return;
    if (!this.#site) notify(`Joined the crawl of ${job.info.starts[0]}`);
    this.#site = job.info.starts[0];
    const seat = { engine, crawl, worker, leaseMs: this.#leaseMs, fail: this.#fail };
    const tell = (note: string): void => {
      notify(note);
      this.#tell(`note ${note}`);
    };
    this.shift = new WorkerSession(
      { seat, slots, notify: tell, changed, visited: () => this.#visits++ },
      assignment,
      fields,
    );
    this.#tell("roll");
    changed();
  }

  #tell(message: string): void {
    const args = [channelOf(this.#crawl, "collector"), message];
    this.#place.engine.run("tell", keyOf(this.#crawl, 0), args).catch(() => {});
  }

  /** One crawl's trouble, or this machine's, must not end the worker: the collector decides whether anyone can go on. */
  readonly #fail = (error: unknown): void => {
    if (error instanceof CrawlGone) this.leave(false);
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
