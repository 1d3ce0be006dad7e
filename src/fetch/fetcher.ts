// These are the interfaces between a crawl and its fetcher, which uses HTTP, a folder, a caller's source or a cluster.

import type { Alternate } from "../core/facts.js";
import type { CrawlInfo } from "../core/graph.js";
import type { PageTable } from "../core/page-table.js";
import type { Response } from "../core/response.js";
import type { Fetcher } from "../core/scheduler.js";
import type { Middleware, Notify, Transport, VisitResult } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import type { LocalStorage } from "../options/files/cookies.js";
import type { Options } from "../options/table.js";
import type { Listings } from "./folder/files.js";
import type { InitialCookie } from "./middleware/cookie-jar.js";
import type { Jar } from "./middleware/cookies.js";

/** The part of a crawl's description that decides how it is fetched. */
export interface FetchJob {
  /** A cluster's worker runs the job, and so does not know whether the crawl is stored. */
  readonly onWorker?: boolean;
  readonly info: CrawlInfo;
  readonly options: Options;
  /** The `Authorization` value for each hostname whose start URL had `user:password@`. */
  readonly logins: Readonly<Record<string, string>>;
  /** Returns the user's headers for one request. */
  readonly headerFor?: (url: string) => Promise<RequestHeaders>;
  readonly cookies?: readonly InitialCookie[];
  /** The `localStorage` that the rendered pages of each origin start with. */
  readonly storage?: LocalStorage;
  /** What has been read of the folders while their start URLs were found. */
  readonly listings?: Listings;
  /** Only the start URL is wanted, so no folder or sitemap adds others. */
  readonly onePage?: true;
}

/** The names are in lower case. */
export type RequestHeaders = Readonly<Record<string, string>>;

/** Returns the user's headers and login that may be sent to a URL, if any. `external` is as in `VisitRequest`. */
export type CredentialLookup = (url: string, external?: boolean) => Promise<RequestHeaders | undefined>;

/** Returns the result for a URL that must not be requested with the user's login. `isPagesOwn` marks a script's request. */
export type AccountGuard = (url: string, isPagesOwn?: boolean) => VisitResult | undefined;

/** A few values that outlive a run. They are kept in the crawl file, and shared between cluster workers. */
export interface CrawlState {
  get(key: string): string | undefined;
  set(key: string, value: string): void;
}

export interface FetchContext {
  readonly walk: Walk;
  /** In a refresh, the pages of the earlier crawl. */
  readonly earlier?: PageTable;
  readonly notify: Notify;
  readonly state: CrawlState;
  /** The number of URLs that are waiting. Threads are only started for a large backlog. */
  readonly backlog: () => number;
  /** Lets this many more visits to a host be in flight than `maxVisits`. */
  readonly allowMoreVisits: (host: string, visits: number) => void;
  /** Present when the crawl runs JavaScript. */
  readonly renderer: Renderer | undefined;
}

/** Wraps a transport so that the pages it fetches are run in a browser. Closing the result closes `transport` too. */
export type Renderer = (transport: Transport, job: FetchJob, context: RenderContext) => Promise<Transport>;

export interface RenderContext {
  readonly credentialsFor?: CredentialLookup;
  readonly guard?: AccountGuard;
  /** Whether the URL belongs to the crawl's own sites or folders. */
  readonly inScope: (url: string) => boolean;
  /** The crawl's cookies. With a login, they are those of its session. */
  readonly jar?: Jar;
  readonly state?: CrawlState;
  /** With a login, whether a URL may get the cookies of its session. */
  readonly inSession?: (url: string) => boolean;
  /** Serves a request of a rendered page from a folder. It returns undefined for a URL that is in no folder. */
  fromDisk?(url: string, maxBytes: number): Promise<Required<Response> | undefined>;
  readonly notify: Notify;
}

export interface SitemapHooks {
  /** The first start URL. A site below a path of a shared host has its sitemap in the folder of that URL. */
  readonly start?: string;
  /** Wraps the visitor that downloads the files. */
  readonly wrap?: Middleware;
  /** Is called for each file that was not read completely. */
  readonly onUnread?: (url: string) => void;
  /** Is called for each page that a sitemap gives alternates. Their URLs are as written. */
  readonly onAlternates?: (page: string, alternates: readonly Alternate[]) => void;
  /** Is called with a URL that a sitemap, or the `Sitemap` line of a robots.txt, does not write in full. */
  readonly onRelative?: (file: string, written: string) => void;
  /** Is called with the robots.txt of each origin that has one. */
  readonly onRobots?: (origin: string, text: string) => void;
  /** It is no problem if the site has no sitemap at all. */
  readonly optional?: boolean;
}

export interface CrawlFetcher extends Fetcher, Transport {
  /** Yields the pages of a folder that the walk has not reached. */
  unreached?(): Iterable<string>;
  /** Yields the URLs that the sitemaps of these origins list. */
  list?(origins: readonly string[], signal: AbortSignal, hooks?: SitemapHooks): AsyncIterable<string>;
  /** Resolves to a function that gives the URL to visit for one that a sitemap lists, if the two may differ. */
  aliases?(signal: AbortSignal): Promise<(url: string) => string>;
  /** Whether `list` must be called even if an earlier run stored its URLs. */
  readonly relist?: boolean;
  /** In a cluster, the number of live workers. */
  workers?(): number;
}

/**
 * The limit on visits in flight for one host. It exceeds `concurrency` so that the connections stay busy while some
 * visits wait to retry.
 */
export const visitsPerHost = (concurrency: number): number => 2 * concurrency + 8;
