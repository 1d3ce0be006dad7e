import { originOf, withoutOrigin } from "../../core/origin.js";
import type { Reason } from "../../core/records.js";
import type { Visitor } from "../../core/visitor.js";
import { emptyResult, type VisitResult } from "../../core/visitor.js";
import { MAX_ROBOTS_BYTES, parseRobots, type Robots, robotsText } from "../../url/robots-txt.js";
import { LruCache } from "../../util/lru-cache.js";
import { describeFailure, download } from "../download.js";
import { asProbe, type OutageDetector } from "../outage/detector.js";
import { isUnavailable } from "../outage/evidence.js";

const PRODUCT_TOKEN = "sitetrie";
const SEARCH_ENGINES = ["Googlebot", "Bingbot"];
/** RFC 9309 section 2.4 allows a file to be cached for 24 hours. */
const TTL_MS = 24 * 3600_000;
/** A failure is only cached after this many in a row, or a brief outage would fail every queued URL of the origin. */
const FAILURES_BEFORE_CACHING = 3;
const MIN_FAILURE_TTL_MS = 15_000;
const MAX_CACHE_BYTES = 16 << 20;

/** Why no URL of an origin may be requested. */
export interface RobotsFailure {
  readonly state: "broken" | "skipped";
  readonly reason: Reason;
  readonly message: string;
  readonly robotsUnavailable?: boolean;
}

/**
 * The result of fetching an origin's robots.txt, as plain JSON. `text` is empty if there is no such file, and also if it
 * was `withheld` by a 429 or a challenge, which RFC 9309 treats alike.
 */
export type RobotsFile = { readonly text: string; readonly withheld?: boolean } | { readonly failure: RobotsFailure };

/**
 * Lets several processes share one fetch. It returns a stored file or calls `fetch`, and should not store a failure.
 */
export type RobotsStore = (origin: string, fetch: () => Promise<RobotsFile>) => Promise<RobotsFile>;

export interface RobotsEntry {
  readonly robots: Robots;
  readonly text?: string;
  readonly failure?: RobotsFailure;
  readonly withheld?: boolean;
  /** Whether the file allows this path and query to a major search engine. */
  readonly allowsSearchEngine?: (path: string) => boolean;
  /** The number of consecutive failed fetches. */
  readonly failures: number;
  readonly staleAt: number;
  /** The approximate size of the entry in memory. */
  readonly bytes: number;
}

/** The result for any URL of an origin whose robots.txt could not be read. */
export function resultOfFailure({ state, reason, message, robotsUnavailable }: RobotsFailure): VisitResult {
  const result = emptyResult({ state, reason }, message);
  if (reason === "robots") result.record.facts.obstacle = "robots";
  return { ...result, robotsUnavailable };
}

const NO_RULES = parseRobots("", PRODUCT_TOKEN);

/** Caches the robots.txt of each origin. Concurrent visits share one fetch. */
export class RobotsCache {
  readonly #entries = new LruCache<RobotsEntry>(MAX_CACHE_BYTES, (entry) => entry.bytes);
  readonly #loading = new Map<string, Promise<RobotsEntry>>();
  readonly #visit: Visitor;
  readonly #store: RobotsStore;
  readonly #outages: OutageDetector | undefined;

  constructor(visit: Visitor, store: RobotsStore = (_origin, fetch) => fetch(), outages?: OutageDetector) {
    this.#outages = outages;
    this.#visit = visit;
    this.#store = store;
  }

  /** Returns the entry synchronously if it is cached and fresh. */
  get(origin: string, signal: AbortSignal): RobotsEntry | Promise<RobotsEntry> {
    const entry = this.#entries.get(origin);
    if (entry && Date.now() < entry.staleAt) return entry;
    let loading = this.#loading.get(origin);
    if (!loading) {
      loading = this.#load(origin, signal, entry).finally(() => this.#loading.delete(origin));
      this.#loading.set(origin, loading);
    }
    return loading;
  }

  /** Whether the rules that are already known disallow a URL. */
  disallows(url: string): boolean {
    return this.#entries.get(originOf(url))?.robots.rules.disallowingPattern(withoutOrigin(url)) !== undefined;
  }

