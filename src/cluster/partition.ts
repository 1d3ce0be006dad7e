import { broken, type VisitResult } from "../core/visitor.js";
import { decodeResults } from "../core/wire.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import { type Argument, CrawlGoneError } from "./broker.js";
import {
  admissionArgs,
  type CrawlTask,
  channelOf,
  decodeTask,
  fingerprintOf,
  keyOf,
  type ResultTag,
  tagOf,
  taskNameOf,
} from "./protocol.js";
import { MAX_UNREAD_BYTES, RESULT_BYTES } from "./scripts.js";
import type { CrawlAccess } from "./shared-state.js";

/** Results are committed and trimmed well before they cause backpressure on the workers. */
const SAVE_BYTES = MAX_UNREAD_BYTES / 4;
/** After a read of twice that size, a pause could cause backpressure too, so there is none for this long. */
const HURRY_MS = 5000;
const MAX_ENTRIES_PER_READ = 1024;
const MAX_TASKS_PER_CALL = 1000;
const MAX_FINGERPRINTS_PER_CALL = 10_000;

/** What a partition needs from the collector. */
export interface PartitionContext extends CrawlAccess {
  readonly leaseMs: number;
  /** The maximum number of tasks of one host in the stream. */
  readonly window: number;
  /** Yields the URLs of a partition that already have a record. */
  knownUrls(partition: number): Iterable<string>;
  /** Resolves once the workers can read the shared fields that the tasks so far depend on. */
  published(): Promise<void>;
  /** Receives a result that no visit is waiting for. */
  onUnrequested(url: string, result: VisitResult): void;
  onResults(results: number, mustSave: boolean): void;
  /** Present if the workers forward links. */
  readonly distanceTo: ((url: string) => CrawlTask["distance"]) | undefined;
  /** Whether the workers have so much to do that a `pause` between calls does not delay them. */
  isBusy(): boolean;
  pause(): Promise<void>;
  /** Called for a URL that crashed the worker that ran it in isolation. */
  onPoisonTask(url: string): void;
  fail(error: unknown): void;
}

type ReadReply = [unseen: number[], entries: (Buffer | 0)[], cursor?: Buffer, written?: Buffer];

interface PendingVisit {
  readonly task: CrawlTask;
  readonly signal: AbortSignal;
  resolve(result: VisitResult): void;
  reject(reason: unknown): void;
}

/** The collector's side of one partition. It makes one call at a time, so that `readmit` knows what has been read. */
export class Partition {
  readonly #context: PartitionContext;
  readonly #number: number;
  readonly #key: string;
  readonly #stepper: CoalescingTask;
  readonly #pending = new Map<string, PendingVisit>();
  /** A broker that lost writes can hold two results for a URL, and the page table only gets the first after a read. */
  readonly #delivered = new Set<string>();
  #unsent: CrawlTask[] = [];
  #primed = false;
  #cursor = "0-0";
  #written = "0";
  #trimmedAt = "0-0";
  #lastFailureAt = Number.NEGATIVE_INFINITY;
  #unsavedBytes = 0;
  #hurryUntil = 0;
  #stopped = false;
  readonly #due: { read?: boolean; check?: boolean; trim?: [cursor: string, written: string] } = { read: true };

  constructor(context: PartitionContext, number: number) {
    this.#context = context;
    this.#number = number;
    this.#key = keyOf(context.crawl, number);
    this.#stepper = new CoalescingTask(() => this.#step().catch((error) => this.#recover(error)), context.fail);
  }

