import { SitetrieError } from "../core/errors.js";
import type { CrawlInfo } from "../core/graph.js";
import type { TreeGraph } from "../core/tree-graph.js";
import type { Middleware } from "../core/visitor.js";
import { withDeliverySample } from "../fetch/middleware/delivery-sample.js";
import { withRevalidation } from "../fetch/middleware/revalidation.js";
import { assertReplaceable, haveSameLimits } from "../options/stored.js";
import type { Options } from "../options/table.js";
import { CrawlStore, storedInfo, withReader } from "../store/crawl-store.js";
import { promoteDraft, protectDraft } from "../store/draft.js";
import { draftOf, kindOfFile, removeFile } from "../store/file.js";
import { UNDELIVERED } from "../store/writer.js";
import { printable } from "../util/text.js";
import { VERSION } from "../version.js";
import { cachedPages } from "./cached-pages.js";
import type { ContentChanges } from "./content-changes.js";
import { extractedBy, type History, historyOf, isSameVisitor, visitorOf } from "./history.js";
import type { CrawlJob, CrawlResult, Refreshed } from "./job.js";
import { countChanges, lossOf } from "./refresh-counts.js";
import { crawlIntoFile, runSession } from "./session.js";

/**
 * A refresh is a new crawl into a draft file beside the crawl file. The earlier crawl only supplies validators, and the
 * record for a 304 response. A refresh therefore gives the same result as a fresh crawl, resumes after a kill like any
 * crawl, and leaves the earlier crawl intact until the draft replaces it. The caller holds the lock.
 */
export async function refreshCrawl(path: string, job: CrawlJob): Promise<CrawlResult> {
  const stored = withReader(path, (reader) => ({
    info: reader.info(),
    history: historyOf(reader),
    undelivered: reader.meta(UNDELIVERED),
  }));
  if (stored) assertReplaceable(path, stored.info, job.info);

  // A scheduled command may always pass --refresh. Its first run, and a resume of that run, have nothing to refresh.
  const firstRun = stored?.history?.refresh && !stored.info.finished && sameFiles(stored.info, job.info);
  if (!stored || (firstRun && kindOfFile(draftOf(path)) === "none")) {
    job.hooks.onNote?.(`${path} holds no finished crawl to refresh, so every page is new.`);
    const open = await crawlIntoFile(path, job);
    return { ...open, refreshed: countChanges(open.graph, undefined, new Uint8Array()) };
  }

  const earlier = await CrawlStore.openGraph(path, { exclusive: true, lean: true });
  try {
    const notModified = new Uint8Array(earlier.graph.size);
    const reason = reasonToDownloadAll(stored.info, stored.history, job);
    if (reason) job.hooks.onNote?.(`Every page is downloaded again, because ${reason}.`);
    const store = loadDraft(draftOf(path), job.info);
    const sameMaxBody = stored.history?.maxBody[0] === job.options.maxBody;
    const cachedPage = cachedPages(earlier.graph, store.pages.urls, { ...job.options, sameMaxBody }, notModified);
    const conditional: Middleware = (visit) => withRevalidation(visit, cachedPage);
    const sampled: Middleware = (visit) => withDeliverySample(visit, conditional(visit), cachedPage);
    const revalidate = reason ? undefined : job.info.options.audit ? sampled : conditional;
    const changes = await contentChanges(earlier.graph, job.options, stored.undelivered === "true");

    if (store.pages.urls.size > 0) job.hooks.onNote?.("Resuming the interrupted refresh.");
    const writer = store.connectWriter(draftOf(path), job.info);
    let graph: TreeGraph;
    let refreshed: Refreshed;
    let loss: string | undefined;
    try {
      protectDraft(path);
      // A refresh for another purpose must not use up the changes that a job with an output is waiting for.
      if (stored.undelivered !== undefined) writer.setMeta(UNDELIVERED, "true");
      ({ graph } = await runSession(job, store, writer, { earlier: earlier.graph.pages, revalidate, changes }));
      refreshed = countChanges(graph, earlier.graph, notModified, stored.history);
      // Whoever changes a limit means to get other pages.
      if (!job.options.allowPartial && haveSameLimits(stored.info, job.info)) loss = lossOf(graph, earlier.graph);
    } finally {
      store.close();
    }
    if (loss) {
      removeFile(draftOf(path));
      const remedy = "If the site has really changed that much, add --allow-partial.";
      throw new SitetrieError("INCOMPLETE", printable(`${loss} ${path} was left as it is. ${remedy}`));
    }
    // Windows cannot replace a file that is open.
    earlier.close();
    promoteDraft(path);
    store.connectReader(path).release();
    return { graph, refreshed, close: () => store.close() };
  } finally {
    earlier.close();
  }
}

async function contentChanges(
  earlier: TreeGraph,
  options: Options,
  isUndelivered: boolean,
): Promise<ContentChanges | undefined> {
  if (!options.content && !options.pageTypes) return undefined;
  return new (await import("./content-changes.js")).ContentChanges(earlier, options.contentSelector, isUndelivered);
}

/** Whether the folders that two crawls read, if any, have the same files. */
const sameFiles = (a: CrawlInfo, b: CrawlInfo): boolean => a.options.stamp === b.options.stamp;

/** Returns the reason why an unchanged page might now produce a different record, if there is one. */
function reasonToDownloadAll(earlier: CrawlInfo, history: History | undefined, job: CrawlJob): string | undefined {
  const { info, options } = job;
  if (info.options.source) return undefined;
  if (options.render) return "a rendered page may change while its HTML does not";
  if (history?.version !== VERSION) return "another version of sitetrie made the earlier crawl";
  // Many servers give every user the same validators for a page.
  if (!isSameVisitor(history, earlier, visitorOf(job))) return "the login or the headers may have changed";
  if (options.content && !earlier.options.content) return "the earlier crawl kept no content";
  if (JSON.stringify(info.options.extract) !== JSON.stringify(earlier.options.extract)) return "--extract has changed";
  if (info.options.each !== earlier.options.each) return "--each has changed";
  if (`${info.options.ignoreParam}` !== `${earlier.options.ignoreParam}`) return "--ignore-param has changed";
  if (options.pageTypes && !earlier.options.content) return "the earlier crawl kept no content to hand over";
  if (options.facts && !earlier.options.facts) return "the earlier crawl kept no facts";
  const lacking = extractedBy(job).filter((name) => !history.extracted.includes(name));
  if (lacking.length > 0) return `the earlier crawl did not extract ${lacking.join(", ")}`;
  return options.maxBody < history.maxBody[1] ? "--max-body is lower than before" : undefined;
}

function loadDraft(draft: string, info: CrawlInfo): CrawlStore {
  try {
    if (sameFiles(storedInfo(draft) ?? info, info)) return CrawlStore.load(draft, info);
  } catch (error) {
    // A draft that is damaged or belongs to another crawl is discarded, because all of it can be fetched again.
    if (!(error instanceof SitetrieError) || kindOfFile(draft) !== "crawl") throw error;
  }
  removeFile(draft);
  return new CrawlStore();
}
