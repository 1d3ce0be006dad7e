import { existsSync, statSync } from "node:fs";
import { type CrawlInfo, mountsOf, recordOf } from "../core/graph.js";
import { Ledger } from "../core/ledger.js";
import { draftOf, kindOfFile, lockFile, removeFile } from "../store/file.js";
import { Reader } from "../store/reader.js";
import { Writer } from "../store/writer.js";
import { noteRun } from "./history.js";
import { type Request, runSession } from "./session.js";
import { compareCrawls, openWalk } from "./shape.js";
import { graphOver, loadLedger, type OpenGraph, openStored, reading } from "./stored.js";

/** What a file says of its crawl, or undefined when there is none yet. */
export function storedInfo(path: string | undefined): CrawlInfo | undefined {
  if (path === undefined || kindOfFile(path) === "none") return undefined;
  return reading(path, (reader) => reader.info());
}

/** Starts a crawl, goes on with a stored one, or reads one that is finished. */
export async function runCrawl(request: Request): Promise<OpenGraph> {
  const { db: path, retryBroken, refresh } = request.given;
  if (path === undefined) return crawlInto("", new Ledger(), request);

  if (request.given.folders && !refresh) (await import("./folders.js")).discardIfChanged(path, request);
  const stored = refresh ? undefined : storedInfo(path);
  if (stored?.options.check && stored.finished) noteAge(path, stored, request);
  if (stored && compareCrawls(path, stored, request.info) && stored.finished && !retryBroken) {
    if (existsSync(draftOf(path)))
      request.hooks.onNote?.(`A refresh of ${path} is unfinished; --refresh goes on with it.`);
    return announce(await openStored(path), request);
  }
  const unlock = lockFile(path);
  try {
    if (refresh) return await (await import("./refresh.js")).refreshCrawl(path, request, crawlInto);
    const ledger = loadLedger(path, request.info);
    // What an interrupted refresh has read would be older than what this run reads.
    removeFile(draftOf(path));
    return await crawlInto(path, ledger, request);
  } finally {
    unlock();
  }
}

/** A check that passes on old answers must not be taken for one of the site as it is now. */
function noteAge(path: string, stored: CrawlInfo, { info, hooks }: Request): void {
  compareCrawls(path, stored, info);
  const { folders, external } = stored.options;
  if (folders && !external && stored.starts.length === mountsOf(stored).length) return;
  const written = `${statSync(path).mtime.toISOString().slice(0, 16).replace("T", " ")} UTC`;
  const answers = `The answers stored in ${path} (last written ${written}) are used again.`;
  hooks.onNote?.(`${answers} To check the site as it is now, add --refresh.`);
}

async function crawlInto(path: string, ledger: Ledger, request: Request): Promise<OpenGraph> {
  const { refresh } = request;
  const writer = new Writer(refresh?.draft ?? path, request.info, ledger);
  const finished = { ...request.info, finished: true };
  try {
    const walk = await openWalk(request.info, ledger);
    if (path) noteRun(writer, request.given);
    if (request.given.retryBroken) writer.forget(failedIn(ledger));
    await runSession(request, walk, writer);
    writer.finish(walk.tree);
    const copyTo = (file: string): void => writer.copyTo(file, walk.tree);
    if (!path) return { ...graphOver(writer.reader, finished, walk.tree, ledger), copyTo };
    const refreshed = refresh?.finish(graphOver(writer.reader, finished, walk.tree, ledger).graph);
    writer.close();
    refresh?.promote();
    const reader = Reader.open(path);
    reader.release();
    return { ...graphOver(reader, finished, walk.tree, ledger), refreshed };
  } catch (error) {
    writer.close();
    throw error;
  }
}

/** With them, the URLs that a robots.txt barred: it may have been out of order too. */
function failedIn(ledger: Ledger): number[] {
  const ids: number[] = [];
  for (let id = 1; id <= ledger.urls.size; id++) {
    const state = ledger.state(id);
    if (state === "broken" || state === "blocked" || state === "skipped") ids.push(id);
  }
  return ids;
}

function announce(open: OpenGraph, { hooks: { onNode } }: Request): OpenGraph {
  try {
    for (let node = 0; onNode && node < open.graph.size; node++) onNode(recordOf(open.graph, node));
    return open;
  } catch (error) {
    open.close();
    throw error;
  }
}
