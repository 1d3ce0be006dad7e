import { FOLLOW, unpackLinks } from "../core/links.js";
import type { Visitor, VisitResult } from "../core/visitor.js";
import { downloadRequest } from "../core/visitor.js";
import { isHttp } from "../url/identity.js";

const MAX_DOWNLOAD_REDIRECTS = 10;

export interface Download {
  /** The last answer: a redirect if the chain was not followed to its end. */
  readonly outcome: VisitResult;
  /** Every URL that was requested, in order. */
  readonly chain: readonly string[];
}

/** Gets a file through its redirects. Each hop is a visit of its own, so each is paced and gets its own host's headers. */
export async function download(
  visit: Visitor,
  url: string,
  maxBytes: number,
  signal: AbortSignal,
  mayFollow: (url: string) => boolean,
): Promise<Download> {
  const chain = [url];
  for (let at = url; ; chain.push(at)) {
    const outcome = await visit(at, signal, downloadRequest(maxBytes));
    const target = outcome.record.state === "redirect" ? unpackLinks(outcome.record.links)[0] : undefined;
    if (target?.kind !== FOLLOW || !isHttp(target.url) || chain.length > MAX_DOWNLOAD_REDIRECTS)
      return { outcome, chain };
    if (chain.includes(target.url) || !mayFollow(target.url)) return { outcome, chain };
    at = target.url;
  }
}

/** "answered 503", "could not be fetched (timeout)". */
export function describeFailure({ record: { state, reason, status }, message }: VisitResult): string {
  if (reason === "http") return `answered ${status}`;
  if (reason === "private") return "is at a private address";
  if (state === "redirect") return "redirects without end, or to no URL";
  return `could not be fetched (${message?.replace(/\.$/, "") ?? reason})`;
}
