import type { Graph } from "../core/graph.js";
import { wordingAt } from "../core/page-detail.js";
import { MAX_REDIRECTS } from "../core/redirects.js";
import type { Link, Page } from "../findings/page.js";
import { ENDLESS_REDIRECTS, type Explanation, type Finding, outcomeOf } from "../findings/rule.js";
import type { Problem } from "../findings/types.js";
import type { WordingReader } from "../findings/wording.js";
import type { SiteModel } from "../model/index.js";
import { detailOf } from "../model/nodes.js";
import { displayUrl } from "../url/display.js";
import { errorOf, pathOf } from "../url/page-urls.js";
import { AnchorCache, anchorOf } from "./anchors.js";
import { Suggestions } from "./suggest.js";
import { Suspects } from "./suspects.js";
import { TargetResolver } from "./targets.js";

type Verdict = Pick<Finding, "end" | "fragment"> & { readonly problem: Problem };

/** Cloudflare replaces each `mailto:` with this path, and its script puts the address back. */
const MASKED_MAIL_PATH = "/cdn-cgi/l/email-protection";

/** The kinds of contribution for which the tool all-contributors has no URL, so that it writes `#kind-login`. */
const CONTRIBUTION =
  /^(a11y|audio|blog|business|content|data|design|eventOrganizing|example|financial|fundingFinding|ideas|infra|maintenance|mentoring|platform|plugin|projectManagement|promotion|question|research|security|talk|tool|translation|tutorial|userTesting|video)-./;

/** Such a link only gives an emoji its tooltip, and the tool would write it again after any edit. */
function isBadge(page: Page, { occurrence, fragment = "" }: Link): boolean {
  const wording = CONTRIBUTION.test(fragment) ? wordingAt(page.detail, occurrence) : undefined;
  return wording?.href[0] === "#" && /^[^\p{L}\p{N}]+$/u.test(wording.text);
}

const CAUSES: Readonly<Record<string, string>> = {
  dns: "no such host",
  refused: "connection refused",
  tls: "TLS failure",
  timeout: "timeout",
  reset: "connection reset",
  protocol: "invalid HTTP response",
  encoding: "corrupt compressed body",
  "redirect-loop": "endless redirects",
  source: "unreadable",
  invalid: "not a URL",
  route: "no such route",
};

const FALLBACK = { near: undefined, note: "the server sends the start page in place of this file" };
const ERROR_PAGE = { near: undefined, note: "the site's page for a missing URL" };

/** Judges the links of a site, one page at a time. A link has at most one problem, which is its worst. */
export class LinkChecker {
  readonly model: SiteModel;
  readonly graph: Graph;
  readonly targets: TargetResolver;
  readonly suspects: Suspects;
  /** For links that are resolved as in a browser or on GitHub, and for those of a generator's sources. */
  readonly #caches: AnchorCache[] = [];
  readonly #suggestions: Suggestions;
  readonly #reportsMoved: boolean;
  /** Holds 1 for each node that is `ok` and not external. Nearly all links lead to one, and need no closer look. */
  readonly #works: Uint8Array;
  /** Each rule about links asks for the same page in turn. */
  #last: { page: Page; links: (Link & Verdict)[] } | undefined;

