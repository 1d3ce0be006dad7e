import { SitetrieError } from "../core/errors.js";
import { originOf } from "../core/origin.js";
import { ignore, messageOf } from "../util/errors.js";
import { Semaphore } from "../util/semaphore.js";
import { type BrowserProcess, type LaunchOptions, startBrowser } from "./browser.js";
import { BrowserHungError, type Connection, withTimeout } from "./devtools.js";
import { PageError, type Rendering, type RenderJob, type TabSettings } from "./page-load.js";
import { Tab } from "./tab.js";

export type RenderResult = Rendering | { kind: "failed"; message: string };

/** Renders pages in a limited number of tabs of one browser, which is replaced when it crashes. */
export class TabPool {
  readonly #launchOptions: LaunchOptions;
  readonly #settings: TabSettings;
  readonly #tabs: Semaphore;
  readonly #stopping = new Set<Promise<void>>();
  /** The clean tabs of the running browser, with the one that was used last at the end. */
  #idle: Tab[] = [];
  #running: BrowserProcess | undefined;
  #closed = false;

  constructor(launchOptions: LaunchOptions, settings: TabSettings, tabs: number) {
    this.#launchOptions = launchOptions;
    this.#settings = settings;
    this.#tabs = new Semaphore(tabs);
  }

  /** Rejects with a `SitetrieError` if no browser will start. */
  async start(): Promise<void> {
    await this.#current().ready;
  }

  async render(job: RenderJob): Promise<RenderResult> {
    const attempt = () => this.#attempt(job);
    // When the browser crashes, any open page may be the cause. Each is retried alone, so that only that page fails.
    const result = (await this.#tabs.run(attempt)) ?? (await this.#tabs.run(attempt, this.#tabs.size));
    return result ?? { kind: "failed", message: "the page crashed the browser" };
  }

  async close(): Promise<void> {
    this.#closed = true;
    if (this.#running) this.#stop(this.#running);
    await Promise.all(this.#stopping);
  }

  /** Returns undefined if the browser crashed or hung. */
  async #attempt(job: RenderJob): Promise<RenderResult | undefined> {
    const running = this.#current();
    const idle = this.#idle;
    const browser = await running.ready;
    try {
      return await this.#renderInTab(browser, idle, job);
    } catch (error) {
      if (error instanceof SitetrieError) throw error;
      if (running.alive && error instanceof PageError) return { kind: "failed", message: error.message };
      if (running.alive && !(error instanceof BrowserHungError)) {
        return { kind: "failed", message: `the browser failed on it (${messageOf(error).split("\n", 1)[0]})` };
      }
      this.#stop(running);
      return undefined;
    }
  }

  async #renderInTab(browser: Connection, idle: Tab[], job: RenderJob): Promise<Rendering> {
    const at = idle.findLastIndex(({ origin }) => origin === originOf(job.url));
    // A new tab takes the place of an idle one, so that their number stays limited.
    if (at < 0) await idle.shift()?.close();
    const tab = at < 0 ? await withTimeout(Tab.open(browser, job, this.#settings)) : idle.splice(at, 1)[0];
    let isClean = false;
    try {
      const rendering = await tab.render(job);
      isClean = await tab.reset();
      return rendering;
    } finally {
      if (isClean) idle.push(tab);
      else await tab.close();
    }
  }

  #current(): BrowserProcess {
    if (this.#closed) throw Object.assign(new Error("The browser is closed."), { name: "AbortError" });
    if (!this.#running?.alive) {
      this.#idle = [];
      this.#running = startBrowser(this.#launchOptions);
      this.#running.ready.catch(ignore);
    }
    return this.#running;
  }

  #stop(running: BrowserProcess): void {
    const stopped = running.stop().then(() => void this.#stopping.delete(stopped));
    this.#stopping.add(stopped);
  }
}
