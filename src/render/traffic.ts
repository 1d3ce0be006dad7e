import { setMaxListeners } from "node:events";
import { type HeaderList, withoutHeader } from "../core/response.js";
import { challengeOf } from "../extract/extractors/challenge.js";
import { Failure } from "../fetch/http/failure.js";
import { backoffMs, TRANSIENT_STATUSES } from "../fetch/middleware/retry.js";
import { retryAfterMs } from "../fetch/politeness/retry-after.js";
import { ignore, messageOf } from "../util/errors.js";
import { Semaphore } from "../util/semaphore.js";
import { sleep } from "../util/sleep.js";
import type { Session } from "./devtools.js";
import { type DataRequest, MissingData, type Stage } from "./missing-data.js";
import { type BufferedResponse, isCacheable, type PageRequest } from "./relay.js";

/** Browsers have the same limit. */
const MAX_REQUESTS_PER_HOST = 6;
/** The page waits while its request is retried, so a longer `Retry-After` is taken as final. */
const MAX_RETRY_WAIT_MS = 3000;
const COMPILE_MS = 500;
const SCRIPT_NAVIGATIONS = new Set(["scriptInitiated", "anchorClick", "formSubmissionGet", "reload"]);
const BLOCKED_TYPES = new Set(["Media", "Font", "TextTrack", "Manifest", "Prefetch", "Ping", "CSPViolationReport"]);

const responseOf = (type: string, body: Uint8Array): BufferedResponse => ({
  status: 200,
  headers: ["content-type", type],
  body,
});
// These are served instead of a failure, which could make a page hide the element or wait for ever.
const BLANK_PAGE = responseOf("text/html", new Uint8Array(0));
const BLANK_IMAGE = responseOf(
  "image/svg+xml",
  Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
);

/** The fields of the `Fetch.requestPaused` event that are used here. */
interface PausedRequest {
  readonly requestId: string;
  /** The id of the request in the events of the `Network` domain. */
  readonly networkId?: string;
  readonly frameId: string;
  readonly resourceType: string;
  readonly request: {
    readonly url: string;
    readonly method: string;
    readonly headers: Record<string, string>;
    readonly postDataEntries?: { bytes?: string }[];
  };
}

export interface PageResources {
  readonly url: string;
  /** How often a GET of a script or data from the page's own site is repeated after a transient failure. */
  readonly retries: number;
  /** The page itself, which has been fetched already. */
  readonly document: BufferedResponse;
  /** `isExplored` says that scrolling or a click may have caused the request. */
  fetch(
    pageRequest: Omit<PageRequest, "publicOnly">,
    signal: AbortSignal,
    isExplored: boolean,
  ): Promise<BufferedResponse>;
  /** Called when a script or data failed to load, so that links may be missing. */
  onMissing(url: string, cause: string): void;
}

/** Intercepts every request of one tab, and tracks the page's pending requests and attempted navigations. */
export class Traffic {
  /** The document has replaced the blank page. */
  committed = false;
  /** Another document has replaced it in turn. That needs no request for `about:blank` or a `blob:` URL. */
  replaced = false;
  /** A script has started such a replacement, so the page may be gone before the event arrives. */
  replacing = false;
  /** The URL that a script last tried to navigate to. */
  destination: string | undefined;
  /** The URLs that scripts tried to open in another window or another program. */
  readonly opened = new Set<string>();
  /** It increases whenever a request or a WebSocket handshake ends. */
  events = 0;
  /** The page is being scrolled and clicked, so a navigation is a link and not a redirect. */
  isExplored = false;
  readonly missing: MissingData;
  /** The requests that are being fetched, by their `networkId`. */
  readonly #fetching = new Map<string | undefined, DataRequest>();
  /** When each pending request began. */
  readonly #pending = new Map<string, number>();
  /** The scripts that other scripts asked for, which the `load` event does not wait for, and when one last arrived. */
  readonly #lateScripts = new Set<string>();
  #lateScriptAt = -Infinity;
  /** The interceptor may be faster than the report of a request. */
  readonly #answered = new Set<string>();
  readonly #cdp: Session;
  readonly #frame: string;
  readonly #resources: PageResources;
  readonly #hosts = new Map<string, Semaphore>();
  readonly #controller = new AbortController();
  #served = false;

