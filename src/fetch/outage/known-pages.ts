import { type CrawlInfo, mountsOf } from "../../core/graph.js";
import { isHtml } from "../../core/media-types.js";
import { bareHostnameOf, originOf, withoutOrigin } from "../../core/origin.js";
import type { PageTable } from "../../core/page-table.js";
import { mountOf } from "../../url/mounts.js";
import type { FetchContext } from "../fetcher.js";

/** A resumed crawl looks this far into its file, which keeps its first request quick. */
const MAX_SCANNED = 10_000;

/**
 * One page for each origin in scope that has responded over HTTP: in this run, in an earlier one, or in the crawl that
 * is being refreshed. An only start URL that fails in a refresh is reported as such, so its site needs no earlier page.
 */
export function knownPages(
  { walk: { pages, scopes, plan }, earlier }: Pick<FetchContext, "walk" | "earlier">,
  info: CrawlInfo,
): string[] {
  const startSites = new Set(plan.starts.map(bareHostnameOf));
  const isServed = (url: string): boolean =>
    (scopes.scope.includesHost(url) || startSites.has(bareHostnameOf(url))) && !mountOf(mountsOf(info), url);
  const before = earlier ? firstPages(earlier, isServed) : [];
  return [
    ...before.filter((url) => plan.starts.length > 1 || !startSites.has(bareHostnameOf(url))),
    ...firstPages(pages, isServed),
  ];
}

/** Whether this crawl or the one being refreshed has read a URL. The home page may itself become a maintenance page. */
export function isInnerPage({ walk, earlier }: Pick<FetchContext, "walk" | "earlier">, url: string): boolean {
  return (
    withoutOrigin(url) !== "/" && [walk.pages, earlier].some((pages) => pages?.state(pages.urls.find(url)) === "ok")
  );
}

function firstPages(pages: PageTable, accepts: (url: string) => boolean): string[] {
  const found = new Map<string, string>();
  for (let id = 1; id <= Math.min(pages.urls.size, MAX_SCANNED); id++) {
    if (pages.state(id) !== "ok" || !isHtml(pages.type(id))) continue;
    const url = pages.urls.text(id);
    if (!found.has(originOf(url)) && accepts(url)) found.set(originOf(url), url);
  }
  return [...found.values()];
}
