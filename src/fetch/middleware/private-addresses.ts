import { hostnameOf, originOf } from "../../core/origin.js";
import type { Visitor, VisitRequest, VisitResult } from "../../core/visitor.js";
import { downloadRequest } from "../../core/visitor.js";
import { isHttp } from "../../url/identity.js";
import type { CrawlState } from "../fetcher.js";

const PUBLIC_KEY = "public-start";
const privateKey = (host: string) => `private-start ${host}`;

/**
 * Keeps a site on the public internet from leading the crawl into the user's own network: if any start is at a public
 * address, hosts other than those of the starts must be too.
 */
export function withPrivateAddressGuard(visit: Visitor, starts: readonly string[], state: CrawlState): Visitor {
  /** One start for each host that the user named. */
  const named = new Map<string, string>();
  for (const url of starts) if (isHttp(url) && !named.has(hostnameOf(url))) named.set(hostnameOf(url), url);
  let isPublic = state.get(PUBLIC_KEY) !== undefined;
  /** The named hosts whose address is not known, each with its first request once that has been made. */
  const unknown = new Map<string, Promise<unknown> | undefined>();
  for (const host of isPublic ? [] : named.keys()) if (!state.get(privateKey(host))) unknown.set(host, undefined);
  let settled = false;
  let verdict: Promise<void> | undefined;
  let onPublic: (() => void) | undefined;

  function learn(host: string, outcome: VisitResult): VisitResult {
    if ((outcome.publicAddress ?? outcome.record.status) === undefined || !unknown.delete(host)) return outcome;
    state.set(outcome.publicAddress ? PUBLIC_KEY : privateKey(host), "1");
    if (outcome.publicAddress) {
      isPublic = true;
      unknown.clear();
      onPublic?.();
    }
    return outcome;
  }

  function report(host: string, url: string, signal: AbortSignal, request?: VisitRequest): Promise<VisitResult> {
    const answer = visit(url, signal, { ...request, reportAddress: true }).then((outcome) => learn(host, outcome));
    if (!unknown.get(host)) unknown.set(host, answer);
    return answer;
  }

  /** The rule must not depend on which start answered first, so the starts that the walk has not reached are asked. */
  async function askStarts(signal: AbortSignal): Promise<void> {
    for (const [host, asked] of unknown) {
      // In a cluster another worker may have found out since.
      isPublic ||= state.get(PUBLIC_KEY) !== undefined;
      if (isPublic || state.get(privateKey(host))) continue;
      await (asked ?? report(host, `${originOf(named.get(host) ?? "")}/robots.txt`, signal, downloadRequest(1)));
    }
    settled = true;
  }

  const guarded: Visitor = (url, signal, request) => {
    const host = hostnameOf(url);
    if (named.has(host)) return unknown.has(host) ? report(host, url, signal, request) : visit(url, signal, request);
    if (isPublic) return visit(url, signal, { ...request, publicOnly: true });
    if (settled || unknown.size === 0) return visit(url, signal, request);
    verdict ??= new Promise((resolve, reject) => {
      onPublic = resolve;
      askStarts(signal).then(resolve, reject);
    });
    return verdict.then(() => guarded(url, signal, request));
  };
  return guarded;
}
