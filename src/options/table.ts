import { RULE_NAMES } from "../core/audit-rules.js";
import { SCOPES } from "../core/scope.js";
import { ORDERS } from "../core/walk.js";
import { VERSION } from "../version.js";
import { fields } from "./fields.js";
import { hostHeaders } from "./host-headers.js";
import * as is from "./values.js";

export type Section =
  "output" | "content" | "findings" | "scope" | "file" | "requests" | "render" | "cluster" | "general" | "search";

/** What the options are resolved for. A few defaults depend on it. */
export interface Purpose {
  /** Links come from a caller's source instead of HTTP. */
  readonly source?: boolean;
  /** The options are those of `sitetrie worker` itself. */
  readonly worker?: boolean;
}

export interface OptionSpec {
  /** The part of `--help` that lists it. */
  readonly section: Section;
  /** As `--help` shows it. An option without a flag exists only in the library. */
  readonly flag?: string;
  readonly help: string;
  readonly parse: is.Parser<unknown>;
  /** As a user would write it. `--help` shows it. */
  readonly default?: unknown;
  /** Returns another default where that depends on the purpose or on other options, and otherwise undefined. */
  readonly defaultFor?: (purpose: Purpose, others: { order?: string; threads?: number }) => unknown;
  /**
   * The crawl file stores the option, so it must never hold a credential. A resumed crawl must keep a `fixed` option,
   * because the stored records would mean something else under another value. An `adjustable` one only says how far
   * the crawl goes.
   */
  readonly stored?: "fixed" | "adjustable";
  /**
   * The option says what is kept of each page. A run that does not give it takes it from the crawl file, so that
   * nothing is dropped by mistake, and a refresh may change it.
   */
  readonly inherited?: true;
  /**
   * Where a cluster worker gets the option from. What a worker sets `locally` is never taken from a crawl, so no crawl
   * can make a worker run a program or disable a sandbox.
   */
  readonly worker?: "from-crawl" | "locally";
  /** `site.format()` and `site.save()` take the option too. */
  readonly formatting?: true;
  /** The flag may be given more than once. */
  readonly repeatable?: true;
  /** The value may hold a password, so no message shows it. */
  readonly secret?: true;
}

/** The default number of requests in flight on one cluster worker, over all hosts. */
export const WORKER_CONCURRENCY = 128;
const CONCURRENCY = 8;

