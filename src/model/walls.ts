// A wall is a login page or a firewall that responds in place of the site's pages. A members' area is not one.

import type { FactName } from "../core/facts.js";
import { type Graph, isOwnHtml } from "../core/graph.js";
import { withoutOrigin } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";
import { pathOf, stemOf } from "../url/page-urls.js";
import { isLoginTitle, isLoginUrl, isLogoutUrl } from "../url/session-urls.js";
import { addTo } from "../util/collections.js";
import { isStart, mayBePage } from "./nodes.js";

/** With a cookie or login given, this many pages that ask for a login show that the session is not valid. */
const MIN_PAGES_LOGGED_IN = 3;
/** Otherwise it takes this many pages, which must be this share of all pages from the first of them on. */
const MIN_PAGES = 10;
const MIN_SHARE = 0.9;

const TITLE: readonly FactName[] = ["title", "obstacle"];

/** The pages that were turned away in one way. */
export interface Refusal {
  readonly nodes: readonly number[];
  /** They redirect to a login page, show one under their own URL, or return 401 or 403. */
  readonly kind: "redirect" | "form" | "status";
  readonly isWall: boolean;
}

export function findRefusals(graph: Graph): Refusal[] {
  const { loggedIn } = graph.info.options;
  const groups = new Map<string, number[]>();
  const isLoginTarget = new Uint8Array(graph.size);
  const loginPageOf = loginPageFinder(graph);
  for (let node = 0; node < graph.size; node++) {
    if (graph.external(node)) continue;
    const status = graph.status(node);
    if (status === 401 || status === 403) {
      if (mayBePage(graph, node)) addTo(groups, "status", node);
    } else if (graph.state(node) === "redirect") {
      const login = loginPageOf(node);
      if (login === undefined) continue;
      addTo(groups, `redirect ${login}`, node);
      isLoginTarget[endOfRedirects(graph, node)] = 1;
    } else if (loggedIn && isOwnHtml(graph, node)) {
      const { title = "", obstacle } = graph.facts(node, TITLE);
      if (obstacle === "login" && !isLoginUrl(graph.url(node)) && !isLoginTarget[node])
        addTo(groups, `form ${title}`, node);
    }
  }
  return Array.from(groups, ([key, nodes]) => {
    const kind = key.split(" ", 1)[0] as Refusal["kind"];
    return { nodes, kind, isWall: isWall(graph, kind, nodes, isLoginTarget) };
  });
}

function isWall(graph: Graph, kind: Refusal["kind"], nodes: readonly number[], isLoginTarget: Uint8Array): boolean {
  const { starts, options } = graph.info;
  if (starts.length === 1 && (nodes[0] === 0 || nodes[0] === endOfRedirects(graph, 0))) return true;
  if (kind !== "status" && options.loggedIn) return nodes.length >= MIN_PAGES_LOGGED_IN;
  let [read, later] = [0, 0];
  for (let node = 0; node < graph.size; node++) {
    if (!isOwnHtml(graph, node) || isLoginTarget[node]) continue;
    read++;
    if (node > nodes[0]) later++;
  }
  const isMost = nodes.length >= MIN_PAGES && nodes.length >= MIN_SHARE * (nodes.length + later);
  if (kind !== "status") return isMost;
  // Nothing but the home page was read, or a ban began on the way.
  return read <= 1 ? nodes.length > 1 : isMost && (options.loggedIn === true || !isMembersArea(graph, nodes));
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

/** Returns a function that gives the login page at which a node's redirects end. A chain counts at its first URL. */
function loginPageFinder(graph: Graph): (node: number) => string | undefined {
  // Many redirects may end at one page, whose title is read from the file.
  const titled = new Map<number, boolean>();
  function hasLoginTitle(node: number): boolean {
    if (!titled.has(node)) titled.set(node, isLoginTitle(graph.facts(node, TITLE).title ?? ""));
    return titled.get(node) === true;
  }
  return (node) => {
    const [parent, end] = [graph.parent(node), endOfRedirects(graph, node)];
    if (end < 0 || (parent >= 0 && graph.state(parent) === "redirect")) return undefined;
    const [from, to] = [graph.url(node), graph.url(end)];
    // Most redirects only add a slash or change the host, and their titles are left alone.
    if (withoutOrigin(stemOf(from)) === withoutOrigin(stemOf(to)) && !to.includes("?")) return undefined;
    const isLogin = isLoginUrl(to) || hasLoginTitle(end);
    return isLogin && !isLoginUrl(from) && !isLogoutUrl(from) ? pathOf(to) : undefined;
  };
}
