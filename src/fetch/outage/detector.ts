import { SitetrieError } from "../../core/errors.js";
import { bareHostnameOf, hostnameOf, originOf, withoutQuery } from "../../core/origin.js";
import { downloadRequest, type Notify, type Visitor, type VisitRequest, type VisitResult } from "../../core/visitor.js";
import type { Options } from "../../options/table.js";
import { namesMaintenance } from "../../url/maintenance.js";
import { isLoginUrl, isLogoutUrl } from "../../url/session-urls.js";
import { hasSitemapName } from "../../url/sitemap-names.js";
import { LruCache } from "../../util/lru-cache.js";
import { followRedirects } from "../download.js";
import { visitsPerHost } from "../fetcher.js";
import type { CongestionControl } from "../politeness/congestion.js";
import { diversionOf } from "./diversion.js";
import {
  describeResult,
  isCacheHit,
  isGatewayFailure,
  mayBeBehindCache,
  mayBeCached,
  mayBeOutage,
  NO_PROOF,
  PAGE_PROOF,
  proofOf,
  WEAK_PROOF,
} from "./evidence.js";
import { type FailedAttempt, OutageMonitor, type ProbeTarget } from "./monitor.js";

/** Enough of a body to show that the server can deliver one. */
const PROBE_BYTES = 1 << 20;
const TARGETS_PER_SITE = 2;
const TARGETS_ELSEWHERE = 3;
/** If this many pages of a sitemap fail before any has responded, the server behind that file is taken to be down. */
const MIN_UNPROVEN_FAILURES = 3;
/** Each hop of a chain of redirects may need a probe of its own, so the later ones are believed. */
const MAX_HELD_HOPS = 2;
const MAX_REMEMBERED_HOPS = 10_000;

export interface ProbeRequest extends VisitRequest {
  /** A probe is sent once, whatever the state of the site. */
  readonly probe?: true;
}

/** A probe must reach the server, and not a cache in front of it. */
export function asProbe(request: VisitRequest | undefined): ProbeRequest {
  return { ...request, headers: { "cache-control": "no-cache" }, probe: true };
}

export interface OutageContext {
  readonly starts: readonly string[];
  readonly notify: Notify;
  /** Whether the crawl may continue without this URL's host once it has waited for it. */
  readonly isOptional?: (url: string) => boolean;
  /** Whether the crawl may request this URL. Without it, no redirect is taken for an outage. */
  readonly mayRequest?: (url: string) => boolean;
  /** Whether a URL is known as a page below the home page, and so is no maintenance page. */
  readonly isInnerPage?: (url: string) => boolean;
  /** Lets this many more visits to a host be in flight, because so many failures may be waiting for a verdict. */
  readonly allowMoreVisits?: (host: string, visits: number) => void;
}

interface Site {
  readonly monitor: OutageMonitor;
  /** The best proof that the origin has given. Nothing less counts afterwards. */
  proof: number;
  /** On a site that is crawled from its sitemap, the URLs that have failed. It is unset once a listed URL has worked. */
  unproven: Set<string> | undefined;
}

/**
 * Decides whether a failure is about its URL or about an outage. Each origin in scope has a monitor. One more watches
 * the network, and judges the failures of external links and of origins that have never responded.
 */
export class OutageDetector {
  readonly #options: Pick<Options, "outageWait" | "deadHost" | "concurrency">;
  readonly #context: OutageContext;
  readonly #visit: Visitor;
  readonly #congestion: CongestionControl;
  readonly #sites = new Map<string, Site>();
  /** The number of diversions in a row that led to a URL. */
  readonly #hops = new LruCache<number>(MAX_REMEMBERED_HOPS, () => 1);
  readonly #network: OutageMonitor;
  readonly #sitemapSites: ReadonlySet<string>;

