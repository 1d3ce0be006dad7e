import { hostnameOf, originOf } from "../../core/origin.js";
import type { Visitor, VisitRequest, VisitResult } from "../../core/visitor.js";
import { downloadRequest } from "../../core/visitor.js";
import { isHttp } from "../../url/identity.js";
import type { CrawlState } from "../fetcher.js";

const PUBLIC_KEY = "public-start";
const privateKey = (host: string) => `private-start ${host}`;

/**
 * The private address guard keeps a public site from leading the crawl into the user's own network. If any start URL is
 * at a public address, every host other than those of the start URLs must be public too.
 */
export function withPrivateAddressGuard(visit: Visitor, starts: readonly string[], state: CrawlState): Visitor {
  /** One start URL for each host that the user named. */
  const startByHost = new Map<string, string>();
  for (const url of starts) if (isHttp(url) && !startByHost.has(hostnameOf(url))) startByHost.set(hostnameOf(url), url);
  let isPublic = state.get(PUBLIC_KEY) !== undefined;
  /** The start hosts whose address is not known yet, each with its first request if that has been sent. */
  const unknown = new Map<string, Promise<unknown> | undefined>();
  for (const host of isPublic ? [] : startByHost.keys()) if (!state.get(privateKey(host))) unknown.set(host, undefined);
  let probed = false;
  let decision: Promise<void> | undefined;
  let onPublic: (() => void) | undefined;

  function recordAddress(host: string, result: VisitResult): VisitResult {
    if ((result.publicAddress ?? result.record.status) === undefined || !unknown.delete(host)) return result;
    state.set(result.publicAddress ? PUBLIC_KEY : privateKey(host), "1");
    if (result.publicAddress) {
      isPublic = true;
      unknown.clear();
      onPublic?.();
    }
    return result;
  }

  function visitAndRecord(
    host: string,
    url: string,
    signal: AbortSignal,
    request?: VisitRequest,
  ): Promise<VisitResult> {
    const pending = visit(url, signal, { ...request, reportAddress: true }).then((result) =>
      recordAddress(host, result),
    );
    if (!unknown.get(host)) unknown.set(host, pending);
    return pending;
  }

  /**
   * Probes the start hosts that the walk has not reached, so that the guard does not depend on which responds first.
   */
  async function probeStarts(signal: AbortSignal): Promise<void> {
    for (const [host, firstRequest] of unknown) {
      // In a cluster, another worker may have found a public start URL in the meantime.
      isPublic ||= state.get(PUBLIC_KEY) !== undefined;
      if (isPublic || state.get(privateKey(host))) continue;
      await (firstRequest ??
        visitAndRecord(host, `${originOf(startByHost.get(host) ?? "")}/robots.txt`, signal, downloadRequest(1)));
    }
    probed = true;
  }

  const guarded: Visitor = (url, signal, request) => {
    const host = hostnameOf(url);
    if (startByHost.has(host))
      return unknown.has(host) ? visitAndRecord(host, url, signal, request) : visit(url, signal, request);
    if (isPublic) return visit(url, signal, { ...request, publicOnly: true });
    if (probed || unknown.size === 0) return visit(url, signal, request);
    decision ??= new Promise((resolve, reject) => {
      onPublic = resolve;
      probeStarts(signal).then(resolve, reject);
    });
    return decision.then(() => guarded(url, signal, request));
  };
  return guarded;
}
