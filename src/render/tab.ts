import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, BrowserContext, CDPSession } from "playwright-core";
import { RENDERED_DISPLAY } from "../content/hints.js";
import { withoutQuery } from "../core/origin.js";
import { headerValues } from "../core/response.js";
import type { Options } from "../options/table.js";
import { normalizeUrl } from "../url/identity.js";
import { fragmentOf, splitRoute, withoutRoute } from "../url/routes.js";
import { ignore } from "../util/errors.js";
import { type BrowserCookie, cookieLine } from "./cookies.js";
import { Explorer, type ExploreSettings, type LoadedPage, placeOf } from "./explore.js";
import { type Snapshot, serializeDom, snapshot } from "./in-page.js";
import { preparePage, type ScriptState } from "./page-hooks.js";
import { openReader, type PageReader, type View } from "./page-reader.js";
import { ScriptErrors } from "./script-errors.js";
import { type PageResources, Traffic } from "./traffic.js";

const POLL_MS = 100;
const IDLE_POLLS = 5;
/** The timeout for browser operations that no script of the page can delay. */
const BROWSER_TIMEOUT_MS = 30_000;

/** In a snapshot every attribute is quoted, and no value holds a quote or a `<`. */
const LINK_TO_CLICK = /<(?:a|area|iframe)(?: [^\s=]*="[^"]*")*? (?:href|src)="(?:[^#"]|#[/!][^"])/;

export type TabSettings = Pick<Options, "userAgent" | "insecure" | "timeout" | "maxBody" | "facts"> & {
  /** Whether the page is also wanted as HTML with its text. */
  readonly keepsDom: boolean;
};

export interface RenderJob extends PageResources, ExploreSettings {
  readonly cookies: readonly BrowserCookie[];
  /** The `localStorage` of the page's origin. */
  readonly storage: readonly (readonly [name: string, value: string])[];
  /** Only the first view of the page is wanted. */
  readonly isProbe?: boolean;
}

/** What became of a page in the browser. */
export type Rendering =
  | {
      kind: "page";
      snapshot: Snapshot;
      html: string | undefined;
      opened: string[];
      vanished: ReturnType<PageReader["vanished"]>;
      ending: "idle" | "busy" | "growing";
      isDocsify: boolean;
      /** What a route showed at first, if all that it asked its site for was answered. */
      view: View | undefined;
      lacksData: boolean;
      scriptError: string | undefined;
    }
  | { kind: "navigated"; to: string; setCookie: string[]; isDocsify?: boolean; view?: View }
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
  const tab = new Tab(cdp, frameTree.frame.id, job, settings);
  page.on("crash", () => tab.fail(new PageError("the page crashed its tab")));
  page.on("close", () => tab.fail(new PageError("the page closed its tab")));
  const seed = `if (self === top) for (const [name, value] of ${JSON.stringify(job.storage)}) localStorage.setItem(name, value)`;
  await Promise.all([
    cdp.send("Page.enable"),
    cdp.send("Network.enable"),
    cdp.send("Fetch.enable"),
    settings.facts && tab.errors.listen(cdp, frameTree.frame.id),
    cdp.send("Page.addScriptToEvaluateOnNewDocument", { source: `(${preparePage})(); ${seed}` }),
    // Cookies are set one at a time, because the browser rejects some that a server accepts.
    ...job.cookies.map((cookie) => cdp.send("Network.setCookie", cookie).catch(ignore)),
  ]);
  return tab;
}

class Tab implements LoadedPage {
  readonly traffic: Traffic;
  readonly errors = new ScriptErrors();
  fail: (error: PageError) => void = ignore;
  readonly #failure = new Promise<never>((_, reject) => {
    this.fail = reject;
  });
  readonly #cdp: CDPSession;
  readonly #frame: string;
  readonly #job: RenderJob;
  readonly #settings: TabSettings;
  #world: number | undefined;

  constructor(cdp: CDPSession, frame: string, job: RenderJob, settings: TabSettings) {
    const fetch: RenderJob["fetch"] = (...request) =>
      job.fetch(...request).catch((error) => {
        this.errors.lacksResponse = true;
        throw error;
      });
    this.traffic = new Traffic(cdp, frame, { ...job, fetch });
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
      const explorer = new Explorer(this, this.#job);
      const isIdle = await explorer.load();
      const { url, isProbe } = this.#job;
      const isJudged = (isProbe || url.includes("#")) && isIdle && !traffic.missing.affects(true);
      const view = isJudged ? await this.call("view") : undefined;
      const navigated = (await this.#navigation()) ?? this.#rerouting(explorer, view);
      if (navigated) return navigated;
      const ending = isProbe ? "idle" : await explorer.explore(isIdle);
      if (explorer.dom.readyState === "loading" && !this.hasLeft()) await this.#finishParsing();
      const late = await this.#navigation();
      if (late) return late;
      const { keepsDom, maxBody } = this.#settings;
      const [dom, html, vanished] = await Promise.all([
        this.#evaluate<Snapshot>(`(${snapshot})(${maxBody})`, this.#world),
        keepsDom
          ? this.#evaluate<string>(`(${serializeDom})(${maxBody}, "${RENDERED_DISPLAY}")`, this.#world)
          : undefined,
        this.call("vanished"),
      ]);
      const lacksData = traffic.missing.affects(LINK_TO_CLICK.test(dom.markup));
      const found = { snapshot: dom, html, vanished, view, ending, lacksData, isDocsify: explorer.scripts.isDocsify };
      if (!traffic.replaced)
        return { kind: "page", ...found, opened: [...traffic.opened], scriptError: this.errors.first() };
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
    await this.#evaluate(`void (globalThis.reader = (${openReader})())`, this.#world);
  }

  call: LoadedPage["call"] = (name, ...args) =>
    this.#evaluate(`reader.${name}(...${JSON.stringify(args)})`, this.#world);

  scriptState(): Promise<ScriptState> {
    return this.#evaluate("this.__sitetrie?.() ?? {}", undefined);
  }

  hasLeft(): boolean {
    return this.traffic.destination !== undefined && !this.#reloads();
  }

  goBack(): Promise<unknown> {
    return this.#evaluate("history.back()", this.#world);
  }

  /** A router that puts another route in place of the one that was asked for has made a redirect. */
  #rerouting({ dom, scripts: { isDocsify } }: Explorer, view: View | undefined): Rendering | undefined {
    const { url } = this.#job;
    const hasAnchor = isDocsify && splitRoute(fragmentOf(url), [], true).anchor !== undefined;
    const isRerouted = withoutQuery(dom.url) === withoutQuery(new URL(url).href) && placeOf(dom.url) !== placeOf(url);
    if (!hasAnchor && !isRerouted) return undefined;
    return {
      kind: "navigated",
      to: `${withoutRoute(url)}#${fragmentOf(dom.url) ?? "/"}`,
      setCookie: [],
      isDocsify,
      view,
    };
  }

  /** Aborts the pending requests, because a script that never loads blocks the parser and hides every later link. */
  async #finishParsing(): Promise<void> {
    this.traffic.stop();
    const deadline = performance.now() + this.#settings.timeout;
    // A document that a script opened and never closed stays "loading", so the wait also ends when the DOM is idle.
    for (let idlePolls = 0, before = 0; idlePolls < IDLE_POLLS && performance.now() < deadline; await sleep(POLL_MS)) {
      const { readyState, digest } = await this.call("state");
      if (readyState !== "loading") return;
      idlePolls = digest === before ? idlePolls + 1 : 0;
      before = digest;
    }
  }

  #reloads(): boolean {
    return normalizeUrl(this.traffic.destination ?? "") === withoutRoute(this.#job.url);
  }

  async #navigation(): Promise<Rendering | undefined> {
    const to = this.traffic.destination;
    if (to === undefined) return undefined;
    const { url, cookies, document } = this.#job;
    const known = [
      ...cookies.map(({ name, value }) => `${name}=${value}`),
      ...headerValues(document.headers, "set-cookie").map((line) => line.split(";", 1)[0].trim()),
    ];
    const stored = await this.#withPageTimeout(this.#cdp.send("Network.getCookies", { urls: [url, to] }));
    const setCookie = stored.cookies.filter(({ name, value }) => !known.includes(`${name}=${value}`)).map(cookieLine);
    // Without a new cookie, a reload would only return the same page.
    return this.#reloads() && setCookie.length === 0 ? undefined : { kind: "navigated", to, setCookie };
  }

  async #evaluate<Value>(expression: string, contextId: number | undefined): Promise<Value> {
    const evaluation = this.#cdp.send("Runtime.evaluate", {
      expression,
      contextId,
      returnByValue: true,
      awaitPromise: true,
    });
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
