import type { Outcome, Visitor } from "../../core/visitor.js";
import type { HostGate } from "./gate.js";
import { placeOf } from "./place.js";
import { askedMs, isBusy, LONGEST_RETRY_AFTER_MS, type RetriedRequest } from "./refusal.js";

/** Sends each request when the gate of its host lets it, and tells the gate how it went. */
export function withPace(visit: Visitor, gate: HostGate): Visitor {
  return async (url, signal, request?: RetriedRequest) => {
    const { host } = placeOf(url);
    const refusedBefore = request?.refusedBefore === true;
    const turn = gate.enter(host, signal, refusedBefore);
    if (turn) await turn;
    const sentAt = performance.now();
    let outcome: Outcome | undefined;
    try {
      outcome = await visit(url, signal, request);
      return outcome;
    } finally {
      const busy = outcome?.status === undefined ? undefined : isBusy(outcome) ? outcome.status : 0;
      const asked = outcome && busy ? askedMs(outcome) : 0;
      gate.leave(host, { sentAt, busy, askedMs: asked > LONGEST_RETRY_AFTER_MS ? 0 : asked, refusedBefore });
    }
  };
}