  async #load(origin: string, signal: AbortSignal, previous: RobotsEntry | undefined): Promise<RobotsEntry> {
    const startedAt = Date.now();
    const hasRules = previous !== undefined && !previous.failure;
    const file = await this.#store(origin, () =>
      hasRules ? this.#fetch(origin, this.#visit, signal) : this.#fetchRequired(origin, signal),
    );
    if ("text" in file) return this.#cache(origin, file.text, file.withheld);
    const failures = (previous?.failures ?? 0) + 1;
    // A slow failure is cached for longer, so that a crawl does not spend its time on timeouts.
    const ttlMs = failures < FAILURES_BEFORE_CACHING ? 0 : Math.max(MIN_FAILURE_TTL_MS, 4 * (Date.now() - startedAt));
    // Stale rules stay in force while the file cannot be fetched.
    const rest = hasRules ? previous : { robots: NO_RULES, failure: file.failure, bytes: 1000 };
    const entry = { ...rest, failures, staleAt: Date.now() + ttlMs };
    this.#entries.set(origin, entry);
    return entry;
  }

  #cache(origin: string, text: string, withheld?: boolean): RobotsEntry {
    const robots = text === "" ? NO_RULES : parseRobots(text, PRODUCT_TOKEN);
    let engines: Robots[] | undefined;
    const allowsSearchEngine = (path: string): boolean => {
      engines ??= SEARCH_ENGINES.map((token) => parseRobots(text, token));
      return engines.some(({ rules }) => rules.disallowingPattern(path) === undefined);
    };
    const bytes = 500 + 10 * text.length;
    const entry = { robots, text, withheld, allowsSearchEngine, failures: 0, staleAt: Date.now() + TTL_MS, bytes };
    this.#entries.set(origin, entry);
    return entry;
  }

  /** Without the file, every URL of the origin would be skipped. On a site that has been crawled, that is an outage. */
  async #fetchRequired(origin: string, signal: AbortSignal): Promise<RobotsFile> {
    let file = await this.#fetch(origin, this.#visit, signal);
    const cause = causeOfOutage(file);
    if (cause === undefined) return file;
    const probe: Visitor = (url, signal, request) => this.#visit(url, signal, asProbe(request));
    const retry = async (): Promise<string | undefined> => {
      file = await this.#fetch(origin, probe, signal);
      return causeOfOutage(file);
    };
    await this.#outages?.waitForFile(origin, cause, retry, signal);
    return file;
  }

  async #fetch(origin: string, visit: Visitor, signal: AbortSignal): Promise<RobotsFile> {
    const url = `${origin}/robots.txt`;
    const { result, chain } = await download(visit, url, MAX_ROBOTS_BYTES + 1, signal, () => true);
    const { state, reason = "http", status = 0 } = result.record;
    const cause = `${url} ${chain.length > 1 ? `leads to ${chain.at(-1)}, which ` : ""}${describeFailure(result)}`;
    if (reason === "private" && chain.length === 1) {
      return { failure: { state: "skipped", reason, message: result.message ?? cause } };
    }
    if (reason === "private" || (state === "broken" && reason === "http" && status >= 500 && status < 600)) {
      const message = `${cause}, so the whole site counts as disallowed. If the site is yours, use --no-robots.`;
      return { failure: { state: "skipped", reason: "robots", message, robotsUnavailable: reason === "http" } };
    }
    if (state === "broken" && reason !== "http" && reason !== "redirect-loop") {
      // These failures happen before a path is sent, so the page itself would fail with the same message.
      const sameForAll = chain.length === 1 && (reason === "dns" || reason === "refused" || reason === "tls");
      const message = sameForAll ? (result.message ?? cause) : `${cause}. Use --no-robots to crawl without it.`;
      return { failure: { state, reason, message } };
    }
    const text = result.response?.body ? robotsText(result.response.body) : "";
    // A redirect to https or to the `www` alias has fetched that origin's file too.
    for (const hop of state === "ok" || status === 404 ? chain.slice(1) : []) {
      if (hop === `${originOf(hop)}/robots.txt`) this.#cache(originOf(hop), text);
    }
    return { text, withheld: isUnavailable(result) };
  }
}

function causeOfOutage(file: RobotsFile): string | undefined {
  if ("text" in file || !(file.failure.state === "broken" || file.failure.robotsUnavailable)) return undefined;
  return file.failure.message.replace(/\.$/, "");
}
