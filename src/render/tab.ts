import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, BrowserContext, CDPSession, Cookie } from "playwright-core";
import { RENDERED_DISPLAY } from "../content/hints.js";
import { headerValues } from "../core/response.js";
import type { Options } from "../options/table.js";
import { normalizeUrl } from "../url/identity.js";
import { ignore } from "../util/errors.js";
import { type DomState, preparePage, readDomState, type Snapshot, serializeDom, snapshot } from "./in-page.js";
import { ScriptErrors } from "./script-errors.js";
import { type PageResources, Traffic } from "./traffic.js";

const POLL_MS = 100;
/** A page has settled after this many idle polls. Counting polls gives a page more time on a busy machine. */
const IDLE_POLLS = 5;
/** The timeout for browser operations that no script of the page can delay. */
const BROWSER_TIMEOUT_MS = 30_000;

/** In a snapshot every attribute is quoted, and no value holds a quote or a `<`. */
const LINK_TO_CLICK = /<(?:a|area|iframe)(?: [^\s=]*="[^"]*")*? (?:href|src)="[^#"]/;

export type TabSettings = Pick<Options, "userAgent" | "insecure" | "settle" | "timeout" | "maxBody" | "facts"> & {
  /** Whether the page is also wanted as HTML with its text. */
  readonly keepsDom: boolean;
};

export interface RenderJob extends PageResources {
  /** The `Cookie` header with which the page was requested. */
  readonly cookie: string | undefined;
}

/** What became of a page in the browser. */
export type Rendering =
  | {
      kind: "page";
      snapshot: Snapshot;
      html: string | undefined;
      opened: string[];
      settled: boolean;
      lacksData: boolean;
      scriptError: string | undefined;
    }
  | { kind: "navigated"; to: string; setCookie: string[] }
  /** A script replaced the page with a document that has no address, such as `about:blank`. */
  | { kind: "replaced" };

/** The page has hung, or crashed its tab. */
export class PageError extends Error {}

/** Loads one page in its own browser context, so that no page depends on those that were rendered before it. */
export async function renderPage(browser: Browser, job: RenderJob, settings: TabSettings): Promise<Rendering> {
  const { userAgent, insecure } = settings;
  const options = { userAgent, ignoreHTTPSErrors: insecure, serviceWorkers: "block", acceptDownloads: false } as const;
  const context = await withBrowserTimeout(browser.newContext(options));
  let tab: Tab | undefined;
  try {
    tab = await withBrowserTimeout(openTab(context, job, settings));
    return await tab.render();
  } finally {
    tab?.traffic.stop();
    await withBrowserTimeout(context.close());
  }
}

async function openTab(context: BrowserContext, job: RenderJob, settings: TabSettings): Promise<Tab> {
  context.on("dialog", (dialog) => void dialog.dismiss().catch(ignore));
  const page = await context.newPage();
  const cdp = await context.newCDPSession(page);
  const { frameTree } = await cdp.send("Page.getFrameTree");
  const tab = new Tab(context, cdp, frameTree.frame.id, job, settings);
  page.on("crash", () => tab.fail(new PageError("the page crashed its tab")));
  page.on("close", () => tab.fail(new PageError("the page closed its tab")));
  const root = new URL("/", job.url).href;
  await Promise.all([
    cdp.send("Page.enable"),
    cdp.send("Network.enable"),
    cdp.send("Fetch.enable"),
    settings.facts && tab.errors.listen(cdp, frameTree.frame.id),
    cdp.send("Page.addScriptToEvaluateOnNewDocument", { source: `(${preparePage})()` }),
    // Cookies are set one at a time, because the browser rejects some that a server accepts.
    ...(job.cookie?.split(";") ?? []).map((pair) => {
      const [, name = "", value = pair.trim()] = /^\s*([^=]*)=(.*)/.exec(pair) ?? [];
      return cdp.send("Network.setCookie", { name, value, url: root }).catch(ignore);
    }),
  ]);
  return tab;
}

class Tab {
  readonly traffic: Traffic;
  readonly errors = new ScriptErrors();
  fail: (error: PageError) => void = ignore;
  readonly #failure = new Promise<never>((_, reject) => {
    this.fail = reject;
  });
  readonly #context: BrowserContext;
  readonly #cdp: CDPSession;
  readonly #frame: string;
  readonly #job: RenderJob;
  readonly #settings: TabSettings;
  #world: number | undefined;

  constructor(context: BrowserContext, cdp: CDPSession, frame: string, job: RenderJob, settings: TabSettings) {
    const fetch: RenderJob["fetch"] = (request, signal) =>
      job.fetch(request, signal).catch((error) => {
        this.errors.lacksResponse = true;
        throw error;
      });
    this.traffic = new Traffic(cdp, frame, { ...job, fetch });
    this.#context = context;
    this.#cdp = cdp;
    this.#frame = frame;
    this.#job = job;
    this.#settings = settings;
    this.#failure.catch(ignore);
  }

  async render(): Promise<Rendering> {
    const { traffic } = this;
    try {
      await this.#load();
      const settled = await this.#settle();
      const navigated = await this.#navigation();
      if (navigated) return navigated;
      const dom = await this.#evaluate<Snapshot>(`(${snapshot})(${this.#settings.maxBody})`, this.#world);
      const lacksData = traffic.missing.affects(LINK_TO_CLICK.test(dom.markup));
      const { keepsDom, maxBody } = this.#settings;
      const html = keepsDom
        ? await this.#evaluate<string>(`(${serializeDom})(${maxBody}, "${RENDERED_DISPLAY}")`, this.#world)
        : undefined;
      const scriptError = this.errors.first();
      if (!traffic.replaced)
        return { kind: "page", snapshot: dom, html, opened: [...traffic.opened], settled, lacksData, scriptError };
    } catch (error) {
      if (!traffic.replaced && !traffic.replacing) throw error;
    }
    return { kind: "replaced" };
  }

  async #load(): Promise<void> {
    const { url } = this.#job;
    // The page replaces the blank one in the history, so that `history.back()` does nothing.
    await this.#withPageTimeout(
      this.#cdp.send("Runtime.evaluate", { expression: `location.replace(${JSON.stringify(url)})` }),
    );
    const deadline = performance.now() + BROWSER_TIMEOUT_MS;
    while (!this.traffic.committed) {
      if (performance.now() > deadline) throw new PageError("the browser did not open the page");
      await this.#withPageTimeout(sleep(10));
    }
    const world = await this.#withPageTimeout(this.#cdp.send("Page.createIsolatedWorld", { frameId: this.#frame }));
    this.#world = world.executionContextId;
  }

  /** Waits until the page is idle or navigates away. Returns false if `settle` runs out first. */
  async #settle(): Promise<boolean> {
    const { traffic } = this;
    const deadline = performance.now() + this.#settings.settle;
    let before = "";
    for (let idlePolls = 0; ; await sleep(POLL_MS)) {
      const [{ readyState, digest }, pendingTimers] = await Promise.all([this.#readDomState(), this.#pendingTimers()]);
      const now = `${digest} ${traffic.events}`;
      const active = readyState !== "complete" || pendingTimers > 0 || traffic.busy;
      idlePolls = active || now !== before ? 0 : idlePolls + 1;
      before = now;
      if (idlePolls === IDLE_POLLS || (traffic.destination !== undefined && !this.#reloads())) return true;
      if (performance.now() < deadline) continue;
      if (readyState === "loading") await this.#finishParsing();
      return idlePolls > 0;
    }
  }

  /** Aborts the pending requests, because a script that never loads blocks the parser and hides every later link. */
  async #finishParsing(): Promise<void> {
    this.traffic.stop();
    const deadline = performance.now() + this.#settings.timeout;
    // A document that a script opened and never closed stays "loading", so the wait also ends when the DOM is idle.
    for (let idlePolls = 0, before = 0; idlePolls < IDLE_POLLS && performance.now() < deadline; await sleep(POLL_MS)) {
      const { readyState, digest } = await this.#readDomState();
      if (readyState !== "loading") return;
      idlePolls = digest === before ? idlePolls + 1 : 0;
      before = digest;
    }
  }

  #reloads(): boolean {
    return normalizeUrl(this.traffic.destination ?? "") === this.#job.url;
  }

  async #navigation(): Promise<Rendering | undefined> {
    const to = this.traffic.destination;
    if (to === undefined) return undefined;
    const { url, cookie = "", document } = this.#job;
    const known = [
      ...cookie.split(";"),
      ...headerValues(document.headers, "set-cookie").map((line) => line.split(";", 1)[0]),
    ];
    const isNew = ({ name, value }: Cookie) => !known.some((pair) => pair.trim() === `${name}=${value}`);
    const setCookie = (await this.#withPageTimeout(this.#context.cookies(url))).filter(isNew).map(cookieLine);
    // Without a new cookie, a reload would only return the same page.
    return this.#reloads() && setCookie.length === 0 ? undefined : { kind: "navigated", to, setCookie };
  }

  #readDomState(): Promise<DomState> {
    return this.#evaluate(`(${readDomState})()`, this.#world);
  }

  #pendingTimers(): Promise<number> {
    return this.#evaluate("this.__sitetrieTimers?.size", undefined);
  }

  async #evaluate<Value>(expression: string, contextId: number | undefined): Promise<Value> {
    const evaluation = this.#cdp.send("Runtime.evaluate", { expression, contextId, returnByValue: true });
    const { result, exceptionDetails } = await this.#withPageTimeout(evaluation);
    if (exceptionDetails) throw new PageError(`the page cannot be read (${result.description?.split("\n", 1)[0]})`);
    return result.value;
  }

  #withPageTimeout<Value>(work: Promise<Value>): Promise<Value> {
    const { timeout: timeoutMs } = this.#settings;
    const hung = () =>
      new PageError(`its scripts kept the browser busy for ${timeoutMs / 1000} s. Raise --timeout to wait longer`);
    return withTimeout(Promise.race([work, this.#failure]), timeoutMs, hung);
  }
}

function cookieLine({ name, value, domain, path, secure }: Cookie): string {
  return `${name}=${value}; Path=${path}${domain.startsWith(".") ? `; Domain=${domain}` : ""}${secure ? "; Secure" : ""}`;
}

/** The browser itself has stopped responding. */
export class BrowserHungError extends Error {}

const withBrowserTimeout = <Value>(work: Promise<Value>): Promise<Value> =>
  withTimeout(work, BROWSER_TIMEOUT_MS, () => new BrowserHungError());

function withTimeout<Value>(work: Promise<Value>, ms: number, makeError: () => Error): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(makeError()), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
