import { isAlwaysFollowed } from "../core/families.js";
import { FOLLOW, unpackLinks } from "../core/links.js";
import { MAX_REDIRECTS } from "../core/redirects.js";
import type { Scope } from "../core/scope.js";
import { requestFor, type VisitResult } from "../core/visitor.js";
import type { WalkPlan } from "../core/walk.js";
import { LruCache } from "../util/lru-cache.js";
import type { CrawlTask } from "./protocol.js";

/** The total length, in characters, of the classified URLs that a worker remembers. */
const CACHE_SIZE = 4 << 20;
/** This keeps one huge page from blocking the broker. The collector admits the links that the workers leave out. */
const MAX_TASKS_PER_PAGE = 2000;

/**
 * Returns a function that makes tasks for those links of a page that the walk is sure to request. It uses the rule of
 * `Prefetcher`: any known path to a URL is an upper bound on its depth. So nothing beyond the depth limit or out of
 * scope is ever fetched. A link that may be part of a trap is left to the collector.
 */
export function createForwarder(scope: Scope, plan: WalkPlan): (task: CrawlTask, result: VisitResult) => CrawlTask[] {
  const classified = new LruCache<number>(CACHE_SIZE, (length) => length);
  return ({ distance, request }, { record: { state, links, facts } }) => {
    if (!distance || request?.external) return [];
    const [depth, hops] = state === "redirect" ? [distance[0], distance[1] + 1] : [distance[0] + 1, 0];
    if (hops > MAX_REDIRECTS || depth > plan.depth) return [];
    const fingerprint = plan.followTraps ? 0 : (facts.fingerprint ?? 0);
    const tasks: CrawlTask[] = [];
    for (const { url, kind } of unpackLinks(links)) {
      if (kind !== FOLLOW || classified.get(url) || !isAlwaysFollowed(fingerprint, url)) continue;
      classified.set(url, url.length);
      const decision = scope.classify(url);
      if (decision !== "inside" && decision !== "outside") continue;
      const request = requestFor(decision === "outside", scope.noDescend?.(url) ?? false);
      tasks.push({ url, seedsResolved: true, request, distance: decision === "inside" ? [depth, hops] : undefined });
      if (tasks.length === MAX_TASKS_PER_PAGE) break;
    }
    return tasks;
  };
}
