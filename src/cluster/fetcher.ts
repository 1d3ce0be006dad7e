import { hostname } from "node:os";
import type { Scheduler } from "../core/scheduler.js";
import type { Visitor, VisitResult } from "../core/visitor.js";
import { type CrawlFetcher, type FetchContext, type FetchJob, visitsPerHost } from "../fetch/fetcher.js";
import { knownPages } from "../fetch/outage/known-pages.js";
import { RobotsCache } from "../fetch/robots/cache.js";
import { sitemapUrls } from "../fetch/sitemaps.js";
import { realPath } from "../store/file.js";
import { Collector } from "./collector.js";
import { encodeJob } from "./job.js";
import type { CrawlTask } from "./protocol.js";
import type { ResolvedSeeds } from "./worker-session.js";

/** The maximum number of URLs that the collector requests at a time. The workers forward more to each other. */
const MAX_VISITS = 8192;

/** What the collector needs from the running crawl. */
export interface CollectorContext extends FetchContext {
  readonly signal: AbortSignal;
  scheduler(): Scheduler;
  /** Commits the records so far to the crawl file. */
  commit(): void;
  fail(error: unknown): void;
}

/** Fetches a crawl through the workers that use the broker at `address`. */
export async function openClusterFetcher(
  address: string,
  job: FetchJob,
  context: Omit<CollectorContext, "renderer">,
): Promise<CrawlFetcher> {
  const { options } = job;
  const { walk, notify } = context;
  const owner = `${hostname()} ${options.db === undefined ? "" : realPath(options.db)}`;
  const collector = await Collector.open({
    ...context,
    address,
    spec: { owner, leaseMs: options.lease, settings: encodeJob(job) },
    window: visitsPerHost(options.concurrency),
    // The results that a killed collector left in the broker are of no use to a run that requests URLs again.
    attach: !options.retryBroken && !options.refresh,
    pages: walk.pages,
    onUnrequested: (url, result) => context.scheduler().accept(url, result),
  });
  // With `maxPages`, only the walk knows which URLs are within the limit. In a refresh, only the collector has the
  // validators.
  const workersForward = options.maxPages === Infinity && !options.refresh;
  let seedsResolved = false;
  let downloads = 0;
  const run = Date.now().toString(36);

  function submit(task: CrawlTask, signal: AbortSignal): Promise<VisitResult> {
    if (!seedsResolved && walk.resolvedSeeds.length === walk.starts.length) {
      seedsResolved = true;
      const seeds: ResolvedSeeds = { sites: walk.scopes.scope.serialize(), probeUrls: knownPages(context, job.info) };
      collector.publishSeeds(seeds);
    }
    if (!seedsResolved) return collector.request(task, signal);
    const distance = workersForward && !task.downloadId ? context.scheduler().distanceTo(task.url) : undefined;
    return collector.request({ ...task, seedsResolved, distance }, signal);
  }

  /** Its task has a name of its own, so the broker admits it even if it has seen the URL. */
  const fetchAgain: Visitor = (url, signal, request) =>
    submit({ url, request, downloadId: `${run}-${++downloads}` }, signal);
  const robots = new RobotsCache(fetchAgain, (origin, fetch) => collector.robots(origin, fetch));
  return {
    visit: (url, signal, request) =>
      request?.repeat ? fetchAgain(url, signal, request) : submit({ url, request }, signal),
    list: options.sitemap
      ? (origins, signal) => sitemapUrls({ visit: fetchAgain, robots, options, notify }, origins, signal)
      : undefined,
    close: () => collector.close(),
    workers: () => collector.workers,
    maxVisits: Math.max(MAX_VISITS, 4 * options.concurrency),
    perHost: true,
    redirects: true,
  };
}
