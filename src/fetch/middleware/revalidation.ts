import type { FactName, PageFacts } from "../../core/facts.js";
import { unpackLinks } from "../../core/links.js";
import type { PageRecord } from "../../core/records.js";
import type { Visitor } from "../../core/visitor.js";

/** A page as an earlier crawl read it. */
export interface CachedPage {
  readonly type: string | undefined;
  readonly facts: PageFacts;
  /** Builds the whole record, which is only needed when the server confirms it. */
  restore(): PageRecord;
  /** Notes that the page is as it was. */
  markUnchanged(): void;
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
    if (result.record.status !== 304) return result;
    // A page that was reverted to an older version is "not modified since", but it is a different page.
    const record = sameVersion(cached.facts, result.record.facts) ? freshened(cached, result.record) : undefined;
    return record ? { record, response: result.response } : visit(url, signal, request);
  };
}

/**
 * Applies the headers of a 304 to a stored page (RFC 9111 section 4.3.4). A record does not say whether a fact or a link
 * came from the body or from a header. So the result is undefined if a header differs from a stored value or brings a new
 * link, and the page must be downloaded.
 */
function freshened(cached: CachedPage, { facts, links }: PageRecord): PageRecord | undefined {
  const restated = (facts.restated?.split(" ") ?? []) as FactName[];
  const changed = restated.filter((name) => facts[name] !== cached.facts[name]);
  if (changed.some((name) => cached.facts[name] !== undefined)) return undefined;
  const record = cached.restore();
  if (links.length > 0) {
    // The links of the headers come first.
    const stored = unpackLinks(record.links);
    if (changed.length > 0 || unpackLinks(links).some(({ url }, at) => url !== stored[at]?.url)) return undefined;
  }
  if (changed.length === 0) cached.markUnchanged();
  const updates: PageFacts = {
    ...Object.fromEntries(changed.map((name) => [name, facts[name]])),
    // The stored ETag has the same version, and may have the suffix of its coding.
    etag: cached.facts.etag ?? facts.etag,
    lastModified: facts.lastModified ?? cached.facts.lastModified,
    responseTime: facts.responseTime,
    cookies: facts.cookies,
    // The headers may add a directive or a canonical.
    fingerprint: (cached.facts.fingerprint ?? 0) | (facts.fingerprint ?? 0) || undefined,
  };
  return { ...record, facts: { ...record.facts, ...updates } };
}
