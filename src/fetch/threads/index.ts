import { availableParallelism } from "node:os";
import type { Transport } from "../../core/visitor.js";
import { ThreadPool } from "./thread-pool.js";
import { openTransport, type TransportSpec } from "./transport-spec.js";

/** How often, in visits, the need for threads is weighed. */
const VISITS_A_LOOK = 16;
/** Threads take longer to start than a smaller backlog takes to fetch. */
const MIN_BACKLOG = 1000;
/** Below this share of busy time the crawl waits for the network, and threads would only cost memory. */
const MIN_LOAD = 0.5;
const MAX_THREADS = 8;

/**
 * Runs a job on the main thread until the crawl proves large, then on worker threads. No visit waits for a thread.
 * With `threads` given they start after the first visits; otherwise when there is work enough to pay for them.
 */
export async function openThreaded(
  job: TransportSpec,
  threads: number | undefined,
  backlog: () => number,
): Promise<Transport> {
  const local = await openTransport(job);
  let pool: ThreadPool | undefined;
  let visits = 0;
  let load = performance.eventLoopUtilization();

  function isWorthIt(): boolean {
    const before = load;
    load = performance.eventLoopUtilization();
    if (availableParallelism() === 1 || backlog() < MIN_BACKLOG) return false;
    return performance.eventLoopUtilization(load, before).utilization >= MIN_LOAD;
  }

  return {
    visit(url, signal, request) {
      if (pool?.ready) return pool.visit(url, signal, request);
      if (!pool && ++visits % VISITS_A_LOOK === 0 && (threads !== undefined || isWorthIt())) {
        pool = new ThreadPool(job, threads ?? Math.min(availableParallelism(), MAX_THREADS), Infinity);
        pool.startAll();
      }
      return local.visit(url, signal, request);
    },
    async close() {
      await Promise.all([local.close(), pool?.close()]);
    },
  };
}
