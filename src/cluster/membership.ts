import { SitetrieError } from "../core/errors.js";
import type { Notify } from "../core/visitor.js";
import type { OptionInput } from "../options/table.js";
import { createScope } from "../options/walk.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import { messageOf } from "../util/errors.js";
import { seconds } from "../util/sleep.js";
import { count } from "../util/text.js";
import { type Broker, CrawlGoneError, type RegistryEntry } from "./broker.js";
import { type CrawlKey, KeyExchange } from "./crawl-key.js";
import { decodeJob } from "./job.js";
import { type CrawlSpec, channelOf, keyOf } from "./protocol.js";
import type { RequestSlots } from "./request-slots.js";
import { openShared, readShared } from "./shared-state.js";
import { grantFieldOf, grantKey, type Heartbeat, type WorkerError } from "./worker-registry.js";
import { WorkerSession } from "./worker-session.js";

/** What all the crawls on one worker share. */
export interface WorkerResources {
  readonly broker: Broker;
  readonly worker: string;
  readonly slots: RequestSlots;
  readonly notify: Notify;
  /** The options that this worker sets for its own machine. */
  readonly local: OptionInput;
  /** Called when the worker may have room for more tasks. */
  onCapacity(): void;
}

const MAX_HEARTBEAT_MS = 1000;

/** A worker's membership of one crawl. It sends heartbeats, and after an error it waits and starts a new session. */
export class Membership {
  session: WorkerSession | undefined;
  /** The worker has left the crawl, so this object can be discarded. */
  left = false;
  readonly #resources: WorkerResources;
  readonly #crawl: string;
  readonly #leaseMs: number;
  readonly #heartbeats: CoalescingTask;
  readonly #timer: NodeJS.Timeout;
  readonly #exchange = new KeyExchange();
  #crawlKey: CrawlKey | undefined;
  #error: WorkerError | undefined;
  #backoffUntil = 0;
  #endingSession: Promise<void> | undefined;
  #leaving: Promise<void> | undefined;
  #startUrl: string | undefined;
  #visits = 0;

  constructor(resources: WorkerResources, crawl: string, leaseMs: number) {
    this.#resources = resources;
    this.#crawl = crawl;
    this.#leaseMs = leaseMs;
    this.#heartbeats = new CoalescingTask(() => this.#heartbeat(), this.#fail);
    this.#timer = setInterval(this.#heartbeats.schedule, Math.min(leaseMs / 4, MAX_HEARTBEAT_MS));
    resources.broker
      .subscribe(channelOf(crawl, "workers"), this.#onMessage)
      .then(this.#heartbeats.schedule, this.#fail);
  }

  leave(graceful: boolean): Promise<void> {
    this.#leaving ??= this.#leave(graceful);
    return this.#leaving;
  }

  async #leave(graceful: boolean): Promise<void> {
    const { broker, worker, notify, onCapacity } = this.#resources;
    // The heartbeats continue meanwhile, because the last requests may take longer than a lease.
    await Promise.all([this.session?.end(graceful), this.#endingSession]);
    this.session = undefined;
    clearInterval(this.#timer);
    broker.unsubscribe(channelOf(this.#crawl, "workers"));
    await broker.run("workerRegistry", keyOf(this.#crawl, 0), [worker, ""]).catch(() => {});
    if (this.#startUrl) notify(`Left the crawl of ${this.#startUrl} after ${count(this.#visits, "URL")}.`);
    this.left = true;
    onCapacity();
  }

  readonly #onMessage = (message: string): void => {
    if (message === "ended") this.leave(false);
    else if (message === "granted") this.#crawlKey || this.#heartbeats.schedule();
    else if (message.startsWith("gate ")) this.session?.gate.retryHost(message.slice("gate ".length));
    else {
      this.session?.leases.markReady(Number(message));
      this.#resources.onCapacity();
    }
  };

  async #heartbeat(): Promise<void> {
    const { broker, worker, onCapacity } = this.#resources;
    if (this.#leaving && !this.session) return;
    this.session?.gate.renew();
    this.session?.leases.markAllReady();
    onCapacity();
    const [crawl, crawlKey] = [this.#crawl, this.#crawlKey];
    const state: Heartbeat = crawlKey
      ? { error: this.#error && crawlKey.sealText(JSON.stringify(this.#error)) }
      : { publicKey: this.#exchange.publicKey };
    const [entries, keptLeases] = await Promise.all([
      broker.run<RegistryEntry[]>("workerRegistry", keyOf(crawl, 0), [worker, JSON.stringify(state)]),
      this.session?.leases.renew(),
    ]);
    if (!crawlKey) return this.#receiveKey();
    // A worker that was cut off or frozen starts anew, because others have its URLs, and its connections may be dead.
    if (keptLeases === false && !this.#leaving) this.#endSession();
    await grantKey({ broker, crawl, crawlKey }, entries, this.#leaseMs);
    if (!this.session && !this.#endingSession && performance.now() >= this.#backoffUntil)
      await this.#startSession(crawlKey);
  }

  async #receiveKey(): Promise<void> {
    const grant = (await readShared(this.#resources.broker, this.#crawl)).get(grantFieldOf(this.#exchange.publicKey));
    if (!grant) return this.#publish("joined");
    this.#crawlKey = this.#exchange.accept(grant);
    this.#heartbeats.schedule();
  }

  async #startSession(crawlKey: CrawlKey): Promise<void> {
    const { broker, worker, slots, notify, local, onCapacity } = this.#resources;
    const crawl = this.#crawl;
    const fields = openShared(crawlKey, await readShared(broker, crawl));
    const text = fields.get("spec");
    if (!text) return;
    const job = decodeJob((JSON.parse(text) as CrawlSpec).settings, local);
    const renderer = job.options.render ? (await import("../render/index.js")).openRenderer : undefined;
    const assignment = { job, scope: await createScope(job.info), renderer };
    if (this.#leaving) return;
    if (!this.#startUrl) notify(`Joined the crawl of ${job.info.starts[0]}`);
    this.#startUrl = job.info.starts[0];
    const context = { broker, crawl, crawlKey, worker, leaseMs: this.#leaseMs, fail: this.#fail };
    const notifyBoth = (note: string): void => {
      notify(note);
      this.#publish(`note ${crawlKey.sealText(note)}`);
    };
    this.session = new WorkerSession(
      { worker: context, slots, notify: notifyBoth, onCapacity, onResult: () => this.#visits++ },
      assignment,
      fields,
    );
    onCapacity();
  }

  #publish(message: string): void {
    const args = [channelOf(this.#crawl, "collector"), message];
    this.#resources.broker.run("publish", keyOf(this.#crawl, 0), args).catch(() => {});
  }

  /** An error in one crawl or on this machine must not end the worker. Only the collector may end the crawl. */
  readonly #fail = (error: unknown): void => {
    if (error instanceof CrawlGoneError) this.leave(false);
    if (this.#leaving || this.#endingSession || performance.now() < this.#backoffUntil) return;
    const code = error instanceof SitetrieError ? error.code : "CLUSTER_FAILED";
    const message = messageOf(error).replace(/\.?$/, ".");
    this.#error = { serial: (this.#error?.serial ?? 0) + 1, code, message };
    this.#resources.notify(`${message} Releasing the leased URLs and retrying in ${seconds(this.#leaseMs)}.`);
    this.#backoffUntil = performance.now() + this.#leaseMs;
    this.#endSession();
  };

  #endSession(): void {
    this.#endingSession ??= this.session?.end(false).then(() => {
      this.#endingSession = undefined;
    });
    this.session = undefined;
  }
}
