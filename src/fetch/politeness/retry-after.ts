import { firstHeader } from "../../core/response.js";
import type { VisitRequest, VisitResult } from "../../core/visitor.js";

/** The longest `Retry-After` that is honoured. A URL with a longer one is not retried. */
export const MAX_RETRY_AFTER_MS = 120_000;

export interface RetriedRequest extends VisitRequest {
  /** The previous attempt for this URL got a 429 or 503. */
  readonly throttledBefore?: boolean;
}

export function isOverloaded({ record }: VisitResult): boolean {
  return (record.status === 429 || record.status === 503) && !record.facts.challenge;
}

/** Parses `Retry-After`, which is in seconds or a date. It returns 0 if the header is missing or invalid. */
export function retryAfterMs({ response }: Pick<VisitResult, "response">): number {
  const text = response && firstHeader(response.headers, "retry-after")?.trim();
  if (!text) return 0;
  // A header that was sent twice arrives joined by a comma.
  const amount = /^(\d+(?:\.\d+)?)\s*(?:,|$)/.exec(text);
  if (amount) return Number(amount[1]) * 1000;
  if (!/\d:\d\d/.test(text)) return 0;
  // The asctime form names no zone, and would be read as local time.
  const date = Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);
  return Number.isNaN(date) ? 0 : Math.max(0, date - Date.now());
}
