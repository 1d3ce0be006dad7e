import { type LinkList, NO_LINKS } from "./links.js";
import type { Reason, State } from "./records.js";

/** What a page says of itself. Kept in the crawl file, and read from there on demand. */
export interface PageFacts {
  title?: string;
  /** The identity of `<link rel="canonical">`. */
  canonical?: string;
  /** By `<meta name="robots">` or `X-Robots-Tag`. */
  noindex?: boolean;
  etag?: string;
  lastModified?: string;
  /** A `PageDetail` as JSON, when the crawl is a check. */
  detail?: string;
}

/** Where a page's links stand, and which fragments lead into it. */
export interface PageDetail {
  /**
   * Four numbers for each place that holds a link, in document order: the index into the page's links (-1 for the page
   * itself), line, column, and the index into `fragments` (-1 for none).
   */
  places: number[];
  /** As the URL parser gives them, without the `#`. */
  fragments: string[];
  /** Each `id` and `a[name]`; null when the body is not HTML or was cut, so that no fragment can be judged. */
  anchors: string[] | null;
  /** In a folder: the file that was read, relative to the folder. */
  file?: string;
  /** In a folder, for a URL that failed: the URL of a file with a similar name, or the cause in words. */
  near?: string;
  note?: string;
}

/** A redirect has a detail too, when its `Location` has a fragment: that is then its one entry in `fragments`. */
export const NO_DETAIL: PageDetail = { places: [], fragments: [], anchors: null };

/** A whole HTML body, decoded, with the headers that bear on reading it. */
export interface KeptPage {
  readonly body: Uint8Array;
  readonly contentType?: string;
  readonly refresh?: string;
  readonly robotsTag?: string;
}

/** What became of one visit. A 404 or a timeout is an outcome, not an exception. */
export interface Outcome extends PageFacts {
  state: Exclude<State, "pending">;
  reason?: Reason;
  status?: number;
  type?: string;
  /** For a redirect, its target alone. */
  links: LinkList;

  // The rest is for the visitors that wrap this one, and is not stored.
  /** The cause of a failure, for a person. */
  message?: string;
  /** Skipped because robots.txt answered with a server error, not because of a rule. */
  robotsUnread?: boolean;
  retryAfter?: string;
  setCookie?: string[];
  /** The decoded body, when `readBytes` was asked. */
  body?: Uint8Array;
  /** When `keepPage` was asked, and the answer is such a page. */
  page?: KeptPage;
  /** The page has scripts and no link to click: its links may be written by JavaScript. */
  scriptsOnly?: boolean;
  /** The answer came from a public address. Reported when `reportAddress` was asked. */
  publicAddress?: boolean;
}

/** How one visit differs from the plain one. Plain data, as it crosses threads. */
export interface VisitRequest {
  /** Out of scope: no robots.txt, no credentials, and the body is not read. */
  readonly outside?: boolean;
  /** Return the body of a 2xx answer, whatever its type, cut at this many bytes, and no links. */
  readonly readBytes?: number;
  /** Return an HTML body as well as its links. */
  readonly keepPage?: boolean;
  /** With names in lower case. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Refuse to connect to a private address: the outcome is `skipped` as `private`. */
  readonly publicOnly?: boolean;
  readonly reportAddress?: boolean;
  /** For the visitor of files: where the URL's body lies on the disk, and its media type if its name tells. */
  readonly file?: { readonly path: string; readonly type: string | undefined };
}

/** Rejects only when the crawl must stop: on the signal, or with a `SitetrieError`. */
export type Visitor = (url: string, signal: AbortSignal, request?: VisitRequest) => Promise<Outcome>;

/** A visitor that holds sockets, threads or processes. `close` gives up the visits still under way. */
export interface OpenVisitor {
  readonly visit: Visitor;
  close(): Promise<void>;
}

/** Tells the user something about a running crawl. The command prints it on stderr. */
export type Notify = (note: string) => void;

export function broken(reason: Reason, message?: string): Outcome {
  return { state: "broken", reason, message, links: NO_LINKS };
}

export function skipped(reason: Reason, message?: string): Outcome {
  return { state: "skipped", reason, message, links: NO_LINKS };
}