/** Every option is declared here once. The flags, `--help`, config files and the library all work from this table. */
export const OPTIONS = {
  format: {
    section: "output",
    flag: "-f, --format <name>",
    help: "tree (default), list, jsonl, csv, dot, svg, graphml, mermaid, sitemap, html, pages, markdown, llms or llms-full",
    parse: is.text,
  },
  output: {
    section: "output",
    flag: "-o, --output <file>",
    help: "write to a file, whose extension selects the format; markdown writes to a folder",
    parse: is.text,
  },
  links: {
    section: "output",
    flag: "--links",
    help: "tree: list each page's links",
    parse: is.boolean,
    formatting: true,
  },
  title: {
    section: "output",
    flag: "--title <text>",
    help: "the title of a picture",
    parse: is.anyText,
    formatting: true,
  },
  maxNodes: {
    section: "output",
    flag: "--max-nodes <n>",
    help: "fold a picture or tree to this many boxes; 0 shows all",
    parse: is.integer(0),
    default: 100,
    formatting: true,
  },
  focus: {
    section: "output",
    flag: "--focus <url>",
    help: "draw only this page or folder, and what is below it",
    parse: is.text,
    formatting: true,
  },
  by: {
    section: "output",
    flag: "--by <link|path>",
    help: "put each node under the page that found it, or under its folder",
    parse: is.oneOf(["link", "path"]),
    formatting: true,
  },
  edges: {
    section: "output",
    flag: "--edges",
    help: "csv: write one row for each link",
    parse: is.boolean,
    formatting: true,
  },
  bom: {
    section: "output",
    flag: "--bom",
    help: "csv: start with a byte order mark, so that Excel reads it as UTF-8",
    parse: is.boolean,
    formatting: true,
  },
  responseTime: {
    section: "output",
    flag: "--response-time",
    help: "jsonl, csv, graphml, html: show the response times that --facts kept",
    parse: is.boolean,
    formatting: true,
  },
  color: { section: "output", help: "tree: use terminal colours", parse: is.boolean, formatting: true },
  fold: { section: "output", help: "tree: fold a long tree", parse: is.boolean, formatting: true },

  facts: {
    section: "content",
    flag: "--facts",
    help: "keep each page's description, h1, language, word count and more, and the text of its links",
    parse: is.boolean,
    default: false,
    stored: "fixed",
    inherited: true,
    worker: "from-crawl",
  },
  content: {
    section: "content",
    flag: "--content",
    help: "keep the HTML of each page, for search and the formats pages, markdown, llms and llms-full",
    parse: is.boolean,
    default: false,
    stored: "fixed",
    inherited: true,
    worker: "from-crawl",
  },
  contentSelector: {
    section: "content",
    flag: "--content-selector <css>",
    help: "the elements that hold a page's content (default: found by comparing the pages)",
    parse: is.text,
    stored: "adjustable",
    inherited: true,
    formatting: true,
  },
  extract: {
    section: "content",
    flag: "--extract <name=css[@attr]>",
    help: "keep the text or an attribute of the first match as a field of the page",
    parse: fields,
    default: [],
    repeatable: true,
    stored: "fixed",
    inherited: true,
    worker: "from-crawl",
  },
  changed: {
    section: "content",
    flag: "--changed",
    help: "write only the pages whose content the last refresh found new or changed, and name those that are gone",
    parse: is.boolean,
    formatting: true,
  },
  limit: {
    section: "search",
    flag: "--limit <n>",
    help: "show at most this many pages; 0 shows all",
    parse: is.integer(0),
    default: 10,
  },
  pageTypes: {
    section: "content",
    help: "the media types that are handed to onPage",
    parse: is.listOf(is.mediaRange),
    worker: "from-crawl",
  },

  findings: {
    section: "findings",
    flag: "--findings",
    help: "export the findings of a check or an audit instead of its graph",
    parse: is.boolean,
  },
  ignore: {
    section: "findings",
    flag: "--ignore <glob>",
    help: "do not report links to URLs that match",
    parse: is.listOf(is.glob),
    repeatable: true,
  },
  accept: {
    section: "findings",
    flag: "--accept <status>",
    help: "do not report this status or reason, such as 403, 500-504, 5xx or timeout",
    parse: is.statusesOrReasons,
    repeatable: true,
  },
  baseline: {
    section: "findings",
    flag: "--baseline <file>",
    help: "report only findings that are not in this jsonl file",
    parse: is.text,
  },
  failOn: {
    section: "findings",
    // Each command has its own values, and checks them with `failingKinds`.
    flag: "--fail-on <kind>",
    help: "the problems, rules, severities or changes that count as a failure, or none",
    parse: is.commaList(is.text),
    repeatable: true,
  },
  skipRule: {
    section: "findings",
    flag: "--skip-rule <name>",
    help: "do not apply this rule of an audit",
    parse: is.commaList(is.oneOf(RULE_NAMES)),
    repeatable: true,
  },
  moved: {
    section: "findings",
    flag: "--moved",
    help: "warn about links that redirect permanently",
    parse: is.boolean,
  },
  sourceDir: {
    section: "findings",
    flag: "--source <dir>",
    help: "trace each finding to the file in this folder that wrote the link",
    parse: is.text,
  },
  fix: {
    section: "findings",
    flag: "--fix",
    help: "rewrite each link that has exactly one right answer in its source file",
    parse: is.boolean,
  },
  dryRun: {
    section: "findings",
    flag: "--dry-run",
    help: "with --fix, print a diff and change no file",
    parse: is.boolean,
  },
  allowPartial: {
    section: "general",
    flag: "--allow-partial",
    help: "accept a refresh that loses most pages, and write a sitemap from an incomplete crawl",
    parse: is.boolean,
    formatting: true,
  },

  baseUrl: {
    section: "scope",
    flag: "--base-url <url>",
    help: "the URL at which the folder, or the preview at the start URL, will be published",
    parse: is.baseUrl,
  },
  host: {
    section: "scope",
    flag: "--host <name>",
    help: "serve a folder by the rules of github, netlify, cloudflare or vercel",
    parse: is.oneOf(["github", "netlify", "cloudflare", "vercel"]),
    default: "github",
    stored: "fixed",
  },
  markdown: {
    section: "scope",
    flag: "--markdown",
    help: "read the Markdown of a folder that also holds HTML",
    parse: is.boolean,
    default: false,
  },
  urls: {
    section: "scope",
    flag: "--urls <file>",
    help: 'read more start URLs from a list or a spreadsheet export ("-" for stdin)',
    parse: is.textOrList,
  },
  order: {
    section: "scope",
    flag: "--order <bfs|dfs>",
    help: "crawl breadth-first or depth-first",
    parse: is.oneOf(ORDERS),
    default: "bfs",
    stored: "fixed",
  },
  depth: {
    section: "scope",
    flag: "--depth <n>",
    help: "maximum clicks from a start URL; breadth-first only",
    parse: is.integer(0),
    default: 1000,
    defaultFor: ({ source }, { order }) => (source || order === "dfs" ? Infinity : undefined),
    stored: "adjustable",
  },
  maxPages: {
    section: "scope",
    flag: "--max-pages <n>",
    help: "maximum URLs to visit, redirects included",
    parse: is.integer(1),
    default: Infinity,
    stored: "adjustable",
  },
  scope: {
    section: "scope",
    flag: "--scope <name>",
    help: "host, path, domain or any",
    parse: is.oneOf(SCOPES),
    default: "host",
    stored: "fixed",
  },
  include: {
    section: "scope",
    flag: "--include <glob>",
    help: "visit only URLs that match",
    parse: is.listOf(is.glob),
    default: [],
    repeatable: true,
    stored: "fixed",
  },
  exclude: {
    section: "scope",
    flag: "--exclude <glob>",
    help: "skip URLs that match",
    parse: is.listOf(is.glob),
    default: [],
    repeatable: true,
    stored: "fixed",
  },
  noDescend: {
    section: "scope",
    flag: "--no-descend <glob>",
    help: "request URLs that match, but do not read them",
    parse: is.listOf(is.glob),
    default: [],
    repeatable: true,
    stored: "fixed",
  },
  ignoreParam: {
    section: "scope",
    flag: "--ignore-param <name>",
    help: "remove a query parameter from every URL",
    parse: is.listOf(is.text),
    default: [],
    repeatable: true,
    stored: "fixed",
    worker: "from-crawl",
  },
  assets: {
    section: "scope",
    flag: "--assets",
    help: "also follow images, scripts, media and the URLs in CSS",
    parse: is.boolean,
    default: false,
    stored: "fixed",
    worker: "from-crawl",
  },
  external: {
    section: "scope",
    flag: "--external",
    help: "request each external link once",
    parse: is.boolean,
    default: false,
    stored: "adjustable",
  },
  externalFragments: {
    section: "scope",
    flag: "--external-fragments",
    help: "read external pages for the anchors that links name; implies --external",
    parse: is.boolean,
    default: false,
    stored: "fixed",
    worker: "from-crawl",
  },
  cache: {
    section: "scope",
    flag: "--cache <file>",
    help: "keep the good responses of external links in this file for later runs; implies --external",
    parse: is.text,
  },
  maxAge: {
    section: "scope",
    flag: "--max-age <time>",
    help: "how long --cache keeps a response, such as 12h or 2w",
    parse: is.age,
    default: "7d",
  },
  sitemap: {
    section: "scope",
    flag: "--sitemap",
    help: "also visit the pages that sitemaps list",
    parse: is.boolean,
    default: false,
    stored: "adjustable",
  },
  robots: {
    section: "scope",
    flag: "--no-robots",
    help: "ignore robots.txt",
    parse: is.boolean,
    default: true,
    stored: "fixed",
    worker: "from-crawl",
  },

  db: {
    section: "file",
    flag: "--db <file>",
    help: "store the crawl in this SQLite file; an unfinished crawl is resumed",
    parse: is.text,
  },
  refresh: {
    section: "file",
    flag: "--refresh",
    help: "crawl a stored site again, downloading only what has changed",
    parse: is.boolean,
    default: false,
  },
  retryBroken: {
    section: "file",
    flag: "--retry-broken",
    help: "request the broken and blocked URLs of a stored crawl again",
    parse: is.boolean,
    default: false,
  },

  concurrency: {
    section: "requests",
    flag: "--concurrency <n>",
    help: "requests in flight per host",
    parse: is.integer(1, 100_000),
    default: CONCURRENCY,
    defaultFor: ({ source, worker }, { threads = 0 }) =>
      worker ? WORKER_CONCURRENCY : source ? Math.max(CONCURRENCY, threads) : undefined,
    worker: "from-crawl",
  },
  threads: {
    section: "requests",
    flag: "--threads <n>",
    help: "worker threads (default: chosen from the cores and the workload)",
    parse: is.integer(1, 256),
    worker: "locally",
  },
  rateLimit: {
    section: "requests",
    flag: "--rate-limit <n>",
    help: "requests per second per host",
    parse: is.rate,
    default: Infinity,
    worker: "from-crawl",
  },
  timeout: {
    section: "requests",
    flag: "--timeout <time>",
    help: "time limit for one request, including its body",
    parse: is.duration,
    default: "30s",
    defaultFor: ({ source }) => (source ? is.MAX_TIMER_MS : undefined),
    worker: "from-crawl",
  },
  retries: {
    section: "requests",
    flag: "--retries <n>",
    help: "retries after a temporary failure",
    parse: is.integer(0, 100),
    default: 2,
    defaultFor: ({ source }) => (source ? 0 : undefined),
    worker: "from-crawl",
  },
  outageWait: {
    section: "requests",
    flag: "--outage-wait <time>",
    help: "how long to wait for a site that has gone down",
    parse: is.durationOrZero,
    default: "30s",
    worker: "from-crawl",
  },
  deadHost: {
    section: "requests",
    flag: "--dead-host <name>",
    help: "do not wait for this host, and record its URLs as they fail",
    parse: is.listOf(is.hostname),
    default: [],
    repeatable: true,
    worker: "from-crawl",
  },
  maxBody: {
    section: "requests",
    flag: "--max-body <size>",
    help: "read at most this much of a page, after decompression",
    parse: is.size,
    default: "64MB",
    worker: "from-crawl",
  },
  header: {
    section: "requests",
    flag: "-H, --header <'Name: value'>",
    help: "send this header to in-scope hosts",
    parse: is.headers,
    default: [],
    repeatable: true,
    secret: true,
    worker: "from-crawl",
  },
  hostHeader: {
    section: "requests",
    flag: "--host-header <'HOST=Name: value'>",
    help: "send this header to one host only, in scope or not",
    parse: hostHeaders,
    default: [],
    repeatable: true,
    secret: true,
    worker: "from-crawl",
  },
  cookies: {
    section: "requests",
    flag: "--no-cookies",
    help: "do not keep the cookies that sites set",
    parse: is.boolean,
    default: true,
    worker: "from-crawl",
  },
  cookieFile: {
    section: "requests",
    flag: "--cookie-file <file>",
    help: "start with the cookies of a Netscape cookies.txt or a Playwright storage state",
    parse: is.text,
  },
  followLogout: {
    section: "requests",
    flag: "--follow-logout",
    help: "follow logout links although a cookie or login was given",
    parse: is.boolean,
    default: false,
    worker: "from-crawl",
  },
  followActions: {
    section: "requests",
    flag: "--follow-actions",
    help: "follow links that act on the account, such as a delete link, although a cookie or login was given",
    parse: is.boolean,
    default: false,
    worker: "from-crawl",
  },
  userAgent: {
    section: "requests",
    flag: "--user-agent <text>",
    help: "the User-Agent header",
    parse: is.headerValue,
    default: `Mozilla/5.0 (compatible; sitetrie/${VERSION})`,
    worker: "from-crawl",
  },
  resolve: {
    section: "requests",
    flag: "--resolve <host=address>",
    help: "connect to this address instead of asking DNS",
    parse: is.addresses,
    default: [],
    repeatable: true,
    worker: "from-crawl",
  },
  http1: {
    section: "requests",
    flag: "--http1",
    help: "use only HTTP/1.1",
    parse: is.boolean,
    default: false,
    worker: "from-crawl",
  },
  http2: {
    section: "requests",
    flag: "--http2",
    help: "stay on HTTP/2 when HTTP/1.1 would save CPU",
    parse: is.boolean,
    default: false,
    worker: "from-crawl",
  },
  insecure: {
    section: "requests",
    flag: "--insecure",
    help: "accept any TLS certificate",
    parse: is.boolean,
    default: false,
    worker: "from-crawl",
  },
  allowPrivate: {
    section: "requests",
    flag: "--allow-private",
    help: "let a public site lead to private addresses",
    parse: is.boolean,
    default: false,
    worker: "from-crawl",
  },
  privateRanges: {
    section: "requests",
    flag: "--private-ranges <cidr>",
    help: "the addresses that count as private, instead of the standard ones",
    parse: is.listOf(is.range),
    repeatable: true,
    worker: "from-crawl",
  },

  render: {
    section: "render",
    flag: "--render",
    help: "run each page's scripts in Chrome or Chromium, and read the links they write",
    parse: is.boolean,
    default: false,
    stored: "fixed",
    worker: "from-crawl",
  },
  browser: {
    section: "render",
    flag: "--browser <path>",
    help: "the browser for --render (default: an installed one)",
    parse: is.text,
    worker: "locally",
  },
  settle: {
    section: "render",
    flag: "--settle <time>",
    help: "the longest wait for a rendered page to become idle",
    parse: is.duration,
    default: "10s",
    worker: "from-crawl",
  },
  sandbox: {
    section: "render",
    flag: "--no-sandbox",
    help: "run the browser without its sandbox, where it cannot have one",
    parse: is.boolean,
    default: true,
    worker: "locally",
  },

  cluster: {
    section: "cluster",
    flag: "--cluster <url>",
    help: "the Valkey or Redis server that the workers use, as redis://HOST:6379",
    parse: is.brokerUrl,
    secret: true,
  },
  lease: {
    section: "cluster",
    flag: "--lease <time>",
    help: "reassign the URLs of a worker that is silent for this long",
    parse: is.lease,
    default: "10s",
  },

  config: {
    section: "general",
    flag: "--config <file>",
    help: "read options from a JSON file; flags override it",
    parse: is.text,
  },
  quiet: { section: "general", flag: "-q, --quiet", help: "print only errors on stderr", parse: is.boolean },
  verbose: {
    section: "general",
    flag: "-v, --verbose",
    help: "print each node on stderr once it is final",
    parse: is.boolean,
  },
} as const satisfies Record<string, OptionSpec>;

export type OptionName = keyof typeof OPTIONS;
type ValueOf<Name extends OptionName> = ReturnType<(typeof OPTIONS)[Name]["parse"]>;

/** The options that a user gave, parsed but without defaults. */
export type OptionInput = { readonly [Name in OptionName]?: ValueOf<Name> };

/** Options with their defaults filled in. Times are in milliseconds, and sizes are in bytes. */
export type Options = {
  readonly [Name in OptionName]: (typeof OPTIONS)[Name] extends { default: unknown }
    ? ValueOf<Name>
    : ValueOf<Name> | undefined;
};

export const specOf = (name: OptionName): OptionSpec => OPTIONS[name];

/** The names of the options that pass `test`, in the order of the table. */
export function optionsWhere(test: (spec: OptionSpec) => unknown): OptionName[] {
  return (Object.keys(OPTIONS) as OptionName[]).filter((name) => test(OPTIONS[name]));
}

/** Returns "--max-pages" for `maxPages`. */
export function flagOf(name: OptionName): string {
  return /--[\w-]+/.exec(specOf(name).flag ?? "")?.[0] ?? name;
}
