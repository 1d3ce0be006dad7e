import type { FetchJob } from "../fetch/fetcher.js";
import { pickOptions, resolveOptions } from "../options/resolve.js";
import type { OptionInput } from "../options/table.js";

/** A crawl as the collector describes it to the workers, in JSON. */
export interface EncodedJob extends Omit<FetchJob, "options" | "headerFor"> {
  /** The collector has a header function, and sends its result with each task. */
  readonly headersInTasks?: true;
  readonly options: OptionInput;
}

export type WorkerJob = FetchJob & Pick<EncodedJob, "headersInTasks">;

const fromCrawl = (options: OptionInput): OptionInput => pickOptions(options, (spec) => spec.worker === "from-crawl");

export function encodeJob({ info, options, logins, cookies, storage, headerFor }: FetchJob): EncodedJob {
  // JSON cannot represent Infinity. It is the default of each option that allows it, so it can be left out.
  const finite = Object.entries(fromCrawl(options)).filter(([, value]) => value !== Infinity);
  return { info, options: Object.fromEntries(finite), logins, cookies, storage, headersInTasks: headerFor && true };
}

/** `local` holds the options that the worker sets for its own machine. */
export function decodeJob({ options, ...job }: EncodedJob, local: OptionInput): WorkerJob {
  return { ...job, onWorker: true, options: resolveOptions({ ...fromCrawl(options), ...local }) };
}
