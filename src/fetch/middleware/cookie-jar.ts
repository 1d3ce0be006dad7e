import { Cookie, defaultPath, domainMatch, getPublicSuffix, pathMatch } from "tough-cookie";
import { hostnameOf } from "../../core/origin.js";
import { normalizeEscapes } from "../../url/identity.js";
import { pathOf } from "../../url/page-urls.js";
import { LruCache } from "../../util/lru-cache.js";

// The first two limits are those of browsers.
const MAX_COOKIES_PER_SITE = 180;
const MAX_COOKIE_LENGTH = 4096;
const MAX_JAR_BYTES = 16 << 20;

/** A cookie that the crawl starts with, as if `url` had sent this `Set-Cookie` line. */
export interface InitialCookie {
  readonly url: string;
  readonly line: string;
}

export interface StoredCookie {
  readonly name: string;
  readonly pair: string;
  readonly domain: string;
  readonly hostOnly: boolean;
  readonly path: string;
  readonly secure: boolean;
  readonly httpOnly: boolean;
  readonly expiresAt: number;
}

/**
 * Stores cookies as RFC 6265 specifies. tough-cookie parses and matches them, but its own store is unbounded and
 * searches every path that it has seen, so a site that sets one cookie in each folder would make a crawl quadratic.
 */
export class CookieJar {
  readonly #sites = new LruCache<readonly StoredCookie[]>(MAX_JAR_BYTES, (cookies) =>
    cookies.reduce((sum, { pair, path }) => sum + 200 + pair.length + path.length, 100),
  );

  constructor(initial: readonly InitialCookie[] = []) {
    for (const { url, line } of initial) this.store(url, [line], 0);
  }

  /** `skewMs` is added to an `Expires` date, to convert it from the server's clock. */
  store(url: string, lines: readonly string[], skewMs: number): void {
    const site = siteOf(hostnameOf(url));
    const now = Date.now();
    let cookies = this.#sites.get(site) ?? [];
    for (const line of lines) {
      const cookie = parse(line, url, site, skewMs);
      if (!cookie) continue;
      const { name, domain, path } = cookie;
      const at = cookies.findIndex((old) => old.name === name && old.domain === domain && old.path === path);
      cookies = (at < 0 ? [...cookies, cookie] : cookies.with(at, cookie)).filter((stored) => stored.expiresAt > now);
      // A cookie with a specific path is evicted first, so that per-folder cookies cannot evict the session cookie.
      if (cookies.length > MAX_COOKIES_PER_SITE) {
        const narrow = cookies.findIndex((stored) => stored.path !== "/");
        cookies = cookies.toSpliced(Math.max(narrow, 0), 1);
      }
    }
    this.#sites.set(site, cookies);
  }

  /** Returns the cookies of a URL's whole site, for a browser to choose from. */
  ofSite(url: string): StoredCookie[] {
    return (this.#sites.get(siteOf(hostnameOf(url))) ?? []).filter((cookie) => cookie.expiresAt > Date.now());
  }

  /** Returns the Cookie header for a URL. The user's own cookies come first, and a site cannot replace them. */
  header(url: string, userCookies: string | undefined): string | undefined {
    const host = hostnameOf(url);
    const cookies = this.#sites.get(siteOf(host));
    if (!cookies) return userCookies;
    const [path, now, secure] = [pathOf(url), Date.now(), isSecure(url, host)];
    const userNames = userCookies?.split(";").map((pair) => pair.split("=", 1)[0].trim()) ?? [];
    const pairs = cookies
      .filter((cookie) => cookie.domain === host || (!cookie.hostOnly && domainMatch(host, cookie.domain, false)))
      .filter((cookie) => cookie.expiresAt > now && (secure || !cookie.secure) && pathMatch(path, cookie.path))
      .filter((cookie) => !userNames.includes(cookie.name))
      .sort((a, b) => b.path.length - a.path.length)
      .map((cookie) => cookie.pair);
    return pairs.length === 0 ? userCookies : (userCookies ? [userCookies, ...pairs] : pairs).join("; ");
  }
}

export const isStorable = (url: string, line: string): boolean =>
  parse(line, url, siteOf(hostnameOf(url)), 0) !== undefined;

function parse(line: string, url: string, site: string, skewMs: number): StoredCookie | undefined {
  const cookie = line.length <= 2 * MAX_COOKIE_LENGTH ? Cookie.parse(line, { loose: true }) : undefined;
  const pair = cookie?.cookieString();
  // A character that is invalid in a header would break every later request to the site.
  if (!cookie || !pair || pair.length > MAX_COOKIE_LENGTH || /[^\t -~\x80-\xff]/.test(pair)) return undefined;
  const host = hostnameOf(url);
  const domain = cookie.domain?.toLowerCase() || host;
  if (domain !== host && !(domainMatch(host, domain, false) && domain.length >= site.length)) return undefined;
  return {
    name: cookie.key,
    pair,
    domain,
    hostOnly: !cookie.domain,
    path: cookie.path?.startsWith("/") ? normalizeEscapes(cookie.path) : defaultPath(pathOf(url)),
    secure: cookie.secure,
    httpOnly: cookie.httpOnly,
    expiresAt: (cookie.expiryTime() ?? Number.POSITIVE_INFINITY) + (cookie.maxAge === null ? skewMs : 0),
  };
}

let last = { host: "", site: "" };

/** Returns the registrable domain, which is the widest scope that a cookie can have. */
export function siteOf(host: string): string {
  if (host !== last.host) {
    last = { host, site: getPublicSuffix(host, { allowSpecialUseDomain: true, ignoreError: true }) ?? host };
  }
  return last.site;
}

/** Browsers count loopback as secure, so that a site under development works without TLS. */
function isSecure(url: string, host: string): boolean {
  return url.startsWith("https:") || /^(?:127\.[\d.]+|\[::1\]|(?:.*\.)?localhost)$/.test(host);
}
