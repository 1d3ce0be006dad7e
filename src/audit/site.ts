import { outcomeOf } from "../check/describe.js";
import { causeOf } from "../check/messages.js";
import { detailOf, TargetResolver } from "../check/targets.js";
import { ClickGraph } from "../core/clicks.js";
import { alternatesOf, type FactName, type PageFacts } from "../core/facts.js";
import { type Graph, isOwnHtml, mountsOf, type StartSitemaps } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { hostnameOf, originOf, withoutQuery } from "../core/origin.js";
import { isErrorDocument } from "../graph/reader-pages.js";
import { isOutside } from "../model/nodes.js";
import { hashesOf } from "../model/sketch.js";
import { withoutIndex } from "../url/page-urls.js";
import { zeroCounts } from "../util/collections.js";
import { IntList } from "../util/int-list.js";
import { LruCache } from "../util/lru-cache.js";
import { Groups } from "./groups.js";
import { NearCopies } from "./near-copies.js";
import { redirectsAsMissing, softErrorOf } from "./soft-404.js";
import { Template } from "./template.js";

/** What a working URL of the site is to a search engine. A `copy` names another page as its canonical. */
const ROLES = ["other", "indexable", "noindex", "copy", "soft-404", "alias"] as const;
export type Role = (typeof ROLES)[number];

const [IN_SITEMAP, BROKEN, REDIRECTS, INSECURE] = [1, 2, 4, 8];
const CACHED_FAILURES = 1000;
const SAMPLE_PAGES = 1000;
const NODES_PER_STEP = 1000;
const SAMPLED_FACTS: readonly FactName[] = ["contentHash", "sketch"];
const INDEXED_FACTS: readonly FactName[] = [
  ...(["title", "description", "h1", "canonical", "noindex", "forwards"] as const),
  ...(["hreflang", "words", "size", "contentHash", "sketch"] as const),
];

/** What the rules know about a site as a whole. It holds a few numbers for each node, and no text of a page. */
export class SiteIndex {
  readonly graph: Graph;
  readonly targets: TargetResolver;
  readonly titles: Groups;
  readonly descriptions: Groups;
  readonly contents: Groups;
  /** The number of HTML pages with each role. */
  readonly counts = zeroCounts(ROLES);
  ranks: Float64Array = new Float64Array(0);
  clicks: Int32Array = new Int32Array(0);
  /** Whether the crawl was cut short, so that a page which nothing links to may have links beyond the cut. */
  readonly isCut: boolean;
  /** Whether the site has sitemaps, and all of them were read. */
  hasSitemap = false;
  /** The number of URLs that robots.txt left out. */
  disallowed = 0;
  readonly #roles: Uint8Array;
  readonly #flags: Uint8Array;
  readonly #aliases: Groups;
  readonly #failures = new LruCache<string>(CACHED_FAILURES, () => 1);
  readonly #softOrigins = new Set<string>();
  /** The alternates of node `n` are those from `#alternateStarts[n]` up to `#alternateStarts[n + 1]`. */
  readonly #alternateStarts: Int32Array;
  readonly #alternates = new IntList();

  constructor(graph: Graph, isCut: boolean) {
    this.graph = graph;
    this.isCut = isCut;
    this.targets = new TargetResolver(graph);
    this.titles = new Groups(graph.size);
    this.descriptions = new Groups(graph.size);
    this.contents = new Groups(graph.size);
    this.#aliases = new Groups(graph.size);
    this.#roles = new Uint8Array(graph.size);
    this.#flags = new Uint8Array(graph.size);
    this.#alternateStarts = new Int32Array(graph.size + 1);
  }

