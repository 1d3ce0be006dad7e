import { availableParallelism } from "node:os";
import type { Transport } from "../../core/visitor.js";
import { ThreadPool } from "./thread-pool.js";
import { openTransport, type TransportSpec } from "./transport-spec.js";

/** The need for threads is checked after this many visits. */
const VISITS_PER_LOAD_CHECK = 8;
/** Threads take longer to start than a smaller backlog takes to fetch. */
const MIN_BACKLOG = 400;
/** Below this event loop utilisation the crawl is waiting for the network, and threads would only cost memory. */
const MIN_LOAD = 0.75;
/** Responses arrive in bursts, so the load is measured over one to two such periods, or since the crawl began. */
const LOAD_PERIOD_MS = 500;
const MAX_THREADS = 8;

/**
 * Runs a transport on the main thread until the crawl proves large, and then on worker threads. If
 * `threads` is given they start after the first few visits, and otherwise when there is enough work to pay for them.
 * Visits wait while they start, because fetching here meanwhile would only take the CPU from them.
 */
export async function openThreaded(
  spec: TransportSpec,
  threads: number | undefined,
  backlog: () => number,
): Promise<Transport> {
  const local = await openTransport(spec);
  let pool: ThreadPool | undefined;
  let visits = 0;
  // Files are read synchronously, so a backlog of them is always a full load. Bun starts no thread unasked.
  const load = spec.kind === "files" && !process.versions.bun ? () => 1 : loadMeter();
  const needsThreads = (): boolean => load() >= MIN_LOAD && backlog() >= MIN_BACKLOG && availableParallelism() > 1;

  return {
    visit(url, signal, request) {
      if (pool) return pool.visit(url, signal, request);
      if (++visits % VISITS_PER_LOAD_CHECK === 0 && (threads !== undefined || needsThreads())) {
        pool = new ThreadPool(spec, threads ?? Math.min(availableParallelism(), MAX_THREADS), Infinity);
        pool.startAll();
      }
      return local.visit(url, signal, request);
    },
    async close() {
      await Promise.all([local.close(), pool?.close()]);
    },
  };
}

/** Returns a function that gives the recent utilisation of the event loop. Bun cannot measure it, and reports 0. */
function loadMeter(): () => number {
  if (!performance.eventLoopUtilization) return () => 0;
  let older = performance.eventLoopUtilization();
  let newer = older;
  return () => {
    const now = performance.eventLoopUtilization();
    if (now.active + now.idle - newer.active - newer.idle >= LOAD_PERIOD_MS) [older, newer] = [newer, now];
    return performance.eventLoopUtilization(now, older).utilization;
  };
}
