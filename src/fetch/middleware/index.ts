import type { Visitor } from "../../core/visitor.js";
import type { Options } from "../../options/table.js";
import type { CrawlState, CredentialLookup, SitemapHooks } from "../fetcher.js";
import { type OutageContext, OutageDetector } from "../outage/detector.js";
import { CongestionControl } from "../politeness/congestion.js";
import { type HostGate, LocalGate } from "../politeness/host-gate.js";
import { RobotsCache, type RobotsStore } from "../robots/cache.js";
import type { InitialCookie } from "./cookie-jar.js";
import { type Jar, withCookies, withSessionCookies } from "./cookies.js";
import { withCredentials } from "./credentials.js";
import { withPrivateAddressGuard } from "./private-addresses.js";
import { withRetry } from "./retry.js";
import { withRobots } from "./robots.js";
import { withThrottling } from "./throttling.js";

export type MiddlewareOptions = Pick<
  Options,
  | "concurrency"
  | "rateLimit"
  | "timeout"
  | "outageWait"
  | "deadHost"
  | "retries"
  | "robots"
  | "allowPrivate"
  | "ignoreParam"
  | "cookies"
>;

export interface MiddlewareContext extends OutageContext {
  readonly state: CrawlState;
  /** This is undefined when the user gave no headers and no login. */
  readonly credentialsFor?: CredentialLookup;
  readonly cookies?: readonly InitialCookie[];
  /** With a login, whether a URL may get the cookies of its session. */
  readonly inSession?: (url: string) => boolean;
  /** Cluster workers share these three. A local crawl has its own. */
  readonly gate?: HostGate;
  readonly robotsStore?: RobotsStore;
  readonly jar?: Jar;
}

export interface MiddlewareStack {
  readonly visit: Visitor;
  /** Like `visit`, but without consulting robots.txt. */
  readonly fetchFile: Visitor;
  readonly outages: OutageDetector;
  /** Yields the pages in the sitemaps of these origins, in a fixed order. They may repeat or be out of scope. */
  sitemapUrls(origins: readonly string[], signal: AbortSignal, hooks?: SitemapHooks): AsyncIterable<string>;
}

/** Wraps a transport in the middleware of an HTTP crawl. A crawl has one stack, so its limits hold across threads. */
export function applyMiddleware(
  transport: Visitor,
  options: MiddlewareOptions,
  context: MiddlewareContext,
): MiddlewareStack {
  const { starts, notify } = context;
  const gate = context.gate ?? new LocalGate(options, notify);
  const congestion = new CongestionControl(options, notify);
  const isWanted = context.mayRequest;
  const mayRequest =
    isWanted && ((url: string): boolean => isWanted(url) && !(options.robots && robots.disallows(url)));
  const outages: OutageDetector = new OutageDetector(
    (...probe) => visit(...probe),
    options,
    { ...context, mayRequest },
    congestion,
  );
  // The middleware is applied from the inside out. Cookies are inside throttling, so they are read when a request is
  // sent and not when it is queued. Retry is outside it, so a retry waits without holding one of the host's
  // connections.
  let visit = transport;
  const { cookies, inSession } = context;
  if (inSession && (cookies || options.cookies)) visit = withSessionCookies(visit, inSession, cookies, context.jar);
  else if (options.cookies) visit = withCookies(visit, context.jar);
  if (context.credentialsFor) visit = withCredentials(visit, context.credentialsFor);
  visit = withThrottling(visit, gate, congestion, (url, request, result, sentAt) =>
    outages.observe(url, request, result, sentAt),
  );
  visit = withRetry(visit, { retries: options.retries, outages, congestion, notify });
  if (!options.allowPrivate) visit = withPrivateAddressGuard(visit, starts, context.state);
  const robots: RobotsCache = new RobotsCache(visit, context.robotsStore, options.robots ? outages : undefined);
  return {
    visit: options.robots ? withRobots(visit, robots, gate, notify) : visit,
    fetchFile: visit,
    outages,
    async *sitemapUrls(origins, signal, { wrap, ...hooks } = {}) {
      const { sitemapUrls } = await import("../sitemaps.js");
      yield* sitemapUrls({ visit: wrap?.(visit) ?? visit, robots, options, notify, ...hooks }, origins, signal);
    },
  };
}
