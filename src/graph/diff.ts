import { CHANGE_KINDS, type Change, type ChangeKind, type ChangeSide } from "../core/changes.js";
import { type Graph, isVisited } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { endOfRedirects, redirectChain } from "../core/redirects.js";
import { IntList } from "../util/packed-arrays.js";
import { type Linkers, linkersOf } from "./diff-linkers.js";
import { type Bases, type Matching, matchNodes, pairBases } from "./diff-match.js";
import { diffWarnings } from "./diff-warnings.js";
import { shortestWays, UNREACHED } from "./path.js";

/** A change, whose links are named on demand: one broken URL may be linked from a million pages. */
export interface Difference {
  readonly record: Omit<Change, "linkedFrom">;
  readonly linkers: Int32Array;
}

const NONE = new Int32Array(0);

/** What differs between two crawls. It holds a few numbers for each node, and makes the records one at a time. */
export class GraphDiff {
  readonly earlier: Graph;
  readonly later: Graph;
  /** Empty unless the crawls are compared by path. */
  readonly bases: readonly Bases[];
  readonly warnings: readonly string[];
  readonly counts: Readonly<Record<ChangeKind, number>>;
  readonly #matching: Matching;
  readonly #clicksBefore: (node: number) => number;
  readonly #clicksAfter: (node: number) => number;
  /** Nodes of the later crawl, and as `~node` those that only the earlier has. */
  readonly #found = byKind(() => new IntList());
  #linkers: Linkers | undefined;

