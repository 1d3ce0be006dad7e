import { FOLLOW, unpackLinks } from "../core/links.js";
import type { Visitor, VisitResult } from "../core/visitor.js";
import { downloadRequest } from "../core/visitor.js";
import { isHttp } from "../url/identity.js";

const MAX_DOWNLOAD_REDIRECTS = 10;

export interface Download {
  /** The result of the last request. It is a redirect if the chain was not followed to its end. */
  readonly result: VisitResult;
  /** Every URL that was requested, in order. */
  readonly chain: readonly string[];
}

/**
 * Downloads a file, following redirects. Each hop is a separate visit, so it is throttled and gets the headers of its
 * own host.
 */
export async function download(
  visit: Visitor,
  url: string,
  maxBytes: number,
  signal: AbortSignal,
  mayFollow: (url: string) => boolean,
): Promise<Download> {
  const chain = [url];
  for (let at = url; ; chain.push(at)) {
    const result = await visit(at, signal, downloadRequest(maxBytes));
    const target = result.record.state === "redirect" ? unpackLinks(result.record.links)[0] : undefined;
    if (target?.kind !== FOLLOW || !isHttp(target.url) || chain.length > MAX_DOWNLOAD_REDIRECTS)
      return { result, chain };
    if (chain.includes(target.url) || !mayFollow(target.url)) return { result, chain };
    at = target.url;
  }
}

/** Describes a failure as the rest of a sentence, such as "returned 503" or "could not be fetched (timeout)". */
export function describeFailure({ record: { state, reason, status }, message }: VisitResult): string {
  if (reason === "http") return `returned ${status}`;
  if (reason === "private") return "is at a private address";
  if (state === "redirect") return "redirects endlessly or to an invalid URL";
  return `could not be fetched (${message?.replace(/\.$/, "") ?? reason})`;
}
