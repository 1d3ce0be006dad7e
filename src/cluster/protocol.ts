import { hostnameOf } from "../core/origin.js";
import { withoutHeader } from "../core/response.js";
import type { VisitRequest, VisitResult } from "../core/visitor.js";
import { decodeResults, encodeResults } from "../core/wire.js";
import type { EncodedJob } from "./job.js";

/** Raise it with any change to the keys, the scripts or the messages. Only the entries of `CRAWLS` keep their form. */
export const PROTOCOL = 2;
export const PARTITIONS = 16;
/** The seen-set of a partition is this many sets, each small enough to stay a packed array of integers. */
export const BUCKETS = 4096;
/** The key that lists the crawls, and the channel that tells of a new one. */
export const CRAWLS = "sitetrie:crawls";

/** Every key of a partition begins so. The braces keep them on one node of a Cluster. */
export const keyOf = (crawl: string, partition: number): string => `sitetrie:{${crawl}:${partition}}`;
export const channelOf = (crawl: string, to: "workers" | "collector"): string => `sitetrie:${crawl}:${to}`;
export const everyPartition = (): number[] => Array.from({ length: PARTITIONS }, (_, partition) => partition);

/** What a worker needs in order to take part in a crawl. */
export interface Spec {
  /** The machine and file of the collector. */
  readonly owner: string;
  readonly leaseMs: number;
  readonly settings: EncodedJob;
}

/** One request that a worker is to make. */
export interface Task {
  readonly url: string;
  readonly request?: VisitRequest;
  /** The start URLs had landed when it was made, so the final scope is in the engine. */
  readonly landed?: true;
  /** The walk gets here in at most so many clicks, then redirects. Without it the worker forwards no link. */
  readonly way?: readonly [depth: number, hops: number];
  /** Set for robots.txt and sitemaps, which are no nodes: it tells this download from any other of the same URL. */
  readonly ticket?: string;
}

export interface Result {
  readonly url: string;
  readonly ticket?: string;
  readonly outcome: VisitResult;
}

export const nameOf = ({ url, ticket }: Pick<Task, "url" | "ticket">): string => (ticket ? `${ticket} ${url}` : url);

function hash(text: string, seed: number, prime: number): number {
  let state = seed;
  for (let at = 0; at < text.length; at++) {
    state = Math.imul(state ^ text.charCodeAt(at), prime);
    state ^= state >>> 15;
  }
  state = Math.imul(state, 0x85ebca6b);
  return (state ^ (state >>> 16)) >>> 0;
}

export const partitionOf = (host: string): number => hash(host, 0x243f6a88, 0x9e3779b1) % PARTITIONS;

/** A 64-bit hash: 12 bits pick the set, and 52 are its member. Two names that collide cost a wait, not a page. */
export function markOf(name: string): [bucket: number, member: number] {
  const [high, low] = [hash(name, 0x13198a2e, 0x9e3779b1), hash(name, 0x299f31d0, 0xc2b2ae35)];
  return [high % BUCKETS, Math.floor(high / BUCKETS) * 2 ** 32 + low];
}

/** What the scripts take for a task that is to be admitted. */
export function admission(task: Task): (string | number)[] {
  return [...markOf(nameOf(task)), hostnameOf(task.url), JSON.stringify(task)];
}

/** The collector only gets a response whose body it asked for, and never the cookies that it sets. */
export function encodeResult({ url, ticket, outcome }: Result): Buffer {
  const { response } = outcome;
  const sent = response?.body && { ...response, headers: withoutHeader(response.headers, "set-cookie") };
  return encodeResults([{ tag: { url, ticket }, result: { ...outcome, response: sent } }]);
}

export function decodeResult(bytes: Buffer): Result {
  const results: Result[] = [];
  decodeResults<Omit<Result, "outcome">>(bytes, (name, outcome) => results.push({ ...name, outcome }));
  return results[0];
}
