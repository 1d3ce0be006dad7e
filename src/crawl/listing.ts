// The URLs that a crawl visits although no link leads to them.

import { isFullUrl } from "../core/facts.js";
import { type CrawlInfo, type ListedAlternate, mountsOf } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { originOf } from "../core/origin.js";
import { downloadRequest, type Notify, type Visitor } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import type { CrawlFetcher, SitemapHooks } from "../fetch/fetcher.js";
import type { StoredOptions } from "../options/stored.js";
import type { CrawlWriter } from "../store/writer.js";
import { isHttp, normalizeUrl } from "../url/identity.js";
import { hasPlaceholderOrigin, mountOf } from "../url/mounts.js";
import { MAX_ROBOTS_BYTES, robotsText } from "../url/robots-txt.js";
import { SITEMAP_NAME, XML_NAME } from "../url/sitemap-names.js";
import { IntList } from "../util/int-list.js";
import { count, printable, truncate } from "../util/text.js";
import type { CrawlJob } from "./job.js";

/** The key in the crawl's state that describes the stored list, if sitemaps were read for it. */
const START_SITEMAPS = "start-sitemaps";
/** The description of a crawl keeps this many files with a relative URL, and this many characters of each URL. */
const [MAX_RELATIVE, MAX_QUOTED] = [100, 200];
const XML_TYPE = /^(?:application|text)\/(?:(?:rss\+|atom\+)?xml|x-xml)$/;

/** `sources` names what the list was made from, which depends on options that may change between runs. */
type StoredList = { readonly sources?: string } & Pick<StoredOptions, "startSitemaps" | "probes" | "robotsFiles">;

const storedList = ({ state }: CrawlWriter): StoredList => JSON.parse(state.get(START_SITEMAPS) ?? "{}");

export interface ListingContext {
  readonly job: CrawlJob;
  readonly walk: Walk;
  readonly writer: CrawlWriter;
  readonly fetcher: CrawlFetcher;
  readonly notify: Notify;
  /** Hides the user's passwords and tokens. */
  readonly mask: (text: string) => string;
  readonly signal: AbortSignal;
}

/** Returns the URLs that sitemaps or a folder list. They are stored, so that a resumed crawl has the same ones. */
export async function listedUrls(context: ListingContext): Promise<IntList> {
  const { job, walk, writer, fetcher, signal } = context;
  if (job.onePage) return new IntList();
  const { pages, scopes } = walk;
  const audit = job.info.options.audit === true;
  const sitemaps = job.hooks.source ? [] : walk.resolvedSeeds.filter((id) => mayBeSitemap(walk, id));
  const wantsProbes = audit && !job.options.skipRule?.includes("soft-404");
  const sources =
    sitemaps.length > 0 || audit ? `${job.options.sitemap} ${sitemaps}${wantsProbes ? " probes" : ""}` : undefined;
  const earlier = storedList(writer);
  const readsSitemaps = sources !== undefined || job.options.sitemap;
  // A file of format 3 may not say whether its sitemaps were read.
  const mayBeShort = earlier.startSitemaps ? earlier.startSitemaps.unread > 0 : readsSitemaps;
  const isStale = earlier.sources !== sources || (job.options.retryBroken && mayBeShort);
  const hasSource = fetcher.list || fetcher.unreached || sources;
  if (!hasSource && !isStale) return new IntList();
  const stored = fetcher.relist || isStale ? undefined : writer.reader.listed();
  if (stored) return stored;

  const [ids, inSitemap] = [new IntList(), new IntList()];
  const resolve = await fetcher.aliases?.(signal);
  const foreign = { count: 0, first: "" };
  function add(listed: string, fromSitemap = true): void {
    const url = context.mask(resolve?.(listed) ?? listed);
    if (!scopes.scope.includesHost(url)) {
      if (foreign.count++ === 0) foreign.first = url;
      return;
    }
    // A file that is listed by its folder is known to exist, and is not to be read.
    if (scopes.scope.noDescend?.(url) && mountOf(mountsOf(job.info), url)) return;
    ids.push(pages.urls.add(url));
    inSitemap.push(Number(fromSitemap));
  }
  const unread = new Set<string>();
  const robotsFiles = await robotsOfFolders(context);
  const relative = new Map<string, string>();
  const alternates = new Map<number, string>();
  const hooks: SitemapHooks = {
    start: walk.resolvedSeeds.map((id) => pages.urls.text(id)).find(isHttp),
    onUnread: (url) => void unread.add(url),
    ...(audit && {
      optional: true,
      onRobots: (origin, text) => Object.assign(robotsFiles, { [origin]: text }),
      onRelative(file, written) {
        if (relative.size < MAX_RELATIVE && !relative.has(file))
          relative.set(file, context.mask(truncate(written, MAX_QUOTED)));
      },
      onAlternates(page, versions) {
        const listed = versions.map(({ lang, url: href }): ListedAlternate => {
          const url = normalizeUrl(href, page, job.options.ignoreParam) ?? href;
          return { lang, url: context.mask(resolve?.(url) ?? url), ...(!isFullUrl(href) && { relative: href }) };
        });
        alternates.set(pages.urls.add(context.mask(resolve?.(page) ?? page)), JSON.stringify(listed));
      },
    }),
  };
  if (sitemaps.length > 0)
    await readStartSitemaps(
      sitemaps.map((id) => pages.urls.text(id)),
      context,
      add,
      hooks,
    );
  for (const url of fetcher.unreached?.() ?? []) add(url, false);
  const origins = new Set(walk.resolvedSeeds.map((id) => originOf(pages.urls.text(id))));
  // All pages of a folder are known without its sitemaps, so only an audit, which judges those, needs them.
  const areNeeded = audit || job.info.starts.some((url) => !mountOf(mountsOf(job.info), url));
  for await (const url of fetcher.list?.([...origins], signal, areNeeded ? hooks : {}) ?? []) add(url);
  if (foreign.count > 0 && areNeeded) {
    const cause = `The sitemap lists ${count(foreign.count, "page")} on other hosts, such as ${foreign.first} .`;
    const remedy =
      "To visit them, add a start URL on their host or widen --scope. If this site is published there, add --base-url.";
    context.notify(printable(`${cause} ${remedy}`));
  }
  const probes = wantsProbes ? await (await import("./probe.js")).probeHosts(walk, fetcher.visit, signal) : undefined;
  signal.throwIfAborted();
  const faults = {
    unread: unread.size,
    firstUnread: [...unread].at(0),
    ...(relative.size > 0 && { relative: [...relative] }),
  };
  const startSitemaps = readsSitemaps ? faults : undefined;
  const hasRobots = audit || Object.keys(robotsFiles).length > 0;
  // Without a source nothing is stored, because a later run with the option `sitemap` would use it.
  if (hasSource) writer.saveListed(ids, inSitemap, alternates);
  else writer.setMeta("listed", "false");
  if (readsSitemaps || isStale || hasRobots || earlier.robotsFiles)
    writer.state.set(
      START_SITEMAPS,
      JSON.stringify({ sources, startSitemaps, probes, ...(hasRobots && { robotsFiles }) }),
    );
  describeListing(job, writer);
  return ids;
}

