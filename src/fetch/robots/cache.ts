import { originOf } from "../../core/origin.js";
import type { Reason } from "../../core/records.js";
import type { Visitor } from "../../core/visitor.js";
import { emptyResult, type VisitResult } from "../../core/visitor.js";
import { LruCache } from "../../util/lru-cache.js";
import { describeFailure, download } from "../download.js";
import { MAX_ROBOTS_BYTES, parseRobots, type Robots, robotsText } from "./parse.js";

const TOKEN = "sitetrie";
/** RFC 9309 section 2.4. */
const FRESH_MS = 24 * 3600_000;
/** A failure is not believed until it has happened this often, or a moment's outage would burn a whole queue. */
const FAILURES_DOUBTED = 3;
const FAILURE_KEPT_MS = 15_000;
const CACHE_BYTES = 16 << 20;

/** Why no URL of an origin may be requested. */
export interface RobotsFailure {
  readonly state: "broken" | "skipped";
  readonly reason: Reason;
  readonly message: string;
  readonly robotsUnavailable?: boolean;
}

/** What came of asking an origin for its robots.txt. Plain JSON. `text` is empty when there is no such file. */
export type RobotsFile = { readonly text: string } | { readonly failure: RobotsFailure };

/** Lets several processes share one fetch: gives a stored file, or calls `fetch`. It should not store a failure. */
export type RobotsStore = (origin: string, fetch: () => Promise<RobotsFile>) => Promise<RobotsFile>;

export interface Known {
  readonly robots: Robots;
  readonly failure?: RobotsFailure;
  /** Fetches that have failed in a row. */
  readonly failures: number;
  readonly staleAt: number;
  /** Roughly, in memory. */
  readonly bytes: number;
}

/** The result for any URL of an origin whose robots.txt could not be read. */
export function resultOfFailure({ state, reason, message, robotsUnavailable }: RobotsFailure): VisitResult {
  return { ...emptyResult({ state, reason }, message), robotsUnavailable };
}

const NO_RULES = parseRobots("", TOKEN);

/** The robots.txt of each origin, fetched once however many visits wait for it. */
export class RobotsCache {
  readonly #known = new LruCache<Known>(CACHE_BYTES, (known) => known.bytes);
  readonly #loading = new Map<string, Promise<Known>>();
  readonly #visit: Visitor;
  readonly #store: RobotsStore;

  constructor(visit: Visitor, store: RobotsStore = (_origin, fetch) => fetch()) {
    this.#visit = visit;
    this.#store = store;
  }

  /** No promise when the file is at hand. */
  get(origin: string, signal: AbortSignal): Known | Promise<Known> {
    const known = this.#known.get(origin);
    if (known && Date.now() < known.staleAt) return known;
    let loading = this.#loading.get(origin);
    if (!loading) {
      loading = this.#load(origin, signal, known).finally(() => this.#loading.delete(origin));
      this.#loading.set(origin, loading);
    }
    return loading;
  }

  async #load(origin: string, signal: AbortSignal, before: Known | undefined): Promise<Known> {
    const began = Date.now();
    const file = await this.#store(origin, () => this.#fetch(origin, signal));
    if ("text" in file) return this.#keep(origin, file.text);
    const failures = (before?.failures ?? 0) + 1;
    // The longer a failure takes, the longer it is kept, so that a crawl does not spend its time on timeouts.
    const keptMs = failures < FAILURES_DOUBTED ? 0 : Math.max(FAILURE_KEPT_MS, 4 * (Date.now() - began));
    // Yesterday's rules serve while today's cannot be had.
    const rest = before && !before.failure ? before : { robots: NO_RULES, failure: file.failure, bytes: 1000 };
    const known = { ...rest, failures, staleAt: Date.now() + keptMs };
    this.#known.set(origin, known);
    return known;
  }

  #keep(origin: string, text: string): Known {
    const robots = text === "" ? NO_RULES : parseRobots(text, TOKEN);
    const known = { robots, failures: 0, staleAt: Date.now() + FRESH_MS, bytes: 500 + 10 * text.length };
    this.#known.set(origin, known);
    return known;
  }

  async #fetch(origin: string, signal: AbortSignal): Promise<RobotsFile> {
    const url = `${origin}/robots.txt`;
    const { outcome, chain } = await download(this.#visit, url, MAX_ROBOTS_BYTES + 1, signal, () => true);
    const { state, reason = "http", status = 0 } = outcome.record;
    const cause = `${url} ${chain.length > 1 ? `leads to ${chain.at(-1)}, which ` : ""}${describeFailure(outcome)}`;
    if (reason === "private" && chain.length === 1) {
      return { failure: { state: "skipped", reason, message: outcome.message ?? cause } };
    }
    if (reason === "private" || (reason === "http" && status >= 500 && status < 600)) {
      const message = `${cause}, and a site whose rules cannot be read is closed. If it is yours, use --no-robots.`;
      return { failure: { state: "skipped", reason: "robots", message, robotsUnavailable: reason === "http" } };
    }
    if (state === "broken" && reason !== "http" && reason !== "redirect-loop") {
      // These fail before a path is sent, so the page itself would fail in the same words.
      const sameForAll = chain.length === 1 && (reason === "dns" || reason === "refused" || reason === "tls");
      const message = sameForAll ? (outcome.message ?? cause) : `${cause}. --no-robots goes on without it.`;
      return { failure: { state, reason, message } };
    }
    const text = outcome.response?.body ? robotsText(outcome.response.body) : "";
    // A site that redirects to https or to its www twin has now given that origin's file too.
    for (const hop of state === "ok" || status === 404 ? chain.slice(1) : []) {
      if (hop === `${originOf(hop)}/robots.txt`) this.#keep(originOf(hop), text);
    }
    return { text };
  }
}
