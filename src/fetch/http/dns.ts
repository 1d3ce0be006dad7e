import { isIP } from "node:net";
import { codeOf } from "../../util/errors.js";
import { Failure } from "./failure.js";

const KEPT_MS = 60_000;
const MAX_NAMES = 2048;

/** The addresses of a hostname, in the order in which to try them. */
export type Lookup = (host: string) => Promise<readonly string[]>;

/** Asks the system once a minute for each name, however many connections need it. A failure is not remembered. */
export function cachedLookup(fixed: Readonly<Record<string, string>>): Lookup {
  const known = new Map<string, { until: number; addresses: Promise<readonly string[]> }>();
  return async (host) => {
    if (Object.hasOwn(fixed, host)) return [fixed[host]];
    if (isIP(host)) return [host];
    let entry = known.get(host);
    if (!entry || entry.until < Date.now()) {
      known.delete(host);
      if (known.size >= MAX_NAMES) known.delete(known.keys().next().value as string);
      entry = { until: Date.now() + KEPT_MS, addresses: ask(host) };
      known.set(host, entry);
      entry.addresses.catch(() => known.delete(host));
    }
    return entry.addresses;
  };
}

export const isLocalhost = (host: string): boolean => /(^|\.)localhost\.?$/.test(host);

async function ask(host: string): Promise<readonly string[]> {
  // RFC 6761. Browsers answer these themselves, as many systems do not.
  if (isLocalhost(host)) return ["127.0.0.1", "::1"];
  try {
    const found = await process.getBuiltinModule("node:dns").promises.lookup(host, { all: true });
    // The families take turns (RFC 8305), so that one which leads nowhere costs one attempt.
    const first = found.filter(({ family }) => family === found[0].family);
    const second = found.filter(({ family }) => family !== found[0].family);
    return found.flatMap((_, at) => [first[at], second[at]]).flatMap((entry) => (entry ? [entry.address] : []));
  } catch (error) {
    const code = codeOf(error);
    throw new Failure("dns", code === "ENOTFOUND" ? `${host} is not a known host` : `cannot look up ${host} (${code})`);
  }
}
