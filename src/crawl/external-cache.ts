import { createHash } from "node:crypto";
import { mountsOf } from "../core/graph.js";
import { NO_LINKS, packLinks, unpackLinks } from "../core/links.js";
import { isHtml } from "../core/media-types.js";
import { hostnameOf } from "../core/origin.js";
import type { PageRecord } from "../core/records.js";
import { endOfRedirects, MAX_REDIRECTS } from "../core/redirects.js";
import type { VisitRequest } from "../core/visitor.js";
import type { CrawlFetcher, FetchContext, FetchJob } from "../fetch/fetcher.js";
import { headersOfHost } from "../options/host-headers.js";
import { type CachedResponse, openResponseCache } from "../store/response-cache.js";
import { mountOf } from "../url/mounts.js";
import { holdsSecret } from "../url/secrets.js";
import { count, digits } from "../util/text.js";

/** Opens the file of `--cache`. The result wraps a fetcher, which then makes no request for the links in that file. */
export async function openCache(
  path: string,
  { info, options }: FetchJob,
  { walk, notify }: Pick<FetchContext, "walk" | "notify">,
): Promise<(fetcher: CrawlFetcher) => CrawlFetcher> {
  const file = await openResponseCache(path, options.maxAge, notify);
  const mounts = mountsOf(info);
  /** The redirects of this run. Each is only kept if its chain turns out to end well. */
  const redirects = new Map<string, CachedResponse>();
  let [hits, misses] = [0, 0];

  /** Pages beside the scope on the site's own host change with the site, so they are always requested. */
  const isOwn = (url: string): boolean =>
    mounts.length > 0 ? mountOf(mounts, url) !== undefined : walk.scopes.scope.includesHost(url);

  /** The key covers what may turn a failure into a success. It is a hash, because a URL may hold a token. */
  function keyOf(url: string): string {
    const headerNames = Object.keys(headersOfHost(options.hostHeader, url) ?? {}).sort();
    const request = [url, headerNames, options.insecure, options.resolve[hostnameOf(url)], options.ignoreParam];
    return createHash("sha256").update(JSON.stringify(request)).digest("base64url").slice(0, 22);
  }

  /** Whether this run extracts the detail of a response: the fragment of a redirect, or the anchors of a page. */
  function needsDetail({ location, type }: CachedResponse, request: VisitRequest): boolean {
    if (!info.options.check) return false;
    return location !== undefined || (options.externalFragments && !request.raw && isHtml(type));
  }

  /** A redirect is only used with the rest of its chain, because the next hop may need a cookie that it sets. */
  function lookUp(url: string, request: VisitRequest, hops = 0): CachedResponse | undefined {
    const entry = file.entries.get(keyOf(url));
    if (!entry || hops > MAX_REDIRECTS || (entry.detail === undefined && needsDetail(entry, request))) return undefined;
    const { location } = entry;
    return location === undefined || isOwn(location) || lookUp(location, request, hops + 1) ? entry : undefined;
  }

  function recordOf(entry: CachedResponse, request: VisitRequest): PageRecord {
    const { status, type, location, noindex } = entry;
    const facts = { noindex, detail: (needsDetail(entry, request) && entry.detail) || undefined };
    if (location === undefined) return { state: "ok", status, type, links: NO_LINKS, facts };
    return { state: "redirect", status, type, links: packLinks([location]), facts };
  }

  function learn(url: string, { state, status = 0, type, links, facts }: PageRecord, request: VisitRequest): void {
    redirects.delete(url);
    if (state !== "ok" && state !== "redirect") return;
    const location = state === "redirect" ? unpackLinks(links)[0].url : undefined;
    const bare = { key: keyOf(url), time: new Date().toISOString(), status, type, noindex: facts.noindex, location };
    const entry = needsDetail(bare, request) ? { ...bare, detail: facts.detail ?? null } : bare;
    if (location === undefined) file.add(entry);
    else if (!mayHoldSecret(url, location + (facts.locationFragment ?? ""))) redirects.set(url, entry);
  }

  /** A redirect may pass a token on, or trade one for a signed URL. */
  function mayHoldSecret(url: string, target: string): boolean {
    return holdsSecret(target) || (/[?=]/.test(target) && headersOfHost(options.hostHeader, url) !== undefined);
  }

  return (fetcher) => ({
    ...fetcher,
    async visit(url, signal, request) {
      if (!request?.external || isOwn(url)) return fetcher.visit(url, signal, request);
      const entry = request.repeat ? undefined : lookUp(url, request);
      if (entry) {
        hits++;
        return { record: recordOf(entry, request) };
      }
      const result = await fetcher.visit(url, signal, request);
      if (!request.repeat) misses++;
      learn(url, result.record, request);
      return result;
    },
    async close() {
      await fetcher.close();
      const { pages } = walk;
      for (const [url, entry] of redirects) {
        if (pages.state(endOfRedirects(pages, pages.urls.find(url))) === "ok") file.add(entry);
      }
      if (hits + misses > 0)
        notify(`${digits(hits)} of ${count(hits + misses, "external response")} came from ${path}.`);
    },
  });
}
