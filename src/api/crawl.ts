import type { Source } from "../fetch/source.js";
import { CrawlStore } from "../store/crawl-store.js";
import { stampOf } from "../store/file.js";
import type { Diff, DiffOptions } from "./diff.js";
import type { AuditOptions, CheckOptions, CrawlOptions, ReadOptions } from "./options.js";
import { badSource, parseCall, type Start } from "./prepare.js";
import { crawlSite, reportSite, siteOf } from "./run.js";
import type { Site } from "./site.js";

/**
 * Crawls a site from one or more start URLs or folders, and resolves to its link graph. Links come from HTTP, or from
 * `options.source`. A broken link is a node of the graph, not an error. Close the site when you have read it.
 */
export async function crawl(start: Start, options: CrawlOptions = {}): Promise<Site> {
  return crawlSite(start, await parseCall(options));
}

/**
 * Crawls a site or a folder with its assets, and checks every link and fragment. Read the result with
 * `site.findings()`.
 */
export async function check(start: Start, options: CheckOptions = {}): Promise<Site> {
  return reportSite("check", start, await parseCall(options as CrawlOptions));
}

/**
 * Crawls a site or a folder with its assets, sitemaps and facts, and applies the rules of an audit. `start` may also be
 * the path of a crawl file that has facts. Read the result with `site.audit()`.
 */
export async function audit(start: Start, options: AuditOptions = {}): Promise<Site> {
  return reportSite("audit", start, await parseCall(options as CrawlOptions));
}

/**
 * Walks the links that `source` provides, and resolves to the visited URLs in visiting order. By default, only URLs on
 * the hostname of a start URL are visited. Each is visited once.
 */
export async function crawlUrls(start: Start, source: Source, options: CrawlOptions = {}): Promise<string[]> {
  if (source === undefined) throw badSource();
  const site = await crawl(start, { ...options, source });
  try {
    return site.urls();
  } finally {
    site.close();
  }
}

/**
 * Resolves to the content of one page, PDF or text file as Markdown. `url` may be a path on the disk, and its fragment
 * selects a section. No link is followed, and nothing is stored.
 */
export async function read(url: string | URL, options: ReadOptions = {}): Promise<string> {
  return (await import("./read.js")).readMarkdown(String(url), await parseCall(options));
}

/** Opens a crawl file, finished or not, without using the network. A crawl may still be writing to it. */
export async function openCrawl(file: string): Promise<Site> {
  const path = String(file);
  const stamp = stampOf(path);
  return siteOf({ ...(await CrawlStore.openGraph(path)), stamp }, { db: path });
}

/** Compares two crawl files without using the network. Crawls that start on different origins are compared by path. */
export async function diffCrawls(before: string, after: string, options: DiffOptions = {}): Promise<Diff> {
  return (await import("./diff.js")).openDiff(String(before), String(after), options);
}
