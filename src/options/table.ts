import { SCOPES } from "../core/scope.js";
import { ORDERS } from "../core/walk.js";
import { VERSION } from "../version.js";
import { fields } from "./fields.js";
import { GENERATOR_NAMES } from "./folders.js";
import { hostHeaders } from "./host-headers.js";
import * as is from "./values.js";

export type CommandName =
  "crawl" | "check" | "audit" | "read" | "export" | "path" | "search" | "mcp" | "diff" | "redirects" | "worker";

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
  /** The commands that accept the flag. */
  readonly commands?: readonly CommandName[];
  readonly help: string;
  readonly parse: is.Parser<unknown>;
  /** As a user would write it. `--help` shows it. */
  readonly default?: unknown;
  /** Returns another default where that depends on the purpose or on other options, and otherwise undefined. */
  readonly defaultFor?: (purpose: Purpose, others: { order?: string; threads?: number }) => unknown;
  /**
   * The crawl file stores the option, so it must never hold a credential. A resumed crawl must keep a `fixed` option,
   * because the stored records would mean something else under another value. An `adjustable` one only says how far
   * the crawl goes. A `growing` one is a list to which a resumed crawl may add.
   */
  readonly stored?: "fixed" | "adjustable" | "growing";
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
  /**
   * A `sitetrie.json` that the command finds in a checkout may set the option. Leave this out for anything that runs
   * code, sends credentials, writes files, reads outside the checkout, requests other hosts or lifts a guard. A `path`
   * must be inside the repository, and a number must not exceed `max`. The other values limit the option to starts
   * that are a built site, Markdown, or either.
   */
  readonly local?: true | "path" | "built" | "markdown" | "on-disk" | { readonly max: number | string };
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

/** The commands that crawl a site, that make requests, that write a graph, and that write findings. */
const CRAWLS = ["crawl", "check", "audit"] as const;
const REQUESTS = [...CRAWLS, "redirects"] as const;
const FETCHES = [...REQUESTS, "read"] as const;
const GRAPHS = ["crawl", "export"] as const;
const FINDINGS = ["check", "audit", "export"] as const;

function section<const Rows extends Record<string, Omit<OptionSpec, "section">>>(section: Section, rows: Rows) {
  const entries = Object.entries(rows).map(([name, row]) => [name, { ...row, section }]);
  return Object.fromEntries(entries) as { [Name in keyof Rows]: Rows[Name] & { section: Section } };
}

