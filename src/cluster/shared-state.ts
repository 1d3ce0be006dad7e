import { hostnameOf } from "../core/origin.js";
import type { CrawlState } from "../fetch/fetcher.js";
import type { RobotsStore } from "../fetch/robots/cache.js";
import { sleep } from "../util/sleep.js";
import type { Broker } from "./broker.js";
import { keyOf, partitionOf } from "./protocol.js";

/** The prefix of the fields in the shared hash that hold the `CrawlState`. Crawl files store these field names too. */
export const STATE_PREFIX = "memory ";
const ROBOTS_FRESH_MS = 24 * 3600_000;

/** What a worker needs in order to work on one crawl. */
export interface WorkerContext {
  readonly broker: Broker;
  readonly crawl: string;
  readonly worker: string;
  readonly leaseMs: number;
  readonly signal: AbortSignal;
  fail(error: unknown): void;
}

export async function readShared(broker: Broker, crawl: string): Promise<Map<string, string>> {
  const flat = await broker.run<string[]>("getShared", keyOf(crawl, 0));
  const fields = new Map<string, string>();
  for (let at = 0; at < flat.length; at += 2) fields.set(flat[at], flat[at + 1]);
  return fields;
}

/** `fields` is this worker's copy of the shared hash. */
export function sharedState({ broker, crawl, fail }: WorkerContext, fields: Map<string, string>): CrawlState {
  return {
    get: (key) => fields.get(STATE_PREFIX + key),
    set(key, value) {
      fields.set(STATE_PREFIX + key, value);
      broker.run("setShared", keyOf(crawl, 0), [STATE_PREFIX + key, value]).catch(fail);
    },
  };
}

/** One worker fetches an origin's robots.txt, and the others wait for its copy. */
export function sharedRobots({ broker, crawl, worker, leaseMs, signal, fail }: WorkerContext): RobotsStore {
  return async (origin, fetch) => {
    const key = keyOf(crawl, partitionOf(hostnameOf(origin)));
    const call = (keepMs: number, ...file: string[]) =>
      broker.run<string | number>("robots", key, [origin, worker, Math.ceil(keepMs), ...file]);
    for (let waitMs = 10; ; waitMs = Math.min(2 * waitMs, 250)) {
      const found = await call(leaseMs);
      if (typeof found === "string") return JSON.parse(found);
      if (found === 1) break;
      await sleep(waitMs, signal);
    }
    const renewal = setInterval(() => call(leaseMs).catch(fail), leaseMs / 4);
    let stored = "";
    try {
      const file = await fetch();
      // A failure is not shared, because it may be a problem of this machine alone.
      if ("text" in file) stored = JSON.stringify(file);
      return file;
    } finally {
      clearInterval(renewal);
      await call(ROBOTS_FRESH_MS, stored);
    }
  };
}
