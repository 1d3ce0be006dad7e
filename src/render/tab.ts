import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, BrowserContext, CDPSession, Cookie } from "playwright-core";
import { headerValues } from "../core/response.js";
import type { Options } from "../options/table.js";
import { identify } from "../url/identity.js";
import { ignore } from "../util/errors.js";
import { type Pulse, prepare, pulse, type Snapshot, snapshot } from "./in-page.js";
import { type Supplies, Traffic } from "./traffic.js";

const LOOK_MS = 100;
/** Counted in looks, not in time, so that a page gets longer on a machine that is busy. */
const QUIET_LOOKS = 5;
/** For what the browser does by itself, with no script of the page in its way. */
const BROWSER_MS = 30_000;

export type TabSettings = Pick<Options, "userAgent" | "insecure" | "settle" | "timeout" | "maxBody">;

export interface Order extends Supplies {
  readonly url: string;
  /** The `Cookie` header with which the page was asked for. */
  readonly cookie: string | undefined;
}

/** What became of a page in the browser. */
export type Rendering =
  | { kind: "page"; snapshot: Snapshot; opened: string[]; quiet: boolean }
  | { kind: "moved"; to: string; setCookie: string[] }
  /** A script put something that has no address in the page's place. */
  | { kind: "replaced" };

/** The page has hung, or crashed its tab. */
export class PageFault extends Error {}

/** Loads one page in a browser context of its own, so that no page depends on which came before it. */
export async function renderPage(browser: Browser, order: Order, settings: TabSettings): Promise<Rendering> {
  const { userAgent, insecure } = settings;
  const options = { userAgent, ignoreHTTPSErrors: insecure, serviceWorkers: "block", acceptDownloads: false } as const;
  const context = await promptly(browser.newContext(options));
  let tab: Tab | undefined;
  try {
    tab = await promptly(openTab(context, order, settings));
    return await tab.render();
  } finally {
    tab?.traffic.stop();
    await promptly(context.close());
  }
}

async function openTab(context: BrowserContext, order: Order, settings: TabSettings): Promise<Tab> {
  context.on("dialog", (dialog) => void dialog.dismiss().catch(ignore));
  const page = await context.newPage();
  const cdp = await context.newCDPSession(page);
  const { frameTree } = await cdp.send("Page.getFrameTree");
  const tab = new Tab(context, cdp, frameTree.frame.id, order, settings);
  page.on("crash", () => tab.fail(new PageFault("the page crashed its tab")));
  page.on("close", () => tab.fail(new PageFault("the page closed its tab")));
  const root = new URL("/", order.url).href;
  await Promise.all([
    cdp.send("Page.enable"),
    cdp.send("Network.enable"),
    cdp.send("Fetch.enable"),
    cdp.send("Page.addScriptToEvaluateOnNewDocument", { source: `(${prepare})()` }),
    // One by one, as the browser refuses some cookies that a server takes.
    ...(order.cookie?.split(";") ?? []).map((pair) => {
      const [, name = "", value = pair.trim()] = /^\s*([^=]*)=(.*)/.exec(pair) ?? [];
      return cdp.send("Network.setCookie", { name, value, url: root }).catch(ignore);
    }),
  ]);
  return tab;
}

