import { join } from "node:path";
import { lookup } from "mrmime";
import type { FactName } from "../core/facts.js";
import { type Graph, mountsOf } from "../core/graph.js";
import { isHtml, isMarkdown } from "../core/media-types.js";
import { type AnchorPart, type PageDetail, parseAnchors, parseDetail, parseWording } from "../core/page-detail.js";
import { markdownAnchorsIn } from "../extract/rescan.js";
import { mountOf } from "../url/mounts.js";
import { pathOf } from "../url/page-urls.js";

const DETAIL: readonly FactName[] = ["detail"];

/** A target is navigation when at least this share of the pages link to it. */
export const NAVIGATION_SHARE = 0.7;

/** Whether a node is outside the site: an external link (requested or not), another scheme, or no URL at all. */
export function isOutside(graph: Graph, node: number): boolean {
  const reason = graph.reason(node);
  return (
    reason === "external" ||
    reason === "scheme" ||
    reason === "invalid" ||
    reason === "template" ||
    graph.external(node)
  );
}

/** Whether the node is a start URL, where its redirects end, or a page of a sitemap that is a start URL. */
export function isStart(graph: Graph, node: number): boolean {
  const parent = graph.parent(node);
  return parent < 0 ? !graph.orphan(node) : graph.state(parent) === "redirect" && isStart(graph, parent);
}

/** The media type that the ending of a URL's path stands for. */
export const typeByName = (url: string): string | undefined => lookup(pathOf(url).replace(/^[^.]*$/, ""));

/** Whether a node is HTML or Markdown. One that was not read has only its name to go by. */
export function mayBePage(graph: Graph, node: number): boolean {
  const type = graph.state(node) === "ok" ? graph.type(node) : typeByName(graph.url(node));
  return type === undefined || isHtml(type) || isMarkdown(type);
}

export const detailOf = (graph: Graph, node: number): PageDetail => parseDetail(graph.facts(node, DETAIL).detail);
export const wordingOf = (graph: Graph, node: number): ReturnType<typeof parseWording> =>
  parseWording(graph.facts(node, DETAIL).detail);

/** If the crawl left some anchors in a file that has since become unreadable, none can be checked. */
export function anchorsOf(graph: Graph, node: number): AnchorPart {
  const stored = parseAnchors(graph.facts(node, DETAIL).detail);
  const mount = stored.partial && mountOf(mountsOf(graph.info), graph.url(node));
  if (!mount) return stored;
  const anchors = markdownAnchorsIn(join(mount.path, stored.file as string));
  return { ...stored, anchors: anchors ? [...new Set([...anchors, ...(stored.anchors ?? [])])] : null };
}

/** Returns a text such as "broken: 404" or "skipped: robots", or "" for a node that is simply ok. */
export function stateText(graph: Graph, node: number): string {
  const state = graph.state(node);
  const reason = graph.reason(node);
  if (state === "ok") return reason ?? "";
  const cause = reason === undefined || reason === "http" ? graph.status(node) : reason;
  return cause === undefined ? state : `${state}: ${cause}`;
}

/** Counts the nodes that link to each node. This reads every link of the graph. */
export function inboundCounts(graph: Graph): Int32Array {
  const counts = new Int32Array(graph.size);
  for (let node = 0; node < graph.size; node++) {
    if (graph.linkCount(node) === 0) continue;
    const links = graph.links(node);
    for (let at = 0; at < links.length; at++) counts[links[at]]++;
  }
  return counts;
}

/** Whether the response was a redirect. This includes a node that is `broken` because its redirects never end. */
export function isRedirectResponse(graph: Graph, node: number): boolean {
  return graph.state(node) === "redirect" || graph.reason(node) === "redirect-loop";
}
