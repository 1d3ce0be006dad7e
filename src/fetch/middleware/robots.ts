import { hostnameOf, originOf } from "../../core/origin.js";
import { type Notify, skipped, type Visitor, type VisitRequest, type VisitResult } from "../../core/visitor.js";
import type { Robots } from "../../url/robots-txt.js";
import { seconds } from "../../util/sleep.js";
import { printable } from "../../util/text.js";
import { throttledLogger } from "../../util/throttled-logger.js";
import type { HostGate } from "../politeness/host-gate.js";
import type { RobotsCache, RobotsEntry } from "../robots/cache.js";
import { resultOfFailure } from "../robots/cache.js";

const MAX_CRAWL_DELAY_MS = 30_000;

/** Requests only what the robots.txt of the URL's origin allows, and passes its `Crawl-delay` to the host gate. */
export function withRobots(visit: Visitor, cache: RobotsCache, gate: HostGate, notify: Notify): Visitor {
  const log = throttledLogger(notify);
  const announced = new WeakSet<Robots>();

  function applyCrawlDelay(host: string, robots: Robots): void {
    const ms = Math.min(robots.delayMs, MAX_CRAWL_DELAY_MS);
    gate.setCrawlDelay(host, ms);
    if (announced.has(robots)) return;
    announced.add(robots);
    const capped = ms < robots.delayMs ? `; waiting the maximum of ${seconds(ms)}` : "";
    log(host, `The robots.txt of ${host} asks for ${seconds(robots.delayMs)} between requests${capped}.`);
  }

  function obey(entry: RobotsEntry, url: string, signal: AbortSignal, request?: VisitRequest): Promise<VisitResult> {
    if (entry.failure) return Promise.resolve(resultOfFailure(entry.failure));
    const origin = originOf(url);
    const path = url.slice(origin.length);
    const pattern = entry.robots.rules.disallowingPattern(path);
    if (pattern !== undefined) {
      const rule = printable(Buffer.from(pattern.slice(0, 200), "latin1").toString());
      const cause = `${origin}/robots.txt disallows it with "Disallow: ${rule}"`;
      const result = skipped("robots", `${cause}. If the site is yours, use --no-robots.`);
      if (entry.allowsSearchEngine?.(path)) result.record.facts.obstacle = "robots";
      return Promise.resolve(result);
    }
    if (entry.robots.delayMs > 0) applyCrawlDelay(hostnameOf(url), entry.robots);
    return visit(url, signal, request);
  }

  return (url, signal, request) => {
    if (request?.external) return visit(url, signal, request);
    const entry = cache.get(originOf(url), signal);
    if (entry instanceof Promise) return entry.then((loaded) => obey(loaded, url, signal, request));
    return obey(entry, url, signal, request);
  };
}
