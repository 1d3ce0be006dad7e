import { setImmediate } from "node:timers/promises";
import type { Job } from "./job.js";
import { Pool } from "./pool.js";

/** A batch has about this much HTML, so that a message is worth its cost. */
const BATCH_BYTES = 400_000;
/** An empty page costs as much as this many bytes of HTML. */
const BYTES_PER_PAGE = 4000;
/** A thread starts with cold code, so less HTML than this is read sooner without it. */
export const MIN_BYTES_FOR_THREADS = 16_000_000;
/** A worker holds enough to stay busy while the main thread is on a long page. */
const BYTES_PER_WORKER = 3_000_000;
/** This bounds the results that wait for an earlier one, unless the pages are so long that each thread has only two. */
const BYTES_AHEAD_PER_THREAD = 4_000_000;

interface Task<Item, Result> {
  readonly batch: readonly Item[];
  /** The bytes before it, and its own. */
  readonly offset: number;
  readonly size: number;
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
    const [batch, offset] = [[] as Item[], bytesRead];
    while (bytesRead < offset + BATCH_BYTES) {
      const { done, value } = source.next();
      if (done) break;
      batch.push(value);
      bytesRead += job.sizeOf(value) + BYTES_PER_PAGE;
    }
    return batch.length > 0 && tasks.push({ batch, offset, size: bytesRead - offset }) > 0;
  }
  const minBytes = threads === undefined ? MIN_BYTES_FOR_THREADS : 2 * BATCH_BYTES;
  const isNear = (offset: number, place: number): boolean =>
    place < 2 * pool.size || offset < tasks[0].offset + BYTES_AHEAD_PER_THREAD * pool.size;
  try {
    for (;;) {
      while ((isNear(bytesRead, tasks.length) || bytesRead < minBytes) && readBatch());
      if (tasks.length === 0) return;
      const open = tasks.filter(({ offset, running, result }, place) => isNear(offset, place) && !running && !result);
      for (const task of bytesRead < minBytes ? [] : open) {
        task.running = pool.offer(task.batch, task.size, BYTES_PER_WORKER)?.then((result) => {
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
