import { SitetrieError } from "../../core/errors.js";
import { broken, type Transport, type Visitor } from "../../core/visitor.js";
import { type Task, Thread, type ThreadEvents } from "./thread.js";
import type { TransportSpec } from "./transport-spec.js";

/** A visitor whose visits run on worker threads. A thread that dies costs the one URL that killed it. */
export class ThreadPool implements Transport {
  readonly #job: TransportSpec;
  readonly #size: number;
  readonly #perThread: number;
  #threads: Thread[] = [];
  #waiting: Task[] = [];
  /** Runs the visits of a dead thread again, one at a time, to find which of them is to blame. */
  #quarantine: ThreadPool | undefined;
  #ended: unknown;

  /** Threads start as visits need them, up to `size`. Each runs at most `perThread` visits at a time. */
  constructor(job: TransportSpec, size: number, perThread: number) {
    this.#job = job;
    this.#size = size;
    this.#perThread = perThread;
  }

  /** A visit would not have to wait for a thread to start. */
  get ready(): boolean {
    return this.#ended !== undefined || this.#threads.some((thread) => thread.ready);
  }

  readonly visit: Visitor = (url, _signal, request) =>
    new Promise((resolve, reject) => {
      if (this.#ended !== undefined) return reject(this.#ended);
      const task = { url, request, resolve, reject };
      const thread = this.#leastBusy();
      if (thread) return thread.run(task);
      this.#waiting.push(task);
      this.#grow();
    });

  startAll(): void {
    while (this.#threads.length < this.#size) this.#threads.push(new Thread(this.#job, this.#events));
  }

  async close(): Promise<void> {
    this.#end(new Error("The threads were stopped."));
    await Promise.all([...this.#threads.map((thread) => thread.stop()), this.#quarantine?.close()]);
  }

  #leastBusy(): Thread | undefined {
    let best: Thread | undefined;
    for (const thread of this.#threads) {
      if (thread.ready && thread.tasks.size < (best?.tasks.size ?? this.#perThread)) best = thread;
    }
    return best;
  }

  #grow(): void {
    const starting = this.#threads.filter((thread) => !thread.ready).length;
    const wanted = Math.min(this.#waiting.length - starting, this.#size - this.#threads.length);
    for (let i = 0; i < wanted; i++) this.#threads.push(new Thread(this.#job, this.#events));
  }

  #end(error: unknown): void {
    this.#ended ??= error;
    for (const task of this.#waiting.splice(0)) task.reject(this.#ended);
    for (const thread of this.#threads) for (const task of thread.tasks.values()) task.reject(this.#ended);
  }

  readonly #events: ThreadEvents = {
    free: () => {
      while (this.#waiting.length > 0) {
        const thread = this.#leastBusy();
        if (!thread) return;
        thread.run(this.#waiting.shift() as Task);
      }
    },
    fatal: (error) => this.#end(error),
    died: (thread, tasks, cause) => {
      this.#threads = this.#threads.filter((other) => other !== thread);
      if (!thread.ready) this.#end(new SitetrieError("BAD_SOURCE", `A worker thread could not start: ${cause}.`));
      if (this.#ended !== undefined) return;
      if (tasks.length === 1) tasks[0].resolve(broken("source", `its thread died: ${cause}`));
      else for (const task of tasks) this.#isolate(task);
      if (this.#perThread === 1) this.#grow();
      else this.startAll();
    },
  };

  #isolate({ url, request, resolve, reject }: Task): void {
    this.#quarantine ??= new ThreadPool(this.#job, 1, 1);
    this.#quarantine.visit(url, new AbortController().signal, request).then(resolve, reject);
  }
}
