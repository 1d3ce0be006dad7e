import { setImmediate } from "node:timers/promises";
import { SitetrieError } from "../core/errors.js";
import { packLinks } from "../core/links.js";
import { broken, type Transport, type VisitResult } from "../core/visitor.js";
import { MAX_TIMER_MS } from "../options/values.js";
import { messageOf } from "../util/errors.js";
import { abortListeners, seconds } from "../util/sleep.js";

type Links = Iterable<string> | null | undefined;
/** Returns the absolute URLs that `url` links to. If it throws or rejects, that node is `broken`. */
export type GetUrls = (url: string) => Links | PromiseLike<Links>;

/**
 * Provides links instead of HTTP. It is a function, an object with a `getUrls` method, a `Map` or record from URL to
 * links, or the `URL` of a module that exports `getUrls`. A module runs on worker threads.
 */
export type Source =
  | GetUrls
  | { getUrls: GetUrls }
  | ReadonlyMap<string, Iterable<string>>
  | Readonly<Record<string, Iterable<string>>>
  | URL;

/** Without a regular yield, a synchronous source would starve the timers that commit the crawl and abort it. */
const YIELD_INTERVAL_MS = 20;

export function getUrlsOf(source: Exclude<Source, URL>): GetUrls {
  if (typeof source === "function") return source;
  if (source instanceof Map) return (url) => source.get(url);
  const object = source as Record<string, Iterable<string>> & { getUrls?: unknown };
  if (typeof object.getUrls === "function") return (url) => (source as { getUrls: GetUrls }).getUrls(url);
  return (url) => (Object.hasOwn(object, url) ? object[url] : undefined);
}

export function openSource(getUrls: GetUrls): Transport {
  let yieldedAt = performance.now();
  return {
    async visit(url, signal) {
      if (performance.now() - yieldedAt > YIELD_INTERVAL_MS) {
        await setImmediate();
        yieldedAt = performance.now();
        signal.throwIfAborted();
      }
      try {
        const found = (await getUrls(url)) ?? [];
        if (typeof found === "string") throw new TypeError("getUrls must return a list of URLs, not one string");
        const links = new Set<string>();
        for (const link of found) links.add(String(link));
        links.delete(url);
        return { record: { state: "ok", links: packLinks([...links]), facts: {} } };
      } catch (error) {
        return broken("source", messageOf(error));
      }
    },
    close: async () => {},
  };
}

export const timedOut = (ms: number): VisitResult => broken("timeout", `it took longer than ${seconds(ms)}`);

/** Gives up on a call that takes too long. The call itself cannot be stopped, and its result is dropped. */
export function withTimeout(source: Transport, ms: number): Transport {
  if (ms === MAX_TIMER_MS) return source;
  return {
    ...source,
    visit: (url, signal) =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(() => end(resolve, timedOut(ms)), ms);
        const stop = (): void => end(reject, signal.reason);
        function end<Value>(settle: (value: Value) => void, value: Value): void {
          clearTimeout(timer);
          abortListeners(signal).delete(stop);
          settle(value);
        }
        abortListeners(signal).add(stop);
        source.visit(url, signal).then((result) => end(resolve, result), stop);
      }),
  };
}

export async function openModule(url: string): Promise<Transport> {
  let exported: { getUrls?: unknown; default?: { getUrls?: unknown } };
  try {
    exported = await import(url);
  } catch (error) {
    throw new SitetrieError("BAD_SOURCE", `Cannot load the source ${url}: ${messageOf(error)}`);
  }
  const owner = exported.getUrls === undefined ? exported.default : exported;
  if (typeof owner?.getUrls === "function") return openSource(getUrlsOf(owner as { getUrls: GetUrls }));
  throw new SitetrieError("BAD_SOURCE", `The source ${url} exports no getUrls. Add: export function getUrls(url) {}`);
}
