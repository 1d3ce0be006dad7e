import { unpackLinks } from "../../core/links.js";
import { hostnameOf } from "../../core/origin.js";
import { firstHeader, type HeaderList, headerValues } from "../../core/response.js";
import type { Visitor } from "../../core/visitor.js";
import { lazyRequire } from "../../util/lazy-require.js";
import { LruCache } from "../../util/lru-cache.js";
import type { CookieJar, InitialCookie } from "./cookie-jar.js";

const crypto = lazyRequire<typeof import("node:crypto")>("node:crypto");

const MAX_REMEMBERED_REDIRECTS = 1000;

export type Jar = Pick<CookieJar, "header" | "store" | "ofSite">;

/** Stores the cookies that responses set, and sends them back. The jar is loaded when the first cookie arrives. */
export function withCookies(visit: Visitor, shared?: Jar): Visitor {
  let jar = shared;
  let hasRedirectCookie = false;
  const targets = new LruCache<string>(MAX_REMEMBERED_REDIRECTS, () => 1);

  async function openJar(): Promise<Jar> {
    const { CookieJar } = await import("./cookie-jar.js");
    jar ??= new CookieJar();
    return jar;
  }

  return (url, signal, request) => {
    const cookie = jar?.header(url, request?.headers?.cookie);
    const sent = cookie === undefined ? request : { ...request, headers: { ...request?.headers, cookie } };
    return visit(url, signal, sent).then((result) => {
      const { state, facts } = result.record;
      // The redirect that set a cookie may be held back or retried, so those that follow it say so too.
      hasRedirectCookie ||= facts.setsCookie === true;
      if (hasRedirectCookie && state === "redirect") facts.setsCookie = true;
      if (state === "redirect") targets.set(url, unpackLinks(result.record.links)[0].url);
      else if (hasRedirectCookie && state === "ok") facts.formerTarget = targets.get(url);
      const headers = result.response?.headers;
      if (!headers || firstHeader(headers, "set-cookie") === undefined) return result;
      const storeIn = (open: Jar) => {
        const lines = headerValues(headers, "set-cookie");
        open.store(url, lines, clockSkewMs(headers));
        facts.cookies = JSON.stringify(lines.map((line) => describeCookie(url, line)));
        return result;
      };
      return jar ? storeIn(jar) : openJar().then(storeIn);
    });
  };
}

/**
 * Like `withCookies`, for a crawl with a login. The cookies that the site sets in return are as secret as the login, so
 * the URLs that are not `inSession` get a jar of their own. So do external links, if the jar starts with `initial` cookies.
 */
export function withSessionCookies(
  visit: Visitor,
  inSession: (url: string) => boolean,
  initial?: readonly InitialCookie[],
  shared?: Jar,
): Visitor {
  const anonymous = withCookies(visit);
  const session = import("./cookie-jar.js").then(({ CookieJar }) =>
    withCookies(visit, shared ?? new CookieJar(initial)),
  );
  return async (url, signal, request) =>
    ((initial && request?.external) || !inSession(url) ? anonymous : await session)(url, signal, request);
}

/** A cookie without its secret: its domain, its name with its path, and a hash of its value. */
export type SetCookie = readonly [domain: string, cookie: string, value: string];

function describeCookie(url: string, line: string): SetCookie {
  const [pair] = line.split(";", 1);
  const [domain, path = ""] = [/;\s*domain=\.?([^;]+)/i, /;\s*path=([^;]*)/i].map((one) => one.exec(line)?.[1].trim());
  const name = pair.slice(0, pair.indexOf("=") + 1);
  return [domain?.toLowerCase() ?? hostnameOf(url), name + path, crypto().hash("sha256", pair, "base64")];
}

/** How far the server's clock is behind ours. Like Chrome, the jar reads `Expires` by the server's clock. */
function clockSkewMs(headers: HeaderList): number {
  const date = firstHeader(headers, "date");
  // A date without a zone would be read as local time.
  return (date?.endsWith("GMT") && Date.now() - Date.parse(date)) || 0;
}
