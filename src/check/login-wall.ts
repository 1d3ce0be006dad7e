import type { Graph } from "../core/graph.js";
import { isHtml } from "../core/media-types.js";
import { withoutOrigin, withoutQuery } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";
import { isLoginTitle, isLoginUrl, isLogoutUrl } from "../url/session-urls.js";
import { count } from "../util/text.js";
import type { Gap } from "./types.js";

/** With a cookie or login given, this many pages that redirect to a login page show that the session is not valid. */
const MIN_PAGES_LOGGED_IN = 3;
/**
 * Without one, a members' area is normal. It only counts if it has this many pages, and if they are this share of all
 * pages from its first one on.
 */
const MIN_PAGES = 10;
const MIN_SHARE = 0.9;

/** The pages that redirect to one login page. */
interface Wall {
  readonly login: string;
  readonly first: number;
  /** How many pages were read before `first`. */
  readonly readBefore: number;
  count: number;
}

/** Finds the login page that was served in place of the only start URL, or of many pages that are not ignored. */
export function findLoginWall(graph: Graph, isIgnored?: (url: string) => boolean): Gap | undefined {
  const walls = new Map<string, Wall>();
  // Many redirects may end at one page, whose title is read from the file.
  const titled = new Map<number, boolean>();
  function hasLoginTitle(node: number): boolean {
    if (!titled.has(node)) titled.set(node, isLoginTitle(graph.facts(node).title ?? ""));
    return titled.get(node) === true;
  }
  let read = 0;
  for (let node = 0; node < graph.size; node++) {
    const parent = graph.parent(node);
    // A chain of redirects counts once, at the URL that was linked.
    if (graph.external(node) || (parent >= 0 && graph.state(parent) === "redirect")) continue;
    const login = graph.state(node) === "redirect" ? loginPageFor(graph, node, hasLoginTitle) : undefined;
    if (login === undefined) {
      if (isHtml(graph.type(node))) read++;
    } else if (!isIgnored?.(graph.url(node))) {
      const wall = walls.get(login) ?? { login, first: node, readBefore: read, count: 0 };
      walls.set(login, wall);
      wall.count++;
    }
  }
  const { starts, options } = graph.info;
  const wall = [...walls.values()].find(({ first, count, readBefore }) => {
    if (first === 0 && starts.length === 1) return true;
    if (options.loggedIn) return count >= MIN_PAGES_LOGGED_IN;
    return isMost(count, read - readBefore);
  });
  if (wall) return { reason: "login", count: wall.count, url: graph.url(wall.first), redirect: wall.login };
  return options.loggedIn ? findRefusals(graph, isIgnored) : undefined;
}

/** Some sites respond to a session that has ended with 401 or 403, and not with a redirect. */
function findRefusals(graph: Graph, isIgnored?: (url: string) => boolean): Gap | undefined {
  let [first, refused, readAfter] = [-1, 0, 0];
  for (let node = 0; node < graph.size; node++) {
    if (graph.external(node)) continue;
    const status = graph.status(node);
    if ((status === 401 || status === 403) && !isIgnored?.(graph.url(node))) {
      if (refused++ === 0) first = node;
    } else if (refused > 0 && graph.state(node) === "ok" && isHtml(graph.type(node))) readAfter++;
  }
  return isMost(refused, readAfter) ? { reason: "login", count: refused, url: graph.url(first) } : undefined;
}

const isMost = (closed: number, read: number): boolean => closed >= MIN_PAGES && closed >= MIN_SHARE * (closed + read);

/** Returns the login page at which a page's redirects end, without the query, which usually names the page. */
function loginPageFor(graph: Graph, node: number, hasLoginTitle: (node: number) => boolean): string | undefined {
  const end = endOfRedirects(graph, node);
  if (end < 0) return undefined;
  const [from, to] = [graph.url(node), graph.url(end)];
  const [page, login] = [from, to].map(withoutQuery);
  // A title is read from the file, so it is left alone where the redirect only adds a slash or changes the host.
  const isLogin = isLoginUrl(to) || (pathOf(page) !== pathOf(login) && hasLoginTitle(end));
  return isLogin && !isLoginUrl(from) && !isLogoutUrl(from) ? login : undefined;
}

const pathOf = (url: string): string => withoutOrigin(url).replace(/\/$/, "");

export function loginSentence({ count: amount, url, redirect }: Gap): string {
  const cause = redirect
    ? `${count(amount, "page redirects", "pages redirect")} to the login page ${redirect}`
    : `${count(amount, "page")} refuse the cookie or login with 401 or 403`;
  const remedy = "To read what is behind it, give a valid session with -H, and add --refresh if the crawl is stored.";
  return `${cause} (${amount > 1 ? "the first is " : ""}${url}). ${remedy}`;
}
