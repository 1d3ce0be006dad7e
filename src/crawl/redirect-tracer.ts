import { SitetrieError } from "../core/errors.js";
import { FOLLOW, NO_LINKS, packLinks, unpackLinks } from "../core/links.js";
import { withoutOrigin } from "../core/origin.js";
import type { PageRecord } from "../core/records.js";
import { MAX_REDIRECTS } from "../core/redirects.js";
import { emptyResult, type Visitor, type VisitResult } from "../core/visitor.js";
import { followRedirects } from "../fetch/download.js";
import type { RedirectHop } from "../model/redirect-rows.js";
import { isHttp, normalizeUrl } from "../url/identity.js";
import type { Trace } from "./redirect-verdict.js";

/** What is kept of a response. A map may have hundreds of thousands, and a whole result is several times as large. */
interface Outcome extends Pick<PageRecord, "state" | "reason" | "status"> {
  readonly message?: string;
  /** The `Location` of a redirect, with the facts that tell a detour from a loop. */
  readonly target?: string;
  readonly locationPath?: string;
  readonly setsCookie?: true;
  readonly fragment?: string;
}

/** Follows the redirects of many URLs. A URL that is in several chains is requested once. */
export class RedirectTracer {
  readonly #visit: Visitor;
  readonly #isOwn: (url: string) => boolean;
  readonly #signal: AbortSignal;
  readonly #outcomes = new Map<string, Outcome | Promise<Outcome>>();

  /** A URL for which `isOwn` is false is requested as an external link: without robots.txt and the site's credentials. */
  constructor(visit: Visitor, isOwn: (url: string) => boolean, signal: AbortSignal) {
    this.#visit = visit;
    this.#isOwn = isOwn;
    this.#signal = signal;
  }

  async trace(written: string): Promise<Trace> {
    const url = normalizeUrl(written) as string;
    // A server's rules may match on the spelling, so the old URL is sent as the map has it.
    const [spelt] = written.split("#", 1);
    const path = spelt === url ? undefined : withoutOrigin(spelt);
    const steps: { url: string; key: string; outcome: Outcome }[] = [];
    const visit: Visitor = async (at, _signal, request) => {
      let key = request?.path === undefined ? at : `${at} ${request.path}`;
      // A chain that comes back with a cookie needs a new response.
      while (steps.some((step) => step.key === key)) key += " again";
      const outcome = await (this.#outcomes.get(key) ?? this.#request(key, at, request?.path));
      steps.push({ url: at, key, outcome });
      return resultOf(outcome);
    };
    await followRedirects(visit, url, { path }, this.#signal, () => true, MAX_REDIRECTS);

    const last = steps[steps.length - 1];
    const { state, reason, status, message, target } = last.outcome;
    const hops = (target === undefined ? steps.slice(0, -1) : steps).map(
      (step): RedirectHop => ({ url: step.url, status: step.outcome.status as number }),
    );
    if (target === undefined) {
      const failure = state === "ok" ? undefined : { reason, message: message ?? reason ?? state };
      // A browser keeps a fragment until a `Location` brings another (RFC 9110, 10.2.2).
      const fragment = steps.reduce((kept, step) => step.outcome.fragment ?? kept, written.slice(spelt.length));
      return { hops, finalUrl: last.url, fragment, status, failure };
    }
    if (isWebUrl(target)) return { hops, finalUrl: target, failure: "loop" };
    const failure = { reason: "invalid", message: "the redirect's target is not an http or https URL" } as const;
    return { hops, finalUrl: target, failure };
  }

  #request(key: string, url: string, path: string | undefined): Promise<Outcome> {
    const pending = this.#visit(url, this.#signal, { raw: true, external: !this.#isOwn(url), path })
      .catch(outageAsResult)
      .then(({ record: { state, reason, status, links, facts }, message }) => {
        const target = state === "redirect" ? unpackLinks(links)[0].url : undefined;
        const { locationPath, setsCookie, locationFragment: fragment } = facts;
        const outcome: Outcome = { state, reason, status, message, target, locationPath, setsCookie, fragment };
        this.#outcomes.set(key, outcome);
        return outcome;
      });
    this.#outcomes.set(key, pending);
    return pending;
  }
}

const isWebUrl = (text: string): boolean => isHttp(text) && URL.canParse(text);

function resultOf({ state, target, locationPath, setsCookie }: Outcome): VisitResult {
  const links = target !== undefined && isWebUrl(target) ? packLinks([{ url: target, kind: FOLLOW }]) : NO_LINKS;
  return { record: { state, links, facts: { locationPath, setsCookie } } };
}

/** An outage stops a crawl, which can be resumed. Here it only breaks the rows that lead to that host. */
function outageAsResult(error: unknown): VisitResult {
  if (error instanceof SitetrieError && error.code === "NETWORK_DOWN")
    return emptyResult({ state: "broken" }, error.message);
  throw error;
}
