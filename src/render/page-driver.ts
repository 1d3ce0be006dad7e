import { setTimeout as sleep } from "node:timers/promises";
import { SitetrieError } from "../core/errors.js";
import { withoutQuery } from "../core/origin.js";
import { fragmentOf, splitRoute } from "../url/routes.js";
import type { ScriptState } from "./page-hooks.js";
import type { Control, DomState, PageReader } from "./page-reader.js";
import type { Traffic } from "./traffic.js";

const [FIRST_POLL_MS, POLL_MS] = [20, 100];
/** How long a page must be quiet: if nothing is pending, and if it has started work whose end cannot be seen. */
const [QUIET_MS, LONG_QUIET_MS] = [40, 500];

/** A page in a tab. */
export interface LoadedPage {
  readonly traffic: Traffic;
  /** Calls a method of the page's reader. */
  call<Name extends keyof PageReader>(
    name: Name,
    ...args: Parameters<PageReader[Name]>
  ): Promise<Awaited<ReturnType<PageReader[Name]>>>;
  scriptState(): Promise<ScriptState>;
  /** Whether a script has sent the reader to another document. */
  hasLeft(): boolean;
  /** Lets the browser render frames. Returns false if it does so already. */
  show(): Promise<boolean>;
  goBack(): Promise<unknown>;
}

export interface ExploreSettings {
  readonly settle: number;
  readonly click: readonly string[];
  readonly mayClick: (control: Control) => boolean;
}

/** The path of a URL and that of its route. A new query or anchor is only the state of a page. */
export const placeOf = (url: string): string =>
  `${withoutQuery(url)}#${splitRoute(fragmentOf(url), [])
    .route.split("?", 1)[0]
    .replace(/^#!?\/?/, "")}`;

/** Waits for a page, and scrolls and clicks it as a reader would, all within `settle`. */
export class PageDriver {
  dom!: DomState;
  scripts!: ScriptState;
  readonly #page: LoadedPage;
  readonly #settings: ExploreSettings;
  readonly #deadline: number;
  /** For each selector, the controls that have nothing more to show. */
  readonly #spent: Set<string>[];
  #grewAt = -Infinity;

  constructor(page: LoadedPage, settings: ExploreSettings) {
    this.#page = page;
    this.#settings = settings;
    this.#deadline = performance.now() + settings.settle;
    this.#spent = settings.click.map(() => new Set());
  }

