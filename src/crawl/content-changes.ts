import type { PageChange, PageFacts } from "../core/facts.js";
import type { Graph, KeptPage } from "../core/graph.js";
import { fieldValuesOf } from "../core/rows.js";
import type { Sink } from "../core/scheduler.js";
import { type Doubt, doubtOf, doubtOfAbsent, doubtOfDocument, lacksSitemaps, pairByUrl } from "../model/absence.js";
import { earlierVersions, StoredPages, type Version, versionOf } from "../model/content.js";
import { contentNodes } from "../model/documents.js";
import { modelOf } from "../model/index.js";
import type { RefreshResult } from "../store/writer.js";

/**
 * Judges which pages a refresh has changed. Both versions of a page lose the template of the earlier crawl, which is
 * known before the first page arrives. So a program and a later export are told the same.
 */
export class ContentChanges {
  readonly #earlier: Graph;
  readonly #stored: StoredPages;
  readonly #kept: ReadonlyMap<string, KeptPage>;
  /** The changes of the earlier crawl never reached their output, so they still count. */
  readonly #isUndelivered: boolean;

  constructor(earlier: Graph, selector: string | undefined, isUndelivered: boolean) {
    this.#earlier = earlier;
    this.#stored = new StoredPages(earlier, selector);
    this.#kept = new Map(earlier.kept().map((page) => [page.url, page]));
    this.#isUndelivered = isUndelivered;
  }

  /** Sets the `change` fact of each page whose body was read or restored. */
  readonly sink: Sink = ({ url, result: { record } }) => {
    if (record.state === "ok" && record.facts.digest) record.facts.change = this.#judge(url, record.facts);
  };

  /** Sorts the earlier pages that `graph` lacks into those that are gone and those that it may only not have read. */
  resultFor(graph: Graph): RefreshResult {
    const earlier = this.#earlier;
    const result: RefreshResult = { gone: this.#isUndelivered ? earlier.gone() : [], kept: [], added: [], earlier: [] };
    if (!graph.info.options.content || !earlier.info.options.content) return result;
    const [shown, shownBefore] = [new Set(contentNodes(graph)), new Set(contentNodes(earlier))];
    // A page that has come back is not gone, even if no one was told that it went.
    for (const url of result.gone.splice(0)) if (!shown.has(graph.find(url))) result.gone.push(url);
    const stored = this.#stored;
    for (const page of this.#isUndelivered
      ? earlierVersions(earlier)
      : stored.select().map((at) => stored.version(at))) {
      const node = graph.find(page.url);
      const isSame = shown.has(node) && graph.facts(node, ["digest"]).digest === page.facts.digest;
      result.earlier.push(isSame ? { ...page, content: undefined } : page);
    }
    const ofAbsent = doubtOfAbsent(pairByUrl(earlier, graph));

    const sort = (page: Version, doubtIfAbsent: Doubt): void => {
      const node = graph.find(page.url);
      if (shown.has(node)) return;
      const doubt = node < 0 ? doubtIfAbsent : (page.facts.document ? doubtOfDocument : doubtOf)(graph, node);
      const facts = { ...page.facts, change: this.#pendingChange(page.facts) };
      if (doubt) result.kept.push({ url: page.url, facts, content: doubt === "accident" ? page.content : undefined });
      else result.gone.push(page.url);
    };
    const isUnlisted = lacksSitemaps(graph);
    const wasListed = isUnlisted && earlier.inSitemaps().length > 0;
    for (const old of shownBefore) {
      const page = versionOf(earlier, old);
      sort(wasListed ? { ...page, facts: { ...page.facts, obstacle: "unlisted" } } : page, ofAbsent(old));
    }
    for (const node of shown) {
      // A copy or a twin takes the place of its original with the same body, and has never been delivered.
      const old = earlier.find(graph.url(node));
      if (old < 0 || shownBefore.has(old) || this.#kept.has(graph.url(node))) continue;
      if (modelOf(earlier).pages.role(old) === "copy" || graph.facts(node).document) result.added.push(node);
    }
    // What was kept stays in doubt for as long as a part of the site is unread for the same kind of cause.
    const lasting = new Set<Doubt>();
    for (let node = 0; node < graph.size && this.#kept.size > 0; node++) lasting.add(doubtOf(graph, node));
    for (const page of this.#kept.values()) {
      const cause = page.content ? "accident" : "closed";
      const lasts = lasting.has(cause) || lasting.has("accident") || (isUnlisted && page.facts.obstacle === "unlisted");
      sort(page, lasts ? cause : ofAbsent(-1));
    }
    return result;
  }

  /** The change that a page has if it is the same as in the earlier crawl. */
  #pendingChange({ change = "new" }: PageFacts): PageChange {
    return this.#isUndelivered ? (change as PageChange) : "unchanged";
  }

  #judge(url: string, facts: PageFacts): PageChange {
    const earlier = this.#earlier;
    const old = earlier.find(url);
    const wasRead = old >= 0 && earlier.state(old) === "ok" && !earlier.external(old);
    const kept = this.#kept.get(url);
    const then = kept ?? (wasRead ? versionOf(earlier, old) : undefined);
    if (!then || (kept && !kept.content) || this.#pendingChange(then.facts) === "new") return "new";
    const { content } = facts;
    // An export of the changes must also hold the pages whose content is stored for the first time.
    if (
      fieldValuesOf(facts) !== fieldValuesOf(then.facts) ||
      facts.title !== then.facts.title ||
      (content && !then.content)
    )
      return "changed";
    const isSame = this.#stored.isUnchanged(then, { url, facts, content: content && (() => content) });
    return isSame ? this.#pendingChange(then.facts) : "changed";
  }
}
