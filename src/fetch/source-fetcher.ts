import { OPTIONS, type Options } from "../options/table.js";
import type { CrawlFetcher } from "./fetcher.js";
import { getUrlsOf, openSource, type Source } from "./source.js";
import { ThreadPool } from "./threads/thread-pool.js";

/** Takes links from a caller's source. A module runs on worker threads, and any other source on this one. */
export function openSourceFetcher(source: Source, { concurrency, threads }: Options): CrawlFetcher {
  const poolSize = threads ?? Math.min(concurrency, OPTIONS.concurrency.default);
  // Each thread gets one call at a time, because a call may block or kill the thread.
  const transport =
    source instanceof URL
      ? new ThreadPool({ kind: "module", url: source.href }, poolSize, 1)
      : openSource(getUrlsOf(source));
  return {
    visit: transport.visit,
    close: () => transport.close(),
    maxVisits: concurrency,
    perHost: false,
    redirects: false,
  };
}
