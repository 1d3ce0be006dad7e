import type { Alternate, FactName, PageFacts } from "./facts.js";
import { isHtml } from "./media-types.js";
import type { Reason, State } from "./records.js";
import { type Redirects, redirectChain } from "./redirects.js";

/** The description of a crawl, as far as a reader of its graph needs it. */
export interface CrawlInfo {
  readonly starts: readonly string[];
  readonly order: "bfs" | "dfs";
  /** False when the crawl was interrupted or is still running. Some nodes are then `pending`. */
  readonly finished: boolean;
  /** The options that affect the graph and differ from their defaults, under their library names. */
  readonly options: Readonly<Record<string, unknown>>;
}

/** A folder on disk, and the URL under which it is crawled. */
export interface Mount {
  /** An absolute path. */
  readonly path: string;
  /** A normalized URL that ends with a slash. */
  readonly base: string;
  /** The folder is a repository, and the Markdown of these files and folders is read. They are relative to `path`. */
  readonly markdown?: readonly string[];
  /** The option `generator`, if it was given for a repository. */
  readonly generator?: string;
}

/** The sitemaps of a crawl that could not be read completely. A robots.txt, which may declare some, counts as one. */
export interface StartSitemaps {
  readonly unread: number;
  readonly firstUnread?: string;
  /** In an audit: the first files that do not write all their URLs in full, each with one such URL. */
  readonly relative?: readonly (readonly [file: string, written: string])[];
}

/** What a host did with a made-up URL that an audit requested. */
export interface Probe {
  /** The start URL on that host, after its redirects. */
  readonly home: string;
  readonly url: string;
  /** If the host responded with a page that may be indexed: its URL after any redirects, and some of its facts. */
  readonly page?: Pick<PageFacts, "title" | "h1" | "words" | "contentHash"> & {
    readonly url: string;
    /** The hashes of its sketch. */
    readonly hashes?: readonly number[];
  };
}

/** An alternate that a sitemap gives a page. If its URL is not written in full, `relative` is what is written. */
export type ListedAlternate = Alternate & { readonly relative?: string };

export const probesOf = ({ options }: CrawlInfo): readonly Probe[] => (options.probes as Probe[] | undefined) ?? [];

export const robotsFilesOf = ({ options }: CrawlInfo): Readonly<Record<string, string>> =>
  (options.robotsFiles as Record<string, string> | undefined) ?? {};

/** The folders that a crawl reads from the disk. */
export const mountsOf = ({ options }: CrawlInfo): readonly Mount[] => (options.folders as Mount[] | undefined) ?? [];

/** A page as an earlier crawl stored it. It has its HTML if it is only missing by accident, as after a server error. */
export interface KeptPage {
  readonly url: string;
  readonly facts: PageFacts;
  readonly content?: () => Uint8Array;
}

/**
 * A stored link graph. Nodes are numbered from 0 in the order of the records, and a parent comes before its children.
 * A graph may hold millions of nodes: `url` makes a string on each call, and `links` and `facts` may read the file.
 */
export interface Graph extends Redirects {
  readonly info: CrawlInfo;
  readonly size: number;
  /** Returns the node of a URL, or -1. */
  find(url: string): number;
  url(node: number): string;
  /** Returns -1 for a start URL and for an orphan. */
  parent(node: number): number;
  depth(node: number): number;
  state(node: number): State;
  reason(node: number): Reason | undefined;
  status(node: number): number | undefined;
  type(node: number): string | undefined;
  orphan(node: number): boolean;
  /** Whether the node was requested as an external link. One that was not requested has the reason `external`. */
  external(node: number): boolean;
  linkCount(node: number): number;
  /** The nodes that this node links to, in document order. */
  links(node: number): Int32Array;
  /** With `names`, the other facts may be left out, which saves reading the long ones. */
  facts(node: number, names?: readonly FactName[]): PageFacts;
  /** The `content` fact of a node for which `hasContent` holds. */
  content(node: number): Uint8Array;
  /** The pages that the last refresh found to be gone, in their earlier order. */
  gone(): string[];
  /** The pages that the last refresh did not read, but that may still exist. */
  kept(): KeptPage[];
  /** The stored pages from before the last refresh. One whose body is still the same has no `content`. */
  earlier(): KeptPage[];
  /** It is what a filter left of a crawl, so a URL that it lacks may still be in the site. */
  readonly isPart?: true;
  /** The PageRank of each node, if the file has it. */
  storedRanks?(): Float64Array | undefined;
  /** The nodes that the site's sitemaps list. */
  inSitemaps(): number[];
  /** In an audit: the `ListedAlternate`s of each node that has any, as JSON. */
  listedAlternates?(): Map<number, string>;
}

/** Whether the node is a working HTML page of the site. */
export function isOwnHtml(graph: Graph, node: number): boolean {
  return graph.state(node) === "ok" && isHtml(graph.type(node)) && !graph.external(node);
}

const DOCUMENT: readonly FactName[] = ["document"];

/** Whether the crawl stored the HTML of the node, which is a page or a document. */
export function hasContent(graph: Graph, node: number): boolean {
  if (graph.info.options.content !== true || graph.state(node) !== "ok" || graph.external(node)) return false;
  return isHtml(graph.type(node)) || graph.facts(node, DOCUMENT).document !== undefined;
}

/** Whether the node was requested as a page of the site. */
export function isVisited(graph: Graph, node: number): boolean {
  const state = graph.state(node);
  return state !== "skipped" && state !== "pending" && !graph.external(node);
}

/** Whether the crawl has the facts of the option `facts`. A caller's source gives no pages to take them from. */
export const hasFacts = ({ options }: CrawlInfo): boolean => options.facts === true && !options.source;

/**
 * The node at which a redirect ends. It is -1 for any other node, and if the end is unknown or there is none.
 * `isEarly` is for a walk in progress, which has every record of a chain before it reports the first node, so a `pending`
 * end is about to be skipped. The exception is an external link that leads back into the site: that depends on timing.
 */
export function finalNode(graph: Graph, node: number, isEarly = false): number {
  if (graph.state(node) !== "redirect") return -1;
  const chain = redirectChain(graph, node);
  const end = chain[chain.length - 1];
  if (end < 0 || graph.state(end) === "redirect" || graph.reason(end) === "redirect-loop") return -1;
  const returns = (hop: number, at: number) => at > 0 && graph.external(chain[at - 1]) && !graph.external(hop);
  return (isEarly ? chain.some(returns) : graph.state(end) === "pending") ? -1 : end;
}
