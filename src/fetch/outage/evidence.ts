// What one result says about the health of a site.

import { isHtml } from "../../core/media-types.js";
import type { Reason } from "../../core/records.js";
import { firstHeader } from "../../core/response.js";
import type { VisitRequest, VisitResult } from "../../core/visitor.js";

/** Besides 5xx, these are the statuses of a ban, an expired session, a rate limit or a struggling server. */
const OUTAGE_STATUSES = new Set([401, 403, 407, 408, 425, 429]);
const CONNECTION_FAILURES = new Set<Reason | undefined>(["dns", "refused", "tls", "timeout", "reset"]);

/** Whether an outage could explain this result. */
export function mayBeOutage({ record: { state, reason, status, facts } }: VisitResult): boolean {
  if (state !== "broken" && state !== "blocked") return false;
  // A challenge may be a ban, whatever its status.
  if (facts.challenge) return true;
  if (reason === "http") return status !== undefined && (status >= 500 || OUTAGE_STATUSES.has(status));
  return CONNECTION_FAILURES.has(reason) || (reason === "protocol" && status === undefined);
}

/** Whether a file may exist although this request for it failed. Many hosts send 403 or 401 for a missing file. */
export function isUnavailable(result: VisitResult): boolean {
  const { status, facts } = result.record;
  return mayBeOutage(result) && (facts.challenge !== undefined || (status !== 401 && status !== 403));
}

const CACHE_HEADERS = ["age", "via", "x-cache", "x-cache-status", "cache-status", "cf-cache-status"];
const GATEWAY_STATUSES = new Set([502, 503, 504, 520, 521, 522, 523, 524]);

const headerOf = ({ response }: VisitResult, name: string): string => firstHeader(response?.headers ?? [], name) ?? "";
const hasCacheHeader = (result: VisitResult): boolean => CACHE_HEADERS.some((name) => headerOf(result, name) !== "");

/** Whether this is how a proxy fails when the server behind it is down. */
export const isGatewayFailure = ({ record: { status = 0, reason } }: VisitResult): boolean =>
  reason === "timeout" || GATEWAY_STATUSES.has(status);

/** Whether a failure may come from a cache whose server is down. The pages that it still serves then prove nothing. */
export const mayBeBehindCache = (result: VisitResult): boolean =>
  isGatewayFailure(result) || ((result.record.status ?? 0) >= 500 && hasCacheHeader(result));

/** nginx ignores `no-cache`, and shows nothing of its cache but its name. */
export const mayBeCached = (result: VisitResult): boolean =>
  hasCacheHeader(result) || headerOf(result, "server") !== "";

/** Whether a response says that it was stored before it was asked for. */
export const isCacheHit = (result: VisitResult): boolean =>
  Number(headerOf(result, "age")) > 0 || CACHE_HEADERS.some((name) => /\b(hit|stale)\b/i.test(headerOf(result, name)));

/** A redirect proves nothing, because the proxy in front of a dead server still redirects http to https. */
export const NO_PROOF = 0;
/** That proxy may also serve images, robots.txt and 404s by itself, so these only count on a site without pages. */
export const WEAK_PROOF = 1;
export const PAGE_PROOF = 2;

/** How well a result shows that its site is up. */
export function proofOf(result: VisitResult, request: VisitRequest | undefined): number {
  const { state, status, type } = result.record;
  if (status === 304 ? isHtml(request?.cachedType) : state === "ok" && isHtml(type)) return PAGE_PROOF;
  return status === undefined || state === "redirect" || mayBeOutage(result) ? NO_PROOF : WEAK_PROOF;
}

export function describeResult({ record: { reason, status }, message }: VisitResult): string {
  return reason === "http" ? `status ${status}` : (message ?? String(reason));
}
