import { Worker } from "node:worker_threads";
import { assetUrl } from "../../assets.js";
import { SitetrieError } from "../../core/errors.js";
import type { VisitRequest, VisitResult } from "../../core/visitor.js";
import { decodeResults } from "../../core/wire.js";
import { messageOf } from "../../util/errors.js";
import type { ThreadMessage, VisitBatch } from "./messages.js";
import type { TransportSpec } from "./transport-spec.js";

export interface Task {
  readonly url: string;
  readonly request: VisitRequest | undefined;
  resolve(outcome: VisitResult): void;
  reject(error: unknown): void;
}

export interface ThreadEvents {
  /** It has started, or answered, and can take more. */
  free(): void;
  /** It ended by itself, with these visits unanswered. */
  died(thread: Thread, tasks: Task[], cause: string): void;
  fatal(error: SitetrieError): void;
}

/** One worker thread, seen from the main one. */
export class Thread {
  ready = false;
  readonly tasks = new Map<number, Task>();
  readonly #worker: Worker;
  readonly #events: ThreadEvents;
  #asked: VisitBatch = [];
  #tickets = 0;

  constructor(job: TransportSpec, events: ThreadEvents) {
    this.#events = events;
    // The bundle starts sooner, but cannot import a caller's module.
    const program = assetUrl(job.kind === "module" ? "fetch/threads/worker.js" : "worker.cjs");
    // A thread inherits `--input-type` from `node -e`, and Node then refuses to start it from a file.
    this.#worker = process.execArgv.some((flag) => flag.startsWith("--input-type"))
      ? new Worker(`import(${JSON.stringify(program.href)})`, { workerData: job, eval: true })
      : new Worker(program, { workerData: job });
    let cause: string | undefined;
    this.#worker.on("message", (message: ThreadMessage) => this.#receive(message));
    this.#worker.on("error", (error) => {
      cause = messageOf(error);
    });
    this.#worker.on("exit", (code) => events.died(this, [...this.tasks.values()], cause ?? `exit code ${code}`));
  }

  run(task: Task): void {
    const ticket = this.#tickets++;
    this.tasks.set(ticket, task);
    // A tick comes after the promise jobs, so all the visits that one batch of answers sets off share a message.
    if (this.#asked.push(ticket, task.url, task.request) === 3) process.nextTick(this.#send);
  }

  async stop(): Promise<void> {
    this.#worker.removeAllListeners("exit").removeAllListeners("message");
    await this.#worker.terminate();
  }

  readonly #send = (): void => {
    this.#worker.postMessage(this.#asked);
    this.#asked = [];
  };

  readonly #resolve = (id: number, result: VisitResult): void => {
    this.tasks.get(id)?.resolve(result);
    this.tasks.delete(id);
  };

  #receive(message: ThreadMessage): void {
    if (message.kind === "fatal") {
      this.#events.fatal(new SitetrieError(message.code, message.message));
      return;
    }
    this.ready = true;
    if (message.kind === "results") decodeResults(message.results, this.#resolve);
    this.#events.free();
  }
}
