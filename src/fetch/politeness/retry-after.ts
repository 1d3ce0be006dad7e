import { firstHeader } from "../../core/response.js";
import type { VisitRequest, VisitResult } from "../../core/visitor.js";

/** The longest `Retry-After` that is waited for. A URL that is told to stay away longer is not asked again. */
export const MAX_RETRY_AFTER_MS = 120_000;

export interface RetriedRequest extends VisitRequest {
  /** The host has turned this very URL away as too busy. */
  readonly throttledBefore?: boolean;
}

/** The host says that it has too much to do. */
export function isOverloaded({ record }: VisitResult): boolean {
  return record.status === 429 || record.status === 503;
}

/** The wait that `Retry-After` asks for, in seconds or as a date; 0 when there is none or it makes no sense. */
export function retryAfterMs({ response }: VisitResult): number {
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
