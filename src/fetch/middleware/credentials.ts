import { hostnameOf } from "../../core/origin.js";
import type { Visitor } from "../../core/visitor.js";
import { headersOfHost } from "../../options/host-headers.js";
import type { CredentialLookup, FetchJob } from "../fetcher.js";
import type { HostHeaders } from "./host-headers.js";

const LOGIN_HEADER = /cookie|auth|token|session|api-?key/;

/** Whether the user gave a cookie, a password or a token for the sites of `starts`. */
export function hasLogin(
  { options, logins, headerFor, cookies }: Omit<FetchJob, "info">,
  starts: readonly string[],
): boolean {
  if (headerFor || cookies) return true;
  const isLogin = (headers = {}): boolean => Object.keys(headers).some((name) => LOGIN_HEADER.test(name));
  if (Object.keys(logins).length > 0 || isLogin(options.header)) return true;
  return (
    Object.keys(options.hostHeader).length > 0 && starts.some((url) => isLogin(headersOfHost(options.hostHeader, url)))
  );
}

/** Adds the user's headers and login to each request that may have them. */
export function withCredentials(visit: Visitor, credentialsFor: CredentialLookup): Visitor {
  return async (url, signal, request) => {
    const headers = await credentialsFor(url, request?.external);
    return visit(url, signal, headers ? { ...request, headers: { ...headers, ...request?.headers } } : request);
  };
}

/**
 * Headers go to every in-scope host, and a login only to the host it was given for and its `www` alias. `hostHeaders`
 * override both. The result is undefined if the user gave none of them.
 */
export function credentialLookup(
  { options: { header }, logins, headerFor }: FetchJob,
  starts: readonly string[],
  inScope: (url: string) => boolean,
  hostHeaders: HostHeaders | undefined,
): CredentialLookup | undefined {
  if (!headerFor && !hostHeaders && Object.keys(header).length === 0 && Object.keys(logins).length === 0)
    return undefined;
  const plainHosts = new Set(starts.filter((url) => url.startsWith("http:")).map(hostnameOf));

  function loginFor(url: string): string | undefined {
    const host = hostnameOf(url);
    const owner = Object.hasOwn(logins, host) ? host : host.startsWith("www.") ? host.slice(4) : `www.${host}`;
    // A password that was given for https must not be sent in the clear because one link says http.
    const safe = url.startsWith("https:") || plainHosts.has(owner);
    return safe && Object.hasOwn(logins, owner) ? logins[owner] : undefined;
  }

  return async (url, external) => {
    const own = hostHeaders?.for(url);
    if (external || !inScope(url)) return own;
    const authorization = loginFor(url);
    return { ...header, ...(authorization && { authorization }), ...(await headerFor?.(url)), ...own };
  };
}
