import { SitetrieError } from "../../core/errors.js";
import { broken, type Transport, type Visitor } from "../../core/visitor.js";
import { Resolver } from "../http/resolver.js";
import { type PendingVisit, Thread, type ThreadEvents } from "./thread.js";
import type { TransportSpec } from "./transport-spec.js";

/** A transport whose visits run on worker threads. If a thread dies, only the URL that caused it is marked broken. */
export class ThreadPool implements Transport {
  readonly #spec: TransportSpec;
  readonly #size: number;
  readonly #perThread: number;
  readonly #resolver: Resolver;
  #threads: Thread[] = [];
  #waiting: PendingVisit[] = [];
  /** Repeats the visits of a dead thread one at a time, to find the one that killed it. */
  #quarantine: ThreadPool | undefined;
  #closeReason: unknown;

  /** Threads start as visits need them, up to `size`. Each runs at most `perThread` visits at a time. */
  constructor(spec: TransportSpec, size: number, perThread: number) {
    this.#spec = spec;
    this.#size = size;
    this.#perThread = perThread;
    this.#resolver = new Resolver(spec.kind === "http" ? spec.settings.timeout : 0);
  }

  readonly visit: Visitor = (url, _signal, request) =>
    new Promise((resolve, reject) => {
      if (this.#closeReason !== undefined) return reject(this.#closeReason);
      const task = { url, request, resolve, reject };
      const thread = this.#leastBusy();
      if (thread) return thread.run(task);
      this.#waiting.push(task);
      this.#grow();
    });

  startAll(): void {
    while (this.#threads.length < this.#size) this.#threads.push(new Thread(this.#spec, this.#events));
  }

  async close(): Promise<void> {
    this.#end(new Error("The threads were stopped."));
    this.#resolver.close();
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
    for (let i = 0; i < wanted; i++) this.#threads.push(new Thread(this.#spec, this.#events));
  }

  #end(error: unknown): void {
    this.#closeReason ??= error;
    for (const task of this.#waiting.splice(0)) task.reject(this.#closeReason);
    for (const thread of this.#threads) for (const task of thread.tasks.values()) task.reject(this.#closeReason);
  }

  readonly #events: ThreadEvents = {
    onAvailable: () => {
      while (this.#waiting.length > 0) {
        const thread = this.#leastBusy();
        if (!thread) return;
        thread.run(this.#waiting.shift() as PendingVisit);
      }
    },
    onFatal: (error) => this.#end(error),
    lookup: (host, primary) => this.#resolver.lookup(host, primary),
    onExit: (thread, tasks, cause) => {
      this.#threads = this.#threads.filter((other) => other !== thread);
      if (!thread.ready) this.#end(this.#startError(cause));
      if (this.#closeReason !== undefined) return;
      if (tasks.length === 1) tasks[0].resolve(broken("source", `its thread died: ${cause}`));
      else for (const task of tasks) this.#isolate(task);
      if (this.#perThread === 1) this.#grow();
      else this.startAll();
    },
  };

  #startError(cause: string): SitetrieError {
    const message = `A worker thread could not start: ${cause.split("\n", 1)[0]}.`;
    if (this.#spec.kind === "module") return new SitetrieError("BAD_SOURCE", message);
    const remedy = /\bE[MN]FILE\b/.test(cause)
      ? "Use fewer --threads, or raise the limit on open files, as in: ulimit -n 4096"
      : "Use fewer --threads if the machine is short of resources, and otherwise install sitetrie again.";
    return new SitetrieError("LOCAL_ERROR", `${message} ${remedy}`);
  }

  #isolate({ url, request, resolve, reject }: PendingVisit): void {
    this.#quarantine ??= new ThreadPool(this.#spec, 1, 1);
    this.#quarantine.visit(url, new AbortController().signal, request).then(resolve, reject);
  }
}
