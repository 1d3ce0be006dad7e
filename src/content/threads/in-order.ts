import { setImmediate } from "node:timers/promises";
import type { Job } from "./job.js";
import { Pool } from "./pool.js";

/** A batch has about this much HTML, so that a message is worth its cost. */
const BATCH_BYTES = 400_000;
/** An empty page costs as much as this many bytes of HTML. */
const BYTES_PER_PAGE = 4000;
/** A thread starts with cold code, so less HTML than this is read sooner without it. */
export const MIN_BYTES_FOR_THREADS = 16_000_000;
/** A worker holds enough batches to stay busy while the main thread is on a long page. */
const BATCHES_PER_WORKER = 8;
/** This bounds the results that wait for an earlier one. */
const BATCHES_AHEAD_PER_THREAD = 12;

interface Task<Item, Result> {
  readonly batch: readonly Item[];
  /** Only a task that a worker is on has this. */
  running?: Promise<void>;
  result?: Result;
}

/**
 * Runs a job on batches of items, and yields the results in order. The batches are the same at any number of threads.
 * The main thread takes a batch itself whenever it would otherwise wait, so a small site starts no thread.
 */
export async function* inOrder<Setup, Item, Result extends object>(
  job: Job<Setup, Item, Result>,
  setup: Setup,
  items: Iterable<Item>,
  threads?: number,
): AsyncGenerator<Result> {
  const [pool, run, source] = [new Pool(job, setup, threads), job.start(setup), items[Symbol.iterator]()];
  const tasks: Task<Item, Result>[] = [];
  let bytesRead = 0;
  function readBatch(): boolean {
    const batch: Item[] = [];
    for (const end = bytesRead + BATCH_BYTES; bytesRead < end; ) {
      const { done, value } = source.next();
      if (done) break;
      batch.push(value);
      bytesRead += job.sizeOf(value) + BYTES_PER_PAGE;
    }
    return batch.length > 0 && tasks.push({ batch }) > 0;
  }
  const minBytes = threads === undefined ? MIN_BYTES_FOR_THREADS : 2 * BATCH_BYTES;
  const ahead = BATCHES_AHEAD_PER_THREAD * pool.size;
  try {
    for (;;) {
      while ((tasks.length < ahead || bytesRead < minBytes) && readBatch());
      if (tasks.length === 0) return;
      const open = tasks.slice(0, ahead).filter(({ running, result }) => !running && !result);
      for (const task of bytesRead < minBytes ? [] : open) {
        task.running = pool.offer(task.batch, BATCHES_PER_WORKER)?.then((result) => {
          [task.running, task.result] = [undefined, result];
        });
      }
      const [first, own] = [tasks[0], open.find(({ running }) => !running)];
      if (first.result) yield tasks.shift()?.result as Result;
      else if (own) own.result = run(own.batch);
      else await first.running;
      // Results and signals can only arrive when the event loop turns.
      await setImmediate();
    }
  } finally {
    await pool.close();
  }
}
