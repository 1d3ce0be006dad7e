import { setMaxListeners } from "node:events";
import { Driver, type DriverHooks } from "../core/driver.js";
import { type CrawlInfo, type Graph, recordOf } from "../core/graph.js";
import { Ints } from "../core/packed.js";
import { GrowingGraph } from "../core/tree-graph.js";
import type { Notify, Visitor } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import { NetworkDown } from "../fetch/drop.js";
import type { Given } from "../options/table.js";
import type { Writer } from "../store/writer.js";
import { watchFloods } from "../url/flood.js";
import { fetchFromSource, fetchOverHttp, type OpenFetching } from "./fetching.js";
import { judgeLanding, StartFailed } from "./landing.js";
import type { CrawlHooks } from "./options.js";
import type { Refreshed } from "./stored.js";

/** A crawl as it was asked for, checked. */
export interface Request {
  readonly info: CrawlInfo;
  readonly given: Given;
  readonly hooks: CrawlHooks;
  readonly logins: Readonly<Record<string, string>>;
  readonly refresh?: Refresh;
}

/** What a crawl does differently when it replaces an earlier one. */
export interface Refresh {
  /** The file to write. */
  readonly draft: string;
  /** Called once the draft is open. */
  wrap(visit: Visitor): Visitor;
  /** Called with the finished graph. */
  finish(graph: Graph): Refreshed;
  /** Called once the draft is closed. */
  promote(): void;
}

const PROGRESS_MS = 100;

/** Drives a walk to its end, saving each outcome. However it ends, no socket, thread or timer is left. */
export async function runSession(request: Request, walk: Walk, writer: Writer): Promise<void> {
  const { given, hooks, logins } = request;
  const stopper = new AbortController();
  const { signal } = stopper;
  setMaxListeners(0, signal);
  const stop = (): void => stopper.abort(hooks.signal?.reason);
  const notify: Notify = (note) => hooks.onNote?.(note);
  const memory = {
    get: (key: string) => writer.reader.meta(`memory:${key}`),
    set: (key: string, value: string) => writer.remember(`memory:${key}`, value),
  };
  const context = { walk, logins, notify, memory, backlog: () => driver.progress.queued };
  const watch = hooks.onNote && !hooks.source && !given.folders ? watchFloods(notify) : undefined;
  const fetching = given.cluster ? await openCluster(given.cluster) : await openLocal();
  const asking = request.refresh?.wrap(fetching.visit) ?? fetching.visit;
  const visit = watch ? withFloodWatch(asking, watch) : asking;
  const driverHooks = hooksOf(request, walk, writer, notify, () => readListed(walk, writer, fetching, signal));
  const driver: Driver = new Driver(walk, { ...fetching, visit }, driverHooks, signal);

  async function openLocal(): Promise<OpenFetching> {
    if (hooks.source) return fetchFromSource(hooks.source, given);
    if (given.folders) return (await import("./folders.js")).fetchFromFolders(given, context);
    return fetchOverHttp(given, context);
  }

  async function openCluster(address: string): Promise<OpenFetching> {
    const { fetchFromCluster } = await import("./cluster.js");
    return fetchFromCluster(address, request, {
      ...context,
      signal: hooks.signal ?? signal,
      driver: () => driver,
      unasked(url, outcome) {
        if (driver.accept(url, outcome) && walk.verdicts.scope.holdsHostOf(url)) watch?.(url);
      },
      commit: () => writer.flush(),
      fail: (error) => stopper.abort(error),
    });
  }

  const progress = () => ({ ...driver.progress, ...(fetching.workers && { workers: fetching.workers() }) });
  function tick(): void {
    try {
      hooks.onProgress?.(progress());
    } catch (error) {
      stopper.abort(error);
    }
  }
  writer.onError = (error) => stopper.abort(error);
  hooks.signal?.addEventListener("abort", stop);
  const ticker = hooks.onProgress && setInterval(tick, PROGRESS_MS);
  try {
    hooks.signal?.throwIfAborted();
    await driver.run();
  } catch (error) {
    if (error instanceof StartFailed) writer.forget(error.ids);
    if (error instanceof NetworkDown) writer.forget(error.urls.map((url) => walk.ledger.urls.find(url)));
    throw error;
  } finally {
    clearInterval(ticker);
    hooks.signal?.removeEventListener("abort", stop);
    stopper.abort();
    await fetching.close();
  }
}

function withFloodWatch(visit: Visitor, watch: (url: string) => void): Visitor {
  return (url, signal, request) => {
    if (!request?.outside) watch(url);
    return visit(url, signal, request);
  };
}

function hooksOf(
  { info, hooks: { onNode, source } }: Request,
  walk: Walk,
  writer: Writer,
  notify: Notify,
  listed: DriverHooks["listed"],
): DriverHooks {
  const growing = new GrowingGraph(info, walk.tree, walk.ledger, () => ({}));
  /** The causes of failures, for as long as one of them may be a start URL's. */
  let messages: Map<number, string> | undefined = new Map();
  const scripted = new Set<number>();
  return {
    save(id, outcome, links) {
      if (outcome.scriptsOnly && messages && !info.options.render) scripted.add(id);
      if (outcome.message) messages?.set(id, outcome.message);
      writer.save(id, outcome, links);
    },
    settled: onNode && ((id) => onNode(recordOf(growing, id))),
    landed() {
      // A source that throws for the start makes a broken node, like any other.
      if (!source && messages) judgeLanding(walk, messages, notify);
      messages = undefined;
      const bare = walk.landings.find((id) => scripted.has(id));
      if (bare === undefined) return;
      notify(`${walk.ledger.urls.text(bare)} has scripts and no links. If its scripts write the links, add --render.`);
    },
    listed,
  };
}

/** The URLs that the sitemaps name. They are read once and kept, so that a resumed crawl has the same orphans. */
async function readListed(walk: Walk, writer: Writer, fetching: OpenFetching, signal: AbortSignal): Promise<Ints> {
  if (!fetching.list) return new Ints();
  // Which files of a folder are orphans depends on the limits, and those may change from run to run.
  const stored = fetching.listsAnew ? undefined : writer.reader.listed();
  if (stored) return stored;
  const { ledger, verdicts } = walk;
  const origins = new Set(walk.landings.map((id) => new URL(ledger.urls.text(id)).origin));
  const ids = new Ints();
  for await (const url of fetching.list([...origins], signal)) {
    if (verdicts.scope.holdsHostOf(url)) ids.push(ledger.urls.add(url));
  }
  signal.throwIfAborted();
  writer.saveListed(ids);
  return ids;
}
