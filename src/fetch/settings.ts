import { isAuxiliary } from "../core/documents.js";
import { mountsOf } from "../core/graph.js";
import { bareHostnameOf, hostnameOf } from "../core/origin.js";
import type { ExtractSettings } from "../extract/types.js";
import { storedOptionsOf } from "../options/stored.js";
import type { Options } from "../options/table.js";
import type { FetchJob } from "./fetcher.js";

type PassedOption =
  "timeout" | "outageWait" | "maxBody" | "userAgent" | "resolve" | "http1" | "http2" | "insecure" | "privateRanges";

/** What a thread needs in order to make requests. It is plain data, because it crosses threads. */
export interface HttpSettings extends Pick<Options, PassedOption> {
  readonly extract: ExtractSettings;
  /** The hostname of the start URLs with and without `www.`, if they all have the same one. */
  readonly siteHosts: readonly string[];
  /** With `siteHosts`, the one of them that the first start URL has. */
  readonly startHost?: string;
  /** From HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY. */
  readonly proxy: { readonly http?: string; readonly https?: string; readonly all?: string; readonly bypass?: string };
  /** From SSL_CERT_FILE and SSL_CERT_DIR. */
  readonly certificates: { readonly file?: string; readonly folders?: string };
}

export function extractSettingsOf({ info, options, onWorker, logins }: FetchJob): ExtractSettings {
  const { assets, ignoreParam, cookies, content, extract, pageTypes, externalFragments, facts } = options;
  const detail = facts || storedOptionsOf(info).check === true;
  // The wording of every link would add half to the time of a large folder's check, so the report reads it from
  // the files that have findings. That only works while the files are unchanged and no script has added links.
  // The explorer and `--source` need that of every page.
  const { db, render, fix, sourceDir, format } = options;
  const wording =
    mountsOf(info).length === 0 || Boolean(db || render || fix || facts || sourceDir || format === "html");
  const passed = { assets, ignoreParam, cookies, content, extract, pageTypes, externalFragments, facts, render };
  const documents = content && { auxiliary: info.starts.some(isAuxiliary), maxBody: options.maxBody };
  // Facts and content have hashes of their own, and the HTML of a rendered page does not show its text.
  const hashesText = (db !== undefined || onWorker) && !facts && !content && !render;
  const { loggedIn } = storedOptionsOf(info);
  const usesBasicAuth = Object.keys(logins).length > 0 || /^basic /i.test(options.header.authorization ?? "");
  return { ...passed, ...documents, each: options.each, detail, wording, hashesText, loggedIn, usesBasicAuth };
}

const variable = (name: string): string | undefined =>
  process.env[name] || process.env[name.toUpperCase()] || undefined;
const isSocks = (proxy = ""): boolean => /^socks\w*:\/\//i.test(proxy);

/** Desktops set ALL_PROXY for other programs, so a SOCKS proxy there does not stop a crawl. */
export const ignoresSocksProxy = (): boolean => isSocks(variable("all_proxy")) && !variable("https_proxy");

export function httpSettingsOf(job: FetchJob): HttpSettings {
  const { timeout, outageWait, maxBody, userAgent, resolve, http1, http2, insecure, privateRanges } = job.options;
  const siteHosts = siteHostsOf(job.info.starts);
  return {
    ...{ timeout, outageWait, maxBody, userAgent, resolve, http1, http2, insecure, privateRanges },
    extract: extractSettingsOf(job),
    siteHosts,
    startHost: siteHosts.length > 0 ? hostnameOf(job.info.starts[0]) : undefined,
    proxy: {
      http: variable("http_proxy"),
      https: variable("https_proxy"),
      all: isSocks(variable("all_proxy")) ? undefined : variable("all_proxy"),
      bypass: variable("no_proxy"),
    },
    certificates: { file: process.env.SSL_CERT_FILE, folders: process.env.SSL_CERT_DIR },
  };
}

function siteHostsOf(starts: readonly string[]): string[] {
  const site = bareHostnameOf(starts[0]);
  return starts.every((url) => bareHostnameOf(url) === site) ? [site, `www.${site}`] : [];
}