  /** Waits for the page as it first appears. One that is never idle gets half of the time, so that it is still scrolled. */
  async load(): Promise<boolean> {
    const isIdle = await this.#wait(this.#deadline - this.#settings.settle / 2);
    return isIdle || (this.dom.readyState === "loading" && this.#wait(this.#deadline));
  }

  /** Scrolls and clicks until nothing new appears. `busy` and `growing` say that the time ran out first. */
  async explore(wasIdle: boolean): Promise<"idle" | "busy" | "growing"> {
    const { click, settle } = this.#settings;
    for (let isIdle = wasIdle, isStarted = false; this.dom.readyState !== "loading"; ) {
      if (this.#scrolls || click.length > 0) {
        if (!isStarted) {
          this.#page.traffic.isExplored = isStarted = true;
          await this.#page.show();
          this.dom = await this.#page.call("explore");
        }
        if (!(await this.#act())) return "growing";
        isIdle &&= !this.#page.traffic.isBusy();
      }
      if (isIdle) return "idle";
      const { size } = this.dom;
      isIdle = await this.#wait(this.#deadline);
      if (!isIdle) break;
      if (this.dom.size === size) return "idle";
      for (const spent of this.#spent) spent.clear();
    }
    return performance.now() - this.#grewAt < settle / 4 && this.dom.readyState !== "loading" ? "growing" : "busy";
  }

  get #scrolls(): boolean {
    return this.scripts.watchesScroll || this.dom.hasScrollHandler;
  }

  /** Returns false if the time ran out with more to scroll or click, or while the page was loading what that asked for. */
  async #act(): Promise<boolean> {
    const since = performance.now();
    while (performance.now() < this.#deadline) {
      const { size } = this.dom;
      const scrolled = this.#scrolls ? await this.#page.call("scroll", this.#deadline - performance.now()) : undefined;
      if (scrolled && !(await this.#react(since, scrolled === "moved"))) return false;
      if (scrolled === "moved" || this.dom.size > size) continue;
      if (!(await this.#clickNext(since))) return true;
    }
    return false;
  }

  /** The matches of a later selector come first, so that each tab's "load more" is used up before the next tab is opened. */
  async #clickNext(since: number): Promise<boolean> {
    const page = this.#page;
    for (let at = this.#spent.length - 1; at >= 0; at--) {
      const controls = await page.call("controls", this.#settings.click[at]);
      if (!controls) {
        const cause = `--click ${JSON.stringify(this.#settings.click[at])} is not a selector that the browser knows.`;
        throw new SitetrieError("BAD_OPTION", `${cause} Use standard CSS, as in "button.more".`);
      }
      const control = controls.find((one) => !this.#spent[at].has(one.key) && this.#settings.mayClick(one));
      if (!control) continue;
      const countVanished = async () => (await page.call("vanished")).links.length;
      const [before, vanished] = [this.dom, await countVanished()];
      const clickOnce = () => page.call("click", control.key).then(() => this.#react(since));
      await clickOnce();
      const lost = this.dom.elements < before.elements;
      // "Load more" may put its page number into the address, but it keeps all that was there except its own link.
      const isOtherPage = async () =>
        this.dom.elements <= before.elements ||
        this.dom.heading !== before.heading ||
        (await countVanished()) > vanished + 1;
      if (placeOf(this.dom.url) !== placeOf(before.url) && (await isOtherPage())) {
        page.traffic.opened.add(this.dom.url);
        this.#spent[at].add(control.key);
        await page.goBack().then(() => this.#react(since));
      } else if (this.dom.size === before.size) {
        this.#spent[at].add(control.key);
        // The click has closed a section that was open.
        if (lost) await clickOnce();
      } else for (const later of this.#spent.slice(at + 1)) later.clear();
      return true;
    }
    return false;
  }

  /** Waits for what scrolling or a click set off. A long poll from before `since` and a carousel do not count. */
  #react(since: number, isBrief = false): Promise<boolean> {
    return this.#wait(this.#deadline, { since, isBrief });
  }

  /** Returns false if the page is not idle by the deadline. Counting polls gives it more time on a busy machine. */
  async #wait(deadline: number, action?: { since: number; isBrief: boolean }): Promise<boolean> {
    const page = this.#page;
    let [before, quietMs, neededMs, pauseMs] = ["", 0, QUIET_MS, 0];
    for (let polls = 0; ; polls++) {
      const isBusy = page.traffic.isBusy(action?.since);
      const [dom, scripts] = await Promise.all([page.call("state"), page.scriptState()]);
      if (this.dom && dom.size > this.dom.size) this.#grewAt = performance.now();
      [this.dom, this.scripts] = [dom, scripts];
      const now = `${action ? dom.size : dom.digest} ${page.traffic.events}`;
      const isActive = isBusy || scripts.isWaiting || (!action && dom.readyState !== "complete");
      quietMs = isActive || now !== before ? 0 : quietMs + pauseMs;
      before = now;
      if (quietMs === 0) neededMs = QUIET_MS;
      if (scripts.mayWake || page.traffic.isCompiling) neededMs = LONG_QUIET_MS;
      if (quietMs >= (action?.isBrief ? FIRST_POLL_MS : neededMs) || page.hasLeft()) return true;
      if (performance.now() >= deadline) return quietMs > 0;
      pauseMs =
        polls < 3 || (quietMs > 0 && quietMs < QUIET_MS) ? FIRST_POLL_MS : quietMs > 0 ? POLL_MS : 2 * FIRST_POLL_MS;
      await sleep(pauseMs);
    }
  }
}
