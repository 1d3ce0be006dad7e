import { broken } from "../core/visitor.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import { type Argument, CrawlGoneError } from "./broker.js";
import {
  admissionArgs,
  type CrawlTask,
  channelOf,
  decodeResult,
  decodeTask,
  fingerprintOf,
  keyOf,
  type TaskResult,
  taskNameOf,
} from "./protocol.js";
import type { CrawlAccess } from "./shared-state.js";

const MAX_RESULTS_PER_READ = 256;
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
  onUnrequested(result: TaskResult): void;
  onResults(results: number, bytes: number): void;
  /** Called for a URL that crashed the worker that ran it in isolation. */
  onPoisonTask(url: string): void;
  fail(error: unknown): void;
}

type ResultEntry = [id: Buffer, fields: [kind: Buffer, data: Buffer, name: Buffer, written: Buffer]];

/** The collector's side of one partition. It makes one call at a time, so that `readmit` knows what has been read. */
export class Partition {
  readonly #context: PartitionContext;
  readonly #number: number;
  readonly #key: string;
  readonly #stepper: CoalescingTask;
  readonly #pending = new Map<string, { task: CrawlTask; resolve: (result: TaskResult) => void }>();
  #unsent: CrawlTask[] = [];
  #primed = false;
  #cursor = "0-0";
  #written = "0";
  #trimmedAt = "0-0";
  #lastFailureAt = Number.NEGATIVE_INFINITY;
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

  request(task: CrawlTask): Promise<TaskResult> {
    return new Promise((resolve) => {
      this.#pending.set(taskNameOf(task), { task, resolve });
      this.#unsent.push(task);
      this.#stepper.schedule();
    });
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
    if (this.#unsent.length > 0) await this.#admit();
    if (read) await this.#read();
    if (check) await this.#check();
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
    const fingerprints: number[] = [];
    for (const url of knownUrls(this.#number)) {
      if (this.#stopped) return;
      if (fingerprints.push(...fingerprintOf(crawlKey, url)) >= 2 * MAX_FINGERPRINTS_PER_CALL)
        await broker.run("prime", this.#key, [0, ...fingerprints.splice(0)]);
    }
    await broker.run("prime", this.#key, [1, ...fingerprints]);
    this.#primed = true;
  }

  async #admit(): Promise<void> {
    const tasks = this.#unsent.splice(0, MAX_TASKS_PER_CALL).filter((task) => this.#pending.has(taskNameOf(task)));
    if (this.#unsent.length > 0) this.#stepper.schedule();
    await this.#context.published();
    // Workers that forward links have admitted most URLs already, and asking costs less than sealing their tasks.
    const needed = tasks[0]?.distance ? await this.#unseen(tasks) : tasks;
    if (needed.length > 0) await this.#context.broker.run("admit", this.#key, this.#admissionArgs(needed));
  }

  async #unseen(tasks: readonly CrawlTask[]): Promise<CrawlTask[]> {
    const { broker, crawlKey } = this.#context;
    const fingerprints = tasks.flatMap((task) => fingerprintOf(crawlKey, taskNameOf(task)));
    return (await broker.run<number[]>("unseen", this.#key, fingerprints)).map((at) => tasks[at]);
  }

  #admissionArgs(tasks: readonly CrawlTask[]): Argument[] {
    return tasks.flatMap((task) => admissionArgs(this.#context.crawlKey, task));
  }

  async #read(): Promise<void> {
    const { broker, crawlKey } = this.#context;
    const entries = await broker.run<ResultEntry[]>("read", this.#key, [this.#cursor, MAX_RESULTS_PER_READ], true);
    if (this.#stopped || entries.length === 0) return;
    // A broker that lost writes can hold two results for a URL, and the page table only gets the first after this loop.
    const names = new Set<string>();
    let bytes = 0;
    for (const [id, [kind, data, , written]] of entries) {
      const taskResult =
        String(kind) === "result" ? decodeResult(crawlKey, data) : this.#poisonResult(decodeTask(crawlKey, data));
      const name = taskNameOf(taskResult);
      const visit = this.#pending.get(name);
      this.#pending.delete(name);
      if (visit) visit.resolve(taskResult);
      else if (!names.has(name) && !taskResult.downloadId) this.#context.onUnrequested(taskResult);
      names.add(name);
      bytes += data.length;
      this.#cursor = String(id);
      this.#written = String(written);
    }
    this.#context.onResults(entries.length, bytes);
    if (entries.length === MAX_RESULTS_PER_READ) this.read();
  }

  #poisonResult({ url, downloadId }: CrawlTask): TaskResult {
    this.#context.onPoisonTask(url);
    return { url, downloadId, result: broken("source", "every worker that requested it crashed") };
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
