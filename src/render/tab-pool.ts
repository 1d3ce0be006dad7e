import { ignore, messageOf } from "../util/errors.js";
import { Semaphore } from "../util/semaphore.js";
import { type BrowserProcess, type LaunchOptions, startBrowser } from "./browser.js";
import { BrowserHungError, PageError, type Rendering, type RenderJob, renderPage, type TabSettings } from "./tab.js";

export type RenderResult = Rendering | { kind: "failed"; message: string };

/** Renders pages in a limited number of tabs of one browser, which is replaced when it crashes. */
export class TabPool {
  readonly #launchOptions: LaunchOptions;
  readonly #settings: TabSettings;
  readonly #tabs: Semaphore;
  readonly #stopping = new Set<Promise<void>>();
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
    const browser = await running.ready;
    try {
      return await renderPage(browser, job, this.#settings);
    } catch (error) {
      if (running.alive && error instanceof PageError) return { kind: "failed", message: error.message };
      if (running.alive && !(error instanceof BrowserHungError)) {
        return { kind: "failed", message: `the browser failed on it (${messageOf(error).split("\n", 1)[0]})` };
      }
      this.#stop(running);
      return undefined;
    }
  }

  #current(): BrowserProcess {
    if (this.#closed) throw Object.assign(new Error("The browser is closed."), { name: "AbortError" });
    if (!this.#running?.alive) {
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
