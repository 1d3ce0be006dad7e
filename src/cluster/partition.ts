import { broken } from "../core/visitor.js";
import { CoalescingTask } from "../util/coalescing-task.js";
import { type Broker, CrawlGone } from "./broker.js";
import { admission, channelOf, decodeResult, keyOf, markOf, nameOf, type Result, type Task } from "./protocol.js";

const RESULTS_A_READ = 256;
const TASKS_A_CALL = 1000;
const MARKS_A_CALL = 10_000;

/** What a partition needs from the collector. */
export interface Intake {
  readonly engine: Broker;
  readonly crawl: string;
  readonly leaseMs: number;
  /** The tasks of one host that may be in the stream. */
  readonly window: number;
  /** The URLs of a partition that have an outcome. */
  known(partition: number): Iterable<string>;
  /** Resolves once the workers can read what the tasks made so far rely on. */
  published(): Promise<void>;
  /** A result that no visit waits for. */
  unasked(result: Result): void;
  received(results: number, bytes: number): void;
  deadly(url: string): void;
  fail(error: unknown): void;
}

type Entry = [id: Buffer, fields: [kind: Buffer, data: Buffer, name: Buffer, written: Buffer]];

/** The collector's end of one partition. It takes one step at a time, so that `readmit` knows what has been read. */
export class Partition {
  readonly #intake: Intake;
  readonly #number: number;
  readonly #key: string;
  readonly #chore: CoalescingTask;
  readonly #awaited = new Map<string, { task: Task; resolve: (result: Result) => void }>();
  #unsent: Task[] = [];
  #primed = false;
  #cursor = "0-0";
  #written = "0";
  #trimmedAt = "0-0";
  #troubleAt = Number.NEGATIVE_INFINITY;
  #stopped = false;
  readonly #due: { read?: boolean; check?: boolean; trim?: [cursor: string, written: string] } = { read: true };

  constructor(intake: Intake, number: number) {
    this.#intake = intake;
    this.#number = number;
    this.#key = keyOf(intake.crawl, number);
    this.#chore = new CoalescingTask(() => this.#step().catch((error) => this.#recover(error)), intake.fail);
  }

  async create(): Promise<void> {
    const { engine, crawl, window } = this.#intake;
    const channels = [channelOf(crawl, "workers"), channelOf(crawl, "collector")];
    await engine.run("open", this.#key, [window, this.#number, ...channels]);
  }

  request(task: Task): Promise<Result> {
    return new Promise((resolve) => {
      this.#awaited.set(nameOf(task), { task, resolve });
      this.#unsent.push(task);
      this.#chore.schedule();
    });
  }

  read(): void {
    this.#due.read = true;
    this.#chore.schedule();
  }

  /** Looks for leases that have run out, and for tasks that the engine has lost. */
  check(): void {
    this.#due.check = true;
    this.read();
  }

  /** All that was read is in the file. */
  saved(): void {
    if (this.#trimmedAt === this.#cursor) return;
    this.#trimmedAt = this.#cursor;
    this.#due.trim = [this.#cursor, this.#written];
    this.#chore.schedule();
  }

  stop(): Promise<void> {
    this.#stopped = true;
    return this.#chore.schedule();
  }

  async #step(): Promise<void> {
    if (this.#stopped) return;
    const { engine } = this.#intake;
    const { read, check, trim } = this.#due;
    this.#due.read = this.#due.check = this.#due.trim = undefined;
    if (!this.#primed) await this.#prime();
    if (trim) await engine.run("trim", this.#key, trim);
    if (this.#unsent.length > 0) await this.#admit();
    if (read) await this.#read();
    if (check) await this.#check();
  }

  async #recover(error: unknown): Promise<void> {
    if (this.#stopped) return;
    if (!(error instanceof CrawlGone)) throw error;
    await this.create();
    this.#primed = false;
    this.#resend();
  }

  /** The engine may have lost any of the last steps: an admission, or the trimming of results. */
  #resend(): void {
    this.#cursor = this.#trimmedAt = "0-0";
    this.#unsent = Array.from(this.#awaited.values(), ({ task }) => task);
    this.read();
  }

  async #prime(): Promise<void> {
    const { engine, known } = this.#intake;
    const marks: number[] = [];
    for (const url of known(this.#number)) {
      if (this.#stopped) return;
      if (marks.push(...markOf(url)) >= 2 * MARKS_A_CALL) await engine.run("prime", this.#key, [0, ...marks.splice(0)]);
    }
    await engine.run("prime", this.#key, [1, ...marks]);
    this.#primed = true;
  }

  async #admit(): Promise<void> {
    const tasks = this.#unsent.splice(0, TASKS_A_CALL).filter((task) => this.#awaited.has(nameOf(task)));
    if (this.#unsent.length > 0) this.#chore.schedule();
    await this.#intake.published();
    await this.#intake.engine.run("admit", this.#key, tasks.flatMap(admission));
  }

  async #read(): Promise<void> {
    const entries = await this.#intake.engine.run<Entry[]>("read", this.#key, [this.#cursor, RESULTS_A_READ], true);
    if (this.#stopped || entries.length === 0) return;
    // An engine that lost writes can hold two results for a URL, and the pages learns of the first only after this loop.
    const names = new Set<string>();
    let bytes = 0;
    for (const [id, [kind, data, , written]] of entries) {
      const result = String(kind) === "result" ? decodeResult(data) : this.#deadly(JSON.parse(String(data)));
      const name = nameOf(result);
      const visit = this.#awaited.get(name);
      this.#awaited.delete(name);
      if (visit) visit.resolve(result);
      else if (!names.has(name) && !result.ticket) this.#intake.unasked(result);
      names.add(name);
      bytes += data.length;
      this.#cursor = String(id);
      this.#written = String(written);
    }
    this.#intake.received(entries.length, bytes);
    if (entries.length === RESULTS_A_READ) this.read();
  }

  #deadly({ url, ticket }: Task): Result {
    this.#intake.deadly(url);
    return { url, ticket, outcome: broken("source", "each worker that asked for it died") };
  }

  async #check(): Promise<void> {
    const { engine, leaseMs } = this.#intake;
    const [primed, tasks] = await engine.run<[number, number]>("reap", this.#key, [Math.ceil(leaseMs)]);
    if (!primed || this.#troubleAt !== engine.troubleAt) {
      this.#troubleAt = engine.troubleAt;
      this.#primed = primed === 1;
      this.#resend();
    } else if (tasks === 0 && this.#unsent.length === 0 && this.#awaited.size > 0) {
      const lost = Array.from(this.#awaited.values(), ({ task }) => task);
      await engine.run("readmit", this.#key, [this.#cursor, ...lost.flatMap(admission)]);
    }
  }
}