/** Adds what was learnt while listing to the crawl's stored description, and returns that. */
export function describeListing({ info, options }: CrawlJob, writer: CrawlWriter): CrawlInfo {
  const { sources, ...learnt } = storedList(writer);
  if (sources === undefined && !(options.sitemap && learnt.startSitemaps) && !learnt.robotsFiles) return info;
  const described = { ...info, options: { ...info.options, ...learnt } };
  writer.setInfo(described);
  return described;
}

/** The crawl of a folder does not obey its robots.txt, but its sitemap must. The file only counts in the root of a host. */
async function robotsOfFolders({ job, fetcher, signal }: ListingContext): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  for (const { base, markdown } of mountsOf(job.info)) {
    if (markdown || hasPlaceholderOrigin(base) || base !== `${originOf(base)}/`) continue;
    const { response } = await fetcher.visit(`${base}robots.txt`, signal, downloadRequest(MAX_ROBOTS_BYTES + 1));
    if (response?.body) files[originOf(base)] = robotsText(response.body);
  }
  return files;
}

/** Sitemaps are served under many media types, so the name counts too. The content decides later. */
function mayBeSitemap({ pages, tree }: Walk, id: number): boolean {
  if (pages.state(id) !== "ok" || tree.skipReason(id) !== undefined) return false;
  const [url, type = ""] = [pages.urls.text(id), pages.type(id)];
  return (
    XML_TYPE.test(type) || XML_NAME.test(url) || (SITEMAP_NAME.test(url) && !isHtml(type) && !/^image|pdf$/.test(type))
  );
}

/** Passes the pages of these start URLs to `add`. The walk did not keep their bodies, so they are requested again. */
async function readStartSitemaps(
  urls: readonly string[],
  { job, fetcher, notify, signal }: ListingContext,
  add: (url: string) => void,
  hooks: SitemapHooks,
): Promise<void> {
  const { openSitemaps } = await import("../fetch/sitemaps.js");
  const visit: Visitor = (url, _signal, request) => fetcher.visit(url, signal, { ...request, repeat: true });
  const files = openSitemaps({ visit, options: job.options, notify, ...hooks }, signal);
  for (const url of urls)
    for await (const batch of files.read(url, SITEMAP_NAME.test(url) ? "sitemap" : "file"))
      for (const page of batch) add(page);
}
