import type { CrawlHooks } from "../crawl/job.js";
import type { CheckFormatName } from "../format/check/names.js";
import type { FormatName } from "../format/index.js";
import type { FormatOptions } from "../format/options.js";

type OneOrMore = string | readonly string[];
type Pairs = OneOrMore | Readonly<Record<string, string>>;

/** Each flag of the command, in camelCase. Those of a format are the defaults of `site.format()`. */
export interface CrawlOptions extends CrawlHooks, FormatOptions {
  format?: FormatName;
  /** Write the finished crawl to this file, as `site.save()` does. */
  output?: string;

  /** Where the folder will be published: a URL, or a path such as "/docs/". */
  baseUrl?: string;
  /** More start URLs: a list, or the path of a file that holds one. */
  urls?: OneOrMore;
  order?: "bfs" | "dfs";
  /** Most clicks from a start URL: 1000 over HTTP, unlimited with a source. Breadth-first only. */
  depth?: number;
  /** Most URLs to visit, redirects included. */
  maxPages?: number;
  scope?: "host" | "path" | "domain" | "any";
  include?: OneOrMore;
  exclude?: OneOrMore;
  /** Query parameters to drop from every URL. */
  ignoreParam?: OneOrMore;
  assets?: boolean;
  /** Request each outside link once. */
  external?: boolean;
  sitemap?: boolean;
  /** False is `--no-robots`, and so is `noRobots: true`. */
  robots?: boolean;
  noRobots?: boolean;

  /** Keep the crawl in this SQLite file. An unfinished one goes on. */
  db?: string;
  /** Crawl the site in `db` again, and download only the pages that have changed. */
  refresh?: boolean;
  retryBroken?: boolean;

  /** Requests in flight per host, or calls of a source at once (8). */
  concurrency?: number;
  threads?: number;
  /** Requests per second per host. */
  rateLimit?: number;
  /** Milliseconds, or text such as "30s". */
  timeout?: number | string;
  retries?: number;
  /** Bytes, or text such as "64MB". */
  maxBody?: number | string;
  /** "Name: value" lines or an object, sent to in-scope hosts only. `headers` is the same option. */
  header?: Pairs;
  headers?: Pairs;
  userAgent?: string;
  /** "HOST=ADDRESS" lines or an object. */
  resolve?: Pairs;
  insecure?: boolean;
  allowPrivate?: boolean;
  /** CIDR ranges that count as private, in place of the standard ones. */
  privateRanges?: OneOrMore;

  /** Run each page's scripts in Chrome or Chromium, and read its links from the live DOM. */
  render?: boolean;
  /** The path of the browser. Without it an installed one is looked for. */
  browser?: string;
  /** The longest wait for a rendered page to go quiet: milliseconds, or text such as "10s". */
  settle?: number | string;
  /** False is `--no-sandbox`, and so is `noSandbox: true`. */
  sandbox?: boolean;
  noSandbox?: boolean;

  /** Let workers fetch, through the Valkey or Redis server at this address, such as "redis://HOST:6379". */
  cluster?: string;
  /** How long a worker may be silent before its URLs go to others: milliseconds, or text such as "10s". */
  lease?: number | string;

  /** The path of a JSON file with more options. Those given here win. */
  config?: string;
  /** These two concern the command's stderr, and do nothing here: the library prints nothing. */
  quiet?: boolean;
  verbose?: boolean;
}

/** Which findings of a check count. */
export interface FindingOptions {
  /** Globs of link targets. That of a missing fragment is tried with and without the fragment. */
  ignore?: OneOrMore;
  /** Statuses, as numbers or as text such as "500-504" and "5xx". */
  accept?: number | string | readonly (number | string)[];
  /** The path of an earlier check's `jsonl`. Only new findings count. */
  baseline?: string;
}

export interface CheckOptions extends Omit<CrawlOptions, "format" | "source">, FindingOptions {
  format?: CheckFormatName;
  /** Write the findings to this file, as `findings.save()` does. */
  output?: string;
  /** Concerns the command's exit code, and does nothing here. */
  allowPartial?: boolean;
}