  /** `names` are what the warnings call the two crawls. */
  constructor(earlier: Graph, later: Graph, names: readonly string[]) {
    this.earlier = earlier;
    this.later = later;
    this.bases = pairBases(earlier, later);
    this.warnings = diffWarnings(earlier.info, later.info, names);
    this.#matching = matchNodes(earlier, later, this.bases);
    this.#clicksBefore = clicksIn(earlier);
    this.#clicksAfter = clicksIn(later);

    const { before, after } = this.#matching;
    const [leftOut, rightOut] = [earlier, later].map((graph) => new Set(this.bases.length > 0 ? doorways(graph) : []));
    for (let node = 0; node < later.size; node++) {
      const kind = rightOut.has(node) || leftOut.has(before[node]) ? undefined : this.#judge(before[node], node);
      if (kind) this.#found[kind].push(node);
    }
    for (let old = 0; old < earlier.size; old++) {
      const kind = after[old] >= 0 || leftOut.has(old) ? undefined : this.#judge(old, -1);
      if (kind) this.#found[kind].push(~old);
    }
    this.counts = byKind((kind) => this.#found[kind].length);
  }

  *differences(change: ChangeKind): Generator<Difference> {
    const { earlier, later } = this;
    const entries = this.#found[change];
    for (let at = 0; at < entries.length; at++) {
      const node = entries.get(at);
      const old = node < 0 ? ~node : this.#matching.before[node];
      const record = {
        change,
        url: node < 0 ? earlier.url(old) : later.url(node),
        before: old < 0 ? null : sideOf(earlier, old, this.#clicksBefore(old)),
        after: node < 0 ? null : sideOf(later, node, this.#clicksAfter(node)),
      };
      if (change === "broken") this.#linkers ??= linkersOf(later, entries);
      yield { record, linkers: (change === "broken" && this.#linkers?.(at)) || NONE };
    }
  }

  /** Either node may be -1. */
  #judge(old: number, node: number): ChangeKind | undefined {
    const { earlier, later } = this;
    const was = old < 0 ? undefined : earlier.state(old);
    const now = node < 0 ? undefined : later.state(node);
    if (now === "broken") return was === "broken" ? undefined : "broken";
    // Most dead links are mended by taking them out, but an unfinished crawl may yet come upon the link.
    if (was === "broken" && now === undefined) return later.info.finished ? "mended" : undefined;
    if (was === "broken" && (now === "skipped" || now === "pending")) return undefined;

    const wasPage = old >= 0 && isVisited(earlier, old);
    const isPage = node >= 0 && isVisited(later, node);
    const endedBroken = old >= 0 && earlier.state(endOfRedirects(earlier, old)) === "broken";
    const end = node < 0 ? -1 : endOfRedirects(later, node);
    const endsBroken = end >= 0 && later.state(end) === "broken";
    // A redirect is the news only when the broken URL at its end is not.
    if (endsBroken && !endedBroken && this.#wasBroken(end)) return "broken";
    if (wasPage && !isPage) return (tooDeep(later, node) && this.#moved(old, node)) || "removed";
    if (isPage && !wasPage) return (tooDeep(earlier, old) && this.#moved(old, node)) || "added";
    if (old < 0 || node < 0 || was === "skipped" || was === "pending") return undefined;

    if (now === "blocked") return was === "blocked" ? this.#moved(old, node) : "blocked";
    if ((was === "broken" || was === "blocked") && (now === "ok" || now === "redirect") && !endsBroken) return "mended";
    // How another site redirects is its own affair, and often differs with each visit.
    if (!isPage) return undefined;
    if (was !== now) return "redirected";
    if (now === "redirect" && this.#matching.before[later.links(node)[0]] !== earlier.links(old)[0])
      return "redirected";
    return this.#moved(old, node);
  }

  #wasBroken(node: number): boolean {
    const old = this.#matching.before[node];
    return old >= 0 && this.earlier.state(old) === "broken";
  }

  #moved(old: number, node: number): "moved" | undefined {
    const { earlier, later } = this;
    if (later.external(node)) return undefined;
    const same = this.#clicksBefore(old) === this.#clicksAfter(node) && earlier.orphan(old) === later.orphan(node);
    return same ? undefined : "moved";
  }
}

function byKind<Value>(make: (kind: ChangeKind) => Value): Record<ChangeKind, Value> {
  return Object.fromEntries(CHANGE_KINDS.map((kind) => [kind, make(kind)])) as Record<ChangeKind, Value>;
}

const tooDeep = (graph: Graph, node: number): boolean => node >= 0 && graph.reason(node) === "depth";

/** The redirects from a start to the origin where it lands. A copy of the site on another host has other ones. */
function doorways(graph: Graph): number[] {
  return graph.info.starts.flatMap((start) => {
    const chain = graph.find(start) < 0 ? [] : redirectChain(graph, graph.find(start));
    const origins = chain.map((node) => originOf(graph.url(node)));
    return chain.filter((_, at) => origins[at] !== origins.at(-1));
  });
}

/** Depth-first, `depth` is the length of the way that the walk happened to take, which any new link may change. */
function clicksIn(graph: Graph): (node: number) => number {
  if (graph.info.order === "bfs") return (node) => graph.depth(node);
  const ways = shortestWays(graph);
  const clicks = new Int32Array(graph.size).fill(-1);
  for (let first = 0; first < graph.size; first++) {
    const way: number[] = [];
    for (let node = first; node >= 0 && clicks[node] < 0; node = ways[node]) way.push(node);
    for (const node of way.reverse()) {
      const from = ways[node];
      if (from >= 0) clicks[node] = clicks[from] + (graph.state(from) === "redirect" ? 0 : 1);
      else clicks[node] = from === UNREACHED ? graph.depth(node) : 0;
    }
  }
  return (node) => clicks[node];
}

function sideOf(graph: Graph, node: number, depth: number): ChangeSide {
  const state = graph.state(node);
  const status = graph.status(node);
  const reason = graph.reason(node);
  return {
    state,
    ...(status !== undefined && { status }),
    ...(reason !== undefined && { reason }),
    depth,
    ...(graph.orphan(node) && { orphan: true }),
    ...(state === "redirect" && { target: graph.url(graph.links(node)[0]) }),
  };
}
