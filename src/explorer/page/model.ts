import { STATES } from "../../core/records.js";
import { relativeTo } from "../../url/address.js";
import { type Facet, facetOf } from "./facets.js";
import type { Findings } from "./findings/findings.js";
import { NodeSearch } from "./search.js";
import type { SiteData } from "./site.js";
import { listOf, TOPICS, type Topic, VIEW_KEYS, type View } from "./view.js";

/** `from` names the part of the page that made the change, if it matters. */
type Listener = (from: string, changed: ReadonlySet<Topic>) => void;

/** The user's tab, search, filters and selection. Panels change it and listen to it, and do not know each other. */
export class Model {
  readonly site: SiteData;
  readonly findings: Findings | undefined;
  view = Object.fromEntries(VIEW_KEYS.map((key) => [key, ""])) as Readonly<View>;
  facet: Facet | undefined;
  selected = -1;
  /** Indexes into `STATES`. An empty list allows every state. */
  #states: number[] = [];
  #search: NodeSearch | undefined;
  #found: Int32Array | undefined;
  #matches: Int32Array | undefined;
  readonly #listeners: Listener[] = [];

  constructor(site: SiteData, findings: Findings | undefined) {
    this.site = site;
    this.findings = findings;
  }

  /** The nodes that pass the search and the facet, best first. */
  get found(): Int32Array {
    if (this.#found) return this.#found;
    if (this.view.q) this.#search ??= new NodeSearch(this.site);
    const nodes = Int32Array.from((this.view.q && this.#search?.find(this.view.q)) || this.site.urls.keys());
    this.#found = this.facet ? nodes.filter(this.facet.test) : nodes;
    return this.#found;
  }

  /** Those of `found` that have one of the chosen states. */
  get matches(): Int32Array {
    this.#matches ??= this.found.filter((node) => this.allowsState(this.site.state[node]));
    return this.#matches;
  }

  allowsState(state: number): boolean {
    return this.#states.length === 0 || this.#states.includes(state);
  }

  /** Listeners are called in the order in which they were added, and once for each update. */
  on(topics: readonly Topic[], listener: (from: string) => void): void {
    this.#listeners.push((from, changed) => topics.some((topic) => changed.has(topic)) && listener(from));
  }

  /** Like `on`, but the call waits until the panel is in sight. It is also made when the panel is first shown. */
  whenShown(panel: string, topics: readonly Topic[], listener: () => void): void {
    let isStale = true;
    this.#listeners.push((_, changed) => {
      isStale ||= topics.some((topic) => changed.has(topic));
      if (!isStale || this.view.tab !== panel) return;
      isStale = false;
      listener();
    });
  }

  select(node: number, from = "", finding = ""): void {
    this.update({ url: node < 0 ? "" : relativeTo(this.site.origin, this.site.urls[node]), finding }, from);
  }

  update(changes: Partial<View>, from = ""): void {
    const { site } = this;
    const view = { ...this.view, ...changes };
    const changed = new Set(VIEW_KEYS.filter((key) => view[key] !== this.view[key]).map((key) => TOPICS[key]));
    this.view = view;
    if (changed.has("filter")) {
      this.facet = facetOf(site, view.show);
      this.#states = STATES.flatMap((state, index) => (listOf(view.state).includes(state) ? [index] : []));
      this.#found = this.#matches = undefined;
    }
    if (changed.has("select")) {
      this.selected = Math.max(site.urls.indexOf(view.url), view.url ? site.urls.indexOf(site.origin + view.url) : -1);
    }
    for (const listener of this.#listeners) listener(from, changed);
  }
}

/** One tab of the page. */
export interface Panel {
  id: string;
  name: string;
  element: HTMLElement;
  /** Takes the focus from the search box to the results. With `open`, it may also select the first. */
  enter?(open: boolean): void;
}
