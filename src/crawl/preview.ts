import { unpackLinks } from "../core/links.js";
import { hostnameOf, originOf, withoutOrigin } from "../core/origin.js";
import { MAX_REDIRECTS } from "../core/redirects.js";
import { rewriteLinks } from "../core/rewrite-links.js";
import { isDownload, type Middleware, type VisitResult } from "../core/visitor.js";
import type { CrawlFetcher, FetchContext, SitemapHooks } from "../fetch/fetcher.js";
import { previewRoot } from "../url/mounts.js";
import { PREVIEW_ROOT, previewMapping } from "../url/preview.js";

/** Maps the URLs of the production site onto its preview. */
interface Mapping {
  /** The URL of the preview that stands for the production URL. Both end with a slash. */
  readonly root: string;
  /** Returns any other URL as it is. */
  toPreview(url: string): string;
}

const mappingOf = (production: string, root: string): Mapping => ({
  root,
  toPreview: previewMapping(production, root),
});

/**
 * Rewrites the links to a production site before the walk sees them, so the graph has only the URLs of its preview.
 * Where the preview serves the site is known once the redirects of the first start URL have been followed.
 */
export function withPreview(
  fetcher: CrawlFetcher,
  production: string,
  { walk, state, notify }: Pick<FetchContext, "walk" | "state" | "notify">,
): CrawlFetcher {
  /** The results of that start URL and its redirects, until the walk asks for them. */
  const prefetched = new Map<string, VisitResult>();
  let found: Promise<Mapping> | undefined;

  async function findRoot(signal: AbortSignal): Promise<string> {
    const [start] = walk.plan.starts;
    let url = start;
    while (!prefetched.has(url) && prefetched.size <= MAX_REDIRECTS && hostnameOf(url) === hostnameOf(start)) {
      const result = await fetcher.visit(url, signal);
      prefetched.set(url, result);
      if (result.record.state !== "redirect") break;
      const [{ url: written }] = unpackLinks(result.record.links);
      let target = mappingOf(production, previewRoot(url, production)).toPreview(written);
      // A root that redirects to the production URL is not where the site is, or the redirect would be a loop.
      if (target === url) target = originOf(url) + withoutOrigin(written);
      if (!walk.scopes.scope.allowsSeedRedirect(start, target)) break;
      url = target;
    }
    const root = previewRoot(url, production);
    // A start URL that failed is requested again by the next run, and may then lead elsewhere.
    if (!/^(broken|blocked|skipped)$/.test(prefetched.get(url)?.record.state ?? "")) state.set(PREVIEW_ROOT, root);
    return root;
  }

  async function findMapping(signal: AbortSignal): Promise<Mapping> {
    const root = state.get(PREVIEW_ROOT) ?? (await findRoot(signal));
    if (state.get(PREVIEW_ROOT) !== undefined && root !== production)
      notify(`Links to ${production} are followed to ${root} instead.`);
    return mappingOf(production, root);
  }

  const mapping = (signal: AbortSignal): Promise<Mapping> => {
    found ??= findMapping(signal);
    return found;
  };

  const middleware: Middleware = (next) => async (url, signal, request) => {
    const { toPreview } = await mapping(signal);
    const ready = isDownload(request) ? undefined : prefetched.get(url);
    if (ready) prefetched.delete(url);
    // robots.txt and a sitemap index may name sitemaps by their production URLs.
    const result = ready ?? (await next(isDownload(request) ? toPreview(url) : url, signal, request));
    const record = rewriteLinks(url, result.record, toPreview);
    const { locationPath } = record.facts;
    if (locationPath !== undefined) {
      const spelt = toPreview(originOf(unpackLinks(result.record.links)[0].url) + locationPath);
      record.facts.locationPath = withoutOrigin(spelt);
    }
    return { ...result, record };
  };

  async function* list(origins: readonly string[], signal: AbortSignal, hooks?: SitemapHooks): AsyncGenerator<string> {
    const { root } = await mapping(signal);
    // The sitemap is at the root of the site, wherever the preview serves that.
    const roots = origins.map((origin) => (origin === originOf(root) ? root.slice(0, -1) : origin));
    yield* fetcher.list?.(roots, signal, { ...hooks, wrap: middleware }) ?? [];
  }

  return {
    ...fetcher,
    visit: middleware(fetcher.visit),
    list: fetcher.list && list,
    aliases: async (signal) => (await mapping(signal)).toPreview,
  };
}
