import { EventEmitter, on } from "node:events";
import { setImmediate } from "node:timers/promises";
import { SitetrieError } from "../core/errors.js";
import type { Page } from "../crawl/page.js";
import type { CrawlOptions } from "./options.js";
import { parseCall, type Start } from "./prepare.js";
import { crawlSite } from "./run.js";

/**
 * Crawls a site like `crawl()`, and yields each `ok` HTML page once, as it arrives. A slow loop slows the crawl, and
 * leaving the loop stops it. With `db`, a page counts as done when the loop asks for the next one.
 */
export async function* pages(start: Start, options: Omit<CrawlOptions, "onPage"> = {}): AsyncGenerator<Page, void> {
  const { input, hooks } = await parseCall(options);
  if (hooks.onPage) throw new SitetrieError("BAD_OPTION", "pages() takes no onPage. Use its loop, or crawl().");
  const stop = new AbortController();
  const signal = hooks.signal ? AbortSignal.any([hooks.signal, stop.signal]) : stop.signal;
  let hasEnded = false;
  const arrivals = new EventEmitter();
  const queue = on(arrivals, "page") as AsyncIterable<[] | [page: Page, done: () => void]>;
  const onPage = (page: Page): Promise<void> => new Promise((done) => arrivals.emit("page", page, done));
  const crawling = crawlSite(start, { input, hooks: { ...hooks, signal, onPage } }).then((site) => site.close());
  const ended = crawling
    // The error is thrown below, when the loop next asks for a page.
    .catch(() => {})
    .then(() => {
      hasEnded = true;
      arrivals.emit("page");
    });
  try {
    for await (const [page, done] of queue) {
      if (!page || !done || hasEnded || signal.aborted) break;
      yield page;
      done();
    }
    await crawling;
  } finally {
    // The pages that are done need this turn of the event loop to reach the crawl file.
    await setImmediate();
    stop.abort();
    await ended;
  }
}
