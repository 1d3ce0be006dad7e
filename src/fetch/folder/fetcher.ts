import { mountsOf } from "../../core/graph.js";
import { originOf } from "../../core/origin.js";
import { type Notify, skipped, type Transport, type Visitor } from "../../core/visitor.js";
import type { Walk } from "../../core/walk.js";
import type { MarkdownScan } from "../../extract/parsers/markdown/scan.js";
import { mountOf } from "../../url/mounts.js";
import { printable } from "../../util/text.js";
import { withAsyncParsers } from "../async-parsers.js";
import {
  type CrawlFetcher,
  type FetchContext,
  type FetchJob,
  type Renderer,
  type SitemapHooks,
  visitsPerHost,
} from "../fetcher.js";
import { extractSettingsOf } from "../settings.js";
import { openThreaded } from "../threads/index.js";
import { newListings } from "./files.js";
import type { Sites } from "./generators/index.js";
import { folderVisitor } from "./index.js";
import { openHost } from "./open.js";
import { type FileSettings, openFiles } from "./read.js";
import { Repository } from "./repository.js";
import type { FolderHost } from "./types.js";

/** The minimum number of files in flight. It must be large enough for each message to a thread to carry many. */
const MIN_VISITS = 128;
/** Each thread must load and warm up the Markdown parser, which only a much longer backlog pays for. */
const MARKDOWN_BACKLOG_SHARE = 0.1;

/** Reads folders from the disk. HTTP is only opened when a URL outside them is requested. */
export async function openFolderFetcher(job: FetchJob, context: FetchContext): Promise<CrawlFetcher> {
  const { info, options, listings = newListings() } = job;
  const { walk, notify } = context;
  const hosts = mountsOf(info).map((mount) => openHost(mount, listings(mount.path), options.host, notify));
  const sites = hosts.filter((host) => !host.markdown);
  const checkouts = hosts.filter((host) => host instanceof Repository);
  const repositories = checkouts.map(({ base }) => base);
  for (const checkout of checkouts) for (const note of checkout.notes()) notify(printable(note));
  const extract = extractSettingsOf(job);
  if (extract.detail && !extract.facts && !extract.content) for (const checkout of checkouts) checkout.addSiteFiles();
  const spec = {
    kind: "files",
    settings: { extract: { ...extract, repositories }, maxBody: options.maxBody },
  } as const;
  const backlog = sites.length > 0 ? context.backlog : () => context.backlog() * MARKDOWN_BACKLOG_SHARE;
  const threaded = await openThreaded(spec, options.threads, backlog);
  const files = withAsyncParsers(withSites(threaded, spec.settings, checkouts), extract);
  const starts = info.starts.filter((url) => !mountOf(hosts, url));
  let http: Promise<CrawlFetcher> | undefined;
  const httpFetcher = (): Promise<CrawlFetcher> => {
    http ??= import("../http-fetcher.js").then(({ openHttpFetcher }) => openHttpFetcher(job, context, starts));
    return http;
  };
  const overHttp: Visitor = async (url, signal, request) => (await httpFetcher()).visit(url, signal, request);

  async function* sitemapUrls(
    origins: readonly string[],
    signal: AbortSignal,
    hooks?: SitemapHooks,
  ): AsyncGenerator<string> {
    const fromDisk = folderVisitor(
      hosts,
      extract,
      files.visit,
      async () => skipped("external", "not in the folder"),
      notify,
    );
    const unrestricted = { ...options, robots: false, allowPrivate: true, rateLimit: Infinity };
    // A folder's sitemap is at the root of the folder, wherever that is published.
    const roots = hosts.map(({ base }) => base.slice(0, -1));
    const { applyMiddleware } = await import("../middleware/index.js");
    yield* applyMiddleware(fromDisk, unrestricted, { ...context, starts }).sitemapUrls(roots, signal, hooks);
    const remote = origins.filter((origin) => !roots.some((root) => originOf(root) === origin));
    if (remote.length > 0) yield* (await httpFetcher()).list?.(remote, signal, hooks) ?? [];
  }

  const plain = { visit: folderVisitor(hosts, extract, files.visit, overHttp, notify), close: () => files.close() };
  const transport = context.renderer ? await withRendering(plain, sites, job, context.renderer, notify) : plain;
  return {
    visit: transport.visit,
    *unreached() {
      const isReached = (url: string): boolean => walk.tree.has(walk.pages.urls.find(url));
      if (!hitLimit(walk)) for (const host of hosts) yield* host.unreached(reachedUrls(walk), isReached);
    },
    list: options.sitemap ? sitemapUrls : undefined,
    // Which files are orphans depends on the limits, and those may change from run to run.
    relist: true,
    async close() {
      for (const checkout of extract.detail ? checkouts : [])
        for (const note of checkout.uncheckedNotes()) notify(printable(note));
      await Promise.all([transport.close(), http?.then((open) => open.close())]);
    },
    maxVisits: Math.max(MIN_VISITS, visitsPerHost(options.concurrency)),
    perHost: true,
    redirects: true,
  };
}

/** The links of a generator's page depend on the whole site, so the main thread reads those pages. */
function withSites(files: Transport, settings: FileSettings, checkouts: readonly Repository[]): Transport {
  if (checkouts.length === 0) return files;
  const placeOf = (url: string): [Sites | undefined, string] => {
    const checkout = mountOf(checkouts, url);
    return [checkout?.sites, checkout?.pathOf(url) ?? ""];
  };
  const scanOf = (url: string): MarkdownScan | undefined => {
    const [sites, path] = placeOf(url);
    return sites?.scan(path);
  };
  const local = openFiles({ ...settings, extract: { ...settings.extract, scanOf } });
  const visit: Visitor = (url, ...rest) => {
    const [sites, path] = placeOf(url);
    return (sites?.decides(path) ? local : files).visit(url, ...rest);
  };
  return { visit, close: () => files.close() };
}

/** Renders the pages of the folders. The requests that those pages make are served from the disk too. */
async function withRendering(
  plain: Transport,
  hosts: readonly FolderHost[],
  job: FetchJob,
  renderer: Renderer,
  notify: Notify,
): Promise<Transport> {
  const { serveFile } = await import("./serve.js");
  const { withCookies } = await import("../middleware/cookies.js");
  const jar = new (await import("../middleware/cookie-jar.js")).CookieJar();
  const inScope = (url: string): boolean => mountOf(hosts, url) !== undefined;
  const open = await renderer(plain, job, {
    notify,
    jar,
    inScope,
    fromDisk: (url, maxBytes) => serveFile(hosts, url, maxBytes),
  });
  // A page may set a cookie by script and then reload itself.
  const rendered = job.options.cookies ? withCookies(open.visit, jar) : open.visit;
  return { visit: (url, ...rest) => (mountOf(hosts, url) ? rendered : plain.visit)(url, ...rest), close: open.close };
}

/** Whether a limit cut the crawl short. A file that was not reached may then be linked from a page beyond the limit. */
function hitLimit({ tree }: Walk): boolean {
  for (let position = 0; position < tree.order.length; position++) {
    const reason = tree.skipReason(tree.order.get(position));
    if (reason === "depth" || reason === "limit") return true;
  }
  return false;
}

function* reachedUrls({ tree, pages }: Walk): Generator<string> {
  for (let position = 0; position < tree.order.length; position++) yield pages.urls.text(tree.order.get(position));
}
