import { hash } from "node:crypto";
import { hostname } from "node:os";
import type { Scheduler } from "../core/scheduler.js";
import { isDownload, type Visitor, type VisitResult } from "../core/visitor.js";
import { type CrawlFetcher, type FetchContext, type FetchJob, visitsPerHost } from "../fetch/fetcher.js";
import { withCredentials } from "../fetch/middleware/credentials.js";
import { knownPages } from "../fetch/outage/known-pages.js";
import { RobotsCache } from "../fetch/robots/cache.js";
import { sitemapUrls } from "../fetch/sitemaps.js";
import { realPath } from "../store/file.js";
import type { CrawlWriter } from "../store/writer.js";
import { SchemePolicy } from "../url/scheme-policy.js";
import { Collector } from "./collector.js";
import { encodeJob } from "./job.js";
import type { ResolvedSeeds } from "./worker-session.js";

/** The maximum number of URLs that the collector requests at a time. The workers forward more to each other. */
const MAX_VISITS = 8192;

/** What the collector needs from the running crawl. */
export interface CollectorContext extends FetchContext {
  readonly signal: AbortSignal;
  scheduler(): Scheduler;
  readonly writer: Pick<CrawlWriter, "flush" | "batchScale">;
  fail(error: unknown): void;
}

/**
 * Fetches a crawl through the workers that use the broker at `address`. With `onDemand`, the collector takes part in each
 * visit, so the workers fetch nothing ahead of the collector.
 */
export async function openClusterFetcher(
  address: string,
  job: FetchJob,
  context: Omit<CollectorContext, "renderer">,
  onDemand: boolean,
): Promise<CrawlFetcher> {
  const { options } = job;
  const { walk, notify } = context;
  const owner = hash("sha256", `${hostname()} ${options.db === undefined ? "" : realPath(options.db)}`);
  // With `maxPages`, only the walk knows which URLs are within the limit. In a refresh, only the collector has the
  // validators.
  const workersForward = options.maxPages === Infinity && !options.refresh && !onDemand;
  /** The results that wait for their URL to be requested, because it may be beyond `maxPages`. A killed run leaves them. */
  const unclaimed = new Map<string, VisitResult>();
  // No fetch waits for a commit here, and the broker keeps each result until then. So commits can be fewer.
  if (workersForward) context.writer.batchScale = 8;
  const collector = await Collector.open({
    ...context,
    address,
    spec: { owner, leaseMs: options.lease, settings: encodeJob(job) },
    window: visitsPerHost(options.concurrency),
    // The results that a killed collector left in the broker are of no use to a run that requests URLs again. A page
    // that was still with its handler has left the broker, so that must not count as seen either.
    attach: !options.retryBroken && !options.refresh && !onDemand,
    pages: walk.pages,
    commit: () => context.writer.flush(),
    onUnrequested(url, result) {
      if (workersForward) context.scheduler().accept(url, result);
      else if (!walk.pages.has(walk.pages.urls.find(url))) unclaimed.set(url, result);
    },
    distanceTo: workersForward ? (url) => context.scheduler().distanceTo(url) : undefined,
  });
  let seedsResolved = false;
  let downloads = 0;
  const run = Date.now().toString(36);

  const send: Visitor = (url, signal, request) => {
    if (!seedsResolved && walk.resolvedSeeds.length === walk.starts.length) {
      seedsResolved = true;
      const seeds: ResolvedSeeds = { sites: walk.scopes.scope.serialize(), probeUrls: knownPages(context, job.info) };
      collector.publishSeeds(seeds);
    }
    // With a name of its own, the broker admits a task even if it has seen the URL.
    const downloadId = request?.repeat || isDownload(request) ? `${run}-${++downloads}` : undefined;
    const result = unclaimed.size > 0 && !downloadId ? unclaimed.get(url) : undefined;
    if (!result)
      return collector.request({ url, request, downloadId, seedsResolved: seedsResolved || undefined }, signal);
    unclaimed.delete(url);
    return Promise.resolve(result);
  };
  const { headerFor } = job;
  const schemes = new SchemePolicy(job.info.starts);
  const getsHeaders = (url: string): boolean => walk.scopes.scope.includesHost(url) && schemes.allows(url);
  const visit = headerFor
    ? withCredentials(send, async (url, external) => (!external && getsHeaders(url) ? headerFor(url) : undefined))
    : send;
  const robots = new RobotsCache(visit, (origin, fetch) => collector.robots(origin, fetch));
  return {
    visit,
    list: options.sitemap
      ? (origins, signal, { wrap, ...hooks } = {}) =>
          sitemapUrls({ visit: wrap?.(visit) ?? visit, robots, options, notify, ...hooks }, origins, signal)
      : undefined,
    close: () => collector.close(),
    workers: () => collector.workers,
    maxVisits: onDemand ? visitsPerHost(options.concurrency) : Math.max(MAX_VISITS, 4 * options.concurrency),
    perHost: true,
    redirects: true,
  };
}
