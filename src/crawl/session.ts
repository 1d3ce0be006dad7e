import { setMaxListeners } from "node:events";
import { documentFormat, isUnreadable, UNREADABLE } from "../core/documents.js";
import type { PageTable } from "../core/page-table.js";
import type { State } from "../core/records.js";
import { Scheduler, type SchedulerHooks, type Sink } from "../core/scheduler.js";
import { GrowingGraph, type TreeGraph } from "../core/tree-graph.js";
import type { Middleware, Notify } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import { NodeTable } from "../model/records.js";
import { findTraps, trapNotes } from "../model/traps.js";
import { createWalk } from "../options/walk.js";
import { CrawlStore, type OpenGraph } from "../store/crawl-store.js";
import { draftOf, removeFile } from "../store/file.js";
import { type CrawlWriter, type FinishedTree, UNDELIVERED } from "../store/writer.js";
import { HIDDEN_TOKEN } from "../url/action-urls.js";
import { dropParams, isHttp } from "../url/identity.js";
import { routeAsUrl } from "../url/routes.js";
import { isLogoutUrl } from "../url/session-urls.js";
import { printable } from "../util/text.js";
import type { ContentChanges } from "./content-changes.js";
import { CookiePages } from "./cookie-pages.js";
import { derivedValues } from "./derived-values.js";
import { cutDetourTest, Detours, withStoredDetours } from "./detours.js";
import { openFetcher } from "./fetchers.js";
import { recordRun } from "./history.js";
import { connectHooks } from "./hooks.js";
import type { CrawlJob } from "./job.js";
import { describeListing, listedUrls } from "./listing.js";
import { saveIfStopped } from "./recovery.js";
import { SeedReport, StartFailed } from "./seeds.js";

/** What a refresh adds to a crawl. */
interface RefreshContext {
  readonly earlier: PageTable;
  /** This is undefined if every page has to be downloaded again. */
  readonly revalidate: Middleware | undefined;
  /** This is undefined unless pages are kept or handed over. */
  readonly changes: ContentChanges | undefined;
}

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
  refresh?: RefreshContext,
): Promise<{ graph: TreeGraph; tree: FinishedTree }> {
  const { pages } = store;
  try {
    const walk = await createWalk(job.info, pages, job.hooks.follow);
    if (job.options.db !== undefined) recordRun(writer, job);
    if (job.hooks.deliversChanges) writer.setMeta(UNDELIVERED, "true");
    if (job.options.retryBroken) writer.deleteRecords(idsWhere(pages, (id) => RETRYABLE.includes(pages.state(id))));
    forgetSkippedActions(job, walk, writer);
    forgetIgnoredParams(job, pages, writer);
    const isCutDetour = cutDetourTest(walk, writer.state);
    if (isCutDetour) writer.deleteRecords(idsWhere(pages, isCutDetour));
    describeListing(job, writer);
    await runScheduler(job, walk, writer, refresh);
    const info = describeListing(job, writer);
    const { graph } = store.graph({ ...info, finished: true }, walk.tree);
    if (refresh?.changes) writer.saveRefresh(refresh.changes.resultFor(graph), (node) => graph.idOf(node));
    const tree = { tree: walk.tree, derived: () => derivedValues(graph) };
    writer.finish(tree);
    // A check and an audit say this in their reports.
    const traps = walk.traps?.hasCut && !info.options.check ? findTraps(graph) : [];
    for (const note of trapNotes(traps, job.options.each !== undefined)) job.hooks.onNote?.(printable(note));
    return { graph, tree };
  } catch (error) {
    if (job.options.db === undefined) {
      const visited = idsWhere(pages, (id) => pages.has(id)).length;
      saveIfStopped(error, { visited, copyTo: (file) => writer.copyTo(file) }, job.hooks);
    }
    store.close();
    throw error;
  }
}

function idsWhere(pages: PageTable, test: (id: number) => boolean): number[] {
  const ids: number[] = [];
  for (let id = 1; id <= pages.urls.size; id++) if (test(id)) ids.push(id);
  return ids;
}

/** The states that `retryBroken` requests again. `skipped` is one, because robots.txt may have been unavailable. */
const RETRYABLE: readonly State[] = ["broken", "blocked", "skipped"];

