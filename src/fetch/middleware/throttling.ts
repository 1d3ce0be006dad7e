import { hostnameOf } from "../../core/origin.js";
import type { Visitor, VisitResult } from "../../core/visitor.js";
import type { HostGate } from "../politeness/host-gate.js";
import { isOverloaded, MAX_RETRY_AFTER_MS, type RetriedRequest, retryAfterMs } from "../politeness/retry-after.js";

/** Sends each request when the host gate allows it, and reports the result to the gate. */
export function withThrottling(visit: Visitor, gate: HostGate): Visitor {
  return async (url, signal, request?: RetriedRequest) => {
    const host = hostnameOf(url);
    const throttledBefore = request?.throttledBefore === true;
    const permit = gate.acquire(host, signal, throttledBefore);
    if (permit) await permit;
    const sentAt = performance.now();
    let result: VisitResult | undefined;
    try {
      result = await visit(url, signal, request);
      return result;
    } finally {
      const status = result?.record.status;
      const overloadStatus = result && status !== undefined ? (isOverloaded(result) ? status : 0) : undefined;
      const requestedMs = result && overloadStatus ? retryAfterMs(result) : 0;
      gate.release(host, {
        sentAt,
        overloadStatus,
        retryAfterMs: requestedMs > MAX_RETRY_AFTER_MS ? 0 : requestedMs,
        throttledBefore,
      });
    }
  };
}
