import { isIP } from "node:net";
import { codeOf } from "../../util/errors.js";
import { Failure } from "./failure.js";

const TTL_MS = 60_000;
const MAX_CACHED_NAMES = 2048;

/** The addresses of a hostname, in the order in which to try them. */
export type Lookup = (host: string) => Promise<readonly string[]>;

/** Caches the system's lookup of each name for a minute, for all connections. Failures are not cached. */
export function cachedLookup(overrides: Readonly<Record<string, string>>): Lookup {
  const cache = new Map<string, { expiresAt: number; addresses: Promise<readonly string[]> }>();
  return async (host) => {
    if (Object.hasOwn(overrides, host)) return [overrides[host]];
    if (isIP(host)) return [host];
    let entry = cache.get(host);
    if (!entry || entry.expiresAt < Date.now()) {
      cache.delete(host);
      if (cache.size >= MAX_CACHED_NAMES) cache.delete(cache.keys().next().value as string);
      entry = { expiresAt: Date.now() + TTL_MS, addresses: systemLookup(host) };
      cache.set(host, entry);
      entry.addresses.catch(() => cache.delete(host));
    }
    return entry.addresses;
  };
}

export const isLocalhost = (host: string): boolean => /(^|\.)localhost\.?$/.test(host);

async function systemLookup(host: string): Promise<readonly string[]> {
  // Browsers resolve localhost names themselves (RFC 6761), because many systems do not.
  if (isLocalhost(host)) return ["127.0.0.1", "::1"];
  try {
    const found = await process.getBuiltinModule("node:dns").promises.lookup(host, { all: true });
    // The address families are interleaved (RFC 8305), so that an unreachable family costs only one attempt.
    const first = found.filter(({ family }) => family === found[0].family);
    const second = found.filter(({ family }) => family !== found[0].family);
    return found.flatMap((_, at) => [first[at], second[at]]).flatMap((entry) => (entry ? [entry.address] : []));
  } catch (error) {
    const code = codeOf(error);
    throw new Failure("dns", code === "ENOTFOUND" ? `${host} is not a known host` : `cannot look up ${host} (${code})`);
  }
}
