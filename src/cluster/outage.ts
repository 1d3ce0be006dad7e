import { originOf } from "../core/origin.js";
import type { Visitor, VisitResult } from "../core/visitor.js";
import { downloadRequest } from "../core/visitor.js";
import { mayBeOutage, NetworkDown } from "../fetch/middleware/outage.js";
import { sleep } from "../util/sleep.js";

const PROBE_GAP_MS = 1000;
/** After this many failures in a row robots.txt proves nothing, because a proxy may serve it while the site is down. */
const INITIAL_MAX_STREAK = 16;

/**
 * Distinguishes a dead link from a worker that has lost its network, or a site that is down. A local crawl stops and
 * discards its last failures, but here the other workers continue and a result cannot be withdrawn. So a failure is
 * held until a host that responded before responds again. If none does, the visit rejects with `NetworkDown`.
 * `probe` ignores the rules of robots.txt. `others` returns URLs that responded to other workers.
 */
export function withOutageProbe(visit: Visitor, probe: Visitor, others: () => readonly string[]): Visitor {
  /** The last URL that responded, on each of the last two origins that did. */
  let own: string[] = [];
  let waiting: Promise<void> | undefined;
  let probedAt = Number.NEGATIVE_INFINITY;
  let streak = 0;
  let maxStreak = INITIAL_MAX_STREAK;

  async function confirm(pages: readonly string[], signal: AbortSignal): Promise<void> {
    await sleep(Math.max(0, probedAt + PROBE_GAP_MS - performance.now()), signal);
    // A failure from now on needs a later probe.
    waiting = undefined;
    probedAt = performance.now();
    // robots.txt is probed first, so that a page is only requested twice when nothing else can decide.
    const files = streak < maxStreak ? pages.map((page) => `${originOf(page)}/robots.txt`) : [];
    let result: VisitResult | undefined;
    for (const url of [...files, ...pages]) {
      result = await probe(url, signal, downloadRequest(1));
      if (mayBeOutage(result)) continue;
      if (files.length === 0) maxStreak *= 2;
      return;
    }
    throw new NetworkDown(pages[pages.length - 1], result as VisitResult, []);
  }

  return async (url, signal, request) => {
    const result = await visit(url, signal, request);
    if (request?.external && result.record.status !== undefined) return result;
    if (mayBeOutage(result)) {
      if (!request?.external) streak++;
      const pages = onePerOrigin([...own, ...others()]);
      if (pages.length > 0) waiting ??= confirm(pages, signal);
      await waiting;
    } else if (result.record.status !== undefined && result.record.state !== "redirect") {
      // A redirect proves nothing: the proxy in front of a dead server still sends http to https.
      streak = 0;
      own = onePerOrigin([url, ...own]).slice(0, 2);
    }
    return result;
  };
}

function onePerOrigin(urls: readonly string[]): string[] {
  const origins = urls.map((url) => originOf(url));
  return urls.filter((_, at) => origins.indexOf(origins[at]) === at);
}