  /** Reads the facts of every page. It yields regularly, so that the caller can let the event loop run. */
  *load(): Generator<void> {
    const { graph } = this;
    const clicks = new ClickGraph(graph);
    yield* clicks.load();
    this.ranks = clicks.ranks();
    this.clicks = clicks.depths();

    const nearCopies = new NearCopies(graph.size, new Template(this.#sample()));
    const compared: { nodes: IntList; languages: Map<number, string> } = { nodes: new IntList(), languages: new Map() };
    for (let node = 0; node < graph.size; node++) {
      if (node % NODES_PER_STEP === 0) yield;
      const facts = graph.state(node) === "ok" && !graph.external(node) ? graph.facts(node, INDEXED_FACTS) : undefined;
      const role = facts ? this.#roleOf(node, facts) : "other";
      this.#roles[node] = ROLES.indexOf(role);
      if (role === "alias") this.ranks[this.#unaliased(node)] += this.ranks[node];
      if (facts && isHtml(graph.type(node))) this.counts[role]++;
      this.#flags[node] = this.#flagsOf(node);
      if (graph.reason(node) === "robots") this.disallowed++;
      if (role === "soft-404" || redirectsAsMissing(graph, node)) this.#softOrigins.add(originOf(graph.url(node)));
      const language = facts && this.#addAlternates(node, facts);
      this.#alternateStarts[node + 1] = this.#alternates.length;
      if (!facts || role !== "indexable") continue;
      // The versions of a page for several countries may well share their words, so each language is compared apart.
      if (facts.title) this.titles.add(node, `${language} ${facts.title}`);
      if (facts.description) this.descriptions.add(node, `${language} ${facts.description}`);
      if (!facts.words || this.contents.add(node, `${language} ${facts.contentHash}`)) continue;
      compared.nodes.set(nearCopies.add(hashesOf(facts.sketch)), node);
      if (language) compared.languages.set(node, language);
    }
    for (const pair of nearCopies.pairs()) {
      const [one, other] = pair.map((page) => compared.nodes.get(page));
      if (compared.languages.get(one) === compared.languages.get(other)) this.contents.join(one, other);
    }
    for (const node of graph.inSitemaps()) {
      this.hasSitemap = (graph.info.options.startSitemaps as StartSitemaps | undefined)?.firstUnread === undefined;
      this.#flags[this.#unaliased(node)] |= IN_SITEMAP;
    }
  }

  role(node: number): Role {
    return ROLES[this.#roles[node]];
  }

  inSitemap(node: number): boolean {
    return (this.#flags[node] & IN_SITEMAP) !== 0;
  }

  /** Whether a link to the node ends in an error. */
  isBroken(node: number): boolean {
    return (this.#flags[node] & BROKEN) !== 0;
  }

  /** Says why a link to the node is broken, in the words of a link check. */
  failureOf(target: number): string | undefined {
    if (!this.isBroken(target)) return undefined;
    const { graph } = this;
    const end = this.targets.end(target);
    const known = this.#failures.get(`${target}`);
    if (known !== undefined) return known;
    const redirect = end === target || end < 0 ? undefined : graph.url(end);
    const note = end < 0 ? undefined : detailOf(graph, end).note;
    const failure = causeOf({
      problem: "broken",
      ...outcomeOf(graph, { problem: "broken", target, end }),
      redirect,
      note,
    });
    this.#failures.set(`${target}`, failure);
    return failure;
  }

  /** Whether the node is a redirect of the site that does not end in an error. */
  redirects(node: number): boolean {
    return (this.#flags[node] & REDIRECTS) !== 0;
  }

  isInsecure(node: number): boolean {
    return (this.#flags[node] & INSECURE) !== 0;
  }

  hasSoftErrors(origin: string): boolean {
    return this.#softOrigins.has(origin);
  }

  /** The page at which a link arrives, under the first of its URLs. It is negative if the redirects never end. */
  pageAt(node: number): number {
    const end = this.targets.end(node);
    return end < 0 ? end : this.#unaliased(end);
  }

  /** Whether `page` names `other` as one of its alternates. */
  namesAlternate(page: number, other: number): boolean {
    for (let at = this.#alternateStarts[page]; at < this.#alternateStarts[page + 1]; at++) {
      if (this.pageAt(this.#alternates.get(at)) === other) return true;
    }
    return false;
  }

  #flagsOf(node: number): number {
    const { graph, targets } = this;
    const scheme = graph.url(node).startsWith("http:") ? INSECURE : 0;
    if (targets.problemAt(targets.end(node)) === "broken") return scheme | BROKEN;
    return graph.state(node) === "redirect" && !graph.external(node) ? scheme | REDIRECTS : scheme;
  }

  #unaliased(node: number): number {
    return this.#aliases.of(node)?.first ?? node;
  }

  /** Returns the language under which the page names itself, or "". */
  #addAlternates(node: number, facts: PageFacts): string {
    let own = "";
    for (const { lang, url } of alternatesOf(facts)) {
      const alternate = this.graph.find(url);
      if (alternate >= 0) this.#alternates.push(alternate);
      if (alternate === node && lang !== "x-default") own ||= lang.toLowerCase();
    }
    return own;
  }

  #roleOf(node: number, facts: PageFacts): Role {
    const { graph } = this;
    if (!isHtml(graph.type(node))) return facts.noindex ? "noindex" : "other";
    // A page that `noDescend` left unread has no facts to judge.
    if (facts.words === undefined) return "other";
    const url = graph.url(node);
    if (this.#aliases.add(node, `${this.#fileOf(url)} ${facts.size} ${facts.contentHash}`)) return "alias";
    if (facts.noindex) return "noindex";
    if (facts.forwards || isErrorDocument(graph, node)) return "other";
    if (facts.canonical !== undefined && this.#namesOriginal(url, facts.canonical)) return "copy";
    return softErrorOf(graph, node, facts) ? "soft-404" : "indexable";
  }

  /** `/docs/` and `/docs/index.html` are one file. A folder also ignores the query and the extension. */
  #fileOf(url: string): string {
    if (mountsOf(this.graph.info).length === 0) return withoutIndex(url);
    return withoutIndex(withoutQuery(url)).replace(/\.html$/, "");
  }

  #namesOriginal(url: string, canonical: string): boolean {
    // Search engines ignore a canonical that is not a web address.
    if (hostnameOf(canonical) === "" || this.#fileOf(canonical) === this.#fileOf(url)) return false;
    // On a preview or in a folder, each page names its own address in production, which may have a prefix.
    const node = this.graph.find(canonical);
    const isElsewhere = node < 0 ? originOf(canonical) !== originOf(url) : isOutside(this.graph, node);
    if (!isElsewhere) return node < 0 || this.targets.end(node) !== this.graph.find(url);
    return !this.#fileOf(canonical).endsWith(this.#fileOf(url).slice(originOf(url).length));
  }

  /** The sketches of pages from all over the site. Exact copies count once, or their text would pass for a template. */
  #sample(): Uint32Array[] {
    const { graph } = this;
    const pages = new IntList();
    for (let node = 0; node < graph.size; node++) {
      if (isOwnHtml(graph, node)) pages.push(node);
    }
    const sketches = new Map<string | undefined, Uint32Array>();
    for (let at = 0; at < pages.length; at += Math.max(1, pages.length / SAMPLE_PAGES)) {
      const { contentHash, sketch } = graph.facts(pages.get(Math.floor(at)), SAMPLED_FACTS);
      if (sketch?.length) sketches.set(contentHash, hashesOf(sketch));
    }
    return [...sketches.values()];
  }
}
