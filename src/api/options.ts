import type { AnyRuleName } from "../audit/rules.js";
import type { AuditRule } from "../audit/user-rules.js";
import type { CrawlHooks } from "../crawl/job.js";
import type { Problem, Severity } from "../findings/types.js";
import type { CheckFormatName } from "../format/check/names.js";
import type { FormatName } from "../format/index.js";
import type { FormatOptions } from "../format/options.js";

type OneOrMore = string | readonly string[];
type Pairs = OneOrMore | Readonly<Record<string, string>> | Iterable<readonly [string, string]>;
type HeaderOption = Pairs | ((url: string) => Pairs | undefined | PromiseLike<Pairs | undefined>);

/**
 * The options of `crawl()`, which are the command's flags in camelCase. The format options among them become the
 * defaults of `site.format()` and `site.save()`.
 */
export interface CrawlOptions extends CrawlHooks, FormatOptions {
  /** The format of `output`. By default, the file's extension selects it. */
  format?: FormatName;
  /** Write the finished crawl to this file, as `site.save()` does. */
  output?: string;

  /** Keep the HTML of each page, for `site.search()` and the formats that write content. Those formats imply it. */
  content?: boolean;
  /**
   * Fields to keep of each HTML page, as "name=selector" strings or as an object. A field is the text of the first
   * match, or its attribute if the selector ends with "@attribute". A name that ends in "[]" takes all matches, and
   * "ld:Type.path" reads JSON-LD.
   */
  extract?: Pairs;
  /** A CSS selector. Each match gives a row of the fields, for `site.rows()`, `page.rows`, `csv` and `jsonl`. */
  each?: string;
  /** The media types that `pages()` and `onPage` deliver, such as "application/pdf" or "image/*". The default is HTML. */
  pageTypes?: OneOrMore;

  /**
   * The URL at which a crawled folder will be published, or a path such as "/docs/". With a start URL, it is the address
   * of the production site, and links to it lead to the preview at the start URL instead.
   */
  baseUrl?: string;
  /** The static host whose rules and config files apply to a crawled folder. The default is GitHub's, with `_redirects`. */
  host?: "github" | "netlify" | "cloudflare" | "vercel";
  /** Keep the facts of each page that an audit needs, and the element, `rel` and text of each link. */
  facts?: boolean;
  /** Read the Markdown of a folder that also holds HTML. */
  markdown?: boolean;
  /** The generator whose rules apply to Markdown, or "none" for GitHub's. By default, each is found by its config file. */
  generator?: "vitepress" | "docusaurus" | "mkdocs" | "mdbook" | "starlight" | "hugo" | "jekyll" | "none";
  /** Additional start URLs, as an array or as the path of a file that lists them. */
  urls?: OneOrMore;
  /** Crawl breadth-first (the default) or depth-first. */
  order?: "bfs" | "dfs";
  /**
   * The maximum number of clicks from a start URL. The default is 1000, or unlimited with a `source`. It cannot be used
   * with `order: "dfs"`.
   */
  depth?: number;
  /** The maximum number of URLs to visit, including redirects. By default there is no limit. */
  maxPages?: number;
  /**
   * Which URLs are visited: those on a start URL's hostname ("host", the default), those under its folder ("path"),
   * those on its subdomains too ("domain"), or all ("any").
   */
  scope?: "host" | "path" | "domain" | "any";
  /**
   * Visit only the URLs that match one of these globs. A glob that starts with "/" is matched against the path and
   * query, and any other against the whole URL. It does not apply to start URLs.
   */
  include?: OneOrMore;
  /** Skip the URLs that match one of these globs, which are written as for `include`. */
  exclude?: OneOrMore;
  /** Follow filters, calendars and the like although their pages bring nothing new. The crawl may then never end. */
  followTraps?: boolean;
  /** Request the URLs that match one of these globs, but do not read them. It does not apply to start URLs. */
  noDescend?: OneOrMore;
  /** The names of query parameters to remove from every URL. */
  ignoreParam?: OneOrMore;
  /** Also follow images, scripts, media and the URLs in CSS. `check()` does so by default. */
  assets?: boolean;
  /** Request each external link once. The links of external pages are not followed. */
  external?: boolean;
  /** The path of a file that keeps the good responses of external links for later runs. It implies `external`. */
  cache?: string;
  /** How long `cache` keeps a response, in milliseconds or as text such as "12h" or "2w". The default is "7d". */
  maxAge?: number | string;
  /** Also visit the pages that sitemaps list. */
  sitemap?: boolean;
  /** Set this to false to ignore robots.txt. */
  robots?: boolean;