  async create(): Promise<void> {
    const { broker, crawl, window } = this.#context;
    const channels = [channelOf(crawl, "workers"), channelOf(crawl, "collector")];
    await broker.run("create", this.#key, [window, this.#number, ...channels]);
  }

  get pending(): number {
    return this.#pending.size;
  }

  request(task: CrawlTask, signal: AbortSignal): Promise<VisitResult> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      this.#pending.set(taskNameOf(task), { task, signal, resolve, reject });
      if (this.#unsent.push(task) === 1) this.#stepper.schedule();
    });
  }

  /** Rejects the requests whose signal has aborted. */
  cancel(): void {
    for (const { signal, reject } of this.#pending.values()) if (signal.aborted) reject(signal.reason);
  }

  read(): void {
    this.#due.read = true;
    this.#stepper.schedule();
  }

  /** Looks for expired leases, and for tasks that the broker has lost. */
  check(): void {
    this.#due.check = true;
    this.read();
  }

  /** Reports that every result read so far is committed to the crawl file, and may be trimmed. */
  saved(): void {
    this.#unsavedBytes = 0;
    if (this.#trimmedAt === this.#cursor) return;
    this.#trimmedAt = this.#cursor;
    this.#due.trim = [this.#cursor, this.#written];
    this.#stepper.schedule();
  }

  stop(): Promise<void> {
    this.#stopped = true;
    return this.#stepper.schedule();
  }

  async #step(): Promise<void> {
    if (this.#stopped) return;
    const { broker } = this.#context;
    const { read, check, trim } = this.#due;
    this.#due.read = this.#due.check = this.#due.trim = undefined;
    if (!this.#primed) await this.#prime();
    if (trim) await broker.run("trim", this.#key, trim);
    // Workers that forward links have admitted most URLs already, and asking costs less than sealing their tasks.
    const tasks = this.#unsent.splice(0, MAX_TASKS_PER_CALL).filter((task) => this.#pending.has(taskNameOf(task)));
    const asks = this.#context.distanceTo !== undefined && tasks[0]?.seedsResolved;
    const isBusy = this.#context.isBusy() && performance.now() > this.#hurryUntil;
    if (!asks) await this.#admit(tasks);
    if (asks || read) await this.#admit(await this.#read(asks ? tasks : [], isBusy));
    if (check) await this.#check();
    if (this.#unsent.length > 0) this.#stepper.schedule();
    if (isBusy && performance.now() > this.#hurryUntil && this.#unsent.length < MAX_TASKS_PER_CALL)
      await this.#context.pause();
  }

  async #recover(error: unknown): Promise<void> {
    if (this.#stopped) return;
    if (!(error instanceof CrawlGoneError)) throw error;
    await this.create();
    this.#primed = false;
    this.#resend();
  }

  /** Starts again, because the broker may have lost any recent write, such as an admission or a trim. */
  #resend(): void {
    this.#cursor = this.#trimmedAt = "0-0";
    this.#unsent = Array.from(this.#pending.values(), ({ task }) => task);
    this.read();
  }

  async #prime(): Promise<void> {
    const { broker, crawlKey, knownUrls } = this.#context;
    const fingerprints: string[] = [];
    for (const url of knownUrls(this.#number)) {
      if (this.#stopped) return;
      if (fingerprints.push(fingerprintOf(crawlKey, url)) >= MAX_FINGERPRINTS_PER_CALL)
        await broker.run("prime", this.#key, [0, fingerprints.splice(0).join("")]);
    }
    await broker.run("prime", this.#key, [1, fingerprints.join("")]);
    this.#primed = true;
  }

  async #admit(tasks: readonly CrawlTask[]): Promise<void> {
    if (tasks.length === 0 || this.#stopped) return;
    await this.#context.published();
    await this.#context.broker.run("admit", this.#key, this.#admissionArgs(tasks));
  }

  #admissionArgs(tasks: readonly CrawlTask[]): Argument[] {
    const { crawlKey, distanceTo } = this.#context;
    return tasks.flatMap((task) => {
      const distance = task.seedsResolved && !task.downloadId ? distanceTo?.(task.url) : undefined;
      return admissionArgs(crawlKey, { ...task, distance });
    });
  }

  /** Delivers the new results, and returns those of `tasks` that the broker has not seen. */
  async #read(tasks: readonly CrawlTask[], polls: boolean): Promise<CrawlTask[]> {
    const { broker, crawlKey } = this.#context;
    const fingerprints = tasks.map((task) => fingerprintOf(crawlKey, taskNameOf(task))).join("");
    const args = [this.#cursor, MAX_ENTRIES_PER_READ, Number(polls), fingerprints];
    const [unseen, entries, cursor, written] = await broker.run<ReadReply>("read", this.#key, args, true);
    if (!this.#stopped && entries.length > 0) {
      let bytes = 0;
      for (let at = 0; at < entries.length; at += 2) bytes += this.#receive(entries[at] as Buffer, entries[at + 1]);
      this.#cursor = String(cursor);
      this.#written = String(written);
      this.#unsavedBytes += bytes;
      this.#context.onResults(this.#delivered.size, this.#unsavedBytes >= SAVE_BYTES);
      this.#delivered.clear();
      if (bytes >= 2 * SAVE_BYTES) this.#hurryUntil = performance.now() + HURRY_MS;
      if (polls || entries.length === 2 * MAX_ENTRIES_PER_READ) this.read();
    }
    return unseen.map((at) => tasks[at]);
  }

  /** Delivers the results in one entry of the stream, and returns how much they count towards backpressure. */
  #receive(data: Buffer, kind: Buffer | 0): number {
    const { crawlKey, onPoisonTask } = this.#context;
    const mask = kind === 0 ? "" : String(kind);
    let count = 0;
    if (mask === "poison") {
      const task = decodeTask(crawlKey, data);
      onPoisonTask(task.url);
      this.#deliver(tagOf(task), broken("source", "every worker that requested it crashed"));
    } else {
      decodeResults<ResultTag>(
        crawlKey.open(data),
        (tag, result) => mask[count++] === "0" || this.#deliver(tag, result),
      );
    }
    return data.length + count * RESULT_BYTES;
  }

  #deliver(tag: ResultTag, result: VisitResult): void {
    const name = typeof tag === "string" ? tag : tag[0];
    const visit = this.#pending.get(name);
    if (visit) {
      this.#pending.delete(name);
      visit.resolve(result);
    } else if (name === tag && !this.#delivered.has(name)) this.#context.onUnrequested(name, result);
    this.#delivered.add(name);
  }

  async #check(): Promise<void> {
    const { broker, leaseMs } = this.#context;
    const [primed, tasks] = await broker.run<[number, number]>("reap", this.#key, [Math.ceil(leaseMs)]);
    if (!primed || this.#lastFailureAt !== broker.lastFailureAt) {
      this.#lastFailureAt = broker.lastFailureAt;
      this.#primed = primed === 1;
      this.#resend();
    } else if (tasks === 0 && this.#unsent.length === 0 && this.#pending.size > 0) {
      const lost = Array.from(this.#pending.values(), ({ task }) => task);
      await broker.run("readmit", this.#key, [this.#cursor, ...this.#admissionArgs(lost)]);
    }
  }
}
