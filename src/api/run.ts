// Runs a crawl, a check or an audit whose options are parsed, and writes its output. The command calls these too.

import { statSync } from "node:fs";
import { SAVE_RECOVERY_COPY, SitetrieError } from "../core/errors.js";
import { type Graph, mountsOf } from "../core/graph.js";
import type { Notify } from "../core/visitor.js";
import type { CrawlResult, JobHooks } from "../crawl/job.js";
import { runCrawl } from "../crawl/run.js";
import { StartFailed } from "../crawl/seeds.js";
import { hasLogin } from "../fetch/middleware/credentials.js";
import { pickCheckFormat } from "../format/check/names.js";
import { needsContent, pickFormat } from "../format/index.js";
import { pickOptions } from "../options/resolve.js";
import type { OptionInput } from "../options/table.js";
import { CrawlStore, storedInfo } from "../store/crawl-store.js";
import { realPath } from "../store/file.js";
import { messageOf } from "../util/errors.js";
import { printable } from "../util/text.js";
import { crawledFolders, inputsOf } from "./inputs.js";
import { type ParsedCall, type PreparedCrawl, prepareCrawl, type Start } from "./prepare.js";
import { type Reports, Site } from "./site.js";

/** Implements `crawl` for options that are already parsed. */
export async function crawlSite(start: Start, { input, hooks }: ParsedCall): Promise<Site> {
  const format = pickFormat(input.format, input.output);
  const implied = needsContent(format, input) ? { ...input, content: true } : input;
  const result = await runWithFallback(await prepareCrawl(start, { input: implied, hooks }, "crawl"));
  const site = await siteOf(result, input);
  return withRecoveryCopy(site, hooks, async () => {
    if (hooks.onNote && site.summary().states.redirect > 0) await noteLoginWall(result.graph, hooks.onNote);
    if (input.output !== undefined) await site.save(input.output, { format, signal: hooks.signal });
  });
}

/** Implements `check` for options that are already parsed. */
export async function checkSite(start: Start, { input, hooks }: ParsedCall): Promise<Site> {
  const format = pickCheckFormat(input.format, input.output);
  const prepared = await prepareCrawl(start, { input: { assets: true, ...input }, hooks }, "check");
  const checker = (await import("./findings.js")).checkerFor(input, mountsOf(prepared.job.info));
  const site = await siteOf(await runWithFallback(prepared), input, { checker });
  return withRecoveryCopy(site, hooks, async () => {
    if (input.fix) await site.findings().fix({ dryRun: input.dryRun, signal: hooks.signal });
    await site.findings().ready(hooks.signal);
    if (input.output !== undefined) await site.findings().save(input.output, { format, signal: hooks.signal });
  });
}

/** Implements `audit` for options that are already parsed. */
export async function auditSite(start: Start, { input, hooks }: ParsedCall): Promise<Site> {
  const format = pickCheckFormat(input.format, input.output);
  const auditor = (await import("./audit.js")).auditorFor(input);
  const file = crawlFileOf(start, input);
  const implied = { assets: true, sitemap: true, ...input, facts: true };
  const result =
    file === undefined
      ? await runWithFallback(await prepareCrawl(start, { input: implied, hooks }, "audit"))
      : await CrawlStore.openGraph(file);
  const site = await siteOf(
    result,
    { ...input, db: file ?? input.db },
    result.graph.info.options.facts ? { auditor } : {},
  );
  return withRecoveryCopy(site, hooks, async () => {
    await site.audit().ready(hooks.signal);
    if (input.output !== undefined) await site.audit().save(input.output, { format, signal: hooks.signal });
  });
}

/** Returns the start of an audit if it names a crawl file. No top-level domain has one of these extensions. */
function crawlFileOf(start: Start, { refresh }: OptionInput): string | undefined {
  const [path, second] = [start ?? []].flat().map(String);
  if (path === undefined || second !== undefined || /^https?:\/\//i.test(path)) return undefined;
  if (!/\.(db|sqlite3?)$/i.test(path) && !statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  if (!refresh) return path;
  throw new SitetrieError(
    "BAD_OPTION",
    `To refresh a crawl file, name its site: sitetrie audit URL --db ${path} --refresh`,
  );
}

/** A check needs no such note, because it reports a gap. */
async function noteLoginWall(graph: Graph, notify: Notify): Promise<void> {
  const loginWall = await import("../check/login-wall.js");
  const wall = loginWall.findLoginWall(graph);
  if (wall) notify(printable(loginWall.loginSentence(wall)));
}

/** Adds each report that the crawl has the data for, with its default options, unless `given` has it. */
export async function siteOf(result: CrawlResult, input: OptionInput, given: Reports = {}): Promise<Site> {
  const { check, facts } = result.graph.info.options;
  const checker = given.checker ?? (check ? (await import("./findings.js")).checkerFor({}) : undefined);
  const auditor = given.auditor ?? (facts ? (await import("./audit.js")).auditorFor({}) : undefined);
  const inputs = [...inputsOf(input), ...crawledFolders(mountsOf(result.graph.info), result.graph)];
  const formatDefaults = { ...pickOptions(input, (spec) => spec.formatting), inputs };
  return new Site({ ...result, path: input.db && realPath(input.db) }, formatDefaults, { checker, auditor });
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
  const exposesLogin = fallbackStart.startsWith("http:") && hasLogin(job, [...job.info.starts, fallbackStart]);
  if (!exposesLogin && job.options.db !== undefined && storedInfo(job.options.db)?.starts[0] === fallbackStart)
    return runCrawl(fallback);
  try {
    return await runCrawl(job);
  } catch (error) {
    // A TLS failure is left out, because a bad certificate must not downgrade the crawl to plain HTTP.
    const failure = error instanceof StartFailed ? error.connectionFailure : undefined;
    if (failure !== "refused" && failure !== "reset" && failure !== "protocol") throw error;
    if (exposesLogin) {
      const remedy =
        "Plain HTTP was not tried, as it would expose the credentials. To use it, begin the URL with http://";
      throw new SitetrieError("START_FAILED", `${messageOf(error)} ${remedy}`);
    }
    job.hooks.onNote?.(`${job.info.starts[0]} does not respond; trying ${fallbackStart}`);
    return runCrawl(fallback);
  }
}