  constructor(model: SiteModel, wording: WordingReader, reportsMoved: boolean) {
    const { graph } = model;
    this.model = model;
    this.graph = graph;
    this.targets = new TargetResolver(graph);
    this.suspects = new Suspects(graph, wording);
    this.#suggestions = new Suggestions(graph);
    this.#reportsMoved = reportsMoved;
    this.#works = new Uint8Array(graph.size).map((_, node) =>
      Number(graph.state(node) === "ok" && !graph.external(node) && !model.pages.isFallback(node)),
    );
  }

  /** Returns the page's links that have this problem. A start URL or an orphan has no link, so it stands for itself. */
  badLinks(page: Page, problem: Problem): (Link & Verdict)[] {
    if (this.#last?.page !== page) this.#last = { page, links: this.#judgePage(page) };
    return this.#last.links.filter((link) => link.problem === problem);
  }

  explain(problem: Problem, { target, end, fragment }: Pick<Finding, "target" | "end" | "fragment">): Explanation {
    const { graph } = this;
    const outcome = outcomeOf(graph, problem, { target, end });
    if (problem === "suspect") {
      const hint = this.suspects.explain(end);
      return { ...hint, cause: hint.note ?? "" };
    }
    if (problem === "moved") {
      const redirect = graph.url(end) + (fragment === undefined ? "" : `#${fragment}`);
      return { ...outcome, redirect, cause: `${outcome.status} to ${displayUrl(redirect)}` };
    }
    if (end === ENDLESS_REDIRECTS) return { ...outcome, cause: CAUSES["redirect-loop"] };
    const redirect = end === target ? undefined : graph.url(end);
    const via = redirect === undefined ? "" : `redirects to ${displayUrl(redirect)}, `;
    if (fragment !== undefined) {
      const suggestion = this.#suggestions.forFragment(end, fragment);
      return { fragment, ...(redirect && { redirect }), suggestion, cause: `${via}no such anchor` };
    }
    const { pages } = this.model;
    const disguise = pages.isFallback(end) ? FALLBACK : pages.errorRedirects.has(target) ? ERROR_PAGE : undefined;
    const { near, note } = disguise ?? detailOf(graph, end);
    const suggestion = note === undefined ? (near ?? this.#suggestions.forUrl(end)) : undefined;
    const cause = `${via}${CAUSES[outcome.reason ?? ""] ?? outcome.status}${note ? `: ${note}` : ""}`;
    return { ...outcome, ...(redirect && { redirect }), suggestion, note, cause };
  }

  #judgePage(page: Page): (Link & Verdict)[] {
    const { node } = page;
    // Its links are those of the start page, resolved against an address that no reader stays on.
    if (this.model.pages.isFallback(node)) return [];
    const isPublished = page.detail.published !== undefined;
    this.#caches[Number(isPublished)] ??= new AnchorCache(this.graph, isPublished);
    const anchors = this.#caches[Number(isPublished)];
    const isRoot = this.graph.state(node) !== "ok" && this.graph.parent(node) < 0;
    const links = isRoot
      ? [{ target: node, occurrence: -1, line: 0, column: 0 }]
      : page.links((target, fragment) =>
          this.#works[target] ? fragment && !anchors.has(target, fragment) : this.#mayBeBad(target),
        );
    return links.flatMap((link: Link) => {
      const verdict = this.#judge(node, link, anchors);
      if (verdict?.problem === "fragment" && isBadge(page, link)) return [];
      return verdict && (isRoot || !this.#isExcused(page, link.target, verdict.end)) ? [{ ...link, ...verdict }] : [];
    });
  }

  /** A link that was not followed, as most external ones are not, can only be invalid or suspect. */
  #mayBeBad(target: number): boolean {
    const isSkipped = this.graph.state(target) === "skipped" && !this.targets.problemOf(target);
    return !isSkipped || this.suspects.mayBeSuspect(target);
  }

  #judge(page: number, { target, occurrence, fragment }: Link, anchors: AnchorCache): Verdict | undefined {
    const end = this.targets.end(target);
    const problem = this.targets.problemOf(target);
    if (problem || occurrence < 0) return problem && { problem, end, fragment: undefined };
    if (this.model.pages.errorRedirects.has(target)) return undefined;
    return this.#missingFragment(target, end, fragment, anchors) ?? this.#warning(page, occurrence, target, end);
  }

  #missingFragment(
    target: number,
    firstEnd: number,
    written: string | undefined,
    anchors: AnchorCache,
  ): Verdict | undefined {
    const { targets } = this;
    let [link, end, carried] = [target, firstEnd, written];
    for (let forwards = 0; forwards <= MAX_REDIRECTS; forwards++) {
      if (end !== link) carried = targets.fragmentAtEnd(link, carried);
      const fragment = carried && anchorOf(carried);
      if (!fragment || !anchors.isMissing(end, fragment)) return undefined;
      const next = this.model.pages.next(end);
      if (next === undefined) return { problem: "fragment", end, fragment };
      // These two are faults of the forwarding page's own link, and are reported there.
      if (targets.forwardsToFragment(end) || targets.problemOf(next)) return undefined;
      [link, end] = [next, targets.end(next)];
    }
    return undefined;
  }

  #warning(page: number, occurrence: number, target: number, end: number): Verdict | undefined {
    const move = this.#reportsMoved && end !== target ? this.targets.permanentMove(target) : undefined;
    if (move) return { problem: "moved", ...move };
    const isSuspect = this.suspects.isSuspect(page, occurrence, target);
    return isSuspect ? { problem: "suspect", end: target, fragment: undefined } : undefined;
  }

  /** Whether a link may fail although no reader meets it as a fault. */
  #isExcused(page: Page, target: number, end: number): boolean {
    const url = this.graph.url(target);
    if (
      pathOf(url)
        .replace(/\/(index\.html)?$/, "")
        .endsWith(MASKED_MAIL_PATH)
    )
      return true;
    // An error page names itself and its translations by addresses for which the host sends that very page.
    if (this.model.pages.role(page.node) !== "error" || end < 0 || this.graph.status(end) !== 404) return false;
    return errorOf(url) === errorOf(page.url) || page.facts.canonical === url;
  }
}
