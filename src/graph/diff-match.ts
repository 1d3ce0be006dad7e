import { type Graph, isVisited } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";

/** The beginnings that two URLs of one page have, in the earlier crawl and in the later. */
export type Bases = readonly [before: string, after: string];

/** Which nodes of two crawls are the same page. -1 stands for none. */
export interface Matching {
  /** For each node of the later crawl. */
  readonly before: Int32Array;
  /** For each node of the earlier crawl. */
  readonly after: Int32Array;
}

/** Each distinct origin of the starts, with the one where its first start lands. */
function landings(graph: Graph): Map<string, string> {
  const found = new Map<string, string>();
  for (const start of graph.info.starts) {
    if (found.has(originOf(start))) continue;
    const node = graph.find(start);
    found.set(originOf(start), originOf(node < 0 ? start : graph.url(endOfRedirects(graph, node))));
  }
  return found;
}

/** The origins that stand for each other, the likeliest first. None when both crawls start on the same ones. */
export function pairBases(earlier: Graph, later: Graph): Bases[] {
  const [before, after] = [landings(earlier), landings(later)];
  const left = [...before].filter(([origin]) => !after.has(origin));
  const right = [...after].filter(([origin]) => !before.has(origin));
  const paired = left.slice(0, right.length);
  // A site's pages are where its start lands: on https, or on the twin with www.
  const pairs = [1, 0].flatMap((side) => paired.map((one, at): Bases => [one[side], right[at][side]]));
  return [...new Map(pairs.map((pair) => [pair.join(" "), pair])).values()];
}

/** The rest of a URL that begins with `base`. */
export function under(base: string, url: string): string | undefined {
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
      // Staging may link to production. Such an outside link is not the page that it leads to.
      if ((earlier.external(old) && isVisited(later, node)) || (later.external(node) && isVisited(earlier, old)))
        continue;
      before[node] = old;
      after[old] = node;
    }
  }
  for (const [from, to] of bases) {
    pass((url) => {
      const rest = under(from, url);
      return rest === undefined ? undefined : to + rest;
    });
  }
  pass((url) => url);
  return { before, after };
}
