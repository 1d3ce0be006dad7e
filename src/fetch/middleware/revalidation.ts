import type { PageFacts } from "../../core/facts.js";
import type { PageRecord } from "../../core/records.js";
import type { Visitor } from "../../core/visitor.js";

/** A page as an earlier crawl read it. */
export interface CachedPage {
  readonly type: string | undefined;
  readonly facts: PageFacts;
  /** Builds the whole record, which is only needed when the server confirms it. */
  restore(): PageRecord;
}

/** Servers add this suffix to the ETag of a compressed response, but not to that of a 304, which has no body. */
const CODING_SUFFIX = /[-;](?:gzip|br|zstd|deflate)"$/;
const normalizeEtag = (etag: string): string => etag.replace(/^W\//, "").replace(CODING_SUFFIX, '"');

/** Returns false if the validators show two versions of a page. An ETag outranks a date (RFC 9110 section 13.1.3). */
export function sameVersion(a: PageFacts, b: PageFacts): boolean {
  if (a.etag && b.etag) return normalizeEtag(a.etag) === normalizeEtag(b.etag);
  return !a.lastModified || !b.lastModified || a.lastModified === b.lastModified;
}

function conditionalHeaders({ etag, lastModified }: PageFacts): Record<string, string> {
  // Apache compares `If-None-Match` with the ETag before it adds the suffix, so both forms are sent.
  const tags = etag && CODING_SUFFIX.test(etag) ? `${etag}, ${etag.replace(CODING_SUFFIX, '"')}` : etag;
  return { ...(tags && { "if-none-match": tags }), ...(lastModified && { "if-modified-since": lastModified }) };
}

/** Sends a conditional request for a page that `find` knows, and returns its earlier record on a 304. */
export function withRevalidation(visit: Visitor, find: (url: string) => CachedPage | undefined): Visitor {
  return async (url, signal, request) => {
    // The body of an external link is never read, so there is nothing to save.
    const cached = request?.external ? undefined : find(url);
    if (!cached?.facts.etag && !cached?.facts.lastModified) return visit(url, signal, request);
    const conditions = conditionalHeaders(cached.facts);
    const result = await visit(url, signal, { ...request, conditions, cachedType: cached.type });
    const { status, facts } = result.record;
    if (status !== 304) return result;
    // A page that was reverted to an older version is "not modified since", but it is a different page.
    if (!sameVersion(cached.facts, facts)) return visit(url, signal, request);
    const lastModified = facts.lastModified ?? cached.facts.lastModified;
    const record = cached.restore();
    const { responseTime } = facts;
    return { record: { ...record, facts: { ...record.facts, lastModified, responseTime } }, response: result.response };
  };
}
