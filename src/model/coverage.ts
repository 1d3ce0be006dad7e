// "Passed", "orphan", "gone" and a sitemap all claim that something is absent, so each of them asks what was not read.

import type { FactName } from "../core/facts.js";
import { type Graph, isOwnHtml, mountsOf, type StartSitemaps } from "../core/graph.js";
import { isMarkdown } from "../core/media-types.js";
import { withoutQuery } from "../core/origin.js";
import { endOfRedirects, redirectChain } from "../core/redirects.js";
import { matchAny } from "../url/glob.js";
import { isOutside, isStart, mayBePage } from "./nodes.js";
import { findRefusals, type Refusal } from "./walls.js";

/** The outputs that a gap makes incomplete. */
export type Claim = "check" | "audit" | "sitemap";
const ALL: readonly Claim[] = ["check", "audit", "sitemap"];

interface CauseSpec {
  readonly gapIn?: readonly Claim[];
  /**
   * The pages to which such a URL may hold the only link: any, or only those below its path. The second is for a part
   * that is closed to search engines too, whose links make no page findable.
   */
  readonly hides?: "any" | "below";
  /** Nobody chose this, so a later crawl may well read the page. */
  readonly accident?: true;
}

/** Why a URL was not read, or not completely. Gaps are reported in this order. */
export const CAUSES = {
  unfinished: { gapIn: ALL, hides: "any", accident: true },
  limit: { gapIn: ALL, hides: "any" },
  depth: { gapIn: ALL, hides: "any" },
  /** robots.txt keeps us out, but lets search engines in. If it keeps them out too, the cause is `disallowed`. */
  robots: { gapIn: ALL, hides: "any" },
  disallowed: { gapIn: ["check"], hides: "below" },
  "too-large": { gapIn: ALL, hides: "any" },
  login: { gapIn: ALL, hides: "any", accident: true },
  maintenance: { gapIn: ALL, hides: "any", accident: true },
  /** A bot challenge, a rate limit or a firewall. */
  blocked: { gapIn: ALL, hides: "any", accident: true },
  scripts: { gapIn: ALL, hides: "any", accident: true },
  /** A rendered page still had more to show when `settle` ran out. */
  growing: { gapIn: ALL, hides: "any", accident: true },
  /** Invalid MDX is read as Markdown, which leaves out the links in its JSX. A file that is no text is not read. */
  syntax: { gapIn: ALL, hides: "any" },
  /** A server error, or no response. A check and an audit report that as a broken link. */
  failed: { gapIn: ["sitemap"], hides: "any", accident: true },
  /** A members' area that returns 401 or 403, and one that redirects to a login page. */
  closed: { hides: "any" },
  members: { hides: "below" },
  /** The globs of `include` match no page that was found, because only pages outside them link to those. */
  include: { gapIn: ALL, hides: "any" },
  excluded: { hides: "any" },
  "no-descend": { hides: "any" },
  private: { hides: "any" },
  trap: { hides: "any" },
  logout: {},
  action: {},
  template: {},
  external: {},
} as const satisfies Record<string, CauseSpec>;

export type Cause = keyof typeof CAUSES;
const NAMES = Object.keys(CAUSES) as Cause[];
const specOf = (cause: Cause | undefined): CauseSpec => (cause ? CAUSES[cause] : {});

const RENDER_CAUSES: Readonly<Record<string, Cause>> = { data: "scripts", growing: "growing" };
const OBSTACLE: readonly FactName[] = ["obstacle"];

/** A part of the site that was not read. */
export interface Gap {
  reason:
    | "limit"
    | "depth"
    | "robots"
    | "too-large"
    | "unfinished"
    | "login"
    | "include"
    | "maintenance"
    | "blocked"
    | "scripts"
    | "growing"
    | "syntax"
    | "failed"
    | "sitemap"
    | "no-pages";
  /** How many URLs it concerns, and the first of them. */
  count: number;
  url: string;
  /** For `login` and `maintenance`, the page that they redirect to, if they do. */
  redirect?: string;
}

/** The parts of a site that a crawl did not read, each with its cause. */
export class Coverage {
  /** The number of URLs with each cause. */
  readonly counts: Partial<Record<Cause, number>> = {};
  /** The sitemaps that could not be read completely. */
  readonly sitemaps: Gap | undefined;
  readonly #graph: Graph;
  readonly #causes: Uint8Array;
  /** The login and maintenance pages that were sent in place of other pages. */
  readonly #notices = new Set<number>();

