import type { Outcome, PageFacts, Visitor } from "../core/visitor.js";

/** A page as an earlier crawl read it. */
export interface Kept extends PageFacts {
  /** The whole outcome, which is put together only when the server says that it still holds. */
  restore(): Outcome;
}

/** Servers mark the tag of a compressed answer, and leave the mark out of a 304, which has no body to compress. */
const CODING_MARK = /[-;](?:gzip|br|zstd|deflate)"$/;
const bareTag = (etag: string): string => etag.replace(/^W\//, "").replace(CODING_MARK, '"');

/** False when the validators show two versions of a page. A tag outranks a date, as in RFC 9110 section 13.1.3. */
export function sameVersion(a: PageFacts, b: PageFacts): boolean {
  if (a.etag && b.etag) return bareTag(a.etag) === bareTag(b.etag);
  return !a.lastModified || !b.lastModified || a.lastModified === b.lastModified;
}

function conditions({ etag, lastModified }: PageFacts): Record<string, string> {
  // Apache compares a request's tags with the one that it has before it adds its mark.
  const tags = etag?.endsWith('-gzip"') ? `${etag}, ${etag.replace(CODING_MARK, '"')}` : etag;
  return { ...(tags && { "if-none-match": tags }), ...(lastModified && { "if-modified-since": lastModified }) };
}

/** Asks for a page that `find` knows only if it has changed, and gives the earlier outcome if it has not. */
export function withRevalidation(visit: Visitor, find: (url: string) => Kept | undefined): Visitor {
  return async (url, signal, request) => {
    // The body of an outside link is never read, so there is nothing to save.
    const kept = request?.outside ? undefined : find(url);
    if (!kept?.etag && !kept?.lastModified) return visit(url, signal, request);
    const answer = await visit(url, signal, { ...request, headers: { ...request?.headers, ...conditions(kept) } });
    if (answer.status !== 304) return answer;
    // A page that was put back to an older version is "not modified since", and yet another page.
    if (!sameVersion(kept, answer)) return visit(url, signal, request);
    return { ...kept.restore(), lastModified: answer.lastModified ?? kept.lastModified };
  };
}
