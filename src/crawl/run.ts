import { type CrawlInfo, recordOf } from "../core/graph.js";
import { Ledger } from "../core/ledger.js";
import { kindOfFile, lockFile } from "../store/file.js";
import { Reader } from "../store/reader.js";
import { Writer } from "../store/writer.js";
import { type Request, runSession } from "./session.js";
import { compareCrawls, openWalk } from "./shape.js";
import { graphOver, type OpenGraph, openStored } from "./stored.js";

/** What a file says of its crawl, or undefined when there is none yet. */
export function storedInfo(path: string | undefined): CrawlInfo | undefined {
  if (path === undefined || kindOfFile(path) === "none") return undefined;
  return reading(path, (reader) => reader.info());
}

/** Starts a crawl, goes on with a stored one, or reads one that is finished. */
export async function runCrawl(request: Request): Promise<OpenGraph> {
  const { db: path, retryBroken } = request.given;
  if (path === undefined) return crawlInto("", new Ledger(), request);

  const stored = storedInfo(path);
  if (stored && compareCrawls(path, stored, request.info) && stored.finished && !retryBroken) {
    return announce(await openStored(path), request);
  }
  const unlock = lockFile(path);
  try {
    return await crawlInto(path, kindOfFile(path) === "none" ? new Ledger() : load(path, request.info), request);
  } finally {
    unlock();
  }
}

/** Reads the whole file before anything is written to it, so that one that is refused stays as it was. */
function load(path: string, wanted: CrawlInfo): Ledger {
  return reading(path, (reader) => {
    compareCrawls(path, reader.info(), wanted);
    reader.verify();
    return reader.ledger();
  });
}

function reading<Result>(path: string, read: (reader: Reader) => Result): Result {
  const reader = Reader.open(path);
  try {
    return read(reader);
  } finally {
    reader.close();
  }
}

async function crawlInto(path: string, ledger: Ledger, request: Request): Promise<OpenGraph> {
  const writer = new Writer(path, request.info, ledger);
  const finished = { ...request.info, finished: true };
  try {
    const walk = await openWalk(request.info, ledger);
    if (request.given.retryBroken) writer.forget(failedIn(ledger));
    await runSession(request, walk, writer);
    writer.finish(walk.tree);
    if (!path) return graphOver(writer.reader, finished, walk.tree, ledger);
    writer.close();
    const reader = Reader.open(path);
    reader.release();
    return graphOver(reader, finished, walk.tree, ledger);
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
