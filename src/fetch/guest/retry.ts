import type { Notify, Outcome, Visitor, VisitRequest } from "../../core/visitor.js";
import { sparing } from "./notes.js";
import { placeOf } from "./place.js";
import { askedMs, isBusy, LONGEST_RETRY_AFTER_MS, type RetriedRequest } from "./refusal.js";
import { seconds, sleep } from "./wait.js";

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;
const WORTH_A_NOTE_MS = 5000;
// The 52x are a CDN's words for an origin server that did not answer.
const PASSING_STATUSES = new Set([408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524]);

/** Asks again, up to `retries` times, after a failure that may pass. */
export function withRetry(visit: Visitor, retries: number, notify: Notify): Visitor {
  if (retries === 0) return visit;
  const remark = sparing(notify);

  async function retry(first: Outcome, url: string, signal: AbortSignal, request?: VisitRequest): Promise<Outcome> {
    const { host } = placeOf(url);
    let outcome = first;
    for (let done = 0; done < retries && mayPass(outcome); done++) {
      const asked = askedMs(outcome);
      if (asked > LONGEST_RETRY_AFTER_MS) {
        const cause = `${url} asks to be left alone for ${seconds(asked)}`;
        remark(host, `${cause}, and the longest wait is ${seconds(LONGEST_RETRY_AFTER_MS)}: it is not asked again.`);
        break;
      }
      // Jitter, because requests that failed together would otherwise come back together.
      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** done, LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
      const wait = Math.max(asked, backoff);
      if (outcome.reason === "timeout") remark(host, `${url} timed out. Asking again.`);
      else if (wait >= WORTH_A_NOTE_MS) remark(host, `Waiting ${seconds(wait)} to ask for ${url} again.`);
      await sleep(wait, signal);
      const again: RetriedRequest = { ...request, refusedBefore: isBusy(outcome) };
      outcome = await visit(url, signal, again);
    }
    return outcome;
  }

  return (url, signal, request) =>
    visit(url, signal, request).then((outcome) => (mayPass(outcome) ? retry(outcome, url, signal, request) : outcome));
}

function mayPass({ state, reason, status, message }: Outcome): boolean {
  if (state !== "broken" && state !== "blocked") return false;
  if (reason === "http") return PASSING_STATUSES.has(status ?? 0);
  // A resolver that gave no answer may give one later; a name that does not exist stays so.
  if (reason === "dns") return message?.includes("EAI_AGAIN") ?? false;
  return reason === "timeout" || reason === "reset" || reason === "refused";
}
