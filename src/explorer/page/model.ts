import { readable, type SiteData } from "./site.js";

/** A set of nodes that the summary picks, such as the dead ends. */
export interface Facet {
  label: string;
  test(node: number): boolean;
}

/** `show` carries the id of a panel. `select` carries the id of the panel that chose the node, if one did. */
type Topic = "filter" | "select" | "show";

/** The user's search, filters and selection. Panels change it and listen to it, and do not know each other. */
export class Model {
  readonly site: SiteData;
  query = "";
  /** Indexes into `STATES`. An empty set matches every state. */
  readonly states = new Set<number>();
  facet: Facet | undefined;
  /** The nodes that pass the search, the states and the facet, in order. */
  matches: Int32Array;
  selected = -1;
  #searchTexts: string[] | undefined;
  readonly #listeners: Record<Topic, ((panel: string) => void)[]> = { filter: [], select: [], show: [] };

  constructor(site: SiteData) {
    this.site = site;
    this.matches = this.#match();
  }

  get filtered(): boolean {
    return this.query !== "" || this.states.size > 0 || this.facet !== undefined;
  }

  on(topic: Topic, listener: (panel: string) => void): void {
    this.#listeners[topic].push(listener);
  }

  search(query: string): void {
    this.query = query.trim();
    this.#refilter();
  }

  toggleState(state: number): void {
    if (!this.states.delete(state)) this.states.add(state);
    this.#refilter();
  }

  setFacet(facet: Facet | undefined): void {
    this.facet = facet;
    this.#refilter();
  }

  /** Drops the search and the states, and keeps only this facet, if one is given. */
  reset(facet?: Facet): void {
    this.query = "";
    this.states.clear();
    this.setFacet(facet);
  }

  select(node: number, from = ""): void {
    this.selected = node;
    this.#emit("select", from);
  }

  show(panel: string): void {
    this.#emit("show", panel);
  }

  #emit(topic: Topic, panel = ""): void {
    for (const listener of this.#listeners[topic]) listener(panel);
  }

  #refilter(): void {
    this.matches = this.#match();
    this.#emit("filter");
  }

  #match(): Int32Array {
    const { site, states, facet } = this;
    const words = this.query.toLowerCase().split(/\s+/).filter(Boolean);
    const texts = words.length > 0 ? this.#texts() : [];
    const matches = new Int32Array(site.size);
    let size = 0;
    for (let node = 0; node < site.size; node++) {
      if (states.size > 0 && !states.has(site.state[node])) continue;
      if (facet && !facet.test(node)) continue;
      if (words.every((word) => texts[node].includes(word))) matches[size++] = node;
    }
    return matches.subarray(0, size);
  }

  #texts(): string[] {
    this.#searchTexts ??= this.site.urls.map((url, node) => {
      const decoded = readable(url);
      return `${url} ${decoded === url ? "" : decoded} ${this.site.titles[node]}`.toLowerCase();
    });
    return this.#searchTexts;
  }
}

/** One tab of the page. */
export interface Panel {
  id: string;
  name: string;
  element: HTMLElement;
}
