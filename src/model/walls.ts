// A wall is a login page, a maintenance page or a firewall that responds in place of the site's pages. A members' area
// is not one.

import type { FactName } from "../core/facts.js";
import { type Graph, isOwnHtml } from "../core/graph.js";
import { withoutOrigin } from "../core/origin.js";
import { endOfRedirects, isPermanentRedirect } from "../core/redirects.js";
import { decoded, lastSegment } from "../url/address.js";
import { MAINTENANCE, namesMaintenance } from "../url/maintenance.js";
import { errorOf, pathOf, stemOf } from "../url/page-urls.js";
import { isLoginTitle, isLoginUrl, isLogoutUrl, nameInTitle } from "../url/session-urls.js";
import { squeezed } from "../util/text.js";
import { isStart, mayBePage } from "./nodes.js";

/** This many pages with one notice are no coincidence. With a cookie or login, they show that it is not valid. */
const MIN_ALIKE = 3;
/** Otherwise it takes this many pages, which must be this share of all pages from the first of them on. */
const MIN_PAGES = 10;
const MIN_SHARE = 0.9;

const FACTS: readonly FactName[] = ["title", "obstacle", "forwards"];

/** The pages that were turned away in one way. */
export interface Refusal {
  readonly nodes: readonly number[];
  /** They lead to a login page or to a maintenance page, by a redirect or under their own URL, or return 401 or 403. */
  readonly kind: "login" | "maintenance" | "status";
  readonly isWall: boolean;
}

/** What shows that a page was turned away. */
interface Sign {
  readonly kind: Refusal["kind"];
  /** What the pages of one refusal have in common. */
  readonly shared?: string;
  /** A name is the only evidence. */
  readonly isGuess?: boolean;
}

export function findRefusals(graph: Graph): Refusal[] {
  const groups = new Map<string, Sign & { nodes: number[] }>();
  const isTarget = new Uint8Array(graph.size);
  const signOfRedirect = redirectSigns(graph);
  for (let node = 0; node < graph.size; node++) {
    if (graph.external(node)) continue;
    const status = graph.status(node);
    let sign: Sign | undefined;
    if (status === 401 || status === 403) sign = mayBePage(graph, node) ? { kind: "status" } : undefined;
    else if (graph.state(node) === "redirect") {
      sign = signOfRedirect(node);
      if (sign) isTarget[endOfRedirects(graph, node)] = 1;
    } else if (isOwnHtml(graph, node) && !isTarget[node]) sign = signOfPage(graph, node);
    if (!sign) continue;
    const key = JSON.stringify(sign);
    const group = groups.get(key) ?? { ...sign, nodes: [] };
    groups.set(key, group);
    group.nodes.push(node);
  }
  const isWall = wallTest(graph, isTarget);
  return [...groups.values()]
    .filter(({ isGuess, nodes }) => !isGuess || areNotices(graph, nodes))
    .map(({ kind, nodes }) => ({ nodes, kind, isWall: isWall(kind, nodes) }));
}

const nameOf = (graph: Graph, node: number): string => squeezed(decoded(lastSegment(stemOf(graph.url(node)))));

/** A page whose URL says what its title says is a text about logging in or about maintenance. */
function signOfPage(graph: Graph, node: number): Sign | undefined {
  const { title = "", obstacle } = graph.facts(node, FACTS);
  if (obstacle === "login") return isLoginUrl(graph.url(node)) ? undefined : { kind: "login", shared: title };
  const login = graph.info.options.loggedIn ? undefined : nameInTitle(title);
  const name = login ?? nameInTitle(title, MAINTENANCE);
  if (name === undefined) return undefined;
  const [url, own] = [graph.url(node), nameOf(graph, node)];
  const isNamed = own.includes(name) || (own !== "" && name.includes(own)) || errorOf(url) !== undefined;
  if (isNamed || (login ? isLoginUrl(url) : namesMaintenance(url))) return undefined;
  return { kind: login ? "login" : "maintenance", shared: `${graph.linkCount(node)} ${title}`, isGuess: true };
}

