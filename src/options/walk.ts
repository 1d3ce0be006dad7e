// The walk of a crawl is built from its stored description alone, so a file can be walked again without the network.

import type { CrawlInfo } from "../core/graph.js";
import type { PageTable } from "../core/page-table.js";
import { Scope } from "../core/scope.js";
import { ScopeCache } from "../core/scope-cache.js";
import { Walk, type WalkPlan } from "../core/walk.js";
import { matchAny } from "../url/glob.js";
import { outsideMounts } from "../url/mounts.js";
import { resolveOptions } from "./resolve.js";
import { storedOptionsOf } from "./stored.js";

type UrlTest = (url: string) => boolean;

/** `follow` is not stored. An unfinished file that is read without it shows the URLs that it rejected as `pending`. */
export async function createWalk(info: CrawlInfo, pages: PageTable, follow?: UrlTest): Promise<Walk> {
  return new Walk(planOf(info), pages, new ScopeCache(await createScope(info, follow), pages.urls));
}

export function planOf(info: CrawlInfo): WalkPlan {
  const stored = storedOptionsOf(info);
  const { order, depth, maxPages, followTraps } = resolveOptions(stored, stored);
  return { starts: info.starts, order, depth, maxPages, followTraps: followTraps || stored.source === true };
}

export async function createScope(info: CrawlInfo, follow?: UrlTest): Promise<Scope> {
  const stored = storedOptionsOf(info);
  const { scope, include, exclude, noDescend, external } = resolveOptions(stored, stored);
  const excludes = exclude.length > 0 ? matchAny(exclude) : undefined;
  return new Scope(info.starts, {
    scope,
    include: include.length > 0 ? matchAny(include) : undefined,
    exclude: follow ? (url) => excludes?.(url) || !follow(url) : excludes,
    noDescend: noDescend.length > 0 ? matchAny(noDescend) : undefined,
    domainOf: scope === "domain" ? await loadDomainOf() : undefined,
    isForeign: stored.folders && outsideMounts(stored.folders),
    external,
    traps: !stored.source,
    loggedIn: stored.loggedIn,
  });
}

async function loadDomainOf(): Promise<(hostname: string) => string> {
  const { getDomain } = await import("tldts");
  // With the private part of the public suffix list, two sites on github.io are two domains.
  return (hostname) => getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
}
