import { LinkChecker } from "../check/links.js";
import { alternatesOf, type FactName, type PageFacts } from "../core/facts.js";
import { type ListedAlternate, mountsOf } from "../core/graph.js";
import { originOf } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";
import type { WordingReader } from "../findings/wording.js";
import type { SiteModel } from "../model/index.js";
import { type NodeRecord, NodeTable } from "../model/records.js";
import { blockedTest } from "../model/robots.js";
import { hashesOf } from "../model/sketch.js";
import { redirectsAsMissing, softErrorOf } from "../model/soft-404.js";
import { relativeTo } from "../url/address.js";
import { displayUrl } from "../url/display.js";
import { mountOf } from "../url/mounts.js";
import { IntList } from "../util/int-list.js";
import { Delivery } from "./delivery.js";
import { Groups } from "./duplicates.js";
import { findMisnaming } from "./misnaming.js";
import { NearCopies } from "./near-copies.js";
import { Template } from "./template.js";

const [IN_SITEMAP, SOFT_ERROR, REDIRECTS, INSECURE, LISTED, BLOCKED, ARCHIVE, OWN_CANONICAL] = [
  1, 2, 4, 8, 16, 32, 64, 128,
];
const SAMPLE_PAGES = 1000;
const NODES_PER_STEP = 1000;
const SAMPLED_FACTS: readonly FactName[] = ["contentHash", "sketch"];
const INDEXED_FACTS: readonly FactName[] = [
  "title",
  "canonical",
  "description",
  "h1",
  "hreflang",
  "words",
  "contentHash",
  "sketch",
];

/** What an audit's rules know beyond the model and its links. It holds a few numbers for each node, and no text of a page. */
export class SiteIndex extends LinkChecker {
  readonly titles = new Groups(this.graph.size);
  readonly descriptions = new Groups(this.graph.size);
  readonly contents = new Groups(this.graph.size);
  readonly delivery = new Delivery(this.graph);
  /** The page that gets the findings about the site as a whole. */
  readonly home = endOfRedirects(this.graph, 0);
  /** For each page that is one of several different ones with the same canonical, their number. */
  misnaming = new Map<number, number>();
  /** The number of archives that may be indexed. */
  archives = 0;
  /** For the first page of each group in `contents`, the page that the others most likely copy. */
  readonly #sources = new Map<number, number>();
  readonly #listedAlternates = this.graph.listedAlternates?.();
  /** Whether the site has sitemaps, and all of them were read. */
  hasSitemap = false;
  readonly #flags = new Uint8Array(this.graph.size);
  #table: NodeTable | undefined;
  #record: [number, NodeRecord] | undefined;
  readonly #softOrigins = new Set<string>();
  /** The alternates of node `n` are those from `#alternateStarts[n]` up to `#alternateStarts[n + 1]`. */
  readonly #alternateStarts = new Int32Array(this.graph.size + 1);
  readonly #alternates = new IntList();

  constructor(model: SiteModel, wording: WordingReader) {
    // An audit has its own rules for redirects.
    super(model, wording, false);
  }

