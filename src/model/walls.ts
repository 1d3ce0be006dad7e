// A wall is a login page, a maintenance page or a firewall that responds in place of the site's pages. A members' area
// is not one.

import type { FactName } from "../core/facts.js";
import { type Graph, isOwnHtml } from "../core/graph.js";
import { withoutOrigin } from "../core/origin.js";
import { endOfRedirects, isPermanentRedirect } from "../core/redirects.js";
import { decoded, lastSegment } from "../url/address.js";
import { MAINTENANCE, namesMaintenance } from "../url/maintenance.js";
import { errorOf, pathOf, stemOf } from "../url/page-urls.js";
import { isLoginTitle, isLoginUrl, isLogoutUrl, nameInTitle, squeezed } from "../url/session-urls.js";
import { addTo } from "../util/collections.js";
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

export function findRefusals(graph: Graph): Refusal[] {
  // A key is a kind and what the pages share. It ends in a question mark if a name is the only evidence.
  const groups = new Map<string, number[]>();
  const isTarget = new Uint8Array(graph.size);
  const keyOfRedirect = redirectKeys(graph);
  for (let node = 0; node < graph.size; node++) {
    if (graph.external(node)) continue;
    const status = graph.status(node);
    let key: string | undefined;
    if (status === 401 || status === 403) key = mayBePage(graph, node) ? "status" : undefined;
    else if (graph.state(node) === "redirect") {
      key = keyOfRedirect(node);
      if (key) isTarget[endOfRedirects(graph, node)] = 1;
    } else if (isOwnHtml(graph, node) && !isTarget[node]) key = keyOfPage(graph, node);
    if (key) addTo(groups, key, node);
  }
  return [...groups]
    .filter(([key, nodes]) => !key.endsWith("?") || areNotices(graph, nodes))
    .map(([key, nodes]) => {
      const kind = key.split(" ", 1)[0] as Refusal["kind"];
      return { nodes, kind, isWall: kind === "maintenance" || isWall(graph, kind, nodes, isTarget) };
    });
}

const nameOf = (graph: Graph, node: number): string => squeezed(decoded(lastSegment(stemOf(graph.url(node)))));

/** A page whose URL says what its title says is a text about logging in or about maintenance. */
function keyOfPage(graph: Graph, node: number): string | undefined {
  const { title = "", obstacle } = graph.facts(node, FACTS);
  if (obstacle === "login") return isLoginUrl(graph.url(node)) ? undefined : `login ${title}.`;
  const login = graph.info.options.loggedIn ? undefined : nameInTitle(title);
  const name = login ?? nameInTitle(title, MAINTENANCE);
  if (name === undefined) return undefined;
  const [url, own] = [graph.url(node), nameOf(graph, node)];
  const isNamed = own.includes(name) || (own !== "" && name.includes(own)) || errorOf(url) !== undefined;
  if (isNamed || (login ? isLoginUrl(url) : namesMaintenance(url))) return undefined;
  return `${login ? "login" : "maintenance"} ${graph.linkCount(node)} ${title}?`;
}

/** A notice comes under several names, or leads to no page of the site but its start. */
function areNotices(graph: Graph, nodes: readonly number[]): boolean {
  if (new Set(nodes.map((node) => nameOf(graph, node))).size >= MIN_ALIKE) return true;
  const end = endOfRedirects(graph, nodes[0]);
  const isFurther = (link: number): boolean => link !== end && isOwnHtml(graph, link) && !isStart(graph, link);
  return isOwnHtml(graph, end) && !graph.links(end).some(isFurther);
}

function isWall(graph: Graph, kind: Refusal["kind"], nodes: readonly number[], isTarget: Uint8Array): boolean {
  const { starts, options } = graph.info;
  if (starts.length === 1 && (nodes[0] === 0 || nodes[0] === endOfRedirects(graph, 0))) return true;
  if (kind !== "status" && options.loggedIn) return nodes.length >= MIN_ALIKE;
  const [isRefused, read] = [new Set(nodes), new Set<string>()];
  let later = 0;
  for (let node = 0; node < graph.size; node++) {
    if (!isOwnHtml(graph, node) || isTarget[node] || isRefused.has(node)) continue;
    if (node > nodes[0]) later++;
    if (read.size < 2 && !graph.facts(node, FACTS).forwards && !errorOf(graph.url(node)))
      read.add(stemOf(graph.url(node)));
  }
  const isMost = nodes.length >= MIN_PAGES && nodes.length >= MIN_SHARE * (nodes.length + later);
  if (kind !== "status") return isMost;
  // Nothing but the home page was read, or a ban began on the way.
  return read.size <= 1 ? nodes.length > 1 : isMost && (options.loggedIn === true || !isMembersArea(graph, nodes));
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

/** Returns a function that gives the key of a redirect to a notice. A chain counts at its first URL. */
function redirectKeys(graph: Graph): (node: number) => string | undefined {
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
      return isLoginUrl(from) || isLogoutUrl(from) ? undefined : `login ${pathOf(to)}.`;
    if (isPermanentRedirect(graph.status(node) ?? 0) || namesMaintenance(from)) return undefined;
    return namesMaintenance(to) || nameInTitle(title, MAINTENANCE) ? `maintenance ${pathOf(to)}?` : undefined;
  };
}
