import { SitetrieError } from "../core/errors.js";
import { loadOptions } from "../options/parse.js";
import { resolveOptions } from "../options/resolve.js";
import { type OptionName, specOf } from "../options/table.js";
import { checkHooks, type ParsedCall } from "./prepare.js";

/** The options of `runWorker()`. All other options come from each crawl. */
export interface WorkerOptions {
  /** The URL of the Valkey or Redis server, as "redis://HOST:PORT" or "rediss://…". It may include a login. */
  cluster: string;
  /**
   * The maximum number of requests in flight on this worker, over all hosts and crawls. The default is 128. Each
   * crawl's own `concurrency` still applies per host.
   */
  concurrency?: number;
  /** The number of worker threads. By default it depends on the cores and the workload. */
  threads?: number;
  /** The path of the browser for crawls that use `render`. By default an installed one is used. */
  browser?: string;
  /** Set this to false to run the browser without its sandbox. */
  sandbox?: boolean;
  /** Stops the worker. It finishes the requests in flight, releases its other URLs, and then resolves. */
  signal?: AbortSignal;
  /** Called with each note that the command would print on stderr. */
  onNote?: (note: string) => void;
}

/** Runs a cluster worker, which fetches pages for every crawl with the same `cluster` until `signal` aborts. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { signal, onNote, ...rest } = options ?? {};
  checkHooks({ signal, onNote });
  return runParsedWorker({ input: await loadOptions(rest), hooks: { signal, onNote } });
}

/** Implements `runWorker` for options that are already parsed. */
export async function runParsedWorker({ input, hooks: { signal, onNote } }: ParsedCall): Promise<void> {
  const { cluster: address, concurrency: _concurrency, quiet: _quiet, ...local } = input;
  if (address === undefined) {
    throw new SitetrieError(
      "BAD_OPTION",
      "A worker needs the address of the broker, as in --cluster redis://HOST:6379.",
    );
  }
  for (const name of Object.keys(local) as OptionName[]) {
    if (specOf(name).worker === "locally") continue;
    throw new SitetrieError(
      "BAD_OPTION",
      `A worker takes ${name} from each crawl. Set it on the command that starts the crawl.`,
    );
  }
  const { work } = await import("../cluster/worker.js");
  const slots = resolveOptions(input, { worker: true }).concurrency;
  try {
    await work({ address, slots, notify: (note) => onNote?.(note), signal, local });
  } catch (error) {
    // The worker was stopped while it was connecting.
    if (!signal?.aborted || error !== signal.reason) throw error;
  }
}
