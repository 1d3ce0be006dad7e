import { FOLLOW, type Link } from "../core/links.js";
import { originOf } from "../core/origin.js";
import { invalidLink, isHttp, normalizeUrl } from "./identity.js";

const MAX_ENTRIES = 4096;
const MAX_KEY_LENGTH = 512;
/** A link with a host, or with a scheme that never depends on the base. */
const ABSOLUTE = /^(?:https?:\/\/|mailto:|tel:|javascript:|data:)/;

/** Each crawl has its own cache, which is keyed by the crawl's list of ignored parameters. */
const caches = new WeakMap<readonly string[], Map<string, Link>>();

/** Resolves a link against a base. A site repeats its menus on every page, so recent results are cached. */
export function resolveLink(text: string, base: string, ignoreParams: readonly string[]): Link {
  const key = keyOf(text, base);
  if (key === undefined || key.length > MAX_KEY_LENGTH) return resolve(text, base, ignoreParams);
  let cache = caches.get(ignoreParams);
  if (cache === undefined || cache.size >= MAX_ENTRIES) {
    cache = new Map();
    caches.set(ignoreParams, cache);
  }
  let link = cache.get(key);
  if (link === undefined) {
    link = resolve(text, base, ignoreParams);
    cache.set(key, link);
  }
  return link;
}

function resolve(text: string, base: string, ignoreParams: readonly string[]): Link {
  const url = normalizeUrl(text, base, ignoreParams);
  return url === undefined ? invalidLink(text) : { url, kind: FOLLOW };
}

/** The cache key is the text and the part of the base that affects it. It is undefined if all of the base might. */
function keyOf(text: string, base: string): string | undefined {
  if (ABSOLUTE.test(text)) return ` ${text}`;
  if (!isHttp(base)) return undefined;
  if (text[0] === "/") return `${originOf(base)} ${text}`;
  if (!/^[^\0- ?#:][^:]*$/.test(text)) return undefined;
  return `${base.slice(0, base.lastIndexOf("/") + 1)} ${text}`;
}
