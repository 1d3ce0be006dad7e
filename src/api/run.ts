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
import { assertAddressed } from "../format/sitemap.js";
import { gapSentence } from "../model/gap-messages.js";
import { modelOf } from "../model/index.js";
import { fieldNotes } from "../model/rows.js";
import { pickOptions } from "../options/resolve.js";
import type { OptionInput } from "../options/table.js";
import { CrawlStore, storedInfo } from "../store/crawl-store.js";
import { realPath } from "../store/file.js";
import { markDelivered } from "../store/writer.js";
import { mountOf } from "../url/mounts.js";
import { messageOf } from "../util/errors.js";
import { printable } from "../util/text.js";
import { crawledFolders, inputsOf } from "./inputs.js";
import { type ParsedCall, type PreparedCrawl, prepareCrawl, type Start } from "./prepare.js";
import { type Reports, Site } from "./site.js";

/** Writes a site that has no `output`, as the command does to stdout. It resolves to false if its reader left early. */
export type Printer = (site: Site) => Promise<boolean>;

/** Implements `crawl` for options that are already parsed. */
export async function crawlSite(start: Start, { input, hooks }: ParsedCall, print?: Printer): Promise<Site> {
  const { output, db } = input;
  const format = pickFormat(input.format, output);
  const implied = needsContent(format, input) ? { ...input, content: true } : input;
  const deliversChanges = input.changed && db !== undefined && (output !== undefined || print !== undefined);
  const prepared = await prepareCrawl(start, { input: implied, hooks: { ...hooks, deliversChanges } }, "crawl");
  if (format === "sitemap") assertAddressed(prepared.job.info);
  const result = await runWithFallback(prepared);
  const site = await siteOf(result, input);
  return withRecoveryCopy(site, hooks, async () => {
    if (hooks.onNote && format !== "sitemap") noteUnread(site, result.graph, hooks.onNote);
    if (hooks.onNote && result.graph.info.options.extract)
      for (const note of fieldNotes(result.graph, input.keepRepeats)) hooks.onNote(note);
    if (output !== undefined) await site.save(output, { format, signal: hooks.signal });
    const isWritten = output !== undefined || (await print?.(site));
    if (deliversChanges && isWritten) markDelivered(db);
  });
}

/** Implements `check` and `audit` for options that are already parsed. */
export async function reportSite(
  command: "check" | "audit",
  start: Start,
  { input, hooks }: ParsedCall,
): Promise<Site> {
  const format = pickCheckFormat(input.format, input.output);
  const { reporterFor } = await import("./findings.js");
  const file = command === "audit" ? crawlFileOf(start, input) : undefined;
  const implied =
    command === "audit" ? { assets: true, sitemap: true, ...input, facts: true } : { assets: true, ...input, format };
  const prepared = file === undefined ? await prepareCrawl(start, { input: implied, hooks }, command) : undefined;
  const info = prepared?.job.info ?? storedInfo(file as string);
  const reporter = reporterFor(command, input, info && mountsOf(info));
  const result = prepared
    ? await runWithFallback(await withoutIgnoredRequests(prepared))
    : await CrawlStore.openGraph(file as string);
  const site = await siteOf(result, { ...input, db: file ?? input.db }, { [command]: reporter });
  return withRecoveryCopy(site, hooks, async () => {
    const findings = command === "audit" ? site.audit() : site.findings();
    if (input.fix) await site.findings().fix({ dryRun: input.dryRun, signal: hooks.signal });
    await findings.ready(hooks.signal);
    if (input.output !== undefined) await findings.save(input.output, { format, signal: hooks.signal });
  });
}

/** An ignored URL is not requested. A file of a folder is still read, because only the links to it are ignored. */
async function withoutIgnoredRequests(prepared: PreparedCrawl): Promise<PreparedCrawl> {
  const { info, options, hooks } = prepared.job;
  if (options.ignoreFile === undefined) return prepared;
  const isIgnored = (await import("../options/files/ignore.js")).readIgnoreFile(options.ignoreFile)(info);
  const follow = (url: string): boolean =>
    (mountOf(mountsOf(info), url) !== undefined || !isIgnored(url)) && (hooks.follow?.(url) ?? true);
  return { ...prepared, job: { ...prepared.job, hooks: { ...hooks, follow } } };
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

/** A check needs no such notes, because it reports gaps. Limits and robots.txt have notes of their own. */
function noteUnread(site: Site, graph: Graph, notify: Notify): void {
  const { redirect, blocked } = site.summary().states;
  if (redirect + blocked === 0 && !graph.info.options.loggedIn && !graph.info.options.render) return;
  for (const gap of modelOf(graph).coverage.gaps("audit")) {
    const isNew =
      /^(?:login|maintenance|blocked)$/.test(gap.reason) ||
      (/^(scripts|growing)$/.test(gap.reason) && graph.info.options.render);
    if (isNew) notify(printable(`Incomplete: ${gapSentence(gap)}`));
  }
}

/** Adds each report that the crawl has the data for, with its default options, unless `given` has it. */
export async function siteOf(
  result: CrawlResult & { stamp?: string },
  input: OptionInput,
  given: Reports = {},
): Promise<Site> {
  const { check, facts } = result.graph.info.options;
  const { reporterFor } = check || facts ? await import("./findings.js") : {};
  const reports = {
    check: check ? (given.check ?? reporterFor?.("check", {})) : undefined,
    audit: facts ? (given.audit ?? reporterFor?.("audit", {})) : undefined,
  };
  const inputs = [...inputsOf(input), ...crawledFolders(mountsOf(result.graph.info), result.graph)];
  const formatDefaults = { ...pickOptions(input, (spec) => spec.formatting), inputs };
  return new Site({ ...result, path: input.db && realPath(input.db) }, formatDefaults, reports);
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
export async function runWithFallback({ job, fallbackStart }: PreparedCrawl): Promise<CrawlResult> {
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
    const mayFallBack = failure === "refused" || failure === "reset" || failure === "protocol";
    if (exposesLogin && (mayFallBack || messageOf(error).includes("does not support TLS"))) {
      const remedy =
        "Plain HTTP was not tried, as it would expose the credentials. To use it, begin the URL with http://";
      throw new SitetrieError("START_FAILED", `${messageOf(error)} ${remedy}`);
    }
    if (!mayFallBack) throw error;
    job.hooks.onNote?.(`${job.info.starts[0]} does not respond; trying ${fallbackStart}`);
    return runCrawl(fallback);
  }
}
