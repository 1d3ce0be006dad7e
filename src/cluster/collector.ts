import { createHmac, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { hostnameOf } from "../core/origin.js";
import type { PageTable } from "../core/page-table.js";
import type { Notify, VisitResult } from "../core/visitor.js";
import type { CrawlState } from "../fetch/fetcher.js";
import type { RobotsFile } from "../fetch/robots/cache.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import { abortListeners } from "../util/sleep.js";
import { throttledLogger } from "../util/throttled-logger.js";
import { Broker, CrawlGoneError, type RegistryEntry } from "./broker.js";
import { CrawlKey } from "./crawl-key.js";
import { Partition, type PartitionContext } from "./partition.js";
import {
  allPartitions,
  CRAWLS,
  type CrawlSpec,
  type CrawlTask,
  channelOf,
  keyOf,
  PROTOCOL_VERSION,
  partitionOf,
} from "./protocol.js";
import { type CrawlAccess, openShared, PUBLIC_PREFIX, readShared, STATE_PREFIX, writeShared } from "./shared-state.js";
import { grantKey, WorkerRegistry } from "./worker-registry.js";

/** How long the collector waits for an unavailable broker, in lease periods. */
const BROKER_WAIT_LEASES = 30;
/** How long the broker keeps a crawl that has no collector, in lease periods. */
const ABANDON_AFTER_LEASES = 60;
const MAX_TICK_MS = 500;
/** The results that have been read stay in the broker for at most this long. */
const SAVE_MS = 2000;
/** With this many tasks outstanding, each partition pauses between calls, because a call costs as much as many results. */
const BUSY_TASKS = 2048;
const TASKS_PER_PAUSE_MS = 32;
const MAX_PAUSE_MS = 250;
const OWNER_FIELD = `${PUBLIC_PREFIX}owner`;
/** The entry of the crawl's state from which a later run derives the same key. */
const KEY_SEED = "cluster-seed";
const SEED_BYTES = 32;
/** It is as long as a seed, so that SQLite overwrites the seed and leaves no copy in a free part of the file. */
const NO_SEED = "0".repeat(2 * SEED_BYTES);

export interface CollectorOptions {
  readonly address: string;
  readonly spec: CrawlSpec;
  /** The maximum number of tasks of one host that are available to workers at a time. */
  readonly window: number;
  /** Whether to take over the data that an earlier collector of the same crawl left in the broker. */
  readonly attach: boolean;
  readonly pages: PageTable;
  readonly state: CrawlState;
  readonly notify: Notify;
  readonly signal: AbortSignal;
  /** Receives a result that a worker produced before the collector requested its URL. */
  onUnrequested(url: string, result: VisitResult): void;
  readonly distanceTo: PartitionContext["distanceTo"];
  /** Commits the records so far to the crawl file. */
  commit(): void;
  fail(error: unknown): void;
}

/** Sends URLs to the workers and passes their results to the walk. It can restore whatever the broker loses. */
export class Collector {
  readonly #options: CollectorOptions;
  readonly #broker: Broker;
  readonly #crawl: string;
  readonly #access: CrawlAccess;
  readonly #partitions: Partition[];
  readonly #registry: WorkerRegistry;
  readonly #ticker: CoalescingTask;
  /** The fields that the collector owns in the crawl's shared hash. */
  readonly #shared: Record<string, string>;
  #published = Promise.resolve();
  #tickTimer: NodeJS.Timeout | undefined;
  #saveTimer: NodeJS.Timeout | undefined;
  #results = 0;
  #checkedAt = 0;
  #pause: Promise<void> | undefined;
  #closed = false;

  static async open(options: CollectorOptions): Promise<Collector> {
    const { address, notify, spec, signal } = options;
    const broker = await Broker.open(address, notify, BROKER_WAIT_LEASES * spec.leaseMs, signal);
    const onAbort = (): void => broker.stopRetrying();
    let collector: Collector | undefined;
    signal.addEventListener("abort", onAbort);
    try {
      collector = new Collector(options, await chooseCrawl(broker, options));
      await collector.#submit();
      return collector;
    } catch (error) {
      await collector?.close();
      broker.close();
      signal.throwIfAborted();
      throw error;
    } finally {
      signal.removeEventListener("abort", onAbort);
    }
  }

  constructor(options: CollectorOptions, access: CrawlAccess) {
    const { broker, crawl } = access;
    const { spec, window, notify, state } = options;
    this.#options = options;
    this.#broker = broker;
    this.#crawl = crawl;
    this.#access = access;
    this.#shared = {
      ...JSON.parse(state.get("cluster-memory") ?? "{}"),
      spec: JSON.stringify(spec),
      [OWNER_FIELD]: spec.owner,
    };
    this.#registry = new WorkerRegistry(notify, broker.displayAddress, spec.leaseMs);
    this.#ticker = new CoalescingTask(() => this.#tick(), this.#fail);
    const context: PartitionContext = {
      ...access,
      window,
      leaseMs: spec.leaseMs,
      knownUrls: (partition) => this.#knownUrls(partition),
      published: () => this.#published,
      onUnrequested: options.onUnrequested,
      onResults: (results, mustSave) => this.#onResults(results, mustSave),
      distanceTo: options.distanceTo,
      isBusy: () => this.#pending >= BUSY_TASKS,
      pause: () => this.#sharedPause(),
      onPoisonTask: (url) => notify(`Every worker that requested ${url} crashed. It is recorded as broken.`),
      fail: this.#fail,
    };
    this.#partitions = allPartitions().map((number) => new Partition(context, number));
  }

  get workers(): number {
    return this.#registry.size;
  }

  /** Submits a task. Results are only read from the first call on, because the walk is not ready for them earlier. */
  request(task: CrawlTask, signal: AbortSignal): Promise<VisitResult> {
    if (!this.#tickTimer && !this.#closed) {
      this.#tickTimer = setInterval(this.#ticker.schedule, Math.min(this.#options.spec.leaseMs / 4, MAX_TICK_MS));
      this.#ticker.schedule();
    }
    abortListeners(signal).add(this.#cancel);
    return this.#partitions[partitionOf(hostnameOf(task.url))].request(task, signal);
  }

  /** Returns the robots.txt that the workers have stored, or else calls `fetch`. */
  async robots(origin: string, fetch: () => Promise<RobotsFile>): Promise<RobotsFile> {
    const key = keyOf(this.#crawl, partitionOf(hostnameOf(origin)));
    const { crawlKey } = this.#access;
    const found = await this.#broker
      .run("robots", key, [crawlKey.digest(origin), "collector", 0, ""])
      .catch(ignoreGone);
    return typeof found === "string" ? JSON.parse(crawlKey.openText(found)) : fetch();
  }

  /** Tells the workers how the start URLs were resolved, and saves the workers' state for a later run. */
  publishSeeds(seeds: unknown): void {
    this.#shared.seeds = JSON.stringify(seeds);
    this.#published = this.#publish().then(async () => {
      const fields = openShared(this.#access.crawlKey, await readShared(this.#broker, this.#crawl));
      const entries = [...fields].filter(([field]) => field.startsWith(STATE_PREFIX));
      Object.assign(this.#shared, Object.fromEntries(entries));
      if (!this.#closed) this.#options.state.set("cluster-memory", JSON.stringify(Object.fromEntries(entries)));
    });
    // If the crawl is gone, the next tick submits it again.
    this.#published = this.#published.catch((error) => void (error instanceof CrawlGoneError || this.#fail(error)));
  }

  /** Deletes the crawl's keys, which stops the workers. If the broker is unavailable, the workers delete them later. */
  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#tickTimer);
    clearTimeout(this.#saveTimer);
    this.#broker.stopRetrying();
    await Promise.all([this.#ticker.schedule(), ...this.#partitions.map((partition) => partition.stop())]);
    // Without the seed, nothing can decrypt what the broker's log keeps of this crawl.
    await this.#broker
      .remove(this.#crawl)
      .then(() => this.#options.state.set(KEY_SEED, NO_SEED))
      .catch(() => {});
    this.#broker.close();
  }

  readonly #fail = (error: unknown): void => {
    if (!this.#closed) this.#options.fail(error);
  };

  get #pending(): number {
    return this.#partitions.reduce((sum, { pending }) => sum + pending, 0);
  }

  readonly #cancel = (): void => {
    for (const partition of this.#partitions) partition.cancel();
  };

  /** The partitions share one timer, so that the process wakes once for all of them. */
  #sharedPause(): Promise<void> {
    this.#pause ??= sleep(Math.min(this.#pending / TASKS_PER_PAUSE_MS, MAX_PAUSE_MS)).then(() => {
      this.#pause = undefined;
    });
    return this.#pause;
  }

  async #submit(): Promise<void> {
    const log = throttledLogger(this.#options.notify);
    const onNote = (sealed: string): void => {
      try {
        const note = this.#access.crawlKey.openText(sealed);
        log(note, note);
      } catch (error) {
        this.#fail(error);
      }
    };
    await this.#broker.subscribe(channelOf(this.#crawl, "collector"), (message) => {
      if (!this.#tickTimer) return;
      if (message === "joined") this.#ticker.schedule();
      else if (message.startsWith("note ")) onNote(message.slice("note ".length));
      else this.#partitions[Number(message)]?.read();
    });
    await Promise.all(this.#partitions.map((partition) => partition.create()));
    await this.#publish();
    await this.#register();
  }

  #publish(): Promise<void> {
    return writeShared(this.#access, this.#shared);
  }

  async #register(): Promise<void> {
    const { leaseMs } = this.#options.spec;
    const entry = { protocol: PROTOCOL_VERSION, leaseMs, keepMs: ABANDON_AFTER_LEASES * leaseMs };
    await this.#broker.run("crawlRegistry", CRAWLS, [this.#crawl, JSON.stringify(entry)]);
  }

  async #tick(): Promise<void> {
    if (this.#closed) return;
    const [broker, firstKey] = [this.#broker, keyOf(this.#crawl, 0)];
    // A lease is checked a few times in each period, and more often only if a lost task could leave the workers idle.
    if (this.#pending < BUSY_TASKS || performance.now() - this.#checkedAt > this.#options.spec.leaseMs / 5) {
      this.#checkedAt = performance.now();
      for (const partition of this.#partitions) partition.check();
    }
    try {
      const fields = this.#shared.seeds ? ["spec", "seeds"] : ["spec"];
      if ((await broker.run("hasShared", firstKey, fields)) === 0) await this.#publish();
      await this.#register();
      const entries = await broker.run<RegistryEntry[]>("workerRegistry", firstKey);
      await grantKey(this.#access, entries, this.#options.spec.leaseMs);
      const stable = performance.now() - broker.lastFailureAt > this.#options.spec.leaseMs / 2;
      if (stable && !this.#closed) this.#registry.update(entries, this.#access.crawlKey, this.#results);
    } catch (error) {
      // The partition detects the loss too, and recreates itself.
      if (!(error instanceof CrawlGoneError)) throw error;
    }
  }

  *#knownUrls(partition: number): Generator<string> {
    const { pages } = this.#options;
    for (let id = 1; id <= pages.urls.size; id++) {
      const url = pages.has(id) && pages.urls.text(id);
      if (url && partitionOf(hostnameOf(url)) === partition) yield url;
    }
  }

  #onResults(results: number, mustSave: boolean): void {
    this.#results += results;
    if (this.#saveTimer && !mustSave) return;
    clearTimeout(this.#saveTimer);
    if (!this.#closed) this.#saveTimer = setTimeout(this.#save, mustSave ? 0 : SAVE_MS);
  }

  /** A result is trimmed from the broker only after it is committed, so a killed collector loses none. */
  readonly #save = (): void => {
    this.#saveTimer = undefined;
    try {
      this.#options.commit();
      for (const partition of this.#partitions) partition.saved();
    } catch (error) {
      this.#fail(error);
    }
  };
}

/** Takes over the crawl that the file names, if the broker holds it with the same spec. A copy of the file starts anew. */
async function chooseCrawl(broker: Broker, { state, spec, attach }: CollectorOptions): Promise<CrawlAccess> {
  // The spec holds the user's credentials, so the seed in the crawl file is no use to someone who lacks them.
  const keyFrom = (seed: string) => new CrawlKey(createHmac("sha256", seed).update(JSON.stringify(spec)).digest("hex"));
  const previous = state.get("cluster-id");
  const fields = previous ? await readShared(broker, previous).catch(ignoreGone) : undefined;
  if (previous && fields?.get(OWNER_FIELD) === spec.owner) {
    const crawlKey = keyFrom(state.get(KEY_SEED) ?? NO_SEED);
    const isCurrent = attach && previous.startsWith(`v${PROTOCOL_VERSION}-`);
    if (isCurrent && opens(crawlKey, fields.get("spec") ?? "")) return { broker, crawl: previous, crawlKey };
    await broker.remove(previous);
  }
  const crawl = `v${PROTOCOL_VERSION}-${randomBytes(6).toString("hex")}`;
  const seed = randomBytes(SEED_BYTES).toString("hex");
  state.set("cluster-id", crawl);
  state.set(KEY_SEED, attach ? seed : NO_SEED);
  return { broker, crawl, crawlKey: keyFrom(seed) };
}

function opens(crawlKey: CrawlKey, sealed: string): boolean {
  try {
    return crawlKey.openText(sealed) !== "";
  } catch {
    return false;
  }
}

function ignoreGone(error: unknown): undefined {
  if (!(error instanceof CrawlGoneError)) throw error;
}
