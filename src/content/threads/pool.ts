import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import { startWorker } from "../../start-worker.js";
import { ignore } from "../../util/errors.js";
import type { Job, WorkerData } from "./job.js";

/** Beyond this the main thread, which reads and writes for all, cannot keep up. */
const MAX_THREADS = 8;
/**
 * A page's tree should die young. With a limit on the old generation, V8 collects it sooner, and a page that could
 * come near that limit stays on the main thread.
 */
const LIMITS = {
  maxYoungGenerationSizeMb: 48,
  maxOldGenerationSizeMb: 1000,
};
const MAX_BATCH_BYTES = 8_000_000;

interface Thread<Result> {
  readonly worker: Worker;
  /** A thread answers in order. */
  readonly waiting: ((result: Result | undefined) => void)[];
  /** The total weight of those batches. */
  load: number;
}

/** The worker threads that help the main thread with one job. They start as they are needed. */
export class Pool<Setup, Item, Result> {
  /** The number of threads, of which the main thread is one. */
  readonly size: number;
  readonly #job: Job<Setup, Item, Result>;
  readonly #setup: Setup;
  readonly #threads: Thread<Result>[] = [];
  #isClosed = false;

  constructor(job: Job<Setup, Item, Result>, setup: Setup, size = Math.min(availableParallelism(), MAX_THREADS)) {
    this.#job = job;
    this.#setup = setup;
    this.size = size;
  }

  /**
   * Gives a batch to a thread whose batches weigh less than `maxLoad`, or else returns undefined. The promise has no result if
   * the thread failed. The caller then does the work itself, and so meets the error, if the page was its cause.
   */
  offer(batch: readonly Item[], weight: number, maxLoad: number): Promise<Result | undefined> | undefined {
    if (batch.some((item) => this.#job.sizeOf(item) > MAX_BATCH_BYTES)) return undefined;
    const threads = this.#threads;
    if (threads.length < this.size - 1 && threads.every(({ waiting }) => waiting.length > 0)) this.#start();
    const [thread] = threads.toSorted((a, b) => a.load - b.load);
    if (this.#isClosed || !thread || thread.load >= maxLoad) return undefined;
    thread.worker.postMessage(batch);
    thread.worker.ref();
    thread.load += weight;
    return new Promise<Result | undefined>((resolve) => thread.waiting.push(resolve)).finally(() => {
      thread.load -= weight;
    });
  }

  #start(): void {
    if (this.#isClosed) return;
    try {
      const workerData: WorkerData = { name: this.#job.name, setup: this.#setup };
      const worker = startWorker("content-worker.cjs", { workerData, resourceLimits: LIMITS });
      const waiting: Thread<Result>["waiting"] = [];
      worker.on("message", (result: Result) => {
        waiting.shift()?.(result);
        // A program that drops an iterator halfway must still be able to end.
        if (waiting.length === 0) worker.unref();
      });
      worker
        .on("error", ignore)
        .on("exit", () => void this.close())
        .unref();
      this.#threads.push({ worker, waiting, load: 0 });
    } catch {
      void this.close();
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const threads = this.#threads.splice(0);
    for (const { waiting } of threads) for (const resolve of waiting.splice(0)) resolve(undefined);
    await Promise.all(threads.map(({ worker }) => worker.removeAllListeners("message").terminate()));
  }
}
