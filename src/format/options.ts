import { SitetrieError } from "../core/errors.js";
import { parseOptions } from "../options/parse.js";
import { pickOptions } from "../options/resolve.js";

/** How a graph is written. A format ignores the options that do not concern it. */
export interface FormatOptions {
  /** Write a sitemap from an incomplete crawl. In a refresh, it also accepts the loss of most pages. */
  allowPartial?: boolean;
  /** `tree`: list the link targets of each page. */
  links?: boolean;
  /** The name of a picture, a GraphML graph or an HTML page. */
  title?: string;
  /** The maximum number of boxes in a picture, or of lines in a folded tree (default 100). 0 means no limit. */
  maxNodes?: number;
  /** Draw only this page or folder and its descendants. It is a URL, or a path on the start URL's host. */
  focus?: string;
  /** `link`: each node under the page that discovered it. `path`: under its URL folder. */
  by?: "link" | "path";
  /** `csv`: one row for each link, not for each node. */
  edges?: boolean;
  /** `csv`: start with a byte order mark, which Excel needs in order to read UTF-8. */
  bom?: boolean;
  /** Show the response times of a crawl with `facts`. They differ between runs, so they are left out by default. */
  responseTime?: boolean;
  /** A CSS selector for the elements that hold the content of a page. By default, the site's template is removed. */
  contentSelector?: string;
  /** With `each`: give a row for every match, even if another page has the same item. */
  keepRepeats?: boolean;
  /** `chunks`: the most characters of Markdown in one chunk (default 2,000). */
  chunkSize?: number;
  /** Write only the pages whose content the last refresh found new or changed, and name those that are gone. */
  changed?: boolean;
  /** The number of threads that read the content of pages. By default it depends on the cores and the workload. */
  threads?: number;
  /** `tree`: use terminal colours. */
  color?: boolean;
  /** `tree`: fold a long tree, as on a terminal. */
  fold?: boolean;
}

/** Other keys are ignored, so that one object can hold the options of a crawl and of its output. */
export function parseFormatOptions(options: FormatOptions, defaults?: FormatOptions): FormatOptions {
  if (typeof options !== "object" || options === null) {
    throw new SitetrieError("BAD_OPTION", "The options of a format must be an object, as in { maxNodes: 50 }.");
  }
  return parseOptions(pickOptions({ ...defaults, ...options }, (spec) => spec.formatting));
}
