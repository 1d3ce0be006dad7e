import { hostnameOf } from "../core/origin.js";
import type { Notify, Visitor } from "../core/visitor.js";
import { OPTIONS, type Options } from "../options/table.js";
import { sleep } from "../util/sleep.js";
import { throttledLogger } from "../util/throttled-logger.js";
import type { CrawlFetcher } from "./fetcher.js";
import { backoffMs } from "./middleware/retry.js";
import { type HostGate, LocalGate } from "./politeness/host-gate.js";
import { getUrlsOf, openSource, type Source, withTimeout } from "./source.js";
import { ThreadPool } from "./threads/thread-pool.js";

const MAX_MESSAGE_LENGTH = 2000;

/** Takes links from a caller's source. A module runs on worker threads, and any other source on this one. */
export function openSourceFetcher(source: Source, options: Options, notify: Notify): CrawlFetcher {
  const { concurrency, threads, timeout, rateLimit, retries } = options;
  const poolSize = threads ?? Math.min(concurrency, OPTIONS.concurrency.default);
  // Each thread gets one call at a time, because a call may block or kill the thread.
  const transport =
    source instanceof URL
      ? new ThreadPool({ kind: "module", url: source.href, timeout }, poolSize, 1)
      : withTimeout(openSource(getUrlsOf(source)), timeout);
  const paced =
    rateLimit === Infinity ? transport.visit : withRateLimit(transport.visit, new LocalGate(options, notify));
  return {
    visit: withSourceRetry(paced, retries, notify),
    close: () => transport.close(),
    maxVisits: concurrency,
    perHost: false,
    redirects: false,
  };
}

function withRateLimit(visit: Visitor, gate: HostGate): Visitor {
  return async (url, signal) => {
    const host = hostnameOf(url);
    await gate.acquire(host, signal, false);
    const ended = { sentAt: performance.now(), overloadStatus: 0, retryAfterMs: 0, throttledBefore: false };
    return visit(url, signal).finally(() => gate.release(host, { ...ended, maxConcurrency: Infinity }));
  };
}

/** Any failure of a source may be temporary. The last one is noted, and its message is kept with the node. */
function withSourceRetry(visit: Visitor, retries: number, notify: Notify): Visitor {
  const log = throttledLogger(notify);
  return async (url, signal) => {
    let result = await visit(url, signal);
    for (let retried = 0; result.record.state === "broken" && retried < retries; retried++) {
      await sleep(backoffMs(retried), signal);
      result = await visit(url, signal);
    }
    if (result.record.state !== "broken") return result;
    log(url, `The source failed for ${url}: ${result.message}`);
    return { record: { ...result.record, facts: { message: result.message?.slice(0, MAX_MESSAGE_LENGTH) } } };
  };
}
