import { hostnameOf } from "../../core/origin.js";
import type { Notify, Visitor, VisitRequest, VisitResult } from "../../core/visitor.js";
import { Semaphore } from "../../util/semaphore.js";
import { seconds, sleep } from "../../util/sleep.js";
import { throttledLogger } from "../../util/throttled-logger.js";
import type { OutageDetector, ProbeRequest } from "../outage/detector.js";
import type { CongestionControl } from "../politeness/congestion.js";
import { isOverloaded, MAX_RETRY_AFTER_MS, type RetriedRequest, retryAfterMs } from "../politeness/retry-after.js";

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;
const MIN_REPORTED_WAIT_MS = 5000;
// A CDN returns 520 to 524 when the origin server did not respond.
export const TRANSIENT_STATUSES = new Set([408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524]);
/** The failures of one URL that may be put down to our own load on the server, and so do not use up a retry. */
const MAX_CONGESTED_ATTEMPTS = 3;
/**
 * A URL that meets this many outages may be their cause. Such URLs are requested one at a time, and one that meets as
 * many again keeps its failure.
 */
const SUSPECT_OUTAGES = 2;

/** The jitter keeps requests that failed together from being retried together. */
export const backoffMs = (retried: number): number =>
  Math.min(FIRST_BACKOFF_MS * 2 ** retried, MAX_BACKOFF_MS) * (0.5 + Math.random() / 2);

export interface RetryContext {
  readonly retries: number;
  readonly outages: OutageDetector;
  readonly congestion: CongestionControl;
  readonly notify: Notify;
}

/** The latest attempt for a URL. */
interface Attempt {
  readonly result: VisitResult;
  readonly startedAt: number;
}

/**
 * Retries a request after a transient failure, and returns a failure only if the site was up around it. The site must
 * be seen to work before the last retry and after it, so no single outage can explain both of the last two attempts.
 * Until then the URL has no record, so it is still pending if the crawl stops. A redirect that may lead to a
 * maintenance page is held back in the same way.
 */
export function withRetry(visit: Visitor, { retries, outages, congestion, notify }: RetryContext): Visitor {
  const log = throttledLogger(notify);
  const suspects = new Semaphore(1);

  /** The wait before a retry, or undefined if the failure should not be retried. */
  function waitBeforeRetry(url: string, result: VisitResult, retried: number): number | undefined {
    if (retried >= retries || !isTransient(result)) return undefined;
    const host = hostnameOf(url);
    const requestedMs = retryAfterMs(result);
    if (requestedMs > MAX_RETRY_AFTER_MS) {
      const cause = `${url} has a Retry-After of ${seconds(requestedMs)}`;
      log(host, `${cause}, which is over the limit of ${seconds(MAX_RETRY_AFTER_MS)}, so it is not retried.`);
      return undefined;
    }
    const wait = Math.max(requestedMs, backoffMs(retried));
    if (result.record.reason === "timeout") log(host, `${url} timed out. Retrying.`);
    else if (wait >= MIN_REPORTED_WAIT_MS) log(host, `Waiting ${seconds(wait)} before retrying ${url}.`);
    return wait;
  }

  function isCausedByLoad(url: string, { result, startedAt }: Attempt, retried: number): boolean {
    if (result.record.reason === "timeout") return congestion.explainsTimeout(hostnameOf(url), startedAt);
    const isLastRefusal = retried > 0 && retried === retries && isOverloaded(result);
    return isLastRefusal && retryAfterMs(result) <= MAX_RETRY_AFTER_MS && congestion.explainsRefusal(hostnameOf(url));
  }

  async function recover(
    first: Attempt,
    url: string,
    signal: AbortSignal,
    request: VisitRequest | undefined,
  ): Promise<VisitResult> {
    const external = request?.external === true;
    let last = first;
    let retried = 0;
    let congested = 0;

    async function attempt(): Promise<void> {
      await outages.outageOf(url, request);
      const again: RetriedRequest = { ...request, throttledBefore: isOverloaded(last.result) };
      const startedAt = performance.now();
      last = { result: await visit(url, signal, again), startedAt };
    }

    /** Returns true once the result is final, and false once an outage that explains it is over. */
    async function retryUntilFinal(): Promise<boolean> {
      let previous: string | undefined;
      for (; outages.isProvisional(url, request, last.result); await attempt()) {
        const { result, startedAt } = last;
        if (isCausedByLoad(url, last, retried) && congested++ < MAX_CONGESTED_ATTEMPTS) continue;
        const kind = `${result.record.reason} ${result.record.status}`;
        const waitMs = waitBeforeRetry(url, result, retried);
        if (waitMs !== undefined) await sleep(waitMs, signal);
        if (waitMs === undefined || retried === retries - 1) {
          const isLast = waitMs === undefined;
          const unconfirmed = isLast && !external && kind !== previous;
          const diverted = result.record.state === "redirect";
          const failure = { url, external, diverted, startedAt, since: performance.now(), isLast, unconfirmed };
          if (!(await outages.isOwnFailure(failure, result, signal))) return false;
        }
        if (waitMs === undefined) break;
        previous = kind;
        retried++;
      }
      return true;
    }

    async function retryAfterOutages(limit: number): Promise<boolean> {
      for (let met = 0; met < limit; met++) {
        retried = Math.max(0, Math.min(retried, retries - 1));
        await attempt();
        if (await retryUntilFinal()) return true;
      }
      return false;
    }

    if (!(await retryUntilFinal()) && !(await retryAfterOutages(SUSPECT_OUTAGES - 1))) {
      await suspects.run(() => retryAfterOutages(SUSPECT_OUTAGES));
    }
    return last.result;
  }

  const retrying: Visitor = (url, signal, request?: ProbeRequest) => {
    if (request?.probe) return visit(url, signal, request);
    const outage = outages.outageOf(url, request);
    if (outage) return outage.then(() => retrying(url, signal, request));
    const startedAt = performance.now();
    return visit(url, signal, request).then((result) =>
      outages.isProvisional(url, request, result) ? recover({ result, startedAt }, url, signal, request) : result,
    );
  };
  return retrying;
}

function isTransient({ record: { reason, status, facts }, message }: VisitResult): boolean {
  if (facts.challenge) return false;
  if (reason === "http") return TRANSIENT_STATUSES.has(status ?? 0);
  // A resolver that did not respond may recover, but a name that does not exist is a permanent failure.
  if (reason === "dns") return message?.includes("EAI_AGAIN") ?? false;
  return reason === "timeout" || reason === "reset" || reason === "refused";
}
