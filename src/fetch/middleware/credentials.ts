import { bareHostnameOf, hostnameOf } from "../../core/origin.js";
import type { Notify, Visitor } from "../../core/visitor.js";
import { headersOfHost } from "../../options/host-headers.js";
import type { Options } from "../../options/table.js";
import { SchemePolicy } from "../../url/scheme-policy.js";
import { throttledLogger } from "../../util/throttled-logger.js";
import type { CredentialLookup, FetchJob, RequestHeaders } from "../fetcher.js";
import type { HostHeaders } from "./host-headers.js";

/** A secret may have any name, such as `X-Vercel-Protection-Bypass`, so it is the other headers that are listed. */
const PUBLIC_HEADER =
  /^(?:accept(?:-.+)?|user-agent|referer|origin|host|from|dnt|priority|pragma|cache-control|(?:sec|if)-.+|upgrade-insecure-requests|x-requested-with|x-forwarded-(?:for|host|proto))$/;

export const isLogin = (headers: RequestHeaders = {}): boolean =>
  Object.keys(headers).some((name) => !PUBLIC_HEADER.test(name));

/** The ways in which a user can log in. Of the cookies and the function, only their presence counts. */
interface Access {
  readonly options: Partial<Pick<Options, "header" | "hostHeader" | "cookieFile">>;
  readonly logins?: FetchJob["logins"];
  readonly cookies?: unknown;
  readonly headerFor?: unknown;
}

/** Whether the user gave a cookie, a password or a token for the sites of `starts`. */
export function hasLogin({ options, logins = {}, headerFor, cookies }: Access, starts: readonly string[]): boolean {
  const { header, hostHeader = {}, cookieFile } = options;
  if (headerFor || cookies || cookieFile || Object.keys(logins).length > 0 || isLogin(header)) return true;
  return Object.keys(hostHeader).length > 0 && starts.some((url) => isLogin(headersOfHost(hostHeader, url)));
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
 * override both. Under the scope `any`, which takes in strangers, a header that may be a secret only goes to the sites of
 * the start URLs. The result is undefined if the user gave no credentials.
 */
export function credentialLookup(
  { info, options: { header }, logins, headerFor, cookies }: FetchJob,
  { inScope, notify }: { inScope: (url: string) => boolean; notify: Notify },
  hostHeaders?: HostHeaders,
): CredentialLookup | undefined {
  const forSite = headerFor || cookies || Object.keys({ ...header, ...logins }).length > 0;
  if (!forSite && !hostHeaders) return undefined;
  const schemes = new SchemePolicy(info.starts);
  const note = throttledLogger(notify);
  const ownSites = info.options.scope === "any" ? new Set(info.starts.map(bareHostnameOf)) : undefined;
  const publicHeaders = Object.fromEntries(Object.entries(header).filter(([name]) => PUBLIC_HEADER.test(name)));

  function loginFor(url: string): string | undefined {
    const host = hostnameOf(url);
    const owner = Object.hasOwn(logins, host) ? host : host.startsWith("www.") ? host.slice(4) : `www.${host}`;
    return Object.hasOwn(logins, owner) ? logins[owner] : undefined;
  }

  return async (url, external) => {
    const own = hostHeaders?.for(url);
    if (!forSite || external || !inScope(url)) return own;
    if (!schemes.allows(url)) {
      const host = hostnameOf(url);
      const remedy = `To send a header there, use --host-header 'http://${host}=Name: value'.`;
      note(host, `The headers and login for an https start URL are not sent to ${host} over plain HTTP. ${remedy}`);
      return own;
    }
    const authorization = loginFor(url);
    const given = ownSites?.has(bareHostnameOf(url)) === false ? publicHeaders : header;
    return { ...given, ...(authorization && { authorization }), ...(await headerFor?.(url)), ...own };
  };
}
