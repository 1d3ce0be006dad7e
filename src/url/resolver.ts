import { FOLLOW, type Link } from "../core/links.js";
import { originOf } from "../core/origin.js";
import { identify, invalidLink, isHttp } from "./identity.js";

const MAX_ENTRIES = 4096;
const MAX_KEY_LENGTH = 512;
/** With a host, or with a scheme that never leans on the base. */
const ABSOLUTE = /^(?:https?:\/\/|mailto:|tel:|javascript:|data:)/;

/** By the list of ignored parameters, which stands for the crawl. */
const caches = new WeakMap<readonly string[], Map<string, Link>>();

/** The link that a text stands for. A site repeats its menus on every page, so recent answers are kept. */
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
  const url = identify(text, base, ignoreParams);
  return url === undefined ? invalidLink(text) : { url, kind: FOLLOW };
}

/** The text with as much of the base as bears on it, or undefined if that may be all of it. */
function keyOf(text: string, base: string): string | undefined {
  if (ABSOLUTE.test(text)) return ` ${text}`;
  if (!isHttp(base)) return undefined;
  if (text[0] === "/") return `${originOf(base)} ${text}`;
  if (!/^[^\0- ?#:][^:]*$/.test(text)) return undefined;
  return `${base.slice(0, base.lastIndexOf("/") + 1)} ${text}`;
}
