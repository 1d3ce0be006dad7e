import { SitetrieError } from "../../core/errors.js";
import { originOf } from "../../core/origin.js";
import type { Visitor, VisitResult } from "../../core/visitor.js";

/** The doubt that consecutive failures must add up to before a URL that has responded is requested again as a probe. */
const FIRST_PATIENCE = 16;
/** Patience doubles with each successful probe, so that a site full of dead links is seldom probed. */
const MAX_PATIENCE = 256;
/** A proxy returns these statuses when the server behind it is down, and a server when it has banned the crawler. */
const OUTAGE_STATUSES = new Set([429, 502, 503, 504, 521, 522, 523]);

/** The network or the only server is down. `urls` failed for that reason, and must be requested again. */
export class NetworkDown extends SitetrieError {
  readonly urls: readonly string[];

  constructor(probeUrl: string, { message, record: { reason, status } }: VisitResult, urls: readonly string[]) {
    const cause = `The network or the server has dropped out: ${probeUrl} responded before and now fails`;
    super("NETWORK_DOWN", `${cause} (${reason === "http" ? `status ${status}` : (message ?? reason)}).`);
    this.urls = urls;
  }
}

export function mayBeOutage({ record: { state, status, reason }, robotsUnavailable }: VisitResult): boolean {
  if (reason === "http") return OUTAGE_STATUSES.has(status ?? 0);
  if (state === "broken") return status === undefined || reason === "reset" || reason === "timeout";
  return robotsUnavailable === true;
}

/** The weight of a failure on the origin that last responded. Elsewhere it is 1, because dead hosts are common. */
function doubtOf({ record: { reason } }: VisitResult): number {
  if (reason === "refused" || reason === "dns" || reason === "robots") return FIRST_PATIENCE;
  return reason === "http" ? 1 : FIRST_PATIENCE / 4;
}

export interface OutageDetection {
  readonly visit: Visitor;
  /** Weighs the failure of a request that is not a visit of the walk, such as one for a sitemap. */
  failed(url: string, result: VisitResult, signal: AbortSignal): Promise<void> | undefined;
}

/**
 * Distinguishes a dead link from an outage by probing a URL that has responded before. If the probe fails too, it
 * rejects with `NetworkDown` before the whole frontier is marked broken. `storedProbeUrl` is from an earlier run.
 */
export function withOutageDetection(visit: Visitor, storedProbeUrl?: string): OutageDetection {
  let probeUrl = storedProbeUrl;
  let origin = storedProbeUrl && originOf(storedProbeUrl);
  /** The last URL that responded on another origin. One host that fails among many is not an outage. */
  let secondProbeUrl: string | undefined;
  /** Failures that no later request has shown to be the URL's own. */
  let suspects: string[] = [];
  let failures = 0;
  let doubt = 0;
  let patience = FIRST_PATIENCE;
  let probing: Promise<void> | undefined;

  async function probe(first: string, signal: AbortSignal): Promise<void> {
    const before = failures;
    const result = await visit(first, signal);
    if (mayBeOutage(result) && (secondProbeUrl === undefined || mayBeOutage(await visit(secondProbeUrl, signal)))) {
      throw new NetworkDown(first, result, suspects);
    }
    clear(before);
    patience = Math.min(2 * patience, MAX_PATIENCE);
    probing = undefined;
  }

  /** A response only clears the failures from before its request, because a later failure may have overtaken it. */
  function clear(upTo: number): void {
    doubt = 0;
    if (suspects.length > failures - upTo) suspects = suspects.slice(suspects.length - (failures - upTo));
  }

  const failed: OutageDetection["failed"] = (url, result, signal) => {
    doubt += originOf(url) === origin ? doubtOf(result) : 1;
    if (probeUrl !== undefined && doubt >= patience) probing ??= probe(probeUrl, signal);
    return probing;
  };

  const monitored: Visitor = (url, signal, request) => {
    const before = failures;
    return visit(url, signal, request).then((result) => {
      if (!mayBeOutage(result)) {
        // A redirect proves nothing: the proxy in front of a dead server still sends http to https.
        if (result.record.status === undefined || result.record.state === "redirect" || request?.external)
          return result;
        clear(before);
        if (originOf(url) !== origin) [secondProbeUrl, origin] = [probeUrl, originOf(url)];
        probeUrl = url;
        return result;
      }
      suspects.push(url);
      failures++;
      return failed(url, result, signal)?.then(() => result) ?? result;
    });
  };
  return { visit: monitored, failed };
}
