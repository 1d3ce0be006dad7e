import { setMaxListeners } from "node:events";
import { recordOf } from "../core/graph.js";
import type { LinkTree } from "../core/link-tree.js";
import { originOf } from "../core/origin.js";
import type { PageTable } from "../core/page-table.js";
import { Scheduler, type SchedulerHooks, type Sink } from "../core/scheduler.js";
import { GrowingGraph, type TreeGraph } from "../core/tree-graph.js";
import type { Middleware, Notify } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import type { CrawlFetcher } from "../fetch/fetcher.js";
import { createWalk } from "../options/walk.js";
import { CrawlStore, type OpenGraph } from "../store/crawl-store.js";
import { draftOf, removeFile } from "../store/file.js";
import type { CrawlWriter } from "../store/writer.js";
import { floodDetector } from "../url/flood.js";
import { IntList } from "../util/packed-arrays.js";
import { openFetcher } from "./fetchers.js";
import { recordRun } from "./history.js";
import type { CrawlJob } from "./job.js";
import { SeedReport, StartFailed } from "./seeds.js";

const PROGRESS_INTERVAL_MS = 100;

/** Crawls into a temporary file, which lasts until the graph is closed. */
export async function crawlWithoutFile(job: CrawlJob): Promise<OpenGraph> {
  const store = new CrawlStore();
  const writer = store.connectWriter("", job.info);
  const { graph, tree } = await runSession(job, store, writer);
  return { graph, close: () => store.close(), copyTo: (file) => writer.copyTo(file, tree) };
}

/** Starts or resumes the crawl in a file. The caller holds the lock. */
export async function crawlIntoFile(path: string, job: CrawlJob): Promise<OpenGraph> {
  const store = CrawlStore.load(path, job.info);
  // The draft of an interrupted refresh is discarded, because its pages would be older than those of this run.
  removeFile(draftOf(path));
  const { graph } = await runSession(job, store, store.connectWriter(path, job.info));
  store.close();
  store.connectReader(path).release();
  return { graph, close: () => store.close() };
}

/** Runs the walk to its end, and writes the finished tree. On failure, the store is closed with all work saved. */
export async function runSession(
  job: CrawlJob,
  store: CrawlStore,
  writer: CrawlWriter,
  middleware?: Middleware,
): Promise<{ graph: TreeGraph; tree: LinkTree }> {
  try {
    const walk = await createWalk(job.info, store.pages);
    if (job.options.db !== undefined) recordRun(writer, job.options);
    if (job.options.retryBroken) writer.deleteRecords(retryableIds(store.pages));
    await runScheduler(job, walk, writer, middleware);
    writer.finish(walk.tree);
    return { graph: store.graph({ ...job.info, finished: true }, walk.tree).graph, tree: walk.tree };
  } catch (error) {
    store.close();
    throw error;
  }
}

/** Lists the URLs for `retryBroken`. Those that robots.txt disallowed are included, as it may have been unavailable. */
function retryableIds(pages: PageTable): number[] {
  const ids: number[] = [];
  for (let id = 1; id <= pages.urls.size; id++) {
    const state = pages.state(id);
    if (state === "broken" || state === "blocked" || state === "skipped") ids.push(id);
  }
  return ids;
}

/** Runs the scheduler with a fetcher and the sinks. No socket, thread or timer is left behind, even on failure. */
async function runScheduler(job: CrawlJob, walk: Walk, writer: CrawlWriter, middleware?: Middleware): Promise<void> {
  const { hooks } = job;
  const controller = new AbortController();
  const { signal } = controller;
  setMaxListeners(0, signal);
  const stop = (): void => controller.abort(hooks.signal?.reason);
  const fail = (error: unknown): void => controller.abort(error);
  const notify: Notify = (note) => hooks.onNote?.(note);

  const fetcher = await openFetcher(job, {
    walk,
    notify,
    state: writer.state,
    backlog: () => scheduler.progress.queued,
    allowMoreVisits: (host, visits) => scheduler.allowMoreVisits(host, visits),
    signal: hooks.signal ?? signal,
    scheduler: () => scheduler,
    commit: () => writer.flush(),
    fail,
  });
  const seeds = new SeedReport(job, walk, notify);
  const sinks: Sink[] = [seeds.sink, ({ id, result, linkIds }) => writer.save(id, result.record, linkIds)];
  if (hooks.onNote && !hooks.source && !job.info.options.folders) sinks.push(floodSink(walk, notify));
  const growing = new GrowingGraph(job.info, walk.tree, walk.pages, () => ({}));
  const schedulerHooks: SchedulerHooks = {
    sinks,
    onNode: hooks.onNode && ((id) => hooks.onNode?.(recordOf(growing, id))),
    onSeedsResolved: () => seeds.report(),
    listed: () => listedUrls(walk, writer, fetcher, signal),
  };
  const visit = middleware?.(fetcher.visit) ?? fetcher.visit;
  const scheduler: Scheduler = new Scheduler(walk, { ...fetcher, visit }, schedulerHooks, signal);

  function reportProgress(): void {
    try {
      hooks.onProgress?.({ ...scheduler.progress, ...(fetcher.workers && { workers: fetcher.workers() }) });
    } catch (error) {
      fail(error);
    }
  }
  writer.onError = fail;
  hooks.signal?.addEventListener("abort", stop);
  const progressTimer = hooks.onProgress && setInterval(reportProgress, PROGRESS_INTERVAL_MS);
  try {
    hooks.signal?.throwIfAborted();
    await scheduler.run();
  } catch (error) {
    if (error instanceof StartFailed) writer.deleteRecords(error.ids);
    throw error;
  } finally {
    clearInterval(progressTimer);
    hooks.signal?.removeEventListener("abort", stop);
    controller.abort();
    await fetcher.close();
  }
}

/** Tells the user when one pattern of URLs floods the crawl. */
function floodSink({ scopes }: Walk, notify: Notify): Sink {
  const observe = floodDetector(notify);
  return ({ id, url }) => {
    if (scopes.of(id) !== "outside") observe(url);
  };
}

/** Returns the URLs that sitemaps list. They are read once and stored, so a resumed crawl has the same orphans. */
async function listedUrls(
  walk: Walk,
  writer: CrawlWriter,
  fetcher: CrawlFetcher,
  signal: AbortSignal,
): Promise<IntList> {
  if (!fetcher.list) return new IntList();
  const stored = fetcher.relist ? undefined : writer.reader.listed();
  if (stored) return stored;
  const { pages, scopes } = walk;
  const origins = new Set(walk.resolvedSeeds.map((id) => originOf(pages.urls.text(id))));
  const ids = new IntList();
  for await (const url of fetcher.list([...origins], signal)) {
    if (scopes.scope.includesHost(url)) ids.push(pages.urls.add(url));
  }
  signal.throwIfAborted();
  writer.saveListed(ids);
  return ids;
}
