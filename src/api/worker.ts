import { SitetrieError } from "../core/errors.js";
import { loadOptions } from "../options/parse.js";
import { resolveOptions } from "../options/resolve.js";
import { type OptionName, specOf } from "../options/table.js";
import { checkHooks, type ParsedCall } from "./prepare.js";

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

/** Takes part in every crawl that is submitted to the engine, until the signal aborts. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { signal, onNote, ...rest } = options ?? {};
  checkHooks({ signal, onNote });
  return runParsedWorker({ input: await loadOptions(rest), hooks: { signal, onNote } });
}

/** `runWorker`, for options that are already parsed. */
export async function runParsedWorker({ input, hooks: { signal, onNote } }: ParsedCall): Promise<void> {
  const { cluster: address, concurrency: _concurrency, quiet: _quiet, ...local } = input;
  if (address === undefined) {
    throw new SitetrieError(
      "BAD_OPTION",
      "A worker needs the address of the engine, as in --cluster redis://HOST:6379.",
    );
  }
  for (const name of Object.keys(local) as OptionName[]) {
    if (specOf(name).worker === "locally") continue;
    throw new SitetrieError(
      "BAD_OPTION",
      `A worker takes ${name} from each crawl. Give it where the crawl is started.`,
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
