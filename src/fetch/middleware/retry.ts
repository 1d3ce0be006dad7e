import { hostnameOf } from "../../core/origin.js";
import type { Notify, Visitor, VisitRequest, VisitResult } from "../../core/visitor.js";
import { seconds, sleep } from "../../util/sleep.js";
import { throttledLogger } from "../../util/throttled-logger.js";
import { isOverloaded, MAX_RETRY_AFTER_MS, type RetriedRequest, retryAfterMs } from "../politeness/retry-after.js";

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;
const WORTH_A_NOTE_MS = 5000;
// The 52x are a CDN's words for an origin server that did not answer.
const PASSING_STATUSES = new Set([408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524]);

/** Asks again, up to `retries` times, after a failure that may pass. */
export function withRetry(visit: Visitor, retries: number, notify: Notify): Visitor {
  if (retries === 0) return visit;
  const remark = throttledLogger(notify);

  async function retry(
    first: VisitResult,
    url: string,
    signal: AbortSignal,
    request?: VisitRequest,
  ): Promise<VisitResult> {
    const host = hostnameOf(url);
    let outcome = first;
    for (let done = 0; done < retries && mayPass(outcome); done++) {
      const asked = retryAfterMs(outcome);
      if (asked > MAX_RETRY_AFTER_MS) {
        const cause = `${url} asks to be left alone for ${seconds(asked)}`;
        remark(host, `${cause}, and the longest wait is ${seconds(MAX_RETRY_AFTER_MS)}: it is not asked again.`);
        break;
      }
      // Jitter, because requests that failed together would otherwise come back together.
      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** done, MAX_BACKOFF_MS) * (0.5 + Math.random() / 2);
      const wait = Math.max(asked, backoff);
      if (outcome.record.reason === "timeout") remark(host, `${url} timed out. Asking again.`);
      else if (wait >= WORTH_A_NOTE_MS) remark(host, `Waiting ${seconds(wait)} to ask for ${url} again.`);
      await sleep(wait, signal);
      const again: RetriedRequest = { ...request, throttledBefore: isOverloaded(outcome) };
      outcome = await visit(url, signal, again);
    }
    return outcome;
  }

  return (url, signal, request) =>
    visit(url, signal, request).then((outcome) => (mayPass(outcome) ? retry(outcome, url, signal, request) : outcome));
}

function mayPass({ record: { state, reason, status }, message }: VisitResult): boolean {
  if (state !== "broken" && state !== "blocked") return false;
  if (reason === "http") return PASSING_STATUSES.has(status ?? 0);
  // A resolver that gave no answer may give one later; a name that does not exist stays so.
  if (reason === "dns") return message?.includes("EAI_AGAIN") ?? false;
  return reason === "timeout" || reason === "reset" || reason === "refused";
}
