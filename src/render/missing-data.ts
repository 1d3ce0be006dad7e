import { siteOf } from "../fetch/middleware/cookie-jar.js";

/** The requests that can bring content. Chromium reports a module as a script. */
const DATA_TYPES = new Set(["Script", "XHR", "Fetch"]);
/** The names of services and endpoints that only count visits, or that hold a request open until there is news. */
const BACKGROUND =
  /(?:^|[/._-])(?:analytics|doubleclick|googletagmanager|gtag|gtm|long-?poll(?:ing)?|matomo|piwik|plausible|sentry|sockjs|socket\.io|telemetry|umami|vercel\/(?:speed-)?insights)(?:$|[/.])|\/(?:beacon|collect|heartbeat|ping|pixel|poll|rum|track|tracking)(?:\.\w+)?\/?$/i;
/** A GET of these may well be for content. */
const REPORTS = /\/(?:events?|hits?|logs?|metrics|pageviews?|reports?|stats|vitals)\/?$/i;

/**
 * How far a request got. A later attempt can only move it on, so a page that asks again may make up for a failure.
 * - `unanswered`: it is still open, which a long poll is too.
 * - `refused`: it got a 4xx, which may be the expected answer, or one of our guards stopped it.
 * - `failed`: the server could not be reached, or sent a 5xx, a 429 or a challenge.
 * - `done`: it loaded, or the page gave it up.
 */
const STAGES = ["unanswered", "refused", "failed", "done"] as const;
export type Stage = (typeof STAGES)[number];

export interface DataRequest {
  readonly type: string;
  readonly method: string;
  readonly url: URL;
  readonly body: Buffer | undefined;
}

/** Decides whether a rendered page lacks a script or data that it needs for its content. */
export class MissingData {
  readonly #host: string;
  readonly #requests = new Map<string, { url: URL; stage: Stage; isOwn: boolean; isScript: boolean }>();

  constructor(pageUrl: string) {
    this.#host = new URL(pageUrl).hostname;
  }

  /** Whether a request may bring content, and goes to the page's own site. */
  isOwn(request: DataRequest): boolean {
    return mayBringContent(request, this.#host) && siteOf(request.url.hostname) === siteOf(this.#host);
  }

  note(request: DataRequest, stage: Stage): void {
    if (!mayBringContent(request, this.#host)) return;
    const key = `${request.method} ${request.url} ${request.body?.toString("latin1", 0, 4096)}`;
    if (STAGES.indexOf(stage) < STAGES.indexOf(this.#requests.get(key)?.stage ?? stage)) return;
    const { url, type } = request;
    this.#requests.set(key, { url, stage, isOwn: this.isOwn(request), isScript: type === "Script" });
  }

  /** The URLs of the data that was refused, the latest first. A refused script is reported when it happens. */
  refused(): URL[] {
    const refused = [...this.#requests.values()].filter(({ stage, isScript }) => stage === "refused" && !isScript);
    return refused.map(({ url }) => url).reverse();
  }

  /** A page that has links and content only lacks what its own site failed to send. Any other may lack anything. */
  affects(looksWhole: boolean): boolean {
    return [...this.#requests.values()].some(({ stage, isOwn, isScript }) =>
      looksWhole ? isOwn && (stage === "failed" || (isScript && stage === "unanswered")) : stage !== "done",
    );
  }
}

function mayBringContent({ type, method, url }: DataRequest, pageHost: string): boolean {
  const isReport = method !== "GET" && REPORTS.test(url.pathname);
  // The name of the page's own host says nothing about one request.
  const name = url.hostname === pageHost ? url.pathname : url.hostname + url.pathname;
  return DATA_TYPES.has(type) && !isReport && !BACKGROUND.test(name);
}
