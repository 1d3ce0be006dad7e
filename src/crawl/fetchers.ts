import type { CollectorContext } from "../cluster/fetcher.js";
import type { CrawlFetcher } from "../fetch/fetcher.js";
import { storedOptionsOf } from "../options/stored.js";
import type { CrawlJob } from "./job.js";

type Session = Omit<CollectorContext, "renderer">;

/** Opens the fetcher of a crawl, with its cache and its preview. Each of them is loaded on demand. */
export async function openFetcher(job: CrawlJob, session: Session): Promise<CrawlFetcher> {
  const { cache } = job.options;
  const { production } = storedOptionsOf(job.info);
  // The cache is read first, so that a failure leaves nothing open.
  const withCache =
    cache === undefined ? undefined : await (await import("./external-cache.js")).openCache(cache, job, session);
  const plain = await chooseFetcher(job, session);
  const fetcher = withCache?.(plain) ?? plain;
  return production === undefined ? fetcher : (await import("./preview.js")).withPreview(fetcher, production, session);
}

async function chooseFetcher(job: CrawlJob, session: Session): Promise<CrawlFetcher> {
  const { cluster, render } = job.options;
  if (cluster !== undefined) {
    const { openClusterFetcher } = await import("../cluster/fetcher.js");
    // These exist only on the collector, and a worker that followed links by itself would bypass them.
    const local = [job.hooks.onPage, job.hooks.follow, job.headerFor, job.options.cache, job.info.options.production];
    return openClusterFetcher(cluster, job, session, local.some(Boolean));
  }
  if (job.hooks.source)
    return (await import("../fetch/source-fetcher.js")).openSourceFetcher(
      job.hooks.source,
      job.options,
      session.notify,
    );
  const context = { ...session, renderer: render ? (await import("../render/index.js")).openRenderer : undefined };
  if (job.info.options.folders) return (await import("../fetch/folder/fetcher.js")).openFolderFetcher(job, context);
  return (await import("../fetch/http-fetcher.js")).openHttpFetcher(job, context);
}
