import { ignore, messageOf } from "../util/errors.js";
import { Semaphore } from "../util/semaphore.js";
import { type Launch, type Running, startBrowser } from "./browser.js";
import { BrowserHung, type Order, PageFault, type Rendering, renderPage, type TabSettings } from "./tab.js";

export type Result = Rendering | { kind: "failed"; message: string };

/** A few tabs of one browser, which is replaced when it dies. */
export class TabPool {
  readonly #launch: Launch;
  readonly #settings: TabSettings;
  readonly #tabs: Semaphore;
  readonly #stopping = new Set<Promise<void>>();
  #running: Running | undefined;
  #closed = false;

  constructor(launch: Launch, settings: TabSettings, tabs: number) {
    this.#launch = launch;
    this.#settings = settings;
    this.#tabs = new Semaphore(tabs);
  }

  /** Rejects with a `SitetrieError` if no browser will start. */
  async start(): Promise<void> {
    await this.#current().ready;
  }

  async render(order: Order): Promise<Result> {
    const attempt = () => this.#attempt(order);
    // When the browser dies, any of the open pages may be to blame. Each is tried again alone, so only that one fails.
    const result = (await this.#tabs.run(attempt)) ?? (await this.#tabs.run(attempt, this.#tabs.size));
    return result ?? { kind: "failed", message: "the page crashed the browser" };
  }

  async close(): Promise<void> {
    this.#closed = true;
    if (this.#running) this.#stop(this.#running);
    await Promise.all(this.#stopping);
  }

  /** Undefined if the browser was lost. */
  async #attempt(order: Order): Promise<Result | undefined> {
    const running = this.#current();
    const browser = await running.ready;
    try {
      return await renderPage(browser, order, this.#settings);
    } catch (error) {
      if (running.alive && error instanceof PageFault) return { kind: "failed", message: error.message };
      if (running.alive && !(error instanceof BrowserHung)) {
        return { kind: "failed", message: `the browser failed on it (${messageOf(error).split("\n", 1)[0]})` };
      }
      this.#stop(running);
      return undefined;
    }
  }

  #current(): Running {
    if (this.#closed) throw Object.assign(new Error("The browser is closed."), { name: "AbortError" });
    if (!this.#running?.alive) {
      this.#running = startBrowser(this.#launch);
      this.#running.ready.catch(ignore);
    }
    return this.#running;
  }

  #stop(running: Running): void {
    const stopped = running.stop().then(() => void this.#stopping.delete(stopped));
    this.#stopping.add(stopped);
  }
}
