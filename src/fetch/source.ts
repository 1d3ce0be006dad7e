import { setImmediate } from "node:timers/promises";
import { SitetrieError } from "../core/errors.js";
import { packLinks } from "../core/links.js";
import { broken, type Transport } from "../core/visitor.js";
import { messageOf } from "../util/errors.js";

type Links = Iterable<string> | null | undefined;
export type GetUrls = (url: string) => Links | PromiseLike<Links>;

/** Links from somewhere other than HTTP. A `URL` names a module that exports `getUrls`, to be run on worker threads. */
export type Source =
  | GetUrls
  | { getUrls: GetUrls }
  | ReadonlyMap<string, Iterable<string>>
  | Readonly<Record<string, Iterable<string>>>
  | URL;

/** A source that answers at once would keep timers, and so commits and abort signals, from ever running. */
const MAX_MS_WITHOUT_PAUSE = 20;

export function getUrlsOf(source: Exclude<Source, URL>): GetUrls {
  if (typeof source === "function") return source;
  if (source instanceof Map) return (url) => source.get(url);
  const object = source as Record<string, Iterable<string>> & { getUrls?: unknown };
  if (typeof object.getUrls === "function") return (url) => (source as { getUrls: GetUrls }).getUrls(url);
  return (url) => (Object.hasOwn(object, url) ? object[url] : undefined);
}

export function openSource(getUrls: GetUrls): Transport {
  let pausedAt = performance.now();
  return {
    async visit(url, signal) {
      if (performance.now() - pausedAt > MAX_MS_WITHOUT_PAUSE) {
        await setImmediate();
        pausedAt = performance.now();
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
