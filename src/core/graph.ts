import type { FactName, PageFacts } from "./facts.js";
import { isHtml } from "./media-types.js";
import type { NodeRecord, Reason, State } from "./records.js";
import type { Redirects } from "./redirects.js";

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
}

/** The number of files that could not be read completely, among the sitemaps that a crawl starts from. */
export interface StartSitemaps {
  readonly unread: number;
  readonly firstUnread?: string;
}

/** What a host did with a made-up URL that an audit requested. */
export interface Probe {
  /** The start URL on that host, after its redirects. */
  readonly home: string;
  readonly url: string;
  /** If the host answered with a page that may be indexed: its URL after any redirects, and two of its facts. */
  readonly page?: { readonly url: string; readonly title?: string; readonly contentHash?: string };
}

export const probesOf = ({ options }: CrawlInfo): readonly Probe[] => (options.probes as Probe[] | undefined) ?? [];

/** The folders that a crawl reads from the disk. */
export const mountsOf = ({ options }: CrawlInfo): readonly Mount[] => (options.folders as Mount[] | undefined) ?? [];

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
  /** The nodes that the site's sitemaps list. */
  inSitemaps(): number[];
}

/** Whether the crawl stored the HTML of the node. */
export function hasContent(graph: Graph, node: number): boolean {
  if (graph.info.options.content !== true) return false;
  return graph.state(node) === "ok" && isHtml(graph.type(node)) && !graph.external(node);
}

/** Whether the node was requested as a page of the site. */
export function isVisited(graph: Graph, node: number): boolean {
  const state = graph.state(node);
  return state !== "skipped" && state !== "pending" && !graph.external(node);
}

export function recordOf(graph: Graph, node: number): NodeRecord {
  const parent = graph.parent(node);
  const status = graph.status(node);
  const reason = graph.reason(node);
  const type = graph.type(node);
  return {
    url: graph.url(node),
    parent: parent < 0 ? null : graph.url(parent),
    depth: graph.depth(node),
    state: graph.state(node),
    ...(status !== undefined && { status }),
    ...(reason !== undefined && { reason }),
    ...(type !== undefined && { type }),
    ...(graph.orphan(node) && { orphan: true }),
    ...(graph.external(node) && { external: true }),
    links: Array.from(graph.links(node), (target) => graph.url(target)),
    ...factsOfRecord(graph, node),
  };
}

/** The facts that a node's record shows. Most crawls have none, and then the file is not read. */
export function factsOfRecord(graph: Graph, node: number): Pick<NodeRecord, "fields" | "message"> | undefined {
  const { extract, source } = graph.info.options;
  if (source ? graph.state(node) !== "broken" : !extract || graph.state(node) !== "ok") return undefined;
  const { fields, message } = graph.facts(node);
  return fields ? { fields: JSON.parse(fields) } : message ? { message } : undefined;
}