/** Runs the scheduler with a fetcher and the sinks. No socket, thread or timer is left behind, even on failure. */
async function runScheduler(job: CrawlJob, walk: Walk, writer: CrawlWriter, refresh?: RefreshContext): Promise<void> {
  const { hooks } = job;
  const controller = new AbortController();
  const { signal } = controller;
  setMaxListeners(0, signal);
  const fail = (error: unknown): void => controller.abort(error);
  const passwords = job.info.options.loggedIn ? await import("../fetch/middleware/passwords.js") : undefined;
  const mask = passwords?.passwordMask(job) ?? String;
  const notify: Notify = (note) => hooks.onNote?.(mask(note));

  const pageSink = hooks.onPage && (await import("./page-sink.js")).pageSink(hooks.onPage, job.options, walk, signal);
  const fetcher = await openFetcher(job, {
    walk,
    earlier: refresh?.earlier,
    notify,
    state: writer.state,
    backlog: () => scheduler.progress.queued,
    allowMoreVisits: (host, visits) => scheduler.allowMoreVisits(host, visits),
    signal: hooks.signal ?? signal,
    scheduler: () => scheduler,
    writer,
    fail,
  });
  const seeds = new SeedReport(job, walk, notify);
  const sinks: Sink[] = [seeds.sink];
  if (refresh?.changes) sinks.push(refresh.changes.sink);
  if (job.options.content) sinks.push(unreadableSink(notify));
  if (pageSink) sinks.push(pageSink);
  const cookiePages = job.options.cookies ? new CookiePages(walk, writer) : undefined;
  if (cookiePages) sinks.push(cookiePages.sink);
  sinks.push(({ id, result, linkIds }) => writer.save(id, result.record, linkIds));
  const growing = new GrowingGraph(job.info, walk.tree, walk.pages, () => writer.reader);
  const detours = new Detours(walk, writer.state, (id, request) => {
    if (walk.pages.has(id)) writer.deleteRecords([id]);
    scheduler.repeat(id, request);
  });
  const table = new NodeTable(growing, { isEarly: true });
  const schedulerHooks: SchedulerHooks = {
    review: detours.review,
    sinks,
    onNode: hooks.onNode && ((id) => promiseOf(hooks.onNode?.(table.record(id)))),
    onSeedsResolved: () => seeds.report(),
    listed: () => listedUrls({ job, walk, writer, fetcher, notify, mask, signal }),
  };
  const plainVisit = cookiePages?.restoring(withStoredDetours(fetcher.visit, walk, writer.state)) ?? fetcher.visit;
  const visit = refresh?.revalidate?.(plainVisit) ?? plainVisit;
  const { concurrency } = job.options;
  const scheduler: Scheduler = new Scheduler(walk, { ...fetcher, visit }, schedulerHooks, signal, concurrency);

  writer.onError = fail;
  const disconnect = connectHooks(hooks, controller, () => ({
    ...scheduler.progress,
    ...(fetcher.workers && { workers: fetcher.workers() }),
  }));
  try {
    hooks.signal?.throwIfAborted();
    await scheduler.run();
  } catch (error) {
    if (error instanceof StartFailed) writer.deleteRecords(error.ids);
    throw error;
  } finally {
    disconnect();
    controller.abort();
    await fetcher.close();
  }
}

/** A hook may return anything, and only a promise is awaited. */
function promiseOf(value: unknown): Promise<unknown> | undefined {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function" ? Promise.resolve(value) : undefined;
}

/** Names each document whose text is missing. */
function unreadableSink(notify: Notify): Sink {
  return ({ url, result: { record, message } }) => {
    const { obstacle, content } = record.facts;
    if (record.state === "broken" && record.status === 200 && documentFormat(record.type, url))
      notify(`Cannot read ${url} : ${message ?? record.reason}.`);
    if (isUnreadable(obstacle)) notify(`Cannot read ${content ? "all of " : ""}${url} : ${UNREADABLE[obstacle]}.`);
  };
}

/**
 * Discards what an earlier run stored with a parameter that is now ignored. A page's links and their positions belong
 * together, so a page that links to such a URL is requested again.
 */
function forgetIgnoredParams(
  { options: { ignoreParam }, hooks }: CrawlJob,
  pages: PageTable,
  writer: CrawlWriter,
): void {
  if (ignoreParam.length === 0 || hooks.source) return;
  const hasParam = (url: string): boolean => isHttp(url) && dropParams(url, ignoreParam) !== url;
  const stale = new Set(idsWhere(pages, (id) => hasParam(pages.urls.text(id))));
  if (stale.size === 0) return;
  if (writer.reader.inSitemaps().some((id) => stale.has(id))) writer.setMeta("listed", "false");
  writer.deleteRecords(
    idsWhere(pages, (id) => stale.has(id) || pages.links(id).some((link) => stale.has(Math.abs(link)))),
  );
}

/**
 * Discards the logout links and action links that an earlier run skipped, if they are now followed. A page is requested again
 * if its record lacks the token of such a link, or has it as a link that is not followed.
 */
function forgetSkippedActions({ options }: CrawlJob, { pages, scopes }: Walk, writer: CrawlWriter): void {
  const { followLogout, followActions } = options;
  if (!followLogout && !followActions) return;
  const isFollowed = (reason: string | undefined): boolean =>
    (reason === "logout" && followLogout) || (reason === "action" && followActions);
  const lacksToken = (url: string): boolean =>
    url.includes(HIDDEN_TOKEN) && isFollowed(isLogoutUrl(routeAsUrl(url)) ? "logout" : "action");
  const tokenless = new Set(idsWhere(pages, (id) => lacksToken(pages.urls.text(id))));
  const isStale = (link: number): boolean =>
    link < 0 ? isFollowed(scopes.scope.reasonOfHint(pages.urls.text(-link))) : tokenless.has(link);
  writer.deleteRecords(idsWhere(pages, (id) => isFollowed(pages.reason(id)) || pages.links(id).some(isStale)));
}
