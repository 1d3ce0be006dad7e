import { randomBytes } from "node:crypto";
import { hostnameOf } from "../core/origin.js";
import type { PageTable } from "../core/page-table.js";
import type { Notify, VisitResult } from "../core/visitor.js";
import type { CrawlState } from "../fetch/fetcher.js";
import type { RobotsFile } from "../fetch/robots/cache.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import { abortListeners } from "../util/sleep.js";
import { throttledLogger } from "../util/throttled-logger.js";
import { Broker, CrawlGone, type RegistryEntry } from "./broker.js";
import { type Intake, Partition } from "./partition.js";
import { CRAWLS, channelOf, everyPartition, keyOf, PROTOCOL, partitionOf, type Spec, type Task } from "./protocol.js";
import { MEMORY, readShared } from "./shared-state.js";
import { WorkerRegistry } from "./worker-registry.js";

/** In leases: how long the collector waits for the engine, and how long the engine keeps a crawl without a collector. */
const PATIENCE = 30;
const ABANDONED = 60;
const MAX_TICK_MS = 500;
/** Results are committed and trimmed well before they hold the workers back. */
const SAVE_MS = 250;
const SAVE_BYTES = 1 << 20;

export interface Submission {
  readonly address: string;
  readonly spec: Spec;
  /** The tasks of one host that may be out with workers. */
  readonly window: number;
  /** Take over what a collector of this very crawl left in the engine. */
  readonly attach: boolean;
  readonly pages: PageTable;
  readonly state: CrawlState;
  readonly notify: Notify;
  readonly signal: AbortSignal;
  unasked(url: string, outcome: VisitResult): void;
  /** Commits the outcomes so far to the file. */
  commit(): void;
  fail(error: unknown): void;
}

/** Hands URLs to the workers, and their outcomes to the walk. All that it puts in the engine it can put there again. */
export class Collector {
  readonly #submission: Submission;
  readonly #engine: Broker;
  readonly #crawl: string;
  readonly #partitions: Partition[];
  readonly #roll: WorkerRegistry;
  readonly #ticking: CoalescingTask;
  /** The fields of the crawl's shared hash that are the collector's. */
  readonly #shared: Record<string, string>;
  #published = Promise.resolve();
  #ticker: NodeJS.Timeout | undefined;
  #saver: NodeJS.Timeout | undefined;
  #results = 0;
  #unsaved = 0;
  #closed = false;

