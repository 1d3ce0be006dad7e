import { type Graph, isVisited } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";

/** The URL prefix that a site has in the earlier crawl, and the one that it has in the later crawl. */
export type Bases = readonly [before: string, after: string];

/** Pairs the nodes of two crawls that are the same page. A node without a match has -1. */
export interface Matching {
  /** Maps each node of the later crawl to its match in the earlier one. */
  readonly before: Int32Array;
  /** Maps each node of the earlier crawl to its match in the later one. */
  readonly after: Int32Array;
}

/** Maps each origin of the start URLs to the origin where the redirects of its first start URL end. */
function resolvedOrigins(graph: Graph): Map<string, string> {
  const found = new Map<string, string>();
  for (const start of graph.info.starts) {
    if (found.has(originOf(start))) continue;
    const node = graph.find(start);
    found.set(originOf(start), originOf(node < 0 ? start : graph.url(endOfRedirects(graph, node))));
  }
  return found;
}

/** Pairs the corresponding origins, most likely first. It is empty when both crawls start on the same origins. */
export function pairBases(earlier: Graph, later: Graph): Bases[] {
  const [before, after] = [resolvedOrigins(earlier), resolvedOrigins(later)];
  const left = [...before].filter(([origin]) => !after.has(origin));
  const right = [...after].filter(([origin]) => !before.has(origin));
  const paired = left.slice(0, right.length);
  // The resolved origins come first, because a start URL may redirect to https or to its `www` alias.
  const pairs = [1, 0].flatMap((side) => paired.map((one, at): Bases => [one[side], right[at][side]]));
  return [...new Map(pairs.map((pair) => [pair.join(" "), pair])).values()];
}

/** Returns the rest of a URL that begins with `base`, or undefined for any other URL. */
function withoutBase(base: string, url: string): string | undefined {
  return url.startsWith(base) && /^[/?#]?$/.test(url.charAt(base.length)) ? url.slice(base.length) : undefined;
}

export function matchNodes(earlier: Graph, later: Graph, bases: readonly Bases[]): Matching {
  const before = new Int32Array(later.size).fill(-1);
  const after = new Int32Array(earlier.size).fill(-1);
  function pass(rename: (url: string) => string | undefined): void {
    for (let old = 0; old < earlier.size; old++) {
      const url = after[old] < 0 ? rename(earlier.url(old)) : undefined;
      const node = url === undefined ? -1 : later.find(url);
      if (node < 0 || before[node] >= 0) continue;
      // Staging may link to production. Such an external link must not be matched with the page that it points to.
      if ((earlier.external(old) && isVisited(later, node)) || (later.external(node) && isVisited(earlier, old)))
        continue;
      before[node] = old;
      after[old] = node;
    }
  }
  for (const [from, to] of bases) {
    pass((url) => {
      const rest = withoutBase(from, url);
      return rest === undefined ? undefined : to + rest;
    });
  }
  pass((url) => url);
  return { before, after };
}
