import { existsSync } from "node:fs";
import { type CrawlInfo, mountsOf } from "../core/graph.js";
import { originOf, withoutOrigin } from "../core/origin.js";
import { NodeTable } from "../model/records.js";
import { assertReplaceable, assertResumable, haveSameLimits, storedOptionsOf } from "../options/stored.js";
import { CrawlStore, type OpenGraph, storedInfo } from "../store/crawl-store.js";
import { draftOf, lockFile, realPath, removeFile } from "../store/file.js";
import { mountOf } from "../url/mounts.js";
import type { CrawlJob, CrawlResult } from "./job.js";
import { StartFailed } from "./seeds.js";
import { crawlIntoFile, crawlWithoutFile } from "./session.js";

/** Starts a crawl, resumes or refreshes a stored one, or opens one that is already finished. */
export async function runCrawl(job: CrawlJob): Promise<CrawlResult> {
  const { production } = storedOptionsOf(job.info);
  const [start, second] = job.info.starts;
  if (production === undefined || second !== undefined || start !== `${originOf(start)}/`) return runAsGiven(job);
  // A preview server such as Hugo's has the site under the path of the production URL, and nothing at its root.
  const nested = originOf(start) + withoutOrigin(production);
  const nestedJob = { ...job, info: { ...job.info, starts: [nested] } };
  if (job.options.db !== undefined && storedInfo(job.options.db)?.starts[0] === nested) return runAsGiven(nestedJob);
  try {
    return await runAsGiven(job);
  } catch (error) {
    if (!(error instanceof StartFailed) || error.status !== 404 || nested === start) throw error;
    job.hooks.onNote?.(`${start} returned 404; trying ${nested}`);
    return runAsGiven(nestedJob);
  }
}

async function runAsGiven(job: CrawlJob): Promise<CrawlResult> {
  const { db: path, retryBroken, refresh, followLogout, followActions } = job.options;
  if (path === undefined) return crawlWithoutFile(job);
  if (!refresh && job.info.options.folders) await discardIfFilesChanged(path, job);
  const stored = storedInfo(path);
  // A crawl that runs again without its login has lost its session, which its coverage must still notice.
  const loggedIn = stored?.options.loggedIn;
  const again = loggedIn ? { ...job, info: { ...job.info, options: { ...job.info.options, loggedIn } } } : job;
  if (refresh || isStaleCheck(stored, job)) {
    return whileLocked(path, async () => (await import("./refresh.js")).refreshCrawl(path, again));
  }
  if (stored) assertResumable(path, stored, job.info);
  const requestsAgain = retryBroken || followLogout || followActions;
  if (stored?.finished && haveSameLimits(stored, job.info) && !requestsAgain) return openFinished(path, job);
  return whileLocked(path, () => crawlIntoFile(path, again));
}

async function whileLocked<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  const unlock = lockFile(path);
  try {
    return await work();
  } finally {
    unlock();
  }
}

/** A stored crawl of folders whose files have changed describes a site that no longer exists. */
async function discardIfFilesChanged(path: string, { info, hooks }: CrawlJob): Promise<void> {
  const stored = storedInfo(path);
  if (!stored || stored.options.stamp === info.options.stamp) return;
  assertReplaceable(path, stored, info);
  await whileLocked(path, () => {
    for (const file of [draftOf(path), realPath(path)]) removeFile(file);
  });
  hooks.onNote?.(`The files have changed since ${path} was written, so they are read again.`);
}

/** A check must judge the site as it is now. Only the files of a folder are known to be the same as when it was stored. */
function isStaleCheck(stored: CrawlInfo | undefined, { info }: CrawlJob): boolean {
  if (!stored?.finished || !stored.options.check) return false;
  const mounts = mountsOf(info);
  return info.options.external === true || info.starts.some((url) => !mountOf(mounts, url));
}

async function openFinished(path: string, { hooks: { onPage, onNode, onNote } }: CrawlJob): Promise<OpenGraph> {
  if (existsSync(draftOf(path))) onNote?.(`A refresh of ${path} is unfinished. Add --refresh to resume it.`);
  else if (onPage) onNote?.(`The crawl in ${path} is finished, so no page is delivered. Set refresh to crawl again.`);
  const open = await CrawlStore.openGraph(path);
  try {
    const table = new NodeTable(open.graph, { isEarly: true });
    for (let node = 0; onNode && node < open.graph.size; node++) await onNode(table.record(node));
    return open;
  } catch (error) {
    open.close();
    throw error;
  }
}
