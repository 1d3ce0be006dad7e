import { isIP } from "node:net";
import { isOutOfDescriptors } from "../../util/errors.js";
import { seconds } from "../../util/sleep.js";
import type { HttpSettings } from "../settings.js";
import { Failure } from "./failure.js";
import type { HostLookup } from "./resolver.js";

const TTL_MS = 60_000;
const MAX_CACHED_NAMES = 2048;

/** The addresses of a hostname, in the order in which to try them. */
export type Lookup = (host: string, primary: boolean) => Promise<readonly string[]>;

/** Caches the lookup of each name for a minute, for all connections. Failures are not cached. */
export function cachedLookup({ resolve: overrides, timeout }: HttpSettings, lookup: HostLookup): Lookup {
  const cache = new Map<string, { expiresAt: number; addresses: readonly string[] }>();
  return async (host, primary) => {
    if (Object.hasOwn(overrides, host)) return [overrides[host]];
    if (isIP(host)) return [host];
    // Browsers resolve localhost names themselves (RFC 6761), because many systems do not.
    if (isLocalhost(host)) return ["127.0.0.1", "::1"];
    const entry = cache.get(host);
    if (entry && entry.expiresAt > Date.now()) return entry.addresses;
    const result = await lookup(host, primary);
    if (typeof result === "string") throw lookupError(host, result, timeout);
    cache.delete(host);
    if (cache.size >= MAX_CACHED_NAMES) cache.delete(cache.keys().next().value as string);
    cache.set(host, { expiresAt: Date.now() + TTL_MS, addresses: result });
    return result;
  };
}

export const isLocalhost = (host: string): boolean => /(^|\.)localhost\.?$/.test(host);

function lookupError(host: string, code: string, timeoutMs: number): Error {
  if (isOutOfDescriptors({ code })) return Object.assign(new Error(`Cannot look up ${host} (${code})`), { code });
  if (code === "ETIMEDOUT") {
    return new Failure("timeout", `no address for ${host} within ${seconds(timeoutMs)}: use --timeout to wait longer`);
  }
  return new Failure("dns", code === "ENOTFOUND" ? `${host} is not a known host` : `cannot look up ${host} (${code})`);
}
