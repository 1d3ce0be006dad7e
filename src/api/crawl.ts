import { SAVE_RECOVERY_COPY } from "../core/errors.js";
import { type Graph, mountsOf } from "../core/graph.js";
import type { Notify } from "../core/visitor.js";
import type { CrawlResult, JobHooks } from "../crawl/job.js";
import { runCrawl } from "../crawl/run.js";
import { StartFailed } from "../crawl/seeds.js";
import type { Source } from "../fetch/source.js";
import { pickCheckFormat } from "../format/check/names.js";
import { needsContent } from "../format/index.js";
import { pickOptions } from "../options/resolve.js";
import type { OptionInput } from "../options/table.js";
import { CrawlStore, storedInfo } from "../store/crawl-store.js";
import { realPath } from "../store/file.js";
import { printable } from "../util/text.js";
import type { Diff } from "./diff.js";
import type { Checker } from "./findings.js";
import type { CheckOptions, CrawlOptions } from "./options.js";
import { pickFormat } from "./output.js";
import { badSource, type ParsedCall, type PreparedCrawl, parseCall, prepareCrawl, type Start } from "./prepare.js";
import { Site } from "./site.js";

/**
 * Crawls a site from one or more start URLs or folders, and resolves to its link graph. Links come from HTTP, or from
 * `options.source`. A broken link is a node of the graph, not an error. Close the site when you have read it.
 */
export async function crawl(start: Start, options: CrawlOptions = {}): Promise<Site> {
  return crawlSite(start, await parseCall(options));
}

/**
 * Crawls a site or a folder with its assets, and checks every link and fragment. Read the result with
 * `site.findings()`.
 */
export async function check(start: Start, options: CheckOptions = {}): Promise<Site> {
  return checkSite(start, await parseCall(options as CrawlOptions));
}

/**
 * Walks the links that `source` provides, and resolves to the visited URLs in visiting order. By default, only URLs on
 * the hostname of a start URL are visited. Each is visited once.
 */
export async function crawlUrls(start: Start, source: Source, options: CrawlOptions = {}): Promise<string[]> {
  if (source === undefined) throw badSource();
  const site = await crawl(start, { ...options, source });
  try {
    return site.urls();
  } finally {
    site.close();
  }
}

/** Opens a crawl file, finished or not, without using the network. A crawl may still be writing to it. */
export async function openCrawl(file: string): Promise<Site> {
  const open = await CrawlStore.openGraph(String(file));
  const checker = open.graph.info.options.check ? (await import("./findings.js")).checkerFor({}) : undefined;
  return new Site({ ...open, path: realPath(String(file)) }, {}, checker);
}

/** Compares two crawl files without using the network. Crawls that start on different origins are compared by path. */
export async function diffCrawls(before: string, after: string): Promise<Diff> {
  return (await import("./diff.js")).openDiff(String(before), String(after));
}

/** Implements `crawl` for options that are already parsed. */
export async function crawlSite(start: Start, { input, hooks }: ParsedCall): Promise<Site> {
  const format = pickFormat(input.format, input.output);
  const implied = needsContent(format, input) ? { ...input, content: true } : input;
  const result = await runWithFallback(await prepareCrawl(start, { input: implied, hooks }, false));
  const site = siteOf(result, input);
  return withRecoveryCopy(site, hooks, async () => {
    if (hooks.onNote && site.summary().states.redirect > 0) await noteLoginWall(result.graph, hooks.onNote);
    if (input.output !== undefined) await site.save(input.output, { format, signal: hooks.signal });
  });
}

/** Implements `check` for options that are already parsed. */
export async function checkSite(start: Start, { input, hooks }: ParsedCall): Promise<Site> {
  const format = pickCheckFormat(input.format, input.output);
  const prepared = await prepareCrawl(
    start,
    { input: { assets: true, ...(input.externalFragments && { external: true }), ...input }, hooks },
    true,
  );
  const checker = (await import("./findings.js")).checkerFor(input, mountsOf(prepared.job.info));
  const site = siteOf(await runWithFallback(prepared), input, checker);
  return withRecoveryCopy(site, hooks, async () => {
    if (input.fix) await site.findings().fix({ dryRun: input.dryRun, signal: hooks.signal });
    await site.findings().ready(hooks.signal);
    if (input.output !== undefined) await site.findings().save(input.output, { format, signal: hooks.signal });
  });
}

/** A check needs no such note, because it reports a gap. */
async function noteLoginWall(graph: Graph, notify: Notify): Promise<void> {
  const loginWall = await import("../check/login-wall.js");
  const wall = loginWall.findLoginWall(graph);
  if (wall) notify(printable(loginWall.loginSentence(wall)));
}

function siteOf(result: CrawlResult, input: OptionInput, checker?: Checker): Site {
  const formatDefaults = pickOptions(input, (spec) => spec.formatting);
  return new Site({ ...result, path: input.db && realPath(input.db) }, formatDefaults, checker);
}

async function withRecoveryCopy(site: Site, hooks: JobHooks, writeOutput: () => Promise<void>): Promise<Site> {
  try {
    await writeOutput();
    return site;
  } catch (error) {
    const thrown = site[SAVE_RECOVERY_COPY](error, hooks);
    site.close();
    throw thrown;
  }
}

/** A start URL without a scheme is tried with the likelier scheme, and with the other if the connection fails. */
async function runWithFallback({ job, fallbackStart }: PreparedCrawl): Promise<CrawlResult> {
  if (fallbackStart === undefined) return runCrawl(job);
  const fallback = { ...job, info: { ...job.info, starts: [fallbackStart] } };
  if (job.options.db !== undefined && storedInfo(job.options.db)?.starts[0] === fallbackStart)
    return runCrawl(fallback);
  try {
    return await runCrawl(job);
  } catch (error) {
    // A TLS failure is left out, because a bad certificate must not downgrade the crawl to plain HTTP.
    const failure = error instanceof StartFailed ? error.connectionFailure : undefined;
    if (failure !== "refused" && failure !== "reset" && failure !== "protocol") throw error;
    job.hooks.onNote?.(`${job.info.starts[0]} does not respond; trying ${fallbackStart}`);
    return runCrawl(fallback);
  }
}