  /** Reads the facts of every page. It yields regularly, so that the caller can let the event loop run. */
  *load(): Generator<void, this> {
    const { graph, targets } = this;
    const { pages, coverage } = this.model;
    const template = new Template(this.#sample());
    const nearCopies = new NearCopies(graph.size, template);
    const isBlocked = blockedTest(this.model);
    const compared: { nodes: IntList; languages: Map<number, string> } = { nodes: new IntList(), languages: new Map() };
    for (let node = 0; node < graph.size; node++) {
      if (node % NODES_PER_STEP === 0) yield;
      const url = graph.url(node);
      const facts = pages.originals[node] < 0 ? undefined : graph.facts(node, INDEXED_FACTS);
      if (url.startsWith("http:")) this.#flags[node] |= INSECURE;
      if (isBlocked(node)) this.#flags[node] |= BLOCKED;
      if (graph.state(node) === "ok" && !graph.external(node)) this.delivery.add(node, pages.role(node) === "page");
      if (pages.role(node) === "redirect" && targets.problemOf(node) !== "broken") this.#flags[node] |= REDIRECTS;
      const mayBeSoft = facts && !pages.isNoindex(node) && !pages.namesOtherPage(node);
      if (mayBeSoft && softErrorOf(graph, node, facts)) this.#flags[node] |= SOFT_ERROR;
      if (this.isSoftError(node) || redirectsAsMissing(graph, node)) this.#softOrigins.add(originOf(url));
      const language = facts && this.#addAlternates(node, facts);
      this.#alternateStarts[node + 1] = this.#alternates.length;
      if (!facts || !this.isJudged(node)) continue;
      if (facts.canonical !== undefined) this.#flags[node] |= OWN_CANONICAL;
      if (pages.isArchive(node)) {
        this.#flags[node] |= ARCHIVE;
        this.archives++;
        continue;
      }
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
      this.hasSitemap = coverage.sitemaps === undefined;
      this.#flags[pages.file(this.mayBeServed(node) ? pages.destination(node) : node)] |= IN_SITEMAP;
      this.#flags[node] |= LISTED;
    }
    for (let node = 0; node < graph.size; node++) {
      const first = this.contents.of(node)?.first;
      if (first !== undefined && this.#claimOf(node) > this.#claimOf(this.sourceOf(first)))
        this.#sources.set(first, node);
    }
    this.misnaming = yield* findMisnaming(this.model, template);
    return this;
  }

  /** Whether the node is a page that a search engine may index, and that is no soft 404. */
  isJudged(node: number): boolean {
    return this.model.pages.isIndexable(node) && !this.isSoftError(node);
  }

  isSoftError(node: number): boolean {
    return (this.#flags[node] & SOFT_ERROR) !== 0;
  }

  inSitemap(node: number): boolean {
    return (this.#flags[this.model.pages.file(node)] & IN_SITEMAP) !== 0;
  }

  /** Whether a sitemap lists this very URL, and not only another URL of its file. */
  isListed(node: number): boolean {
    return (this.#flags[node] & LISTED) !== 0;
  }

  /** Whether a node only redirects to its own folder on the disk, which many hosts serve as it is. */
  mayBeServed(node: number): boolean {
    const { graph, model } = this;
    if (graph.info.options.host !== undefined || model.pages.role(node) !== "redirect") return false;
    const [url, end] = [graph.url(node), model.pages.destination(node)];
    return mountOf(mountsOf(graph.info), url) !== undefined && end >= 0 && graph.url(end) === `${url}/`;
  }

  /** Whether robots.txt keeps Googlebot from the node. */
  readonly isBlocked = (node: number): boolean => (this.#flags[node] & BLOCKED) !== 0;

  readonly isInsecure = (node: number): boolean => (this.#flags[node] & INSECURE) !== 0;

  /** Whether the node is an archive that may be indexed. */
  isArchive(node: number): boolean {
    return (this.#flags[node] & ARCHIVE) !== 0;
  }

  /** Of the pages with one text, given by the first, returns the one that the others most likely copy. */
  sourceOf(first: number): number {
    return this.#sources.get(first) ?? first;
  }

  /** The alternates that the page and the sitemaps give it. */
  alternatesOf(node: number, facts: PageFacts): ListedAlternate[] {
    return [...alternatesOf(facts), ...JSON.parse(this.#listedAlternates?.get(node) ?? "[]")];
  }

  /** The record of a node, as `--format jsonl` has it. Each of a user's rules asks for the same node in turn. */
  record(node: number): NodeRecord {
    this.#table ??= new NodeTable(this.graph, {});
    if (this.#record?.[0] !== node) this.#record = [node, this.#table.record(node)];
    return this.#record[1];
  }

  /** Spells a URL for a note on a page, without that page's origin. */
  show(url: string, page: string): string {
    return displayUrl(relativeTo(originOf(page), url));
  }

  /** Says where the node redirects to, if it does so without an error. */
  redirectNote(node: number): string | undefined {
    const isRedirect = this.graph.state(node) === "redirect" && !this.failureOf(node);
    return isRedirect ? `redirects to ${displayUrl(this.graph.url(this.targets.end(node)))}` : undefined;
  }

  /** Says why a link to the node is broken, if it is, in the words of a link check. */
  failureOf(target: number): { note: string; end: number } | undefined {
    const end = this.targets.end(target);
    return this.targets.problemOf(target) === "broken"
      ? { note: this.explain("broken", { target, end }).cause, end }
      : undefined;
  }

  /** Whether the node is a redirect of the site that does not end in an error. */
  redirects(node: number): boolean {
    return (this.#flags[node] & REDIRECTS) !== 0;
  }

  hasSoftErrors(origin: string): boolean {
    return this.#softOrigins.has(origin);
  }

  /** Whether `page` names `other` as one of its alternates. */
  namesAlternate(page: number, other: number): boolean {
    for (let at = this.#alternateStarts[page]; at < this.#alternateStarts[page + 1]; at++) {
      if (this.model.pages.destination(this.#alternates.get(at)) === other) return true;
    }
    return false;
  }

  /** A page that is its own canonical and is in a sitemap has the best claim to a text. */
  #claimOf(node: number): number {
    return (this.#flags[node] & OWN_CANONICAL ? 2 : 0) + Number(this.inSitemap(node));
  }

  /** Returns the language under which the page names itself, or "". */
  #addAlternates(node: number, facts: PageFacts): string {
    let own = "";
    for (const { lang, url } of this.alternatesOf(node, facts)) {
      const alternate = this.graph.find(url);
      if (alternate >= 0) this.#alternates.push(alternate);
      if (alternate === node && lang !== "x-default") own ||= lang.toLowerCase();
    }
    return own;
  }

  /** The sketches of pages from all over the site. Exact copies count once, or their text would pass for a template. */
  #sample(): Uint32Array[] {
    const pages = this.model.pages.originals.filter((original, node) => original === node);
    const sketches = new Map<string | undefined, Uint32Array>();
    for (let at = 0; at < pages.length; at += Math.max(1, pages.length / SAMPLE_PAGES)) {
      const { contentHash, sketch } = this.graph.facts(pages[Math.floor(at)], SAMPLED_FACTS);
      if (sketch?.length) sketches.set(contentHash, hashesOf(sketch));
    }
    return [...sketches.values()];
  }
}