  static async open(submission: Submission): Promise<Collector> {
    const { address, notify, spec, signal } = submission;
    const engine = await Broker.open(address, notify, PATIENCE * spec.leaseMs, signal);
    const giveUp = (): void => engine.stopWaiting();
    let collector: Collector | undefined;
    signal.addEventListener("abort", giveUp);
    try {
      collector = new Collector(submission, engine, await chooseId(engine, submission));
      await collector.#submit();
      return collector;
    } catch (error) {
      await collector?.close();
      engine.close();
      signal.throwIfAborted();
      throw error;
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }

  constructor(submission: Submission, engine: Broker, crawl: string) {
    const { spec, window, notify, state } = submission;
    this.#submission = submission;
    this.#engine = engine;
    this.#crawl = crawl;
    this.#shared = { ...JSON.parse(state.get("cluster-memory") ?? "{}"), spec: JSON.stringify(spec) };
    this.#roll = new WorkerRegistry(notify, engine.shown, spec.leaseMs);
    this.#ticking = new CoalescingTask(() => this.#tick(), this.#fail);
    const intake: Intake = {
      engine,
      crawl,
      window,
      leaseMs: spec.leaseMs,
      known: (partition) => this.#known(partition),
      published: () => this.#published,
      unasked: ({ url, outcome }) => submission.unasked(url, outcome),
      received: (results, bytes) => this.#received(results, bytes),
      deadly: (url) => notify(`Each worker that asked for ${url} died. It is recorded as broken.`),
      fail: this.#fail,
    };
    this.#partitions = everyPartition().map((number) => new Partition(intake, number));
  }

  get workers(): number {
    return this.#roll.size;
  }

  /** Results are read from the first request on, when the walk is ready for them. */
  request(task: Task, signal: AbortSignal): Promise<VisitResult> {
    if (!this.#ticker && !this.#closed) {
      this.#ticker = setInterval(this.#ticking.schedule, Math.min(this.#submission.spec.leaseMs / 4, MAX_TICK_MS));
      this.#ticking.schedule();
    }
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const stop = (): void => reject(signal.reason);
      abortListeners(signal).add(stop);
      this.#partitions[partitionOf(hostnameOf(task.url))].request(task).then(({ outcome }) => {
        abortListeners(signal).delete(stop);
        resolve(outcome);
      });
    });
  }

  /** The robots.txt that the workers have, or else the one that `fetch` gets. */
  async robots(origin: string, fetch: () => Promise<RobotsFile>): Promise<RobotsFile> {
    const key = keyOf(this.#crawl, partitionOf(hostnameOf(origin)));
    const found = await this.#engine.run("robots", key, [origin, "collector", 0, ""]).catch(unlessGone);
    return typeof found === "string" ? JSON.parse(found) : fetch();
  }

  /** The starts have landed. Tells the workers how, and keeps what they learnt of the starts for a later run. */
  landed(landing: unknown): void {
    this.#shared.landing = JSON.stringify(landing);
    this.#published = this.#publish().then(async () => {
      const learnt = [...(await readShared(this.#engine, this.#crawl))].filter(([field]) => field.startsWith(MEMORY));
      Object.assign(this.#shared, Object.fromEntries(learnt));
      if (!this.#closed) this.#submission.state.set("cluster-memory", JSON.stringify(Object.fromEntries(learnt)));
    });
    // If the crawl is gone, the next tick submits it again.
    this.#published = this.#published.catch((error) => void (error instanceof CrawlGone || this.#fail(error)));
  }

  /** However a crawl ends, its keys go, so that the workers stop. If the engine is away, they remove them later. */
  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#ticker);
    clearTimeout(this.#saver);
    this.#engine.stopWaiting();
    await Promise.all([this.#ticking.schedule(), ...this.#partitions.map((partition) => partition.stop())]);
    await this.#engine.remove(this.#crawl).catch(() => {});
    this.#engine.close();
  }

  readonly #fail = (error: unknown): void => {
    if (!this.#closed) this.#submission.fail(error);
  };

  async #submit(): Promise<void> {
    const remark = throttledLogger(this.#submission.notify);
    await this.#engine.listen(channelOf(this.#crawl, "collector"), (message) => {
      if (!this.#ticker) return;
      if (message === "roll") this.#ticking.schedule();
      else if (message.startsWith("note ")) remark(message, message.slice("note ".length));
      else this.#partitions[Number(message)]?.read();
    });
    await Promise.all(this.#partitions.map((partition) => partition.create()));
    await this.#publish();
    await this.#announce();
  }

  async #publish(): Promise<void> {
    await this.#engine.run("share", keyOf(this.#crawl, 0), Object.entries(this.#shared).flat());
  }

  async #announce(): Promise<void> {
    const { leaseMs } = this.#submission.spec;
    const entry = { protocol: PROTOCOL, leaseMs, keepMs: ABANDONED * leaseMs };
    await this.#engine.run("rollOfCrawls", CRAWLS, [this.#crawl, JSON.stringify(entry)]);
  }

  async #tick(): Promise<void> {
    if (this.#closed) return;
    const [engine, home] = [this.#engine, keyOf(this.#crawl, 0)];
    for (const partition of this.#partitions) partition.check();
    try {
      const fields = this.#shared.landing ? ["spec", "landing"] : ["spec"];
      if ((await engine.run("holds", home, fields)) === 0) await this.#publish();
      await this.#announce();
      const listed = await engine.run<RegistryEntry[]>("rollOfWorkers", home);
      const steady = performance.now() - engine.troubleAt > this.#submission.spec.leaseMs / 2;
      if (steady && !this.#closed) this.#roll.update(listed, this.#results);
    } catch (error) {
      // The partition finds that too, and makes itself anew.
      if (!(error instanceof CrawlGone)) throw error;
    }
  }

  *#known(partition: number): Generator<string> {
    const { pages } = this.#submission;
    for (let id = 1; id <= pages.urls.size; id++) {
      const url = pages.has(id) && pages.urls.text(id);
      if (url && partitionOf(hostnameOf(url)) === partition) yield url;
    }
  }

  #received(results: number, bytes: number): void {
    this.#results += results;
    this.#unsaved += bytes + 2048 * results;
    if (this.#saver && this.#unsaved < SAVE_BYTES) return;
    clearTimeout(this.#saver);
    if (!this.#closed) this.#saver = setTimeout(this.#save, this.#unsaved < SAVE_BYTES ? SAVE_MS : 0);
  }

  /** A result leaves the engine only once it is in the file, so a collector that is killed loses none. */
  readonly #save = (): void => {
    this.#saver = undefined;
    this.#unsaved = 0;
    try {
      this.#submission.commit();
      for (const partition of this.#partitions) partition.saved();
    } catch (error) {
      this.#fail(error);
    }
  };
}

/** The id that the file names, if the engine holds the same crawl under it. A copy of the file gets its own. */
async function chooseId(engine: Broker, { state, spec, attach }: Submission): Promise<string> {
  const earlier = state.get("cluster-id");
  const stored = earlier && (await readShared(engine, earlier).catch(unlessGone))?.get("spec");
  if (earlier && stored) {
    if (attach && stored === JSON.stringify(spec) && earlier.startsWith(`v${PROTOCOL}-`)) return earlier;
    if (JSON.parse(stored).owner === spec.owner) await engine.remove(earlier);
  }
  const crawl = `v${PROTOCOL}-${randomBytes(6).toString("hex")}`;
  state.set("cluster-id", crawl);
  return crawl;
}

function unlessGone(error: unknown): undefined {
  if (!(error instanceof CrawlGone)) throw error;
}