  constructor(graph: Graph) {
    const { options } = graph.info;
    this.#graph = graph;
    this.#causes = new Uint8Array(graph.size);
    const isUnread = noDescendTest(graph);
    for (let node = 0; node < graph.size; node++) this.#set(node, isUnread(node) ? "no-descend" : causeOf(graph, node));
    if (!options.source) {
      for (const refusal of findRefusals(graph)) this.#addRefusal(refusal);
      for (const node of scriptedStarts(graph)) this.#set(node, "scripts");
    }
    if (missesIncluded(graph))
      for (let node = 0; node < graph.size; node++) if (this.cause(node) === "excluded") this.#set(node, "include");
    for (const code of this.#causes)
      if (code > 0) this.counts[NAMES[code - 1]] = (this.counts[NAMES[code - 1]] ?? 0) + 1;
    const { unread = 0, firstUnread } = (options.startSitemaps as StartSitemaps | undefined) ?? {};
    this.sitemaps = firstUnread === undefined ? undefined : { reason: "sitemap", count: unread, url: firstUnread };
  }

  cause(node: number): Cause | undefined {
    return NAMES[this.#causes[node] - 1];
  }

  /** Says which pages the node may link to, if it may be a page of the site and its links are not all known. */
  hides(node: number): CauseSpec["hides"] {
    const { hides } = specOf(this.cause(node));
    return hides && !isOutside(this.#graph, node) && mayBePage(this.#graph, node) ? hides : undefined;
  }

  isAccident(node: number, cause = this.cause(node)): boolean {
    // A page that an earlier crawl read with a login is only closed because that login has ended.
    const isClosed = cause === "closed" || cause === "members";
    return isClosed ? this.#graph.info.options.loggedIn === true : specOf(cause).accident === true;
  }

  /** Whether the response was a login or maintenance page, and not the page that was asked for. */
  isNotice(node: number): boolean {
    return this.#notices.has(node);
  }

  /** Returns the gaps that make an output incomplete. A URL that the user ignores is no gap. */
  gaps(claim: Claim, isIgnored: (url: string) => boolean = () => false): Gap[] {
    const graph = this.#graph;
    const gaps = new Map<string, Gap>();
    // A folder is not searched for orphans once a limit is reached, so that is a gap even if the URL is ignored.
    const alwaysCount = mountsOf(graph.info).length > 0 ? ["limit", "depth"] : [];
    for (let node = 0; node < graph.size; node++) {
      const cause = this.cause(node);
      if (!cause || !specOf(cause).gapIn?.includes(claim) || (claim === "sitemap" && !this.hides(node))) continue;
      if (!alwaysCount.includes(cause) && isIgnored(graph.url(node))) continue;
      const reason = (cause === "disallowed" ? "robots" : cause) as Gap["reason"];
      const gap = gaps.get(reason) ?? { reason, count: 0, url: graph.url(node) };
      if (gap.count++ === 0 && graph.state(node) === "redirect") {
        gap.redirect = withoutQuery(graph.url(endOfRedirects(graph, node)));
      }
      gaps.set(reason, gap);
    }
    // The crawl may have stopped just before it looked for orphans, in which case no node is pending.
    if (!graph.info.finished && !gaps.has("unfinished")) {
      gaps.set("unfinished", { reason: "unfinished", count: 0, url: graph.info.starts[0] });
    }
    return [...NAMES.flatMap((name) => gaps.get(name) ?? []), ...(this.sitemaps ? [this.sitemaps] : [])];
  }

  #set(node: number, cause: Cause | undefined): void {
    if (cause) this.#causes[node] = NAMES.indexOf(cause) + 1;
  }

  #addRefusal({ nodes, kind, isWall }: Refusal): void {
    for (const node of nodes) {
      if (!isWall) this.#set(node, kind === "login" ? "members" : undefined);
      else if (kind === "status" && !this.#graph.info.options.loggedIn) this.#set(node, "blocked");
      else this.#set(node, kind === "maintenance" ? kind : "login");
      if (kind !== "status" && (isWall || this.#graph.state(node) === "ok"))
        this.#notices.add(endOfRedirects(this.#graph, node));
    }
  }
}

/** The cause that a node's own record shows. */
function causeOf(graph: Graph, node: number): Cause | undefined {
  const [state, reason] = [graph.state(node), graph.reason(node)];
  const obstacle = (): string | undefined => graph.facts(node, OBSTACLE).obstacle;
  if (state === "pending") return "unfinished";
  if (reason === "robots") return obstacle() === "robots" ? "robots" : "disallowed";
  if (state === "skipped" || reason === "too-large") return NAMES.find((name) => name === reason);
  if (state === "redirect" || graph.external(node)) return undefined;
  if (state === "ok" && isMarkdown(graph.type(node)) && obstacle() === "syntax") return "syntax";
  if (state === "ok") return graph.info.options.render ? RENDER_CAUSES[obstacle() ?? ""] : undefined;
  return mayBePage(graph, node) ? failureOf(graph, node) : undefined;
}

/** Why a request failed, unless the response says that there is nothing at the URL. */
export function failureOf(graph: Graph, node: number): Cause | undefined {
  const [state, reason, status = 0] = [graph.state(node), graph.reason(node), graph.status(node)];
  if (state === "blocked")
    return (status === 401 || status === 403) && !graph.facts(node, OBSTACLE).obstacle ? "closed" : "blocked";
  // Any other status from 400 to 499 says that there is no such page, and so does a redirect that never ends.
  const isAbsent =
    reason === "redirect-loop" || reason === "route" || (reason === "http" && status < 500 && status !== 408);
  return isAbsent ? undefined : "failed";
}

/** Returns the start pages, if all of them have scripts and no link to click. Elsewhere that is an ordinary page. */
function scriptedStarts(graph: Graph): number[] {
  const starts: number[] = [];
  for (let node = 0; node < graph.size; node++) {
    if (!isStart(graph, node) || !isOwnHtml(graph, node)) continue;
    if (graph.facts(node, OBSTACLE).obstacle !== "scripts") return [];
    starts.push(node);
  }
  return starts;
}

function missesIncluded(graph: Graph): boolean {
  const { include } = graph.info.options;
  if (!include) return false;
  const matches = matchAny(include as string[]);
  for (let node = 0; node < graph.size; node++) if (!isOutside(graph, node) && matches(graph.url(node))) return false;
  return true;
}

/** Tests whether `noDescend` left a file unread. The start URLs and their redirects are read although they match. */
function noDescendTest(graph: Graph): (node: number) => boolean {
  const { starts, options } = graph.info;
  if (!options.noDescend) return () => false;
  const matches = matchAny(options.noDescend as string[]);
  const read = new Set(starts.map((url) => graph.find(url)).flatMap((at) => (at < 0 ? [] : redirectChain(graph, at))));
  return (node) => graph.state(node) === "ok" && !graph.external(node) && !read.has(node) && matches(graph.url(node));
}
