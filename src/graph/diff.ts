import { type Graph, isVisited } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { endOfRedirects, redirectChain } from "../core/redirects.js";
import { CHANGE_KINDS, type Change, type ChangeKind, type ChangeSide } from "../model/changes.js";
import { IntList } from "../util/int-list.js";
import { type Linkers, linkersOf } from "./diff-linkers.js";
import { type Bases, type Matching, matchNodes, pairBases } from "./diff-match.js";
import { PageComparer, type PageDifference } from "./diff-pages.js";
import { diffWarnings } from "./diff-warnings.js";
import { shortestPathTree, UNREACHED } from "./path.js";

/** A change whose linking pages are still node numbers, because a million pages may link to one broken URL. */
export interface Difference {
  readonly record: Omit<Change, "linkedFrom">;
  readonly linkers: Int32Array;
}

const NONE = new Int32Array(0);

/** Compares two crawls. It keeps a few numbers for each node, and builds the change records one at a time. */
export class GraphDiff {
  readonly earlier: Graph;
  readonly later: Graph;
  /** Empty unless the crawls are compared by path. */
  readonly bases: readonly Bases[];
  readonly warnings: readonly string[];
  readonly counts: Readonly<Record<ChangeKind, number>>;
  /** The kinds that apply to any URL, even if it is listed under another. */
  readonly kinds = new Set<ChangeKind>();
  readonly #matching: Matching;
  readonly #pages: PageComparer;
  readonly #clicksBefore: (node: number) => number;
  readonly #clicksAfter: (node: number) => number;
  /** The changed nodes of each kind. A node that only the earlier crawl has is stored as `~node`. */
  readonly #found = byKind(() => new IntList());
  #linkers: Linkers | undefined;

  /** `names` are what the warnings call the two crawls. */
  constructor(earlier: Graph, later: Graph, names: readonly string[]) {
    this.earlier = earlier;
    this.later = later;
    this.bases = pairBases(earlier, later);
    this.warnings = diffWarnings(earlier.info, later.info, names);
    this.#matching = matchNodes(earlier, later, this.bases);
    this.#pages = new PageComparer(earlier, later, this.bases);
    this.#clicksBefore = clickDepths(earlier);
    this.#clicksAfter = clickDepths(later);

    const { before, after } = this.#matching;
    const [ignoredBefore, ignoredAfter] = [earlier, later].map(
      (graph) => new Set(this.bases.length > 0 ? seedRedirects(graph) : []),
    );
    for (let node = 0; node < later.size; node++) {
      if (!ignoredAfter.has(node) && !ignoredBefore.has(before[node])) this.#add(before[node], node);
    }
    for (let old = 0; old < earlier.size; old++) {
      if (after[old] < 0 && !ignoredBefore.has(old)) this.#add(old, -1);
    }
    this.counts = byKind((kind) => this.#found[kind].length);
  }

  *differences(change: ChangeKind): Generator<Difference> {
    const { earlier, later } = this;
    const entries = this.#found[change];
    for (let at = 0; at < entries.length; at++) {
      const node = entries.get(at);
      const old = node < 0 ? ~node : this.#matching.before[node];
      const page = this.#pages.compare(old, node);
      const also = page ? this.#kindsOf(old, node, page).slice(1) : [];
      const record = {
        change,
        url: node < 0 ? earlier.url(old) : later.url(node),
        before: old < 0 ? null : { ...sideOf(earlier, old, this.#clicksBefore(old)), ...page?.before },
        after: node < 0 ? null : { ...sideOf(later, node, this.#clicksAfter(node)), ...page?.after },
        ...(page?.cause && { cause: page.cause }),
        ...(page?.changed && { changed: page.changed }),
        ...(also.length > 0 && { also }),
      };
      if (change === "broken") this.#linkers ??= linkersOf(later, entries);
      yield { record, linkers: (change === "broken" && this.#linkers?.(at)) || NONE };
    }
  }

  #add(old: number, node: number): void {
    const kinds = this.#kindsOf(old, node, this.#pages.compare(old, node));
    if (kinds.length > 0) this.#found[kinds[0]].push(node < 0 ? ~old : node);
    for (const kind of kinds) this.kinds.add(kind);
  }

  /** The URL is listed under the first of its kinds. */
  #kindsOf(old: number, node: number, page: PageDifference | undefined): ChangeKind[] {
    const kinds: ChangeKind[] = page?.cause ? ["deindexed"] : [];
    const inGraph = this.#classify(old, node);
    if (inGraph) kinds.push(inGraph);
    if (page?.changed) kinds.push("changed");
    return kinds;
  }

  /** Returns how the state or the depth differs between two matched nodes, if it does. Either node may be -1. */
  #classify(old: number, node: number): ChangeKind | undefined {
    const { earlier, later } = this;
    const was = old < 0 ? undefined : earlier.state(old);
    const now = node < 0 ? undefined : later.state(node);
    if (now === "broken") return was === "broken" ? undefined : "broken";
    // Most broken links are fixed by removing them, but an unfinished crawl may simply not have reached the link.
    if (was === "broken" && now === undefined) return later.info.finished ? "mended" : undefined;
    if (was === "broken" && (now === "skipped" || now === "pending")) return undefined;

    const wasPage = old >= 0 && isVisited(earlier, old);
    const isPage = node >= 0 && isVisited(later, node);
    const endedBroken = old >= 0 && earlier.state(endOfRedirects(earlier, old)) === "broken";
    const end = node < 0 ? -1 : endOfRedirects(later, node);
    const endsBroken = end >= 0 && later.state(end) === "broken";
    // A redirect is reported as broken only if its target was already broken. Otherwise the target is reported.
    if (endsBroken && !endedBroken && this.#wasBroken(end)) return "broken";
    if (wasPage && !isPage) return (tooDeep(later, node) && this.#moved(old, node)) || "removed";
    if (isPage && !wasPage) return (tooDeep(earlier, old) && this.#moved(old, node)) || "added";
    if (old < 0 || node < 0 || was === "skipped" || was === "pending") return undefined;

    if (now === "blocked") return was === "blocked" ? this.#moved(old, node) : "blocked";
    if ((was === "broken" || was === "blocked") && (now === "ok" || now === "redirect") && !endsBroken) return "mended";
    // The redirects of external links are not compared, because they often differ on every request.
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

/** The redirects that lead from a start URL to its resolved origin. They differ between copies of a site. */
function seedRedirects(graph: Graph): number[] {
  return graph.info.starts.flatMap((start) => {
    const chain = graph.find(start) < 0 ? [] : redirectChain(graph, graph.find(start));
    const origins = chain.map((node) => originOf(graph.url(node)));
    return chain.filter((_, at) => origins[at] !== origins.at(-1));
  });
}

/**
 * Gives the fewest clicks to each node. In a depth-first crawl `depth` is not that, but the length of the path that the
 * walk happened to take, which any new link may change.
 */
function clickDepths(graph: Graph): (node: number) => number {
  if (graph.info.order === "bfs") return (node) => graph.depth(node);
  const predecessors = shortestPathTree(graph);
  const clicks = new Int32Array(graph.size).fill(-1);
  for (let first = 0; first < graph.size; first++) {
    const path: number[] = [];
    for (let node = first; node >= 0 && clicks[node] < 0; node = predecessors[node]) path.push(node);
    for (const node of path.reverse()) {
      const from = predecessors[node];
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
