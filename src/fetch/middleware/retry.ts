import { hostnameOf } from "../../core/origin.js";
import type { Notify, Visitor, VisitRequest, VisitResult } from "../../core/visitor.js";
import { seconds, sleep } from "../../util/sleep.js";
import { throttledLogger } from "../../util/throttled-logger.js";
import { isOverloaded, MAX_RETRY_AFTER_MS, type RetriedRequest, retryAfterMs } from "../politeness/retry-after.js";

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;
const MIN_REPORTED_WAIT_MS = 5000;
// A CDN returns 520 to 524 when the origin server did not respond.
const TRANSIENT_STATUSES = new Set([408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524]);

/** Retries a request up to `retries` times after a transient failure. */
export function withRetry(visit: Visitor, retries: number, notify: Notify): Visitor {
  if (retries === 0) return visit;
  const log = throttledLogger(notify);

  async function retry(
    first: VisitResult,
    url: string,
    signal: AbortSignal,
    request?: VisitRequest,
  ): Promise<VisitResult> {
    const host = hostnameOf(url);
    let result = first;
    for (let attempt = 0; attempt < retries && isTransient(result); attempt++) {
      const requestedMs = retryAfterMs(result);
      if (requestedMs > MAX_RETRY_AFTER_MS) {
        const cause = `${url} has a Retry-After of ${seconds(requestedMs)}`;
        log(host, `${cause}, which is over the limit of ${seconds(MAX_RETRY_AFTER_MS)}, so it is not retried.`);
        break;
      }
      // The jitter keeps requests that failed together from being retried together.
      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** attempt, MAX_BACKOFF_MS) * (0.5 + Math.random() / 2);
      const wait = Math.max(requestedMs, backoff);
      if (result.record.reason === "timeout") log(host, `${url} timed out. Retrying.`);
      else if (wait >= MIN_REPORTED_WAIT_MS) log(host, `Waiting ${seconds(wait)} before retrying ${url}.`);
      await sleep(wait, signal);
      const retried: RetriedRequest = { ...request, throttledBefore: isOverloaded(result) };
      result = await visit(url, signal, retried);
    }
    return result;
  }

  return (url, signal, request) =>
    visit(url, signal, request).then((result) => (isTransient(result) ? retry(result, url, signal, request) : result));
}

function isTransient({ record: { state, reason, status, facts }, message }: VisitResult): boolean {
  if ((state !== "broken" && state !== "blocked") || facts.challenge) return false;
  if (reason === "http") return TRANSIENT_STATUSES.has(status ?? 0);
  // A resolver that did not respond may recover, but a name that does not exist is a permanent failure.
  if (reason === "dns") return message?.includes("EAI_AGAIN") ?? false;
  return reason === "timeout" || reason === "reset" || reason === "refused";
}
