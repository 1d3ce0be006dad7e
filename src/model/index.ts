import { type Graph, hasFacts } from "../core/graph.js";
import { runToEnd } from "../util/collections.js";
import { ClickGraph } from "./clicks.js";
import { Coverage } from "./coverage.js";
import { pageRanks } from "./page-rank.js";
import { PageIndex } from "./pages.js";
import { findTraps, type Trap } from "./traps.js";

/** What a graph says about its site. Each part is computed when it is first asked for, so a plain tree pays for none. */
export class SiteModel {
  readonly graph: Graph;
  #coverage: Coverage | undefined;
  #pages: PageIndex | undefined;
  #clicks: ClickGraph | undefined;
  #ranks: Float64Array | undefined;
  #traps: Map<number, Trap[]> | undefined;

  constructor(graph: Graph) {
    this.graph = graph;
  }

  get coverage(): Coverage {
    this.#coverage ??= new Coverage(this.graph);
    return this.#coverage;
  }

  /** The traps by the first page with a link that was not followed. */
  get traps(): ReadonlyMap<number, readonly Trap[]> {
    if (this.#traps) return this.#traps;
    this.#traps = new Map();
    for (const trap of findTraps(this.graph)) this.#traps.set(trap.page, [...(this.#traps.get(trap.page) ?? []), trap]);
    return this.#traps;
  }

  get pages(): PageIndex {
    this.#pages ??= runToEnd(new PageIndex(this.graph, this.coverage).load());
    return this.#pages;
  }

  get clicks(): ClickGraph {
    return this.#clicks ?? runToEnd(this.load());
  }

  /** The PageRank of each node. It is undefined if the crawl does not know which links can be clicked. */
  get ranks(): Float64Array | undefined {
    if (hasFacts(this.graph.info))
      this.#ranks ??= this.graph.storedRanks?.() ?? pageRanks(this.graph, this.pages, this.clicks);
    return this.#ranks;
  }

  /** Computes the pages and the clicks. It yields regularly, so that the caller can let the event loop run. */
  *load(): Generator<void, ClickGraph> {
    this.#pages ??= yield* new PageIndex(this.graph, this.coverage).load();
    this.#clicks ??= yield* new ClickGraph(this.graph, this.#pages, this.coverage).load();
    return this.#clicks;
  }
}

const models = new WeakMap<Graph, SiteModel>();

/** Returns the one model of a graph, which all of its outputs share. */
export function modelOf(graph: Graph): SiteModel {
  const model = models.get(graph) ?? new SiteModel(graph);
  models.set(graph, model);
  return model;
}
