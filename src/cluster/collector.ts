import { randomBytes } from "node:crypto";
import type { Ledger } from "../core/ledger.js";
import type { Notify, Outcome } from "../core/visitor.js";
import { sparing } from "../fetch/guest/notes.js";
import { placeOf } from "../fetch/guest/place.js";
import type { Memory } from "../fetch/guest/private.js";
import type { RobotsFile } from "../fetch/guest/robots-cache.js";
import { watchersOf } from "../fetch/guest/wait.js";
import { Chore } from "./chore.js";
import { Engine, Gone, type Listed } from "./engine.js";
import { type Intake, Partition } from "./partition.js";
import { CRAWLS, channelOf, everyPartition, keyOf, PROTOCOL, partitionOf, type Spec, type Task } from "./protocol.js";
import { Roll } from "./roll.js";
import { MEMORY, readShared } from "./shared.js";

/** In leases: how long the collector waits for the engine, and how long the engine keeps a crawl without a collector. */
const PATIENCE = 30;
const ABANDONED = 60;
const LONGEST_TICK_MS = 500;
/** Results are committed and trimmed well before they hold the workers back. */
const SAVE_MS = 250;
const SAVE_BYTES = 1 << 20;

export interface Submission {
  readonly address: string;
  readonly spec: Spec<unknown>;
  /** The tasks of one host that may be out with workers. */
  readonly window: number;
  /** Take over what a collector of this very crawl left in the engine. */
  readonly attach: boolean;
  readonly ledger: Ledger;
  readonly memory: Memory;
  readonly notify: Notify;
  readonly signal: AbortSignal;
  unasked(url: string, outcome: Outcome): void;
  /** Commits the outcomes so far to the file. */
  commit(): void;
  fail(error: unknown): void;
}

/** Hands URLs to the workers, and their outcomes to the walk. All that it puts in the engine it can put there again. */
export class Collector {
  readonly #submission: Submission;
  readonly #engine: Engine;
  readonly #crawl: string;
  readonly #partitions: Partition[];
  readonly #roll: Roll;
  readonly #ticking: Chore;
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
    const engine = await Engine.open(address, notify, PATIENCE * spec.leaseMs, signal);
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

  private constructor(submission: Submission, engine: Engine, crawl: string) {
    const { spec, window, notify, memory } = submission;
    this.#submission = submission;
    this.#engine = engine;
    this.#crawl = crawl;
    this.#shared = { ...JSON.parse(memory.get("cluster-memory") ?? "{}"), spec: JSON.stringify(spec) };
    this.#roll = new Roll(notify, engine.shown, spec.leaseMs);
    this.#ticking = new Chore(() => this.#tick(), this.#fail);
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
  request(task: Task, signal: AbortSignal): Promise<Outcome> {
    if (!this.#ticker && !this.#closed) {
      this.#ticker = setInterval(this.#ticking.ask, Math.min(this.#submission.spec.leaseMs / 4, LONGEST_TICK_MS));
      this.#ticking.ask();
    }
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const stop = (): void => reject(signal.reason);
      watchersOf(signal).add(stop);
      this.#partitions[partitionOf(placeOf(task.url).host)].request(task).then(({ outcome }) => {
        watchersOf(signal).delete(stop);
        resolve(outcome);
      });
    });
  }

  /** The robots.txt that the workers have, or else the one that `fetch` gets. */
  async robots(origin: string, fetch: () => Promise<RobotsFile>): Promise<RobotsFile> {
    const key = keyOf(this.#crawl, partitionOf(placeOf(origin).host));
    const found = await this.#engine.run("robots", key, [origin, "collector", 0, ""]).catch(unlessGone);
    return typeof found === "string" ? JSON.parse(found) : fetch();
  }

  /** The starts have landed. Tells the workers how, and keeps what they learnt of the starts for a later run. */
  landed(landing: unknown): void {
    this.#shared.landing = JSON.stringify(landing);
    this.#published = this.#publish().then(async () => {
      const learnt = [...(await readShared(this.#engine, this.#crawl))].filter(([field]) => field.startsWith(MEMORY));
      Object.assign(this.#shared, Object.fromEntries(learnt));
      if (!this.#closed) this.#submission.memory.set("cluster-memory", JSON.stringify(Object.fromEntries(learnt)));
    });
    // If the crawl is gone, the next tick submits it again.
    this.#published = this.#published.catch((error) => void (error instanceof Gone || this.#fail(error)));
  }

  /** However a crawl ends, its keys go, so that the workers stop. If the engine is away, they remove them later. */
  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#ticker);
    clearTimeout(this.#saver);
    this.#engine.stopWaiting();
    await Promise.all([this.#ticking.ask(), ...this.#partitions.map((partition) => partition.stop())]);
    await this.#engine.remove(this.#crawl).catch(() => {});
    this.#engine.close();
  }

  readonly #fail = (error: unknown): void => {
    if (!this.#closed) this.#submission.fail(error);
  };

  async #submit(): Promise<void> {
    const remark = sparing(this.#submission.notify);
    await this.#engine.listen(channelOf(this.#crawl, "collector"), (message) => {
      if (!this.#ticker) return;
      if (message === "roll") this.#ticking.ask();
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
      const listed = await engine.run<Listed[]>("rollOfWorkers", home);
      const steady = performance.now() - engine.troubleAt > this.#submission.spec.leaseMs / 2;
      if (steady && !this.#closed) this.#roll.update(listed, this.#results);
    } catch (error) {
      // The partition finds that too, and makes itself anew.
      if (!(error instanceof Gone)) throw error;
    }
  }

  *#known(partition: number): Generator<string> {
    const { ledger } = this.#submission;
    for (let id = 1; id <= ledger.urls.size; id++) {
      const url = ledger.has(id) && ledger.urls.text(id);
      if (url && partitionOf(placeOf(url).host) === partition) yield url;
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
async function chooseId(engine: Engine, { memory, spec, attach }: Submission): Promise<string> {
  const earlier = memory.get("cluster-id");
  const stored = earlier && (await readShared(engine, earlier).catch(unlessGone))?.get("spec");
  if (earlier && stored) {
    if (attach && stored === JSON.stringify(spec) && earlier.startsWith(`v${PROTOCOL}-`)) return earlier;
    if (JSON.parse(stored).owner === spec.owner) await engine.remove(earlier);
  }
  const crawl = `v${PROTOCOL}-${randomBytes(6).toString("hex")}`;
  memory.set("cluster-id", crawl);
  return crawl;
}

function unlessGone(error: unknown): undefined {
  if (!(error instanceof Gone)) throw error;
}
