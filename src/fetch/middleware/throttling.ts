import { hostnameOf } from "../../core/origin.js";
import type { Visitor, VisitResult } from "../../core/visitor.js";
import type { HostGate } from "../politeness/host-gate.js";
import { isOverloaded, MAX_RETRY_AFTER_MS, type RetriedRequest, retryAfterMs } from "../politeness/retry-after.js";

/** Sends each request when the gate of its host lets it, and tells the gate how it went. */
export function withThrottling(visit: Visitor, gate: HostGate): Visitor {
  return async (url, signal, request?: RetriedRequest) => {
    const host = hostnameOf(url);
    const throttledBefore = request?.throttledBefore === true;
    const turn = gate.acquire(host, signal, throttledBefore);
    if (turn) await turn;
    const sentAt = performance.now();
    let outcome: VisitResult | undefined;
    try {
      outcome = await visit(url, signal, request);
      return outcome;
    } finally {
      const status = outcome?.record.status;
      const busy = outcome && status !== undefined ? (isOverloaded(outcome) ? status : 0) : undefined;
      const asked = outcome && busy ? retryAfterMs(outcome) : 0;
      gate.release(host, { sentAt, busy, retryAfterMs: asked > MAX_RETRY_AFTER_MS ? 0 : asked, throttledBefore });
    }
  };
}