/** A notice comes under several names, or leads to no page of the site but its start. */
function areNotices(graph: Graph, nodes: readonly number[]): boolean {
  if (new Set(nodes.map((node) => nameOf(graph, node))).size >= MIN_ALIKE) return true;
  const end = endOfRedirects(graph, nodes[0]);
  const isFurther = (link: number): boolean => link !== end && isOwnHtml(graph, link) && !isStart(graph, link);
  return isOwnHtml(graph, end) && !graph.links(end).some(isFurther);
}

/** Returns the test for whether a refusal is a wall. `isTarget` marks the notices that redirects lead to. */
function wallTest(graph: Graph, isTarget: Uint8Array): (kind: Refusal["kind"], nodes: readonly number[]) => boolean {
  const { starts, options } = graph.info;
  const isRead = (node: number): boolean => isOwnHtml(graph, node) && !isTarget[node];
  /** For each node, the number of pages that were read from it on. */
  let readFrom: Uint32Array | undefined;

  function isMost(nodes: readonly number[]): boolean {
    if (nodes.length < MIN_PAGES) return false;
    if (!readFrom) {
      readFrom = new Uint32Array(graph.size + 1);
      for (let node = graph.size - 1; node >= 0; node--) readFrom[node] = readFrom[node + 1] + Number(isRead(node));
    }
    const others = readFrom[nodes[0]] - nodes.filter(isRead).length;
    return nodes.length >= MIN_SHARE * (nodes.length + others);
  }

  function readsTwoPages(): boolean {
    const stems = new Set<string>();
    for (let node = 0; node < graph.size && stems.size < 2; node++) {
      if (isRead(node) && !graph.facts(node, FACTS).forwards && !errorOf(graph.url(node)))
        stems.add(stemOf(graph.url(node)));
    }
    return stems.size === 2;
  }

  return (kind, nodes) => {
    const hasOnlyStart = starts.length === 1 && (nodes[0] === 0 || nodes[0] === endOfRedirects(graph, 0));
    if (kind === "maintenance" || hasOnlyStart) return true;
    if (kind === "login") return options.loggedIn ? nodes.length >= MIN_ALIKE : isMost(nodes);
    // There is one refusal of this kind. Nothing but the home page was read, or a ban began on the way.
    if (!readsTwoPages()) return nodes.length > 1;
    return isMost(nodes) && (options.loggedIn === true || !isMembersArea(graph, nodes));
  };
}

/** Whether the pages share a folder in which nothing was read. */
function isMembersArea(graph: Graph, nodes: readonly number[]): boolean {
  let folder = `${stemOf(graph.url(nodes[0]))}/`;
  for (const node of nodes) {
    const url = `${stemOf(graph.url(node))}/`;
    while (!url.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, "");
  }
  for (let node = 0; node < graph.size; node++) {
    if (!isOwnHtml(graph, node) || isLoginUrl(graph.url(node))) continue;
    const url = `${stemOf(graph.url(node))}/`;
    if (url.startsWith(folder) && (url !== folder || isStart(graph, node))) return false;
  }
  return true;
}

/** Returns a function that gives the sign of a redirect to a notice. A chain counts at its first URL. */
function redirectSigns(graph: Graph): (node: number) => Sign | undefined {
  // Many redirects may end at one page, whose title is read from the file.
  const titles = new Map<number, string>();
  return (node) => {
    const [parent, end] = [graph.parent(node), endOfRedirects(graph, node)];
    if (end < 0 || (parent >= 0 && graph.state(parent) === "redirect")) return undefined;
    const [from, to] = [graph.url(node), graph.url(end)];
    // Most redirects only add a slash or change the host, and their titles are left alone.
    if (withoutOrigin(stemOf(from)) === withoutOrigin(stemOf(to)) && !to.includes("?")) return undefined;
    const title = titles.get(end) ?? graph.facts(end, FACTS).title ?? "";
    titles.set(end, title);
    if (isLoginUrl(to) || isLoginTitle(title))
      return isLoginUrl(from) || isLogoutUrl(from) ? undefined : { kind: "login", shared: pathOf(to) };
    if (isPermanentRedirect(graph.status(node) ?? 0) || namesMaintenance(from)) return undefined;
    if (!namesMaintenance(to) && !nameInTitle(title, MAINTENANCE)) return undefined;
    return { kind: "maintenance", shared: pathOf(to), isGuess: true };
  };
}
