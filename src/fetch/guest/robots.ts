import { NO_LINKS } from "../../core/links.js";
import { printable } from "../../core/text.js";
import { type Notify, type Outcome, skipped, type Visitor, type VisitRequest } from "../../core/visitor.js";
import type { HostGate } from "./gate.js";
import { sparing } from "./notes.js";
import { placeOf } from "./place.js";
import type { Known, RobotsCache } from "./robots-cache.js";
import type { Robots } from "./robots-txt.js";
import { seconds } from "./wait.js";

const LONGEST_CRAWL_DELAY_MS = 30_000;

/** Requests only what the robots.txt of the URL's origin allows, and hands its `Crawl-delay` to the gate. */
export function withRobots(visit: Visitor, cache: RobotsCache, gate: HostGate, notify: Notify): Visitor {
  const remark = sparing(notify);
  const announced = new WeakSet<Robots>();

  function slowDown(host: string, robots: Robots): void {
    const ms = Math.min(robots.delayMs, LONGEST_CRAWL_DELAY_MS);
    gate.delay(host, ms);
    if (announced.has(robots)) return;
    announced.add(robots);
    const kept = ms < robots.delayMs ? `; waiting the most, ${seconds(ms)}` : "";
    remark(host, `The robots.txt of ${host} asks for ${seconds(robots.delayMs)} between requests${kept}.`);
  }

  function obey(known: Known, url: string, signal: AbortSignal, request?: VisitRequest): Promise<Outcome> {
    if (known.failure) return Promise.resolve({ ...known.failure, links: NO_LINKS });
    const { origin, host } = placeOf(url);
    const pattern = known.robots.rules.barring(url.slice(origin.length));
    if (pattern !== undefined) {
      const rule = printable(Buffer.from(pattern.slice(0, 200), "latin1").toString());
      const cause = `${origin}/robots.txt bars it with "Disallow: ${rule}"`;
      return Promise.resolve(skipped("robots", `${cause}. If the site is yours, use --no-robots.`));
    }
    if (known.robots.delayMs > 0) slowDown(host, known.robots);
    return visit(url, signal, request);
  }

  return (url, signal, request) => {
    if (request?.outside) return visit(url, signal, request);
    const known = cache.get(placeOf(url).origin, signal);
    if (known instanceof Promise) return known.then((loaded) => obey(loaded, url, signal, request));
    return obey(known, url, signal, request);
  };
}
