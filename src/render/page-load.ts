import { setTimeout as sleep } from "node:timers/promises";
import { RENDERED_DISPLAY } from "../content/hints.js";
import { withoutQuery } from "../core/origin.js";
import { headerValues } from "../core/response.js";
import type { Options } from "../options/table.js";
import { normalizeUrl } from "../url/identity.js";
import { fragmentOf, splitRoute, withoutRoute } from "../url/routes.js";
import { ignore } from "../util/errors.js";
import { type BrowserCookie, cookieLine } from "./cookies.js";
import { BROWSER_TIMEOUT_MS, type Session, withTimeout } from "./devtools.js";
import { type Snapshot, serializeDom, snapshot } from "./in-page.js";
import { type ExploreSettings, type LoadedPage, PageDriver, placeOf } from "./page-driver.js";
import type { ScriptState } from "./page-hooks.js";
import { openReader, type PageReader, type View } from "./page-reader.js";
import { ScriptErrors } from "./script-errors.js";
import { type PageResources, Traffic } from "./traffic.js";

const POLL_MS = 100;
const IDLE_POLLS = 5;

/** In a snapshot every attribute is quoted, and no value holds a quote or a `<`. */
const LINK_TO_CLICK = /<(?:a|area|iframe)(?: [^\s=]*="[^"]*")*? (?:href|src)="(?:[^#"]|#[/!][^"])/;

export type TabSettings = Pick<Options, "userAgent" | "insecure" | "timeout" | "maxBody" | "facts"> & {
  /** Whether the page is also wanted as HTML with its text. */
  readonly keepsDom: boolean;
  /** Whether the text of links is wanted. */
  readonly withText: boolean;
};

export interface RenderJob extends PageResources, ExploreSettings {
  readonly cookies: readonly BrowserCookie[];
  /** The `localStorage` of the page's origin. */
  readonly storage: readonly (readonly [name: string, value: string])[];
  /** Called when the page shows no content after these requests for data were refused. */
  onBlank(refused: readonly URL[]): void;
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

/** The life of one page in a tab. */
export class PageLoad implements LoadedPage {
  readonly traffic: Traffic;
  readonly errors = new ScriptErrors();
  isShown = false;
  fail: (error: PageError) => void = ignore;
  readonly #failure = new Promise<never>((_, reject) => {
    this.fail = reject;
  });
  readonly #cdp: Session;
  readonly #frame: string;
  readonly #job: RenderJob;
  readonly #settings: TabSettings;
  #world: number | undefined;

  constructor(cdp: Session, frame: string, job: RenderJob, settings: TabSettings) {
    const fetch: RenderJob["fetch"] = (...request) =>
      job.fetch(...request).catch((error) => {
        this.errors.lacksResponse = true;
        throw error;
      });
    this.traffic = new Traffic(cdp, frame, { ...job, fetch });
    this.errors.listen(cdp, frame);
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
      const driver = new PageDriver(this, this.#job);
      const isIdle = await driver.load();
      const { url, isProbe } = this.#job;
      const isJudged = (isProbe || url.includes("#")) && isIdle && !traffic.missing.affects(true);
      const view = isJudged ? await this.call("view") : undefined;
      const navigated = (await this.#navigation()) ?? this.#rerouting(driver, view);
      if (navigated) return navigated;
      const ending = isProbe ? "idle" : await driver.explore(isIdle);
      if (driver.dom.readyState === "loading" && !this.hasLeft()) await this.#finishParsing();
      const late = await this.#navigation();
      if (late) return late;
      const { keepsDom, withText, maxBody } = this.#settings;
      // The DOM is read last, because what left the page is put back into it.
      const serializing = `reader.restore(), (${serializeDom})(${maxBody}, "${RENDERED_DISPLAY}")`;
      const [dom, vanished, html] = await Promise.all([
        this.#evaluate<Snapshot>(`(${snapshot})(${maxBody}, ${withText})`, this.#world),
        this.call("vanished"),
        keepsDom ? this.#evaluate<string>(serializing, this.#world) : undefined,
      ]);
      const lacksData = await this.#lacksData(dom);
      const found = { snapshot: dom, html, vanished, view, ending, lacksData, isDocsify: driver.scripts.isDocsify };
      if (!traffic.replaced)
        return { kind: "page", ...found, opened: [...traffic.opened], scriptError: this.errors.first() };
    } catch (error) {
      if (!traffic.replaced && !traffic.replacing) throw error;
    }
    return { kind: "replaced" };
  }

  /** A 4xx is often the expected answer, so it only counts, and is only named, if the page shows nothing after it. */
  async #lacksData({ markup }: Snapshot): Promise<boolean> {
    const { missing } = this.traffic;
    if (!missing.affects(false)) return false;
    if (await this.call("hasContent")) return missing.affects(LINK_TO_CLICK.test(markup));
    if (!this.#job.isProbe && missing.refused().length > 0) this.#job.onBlank(missing.refused());
    return true;
  }

  async #load(): Promise<void> {
    const { url } = this.#job;
    const committed = new Promise<void>((resolve) => {
      this.#cdp.on("Page.frameNavigated", () => this.traffic.committed && resolve());
    });
    // The page replaces the blank one in the history, so that `history.back()` does nothing.
    const opening = this.#cdp.send("Runtime.evaluate", { expression: `location.replace(${JSON.stringify(url)})` });
    const notOpened = () => new PageError("the browser did not open the page");
    await withTimeout(Promise.race([Promise.all([opening, committed]), this.#failure]), BROWSER_TIMEOUT_MS, notOpened);
    const world = await this.#withPageTimeout(this.#cdp.send("Page.createIsolatedWorld", { frameId: this.#frame }));
    this.#world = world.executionContextId;
    await this.#evaluate(`void (globalThis.reader = (${openReader})())`, this.#world);
  }

  call: LoadedPage["call"] = (name, ...args) =>
    this.#evaluate(`reader.${name}(...${JSON.stringify(args)})`, this.#world);

  /** A tab is hidden, so that it is neither laid out nor painted, until its page depends on that. */
  async scriptState(): Promise<ScriptState> {
    const state = await this.#evaluate<ScriptState>("this.__sitetrie?.() ?? {}", undefined);
    return state.needsFrames && (await this.show()) ? { ...state, isWaiting: true } : state;
  }

  async show(): Promise<boolean> {
    if (this.isShown) return false;
    this.isShown = true;
    await this.call("skipPaint");
    await this.#withPageTimeout(this.#cdp.send("Emulation.setFocusEmulationEnabled", { enabled: true }));
    return true;
  }

  hasLeft(): boolean {
    return this.traffic.destination !== undefined && !this.#reloads();
  }

  goBack(): Promise<unknown> {
    return this.#evaluate("history.back()", this.#world);
  }

  /** A router that puts another route in place of the one that was asked for has made a redirect. */
  #rerouting({ dom, scripts: { isDocsify } }: PageDriver, view: View | undefined): Rendering | undefined {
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
