import { availableParallelism } from "node:os";
import type { Transport } from "../../core/visitor.js";
import { ThreadPool } from "./thread-pool.js";
import { openTransport, type TransportSpec } from "./transport-spec.js";

/** The need for threads is checked after this many visits. */
const VISITS_PER_LOAD_CHECK = 16;
/** Threads take longer to start than a smaller backlog takes to fetch. */
const MIN_BACKLOG = 1000;
/** Below this event loop utilisation the crawl is waiting for the network, and threads would only cost memory. */
const MIN_LOAD = 0.5;
const MAX_THREADS = 8;

/**
 * Runs a transport on the main thread until the crawl proves large, and then on worker threads. No visit waits for a
 * thread to start. If `threads` is given they start after the first few visits, and otherwise when there is enough work
 * to pay for them.
 */
export async function openThreaded(
  spec: TransportSpec,
  threads: number | undefined,
  backlog: () => number,
  threadSpec = spec,
): Promise<Transport> {
  const local = await openTransport(spec);
  let pool: ThreadPool | undefined;
  let visits = 0;
  // Bun cannot measure the load, so it only starts threads if `threads` is given.
  let load = performance.eventLoopUtilization?.();

  function needsThreads(): boolean {
    if (load === undefined) return false;
    const before = load;
    load = performance.eventLoopUtilization();
    if (availableParallelism() === 1 || backlog() < MIN_BACKLOG) return false;
    return performance.eventLoopUtilization(load, before).utilization >= MIN_LOAD;
  }

  return {
    visit(url, signal, request) {
      if (pool?.ready) return pool.visit(url, signal, request);
      if (!pool && ++visits % VISITS_PER_LOAD_CHECK === 0 && (threads !== undefined || needsThreads())) {
        pool = new ThreadPool(threadSpec, threads ?? Math.min(availableParallelism(), MAX_THREADS), Infinity);
        pool.startAll();
      }
      return local.visit(url, signal, request);
    },
    async close() {
      await Promise.all([local.close(), pool?.close()]);
    },
  };
}
