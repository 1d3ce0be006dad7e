import { RESCUE } from "./core/errors.js";
import type { Diff } from "./crawl/diff.js";
import { StartFailed } from "./crawl/landing.js";
import type { CheckOptions, CrawlOptions } from "./crawl/options.js";
import { badSource, type Resolved, resolveCall, type Start } from "./crawl/request.js";
import { runCrawl, storedInfo } from "./crawl/run.js";
import { describeCrawl } from "./crawl/shape.js";
import { Site } from "./crawl/site.js";
import { type OpenGraph, openStored } from "./crawl/stored.js";
import type { Source } from "./fetch/source.js";

export type { CheckSummary, Finding, Gap, Problem } from "./check/types.js";
export type { Change, ChangeKind, ChangeSide } from "./core/changes.js";
export type { Progress } from "./core/driver.js";
export { type ErrorCode, SitetrieError } from "./core/errors.js";
export type { CrawlInfo } from "./core/graph.js";
export type { NodeRecord, Reason, State } from "./core/records.js";
export type { Diff } from "./crawl/diff.js";
export type { Findings, SaveFindingsOptions } from "./crawl/findings.js";
export type { CheckOptions, CrawlOptions, FindingOptions } from "./crawl/options.js";
export type { SaveOptions, Site, Summary } from "./crawl/site.js";
export type { Refreshed } from "./crawl/stored.js";
export { runWorker, type WorkerOptions } from "./crawl/worker.js";
export type { GetUrls, Source } from "./fetch/source.js";
export type { CheckFormatName } from "./format/check/names.js";
export type { DiffFormatName } from "./format/diff.js";
export type { FormatName, FormatOptions } from "./format/index.js";
export type { ClickPath, PathStep } from "./graph/path.js";

/** Maps a site from one or more start URLs or folders, over HTTP or from `options.source`. */
export async function crawl(start: Start, options: CrawlOptions = {}): Promise<Site> {
  const resolved = await resolveCall(start, options);
  const site = new Site(await runUnderEitherScheme(resolved), resolved.formatOptions);
  const { output, format } = resolved.given;
  try {
    if (output !== undefined)
      await site.save(output, { format: format as CrawlOptions["format"], signal: options.signal });
    return site;
  } catch (error) {
    throw await site[RESCUE](error).finally(() => site.close());
  }
}

/** Crawls a site or a folder with its assets, and judges every link and fragment. See `site.findings()`. */
export async function check(start: Start, options: CheckOptions = {}): Promise<Site> {
  const resolved = await resolveCall(start, options as CrawlOptions, true);
  const checker = (await import("./crawl/findings.js")).checkerFor(resolved.given);
  const site = new Site(await runUnderEitherScheme(resolved), resolved.formatOptions, checker);
  const { output, format } = resolved.given;
  const { signal } = options;
  try {
    await site.findings().ready(signal);
    if (output !== undefined) await site.findings().save(output, { format: format as CheckOptions["format"], signal });
    return site;
  } catch (error) {
    throw await site[RESCUE](error).finally(() => site.close());
  }
}

/** The URLs of the start's hostname that `source` leads to, each once, in visiting order. */
export async function crawlUrls(start: Start, source: Source, options: CrawlOptions = {}): Promise<string[]> {
  if (source === undefined) throw badSource();
  const site = await crawl(start, { ...options, source });
  try {
    return site.urls();
  } finally {
    site.close();
  }
}

/** Reads a crawl file, finished or not, without the network. A crawl may be writing it meanwhile. */
export async function openCrawl(file: string): Promise<Site> {
  const open = await openStored(String(file));
  return new Site(
    open,
    {},
    open.graph.info.options.check ? (await import("./crawl/findings.js")).checkerFor({}) : undefined,
  );
}

/** Compares two crawl files, without the network. Crawls that start on different origins are compared by path. */
export async function diffCrawls(before: string, after: string): Promise<Diff> {
  return (await import("./crawl/diff.js")).openDiff(String(before), String(after));
}

/** A start without a scheme gets the likelier one, and the other when the server plainly does not speak that. */
async function runUnderEitherScheme({ starts, given, hooks }: Resolved): Promise<OpenGraph> {
  const { urls, logins, otherwise } = starts;
  const run = (from: string[]): Promise<OpenGraph> =>
    runCrawl({ info: describeCrawl(from, given, hooks.source !== undefined), given, hooks, logins });
  if (otherwise === undefined) return run(urls);
  if (storedInfo(given.db)?.starts[0] === otherwise) return run([otherwise]);
  try {
    return await run(urls);
  } catch (error) {
    // A bad certificate is no reason to go on in plain text.
    if (!(error instanceof StartFailed) || !["refused", "reset", "protocol"].includes(error.silence ?? "")) throw error;
    hooks.onNote?.(`${urls[0]} does not answer; trying ${otherwise}`);
    return run([otherwise]);
  }
}
