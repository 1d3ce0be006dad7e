import { FOLLOW, unpackLinks } from "../core/links.js";
import type { Visitor, VisitRequest, VisitResult } from "../core/visitor.js";
import { downloadRequest } from "../core/visitor.js";
import { isHttp } from "../url/identity.js";

const MAX_DOWNLOAD_REDIRECTS = 10;
/** How often a URL is requested again because redirects lead back to it. */
export const MAX_REPEATS = 2;

export interface Download {
  /** The result of the last request. It is a redirect if the chain was not followed to its end. */
  readonly result: VisitResult;
  /** Every URL that was requested, in order. */
  readonly chain: readonly string[];
}

/** Downloads a file, following redirects. */
export function download(
  visit: Visitor,
  url: string,
  maxBytes: number,
  signal: AbortSignal,
  mayFollow: (url: string) => boolean,
): Promise<Download> {
  return followRedirects(visit, url, downloadRequest(maxBytes), signal, mayFollow);
}

/**
 * Follows redirects outside the walk. Each hop is a separate visit, so it is throttled and gets the headers of its own
 * host. `mayFollow` is called for each target that is not in the chain yet. `request.path` applies to the first hop.
 */
export async function followRedirects(
  visit: Visitor,
  url: string,
  request: VisitRequest,
  signal: AbortSignal,
  mayFollow: (url: string) => boolean,
  maxRedirects = MAX_DOWNLOAD_REDIRECTS,
): Promise<Download> {
  const chain = [url];
  let { path } = request;
  let cookieWasSet = false;
  for (let at = url; ; chain.push(at)) {
    const result = await visit(at, signal, { ...request, path });
    const { state, links, facts } = result.record;
    const target = state === "redirect" ? unpackLinks(links)[0] : undefined;
    if (target?.kind !== FOLLOW || !isHttp(target.url) || chain.length > maxRedirects) return { result, chain };
    at = target.url;
    path = facts.locationPath;
    cookieWasSet ||= facts.setsCookie === true;
    const requests = chain.filter((hop) => hop === at).length;
    const mayRepeat = requests <= MAX_REPEATS && (cookieWasSet || path !== undefined);
    if (requests === 0 ? !mayFollow(at) : !mayRepeat) return { result, chain };
  }
}

/** Describes a failure as the rest of a sentence, such as "returned 503" or "could not be fetched (timeout)". */
export function describeFailure({ record: { state, reason, status, facts }, message }: VisitResult): string {
  if (facts.challenge) return `is behind a bot challenge of ${facts.challenge}`;
  if (reason === "http") return `returned ${status}`;
  if (reason === "private") return "is at a private address";
  if (state === "redirect") return "redirects endlessly or to an invalid URL";
  return `could not be fetched (${message?.replace(/\.$/, "") ?? reason})`;
}
