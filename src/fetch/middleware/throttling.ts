import { hostnameOf } from "../../core/origin.js";
import type { Visitor, VisitRequest, VisitResult } from "../../core/visitor.js";
import type { CongestionControl } from "../politeness/congestion.js";
import type { HostGate } from "../politeness/host-gate.js";
import { isOverloaded, MAX_RETRY_AFTER_MS, type RetriedRequest, retryAfterMs } from "../politeness/retry-after.js";

/** Is told of each request that ended, with the time at which it passed the gate. */
export type RequestObserver = (
  url: string,
  request: VisitRequest | undefined,
  result: VisitResult,
  sentAt: number,
) => void;

/** Sends each request when the host gate allows it, and reports how it ended. */
export function withThrottling(
  visit: Visitor,
  gate: HostGate,
  congestion: CongestionControl,
  observe: RequestObserver,
): Visitor {
  return async (url, signal, request?: RetriedRequest) => {
    const host = hostnameOf(url);
    const throttledBefore = request?.throttledBefore === true;
    const permit = gate.acquire(host, signal, throttledBefore);
    if (permit) await permit;
    const load = congestion.loadOf(host);
    const sentAt = performance.now();
    let result: VisitResult | undefined;
    load.inFlight++;
    load.lastSentAt = sentAt;
    try {
      result = await visit(url, signal, request);
      congestion.observe(host, load, result.record, sentAt);
      if (throttledBefore && result.record.state === "ok") load.recoveries++;
      observe(url, request, result, sentAt);
      return result;
    } finally {
      load.inFlight--;
      const status = result?.record.status;
      const overloadStatus = result && status !== undefined ? (isOverloaded(result) ? status : 0) : undefined;
      const requestedMs = result && overloadStatus ? retryAfterMs(result) : 0;
      gate.release(host, {
        sentAt,
        overloadStatus,
        retryAfterMs: requestedMs > MAX_RETRY_AFTER_MS ? 0 : requestedMs,
        throttledBefore,
        maxConcurrency: load.limit,
      });
    }
  };
}
