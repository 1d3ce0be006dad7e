import { isUnreadable } from "../core/documents.js";
import { type Graph, isVisited, mountsOf } from "../core/graph.js";
import { withoutQuery } from "../core/origin.js";
import { CAUSES, failureOf } from "./coverage.js";
import { modelOf } from "./index.js";
import { familyOfNode } from "./traps.js";

/** Why a URL of an earlier crawl may still exist. After an `accident`, the next crawl may well read it again. */
export type Doubt = "accident" | "closed" | undefined;

/** Two crawls of one site, with the node that each has for a node of the other, or -1. */
export interface CrawlPair {
  readonly earlier: Graph;
  readonly later: Graph;
  before(node: number): number;
  after(old: number): number;
}

export const pairByUrl = (earlier: Graph, later: Graph): CrawlPair => ({
  earlier,
  later,
  before: (node) => earlier.find(later.url(node)),
  after: (old) => later.find(earlier.url(old)),
});

/** Whether a crawl looked for sitemaps and found none. If the site had one before, it is missing rather than empty. */
export const lacksSitemaps = (graph: Graph): boolean =>
  graph.info.options.sitemap === true && mountsOf(graph.info).length === 0 && graph.inSitemaps().length === 0;

/**
 * Returns a test of whether a URL that only the earlier crawl has may lie behind a part that the later one did not
 * read. It takes the node of the earlier crawl, or -1 for a URL that neither has.
 */
export function doubtOfAbsent(pair: CrawlPair): (old: number) => Doubt {
  const doubt = doubtOfAll(pair);
  const isNearTrap = doubt ? undefined : trapTest(pair);
  return (old) => doubt ?? (isNearTrap?.(old) ? "closed" : undefined);
}

function trapFamiliesOf(graph: Graph): Set<string> {
  const { coverage } = modelOf(graph);
  const families = new Set<string>();
  for (let node = 0; node < graph.size && coverage.counts.trap; node++)
    if (coverage.cause(node) === "trap" && coverage.hides(node)) families.add(familyOfNode(graph, node));
  return families;
}

/**
 * Where a trap is cut depends on the rest of the site, so a URL may have moved behind the cut. If both crawls cut the
 * same families, that only concerns their URLs, and what those linked to, directly or through other absent URLs.
 */
function trapTest({ earlier, later, after }: CrawlPair): (old: number) => boolean {
  const families = trapFamiliesOf(later);
  if (families.size === 0) return () => false;
  const known = trapFamiliesOf(earlier);
  if ([...families].some((family) => !known.has(family))) return () => true;
  const near = new Set<number>();
  for (let old = 0; old < earlier.size; old++) if (families.has(familyOfNode(earlier, old))) near.add(old);
  for (const old of near) for (const link of earlier.links(old)) if (after(link) < 0) near.add(link);
  return (old) => old < 0 || near.has(old);
}

/** A link can move, as a post does to the next page of an archive, so one unread part casts doubt on all absent URLs. */
function doubtOfAll({ earlier, later, before, after }: CrawlPair): Doubt {
  const { coverage } = modelOf(later);
  if (!later.info.finished || coverage.sitemaps) return "accident";
  if (lacksSitemaps(later) && earlier.inSitemaps().length > 0) return "accident";
  let doubt: Doubt;
  for (let node = 0; node < later.size; node++) {
    if (!coverage.hides(node) || coverage.cause(node) === "trap") continue;
    const old = before(node);
    // The earlier crawl learnt nothing from a URL that it could not read either.
    if (old >= 0 && modelOf(earlier).coverage.hides(old)) continue;
    if (coverage.isAccident(node)) return "accident";
    if (old >= 0 && !doubt && earlier.links(old).some((link) => after(link) < 0)) doubt = "closed";
  }
  return doubt;
}

/** Says whether a node that is no longer a page may only not have been read. What the user excludes is meant to go. */
export function doubtOf(graph: Graph, node: number): Doubt {
  const { coverage, pages } = modelOf(graph);
  const unread = [node, pages.destination(node)].find(
    (at) => at >= 0 && coverage.hides(at) && pages.role(at) !== "page",
  );
  if (unread === undefined || coverage.cause(unread) === "excluded") return undefined;
  return coverage.isAccident(unread) ? "accident" : "closed";
}

/** The same for a document. It has no links and so hides no page, but it may itself be unread. */
export function doubtOfDocument(graph: Graph, node: number): Doubt {
  const { coverage, pages } = modelOf(graph);
  const end = pages.destination(node);
  if (end < 0 || graph.external(end)) return doubtOf(graph, node);
  const { obstacle, document } = graph.facts(end, ["obstacle", "document"]);
  if (isUnreadable(obstacle) && !document) return "accident";
  const hasFailed = graph.state(end) === "broken" || graph.state(end) === "blocked";
  const cause = coverage.cause(end) ?? (hasFailed ? failureOf(graph, end) : undefined);
  if (!cause || cause === "excluded" || !("hides" in CAUSES[cause])) return doubtOf(graph, node);
  return coverage.isAccident(end, cause) ? "accident" : "closed";
}

/**
 * Returns a test of whether a URL that an earlier export had, and that now has no content, is known to be gone. That
 * export may be of another crawl, so a URL that this one lacks is only gone if it read all of the folder around it.
 * If it lacks most of the `exported` URLs there, they are of another site at the same address, as local folders are.
 */
export function goneTest(graph: Graph, exported: readonly string[]): (url: string) => boolean {
  const { coverage, pages } = modelOf(graph);
  const [gone, kept] = [new Set(graph.gone()), new Set(graph.kept().map(({ url }) => url))];
  const hidden: string[] = graph.isPart || !graph.info.finished || coverage.sitemaps ? [""] : [];
  for (let node = 0; node < graph.size && hidden.at(-1) !== ""; node++) {
    const hides = coverage.hides(node);
    if (hides) hidden.push(hides === "any" ? "" : withoutQuery(graph.url(node)));
  }
  const folders = graph.info.starts.flatMap((start) => {
    const end = pages.destination(graph.find(start));
    return /^[^?]*\/(?=(index\.\w+)?$)/.exec(end < 0 ? "" : graph.url(end))?.[0] ?? [];
  });
  const around = [...new Set(exported)].filter((url) => folders.some((folder) => url.startsWith(folder)));
  const isSameSite = 2 * around.filter((url) => graph.find(url) >= 0).length >= around.length;
  return (url) => {
    if (gone.has(url) || kept.has(url)) return gone.has(url);
    const node = graph.find(url);
    if (node >= 0) return isVisited(graph, node) && !graph.external(node) && !doubtOfDocument(graph, node);
    const isBelow = (folder: string): boolean => url.startsWith(folder);
    return isSameSite && folders.some(isBelow) && !hidden.some(isBelow);
  };
}
