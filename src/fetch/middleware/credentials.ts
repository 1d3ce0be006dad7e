import { hostnameOf } from "../../core/origin.js";
import type { Visitor } from "../../core/visitor.js";
import type { CredentialLookup, FetchJob } from "../fetcher.js";

const LOGIN_HEADER = /cookie|auth|token|session|api-?key/;

/** Whether the user gave a cookie, a password or a token. */
export function hasLogin({ options, logins, headerFor, cookies }: Omit<FetchJob, "info">): boolean {
  if (headerFor || cookies) return true;
  return Object.keys(logins).length > 0 || Object.keys(options.header).some((name) => LOGIN_HEADER.test(name));
}

/** Adds the user's headers and login to each request that may have them. */
export function withCredentials(visit: Visitor, credentialsFor: CredentialLookup): Visitor {
  return async (url, signal, request) => {
    const headers = request?.external ? undefined : await credentialsFor(url);
    return visit(url, signal, headers ? { ...request, headers: { ...headers, ...request?.headers } } : request);
  };
}

/**
 * Headers go to every in-scope host, and a login only to the host it was given for and its `www` alias. The result is
 * undefined if the user gave neither.
 */
export function credentialLookup(
  { options: { header }, logins, headerFor }: FetchJob,
  starts: readonly string[],
  inScope: (url: string) => boolean,
): CredentialLookup | undefined {
  if (!headerFor && Object.keys(header).length === 0 && Object.keys(logins).length === 0) return undefined;
  const plainHosts = new Set(starts.filter((url) => url.startsWith("http:")).map(hostnameOf));

  function loginFor(url: string): string | undefined {
    const host = hostnameOf(url);
    const owner = Object.hasOwn(logins, host) ? host : host.startsWith("www.") ? host.slice(4) : `www.${host}`;
    // A password that was given for https must not be sent in the clear because one link says http.
    const safe = url.startsWith("https:") || plainHosts.has(owner);
    return safe && Object.hasOwn(logins, owner) ? logins[owner] : undefined;
  }

  return async (url) => {
    if (!inScope(url)) return undefined;
    const authorization = loginFor(url);
    return { ...header, ...(authorization && { authorization }), ...(await headerFor?.(url)) };
  };
}
