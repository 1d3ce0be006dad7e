import { hostnameOf, originOf } from "../../core/origin.js";
import { type Notify, skipped, type Visitor, type VisitRequest, type VisitResult } from "../../core/visitor.js";
import { seconds } from "../../util/sleep.js";
import { printable } from "../../util/text.js";
import { throttledLogger } from "../../util/throttled-logger.js";
import type { HostGate } from "../politeness/host-gate.js";
import type { Known, RobotsCache } from "../robots/cache.js";
import { resultOfFailure } from "../robots/cache.js";
import type { Robots } from "../robots/parse.js";

const MAX_CRAWL_DELAY_MS = 30_000;

/** Requests only what the robots.txt of the URL's origin allows, and hands its `Crawl-delay` to the gate. */
export function withRobots(visit: Visitor, cache: RobotsCache, gate: HostGate, notify: Notify): Visitor {
  const remark = throttledLogger(notify);
  const announced = new WeakSet<Robots>();

  function slowDown(host: string, robots: Robots): void {
    const ms = Math.min(robots.delayMs, MAX_CRAWL_DELAY_MS);
    gate.setCrawlDelay(host, ms);
    if (announced.has(robots)) return;
    announced.add(robots);
    const kept = ms < robots.delayMs ? `; waiting the most, ${seconds(ms)}` : "";
    remark(host, `The robots.txt of ${host} asks for ${seconds(robots.delayMs)} between requests${kept}.`);
  }

  function obey(known: Known, url: string, signal: AbortSignal, request?: VisitRequest): Promise<VisitResult> {
    if (known.failure) return Promise.resolve(resultOfFailure(known.failure));
    const origin = originOf(url);
    const pattern = known.robots.rules.barring(url.slice(origin.length));
    if (pattern !== undefined) {
      const rule = printable(Buffer.from(pattern.slice(0, 200), "latin1").toString());
      const cause = `${origin}/robots.txt bars it with "Disallow: ${rule}"`;
      return Promise.resolve(skipped("robots", `${cause}. If the site is yours, use --no-robots.`));
    }
    if (known.robots.delayMs > 0) slowDown(hostnameOf(url), known.robots);
    return visit(url, signal, request);
  }

  return (url, signal, request) => {
    if (request?.external) return visit(url, signal, request);
    const known = cache.get(originOf(url), signal);
    if (known instanceof Promise) return known.then((loaded) => obey(loaded, url, signal, request));
    return obey(known, url, signal, request);
  };
}
