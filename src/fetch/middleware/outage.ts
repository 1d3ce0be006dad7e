import { SitetrieError } from "../../core/errors.js";
import { originOf } from "../../core/origin.js";
import type { Visitor, VisitResult } from "../../core/visitor.js";

/** The doubt that failures in a row must add up to before a URL that has answered is asked again. */
const FIRST_PATIENCE = 16;
/** Patience doubles each time that URL answers, so that a site full of dead links is seldom asked twice. */
const MAX_PATIENCE = 256;
/** What a proxy says when the server behind it is gone, and a server when it has banned us. */
const OUTAGE_STATUSES = new Set([429, 502, 503, 504, 521, 522, 523]);

/** The network, or the only server, has gone away. `urls` failed for that reason and deserve another try. */
export class NetworkDown extends SitetrieError {
  readonly urls: readonly string[];

  constructor(witness: string, { message, record: { reason, status } }: VisitResult, urls: readonly string[]) {
    const cause = `The network or the server has dropped out: ${witness} answered before and now fails`;
    super("NETWORK_DOWN", `${cause} (${reason === "http" ? `status ${status}` : (message ?? reason)}).`);
    this.urls = urls;
  }
}

export function mayBeOutage({ record: { state, status, reason }, robotsUnavailable }: VisitResult): boolean {
  if (reason === "http") return OUTAGE_STATUSES.has(status ?? 0);
  if (state === "broken") return status === undefined || reason === "reset" || reason === "timeout";
  return robotsUnavailable === true;
}

/** For a failure on the origin that last answered. Elsewhere it counts 1: dead hosts are common. */
function doubtOf({ record: { reason } }: VisitResult): number {
  if (reason === "refused" || reason === "dns" || reason === "robots") return FIRST_PATIENCE;
  return reason === "http" ? 1 : FIRST_PATIENCE / 4;
}

export interface OutageDetection {
  readonly visit: Visitor;
  /** Weighs the failure of a request that is no visit, such as that for a sitemap. */
  failed(url: string, outcome: VisitResult, signal: AbortSignal): Promise<void> | undefined;
}

/**
 * Tells a dead link from a dead network, by asking again for a URL that has answered. Rejects with `NetworkDown` when
 * that fails too, before the queue is burnt into broken nodes. `answered` is such a URL from an earlier run.
 */
export function withOutageDetection(visit: Visitor, answered?: string): OutageDetection {
  let witness = answered;
  let origin = answered && originOf(answered);
  /** The last URL that answered on some other origin: one host that dies among many is no drop. */
  let secondWitness: string | undefined;
  /** Failures that no later request has shown to be the URL's own. */
  let suspects: string[] = [];
  let failures = 0;
  let doubt = 0;
  let patience = FIRST_PATIENCE;
  let probing: Promise<void> | undefined;

  async function probe(first: string, signal: AbortSignal): Promise<void> {
    const before = failures;
    const outcome = await visit(first, signal);
    if (mayBeOutage(outcome) && (secondWitness === undefined || mayBeOutage(await visit(secondWitness, signal)))) {
      throw new NetworkDown(first, outcome, suspects);
    }
    clear(before);
    patience = Math.min(2 * patience, MAX_PATIENCE);
    probing = undefined;
  }

  /** An answer clears only the failures that came before its request: a later one may have raced it here. */
  function clear(upTo: number): void {
    doubt = 0;
    if (suspects.length > failures - upTo) suspects = suspects.slice(suspects.length - (failures - upTo));
  }

  const failed: OutageDetection["failed"] = (url, outcome, signal) => {
    doubt += originOf(url) === origin ? doubtOf(outcome) : 1;
    if (witness !== undefined && doubt >= patience) probing ??= probe(witness, signal);
    return probing;
  };

  const watched: Visitor = (url, signal, request) => {
    const before = failures;
    return visit(url, signal, request).then((outcome) => {
      if (!mayBeOutage(outcome)) {
        // A redirect proves nothing: the proxy in front of a dead server still sends http to https.
        if (outcome.record.status === undefined || outcome.record.state === "redirect" || request?.external)
          return outcome;
        clear(before);
        if (originOf(url) !== origin) [secondWitness, origin] = [witness, originOf(url)];
        witness = url;
        return outcome;
      }
      suspects.push(url);
      failures++;
      return failed(url, outcome, signal)?.then(() => outcome) ?? outcome;
    });
  };
  return { visit: watched, failed };
}
