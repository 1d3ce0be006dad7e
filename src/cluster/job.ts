import type { FetchJob } from "../fetch/fetcher.js";
import { pickOptions, resolveOptions } from "../options/resolve.js";
import type { OptionInput } from "../options/table.js";

/** A crawl as the collector describes it to the workers, in JSON. */
export interface EncodedJob extends Omit<FetchJob, "options"> {
  readonly options: OptionInput;
}

const fromCrawl = (options: OptionInput): OptionInput => pickOptions(options, (spec) => spec.worker === "from-crawl");

export function encodeJob({ info, options, logins }: FetchJob): EncodedJob {
  // JSON cannot represent Infinity. It is the default of each option that allows it, so it can be left out.
  const finite = Object.entries(fromCrawl(options)).filter(([, value]) => value !== Infinity);
  return { info, options: Object.fromEntries(finite), logins };
}

/** `local` holds the options that the worker sets for its own machine. */
export function decodeJob({ info, options, logins }: EncodedJob, local: OptionInput): FetchJob {
  return { info, options: resolveOptions({ ...fromCrawl(options), ...local }), logins };
}
