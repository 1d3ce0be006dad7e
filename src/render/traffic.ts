import { setMaxListeners } from "node:events";
import type { CDPSession } from "playwright-core";
import { ignore, messageOf } from "../util/errors.js";
import { Semaphore } from "../util/semaphore.js";
import type { Asking, Reply } from "./relay.js";

/** As in a browser. */
const REQUESTS_A_HOST = 6;
const SCRIPT_NAVIGATIONS = new Set(["scriptInitiated", "anchorClick", "formSubmissionGet", "reload"]);
const NOT_LOADED = new Set(["Media", "Font", "TextTrack", "Manifest", "Prefetch", "Ping", "CSPViolationReport"]);

const replyOf = (type: string, body: Uint8Array): Reply => ({
  status: 200,
  headers: ["content-type", type],
  body,
});
// In place of a failure, which a page would answer by hiding the element, or by waiting for ever.
const BLANK_PAGE = replyOf("text/html", new Uint8Array(0));
const BLANK_IMAGE = replyOf(
  "image/svg+xml",
  Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
);

/** The part of `Fetch.requestPaused` that matters here. */
interface Paused {
  readonly requestId: string;
  readonly frameId: string;
  readonly resourceType: string;
  readonly request: {
    readonly url: string;
    readonly method: string;
    readonly headers: Record<string, string>;
    readonly postDataEntries?: { bytes?: string }[];
  };
}

export interface Supplies {
  /** The page itself, which has been fetched already. */
  readonly document: Reply;
  fetch(asking: Omit<Asking, "publicOnly">, signal: AbortSignal): Promise<Reply>;
  /** A script or data did not come, so links may be missing. */
  onMissing(url: string, cause: string): void;
}

/** Answers every request of one tab, and keeps track of what the page is waiting for and where it wants to go. */
export class Traffic {
  /** The document has taken the place of the blank page. */
  arrived = false;
  /** Another has taken its place in turn, which takes no request when it is `about:blank` or a `blob:`. */
  replaced = false;
  /** A script has asked for that, so the page may be gone before the news of it comes. */
  vanishing = false;
  /** Where a script last tried to send the tab. */
  destination: string | undefined;
  /** What scripts tried to open beside it, in a window or in another program. */
  readonly opened = new Set<string>();
  /** Rises with each thing that happens. */
  events = 0;
  readonly #waitingFor = new Set<string>();
  readonly #cdp: CDPSession;
  readonly #frame: string;
  readonly #supplies: Supplies;
  readonly #hosts = new Map<string, Semaphore>();
  readonly #stopper = new AbortController();
  #served = false;

  constructor(cdp: CDPSession, frame: string, supplies: Supplies) {
    this.#cdp = cdp;
    this.#frame = frame;
    this.#supplies = supplies;
    setMaxListeners(0, this.#stopper.signal);
    cdp.on("Fetch.requestPaused", (paused) => void this.#answer(paused));
    cdp.on("Page.windowOpen", ({ url }) => url.startsWith("http") && this.opened.add(url));
    cdp.on("Page.frameNavigated", ({ frame: { id } }) => {
      if (id !== frame || !this.#served) return;
      this.replaced = this.arrived;
      this.arrived = true;
    });
    cdp.on("Page.frameRequestedNavigation", ({ frameId, reason, url, disposition }) => {
      if (frameId !== frame || !this.#served || !SCRIPT_NAVIGATIONS.has(reason)) return;
      if (disposition === "currentTab" && /^https?:/.test(url)) this.destination = url;
      else if (/^(about|blob):/.test(url)) this.vanishing = true;
      else if (!/^(data|javascript):/.test(url)) this.opened.add(url);
    });
    cdp.on("Network.webSocketCreated", ({ requestId }) => this.#waitingFor.add(requestId));
    cdp.on("Network.webSocketHandshakeResponseReceived", ({ requestId }) => this.#done(requestId));
    cdp.on("Network.webSocketClosed", ({ requestId }) => this.#done(requestId));
  }

  get busy(): boolean {
    return this.#waitingFor.size > 0;
  }

  /** Fails the requests that are under way, and all later ones. */
  stop(): void {
    this.#stopper.abort();
  }

  #done(requestId: string): void {
    this.#waitingFor.delete(requestId);
    this.events++;
  }

  async #answer(paused: Paused): Promise<void> {
    const { requestId } = paused;
    this.#waitingFor.add(requestId);
    try {
      const reply = await this.#replyTo(paused);
      if (!reply) throw new Error("not loaded");
      const body = Buffer.from(reply.body).toString("base64");
      // With a phrase, as Chromium refuses a status for which it knows none.
      const responseHeaders = reply.headers.flatMap((name, at, all) =>
        at % 2 === 0 ? [{ name, value: all[at + 1] }] : [],
      );
      const head = { responseCode: reply.status, responsePhrase: "-", responseHeaders };
      await this.#cdp.send("Fetch.fulfillRequest", { requestId, ...head, body });
    } catch {
      // A navigation that is aborted leaves the page where it is; any other failure would show an error page.
      const errorReason = paused.resourceType === "Document" ? "Aborted" : "Failed";
      await this.#cdp.send("Fetch.failRequest", { requestId, errorReason }).catch(ignore);
    }
    this.#done(requestId);
  }

  #replyTo(paused: Paused): Reply | undefined | Promise<Reply | undefined> {
    const { resourceType: type, request, frameId } = paused;
    if (type === "Document") {
      // Frames and the targets of navigations are nodes, which the walk visits if it may.
      if (frameId !== this.#frame) return BLANK_PAGE;
      if (this.#served) return undefined;
      this.#served = true;
      return this.#supplies.document;
    }
    const headers = Object.fromEntries(Object.entries(request.headers).map(([name, is]) => [name.toLowerCase(), is]));
    // The icon of the tab has no type of its own.
    if (type === "Image" || (type === "Other" && headers.accept?.startsWith("image/"))) return BLANK_IMAGE;
    if (NOT_LOADED.has(type) || (headers["sec-purpose"] ?? headers.purpose)?.includes("prefetch")) return undefined;
    return this.#fetch(paused, headers);
  }

  async #fetch({ resourceType: type, request }: Paused, headers: Asking["headers"]): Promise<Reply | undefined> {
    const { method, postDataEntries } = request;
    const url = new URL(request.url);
    const body =
      postDataEntries && Buffer.concat(postDataEntries.map(({ bytes }) => Buffer.from(bytes ?? "", "base64")));
    const shared = method === "GET" && (type === "Script" || type === "Stylesheet");
    const slots = this.#hosts.get(url.host) ?? new Semaphore(REQUESTS_A_HOST);
    this.#hosts.set(url.host, slots);
    const { signal } = this.#stopper;
    try {
      const reply = await slots.run(() => this.#supplies.fetch({ url, method, headers, body, shared }, signal));
      const failed = reply.status >= 500 || reply.status === 429 || (reply.status >= 400 && type === "Script");
      if (failed && type !== "Stylesheet") this.#supplies.onMissing(request.url, `the server answered ${reply.status}`);
      return reply;
    } catch (error) {
      if (!signal.aborted && type !== "Stylesheet") this.#supplies.onMissing(request.url, messageOf(error));
      return undefined;
    }
  }
}
