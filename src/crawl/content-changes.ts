import type { PageChange, PageFacts } from "../core/facts.js";
import type { Graph, KeptPage } from "../core/graph.js";
import { fieldValuesOf } from "../core/rows.js";
import type { Sink } from "../core/scheduler.js";
import { type Doubt, doubtOf, doubtOfAbsent, doubtOfDocument, lacksSitemaps, pairByUrl } from "../model/absence.js";
import { earlierVersions, StoredPages, type Version, versionOf } from "../model/content.js";
import { contentNodes } from "../model/documents.js";
import { modelOf } from "../model/index.js";
import type { RefreshResult } from "../store/writer.js";

/** The refreshed crawl, with the nodes that have content in it and in the earlier one. */
interface Shown {
  readonly graph: Graph;
  readonly now: ReadonlySet<number>;
  readonly before: ReadonlySet<number>;
}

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
    if (record.state === "ok" && record.facts.encoding) record.facts.change = this.#judge(url, record.facts);
  };

  /** What the refreshed file must know of the crawl before it. */
  resultFor(graph: Graph): RefreshResult {
    const undelivered = this.#isUndelivered ? this.#earlier.gone() : [];
    if (!graph.info.options.content || !this.#earlier.info.options.content)
      return { gone: undelivered, kept: [], added: [], earlier: [] };
    const shown = { graph, now: new Set(contentNodes(graph)), before: new Set(contentNodes(this.#earlier)) };
    const isAbsent = (url: string): boolean => !shown.now.has(graph.find(url));
    // A page that has come back is not gone, even if no one was told that it went.
    const gone = undelivered.filter(isAbsent);
    const kept: RefreshResult["kept"] = [];
    for (const [page, doubtIfAbsent] of this.#earlierPages(shown)) {
      if (!isAbsent(page.url)) continue;
      const node = graph.find(page.url);
      const doubt = node < 0 ? doubtIfAbsent : (page.facts.document ? doubtOfDocument : doubtOf)(graph, node);
      const facts = { ...page.facts, change: this.#pendingChange(page.facts) };
      if (doubt) kept.push({ url: page.url, facts, content: doubt === "accident" ? page.content : undefined });
      else gone.push(page.url);
    }
    return { gone, kept, added: this.#promotedCopies(shown), earlier: this.#deliveredVersions(shown) };
  }

  /** Yields each page that was shown or kept before, with the reason why it may still exist if no link leads to it now. */
  *#earlierPages({ graph, before }: Shown): Generator<[Version, Doubt]> {
    const earlier = this.#earlier;
    const ofAbsent = doubtOfAbsent(pairByUrl(earlier, graph));
    const isUnlisted = lacksSitemaps(graph);
    const wasListed = isUnlisted && earlier.inSitemaps().length > 0;
    for (const old of before) {
      const page = versionOf(earlier, old);
      yield [wasListed ? { ...page, facts: { ...page.facts, obstacle: "unlisted" } } : page, ofAbsent(old)];
    }
    // What was kept stays in doubt for as long as a part of the site is unread for the same kind of cause.
    const lasting = new Set<Doubt>();
    for (let node = 0; node < graph.size && this.#kept.size > 0; node++) lasting.add(doubtOf(graph, node));
    for (const page of this.#kept.values()) {
      const cause = page.content ? "accident" : "closed";
      const lasts = lasting.has(cause) || lasting.has("accident") || (isUnlisted && page.facts.obstacle === "unlisted");
      yield [page, lasts ? cause : ofAbsent(-1)];
    }
  }

  /** The copies and twins that take the place of their original. They have the same body, but were never delivered. */
  #promotedCopies({ graph, now, before }: Shown): number[] {
    const earlier = this.#earlier;
    return [...now].filter((node) => {
      const old = earlier.find(graph.url(node));
      if (old < 0 || before.has(old) || this.#kept.has(graph.url(node))) return false;
      return modelOf(earlier).pages.role(old) === "copy" || graph.facts(node).document !== undefined;
    });
  }

  /** The pages as they were last delivered. One whose body is still the same needs no content. */
  #deliveredVersions({ graph, now }: Shown): Version[] {
    const stored = this.#stored;
    const pages = this.#isUndelivered
      ? earlierVersions(this.#earlier)
      : stored.select().map((at) => stored.version(at));
    return pages.map((page) => {
      const node = graph.find(page.url);
      const isSame = now.has(node) && graph.facts(node, ["digest"]).digest === page.facts.digest;
      return isSame ? { ...page, content: undefined } : page;
    });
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
