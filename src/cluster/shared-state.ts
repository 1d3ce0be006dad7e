import { hostnameOf } from "../core/origin.js";
import type { CrawlState } from "../fetch/fetcher.js";
import type { RobotsStore } from "../fetch/robots/cache.js";
import { sleep } from "../util/sleep.js";
import type { Broker } from "./broker.js";
import type { CrawlKey } from "./crawl-key.js";
import { keyOf, partitionOf } from "./protocol.js";

/** The prefix of the fields in the shared hash that hold the `CrawlState`. Crawl files store these field names too. */
export const STATE_PREFIX = "memory ";
/** The prefix of the fields in the shared hash that are not sealed with the crawl's key. */
export const PUBLIC_PREFIX = "public ";
const ROBOTS_FRESH_MS = 24 * 3600_000;

/** What the collector and the workers need in order to read and write one crawl. */
export interface CrawlAccess {
  readonly broker: Broker;
  readonly crawl: string;
  readonly crawlKey: CrawlKey;
}

/** What a worker needs in order to work on one crawl. */
export interface WorkerContext extends CrawlAccess {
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

/** Decrypts the result of `readShared`. */
export function openShared(crawlKey: CrawlKey, fields: Map<string, string>): Map<string, string> {
  const sealed = [...fields].filter(([field]) => !field.startsWith(PUBLIC_PREFIX));
  return new Map(sealed.map(([field, value]) => [field, crawlKey.openText(value)]));
}

export async function writeShared(
  { broker, crawl, crawlKey }: CrawlAccess,
  fields: Record<string, string>,
): Promise<void> {
  const args = Object.entries(fields).flatMap(([field, value]) => [
    field,
    field.startsWith(PUBLIC_PREFIX) ? value : crawlKey.sealText(value),
  ]);
  await broker.run("setShared", keyOf(crawl, 0), args);
}

/** `fields` is this worker's copy of the shared hash. */
export function sharedState(context: WorkerContext, fields: Map<string, string>): CrawlState {
  return {
    get: (key) => fields.get(STATE_PREFIX + key),
    set(key, value) {
      fields.set(STATE_PREFIX + key, value);
      writeShared(context, { [STATE_PREFIX + key]: value }).catch(context.fail);
    },
  };
}

/** One worker fetches an origin's robots.txt, and the others wait for its copy. */
export function sharedRobots({ broker, crawl, crawlKey, worker, leaseMs, signal, fail }: WorkerContext): RobotsStore {
  return async (origin, fetch) => {
    const key = keyOf(crawl, partitionOf(hostnameOf(origin)));
    const call = (keepMs: number, ...file: string[]) =>
      broker.run<string | number>("robots", key, [crawlKey.digest(origin), worker, Math.ceil(keepMs), ...file]);
    for (let waitMs = 10; ; waitMs = Math.min(2 * waitMs, 250)) {
      const found = await call(leaseMs);
      if (typeof found === "string") return JSON.parse(crawlKey.openText(found));
      if (found === 1) break;
      await sleep(waitMs, signal);
    }
    const renewal = setInterval(() => call(leaseMs).catch(fail), leaseMs / 4);
    let stored = "";
    try {
      const file = await fetch();
      // A failure is not shared, because it may be a problem of this machine alone.
      if ("text" in file) stored = crawlKey.sealText(JSON.stringify(file));
      return file;
    } finally {
      clearInterval(renewal);
      await call(ROBOTS_FRESH_MS, stored);
    }
  };
}
