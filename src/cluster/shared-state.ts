import { hostnameOf } from "../core/origin.js";
import type { CrawlState } from "../fetch/fetcher.js";
import type { RobotsStore } from "../fetch/robots/cache.js";
import { sleep } from "../util/sleep.js";
import type { Broker } from "./broker.js";
import { keyOf, partitionOf } from "./protocol.js";

/** Begins the fields of the shared hash that hold the workers' `Memory`. */
export const MEMORY = "memory ";
const ROBOTS_FRESH_MS = 24 * 3600_000;

/** One worker's part in one crawl. */
export interface WorkerContext {
  readonly engine: Broker;
  readonly crawl: string;
  readonly worker: string;
  readonly leaseMs: number;
  readonly signal: AbortSignal;
  fail(error: unknown): void;
}

export async function readShared(engine: Broker, crawl: string): Promise<Map<string, string>> {
  const flat = await engine.run<string[]>("shared", keyOf(crawl, 0));
  const fields = new Map<string, string>();
  for (let at = 0; at < flat.length; at += 2) fields.set(flat[at], flat[at + 1]);
  return fields;
}

/** `fields` is this worker's copy of the shared hash. */
export function sharedMemory({ engine, crawl, fail }: WorkerContext, fields: Map<string, string>): CrawlState {
  return {
    get: (key) => fields.get(MEMORY + key),
    set(key, value) {
      fields.set(MEMORY + key, value);
      engine.run("share", keyOf(crawl, 0), [MEMORY + key, value]).catch(fail);
    },
  };
}

/** One worker fetches an origin's robots.txt, and the others wait for its copy. */
export function sharedRobots({ engine, crawl, worker, leaseMs, signal, fail }: WorkerContext): RobotsStore {
  return async (origin, fetch) => {
    const key = keyOf(crawl, partitionOf(hostnameOf(origin)));
    const step = (keepMs: number, ...file: string[]) =>
      engine.run<string | number>("robots", key, [origin, worker, Math.ceil(keepMs), ...file]);
    for (let waitMs = 10; ; waitMs = Math.min(2 * waitMs, 250)) {
      const found = await step(leaseMs);
      if (typeof found === "string") return JSON.parse(found);
      if (found === 1) break;
      await sleep(waitMs, signal);
    }
    const renewal = setInterval(() => step(leaseMs).catch(fail), leaseMs / 4);
    let stored = "";
    try {
      const file = await fetch();
      // A failure may be this machine's own.
      if ("text" in file) stored = JSON.stringify(file);
      return file;
    } finally {
      clearInterval(renewal);
      await step(ROBOTS_FRESH_MS, stored);
    }
  };
}