  /** Store the crawl in this SQLite file. If it exists, the crawl is resumed and stored pages are not fetched again. */
  db?: string;
  /** Crawl the site in `db` again, and download only the pages that have changed. */
  refresh?: boolean;
  /** Request the broken and blocked URLs in `db` again. */
  retryBroken?: boolean;

  /** The maximum number of requests in flight per host, or of concurrent calls to a `source`. The default is 8. */
  concurrency?: number;
  /** The number of worker threads. By default it depends on the cores and the workload. */
  threads?: number;
  /** The maximum number of requests per second per host. By default there is no limit. */
  rateLimit?: number;
  /** The time limit for one request, including its body, in milliseconds or as text. The default is "30s", or none with a `source`. */
  timeout?: number | string;
  /** How many times a request is retried after a temporary failure. The default is 2, or 0 with a `source`. */
  retries?: number;
  /** How long to wait for a site that has gone down, in milliseconds or as text. The default is "30s". */
  outageWait?: number | string;
  /** Hostnames that are gone for good. The crawl does not wait for them, and records their URLs as they fail. */
  deadHost?: OneOrMore;
  /** The size at which a decompressed body is truncated, in bytes or as text. The default is "64MB". */
  maxBody?: number | string;
  /**
   * Request headers, as "Name: value" strings, an object or a `Headers`. They are only sent to in-scope hosts. A function
   * is asked before each request, so it can renew a token.
   */
  header?: HeaderOption;
  /**
   * Headers that are each sent to one host only, in scope or not, as "HOST=Name: value" strings or as an object with the
   * headers of each host. A host may have a port, and "http://" before it allows plain HTTP.
   */
  hostHeader?: OneOrMore | Readonly<Record<string, Pairs>>;
  /** Set this to false to ignore the cookies that sites set. A `Cookie` in `header` is still sent. */
  cookies?: boolean;
  /** The path of a Netscape cookies.txt or a Playwright storage state, whose cookies and `localStorage` the crawl starts with. */
  cookieFile?: string;
  /** Follow logout links, which are skipped when a cookie or login was given. */
  followLogout?: boolean;
  /** Follow links that act on the account, such as a delete link, which are skipped when a cookie or login was given. */
  followActions?: boolean;
  /** The `User-Agent` header. It does not change which robots.txt rules apply. */
  userAgent?: string;
  /** IP addresses to use instead of DNS, as "HOST=ADDRESS" strings or as an object. */
  resolve?: Pairs;
  /** Use only HTTP/1.1. */
  http1?: boolean;
  /** Stay on HTTP/2 even if a server's HTTP/2 fails. By default, such a server gets HTTP/1.1. */
  http2?: boolean;
  /** Accept any TLS certificate. */
  insecure?: boolean;
  /** Follow links from a public site to private addresses, which are skipped by default. */
  allowPrivate?: boolean;
  /** The CIDR ranges that count as private, instead of the standard ones. */
  privateRanges?: OneOrMore;

