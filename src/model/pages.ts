import { unescape as percentDecoded } from "node:querystring";
import { type FactName, linkFactsOf, type PageFacts } from "../core/facts.js";
import { type Graph, isOwnHtml, mountsOf } from "../core/graph.js";
import { isHtml, isMarkdown } from "../core/media-types.js";
import { hostnameOf, originOf, withoutOrigin, withoutQuery } from "../core/origin.js";
import { forwardOf } from "../core/page-detail.js";
import { endOfRedirects, MAX_REDIRECTS } from "../core/redirects.js";
import { pathEnd } from "../url/address.js";
import { isArchivePath } from "../url/archives.js";
import { mountOf } from "../url/mounts.js";
import { errorOf, isSortedListing, pathOf, provesOwnership, stemOf, withoutIndex } from "../url/page-urls.js";
import { IntList } from "../util/int-list.js";
import { Numbering } from "../util/numbering.js";
import type { Coverage } from "./coverage.js";
import { type ErrorRedirect, findErrorRedirects } from "./error-redirects.js";
import { FallbackFinder } from "./fallbacks.js";
import { mainTextOf } from "./main-text.js";
import { detailOf, isOutside, isRedirectResponse, isStart } from "./nodes.js";

/**
 * What a node is to a reader. A `copy` is a second URL of a page, an `error` page is sent in place of other pages, and
 * a `stub` only forwards. A node that gave no response from the site has the role `none`.
 */
const ROLES = ["none", "page", "copy", "error", "stub", "file", "redirect"] as const;
export type Role = (typeof ROLES)[number];

const [NOINDEX, OTHER_CANONICAL, ONLY_FROM_ERRORS] = [1, 2, 4];
const NODES_PER_STEP = 2000;
const FACTS: readonly FactName[] = ["title", "canonical", "noindex", "forwards", "etag", "digest", "encoding"];
const LINK_FACTS: readonly FactName[] = ["linkFacts"];

/** The role of each node, and the original of each copy. Every count and list of pages comes from here. */
export class PageIndex {
  /** The number of pages. */
  count = 0;
  /** For each node, the page that it is or copies, or -1. */
  readonly originals: Int32Array;
  /** The redirects that end at an error page with a good status. */
  errorRedirects: ReadonlyMap<number, ErrorRedirect> = new Map();
  readonly #graph: Graph;
  readonly #coverage: Coverage;
  readonly #roles: Uint8Array;
  readonly #flags: Uint8Array;
  readonly #files: Int32Array;
  readonly #stubTargets = new Map<number, number>();
  readonly #canonicals = new Map<number, number>();
  #fallbacks: ReadonlySet<number> = new Set();
  /** The origin that the canonical of the first page names. */
  #home: string | undefined;

  constructor(graph: Graph, coverage: Coverage) {
    this.#graph = graph;
    this.#coverage = coverage;
    this.originals = new Int32Array(graph.size).fill(-1);
    this.#roles = new Uint8Array(graph.size);
    this.#flags = new Uint8Array(graph.size);
    this.#files = new Int32Array(graph.size).map((_, node) => node);
  }

