import type { StoredCookie } from "../fetch/middleware/cookie-jar.js";

/** The parameters of `Network.setCookie`. A cookie without a `domain` is for the host of its `url` alone. */
export interface BrowserCookie {
  readonly name: string;
  readonly value: string;
  readonly url: string;
  readonly path: string;
  readonly domain?: string;
  readonly secure?: boolean;
  readonly httpOnly?: boolean;
}

export const nameOf = (pair: string): string => pair.split("=", 1)[0].trim();

function split(pair: string): Pick<BrowserCookie, "name" | "value"> {
  const [, name = "", value = pair] = /^([^=]*)=(.*)/.exec(Buffer.from(pair, "latin1").toString()) ?? [];
  return { name, value };
}

/**
 * Returns the cookies that a page starts with. `stored` are those of its site, and `sent` is the header with which it was
 * requested. The user's own cookies are only in the header. They apply to the whole host, and replace any of their name.
 */
export function browserCookies(url: string, stored: readonly StoredCookie[], sent = ""): BrowserCookie[] {
  const pairs = sent.split(";").map((pair) => pair.trim());
  const own = pairs.filter((pair) => pair !== "" && !stored.some((cookie) => cookie.pair === pair));
  const kept = stored.filter(({ name }) => !own.some((pair) => nameOf(pair) === name));
  return [
    ...own.map((pair) => ({ ...split(pair), url, path: "/" })),
    ...kept.map(({ pair, domain, hostOnly, path, secure, httpOnly }) => ({
      ...{ ...split(pair), path, secure, httpOnly, url: `${secure ? "https" : "http"}://${domain}/` },
      ...(!hostOnly && { domain: `.${domain}` }),
    })),
  ];
}

/** Returns the `Set-Cookie` line for a cookie of the browser. */
export function cookieLine({ name, value, domain = "", path, secure }: Omit<BrowserCookie, "url">): string {
  return `${name}=${value}; Path=${path}${domain.startsWith(".") ? `; Domain=${domain}` : ""}${secure ? "; Secure" : ""}`;
}
