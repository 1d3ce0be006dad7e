import type { Progress } from "../core/scheduler.js";
import type { FetchJob } from "../fetch/fetcher.js";
import type { Source } from "../fetch/source.js";
import type { NodeRecord } from "../model/records.js";
import type { OpenGraph } from "../store/crawl-store.js";
import type { Page } from "./page.js";

/** The options that only a program can give. */
export interface CrawlHooks {
  /** Take links from this source instead of fetching pages over HTTP. */
  source?: Source;
  /** Stops the crawl, which then rejects with the signal's reason. With `db`, the same call resumes it. */
  signal?: AbortSignal;
  /**
   * Decides whether to request a URL that the scope and the globs allow. A URL that it rejects is `skipped` as
   * `excluded`. It is not asked about start URLs, and it must give the same result whenever it is asked.
   */
  follow?: (url: string) => boolean;
  /**
   * Called once for each `ok` page as it arrives, up to `concurrency` at a time. The page only counts as done when the
   * returned promise has resolved, so a slow handler slows the crawl, and a killed crawl loses no page.
   */
  onPage?: (page: Page) => unknown;
  /** Called once for each node, in the order of the records, as soon as the node is final. A promise is awaited. */
  onNode?: (node: NodeRecord) => unknown;
  /** Called with each note that the command would print on stderr, such as why the crawl is waiting. */
  onNote?: (note: string) => void;
  /** Called with the crawl's progress about ten times a second. */
  onProgress?: (progress: Progress) => void;
}

/** The hooks of a crawl, with those that are not options of their own. */
export interface JobHooks extends CrawlHooks {
  /** The option `header`, if it is a function. */
  headerFor?: FetchJob["headerFor"];
  /** With this, a crawl without `db` is saved to a file when it is interrupted or meets an outage. */
  onSaved?: (file: string) => void;
  /** The caller writes the changes, and then marks them as delivered. Until then the next refresh repeats them. */
  deliversChanges?: boolean;
}

/** A crawl that is ready to run. Its options are checked and resolved. */
export interface CrawlJob extends FetchJob {
  readonly hooks: JobHooks;
}

/** What a refresh found, counted in visited URLs. All but `gone` add up to the visited URLs of the refreshed crawl. */
export interface Refreshed {
  /** The URLs that both crawls visited, with the same result. */
  unchanged: number;
  /** The URLs that both crawls visited, with a different result or a new version of the page. */
  changed: number;
  /**
   * The URLs with the same result whose bodies could not be compared, such as an image without validators. It is absent
   * if there are none.
   */
  uncompared?: number;
  /** The URLs that this crawl visited and the earlier one did not. */
  new: number;
  /** The URLs that the earlier crawl visited and this one did not, unless a part that it could not read may hide them. */
  gone: number;
}

export interface CrawlResult extends OpenGraph {
  readonly refreshed?: Refreshed;
}
