import type { Notify, Visitor } from "../../core/visitor.js";
import type { GuestSettings } from "../settings.js";
import { type Jar, withCookies, withCookieTest } from "./cookies.js";
import { withCredentials } from "./credentials.js";
import { type HostGate, LocalGate } from "./gate.js";
import { withPace } from "./pace.js";
import { type Memory, withPrivateRule } from "./private.js";
import { withRetry } from "./retry.js";
import { withRobots } from "./robots.js";
import { RobotsCache, type RobotsStore } from "./robots-cache.js";
import type { SitemapSources } from "./sitemaps.js";

export interface GuestContext {
  /** As identities. */
  readonly starts: readonly string[];
  readonly notify: Notify;
  readonly ignoreParams: readonly string[];
  /** The URL's host is in scope. */
  inScope(url: string): boolean;
  readonly memory: Memory;
  /** In place of this process's own, when several share a crawl. */
  readonly pace?: HostGate;
  readonly robotsStore?: RobotsStore;
  readonly jar?: Jar;
}

export interface Guest {
  readonly visit: Visitor;
  /** As `visit`, without asking robots.txt. */
  readonly fetchFile: Visitor;
  /** The identities of the pages that these origins list, in a fixed order. They may repeat, or be out of scope. */
  sitemapUrls(
    origins: readonly string[],
    signal: AbortSignal,
    failed?: SitemapSources["failed"],
  ): AsyncIterable<string>;
}

/** Puts good manners in front of a transport. There is one for a crawl, so its limits hold across threads. */
export function asGuest(transport: Visitor, settings: GuestSettings, context: GuestContext): Guest {
  const { starts, notify, ignoreParams } = context;
  const gate = context.pace ?? new LocalGate(settings, notify);
  // Cookies are read as a request leaves, not as it joins the queue, and a retry sleeps without holding a connection.
  const dressed = withCredentials(withCookies(transport, context.jar), settings, starts, (url) => context.inScope(url));
  const patient = withRetry(withCookieTest(withPace(dressed, gate)), settings.retries, notify);
  const visit = settings.allowPrivate ? patient : withPrivateRule(patient, starts, context.memory);
  const robots = new RobotsCache(visit, context.robotsStore);
  return {
    visit: settings.robots ? withRobots(visit, robots, gate, notify) : visit,
    fetchFile: visit,
    async *sitemapUrls(origins, signal, failed) {
      const { sitemapUrls } = await import("./sitemaps.js");
      yield* sitemapUrls({ visit, robots, obeyRobots: settings.robots, ignoreParams, notify, failed }, origins, signal);
    },
  };
}