class Tab {
  readonly traffic: Traffic;
  fail: (fault: PageFault) => void = ignore;
  readonly #failure = new Promise<never>((_, reject) => {
    this.fail = reject;
  });
  readonly #context: BrowserContext;
  readonly #cdp: CDPSession;
  readonly #frame: string;
  readonly #order: Order;
  readonly #settings: TabSettings;
  #world: number | undefined;

  constructor(context: BrowserContext, cdp: CDPSession, frame: string, order: Order, settings: TabSettings) {
    this.traffic = new Traffic(cdp, frame, order);
    this.#context = context;
    this.#cdp = cdp;
    this.#frame = frame;
    this.#order = order;
    this.#settings = settings;
    this.#failure.catch(ignore);
  }

  async render(): Promise<Rendering> {
    const { traffic } = this;
    try {
      await this.#enter();
      const quiet = await this.#settle();
      const moved = await this.#move();
      if (moved) return moved;
      const taken = await this.#run<Snapshot>(`(${snapshot})(${this.#settings.maxBody})`, this.#world);
      if (!traffic.replaced) return { kind: "page", snapshot: taken, opened: [...traffic.opened], quiet };
    } catch (error) {
      if (!traffic.replaced && !traffic.vanishing) throw error;
    }
    return { kind: "replaced" };
  }

  async #enter(): Promise<void> {
    const { url } = this.#order;
    // In place of the blank page, so that `history.back()` has nowhere to go.
    await this.#ask(this.#cdp.send("Runtime.evaluate", { expression: `location.replace(${JSON.stringify(url)})` }));
    for (const until = performance.now() + BROWSER_MS; !this.traffic.arrived; await this.#ask(sleep(10))) {
      if (performance.now() > until) throw new PageFault("the browser would not open the page");
    }
    const world = await this.#ask(this.#cdp.send("Page.createIsolatedWorld", { frameId: this.#frame }));
    this.#world = world.executionContextId;
  }

  /** Waits until the page is quiet or on its way elsewhere. False if the time runs out first. */
  async #settle(): Promise<boolean> {
    const { traffic } = this;
    const until = performance.now() + this.#settings.settle;
    let before = "";
    for (let calm = 0; ; await sleep(LOOK_MS)) {
      const [{ readyState, digest }, timers] = await Promise.all([this.#pulse(), this.#timers()]);
      const now = `${digest} ${traffic.events}`;
      const active = readyState !== "complete" || timers > 0 || traffic.busy;
      calm = active || now !== before ? 0 : calm + 1;
      before = now;
      if (calm === QUIET_LOOKS || (traffic.destination !== undefined && !this.#reloads())) return true;
      if (performance.now() < until) continue;
      if (readyState === "loading") await this.#finishParsing();
      return calm > 0;
    }
  }

  /** A script that does not come holds up the parser, and with it every link below. */
  async #finishParsing(): Promise<void> {
    this.traffic.stop();
    const until = performance.now() + this.#settings.timeout;
    // Nothing ends a document that a script has opened and not closed, so a lull is enough.
    for (let calm = 0, before = 0; calm < QUIET_LOOKS && performance.now() < until; await sleep(LOOK_MS)) {
      const { readyState, digest } = await this.#pulse();
      if (readyState !== "loading") return;
      calm = digest === before ? calm + 1 : 0;
      before = digest;
    }
  }

  #reloads(): boolean {
    return identify(this.traffic.destination ?? "") === this.#order.url;
  }

  async #move(): Promise<Rendering | undefined> {
    const to = this.traffic.destination;
    if (to === undefined) return undefined;
    const { url, cookie = "", document } = this.#order;
    const known = [
      ...cookie.split(";"),
      ...headerValues(document.headers, "set-cookie").map((line) => line.split(";", 1)[0]),
    ];
    const isNew = ({ name, value }: Cookie) => !known.some((pair) => pair.trim() === `${name}=${value}`);
    const setCookie = (await this.#ask(this.#context.cookies(url))).filter(isNew).map(cookieLine);
    // With no new cookie, a reload would only bring the same page again.
    return this.#reloads() && setCookie.length === 0 ? undefined : { kind: "moved", to, setCookie };
  }

  #pulse(): Promise<Pulse> {
    return this.#run(`(${pulse})()`, this.#world);
  }

  #timers(): Promise<number> {
    return this.#run("this.__sitetrieTimers?.size", undefined);
  }

  async #run<Value>(expression: string, contextId: number | undefined): Promise<Value> {
    const asked = this.#cdp.send("Runtime.evaluate", { expression, contextId, returnByValue: true });
    const { result, exceptionDetails } = await this.#ask(asked);
    if (exceptionDetails) throw new PageFault(`the page cannot be read (${result.description?.split("\n", 1)[0]})`);
    return result.value;
  }

  #ask<Value>(question: Promise<Value>): Promise<Value> {
    const { timeout: timeoutMs } = this.#settings;
    const hung = () =>
      new PageFault(`its scripts kept the browser busy for ${timeoutMs / 1000} s: --timeout allows more`);
    return within(Promise.race([question, this.#failure]), timeoutMs, hung);
  }
}

function cookieLine({ name, value, domain, path, secure }: Cookie): string {
  return `${name}=${value}; Path=${path}${domain.startsWith(".") ? `; Domain=${domain}` : ""}${secure ? "; Secure" : ""}`;
}

/** The browser itself no longer answers. */
export class BrowserHung extends Error {}

const promptly = <Value>(work: Promise<Value>): Promise<Value> => within(work, BROWSER_MS, () => new BrowserHung());

function within<Value>(work: Promise<Value>, ms: number, late: () => Error): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(late()), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
