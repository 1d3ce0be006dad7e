import { RESCUE } from "../core/errors.js";
import { type CrawlOptions, crawl, type NodeRecord, openCrawl, type Site } from "../index.js";
import type { Given } from "../options/table.js";
import { cutNotes, emit, summaryLine } from "./results.js";
import type { Status } from "./terminal.js";

/** One run of a subcommand, with its options checked. */
export interface Call {
  readonly args: string[];
  readonly given: Given;
  readonly status: Status;
  readonly signal: AbortSignal;
}

export function hooksOf({
  given,
  status,
  signal,
}: Call): Pick<CrawlOptions, "signal" | "onNote" | "onProgress" | "onNode"> {
  return {
    signal,
    onNote: status.note,
    onProgress: status.live ? status.progress : undefined,
    onNode: given.verbose ? (node) => status.note(nodeLine(node)) : undefined,
  };
}

export async function crawlCommand(call: Call): Promise<number> {
  const { args, given, status, signal } = call;
  const began = performance.now();
  const site = await crawl(args, { ...(given as CrawlOptions), ...hooksOf(call) });
  status.clear();
  try {
    if (given.output === undefined && !(await emit(site, given, signal))) return 0;
    const summary = site.summary();
    for (const note of cutNotes(summary)) status.note(note);
    status.note(`${summaryLine(summary)} in ${((performance.now() - began) / 1000).toFixed(1)} s`);
    return 0;
  } catch (error) {
    throw await site[RESCUE](error);
  } finally {
    site.close();
  }
}

export async function exportCommand(call: Call): Promise<number> {
  const { args, given, status, signal } = call;
  const site = await openCrawl(args[0]);
  try {
    if (wantsFindings(given, site)) return await (await import("./findings.js")).exportFindings(site, call);
    if (!(await emit(site, given, signal))) return 0;
    if (!site.info.finished) status.note(`${args[0]} is unfinished. The command that made it goes on from there.`);
    status.note(summaryLine(site.summary()));
    return 0;
  } finally {
    site.close();
  }
}

/** `jsonl` and the endings of most files could be either, and are the graph's unless --findings says otherwise. */
function wantsFindings({ findings, format, output = "" }: Given, site: Site): boolean {
  if (findings) return true;
  if (format === "html" || (format === undefined && /\.html?$/i.test(output))) return site.info.options.check === true;
  return format === undefined
    ? /\.(sarif|sarif\.json|junit)$/i.test(output)
    : /^(text|junit|sarif|github)$/.test(format);
}

function nodeLine({ url, state, status, reason }: NodeRecord): string {
  return [state.padEnd(8), status, reason === "http" ? undefined : reason, url].filter(Boolean).join(" ");
}
