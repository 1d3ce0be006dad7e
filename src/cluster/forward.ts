import { FOLLOW, unpackLinks } from "../core/links.js";
import { MAX_REDIRECTS } from "../core/redirects.js";
import type { Scope } from "../core/scope.js";
import type { VisitResult } from "../core/visitor.js";
import { LruCache } from "../util/lru-cache.js";
import type { Task } from "./protocol.js";

/** Characters of URLs that a worker remembers having judged. */
const CACHE_SIZE = 4 << 20;
/** The collector admits whatever the workers leave, so one huge page need not hold up the engine. */
const MAX_A_PAGE = 2000;

/**
 * Gives the tasks for the links of a page that the walk is sure to request, by the rule of the driver's `Ahead`: any
 * known way to a URL bounds its depth from above. So nothing past `depth` or out of scope is ever fetched.
 */
export function forwarder(scope: Scope, mostDepth: number): (task: Task, outcome: VisitResult) => Task[] {
  const judged = new LruCache<number>(CACHE_SIZE, (length) => length);
  return ({ way, request }, { record: { state, links } }) => {
    if (!way || request?.external) return [];
    const [depth, hops] = state === "redirect" ? [way[0], way[1] + 1] : [way[0] + 1, 0];
    if (hops > MAX_REDIRECTS || depth > mostDepth) return [];
    const tasks: Task[] = [];
    for (const { url, kind } of unpackLinks(links)) {
      if (kind !== FOLLOW || judged.get(url)) continue;
      judged.set(url, url.length);
      const verdict = scope.classify(url);
      if (verdict === "inside") tasks.push({ url, landed: true, way: [depth, hops] });
      else if (verdict === "outside") tasks.push({ url, landed: true, request: { external: true } });
      if (tasks.length === MAX_A_PAGE) break;
    }
    return tasks;
  };
}
