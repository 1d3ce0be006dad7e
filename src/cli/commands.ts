import { type CrawlOptions, crawl, type NodeRecord, openCrawl } from "../index.js";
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

export async function crawlCommand({ args, given, status, signal }: Call): Promise<number> {
  const began = performance.now();
  const site = await crawl(args, {
    ...(given as CrawlOptions),
    signal,
    onNote: status.note,
    onProgress: status.live ? status.progress : undefined,
    onNode: given.verbose ? (node) => status.note(nodeLine(node)) : undefined,
  });
  status.clear();
  try {
    if (given.output === undefined && !(await emit(site, given, signal))) return 0;
    const summary = site.summary();
    for (const note of cutNotes(summary)) status.note(note);
    status.note(`${summaryLine(summary)} in ${((performance.now() - began) / 1000).toFixed(1)} s`);
    return 0;
  } finally {
    site.close();
  }
}

export async function exportCommand({ args, given, status, signal }: Call): Promise<number> {
  const site = await openCrawl(args[0]);
  try {
    if (!(await emit(site, given, signal))) return 0;
    if (!site.info.finished) status.note(`${args[0]} is unfinished. The command that made it goes on from there.`);
    status.note(summaryLine(site.summary()));
    return 0;
  } finally {
    site.close();
  }
}

function nodeLine({ url, state, status, reason }: NodeRecord): string {
  return [state.padEnd(8), status, reason === "http" ? undefined : reason, url].filter(Boolean).join(" ");
}