  /** Run each page's scripts in Chrome or Chromium, and read its links from the live DOM. */
  render?: boolean;
  /** The path of the browser for `render`. By default an installed one is used. */
  browser?: string;
  /** The longest time for a rendered page to load and grow, in milliseconds or as text. The default is "10s". */
  settle?: number | string;
  /** With `render`, click the matches of these CSS selectors until nothing new appears. */
  click?: OneOrMore;
  /** Set this to false to run the browser without its sandbox. */
  sandbox?: boolean;

  /** Have cluster workers fetch the pages, through the Valkey or Redis server at this URL ("redis://HOST:6379"). */
  cluster?: string;
  /**
   * How long a worker may be silent before its URLs are reassigned, in milliseconds or as text. The default is "10s".
   */
  lease?: number | string;

  /** The path of a JSON file with more options. The options in this object override it. */
  config?: string;
  /** This only affects the command. The library reads no file that `config` or `ignoreFile` does not name. */
  localConfig?: boolean;
  /** This only affects the command. The library prints nothing. */
  quiet?: boolean;
  /** This only affects the command. Use `onNode` instead. */
  verbose?: boolean;
}

/** The options that decide which findings of a check are reported. */
export interface FindingOptions {
  /**
   * Do not report links to URLs that match one of these globs. For a missing fragment, the URL is matched both with and
   * without the fragment.
   */
  ignore?: OneOrMore;
  /** The path of a file in the format of `.lycheeignore`. URLs that match a line of it are not requested or reported. */
  ignoreFile?: string;
  /** Do not report these HTTP statuses, given as numbers or as text such as "500-504" and "5xx", or these reasons, such as "timeout". */
  accept?: number | string | readonly (number | string)[];
  /** The path of an earlier check's `jsonl` output. Only the findings that are not in it are reported. */
  baseline?: string;
  /** Warn about links that redirect permanently. */
  moved?: boolean;
  /** The problems that fail the check. The default is `broken` and `fragment`. */
  failOn?: Problem | "none" | readonly Problem[];
  /** The folder of the site's source files. A finding then has the `source` of its link, if that is certain. */
  source?: string;
}

/** The options of `check()`. */
export interface CheckOptions extends Omit<CrawlOptions, "format" | "source">, FindingOptions {
  /** The format of `output`. By default, the file's extension selects it. */
  format?: CheckFormatName;
  /** Write the findings to this file, as `findings.save()` does. */
  output?: string;
  /** Read external pages for the anchors that links name. It implies `external`. */
  externalFragments?: boolean;
  /** Rewrite each link that has exactly one right answer in its source file. */
  fix?: boolean;
  /** With `fix`, change no file. */
  dryRun?: boolean;
}

/** The options that select the findings of an audit, and those that fail it. */
export interface AuditFilterOptions
  extends Pick<FindingOptions, "ignore" | "ignoreFile" | "accept" | "baseline" | "source"> {
  /** The rules that are not applied. */
  skipRule?: AnyRuleName | readonly AnyRuleName[];
  /** Rules of your own, or the paths of modules that export them. */
  rules?: AuditRule | string | readonly (AuditRule | string)[];
  /** Apply the rule `slow-page`, and show response times. */
  responseTime?: boolean;
  /** The rules that fail the audit. A severity stands for its rules and all that are more severe. The default is "error". */
  failOn?: AnyRuleName | Severity | "none" | readonly (AnyRuleName | Severity)[];
}

/** The options of `audit()`. */
export interface AuditOptions
  extends Omit<CrawlOptions, "format" | "source" | "facts">,
    Pick<CheckOptions, "format" | "source" | "externalFragments">,
    AuditFilterOptions {}

/** The options of `read()`. */
// biome-ignore format: the names fit three lines
export type ReadOptions = Pick<CrawlOptions,
  | "contentSelector" | "robots" | "timeout" | "retries" | "maxBody" | "header" | "hostHeader" | "cookies" | "cookieFile"
  | "userAgent" | "resolve" | "http1" | "insecure" | "allowPrivate" | "render" | "browser" | "settle" | "sandbox"
  | "click" | "signal" | "onNote">;
