import { isHtml } from "../../core/media-types.js";
import { hostnameOf, originOf } from "../../core/origin.js";
import type { Walk } from "../../core/walk.js";

/** A resumed crawl looks this far into its file, which keeps its first request quick. */
const MAX_SCANNED = 10_000;

/** One page for each origin in scope that has responded so far, in this run or an earlier one. */
export function knownPages({ pages, scopes, plan }: Walk): string[] {
  const startSites = new Set(plan.starts.map(siteOf));
  const found = new Map<string, string>();
  for (let id = 1; id <= Math.min(pages.urls.size, MAX_SCANNED); id++) {
    if (pages.state(id) !== "ok" || !isHtml(pages.type(id))) continue;
    const url = pages.urls.text(id);
    const inScope = scopes.scope.includesHost(url) || startSites.has(siteOf(url));
    if (inScope && !found.has(originOf(url))) found.set(originOf(url), url);
  }
  return [...found.values()];
}

/** The hostname without `www.`, which also matches an alias that has not joined the scope yet. */
export const siteOf = (url: string): string => hostnameOf(url).replace(/^www\./, "");
