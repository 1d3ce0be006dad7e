import type { Visitor } from "../../core/visitor.js";
import type { GuestSettings } from "../settings.js";
import { placeOf } from "./place.js";

/** Adds the user's headers to requests for in-scope hosts, and a login to those for the host that it was given for. */
export function withCredentials(
  visit: Visitor,
  { headers, logins }: Pick<GuestSettings, "headers" | "logins">,
  starts: readonly string[],
  inScope: (url: string) => boolean,
): Visitor {
  if (Object.keys(headers).length === 0 && Object.keys(logins).length === 0) return visit;
  const plainHosts = new Set(starts.filter((url) => url.startsWith("http:")).map((url) => placeOf(url).host));

  function loginFor(url: string): string | undefined {
    const { host } = placeOf(url);
    const owner = Object.hasOwn(logins, host) ? host : host.startsWith("www.") ? host.slice(4) : `www.${host}`;
    // A password that was given for https is not sent in the clear because one link says http.
    const safe = url.startsWith("https:") || plainHosts.has(owner);
    return safe && Object.hasOwn(logins, owner) ? logins[owner] : undefined;
  }

  return (url, signal, request) => {
    if (request?.outside || !inScope(url)) return visit(url, signal, request);
    const authorization = loginFor(url);
    const all = { ...headers, ...(authorization && { authorization }), ...request?.headers };
    return visit(url, signal, { ...request, headers: all });
  };
}
