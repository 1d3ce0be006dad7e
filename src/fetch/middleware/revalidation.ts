import type { PageFacts } from "../../core/facts.js";
import type { PageRecord } from "../../core/records.js";
import type { Visitor } from "../../core/visitor.js";

/** A page as an earlier crawl read it. */
export interface CachedPage {
  readonly facts: PageFacts;
  /** Builds the whole record, which is only needed when the server confirms it. */
  restore(): PageRecord;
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

/** Sends a conditional request for a page that `find` knows, and returns its earlier record on a 304. */
export function withRevalidation(visit: Visitor, find: (url: string) => CachedPage | undefined): Visitor {
  return async (url, signal, request) => {
    // The body of an external link is never read, so there is nothing to save.
    const cached = request?.external ? undefined : find(url);
    if (!cached?.facts.etag && !cached?.facts.lastModified) return visit(url, signal, request);
    const result = await visit(url, signal, {
      ...request,
      headers: { ...request?.headers, ...conditions(cached.facts) },
    });
    const { status, facts } = result.record;
    if (status !== 304) return result;
    // A page that was reverted to an older version is "not modified since", but it is a different page.
    if (!sameVersion(cached.facts, facts)) return visit(url, signal, request);
    const lastModified = facts.lastModified ?? cached.facts.lastModified;
    return { record: { ...cached.restore(), facts: { ...cached.facts, lastModified } } };
  };
}
