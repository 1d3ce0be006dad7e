import { anyFamilyOf, nameOf, parametersOf } from "../core/families.js";
import { isResource } from "../core/media-types.js";
import { originOf, withoutOrigin } from "../core/origin.js";
import type { SiteModel } from "../model/index.js";
import { familyOfNode } from "../model/traps.js";
import { parseRobots } from "../url/robots-txt.js";

const MAX_PATTERNS = 5;
/** A pattern is only worth naming if it covers this share of the skipped URLs. */
const MIN_SHARE = 0.1;
/** Each candidate is matched against the whole site, so only those that cover the most skipped URLs are tried. */
const MAX_CANDIDATES = 40;

/** Marks what search engines need: the pages that they may index, the way to each, and the files that those use. */
function neededNodes({ graph, pages }: SiteModel): Uint8Array {
  const needed = new Uint8Array(graph.size);
  for (let node = 0; node < graph.size; node++) {
    if (!pages.isIndexable(node)) continue;
    for (let at = node; at >= 0 && !needed[at]; at = graph.parent(at)) needed[at] = 1;
    for (const link of graph.links(node)) if (isResource(graph.type(link))) needed[link] = 1;
  }
  return needed;
}

/** The patterns of robots.txt that match a URL: its family, and each parameter without and with its value. */
function patternsOf(url: string): string[] {
  const family = withoutOrigin(anyFamilyOf(url));
  const parts = parametersOf(url).flatMap((pair) => (nameOf(pair) ? [nameOf(pair), pair] : []));
  return [...new Set(["", ...parts])].map((part) => family + part);
}

function matcherOf(pattern: string): (url: string) => boolean {
  const { rules } = parseRobots(`User-agent: *\nDisallow: ${pattern}`, "Googlebot");
  return (url) => rules.disallowingPattern(withoutOrigin(url)) !== undefined;
}

/**
 * Returns patterns that keep search engines out of the traps on the start page's origin. Each matches a URL that was
 * read and that they do not need, and none that they need.
 */
export function patternsToDisallow(model: SiteModel, home: number): string[] {
  const { graph, coverage } = model;
  const isNeeded = neededNodes(model);
  const origin = originOf(graph.url(home));
  const [needed, useless]: string[][] = [[], []];
  const counts = new Map<string, number>();
  let skipped: string[] = [];
  for (let node = 0; node < graph.size; node++) {
    const url = graph.url(node);
    if (isNeeded[node]) needed.push(url);
    else if (graph.state(node) === "ok") useless.push(url);
    if (coverage.cause(node) !== "trap" || originOf(url) !== origin || familyOfNode(graph, node).endsWith("/**"))
      continue;
    skipped.push(url);
    for (const pattern of patternsOf(url)) counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
  }
  const patterns: string[] = [];
  const least = MIN_SHARE * skipped.length;
  for (const [pattern] of [...counts].sort((a, b) => b[1] - a[1]).slice(0, MAX_CANDIDATES)) {
    const matches = matcherOf(pattern);
    if (skipped.filter(matches).length < least || needed.some(matches) || !useless.some(matches)) continue;
    skipped = skipped.filter((url) => !matches(url));
    if (patterns.push(pattern) === MAX_PATTERNS) break;
  }
  return patterns;
}
