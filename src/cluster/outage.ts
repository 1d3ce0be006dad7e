import { originOf } from "../core/origin.js";
import type { Visitor, VisitResult } from "../core/visitor.js";
import { downloadRequest } from "../core/visitor.js";
import { mayBeOutage, NetworkDown } from "../fetch/middleware/outage.js";
import { sleep } from "../util/sleep.js";

const PROBE_GAP_MS = 1000;
/** Failures in a row after which robots.txt proves nothing: a proxy may serve it while the site behind is down. */
const FIRST_PATIENCE = 16;

/**
 * Tells a dead link from a worker that has lost its network, or a site that is down. A lone crawler stops and forgets
 * its last failures, but here the others go on and a result cannot be taken back. So a failure is held until a host
 * that answered before has answered again, and if none does the visit rejects with `NetworkDown`.
 * `probe` skips robots.txt's rules. `others` are URLs that answered to other workers.
 */
export function withWitness(visit: Visitor, probe: Visitor, others: () => readonly string[]): Visitor {
  /** The last URL that answered, on each of the last two origins that did. */
  let own: string[] = [];
  let waiting: Promise<void> | undefined;
  let probedAt = Number.NEGATIVE_INFINITY;
  let streak = 0;
  let patience = FIRST_PATIENCE;

  async function confirm(pages: readonly string[], signal: AbortSignal): Promise<void> {
    await sleep(Math.max(0, probedAt + PROBE_GAP_MS - performance.now()), signal);
    // A failure from now on needs a later probe.
    waiting = undefined;
    probedAt = performance.now();
    // robots.txt first, so that no page is requested twice unless that alone can settle it.
    const files = streak < patience ? pages.map((page) => `${originOf(page)}/robots.txt`) : [];
    let outcome: VisitResult | undefined;
    for (const url of [...files, ...pages]) {
      outcome = await probe(url, signal, downloadRequest(1));
      if (mayBeOutage(outcome)) continue;
      if (files.length === 0) patience *= 2;
      return;
    }
    throw new NetworkDown(pages[pages.length - 1], outcome as VisitResult, []);
  }

  return async (url, signal, request) => {
    const outcome = await visit(url, signal, request);
    if (request?.external && outcome.record.status !== undefined) return outcome;
    if (mayBeOutage(outcome)) {
      if (!request?.external) streak++;
      const pages = oneAnOrigin([...own, ...others()]);
      if (pages.length > 0) waiting ??= confirm(pages, signal);
      await waiting;
    } else if (outcome.record.status !== undefined && outcome.record.state !== "redirect") {
      // A redirect proves nothing: the proxy in front of a dead server still sends http to https.
      streak = 0;
      own = oneAnOrigin([url, ...own]).slice(0, 2);
    }
    return outcome;
  };
}

function oneAnOrigin(urls: readonly string[]): string[] {
  const origins = urls.map((url) => originOf(url));
  return urls.filter((_, at) => origins.indexOf(origins[at]) === at);
}
