import type { CollectorContext } from "../cluster/fetcher.js";
import type { CrawlFetcher } from "../fetch/fetcher.js";
import { openHttpFetcher } from "../fetch/http-fetcher.js";
import { openSourceFetcher } from "../fetch/source-fetcher.js";
import type { CrawlJob } from "./job.js";

/** Chooses how a crawl is fetched. Everything but plain HTTP is loaded on demand. */
export async function openFetcher(job: CrawlJob, session: Omit<CollectorContext, "renderer">): Promise<CrawlFetcher> {
  const { cluster, render } = job.options;
  if (cluster !== undefined) {
    const { openClusterFetcher } = await import("../cluster/fetcher.js");
    return openClusterFetcher(cluster, job, session, Boolean(job.hooks.onPage ?? job.hooks.follow ?? job.headerFor));
  }
  if (job.hooks.source) return openSourceFetcher(job.hooks.source, job.options, session.notify);
  const context = { ...session, renderer: render ? (await import("../render/index.js")).openRenderer : undefined };
  if (job.info.options.folders) return (await import("../fetch/folder/fetcher.js")).openFolderFetcher(job, context);
  return openHttpFetcher(job, context);
}
