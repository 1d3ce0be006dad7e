import type { Visitor } from "../../core/visitor.js";
import type { GuestSettings } from "../settings.js";
import { placeOf } from "./place.js";

type Credentials = Pick<GuestSettings, "headers" | "logins">;

/** Adds the user's headers to requests for in-scope hosts, and a login to those for the host that it was given for. */
export function withCredentials(
  visit: Visitor,
  credentials: Credentials,
  starts: readonly string[],
  inScope: (url: string) => boolean,
): Visitor {
  if (Object.keys(credentials.headers).length === 0 && Object.keys(credentials.logins).length === 0) return visit;
  const headersFor = credentialChooser(credentials, starts, inScope);
  return (url, signal, request) => {
    const headers = request?.outside ? undefined : headersFor(url);
    return visit(url, signal, headers ? { ...request, headers: { ...headers, ...request?.headers } } : request);
  };
}

/** The headers that a URL may be sent; undefined out of scope. */
export function credentialChooser(
  { headers, logins }: Credentials,
  starts: readonly string[],
  inScope: (url: string) => boolean,
): (url: string) => Record<string, string> | undefined {
  const plainHosts = new Set(starts.filter((url) => url.startsWith("http:")).map((url) => placeOf(url).host));

  function loginFor(url: string): string | undefined {
    const { host } = placeOf(url);
    const owner = Object.hasOwn(logins, host) ? host : host.startsWith("www.") ? host.slice(4) : `www.${host}`;
    // A password that was given for https is not sent in the clear because one link says http.
    const safe = url.startsWith("https:") || plainHosts.has(owner);
    return safe && Object.hasOwn(logins, owner) ? logins[owner] : undefined;
  }

  return (url) => {
    if (!inScope(url)) return undefined;
    const authorization = loginFor(url);
    return { ...headers, ...(authorization && { authorization }) };
  };
}
