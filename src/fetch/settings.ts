import type { ExtractSettings } from "../extract/types.js";
import { storedOptionsOf } from "../options/stored.js";
import type { Options } from "../options/table.js";
import type { FetchJob } from "./fetcher.js";

/** What a thread needs in order to make requests. It is plain data, because it crosses threads. */
export interface HttpSettings
  extends Pick<Options, "timeout" | "maxBody" | "userAgent" | "resolve" | "insecure" | "privateRanges"> {
  readonly extract: ExtractSettings;
  /** From HTTP_PROXY, HTTPS_PROXY and NO_PROXY. */
  readonly proxy: { readonly http?: string; readonly https?: string; readonly bypass?: string };
}

export function extractSettingsOf({ info, options }: FetchJob): ExtractSettings {
  const { assets, ignoreParam, cookies } = options;
  return { assets, ignoreParam, cookies, detail: storedOptionsOf(info).check === true };
}

export function httpSettingsOf(job: FetchJob): HttpSettings {
  const { timeout, maxBody, userAgent, resolve, insecure, privateRanges } = job.options;
  const variable = (name: string): string | undefined =>
    process.env[name] || process.env[name.toUpperCase()] || undefined;
  const proxy = { http: variable("http_proxy"), https: variable("https_proxy"), bypass: variable("no_proxy") };
  return { timeout, maxBody, userAgent, resolve, insecure, privateRanges, proxy, extract: extractSettingsOf(job) };
}
