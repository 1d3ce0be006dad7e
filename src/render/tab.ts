import { originOf } from "../core/origin.js";
import { ignore } from "../util/errors.js";
import { type Connection, type Session, withTimeout } from "./devtools.js";
import { preparePage } from "./page-hooks.js";
import { PageError, PageLoad, type Rendering, type RenderJob, type TabSettings } from "./page-load.js";

const VIEWPORT = { width: 1280, height: 720 };
/** A renderer's memory grows with each page. */
const MAX_PAGES = 200;
/** A page can delay its own unloading. */
const UNLOAD_TIMEOUT_MS = 5000;

/**
 * A tab in a browser context of its own. It shows the pages of one origin, one after another, which saves starting a
 * process and compiling their scripts for each. Frames of other origins stay blank, so only that origin can store anything.
 */
export class Tab {
  readonly origin: string;
  readonly #browser: Session;
  readonly #cdp: Session;
  readonly #context: { browserContextId: string };
  /** The id of the tab, and of its main frame. */
  readonly #id: string;
  readonly #settings: TabSettings;
  #load: PageLoad | undefined;
  #pagesLeft = MAX_PAGES;

  /** Opens a tab for the origin of `job`. */
  static async open(connection: Connection, job: RenderJob, settings: TabSettings): Promise<Tab> {
    const { browser } = connection;
    const { browserContextId } = await browser.send("Target.createBrowserContext");
    const context = { browserContextId };
    const [{ targetId }] = await Promise.all([
      browser.send("Target.createTarget", { ...context, url: "about:blank" }),
      browser.send("Browser.setDownloadBehavior", { ...context, behavior: "deny" }),
      // This denies all other permissions, so there is no prompt whose outcome could be remembered.
      browser.send("Browser.grantPermissions", { ...context, permissions: [] }),
    ]);
    const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
    const cdp = connection.session(sessionId);
    const seed = `for (const [name, value] of ${JSON.stringify(job.storage)}) localStorage.setItem(name, value)`;
    const source = `if (self !== top || location.protocol !== "about:") { (${preparePage})(); if (self === top) ${seed} }`;
    await Promise.all([
      cdp.send("Inspector.enable"),
      cdp.send("Page.enable"),
      cdp.send("Network.enable", { maxTotalBufferSize: 1, maxResourceBufferSize: 1 }),
      cdp.send("Fetch.enable"),
      settings.facts && cdp.send("Runtime.enable"),
      settings.insecure && cdp.send("Security.setIgnoreCertificateErrors", { ignore: true }),
      cdp.send("Emulation.setUserAgentOverride", { userAgent: settings.userAgent }),
      cdp.send("Emulation.setDeviceMetricsOverride", { ...VIEWPORT, deviceScaleFactor: 1, mobile: false }),
      // Freezing a page hides it, and it stays hidden when it is resumed.
      cdp.send("Page.setWebLifecycleState", { state: "frozen" }),
      cdp.send("Page.setWebLifecycleState", { state: "active" }),
      cdp.send("Target.setAutoAttach", {
        autoAttach: true,
        waitForDebuggerOnStart: false,
        flatten: true,
        filter: [{ type: "worker" }],
      }),
      cdp.send("Page.addScriptToEvaluateOnNewDocument", { source }),
    ]);
    return new Tab(originOf(job.url), browser, cdp, context, targetId, settings);
  }

  constructor(
    origin: string,
    browser: Session,
    cdp: Session,
    context: { browserContextId: string },
    id: string,
    settings: TabSettings,
  ) {
    this.origin = origin;
    this.#browser = browser;
    this.#cdp = cdp;
    this.#context = context;
    this.#id = id;
    this.#settings = settings;
  }

  async render(job: RenderJob): Promise<Rendering> {
    const cdp = this.#cdp;
    cdp.removeAllListeners();
    const load = new PageLoad(cdp, this.#id, job, this.#settings);
    this.#load = load;
    cdp.on("Inspector.targetCrashed", () => load.fail(new PageError("the page crashed its tab")));
    cdp.on("Page.javascriptDialogOpening", ({ type }) => {
      cdp.send("Page.handleJavaScriptDialog", { accept: type === "beforeunload" }).catch(ignore);
    });
    // A worker outlives its page for a moment, in which it could still store something.
    cdp.on("Target.attachedToTarget", () => (this.#pagesLeft = 0));
    try {
      // Cookies are set one at a time, because the browser rejects some that a server accepts.
      await withTimeout(Promise.all(job.cookies.map((cookie) => cdp.send("Network.setCookie", cookie).catch(ignore))));
      return await load.render();
    } finally {
      load.traffic.stop();
    }
  }

  /** Removes all that the last page left. Returns false if that is not certain, and the tab must then be closed. */
  async reset(): Promise<boolean> {
    if (--this.#pagesLeft <= 0 || this.#load?.traffic.replaced || this.#load?.traffic.replacing) return false;
    const isClean = await withTimeout(this.#clear(), UNLOAD_TIMEOUT_MS).catch(() => false);
    return isClean && this.#pagesLeft > 0;
  }

  async close(): Promise<void> {
    await withTimeout(this.#browser.send("Target.disposeBrowserContext", this.#context));
  }

  /** The page is unloaded first, as it may store something until then. The blank page that follows has its origin. */
  async #clear(): Promise<boolean> {
    const cdp = this.#cdp;
    const unloaded = new Promise<void>((resolve) => {
      cdp.on("Page.frameNavigated", ({ frame }) => frame.id === this.#id && resolve());
    });
    await Promise.all([unloaded, cdp.send("Runtime.evaluate", { expression: 'location.replace("about:blank")' })]);
    const expression = 'sessionStorage.clear(), localStorage.clear(), (name = ""), document.URL + " " + origin';
    const [{ result }] = await Promise.all([
      cdp.send("Runtime.evaluate", { expression }),
      cdp.send("Storage.clearDataForOrigin", { origin: this.origin, storageTypes: "all" }),
      cdp.send("Page.resetNavigationHistory"),
      this.#load?.isShown && cdp.send("Emulation.setFocusEmulationEnabled", { enabled: false }),
      this.#browser.send("Storage.clearCookies", this.#context),
    ]);
    return result.value === `about:blank ${this.origin}`;
  }
}
