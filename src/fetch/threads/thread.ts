import type { Worker } from "node:worker_threads";
import { SitetrieError } from "../../core/errors.js";
import type { VisitRequest, VisitResult } from "../../core/visitor.js";
import { decodeResults } from "../../core/wire.js";
import { startWorker } from "../../start-worker.js";
import { messageOf } from "../../util/errors.js";
import type { HostLookup } from "../http/resolver.js";
import { timedOut } from "../source.js";
import type { LookupReply, ThreadMessage, VisitBatch } from "./messages.js";
import type { TransportSpec } from "./transport-spec.js";

/** Nothing that a transport allocates lives long, so the default of 48 MB for each thread would not make it faster. */
const YOUNG_GENERATION_MB = 6;
/** Fields need the tree of a page, which should fit so that it is not copied. */
const YOUNG_GENERATION_WITH_TREES_MB = 24;

export interface PendingVisit {
  readonly url: string;
  readonly request: VisitRequest | undefined;
  resolve(result: VisitResult): void;
  reject(error: unknown): void;
}

export interface ThreadEvents {
  /** The thread has started or returned results, so it can take more visits. */
  onAvailable(): void;
  /** The thread exited unexpectedly, with these visits unfinished. */
  onExit(thread: Thread, tasks: PendingVisit[], cause: string): void;
  onFatal(error: SitetrieError): void;
  readonly lookup: HostLookup;
}

/** The main thread's handle on one worker thread. */
export class Thread {
  ready = false;
  readonly tasks = new Map<number, PendingVisit>();
  readonly #worker: Worker;
  readonly #events: ThreadEvents;
  #batch: VisitBatch = [];
  #nextId = 0;
  /** Only a module has a time limit here, and its thread runs one visit at a time. */
  readonly #timeout: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(spec: TransportSpec, events: ThreadEvents) {
    this.#events = events;
    this.#timeout = spec.kind === "module" ? spec.timeout : undefined;
    // The bundle starts sooner, but cannot import a caller's module.
    const program = spec.kind === "module" ? "fetch/threads/worker.js" : "worker.cjs";
    const buildsTrees = spec.kind !== "module" && Object.keys(spec.settings.extract.extract).length > 0;
    const maxYoungGenerationSizeMb = buildsTrees ? YOUNG_GENERATION_WITH_TREES_MB : YOUNG_GENERATION_MB;
    const resourceLimits = spec.kind === "module" ? undefined : { maxYoungGenerationSizeMb };
    this.#worker = startWorker(program, { workerData: spec, resourceLimits });
    let cause: string | undefined;
    this.#worker.on("message", (message: ThreadMessage) => this.#receive(message));
    this.#worker.on("error", (error) => {
      cause = messageOf(error);
    });
    this.#worker.on("exit", (code) => events.onExit(this, [...this.tasks.values()], cause ?? `exit code ${code}`));
  }

  run(task: PendingVisit): void {
    const id = this.#nextId++;
    this.tasks.set(id, task);
    if (this.#timeout !== undefined)
      this.#timer = setTimeout(this.#abandon, this.#timeout, task, this.#timeout).unref();
    // Promise jobs run in order. So the visits that one batch of results lets through the host gate share a message,
    // and it leaves before those results reach the sinks.
    if (this.#batch.push(id, task.url, task.request) === 3) void Promise.resolve().then(this.#send);
  }

  async stop(): Promise<void> {
    clearTimeout(this.#timer);
    this.#worker.removeAllListeners("exit").removeAllListeners("message");
    await this.#worker.terminate();
  }

  /** The call may be blocking the thread, so the thread is ended. The pool then starts another. */
  readonly #abandon = (task: PendingVisit, ms: number): void => {
    task.resolve(timedOut(ms));
    void this.#worker.removeAllListeners("message").terminate();
  };

  readonly #send = (): void => {
    this.#worker.postMessage(this.#batch);
    this.#batch = [];
  };

  readonly #resolve = (id: number, result: VisitResult): void => {
    clearTimeout(this.#timer);
    this.tasks.get(id)?.resolve(result);
    this.tasks.delete(id);
  };

  #receive(message: ThreadMessage): void {
    if (message instanceof Uint8Array) decodeResults(message, this.#resolve);
    else if (message.kind === "ready") this.ready = true;
    else if (message.kind === "fatal") this.#events.onFatal(new SitetrieError(message.code, message.message));
    else {
      const { host, primary } = message;
      void this.#events
        .lookup(host, primary)
        .then((result) => this.#worker.postMessage({ host, result } satisfies LookupReply));
    }
    this.#events.onAvailable();
  }
}
