// Many servers answer every path for which they have no file with the home page, as a single-page app needs them to.

import type { FactName, PageFacts } from "../core/facts.js";
import { REPEATS } from "../core/families.js";
import { type Graph, isOwnHtml } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { originOf } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";
import { stemOf } from "../url/page-urls.js";
import { typeByName } from "./nodes.js";

const FACTS: readonly FactName[] = ["etag", "title", "digest", "fingerprint"];
/** One file that equals the home page may be a copy that someone made of it. */
const MIN_PAGES = 2;

/** Finds the URLs of missing files for which the server sent the start page, with its `ETag`. */
export class FallbackFinder {
  readonly #graph: Graph;
  readonly #homeUrl: string = "";
  readonly #home: PageFacts = {};
  /** The URLs that can be no page, and those that end in `.html`. */
  readonly #certain: number[] = [];
  readonly #pages: number[] = [];
  #tagsDiffer = false;

  constructor(graph: Graph) {
    this.#graph = graph;
    const home = graph.size > 0 ? endOfRedirects(graph, 0) : -1;
    if (home < 0 || graph.info.options.render || graph.info.options.source || !isOwnHtml(graph, home)) return;
    this.#homeUrl = graph.url(home);
    this.#home = graph.facts(home, FACTS);
  }

  /** A path without a file's ending may be a route of the app, so it only counts if the page's own links made it up. */
  add(node: number, { etag, title, digest }: PageFacts): void {
    const [graph, home] = [this.#graph, this.#home];
    if (etag === undefined || home.etag === undefined || !isOwnHtml(graph, node)) return;
    this.#tagsDiffer ||= etag !== home.etag;
    if (etag !== home.etag || title !== home.title || digest !== home.digest) return;
    const url = graph.url(node);
    if (stemOf(url) === stemOf(this.#homeUrl) || originOf(url) !== originOf(this.#homeUrl)) return;
    const type = typeByName(url);
    if ((type !== undefined && !isHtml(type)) || (graph.facts(node, FACTS).fingerprint ?? 0) & REPEATS)
      this.#certain.push(node);
    else if (type !== undefined) this.#pages.push(node);
  }

  get found(): ReadonlySet<number> {
    // Some servers give all pages one ETag, which then says nothing about their bodies.
    const areSame = this.#tagsDiffer || this.#home.digest !== undefined;
    const isFallback = this.#certain.length > 0 || this.#pages.length >= MIN_PAGES;
    return new Set(areSame && isFallback ? this.#certain.concat(this.#pages) : this.#certain);
  }
}
