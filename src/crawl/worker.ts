import { SitetrieError } from "../core/errors.js";
import { gatherOptions } from "../options/gather.js";
import { type OptionName, WORKERS_OWN } from "../options/table.js";
import { checkHooks } from "./request.js";

export interface WorkerOptions {
  /** The engine, as "redis://HOST:PORT" or "rediss://…", with a user and password if it wants them. */
  cluster: string;
  /** Requests in flight on this worker, over all hosts and crawls (128). A crawl's own limit is for each host. */
  concurrency?: number;
  threads?: number;
  /** For the crawls that render: the path of the browser, and false to run it without its sandbox. */
  browser?: string;
  sandbox?: boolean;
  /** Makes the worker finish the requests in flight, give back its other URLs, and resolve. */
  signal?: AbortSignal;
  /** Called with what the command would say on stderr. */
  onNote?: (note: string) => void;
}

const DEFAULT_SLOTS = 128;

/** Takes part in every crawl that is submitted to the engine, until the signal aborts. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { signal, onNote, ...rest } = options ?? {};
  checkHooks({ signal, onNote });
  const { cluster, concurrency = DEFAULT_SLOTS, quiet: _quiet, ...own } = await gatherOptions(rest);
  if (cluster === undefined) {
    throw new SitetrieError(
      "BAD_OPTION",
      "A worker needs the address of the engine, as in --cluster redis://HOST:6379.",
    );
  }
  for (const name of Object.keys(own) as OptionName[]) {
    if (WORKERS_OWN.includes(name)) continue;
    throw new SitetrieError(
      "BAD_OPTION",
      `A worker takes ${name} from each crawl. Give it where the crawl is started.`,
    );
  }
  const [{ work }, { assign }] = await Promise.all([import("../cluster/worker.js"), import("./cluster.js")]);
  const notify = (note: string): void => onNote?.(note);
  try {
    await work({ address: cluster, slots: concurrency, notify, signal, assign: (settings) => assign(settings, own) });
  } catch (error) {
    // Stopped while it was connecting.
    if (!signal?.aborted || error !== signal.reason) throw error;
  }
}
