import { NO_LINKS } from "./links.js";
import { ANY_TYPE } from "./media-types.js";
import type { PageRecord, Reason } from "./records.js";
import type { HeaderList, Response } from "./response.js";

/** How one visit differs from a plain one. It is plain data, because it crosses threads and machines. */
export interface VisitRequest {
  /** The URL is out of scope, so robots.txt is not consulted, the site's credentials are not sent, and no link is read. */
  readonly external?: boolean;
  /** Additional request headers, with names in lower case. */
  readonly headers?: Readonly<Record<string, string>>;
  /** The path and query to send, if the server wants them spelt differently from the normalized URL. */
  readonly path?: string;
  /** The URL may have been visited before. A cluster would otherwise drop the request as a duplicate. */
  readonly repeat?: boolean;
  /** The headers that make the request conditional. In `headers` they are ignored, as a user may have pasted them. */
  readonly conditions?: Readonly<Record<string, string>>;
  /** The media type of the response that `conditions` revalidate. */
  readonly cachedType?: string;
  /** Return the response with its body, if it is a 2xx response of one of these media types. */
  readonly keepBody?: readonly string[];
  /** Do not parse the body. */
  readonly raw?: boolean;
  /** Truncate the body at this many bytes, instead of at the crawl's `maxBody`. */
  readonly maxBody?: number;
  /** Refuse to connect to a private address. The URL is then `skipped` as `private`. */
  readonly publicOnly?: boolean;
  /** Set `publicAddress` in the result. */
  readonly reportAddress?: boolean;
  /** For the file transport: the path of the URL's file, its media type if that is known, and the host's headers. */
  readonly file?: {
    readonly path: string;
    readonly type: string | undefined;
    readonly headers?: HeaderList;
    /** The file is only read for the links that lead to it. */
    readonly isTarget?: boolean;
  };
}

/** The request for a node of the crawl. It is undefined for an ordinary page. */
export const requestFor = (external: boolean, unread: boolean): VisitRequest | undefined =>
  external || unread ? { external, raw: unread } : undefined;

/** Whether a request is for a file that is not a node of the crawl. */
export const isDownload = (request: VisitRequest | undefined): boolean =>
  request?.raw === true && request.keepBody !== undefined;

/** The request for a file that is not a page of the crawl, such as robots.txt or a sitemap. */
export const downloadRequest = (maxBody: number): VisitRequest => ({ keepBody: [ANY_TYPE], raw: true, maxBody });

/** The result of one visit. A 404 or a timeout is a result, not an exception. Only `record` is stored. */
export interface VisitResult {
  readonly record: PageRecord;
  /**
   * Present when its body was kept, and when middleware may have to act on it, which is when it has an error status or
   * sets a cookie. Any other response is dropped on the thread that received it.
   */
  readonly response?: Response;
  /** The cause of a failure, in words for a person. */
  readonly message?: string;
  /** The URL was skipped because robots.txt returned a server error, not because of a rule in it. */
  readonly robotsUnavailable?: boolean;
  /** Whether the server is at a public address. Present when the request had `reportAddress` and a connection. */
  readonly publicAddress?: boolean;
  /** The body still has to go through the asynchronous parser of this number. It is dropped unless `returnsBody`. */
  readonly deferred?: { readonly parser: number; readonly isWhole: boolean; readonly returnsBody: boolean };
}

/** Visits one URL. It rejects only when the crawl must stop: on the signal, or with a `SitetrieError`. */
export type Visitor = (url: string, signal: AbortSignal, request?: VisitRequest) => Promise<VisitResult>;

/** Wraps a visitor in another. */
export type Middleware = (next: Visitor) => Visitor;

/** A visitor that holds sockets, threads or processes. `close` abandons the visits that are still in flight. */
export interface Transport {
  readonly visit: Visitor;
  close(): Promise<void>;
}

/** Tells the user something about a running crawl. The command prints it on stderr. */
export type Notify = (note: string) => void;

/** The result for a URL that has no links and no facts. */
export function emptyResult(summary: Omit<PageRecord, "links" | "facts">, message?: string): VisitResult {
  return { record: { ...summary, links: NO_LINKS, facts: {} }, message };
}

export const broken = (reason: Reason, message?: string): VisitResult =>
  emptyResult({ state: "broken", reason }, message);

export const skipped = (reason: Reason, message?: string): VisitResult =>
  emptyResult({ state: "skipped", reason }, message);
