import type { PageRecord, Reason } from "../../core/records.js";

/** These are the ways in which a server, or a firewall in front of it, turns away a client for using HTTP/1.1. */
const REFUSAL_STATUSES = new Set([400, 403, 405, 406, 421, 426, 505]);
const REFUSAL_REASONS = new Set<Reason | undefined>(["tls", "reset", "protocol"]);

/**
 * Judges a result that was fetched over HTTP/1.1 by choice. Unless it returns undefined, the origin should go back to
 * HTTP/2. A request that may have met a rate limit is not resent at once, but left to the retry middleware.
 */
export function judgeHttp1({ status, reason, facts }: PageRecord): "resend" | "switch" | undefined {
  if (status === undefined) return REFUSAL_REASONS.has(reason) ? "resend" : undefined;
  if (facts.challenge || REFUSAL_STATUSES.has(status)) return "resend";
  return status === 429 || status === 503 ? "switch" : undefined;
}
