import { CHANGE_KINDS } from "../core/changes.js";
import type { Mount } from "../core/graph.js";
import { SCOPES } from "../core/scope.js";
import { ORDERS } from "../core/walk.js";
import * as is from "./values.js";

const GROUPS = [
  "Output",
  "Findings",
  "What to crawl",
  "The crawl file",
  "Requests",
  "JavaScript",
  "Many machines",
  "General",
  "Comparing",
] as const;

export interface Spec<Value> {
  readonly group: (typeof GROUPS)[number];
  /** As `--help` shows it. */
  readonly flag: string;
  readonly help: string;
  readonly read: is.Read<Value>;
  /** The flag may be given more than once. */
  readonly repeats?: true;
  /** The value may hold a password, so no message shows it. */
  readonly secret?: true;
}

function group(name: Spec<unknown>["group"]) {
  return <Value>(flag: string, help: string, read: is.Read<Value>, more?: Partial<Spec<Value>>): Spec<Value> => ({
    group: name,
    flag,
    help,
    read,
    ...more,
  });
}

const [output, findings, what, file, requests, scripts, many, general, comparing] = GROUPS.map(group);
const repeats = { repeats: true } as const;

/** Every option, once: the flags, `--help`, the keys of a config file and the library's options all come from here. */
export const OPTIONS = {
  format: output(
    "-f, --format <name>",
    "tree (default), list, jsonl, csv, dot, svg, graphml, mermaid, sitemap or html",
    is.text,
  ),
  output: output("-o, --output <file>", "write to a file; its extension picks the format", is.text),
  links: output("--links", "tree: name each page's targets", is.yesNo),
  title: output("--title <text>", "the name of a picture", is.text),
  maxNodes: output(
    "--max-nodes <n>",
    "fold a picture or tree to this many boxes; 0 for all (default: 100)",
    is.whole(0),
  ),
  focus: output("--focus <url>", "draw one page or folder, and what lies under it", is.text),
  by: output(
    "--by <link|path>",
    "hang each node under the page that found it, or under its folder",
    is.oneOf(["link", "path"] as const),
  ),
  edges: output("--edges", "csv: one row for each link", is.yesNo),

  findings: findings("--findings", "write the findings of a check, where the format could be the graph's", is.yesNo),
  ignore: findings("--ignore <glob>", "do not report links to URLs that match", is.listOf(is.glob), repeats),
  accept: findings("--accept <status>", "do not report this status, as in 403, 500-504 or 5xx", is.statuses, repeats),
  baseline: findings("--baseline <file>", "report only what this jsonl of an earlier check lacks", is.text),
  allowPartial: findings("--allow-partial", "exit 0 when a check that was cut short finds nothing", is.yesNo),

  baseUrl: what("--base-url <url>", "where the folder will be published", is.baseUrl),
  urls: what("--urls <file>", 'more start URLs, from a list or a spreadsheet export ("-" for stdin)', (value) =>
    Array.isArray(value) ? value.map(is.text) : is.text(value),
  ),
  order: what("--order <bfs|dfs>", "breadth-first (default) or depth-first", is.oneOf(ORDERS)),
  depth: what("--depth <n>", "most clicks from a start URL (default: 1000; breadth-first only)", is.whole(0)),
  maxPages: what("--max-pages <n>", "most URLs to visit, redirects included", is.whole(1)),
  scope: what("--scope <name>", "host (default), path, domain or any", is.oneOf(SCOPES)),
  include: what("--include <glob>", "visit only URLs that match", is.listOf(is.glob), repeats),
  exclude: what("--exclude <glob>", "skip URLs that match", is.listOf(is.glob), repeats),
  ignoreParam: what("--ignore-param <name>", "drop a query parameter from every URL", is.listOf(is.text), repeats),
  assets: what("--assets", "also follow images, scripts, media and the URLs in CSS", is.yesNo),
  external: what("--external", "request each outside link once", is.yesNo),
  sitemap: what("--sitemap", "also visit the pages that sitemaps list", is.yesNo),
  robots: what("--no-robots", "do not obey robots.txt", is.yesNo),

  db: file("--db <file>", "keep the crawl in this SQLite file; an unfinished one goes on", is.text),
  refresh: file("--refresh", "crawl a stored site again, downloading only what has changed", is.yesNo),
  retryBroken: file("--retry-broken", "ask the broken and blocked URLs of a stored crawl again", is.yesNo),

  concurrency: requests("--concurrency <n>", "requests in flight per host (default: 8)", is.whole(1, 100_000)),
  threads: requests("--threads <n>", "worker threads (default: by cores and workload)", is.whole(1, 256)),
  rateLimit: requests("--rate-limit <n>", "requests per second per host", is.rate),
  timeout: requests("--timeout <time>", "for one request, body included (default: 30s)", is.duration),
  retries: requests("--retries <n>", "further tries after a failure that may pass (default: 2)", is.whole(0, 100)),
  maxBody: requests("--max-body <size>", "read this much of a page, after decompression (default: 64MB)", is.size),
  header: requests("-H, --header <'Name: value'>", "send to in-scope hosts", is.headers, { ...repeats, secret: true }),
  userAgent: requests("--user-agent <text>", "the User-Agent header", is.headerValue),
  resolve: requests("--resolve <host=address>", "connect to this address in place of DNS", is.addresses, repeats),
  insecure: requests("--insecure", "accept any TLS certificate", is.yesNo),
  allowPrivate: requests("--allow-private", "let a public site lead to private addresses", is.yesNo),
  privateRanges: requests(
    "--private-ranges <cidr>",
    "the addresses that count as private, in place of the standard ones",
    is.listOf(is.range),
    repeats,
  ),

  render: scripts("--render", "run each page's scripts in Chrome or Chromium, and read the links they write", is.yesNo),
  browser: scripts("--browser <path>", "the browser for --render (default: an installed one)", is.text),
  settle: scripts("--settle <time>", "the longest wait for a rendered page to go quiet (default: 10s)", is.duration),
  sandbox: scripts("--no-sandbox", "run the browser without its sandbox, where it cannot have one", is.yesNo),

  cluster: many("--cluster <url>", "the Valkey or Redis server of the workers, as redis://HOST:6379", is.engine, {
    secret: true,
  }),
  lease: many("--lease <time>", "give a silent worker's URLs to others after this long (default: 10s)", is.lease),

  config: general("--config <file>", "read options from a JSON file; flags win", is.text),
  quiet: general("-q, --quiet", "print nothing on stderr but errors", is.yesNo),
  verbose: general("-v, --verbose", "print each node on stderr as it is settled", is.yesNo),

  failOn: comparing(
    "--fail-on <kind>",
    `exit 1 only for these changes: ${CHANGE_KINDS.join(", ")} or none`,
    (value) =>
      is.listOf(is.oneOf([...CHANGE_KINDS, "none"]))([value].flat().flatMap((one) => is.text(one).split(/, ?/))),
    repeats,
  ),
} as const;

export type OptionName = keyof typeof OPTIONS;

/** In a cluster each worker chooses these for its own machine. No crawl can make it run a program or drop a sandbox. */
export const WORKERS_OWN: readonly OptionName[] = ["threads", "browser", "sandbox"];

/** The options that were given, each checked and in its one form. */
export type Given = { -readonly [Name in OptionName]?: ReturnType<(typeof OPTIONS)[Name]["read"]> } & Derived;

/** What follows from a call, and is no option. */
export interface Derived {
  /** Keep the place of each link, and each page's anchors. */
  check?: boolean;
  folders?: readonly Mount[];
  /** Of the folders' files, when the crawl is kept. */
  stamp?: string;
}

/** `maxPages` as "--max-pages". */
export function flagOf(name: OptionName): string {
  return /--[\w-]+/.exec(OPTIONS[name].flag)?.[0] ?? name;
}
