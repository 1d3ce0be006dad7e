import { Worker } from "node:worker_threads";
import { assetUrl } from "../../assets.js";
import { messageOf, SitetrieError } from "../../core/errors.js";
import type { Outcome, VisitRequest } from "../../core/visitor.js";
import type { Job } from "../job.js";
import type { Answered, Asked, Rows } from "./messages.js";

export interface Task {
  readonly url: string;
  readonly request: VisitRequest | undefined;
  resolve(outcome: Outcome): void;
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
  private readonly worker: Worker;
  private readonly events: ThreadEvents;
  private asked: Asked = [];
  private tickets = 0;

  constructor(job: Job, events: ThreadEvents) {
    this.events = events;
    // The bundle starts sooner, but cannot import a caller's module.
    const program = assetUrl(job.kind === "module" ? "fetch/pool/worker.js" : "worker.cjs");
    // A thread inherits `--input-type` from `node -e`, and Node then refuses to start it from a file.
    this.worker = process.execArgv.some((flag) => flag.startsWith("--input-type"))
      ? new Worker(`import(${JSON.stringify(program.href)})`, { workerData: job, eval: true })
      : new Worker(program, { workerData: job });
    let cause: string | undefined;
    this.worker.on("message", (message: Answered) => this.receive(message));
    this.worker.on("error", (error) => {
      cause = messageOf(error);
    });
    this.worker.on("exit", (code) => events.died(this, [...this.tasks.values()], cause ?? `exit code ${code}`));
  }

  run(task: Task): void {
    const ticket = this.tickets++;
    this.tasks.set(ticket, task);
    // A tick comes after the promise jobs, so all the visits that one batch of answers sets off share a message.
    if (this.asked.push(ticket, task.url, task.request) === 3) process.nextTick(this.send);
  }

  async stop(): Promise<void> {
    this.worker.removeAllListeners("exit").removeAllListeners("message");
    await this.worker.terminate();
  }

  private readonly send = (): void => {
    this.worker.postMessage(this.asked);
    this.asked = [];
  };

  private receive(message: Answered): void {
    if (message.kind === "fatal") {
      this.events.fatal(new SitetrieError(message.code, message.message));
      return;
    }
    this.ready = true;
    if (message.kind === "outcomes") {
      const { links } = message;
      const rows: Rows = typeof message.rows === "string" ? JSON.parse(message.rows) : message.rows;
      for (let i = 0, at = 0; i < rows.length; i += 3) {
        const outcome = rows[i + 2] as Outcome;
        outcome.links = links.subarray(at, at + (rows[i + 1] as number));
        at += outcome.links.length;
        this.tasks.get(rows[i] as number)?.resolve(outcome);
        this.tasks.delete(rows[i] as number);
      }
    }
    this.events.free();
  }
}