  /** Probes are sent through `visit`. */
  constructor(
    visit: Visitor,
    options: Pick<Options, "outageWait" | "deadHost" | "concurrency">,
    context: OutageContext,
    congestion: CongestionControl,
  ) {
    this.#congestion = congestion;
    this.#options = options;
    this.#context = context;
    this.#visit = visit;
    this.#sitemapSites = new Set(context.starts.filter(hasSitemapName).map(bareHostnameOf));
    this.#network = new OutageMonitor({
      name: "The network",
      outageWait: options.outageWait,
      notify: context.notify,
      probe: this.#probe,
      giveUp(cause) {
        throw networkDown(cause, "");
      },
    });
  }

  /** Makes a page that responded in an earlier run, or to another worker, a target for probes. */
  addKnownPage(url: string): void {
    this.#addTarget({ url, external: false }, this.#siteOf(url), PAGE_PROOF);
  }

  /** The outage that a request must wait for, if there is one. */
  outageOf(url: string, request: VisitRequest | undefined): Promise<void> | undefined {
    return (request?.external ? undefined : this.#sites.get(originOf(url))?.monitor.outage) ?? this.#network.outage;
  }

  /** Whether an outage could explain this result, so that it must wait for `isOwnFailure`. */
  isProvisional(url: string, request: ProbeRequest | undefined, result: VisitResult): boolean {
    if (result.record.state !== "redirect") return mayBeOutage(result);
    // A page is repeated to pass a cookie gate, so its redirect is expected.
    if (request?.external || (request?.repeat && !request.raw) || !this.#context.mayRequest) return false;
    const target = this.#sites.get(originOf(url))?.proof === PAGE_PROOF ? diversionOf(url, result) : undefined;
    if (target === undefined || isSessionUrl(target)) return false;
    if (request?.probe || namesMaintenance(target)) return true;
    const hops = (this.#hops.get(url) ?? 0) + 1;
    this.#hops.set(target, hops);
    return hops <= MAX_HELD_HOPS && !this.#context.isInnerPage?.(target);
  }

  /** Takes note of every request that was sent. */
  observe(url: string, request: ProbeRequest | undefined, result: VisitResult, sentAt: number): void {
    const proof = proofOf(result, request);
    if (proof === NO_PROOF || request?.probe) return;
    const site = request?.external ? undefined : this.#siteOf(url);
    if (site && proof < site.proof) return;
    this.#addTarget({ url, external: !site }, site, proof);
    if (site?.unproven && result.record.state === "ok" && !request?.raw && !hasSitemapName(url))
      site.unproven = undefined;
    site?.monitor.succeeded(sentAt);
    this.#network.succeeded(sentAt);
  }

  /** Resolves to true if a failure is about its URL, and to false once an outage that explains it is over. */
  async isOwnFailure(failure: FailedAttempt, result: VisitResult, signal: AbortSignal): Promise<boolean> {
    const { record } = result;
    // We cannot wait for someone else's site, and its response shows that our network works.
    if (failure.external && record.status !== undefined) return true;
    const site = failure.external ? undefined : this.#siteOf(failure.url);
    if (site?.unproven && site.proof === WEAK_PROOF && record.state === "broken") {
      if (site.unproven.add(failure.url).size >= MIN_UNPROVEN_FAILURES) return this.#waitForPages(site, signal);
    }
    // One probe releases many retries at once, and a burst of 503s would look like a rate limit.
    const behindCache = mayBeBehindCache(result) && (failure.isLast || record.status !== 503);
    if (site?.monitor.targets.length) return site.monitor.wasUpAround({ ...failure, behindCache }, signal);
    // Only another origin can tell a dead host from a dead network.
    const canTell = this.#network.targets.some(({ url }) => originOf(url) !== originOf(failure.url));
    return !canTell || this.#network.wasUpAround(failure, signal);
  }

  /** A static sitemap responds while the application behind it is down, so the pages that failed are probed instead. */
  async #waitForPages(site: Site, signal: AbortSignal): Promise<false> {
    const urls = [...(site.unproven ?? [])];
    const cause = `its sitemap responds, but none of its pages does, such as ${urls[0]}`;
    let turn = 0;
    const check = async (): Promise<string | undefined> => {
      const target = { url: urls[turn++ % urls.length], external: false };
      return site.unproven && site.proof === WEAK_PROOF ? (await this.#probe(target, signal)) && cause : undefined;
    };
    await site.monitor.waitOut(cause, check, signal);
    site.unproven?.clear();
    return false;
  }

  /**
   * For a file without which an origin cannot be crawled. If pages of the origin have responded before, then a failure
   * is an outage, and `retry` is called until it returns no cause.
   */
  async waitForFile(
    origin: string,
    cause: string,
    retry: () => Promise<string | undefined>,
    signal: AbortSignal,
  ): Promise<void> {
    const site = this.#sites.get(origin);
    if (site?.proof !== PAGE_PROOF) return;
    while (site.monitor.outage) await site.monitor.outage;
    await site.monitor.waitOut(cause, retry, signal);
  }

  #addTarget(target: ProbeTarget, site: Site | undefined, proof: number): void {
    if (this.#options.deadHost.length > 0 && this.#options.deadHost.includes(hostnameOf(target.url))) return;
    if (site) {
      const { targets } = site.monitor;
      if (proof > site.proof) targets.length = 0;
      site.proof = proof;
      if (targets[0]?.url !== target.url && targets.unshift(target) > TARGETS_PER_SITE) targets.pop();
    }
    // The network has one target on each of a few origins. The site's own come first, so that others are seldom probed.
    const { targets } = this.#network;
    const origin = originOf(target.url);
    const same = targets.findIndex(({ url }) => originOf(url) === origin);
    if (same >= 0) targets[same] = target;
    else {
      targets.splice(site ? 0 : targets.filter(({ external }) => !external).length, 0, target);
      targets.length = Math.min(targets.length, TARGETS_ELSEWHERE);
    }
  }

  #siteOf(url: string): Site {
    const origin = originOf(url);
    let site = this.#sites.get(origin);
    if (site) return site;
    const { notify, allowMoreVisits } = this.#context;
    const { outageWait, concurrency } = this.#options;
    const monitor = new OutageMonitor({
      name: origin,
      outageWait,
      notify,
      probe: this.#probe,
      giveUp: (cause) => this.#giveUp(origin, cause),
      isBusySince: (time) => {
        const { inFlight, lastSentAt } = this.#congestion.loadOf(hostnameOf(origin));
        return inFlight > 0 && lastSentAt >= time;
      },
      // In a members' area every request fails, so each probe should settle more failures than the one before.
      onStreak: (probes) =>
        allowMoreVisits?.(hostnameOf(origin), visitsPerHost(concurrency) * (8 ** Math.min(probes, 2) - 1)),
    });
    site = { monitor, proof: NO_PROOF, unproven: this.#sitemapSites.has(bareHostnameOf(url)) ? new Set() : undefined };
    this.#sites.set(origin, site);
    return site;
  }

  #giveUp(origin: string, cause: string): void {
    const others = this.#network.targets.filter(({ url }) => originOf(url) !== origin);
    if (this.#siteOf(origin).unproven?.size) {
      throw networkDown(cause, ` To record the pages as they fail, add --dead-host ${hostnameOf(origin)}.`);
    }
    if (others.length === 0) throw networkDown(cause, "");
    if (!this.#context.isOptional?.(origin)) {
      throw networkDown(cause, ` If that host is gone for good, add --dead-host ${hostnameOf(origin)}.`);
    }
    this.#context.notify(
      `${origin} is still down, so its URLs are recorded as they fail. --retry-broken requests them again.`,
    );
    const site = this.#siteOf(origin);
    site.proof = NO_PROOF;
    site.monitor.targets = [];
    this.#network.targets = others;
  }

  readonly #probe = async (
    { url, external, diverted }: ProbeTarget,
    signal: AbortSignal,
    pastCache = false,
  ): Promise<string | undefined> => {
    const request = asProbe({ ...downloadRequest(external ? 1 : PROBE_BYTES), external });
    let result = await this.#visit(url, signal, request);
    if (pastCache && result.record.state === "ok" && mayBeCached(result))
      result = (await this.#failurePastCache(url, request, signal)) ?? result;
    if (!(external ? result.record.status === undefined : this.isProvisional(url, request, result))) return undefined;
    const target = diversionOf(url, result);
    if (target === undefined) return `${url} responded before and now fails (${describeResult(result)})`;
    if (!diverted && (await this.#leadsToPage(target, request, signal))) return undefined;
    return `${url} responded before and now redirects to ${withoutQuery(target)}`;
  };

  /**
   * Requests a page under a URL that no cache has: with a new parameter, or under a new name if the cache ignores that.
   * A site that is up may refuse either, so only a failure that points to the server behind the cache is returned.
   */
  async #failurePastCache(url: string, request: ProbeRequest, signal: AbortSignal): Promise<VisitResult | undefined> {
    const name = `sitetrie-probe-${Math.random().toString(36).slice(2)}`;
    const [page] = url.split("#");
    for (const [unique, isDown] of [
      [`${page}${page.includes("?") ? "&" : "?"}${name}`, mayBeBehindCache],
      [new URL(name, url).href, isGatewayFailure],
    ] as const) {
      if (!this.#context.mayRequest?.(unique)) continue;
      const result = await this.#visit(unique, signal, request);
      if (isDown(result)) return result;
      if (!isCacheHit(result)) break;
    }
    return undefined;
  }

  /**
   * A page that worked may be sent to a login, or through a gate that renews a cookie. The site is then up. A target
   * that the crawl may not request is taken for a maintenance page, as the site serves no page of its own any more.
   */
  async #leadsToPage(target: string, request: ProbeRequest, signal: AbortSignal): Promise<boolean> {
    let endsSession = false;
    const mayFollow = (url: string): boolean => {
      endsSession = isSessionUrl(url);
      return !endsSession && !namesMaintenance(url) && this.#context.mayRequest?.(url) === true;
    };
    if (!mayFollow(target)) return false;
    const { result } = await followRedirects(this.#visit, target, request, signal, mayFollow);
    return endsSession || result.record.state === "ok";
  }
}

/** A redirect to such a URL shows a lost login, which is recorded. Waiting would not bring it back. */
const isSessionUrl = (url: string): boolean => isLoginUrl(url) || isLogoutUrl(url);

function networkDown(cause: string, remedy: string): SitetrieError {
  return new SitetrieError("NETWORK_DOWN", `The network or the server has dropped out: ${cause}.${remedy}`);
}