  constructor(cdp: Session, frame: string, resources: PageResources) {
    this.#cdp = cdp;
    this.#frame = frame;
    this.#resources = resources;
    this.missing = new MissingData(resources.url);
    setMaxListeners(0, this.#controller.signal);
    cdp.on("Fetch.requestPaused", (paused) => void this.#intercept(paused));
    cdp.on("Page.windowOpen", ({ url }) => url.startsWith("http") && this.opened.add(url));
    cdp.on("Page.frameNavigated", ({ frame: { id } }) => {
      if (id !== frame || !this.#served) return;
      this.replaced = this.committed;
      this.committed = true;
    });
    cdp.on("Page.frameRequestedNavigation", ({ frameId, reason, url, disposition }) => {
      if (frameId !== frame || !this.#served || !SCRIPT_NAVIGATIONS.has(reason)) return;
      if (this.isExplored && reason === "formSubmissionGet") return;
      if (disposition === "currentTab" && /^https?:/.test(url) && !this.isExplored) this.destination = url;
      else if (/^(about|blob):/.test(url)) this.replacing = true;
      else if (!/^(data|javascript):/.test(url)) this.opened.add(url);
    });
    // The browser also cancels a script that got an error status, but that request is no longer being fetched.
    cdp.on("Network.loadingFailed", ({ requestId, canceled }) => {
      const abandoned = canceled && this.#fetching.get(requestId);
      if (abandoned) this.missing.note(abandoned, "done");
      this.#done(requestId);
    });
    // The page reports a request at once, whereas it reaches the interceptor by way of other processes.
    cdp.on("Network.requestWillBeSent", ({ requestId, type, request, initiator }) => {
      if (!request.url.startsWith("http") || this.#answered.has(requestId)) return;
      if (type === "Script" && initiator.type !== "parser") this.#lateScripts.add(requestId);
      if (type === "Script" || type === "XHR" || type === "Fetch") this.#pending.set(requestId, performance.now());
    });
    cdp.on("Network.loadingFinished", ({ requestId }) => this.#done(requestId));
    cdp.on("Network.webSocketCreated", ({ requestId }) => this.#pending.set(requestId, performance.now()));
    cdp.on("Network.webSocketHandshakeResponseReceived", ({ requestId }) => this.#done(requestId));
    cdp.on("Network.webSocketClosed", ({ requestId }) => this.#done(requestId));
  }

  /** Whether a request that began at or after `since` is pending. */
  isBusy(since = 0): boolean {
    return [...this.#pending.values()].some((began) => began >= since);
  }

  /** A script is compiled on another thread, and no event says when it has run. */
  get isCompiling(): boolean {
    return performance.now() - this.#lateScriptAt < COMPILE_MS;
  }

  /** Fails the requests in flight, and all later ones. */
  stop(): void {
    this.#controller.abort();
  }

  #done(requestId: string): void {
    if (this.#lateScripts.delete(requestId)) this.#lateScriptAt = performance.now();
    this.#pending.delete(requestId);
    this.events++;
  }

  async #intercept(paused: PausedRequest): Promise<void> {
    const { requestId, networkId = requestId } = paused;
    this.#pending.set(networkId, performance.now());
    try {
      const response = await this.#responseFor(paused);
      if (!response) throw new Error("not loaded");
      const body = Buffer.from(response.body).toString("base64");
      // A reason phrase is sent too, because Chromium rejects a status for which it knows none.
      const responseHeaders = withCaching(paused.resourceType, response).flatMap((name, at, all) =>
        at % 2 === 0 ? [{ name, value: all[at + 1] }] : [],
      );
      const head = { responseCode: response.status, responsePhrase: "-", responseHeaders };
      await this.#cdp.send("Fetch.fulfillRequest", { requestId, ...head, body });
    } catch {
      // An aborted navigation leaves the page in place. Any other failure would show an error page.
      const errorReason = paused.resourceType === "Document" ? "Aborted" : "Failed";
      await this.#cdp.send("Fetch.failRequest", { requestId, errorReason }).catch(ignore);
    }
    this.#answered.add(networkId);
    this.#done(networkId);
  }

  #responseFor(paused: PausedRequest): BufferedResponse | undefined | Promise<BufferedResponse | undefined> {
    const { resourceType: type, request, frameId } = paused;
    if (type === "Document") {
      // Frames and navigation targets are nodes, so the walk decides whether to visit them.
      if (frameId !== this.#frame) return BLANK_PAGE;
      if (this.#served) return undefined;
      this.#served = true;
      return this.#resources.document;
    }
    const headers = Object.fromEntries(
      Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value]),
    );
    // The favicon has no resource type of its own.
    if (type === "Image" || (type === "Other" && headers.accept?.startsWith("image/"))) return BLANK_IMAGE;
    if (BLOCKED_TYPES.has(type) || (headers["sec-purpose"] ?? headers.purpose)?.includes("prefetch")) return undefined;
    return this.#fetch(paused, headers);
  }

  async #fetch(
    { resourceType: type, request, networkId }: PausedRequest,
    headers: PageRequest["headers"],
  ): Promise<BufferedResponse | undefined> {
    const { method, postDataEntries } = request;
    const url = new URL(request.url);
    const body =
      postDataEntries && Buffer.concat(postDataEntries.map(({ bytes }) => Buffer.from(bytes ?? "", "base64")));
    const cacheable = method === "GET" && (type === "Script" || type === "Stylesheet");
    const slots = this.#hosts.get(url.host) ?? new Semaphore(MAX_REQUESTS_PER_HOST);
    this.#hosts.set(url.host, slots);
    const { signal } = this.#controller;
    const data = { type, method, url, body };
    const retries = method === "GET" && this.missing.isOwn(data) ? this.#resources.retries : 0;
    this.missing.note(data, "unanswered");
    this.#fetching.set(networkId, data);
    try {
      for (let retried = 0; ; retried++) {
        const { response, stage, cause, waitMs } = await slots
          .run(() => this.#resources.fetch({ url, method, headers, body, cacheable }, signal, this.isExplored))
          .then(attemptWith, attemptWithout);
        if (signal.aborted) return undefined;
        this.missing.note(data, stage);
        if (retried < retries && waitMs !== undefined && waitMs <= MAX_RETRY_WAIT_MS) {
          await sleep(Math.max(waitMs, backoffMs(retried)), signal);
          continue;
        }
        const isExpected = stage === "done" || (stage === "refused" && response && type !== "Script");
        if (!isExpected && type !== "Stylesheet") this.#resources.onMissing(request.url, cause);
        return response;
      }
    } finally {
      this.#fetching.delete(networkId);
    }
  }
}

/** A tab keeps a script or a style for its next pages, compiled, exactly if the relay would not request it again. */
function withCaching(type: string, response: BufferedResponse): HeaderList {
  if (type !== "Script" && type !== "Stylesheet" && type !== "Image") return response.headers;
  const headers = ["cache-control", "pragma", "vary", "date", "age"].reduce(withoutHeader, response.headers);
  return [...headers, "cache-control", isCacheable(response) ? "max-age=31536000" : "no-store"];
}

interface Attempt {
  readonly response?: BufferedResponse;
  readonly stage: Stage;
  readonly cause: string;
  /** The least wait before a retry. It is undefined if a retry would not help. */
  readonly waitMs?: number;
}

function attemptWith(response: BufferedResponse): Attempt {
  const { status } = response;
  const service = challengeOf(response.headers);
  if (service) return { response, stage: "failed", cause: `${service} sent a bot challenge` };
  const stage = status >= 500 || status === 429 ? "failed" : status >= 400 ? "refused" : "done";
  const waitMs = TRANSIENT_STATUSES.has(status) ? retryAfterMs({ response }) : undefined;
  return { response, stage, cause: `the server returned ${status}`, waitMs };
}

function attemptWithout(error: unknown): Attempt {
  const cause = messageOf(error);
  const reason = error instanceof Failure ? error.reason : "reset";
  if (reason === "timeout") return { stage: "unanswered", cause };
  if (reason === "private" || reason === "too-large" || reason === "action" || reason === "logout")
    return { stage: "refused", cause };
  return { stage: "failed", cause, waitMs: reason === "reset" || reason === "refused" ? 0 : undefined };
}