  role(node: number): Role {
    return ROLES[this.#roles[node]];
  }

  /** The first URL under which the node's file was found. Unlike an original, it is always the same file on the server. */
  file(node: number): number {
    return this.#files[node];
  }

  /** Where a redirect or a stub sends the reader, or undefined for any other node. */
  next(node: number): number | undefined {
    return isRedirectResponse(this.#graph, node) ? this.#graph.links(node)[0] : this.#stubTargets.get(node);
  }

  /** Where a link to the node ends, after redirects and stubs. For a page, that is its original. It is -1 for a loop. */
  destination(node: number): number {
    for (let at = node, hops = 0; at >= 0 && hops <= 2 * MAX_REDIRECTS; hops++) {
      const next = this.next(at);
      if (next === undefined) return this.originals[at] < 0 ? at : this.originals[at];
      at = next;
    }
    return -1;
  }

  /** Whether the node is a missing file, for which the server sent the start page. */
  isFallback(node: number): boolean {
    return this.#fallbacks.has(node);
  }

  isNoindex(node: number): boolean {
    return (this.#flags[node] & NOINDEX) !== 0;
  }

  /** Whether the node's canonical names a page other than its own. */
  namesOtherPage(node: number): boolean {
    return (this.#flags[node] & OTHER_CANONICAL) !== 0;
  }

  /** The node of that other page, after any redirects. It is -1 if there is none, or if the crawl does not have it. */
  canonical(node: number): number {
    return this.#canonicals.get(node) ?? -1;
  }

  /** Whether the node lists other pages by tag, category, author or date, or is a later page of a list. */
  isArchive(node: number): boolean {
    return isArchivePath(withoutOrigin(this.#graph.url(node))) && !isStart(this.#graph, node);
  }

  /** Whether the node is a page that a search engine may index. */
  isIndexable(node: number): boolean {
    return this.role(node) === "page" && !this.isNoindex(node) && !this.namesOtherPage(node);
  }

  /** Reads the facts of every node. It yields regularly, so that the caller can let the event loop run. */
  *load(): Generator<void, this> {
    const graph = this.#graph;
    const { originals } = this;
    const withCanonical = new IntList();
    const joinFile = this.#fileJoiner();
    const fallbacks = new FallbackFinder(graph);
    for (let node = 0; node < graph.size; node++) {
      if (node % NODES_PER_STEP === 0) yield;
      const isOwn = graph.state(node) === "ok" && !graph.external(node);
      // The names in a caller's source need not be URLs, so all of them are pages.
      const facts = isOwn && !graph.info.options.source ? graph.facts(node, FACTS) : undefined;
      const role = this.#roleOf(node, isOwn, facts);
      this.#roles[node] = ROLES.indexOf(role);
      if (role === "page") originals[node] = node;
      if (!facts) continue;
      if (facts.noindex) this.#flags[node] |= NOINDEX;
      if (role === "page") this.#home ??= originOf(facts.canonical ?? "");
      if (role === "stub") this.#stubTargets.set(node, this.#targetOfStub(node, facts));
      if (facts.canonical !== undefined && facts.canonical !== graph.url(node)) withCanonical.push(node);
      joinFile(node, facts);
      fallbacks.add(node, facts);
    }
    this.#fallbacks = fallbacks.found;
    for (let at = 0; at < withCanonical.length; at++) {
      if (at % NODES_PER_STEP === 0) yield;
      this.#joinCanonical(withCanonical.get(at));
    }
    for (let node = 0; node < graph.size; node++) {
      if (originals[node] >= 0) originals[node] = this.#rootOf(node);
    }
    if (!graph.info.options.source)
      this.errorRedirects = findErrorRedirects(graph, (end) => this.role(end) === "error");
    const errors = new Set(this.#fallbacks);
    for (const [node, kind] of this.errorRedirects) if (kind === "certain") errors.add(endOfRedirects(graph, node));
    for (let node = 0; node < graph.size; node++) {
      if (errors.has(node)) [this.#roles[node], originals[node]] = [ROLES.indexOf("error"), -1];
      else if (errors.has(originals[node])) originals[node] = node;
      if (originals[node] === node) this.count++;
      else if (originals[node] >= 0) this.#roles[node] = ROLES.indexOf("copy");
    }
    return this;
  }

  #roleOf(node: number, isOwn: boolean, facts: PageFacts | undefined): Role {
    const graph = this.#graph;
    if (graph.state(node) === "skipped") return "none";
    const isError = !graph.info.options.source && this.#isErrorPage(node);
    if (!isOwn) return graph.state(node) === "redirect" && !graph.external(node) ? "redirect" : "none";
    if (!facts) return "page";
    if (!this.#wasReadAsPage(node) || (graph.linkCount(node) === 0 && provesOwnership(graph.url(node)))) return "file";
    if (graph.linkCount(node) > 0 && (facts.forwards || this.#isOldStub(node))) return "stub";
    return isError || this.#coverage.isNotice(node) ? "error" : "page";
  }

  /** A check from before file format 3 says so only in its detail. */
  #isOldStub(node: number): boolean {
    const graph = this.#graph;
    return graph.linkCount(node) === 1 && (forwardOf(detailOf(graph, node))?.link ?? -1) >= 0;
  }

  /** In a repository, the pages are the Markdown files that were given. Any other file is only a link's target. */
  #wasReadAsPage(node: number): boolean {
    const graph = this.#graph;
    const [type, mounts] = [graph.type(node), mountsOf(graph.info)];
    if (this.#coverage.cause(node) === "no-descend") return false;
    const mount = mounts.length > 0 ? mountOf(mounts, graph.url(node)) : undefined;
    if (!mount?.markdown) return isHtml(type);
    const path = `${percentDecoded(graph.url(node).slice(mount.base.length))}/`;
    const wasGiven = mount.markdown.some((given) => given === "" || path.startsWith(`${given}/`));
    return isMarkdown(type) && (wasGiven || graph.linkCount(node) > 0);
  }

  /**
   * Whether the node is the page that a host sends with an error. An article such as `/errors/404.html` is linked from
   * ordinary pages, and `/news/404.html` may be one of a numbered series. Parents must be asked before their children.
   */
  #isErrorPage(node: number): boolean {
    const graph = this.#graph;
    const url = graph.url(node);
    if (errorOf(url) === undefined) return false;
    const isUnlinked = graph.orphan(node) || (this.#flags[graph.parent(node)] & ONLY_FROM_ERRORS) !== 0;
    if (isUnlinked) this.#flags[node] |= ONLY_FROM_ERRORS;
    const base = mountOf(mountsOf(graph.info), url)?.base ?? `${originOf(url)}/`;
    if (!isUnlinked && !/^\w+\.html(\?|$)/.test(url.slice(base.length))) return false;
    return graph.find(withoutQuery(url).replace(/\d\d[\dx](?=\D*$)/, "402")) < 0;
  }

  /** A plain crawl does not know which link is the refresh. That is in the head, so it comes before any that is clicked. */
  #targetOfStub(node: number, { canonical = "" }: PageFacts): number {
    const graph = this.#graph;
    const links = graph.links(node);
    const known =
      forwardOf(detailOf(graph, node))?.link ??
      linkFactsOf(graph.facts(node, LINK_FACTS)).findIndex(([element]) => element === "refresh");
    if (known >= 0) return links[known];
    const leadsToPage = (link: number): boolean => isOwnHtml(graph, endOfRedirects(graph, link));
    return links.find((link) => graph.url(link) === canonical) ?? links.find(leadsToPage) ?? links[0];
  }

  /** Returns a function that joins a node to the earlier URLs of its file. The best of them becomes the original. */
  #fileJoiner(): (node: number, facts: PageFacts) => void {
    const graph = this.#graph;
    const factsOf = (node: number): PageFacts => graph.facts(node, FACTS);
    const firsts = new IntList();
    const keys = new Numbering((file) => this.#fileKey(firsts.get(file), factsOf(firsts.get(file))));
    return (node, facts) => {
      const file = keys.add(this.#fileKey(node, facts));
      if (file === firsts.length) return firsts.push(node);
      const first = firsts.get(file);
      if (!isSortedListing(graph.url(node)) && this.#haveSameText(first, node) === false) return;
      this.#files[node] = first;
      if (this.originals[node] < 0 || this.originals[first] < 0) return;
      const best = this.#rootOf(first);
      const isBest = preferenceOf(graph.url(node), facts) > preferenceOf(graph.url(best), factsOf(best));
      this.originals[node] = this.originals[best] = isBest ? node : best;
    };
  }

  /** Two URLs with the same key are one file. A query is ignored by a folder, and by a server that sends the same ETag. */
  #fileKey(node: number, { title, etag }: PageFacts): string {
    const graph = this.#graph;
    const url = graph.url(node);
    const inFolder = mountOf(mountsOf(graph.info), url) !== undefined;
    // Scripts may make different pages of one file, from its query.
    const isStatic = !graph.info.options.render && (etag !== undefined || inFolder || isSortedListing(url));
    const file = inFolder ? fileInFolder(graph, url) : stemOf(url);
    return `${file}\n${isStatic ? "" : url.slice(pathEnd(url))}\n${title}\n${etag}`;
  }

  /** It is undefined if the pages have no text, or if the crawl kept neither their HTML nor their facts. */
  #haveSameText(one: number, other: number): boolean | undefined {
    const graph = this.#graph;
    const { digest, encoding } = graph.facts(one, FACTS);
    if (encoding !== undefined && digest === graph.facts(other, FACTS).digest) return true;
    const [text, otherText] = [mainTextOf(graph, one), mainTextOf(graph, other)];
    return text.words || otherText.words ? text.contentHash === otherText.contentHash : undefined;
  }

  /** A canonical alone does not make a copy, because some sites name their home page on every page. */
  #joinCanonical(node: number): void {
    const graph = this.#graph;
    const url = graph.url(node);
    const { canonical = "", title } = graph.facts(node, FACTS);
    const named = this.#nodeNamedBy(url, canonical);
    if (named >= 0 && this.#files[named] === this.#files[node]) return;
    this.#flags[node] |= OTHER_CANONICAL;
    if (named >= 0) this.#canonicals.set(node, named);
    if (named < 0 || this.originals[node] < 0 || this.originals[named] < 0) return;
    const isQueryOf = withoutQuery(url) === graph.url(named) && pathOf(url) !== "/";
    const isAlike = isQueryOf || (title !== undefined && graph.facts(named, FACTS).title === title);
    // The routes of an app share the canonical and often the title of their document.
    const isCopy =
      this.#haveSameText(node, named) ?? (isAlike && !url.includes("#") && !hasOwnLinks(graph, node, named));
    if (isCopy) this.originals[this.#rootOf(node)] = this.#rootOf(named);
  }

  /** The node at which a page's canonical ends, or -1. A preview or a folder names its pages as they are in production. */
  #nodeNamedBy(url: string, canonical: string): number {
    const graph = this.#graph;
    // Search engines ignore a canonical that is not a web address.
    if (hostnameOf(canonical) === "") return graph.find(url);
    const node = graph.find(canonical);
    if (node >= 0 && !isOutside(graph, node)) return endOfRedirects(graph, node);
    if (this.#home !== "" && this.#home !== originOf(canonical)) return -1;
    const pageOf = (address: string): string => stemOf(address) + address.slice(pathEnd(address));
    const [path, isElsewhere] = [pageOf(url).slice(originOf(url).length), originOf(canonical) !== originOf(url)];
    // In production the site may be under a prefix.
    if (isElsewhere && pageOf(canonical).endsWith(path)) return graph.find(url);
    const local = canonical.endsWith(pathOf(url)) ? withoutQuery(url) : originOf(url) + withoutOrigin(canonical);
    return graph.find(local) < 0 ? -1 : endOfRedirects(graph, graph.find(local));
  }

  #rootOf(start: number): number {
    const { originals } = this;
    let node = start;
    while (originals[node] !== node) node = originals[node] = originals[originals[node]];
    return node;
  }
}

/** The file that a folder serves for a URL. It may hold both `a.html` and `a/index.html`, and `/a` is then the first. */
function fileInFolder(graph: Graph, url: string): string {
  const path = withoutIndex(withoutQuery(url));
  if (/(\.html?|\/)$/.test(path)) return path;
  const named = graph.find(`${path}.html`);
  return named >= 0 && isOwnHtml(graph, named) ? `${path}.html` : `${path}/`;
}

/** Own links stand in for own text, if the crawl did not keep that. Queries are left out, as they may repeat the page's. */
function hasOwnLinks(graph: Graph, page: number, original: number): boolean {
  const withoutItsQuery = (node: number): string => withoutQuery(graph.url(node));
  const known = new Set([page, original, ...graph.links(original)].map(withoutItsQuery));
  return graph.links(page).some((link) => !known.has(withoutItsQuery(link)));
}

/** Of a file's URLs, the one that its canonical names is best. Next comes one without a query and without `index.html`. */
function preferenceOf(url: string, { canonical }: PageFacts): number {
  const isCanonical = canonical?.endsWith(withoutOrigin(url)) ?? false;
  return (isCanonical ? 4 : 0) + (withoutQuery(url) === url ? 2 : 0) + (withoutIndex(url) === url ? 1 : 0);
}
