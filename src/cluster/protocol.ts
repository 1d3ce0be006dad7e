import { hostnameOf } from "../core/origin.js";
import { withoutHeader } from "../core/response.js";
import type { VisitRequest, VisitResult } from "../core/visitor.js";
import type { CrawlKey } from "./crawl-key.js";
import type { EncodedJob } from "./job.js";

/**
 * Raise this with any change to the keys, the scripts or the messages. The entries of `CRAWLS` must keep their form,
 * because workers of every version read them.
 */
export const PROTOCOL_VERSION = 6;
export const PARTITIONS = 16;
/** The seen-set of a partition is this many sets, each small enough to stay a packed array of integers. */
export const BUCKETS = 16 ** 3;
/** The key of the registry of crawls, and the channel that announces a new crawl. */
export const CRAWLS = "sitetrie:crawls";

/** The prefix of every key of a partition. The braces are a hash tag, which keeps the keys on one node of a Cluster. */
export const keyOf = (crawl: string, partition: number): string => `sitetrie:{${crawl}:${partition}}`;
export const channelOf = (crawl: string, to: "workers" | "collector"): string => `sitetrie:${crawl}:${to}`;
export const allPartitions = (): number[] => Array.from({ length: PARTITIONS }, (_, partition) => partition);

/** What a worker needs in order to take part in a crawl. */
export interface CrawlSpec {
  /** A hash of the hostname and the crawl file of the collector. */
  readonly owner: string;
  readonly leaseMs: number;
  readonly settings: EncodedJob;
}

/** One request that a worker is to make. */
export interface CrawlTask {
  readonly url: string;
  readonly request?: VisitRequest;
  /** The start URLs were resolved before this task was made, so the final scope is in the broker. */
  readonly seedsResolved?: true;
  /** An upper bound on the clicks, and then the redirects, to this URL. Without it the worker forwards no links. */
  readonly distance?: readonly [depth: number, hops: number];
  /** Set for robots.txt and sitemaps, which are not nodes. It distinguishes downloads of the same URL. */
  readonly downloadId?: string;
}

export const taskNameOf = ({ url, downloadId }: CrawlTask): string => (downloadId ? `${downloadId} ${url}` : url);

/** Identifies the task of a result: its URL, or for a download its name in an array. */
export type ResultTag = string | readonly [name: string];
export const tagOf = (task: CrawlTask): ResultTag => (task.downloadId ? [taskNameOf(task)] : task.url);

export function partitionOf(host: string): number {
  let state = 0x243f6a88;
  for (let at = 0; at < host.length; at++) {
    state = Math.imul(state ^ host.charCodeAt(at), 0x9e3779b1);
    state ^= state >>> 15;
  }
  state = Math.imul(state, 0x85ebca6b);
  return ((state ^ (state >>> 16)) >>> 0) % PARTITIONS;
}

/**
 * A keyed hash of 16 hex digits, of which 3 select the set and 13 are the member. A collision only causes a delay,
 * because the collector readmits a task that gets no result.
 */
export const fingerprintOf = (key: CrawlKey, name: string): string => key.digest(name, 16);

/** Returns the script arguments that admit one task. */
export function admissionArgs(key: CrawlKey, task: CrawlTask): (string | Buffer)[] {
  return [fingerprintOf(key, taskNameOf(task)), hostnameOf(task.url), key.seal(JSON.stringify(task))];
}

export const decodeTask = (key: CrawlKey, sealed: Buffer): CrawlTask => JSON.parse(key.open(sealed).toString());

/** The collector only gets a response with a body or the status 304, and never gets its `Set-Cookie` headers. */
export function forCollector(result: VisitResult): VisitResult {
  const { response } = result;
  const isWanted = response && (response.body !== undefined || response.status === 304);
  const sent = isWanted ? { ...response, headers: withoutHeader(response.headers, "set-cookie") } : undefined;
  return { ...result, response: sent };
}
