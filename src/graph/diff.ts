import { type Graph, isVisited } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { endOfRedirects, redirectChain } from "../core/redirects.js";
import { type CrawlPair, type Doubt, doubtOfAbsent } from "../model/absence.js";
import { CHANGE_KINDS, type Change, type ChangeKind, type ChangeSide } from "../model/changes.js";
import { NO_PATH } from "../model/clicks.js";
import { modelOf } from "../model/index.js";
import { IntList } from "../util/int-list.js";
import { count } from "../util/text.js";
import { restampedAssets } from "./diff-assets.js";
import { type Linkers, linkersOf } from "./diff-linkers.js";
import { type Bases, type Matching, matchNodes, pairBases } from "./diff-match.js";
import { PageComparer, type PageDifference } from "./diff-pages.js";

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
  readonly pair: CrawlPair;
  readonly #matching: Matching;
  readonly #pages: PageComparer;
  /** A part of the site that the later crawl did not read may link to the URLs that it lacks. */
  readonly #doubtOf: (old: number) => Doubt;
  /** The number of URLs that would count as removed without that doubt. */
  #unreached = 0;
  /** The changed nodes of each kind. A node that only the earlier crawl has is stored as `~node`. */
  readonly #found = byKind(() => new IntList());
  #linkers: Linkers | undefined;

  /** `warnings` are those about how the crawls were made, and `name` is what they call the later one. */
  constructor(earlier: Graph, later: Graph, name: string, warnings: readonly string[]) {
    this.earlier = earlier;
    this.later = later;
    this.bases = pairBases(earlier, later);
    this.#matching = matchNodes(earlier, later, this.bases);
    this.#pages = new PageComparer(earlier, later, this.bases);

    const { before, after } = this.#matching;
    this.pair = { earlier, later, before: (node) => before[node], after: (old) => after[old] };
    this.#doubtOf = doubtOfAbsent(this.pair);
    const [ignoredBefore, ignoredAfter] = [earlier, later].map(
      (graph) => new Set(this.bases.length > 0 ? seedRedirects(graph) : []),
    );
    const [restampedBefore, restampedAfter] = restampedAssets(this.pair, this.bases.length > 0);
    for (let node = 0; node < later.size; node++) {
      if (!restampedAfter.has(node) && !ignoredAfter.has(node) && !ignoredBefore.has(before[node]))
        this.#add(before[node], node);
    }
    for (let old = 0; old < earlier.size; old++) {
      if (after[old] < 0 && !restampedBefore.has(old) && !ignoredBefore.has(old)) this.#add(old, -1);
    }
    this.counts = byKind((kind) => this.#found[kind].length);
    const unread = `${name} did not read a part of the site, so it is not known whether ${count(this.#unreached, "URL was", "URLs were")} removed.`;
    this.warnings = [...warnings, ...(this.#unreached > 0 ? [unread] : [])];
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
        before: old < 0 ? null : { ...sideOf(earlier, old), ...page?.before },
        after: node < 0 ? null : { ...sideOf(later, node), ...page?.after },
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
    // Most broken links are fixed by removing them.
    if (was === "broken" && now === undefined) return this.#doubtOf(old) ? undefined : "mended";
    if (was === "broken" && (now === "skipped" || now === "pending")) return undefined;

    const wasPage = old >= 0 && isVisited(earlier, old);
    const isPage = node >= 0 && isVisited(later, node);
    const endedBroken = old >= 0 && earlier.state(endOfRedirects(earlier, old)) === "broken";
    const end = node < 0 ? -1 : endOfRedirects(later, node);
    const endsBroken = end >= 0 && later.state(end) === "broken";
    // A redirect is reported as broken only if its target was already broken. Otherwise the target is reported.
    if (endsBroken && !endedBroken && this.#wasBroken(end)) return "broken";
    if (wasPage && !isPage) return (tooDeep(later, node) && this.#moved(old, node)) || this.#removed(old, node);
    if (isPage && !wasPage) return (tooDeep(earlier, old) && this.#moved(old, node)) || this.#added(old);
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

  /** An unfinished crawl may only not have got to a URL. */
  #added(old: number): "added" | undefined {
    return this.earlier.info.finished || (old >= 0 && this.earlier.state(old) !== "pending") ? "added" : undefined;
  }

  /** A URL that robots.txt or a filter now leaves out is known to have left the site that the crawl describes. */
  #removed(old: number, node: number): "removed" | undefined {
    const isCut = node >= 0 && /^(unfinished|limit|depth)$/.test(modelOf(this.later).coverage.cause(node) ?? "");
    if (!isCut && !(node < 0 && this.#doubtOf(old))) return "removed";
    this.#unreached++;
    return undefined;
  }

  #wasBroken(node: number): boolean {
    const old = this.#matching.before[node];
    return old >= 0 && this.earlier.state(old) === "broken";
  }

  #moved(old: number, node: number): "moved" | undefined {
    const { earlier, later } = this;
    const isCopy = modelOf(earlier).pages.role(old) === "copy" || modelOf(later).pages.role(node) === "copy";
    if (later.external(node) || isCopy) return undefined;
    const [was, now] = [modelOf(earlier).clicks.depths[old], modelOf(later).clicks.depths[node]];
    // A page that has no path, and that is not known to be an orphan either, may be anywhere.
    if ((was === NO_PATH && !isOrphan(earlier, old)) || (now === NO_PATH && !isOrphan(later, node))) return undefined;
    return was === now ? undefined : "moved";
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

/** The fewest clicks to a node. One that no start URL leads to has its depth below the orphan that does. */
function clicksTo(graph: Graph, node: number): number {
  const clicks = modelOf(graph).clicks.depths[node];
  return clicks === NO_PATH ? graph.depth(node) : clicks;
}

function isOrphan(graph: Graph, node: number): boolean {
  const { clicks, pages } = modelOf(graph);
  return clicks.orphans.has(pages.destination(node));
}

function sideOf(graph: Graph, node: number): ChangeSide {
  const state = graph.state(node);
  const status = graph.status(node);
  const reason = graph.reason(node);
  return {
    state,
    ...(status !== undefined && { status }),
    ...(reason !== undefined && { reason }),
    depth: clicksTo(graph, node),
    ...(isOrphan(graph, node) && { orphan: true }),
    ...(state === "redirect" && { target: graph.url(graph.links(node)[0]) }),
  };
}