/** Every option is declared here once. The flags, `--help`, config files and the library all work from this table. */
// biome-ignore format: A row is easier to compare with its neighbours when it is not spread over ten lines.
export const OPTIONS = {
  ...section("output", {
    format: { flag: "-f, --format <name>", commands: [...REQUESTS, "export", "search", "diff"], parse: is.text,
      local: true, help: "tree (default), list, jsonl, csv, dot, svg, graphml, mermaid, sitemap, html, pages, chunks, markdown, llms or llms-full" },
    output: { flag: "-o, --output <file>", commands: [...REQUESTS, "export", "diff"], parse: is.text,
      help: "write to a file, whose extension selects the format; markdown writes to a folder" },
    links: { flag: "--links", commands: GRAPHS, parse: is.boolean, formatting: true, local: true,
      help: "tree: list each page's links" },
    title: { flag: "--title <text>", commands: [...CRAWLS, "export"], parse: is.anyText, formatting: true, local: true,
      help: "the title of a picture" },
    maxNodes: { flag: "--max-nodes <n>", commands: GRAPHS, parse: is.integer(0), default: 100, formatting: true,
      local: true, help: "fold a picture or tree to this many boxes; 0 shows all" },
    focus: { flag: "--focus <url>", commands: GRAPHS, parse: is.text, formatting: true, local: true,
      help: "draw only this page or folder, and what is below it" },
    by: { flag: "--by <link|path>", commands: GRAPHS, parse: is.oneOf(["link", "path"]), formatting: true, local: true,
      help: "put each node under the page that found it, or under its folder" },
    edges: { flag: "--edges", commands: GRAPHS, parse: is.boolean, formatting: true, local: true,
      help: "csv: write one row for each link" },
    bom: { flag: "--bom", commands: [...REQUESTS, "export"], parse: is.boolean, formatting: true, local: true,
      help: "csv: start with a byte order mark, so that Excel reads it as UTF-8" },
    responseTime: { flag: "--response-time", commands: ["crawl", "audit", "export"], parse: is.boolean,
      formatting: true, help: "show the response times that --facts kept, and let an audit report slow pages" },
    color: { parse: is.boolean, formatting: true, help: "tree: use terminal colours" },
    fold: { parse: is.boolean, formatting: true, help: "tree: fold a long tree" },
  }),
  ...section("content", {
    facts: { flag: "--facts", commands: ["crawl", "check"], parse: is.boolean, default: false, stored: "fixed",
      inherited: true, worker: "from-crawl", local: true,
      help: "keep each page's description, h1, language, word count and more, and the text of its links" },
    content: { flag: "--content", commands: CRAWLS, parse: is.boolean, default: false, stored: "fixed", inherited: true,
      worker: "from-crawl",
      help: "keep each page, PDF and text file, for search and the formats pages, chunks, markdown, llms and llms-full" },
    contentSelector: { flag: "--content-selector <css>", commands: [...CRAWLS, "export", "read"], parse: is.text,
      stored: "adjustable", inherited: true, formatting: true, local: true,
      help: "the elements that hold a page's content (default: found by comparing the pages)" },
    extract: { flag: "--extract <name=css[@attr]>", commands: CRAWLS, parse: fields, default: [], repeatable: true,
      stored: "fixed", inherited: true, worker: "from-crawl",
      help: "keep the text or an attribute of the first match as a field; name[] keeps all, and ld:Type.path reads JSON-LD" },
    each: { flag: "--each <css>", commands: ["crawl"], parse: is.text, stored: "fixed", inherited: true,
      worker: "from-crawl", help: "csv, jsonl: write a row of the --extract fields for each match, and each item once" },
    keepRepeats: { flag: "--keep-repeats", commands: GRAPHS, parse: is.boolean, formatting: true,
      help: "with --each, also write the matches that repeat a row of another page" },
    chunkSize: { flag: "--chunk-size <n>", commands: GRAPHS, parse: is.integer(100), default: 2000, formatting: true,
      help: "chunks: the most characters of Markdown in one chunk" },
    changed: { flag: "--changed", commands: GRAPHS, parse: is.boolean, formatting: true,
      help: "write only the pages whose content the last refresh found new or changed, and name those that are gone" },
    pageTypes: { parse: is.listOf(is.mediaRange), worker: "from-crawl",
      help: "the media types that are handed to onPage" },
  }),
  ...section("search", {
    limit: { flag: "--limit <n>", commands: ["search"], parse: is.integer(0), default: 10,
      help: "show at most this many pages; 0 shows all" },
  }),
  ...section("findings", {
    findings: { flag: "--findings", commands: ["export", "diff"], parse: is.boolean,
      help: "export the findings of a check or an audit instead of its graph" },
    ignore: { flag: "--ignore <glob>", commands: FINDINGS, parse: is.listOf(is.glob), repeatable: true, local: true,
      help: "do not report links to URLs that match" },
    ignoreFile: { flag: "--ignore-file <file>", commands: FINDINGS, parse: is.text, local: "path",
      help: "do not request or report URLs that match a regular expression in this file, as in .lycheeignore" },
    accept: { flag: "--accept <status>", commands: FINDINGS, parse: is.statusesOrReasons, repeatable: true, local: true,
      help: "do not report this status or reason, such as 403, 500-504, 5xx or timeout" },
    baseline: { flag: "--baseline <file>", commands: FINDINGS, parse: is.text, local: "path",
      help: "report only findings that are not in this jsonl file" },
    // Each command has its own values, and checks them with `failingKinds`.
    failOn: { flag: "--fail-on <kind>", commands: [...FINDINGS, "diff"], parse: is.commaList(is.text), repeatable: true,
      local: true, help: "the problems, rules, severities or changes that count as a failure, or none" },
    skipRule: { flag: "--skip-rule <name>", commands: ["audit", "export"], parse: is.commaList(is.text),
      repeatable: true, local: true, help: "do not apply this rule of an audit" },
    rules: { flag: "--rules <file>", commands: ["audit", "export", "diff"], parse: is.listOf((rule) => rule), repeatable: true,
      help: "also apply the rules that this JavaScript module exports" },
    moved: { flag: "--moved", commands: ["check", "export"], parse: is.boolean, local: true,
      help: "warn about links that redirect permanently" },
    sourceDir: { flag: "--source <dir>", commands: FINDINGS, parse: is.text, local: "path",
      help: "trace each finding to the file in this folder that wrote the link" },
    fix: { flag: "--fix", commands: ["check"], parse: is.boolean,
      help: "rewrite each link that has exactly one right answer in its source file" },
    dryRun: { flag: "--dry-run", commands: ["check"], parse: is.boolean,
      help: "with --fix, print a diff and change no file" },
  }),
  ...section("scope", {
    baseUrl: { flag: "--base-url <url>", commands: REQUESTS, parse: is.baseUrl, local: "built",
      help: "the URL at which the folder, or the preview at the start URL, will be published" },
    host: { flag: "--host <name>", commands: CRAWLS, parse: is.oneOf(["github", "netlify", "cloudflare", "vercel"]),
      stored: "fixed", local: "on-disk",
      help: "serve a folder by the rules of github, netlify, cloudflare or vercel (default: github, with _redirects)" },
    markdown: { flag: "--markdown", commands: ["crawl", "check"], parse: is.boolean, default: false, local: "on-disk",
      help: "read the Markdown of a folder that holds a built site" },
    generator: { flag: "--generator <name|none>", commands: ["crawl", "check"], parse: is.oneOf(GENERATOR_NAMES),
      local: "markdown",
      help: "read Markdown as vitepress, docusaurus, mkdocs, mdbook, starlight, hugo or jekyll does (default: by config file)" },
    urls: { flag: "--urls <file>", commands: CRAWLS, parse: is.textOrList,
      help: 'read more start URLs from a list or a spreadsheet export ("-" for stdin)' },
    order: { flag: "--order <bfs|dfs>", commands: CRAWLS, parse: is.oneOf(ORDERS), default: "bfs", stored: "fixed",
      help: "crawl breadth-first or depth-first" },
    depth: { flag: "--depth <n>", commands: CRAWLS, parse: is.integer(0), default: 1000,
      defaultFor: ({ source }, { order }) => (source || order === "dfs" ? Infinity : undefined), stored: "adjustable",
      local: { max: 1000 }, help: "maximum clicks from a start URL; breadth-first only" },
    maxPages: { flag: "--max-pages <n>", commands: CRAWLS, parse: is.integer(1), default: Infinity,
      stored: "adjustable", local: true, help: "maximum URLs to visit, redirects included" },
    scope: { flag: "--scope <name>", commands: CRAWLS, parse: is.oneOf(SCOPES), default: "host", stored: "fixed",
      help: "host, path, domain or any" },
    include: { flag: "--include <glob>", commands: [...CRAWLS, "export"], parse: is.listOf(is.glob), default: [],
      repeatable: true, stored: "fixed", local: true, help: "visit only URLs that match" },
    exclude: { flag: "--exclude <glob>", commands: [...CRAWLS, "export"], parse: is.listOf(is.glob), default: [],
      repeatable: true, stored: "growing", local: true, help: "skip URLs that match" },
    followTraps: { flag: "--follow-traps", commands: CRAWLS, parse: is.boolean, default: false, stored: "adjustable",
      help: "follow filters, calendars and the like although they bring nothing new" },
    noDescend: { flag: "--no-descend <glob>", commands: CRAWLS, parse: is.listOf(is.glob), default: [],
      repeatable: true, stored: "fixed", local: true, help: "request URLs that match, but do not read them" },
    ignoreParam: { flag: "--ignore-param <name>", commands: REQUESTS, parse: is.listOf(is.text), default: [],
      repeatable: true, stored: "growing", worker: "from-crawl", local: "on-disk",
      help: "remove a query parameter from every URL" },
    assets: { flag: "--assets", commands: CRAWLS, parse: is.boolean, default: false, stored: "fixed",
      worker: "from-crawl", local: true, help: "also follow images, scripts, media and the URLs in CSS" },
    external: { flag: "--external", commands: CRAWLS, parse: is.boolean, default: false, stored: "adjustable",
      help: "request each external link once" },
    externalFragments: { flag: "--external-fragments", commands: ["check", "audit"], parse: is.boolean, default: false,
      stored: "fixed", worker: "from-crawl",
      help: "read external pages for the anchors that links name; implies --external" },
    cache: { flag: "--cache <file>", commands: CRAWLS, parse: is.text,
      help: "keep the good responses of external links in this file for later runs; implies --external" },
    maxAge: { flag: "--max-age <time>", commands: CRAWLS, parse: is.age, default: "7d",
      help: "how long --cache keeps a response, such as 12h or 2w" },
    sitemap: { flag: "--sitemap", commands: CRAWLS, parse: is.boolean, default: false, stored: "adjustable",
      local: true, help: "also visit the pages that sitemaps list" },
    robots: { flag: "--no-robots", commands: FETCHES, parse: is.boolean, default: true, stored: "fixed",
      worker: "from-crawl", help: "ignore robots.txt" },
  }),
  ...section("file", {
    db: { flag: "--db <file>", commands: CRAWLS, parse: is.text,
      help: "store the crawl in this SQLite file; an unfinished crawl is resumed" },
    refresh: { flag: "--refresh", commands: CRAWLS, parse: is.boolean, default: false,
      help: "crawl a stored site again, downloading only what has changed" },
    retryBroken: { flag: "--retry-broken", commands: CRAWLS, parse: is.boolean, default: false,
      help: "request the broken and blocked URLs of a stored crawl again" },
  }),
  ...section("requests", {
    concurrency: { flag: "--concurrency <n>", commands: [...REQUESTS, "worker"], parse: is.integer(1, 100_000),
      default: CONCURRENCY, worker: "from-crawl",
      defaultFor: ({ source, worker }, { threads = 0 }) =>
        worker ? WORKER_CONCURRENCY : source ? Math.max(CONCURRENCY, threads) : undefined,
      local: { max: CONCURRENCY }, help: "requests in flight per host" },
    threads: { flag: "--threads <n>", commands: [...REQUESTS, "export", "search", "worker"], parse: is.integer(1, 256),
      worker: "locally", formatting: true,
      help: "worker threads (default: chosen from the cores and the workload)" },
    rateLimit: { flag: "--rate-limit <n>", commands: REQUESTS, parse: is.rate, default: Infinity, worker: "from-crawl",
      local: true, help: "requests per second per host" },
    timeout: { flag: "--timeout <time>", commands: FETCHES, parse: is.duration, default: "30s",
      defaultFor: ({ source }) => (source ? is.MAX_TIMER_MS : undefined), worker: "from-crawl", local: { max: "2m" },
      help: "time limit for one request, including its body" },
    retries: { flag: "--retries <n>", commands: FETCHES, parse: is.integer(0, 100), default: 2,
      defaultFor: ({ source }) => (source ? 0 : undefined), worker: "from-crawl", local: { max: 5 },
      help: "retries after a temporary failure" },
    outageWait: { flag: "--outage-wait <time>", commands: REQUESTS, parse: is.durationOrZero, default: "30s",
      worker: "from-crawl", local: { max: "2m" }, help: "how long to wait for a site that has gone down" },
    deadHost: { flag: "--dead-host <name>", commands: REQUESTS, parse: is.listOf(is.hostname), default: [],
      repeatable: true, worker: "from-crawl", local: true,
      help: "do not wait for this host, and record its URLs as they fail" },
    maxBody: { flag: "--max-body <size>", commands: FETCHES, parse: is.size, default: "64MB", worker: "from-crawl",
      local: { max: "64MB" }, help: "read at most this much of a page, after decompression" },
    header: { flag: "-H, --header <'Name: value'>", commands: FETCHES, parse: is.headers, default: [],
      repeatable: true, secret: true, worker: "from-crawl", help: "send this header to in-scope hosts" },
    hostHeader: { flag: "--host-header <'HOST=Name: value'>", commands: FETCHES, parse: hostHeaders, default: [],
      repeatable: true, secret: true, worker: "from-crawl",
      help: "send this header to one host only, in scope or not" },
    cookies: { flag: "--no-cookies", commands: FETCHES, parse: is.boolean, default: true, worker: "from-crawl",
      help: "do not keep the cookies that sites set" },
    cookieFile: { flag: "--cookie-file <file>", commands: FETCHES, parse: is.text,
      help: "start with the cookies of a Netscape cookies.txt or a Playwright storage state" },
    followLogout: { flag: "--follow-logout", commands: REQUESTS, parse: is.boolean, default: false,
      worker: "from-crawl", help: "follow logout links although a cookie or login was given" },
    followActions: { flag: "--follow-actions", commands: REQUESTS, parse: is.boolean, default: false,
      worker: "from-crawl",
      help: "follow links that act on the account, such as a delete link with a login, or that lock a wiki page" },
    userAgent: { flag: "--user-agent <text>", commands: FETCHES, parse: is.headerValue,
      default: `Mozilla/5.0 (compatible; sitetrie/${VERSION})`, worker: "from-crawl", help: "the User-Agent header" },
    resolve: { flag: "--resolve <host=address>", commands: FETCHES, parse: is.addresses, default: [], repeatable: true,
      worker: "from-crawl", help: "connect to this address instead of asking DNS" },
    http1: { flag: "--http1", commands: FETCHES, parse: is.boolean, default: false, worker: "from-crawl", local: true,
      help: "use only HTTP/1.1" },
    http2: { flag: "--http2", commands: REQUESTS, parse: is.boolean, default: false, worker: "from-crawl",
      help: "stay on HTTP/2 even if a server's HTTP/2 fails" },
    insecure: { flag: "--insecure", commands: FETCHES, parse: is.boolean, default: false, worker: "from-crawl",
      help: "accept any TLS certificate" },
    allowPrivate: { flag: "--allow-private", commands: FETCHES, parse: is.boolean, default: false,
      worker: "from-crawl", help: "let a public site lead to private addresses" },
    privateRanges: { flag: "--private-ranges <cidr>", commands: REQUESTS, parse: is.listOf(is.range), repeatable: true,
      worker: "from-crawl", help: "the addresses that count as private, instead of the standard ones" },
  }),
  ...section("render", {
    render: { flag: "--render", commands: [...CRAWLS, "read"], parse: is.boolean, default: false, stored: "fixed",
      worker: "from-crawl", help: "run each page's scripts in Chrome or Chromium, and read the links they write" },
    browser: { flag: "--browser <path>", commands: [...CRAWLS, "worker", "read"], parse: is.text, worker: "locally",
      help: "the browser for --render (default: an installed one)" },
    settle: { flag: "--settle <time>", commands: [...CRAWLS, "read"], parse: is.duration, default: "10s", worker: "from-crawl",
      help: "the longest time for a rendered page to load, and to be scrolled and clicked" },
    click: { flag: "--click <css>", commands: [...CRAWLS, "read"], parse: is.listOf(is.text), default: [], repeatable: true,
      stored: "fixed", worker: "from-crawl", help: "with --render, click each match until nothing new appears" },
    sandbox: { flag: "--no-sandbox", commands: [...CRAWLS, "worker", "read"], parse: is.boolean, default: true,
      worker: "locally", help: "run the browser without its sandbox, where it cannot have one" },
  }),
  ...section("cluster", {
    cluster: { flag: "--cluster <url>", commands: [...CRAWLS, "worker"], parse: is.brokerUrl, secret: true,
      help: "the Valkey or Redis server that the workers use, as redis://HOST:6379" },
    lease: { flag: "--lease <time>", commands: CRAWLS, parse: is.lease, default: "10s",
      help: "reassign the URLs of a worker that is silent for this long" },
  }),
  ...section("general", {
    allowPartial: { flag: "--allow-partial", commands: [...CRAWLS, "export"], parse: is.boolean, formatting: true,
      help: "accept an incomplete check, a refresh that loses most pages, and a sitemap from an incomplete crawl" },
    config: { flag: "--config <file>", commands: [...REQUESTS, "export"], parse: is.text,
      help: "read options from a JSON file; flags override it" },
    localConfig: { flag: "--no-local-config", commands: [...CRAWLS, "export"], parse: is.boolean,
      help: "do not read the repository's sitetrie.json and .lycheeignore" },
    quiet: { flag: "-q, --quiet", commands: [...FETCHES, "export", "path", "search", "mcp", "diff", "worker"],
      parse: is.boolean, help: "print only errors on stderr" },
    verbose: { flag: "-v, --verbose", commands: [...CRAWLS, "export"], parse: is.boolean, local: true,
      help: "print each node on stderr once it is final" },
  }),
};

export type OptionName = keyof typeof OPTIONS;
type ValueOf<Name extends OptionName> = ReturnType<(typeof OPTIONS)[Name]["parse"]>;

/** The options that a user gave, parsed but without defaults. */
export type OptionInput = { readonly [Name in OptionName]?: ValueOf<Name> };

type StoredName = {
  [Name in OptionName]: (typeof OPTIONS)[Name] extends { stored: string } ? Name : never;
}[OptionName];

/** The options that a crawl file stores, apart from its order. Those that have their default are left out. */
export type StoredCrawlOptions = Pick<OptionInput, Exclude<StoredName, "order">>;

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
