import type { FactName, PageFacts } from "../core/facts.js";
import { type Graph, hasContent, hasFacts } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { bareHostnameOf, originOf, withoutOrigin } from "../core/origin.js";
import type { Change, ChangedPart, ChangeFacts } from "../model/changes.js";
import { StoredPages, versionOf } from "../model/content.js";
import { modelOf } from "../model/index.js";
import { mainTextOf } from "../model/main-text.js";
import type { Bases } from "./diff-match.js";

/** How a URL that works in both crawls differs. `before` and `after` hold only the facts that say how. */
export interface PageDifference extends Pick<Change, "cause" | "changed"> {
  readonly before: ChangeFacts;
  readonly after: ChangeFacts;
}

const PLAIN_FACTS: readonly FactName[] = ["title", "canonical", "noindex"];
const ALL_FACTS: readonly FactName[] = [...PLAIN_FACTS, "description", "h1", "contentHash", "words"];
const FACT_OF_PART = { title: "title", description: "description", h1: "h1", content: "contentHash" } as const;

/** Compares the facts of the pages of two crawls. A fact is only compared if both crawls have it. */
export class PageComparer {
  readonly #earlier: Graph;
  readonly #later: Graph;
  /** The origins that stand for the same site, if the crawls are compared by path. */
  readonly #bases: readonly Bases[];
  readonly #names: readonly FactName[];
  readonly #parts: readonly ChangedPart[];
  #stored: StoredPages | undefined;

  constructor(earlier: Graph, later: Graph, bases: readonly Bases[]) {
    this.#earlier = earlier;
    this.#later = later;
    this.#bases = bases;
    const bothHaveFacts = hasFacts(earlier.info) && hasFacts(later.info);
    this.#names = bothHaveFacts ? ALL_FACTS : PLAIN_FACTS;
    this.#parts = bothHaveFacts ? ["title", "description", "h1", "content"] : ["title", "content"];
  }

  /** Either node may be -1. */
  compare(old: number, node: number): PageDifference | undefined {
    const [earlier, later] = [this.#earlier, this.#later];
    if (!hasOwnFacts(earlier, old) || !hasOwnFacts(later, node)) return undefined;
    const was = { ...earlier.facts(old, this.#names) };
    const now = { ...later.facts(node, this.#names) };
    const cause = now.noindex && !was.noindex ? "noindex" : this.#canonicalCause(old, was, node, now);
    const isRead = (graph: Graph, at: number) => hasContent(graph, at) || modelOf(graph).pages.role(at) === "page";
    const isPage =
      isHtml(earlier.type(old)) || isHtml(later.type(node)) || (isRead(earlier, old) && isRead(later, node));
    const differs = (part: ChangedPart): boolean =>
      (part === "content" ? this.#contentDiffers(old, node) : undefined) ??
      was[FACT_OF_PART[part]] !== now[FACT_OF_PART[part]];
    const changed = isPage ? this.#parts.filter(differs) : [];
    if (!cause && changed.length === 0) return undefined;
    if (changed.includes("content")) {
      Object.assign(was, mainTextOf(earlier, old));
      Object.assign(now, mainTextOf(later, node));
    }
    const shown = (facts: PageFacts): ChangeFacts => ({
      ...(cause === "noindex" && { noindex: facts.noindex === true }),
      ...(cause === "canonical" && { canonical: facts.canonical ?? null }),
      ...Object.fromEntries(changed.map((part) => [FACT_OF_PART[part], facts[FACT_OF_PART[part]] ?? null])),
      ...(changed.includes("content") && { words: facts.words ?? 0 }),
    });
    return { before: shown(was), after: shown(now), ...(cause && { cause }), ...(changed.length > 0 && { changed }) };
  }

  /** Compares the content as a refresh does. It is undefined unless both crawls kept it. */
  #contentDiffers(old: number, node: number): boolean | undefined {
    if (!hasContent(this.#earlier, old) || !hasContent(this.#later, node)) return undefined;
    this.#stored ??= new StoredPages(this.#earlier);
    return !this.#stored.isUnchanged(versionOf(this.#earlier, old), versionOf(this.#later, node));
  }

  #canonicalCause(old: number, was: PageFacts, node: number, now: PageFacts): "canonical" | undefined {
    const [before, after] = [was.canonical, now.canonical];
    if (was.noindex || after === undefined || after === before) return undefined;
    const url = this.#later.url(node);
    // By itself, a page that names its own path on another host passes for a preview. Here it has changed sides.
    const hasLeft = ![url, before ?? "", ""].map(bareHostnameOf).includes(bareHostnameOf(after));
    const [earlier, later] = [modelOf(this.#earlier).pages, modelOf(this.#later).pages];
    if (earlier.namesOtherPage(old) || !(hasLeft || later.namesOtherPage(node))) return undefined;
    const isSameSite = this.#bases.some((pair) => pair.includes(originOf(after)));
    return isSameSite && withoutOrigin(after) === withoutOrigin(url) ? undefined : "canonical";
  }
}

function hasOwnFacts(graph: Graph, node: number): boolean {
  return node >= 0 && graph.state(node) === "ok" && !graph.external(node) && !graph.info.options.source;
}
