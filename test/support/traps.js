// Sites with endlessly many URLs. Each part is `{ entry, real, respond(url) }`, where `real` lists the pages to be found.
import { hash } from "node:crypto";
import { anchors, redirect, seeded, serve } from "./site.js";

export const range = (length, item) => Array.from({ length }, (_, n) => item(n));
export const links = (hrefs) => anchors(...hrefs.map((href) => href.replaceAll("&", "&amp;")));
/** Text without a digit that no other key has. */
export const wordsFor = (key) => hash("md5", String(key)).replace(/\d/g, (digit) => "ghijklmnop"[digit]);
const numberIn = (url, name) => Number(url.searchParams.get(name) ?? 0);

/**
 * A shop on one path: filters that combine, and a list whose pages name the first as their canonical. The pages from
 * `stale` to `stale + 20` only repeat the first products.
 */
export function shop({ pages = 30, stale = pages, productsFirst = false } = {}) {
  const filters = ["color", "size", "brand", "fit", "cloth", "sale", "stock"];
  const productsOn = (page) =>
    range(2, (n) => `/shop?item=${wordsFor(page >= stale && page < stale + 20 ? n : [page, n])}`);
  return {
    entry: "/shop",
    real: range(pages, productsOn).flat(),
    respond(url) {
      if (url.pathname !== "/shop") return undefined;
      if (url.searchParams.has("item")) return `<p>${wordsFor(url.search)}${links(["/shop"])}`;
      const changed = (name, value) =>
        `/shop?${new URLSearchParams({ ...Object.fromEntries(url.searchParams), [name]: value })}`;
      const isFiltered = filters.some((name) => url.searchParams.has(name));
      const page = isFiltered ? 0 : numberIn(url, "page");
      const next = isFiltered || page + 1 === pages ? [] : [changed("page", page + 1)];
      const lists = [filters.map((name) => changed(name, "a")), next, productsOn(page)];
      return `<title>Shop</title><link rel="canonical" href="/shop">${links((productsFirst ? lists.reverse() : lists).flat())}`;
    },
  };
}

/** A calendar with dates in its paths, and an event in each of these months after its first. */
export function calendar(eventMonths = [0, 3, 40]) {
  const pathOf = (month) => `/cal/${Math.floor(month / 12)}-${String((month % 12) + 1).padStart(2, "0")}`;
  const first = 2030 * 12;
  return {
    entry: pathOf(first),
    real: eventMonths.map((month) => `/event/${wordsFor(month)}`),
    respond({ pathname }) {
      if (pathname.startsWith("/event/")) return `<p>${pathname}`;
      const [, year, number, day] = /^\/cal\/(\d+)-(\d+)(\/\d+)?$/.exec(pathname) ?? [];
      if (!year) return undefined;
      if (day) return `<h1>${day.slice(1)}.${Number(number)}.${year}</h1><p>No events.`;
      const month = 12 * year + Number(number) - 1;
      const events = eventMonths.includes(month - first) ? [`/event/${wordsFor(month - first)}`] : [];
      const name = new Date(year, number - 1).toLocaleString("en", { month: "long" });
      return `<h1>${name} ${year}</h1>${links([pathOf(month + 1), ...range(2, (n) => `${pathname}/${n + 1}`), ...events])}`;
    },
  };
}

/** A folder that has a page for any path. The page quotes that path, and has relative links of every kind. */
export const soft404 = () => ({
  entry: "/old/x/",
  real: [],
  respond: ({ pathname }) =>
    pathname.startsWith("/old/") &&
    `<p>There is no ${pathname} here.${links(["contact.html", "about/", "docs/a.html", "../up/down/", "/"])}`,
});

/** An app that answers every path with its home page, whose pages and assets have relative URLs. */
export const fallback = () => ({
  entry: "/app/",
  real: [],
  respond: ({ pathname }) =>
    pathname.startsWith("/app/") &&
    `<p>Welcome. We open at ${range(30, String)}.${links([...range(8, (n) => `page${n}.html`), ...range(6, (n) => `img/d${n}/x${n + 10}.png`), "css/a.css?v=2", "js/a.js?v=2"])}`,
});

/** A login page that quotes where it will return to, and that is reached through a redirect. */
export const nestedNext = () => ({
  entry: "/login?next=%2F",
  real: [],
  respond({ pathname, search, searchParams }) {
    if (pathname === "/join") return redirect(`/signup${search}`);
    if (pathname !== "/login" && pathname !== "/signup") return undefined;
    const targets = ["/login", "/join"].map((path) => `${path}?next=${encodeURIComponent(pathname + search)}`);
    return `<p>You will return to ${searchParams.get("next")}.${links(targets)}`;
  },
});

/** A wiki on one path. Only its nested index leads to the articles, and each page has its own view of that index. */
export function wiki() {
  const childrenOf = (folder) => range(4, (n) => `${folder}:${"wxyz"[n]}`);
  const articles = childrenOf("").flatMap(childrenOf).flatMap(childrenOf);
  const tools = (id) => range(8, (n) => `/wiki?id=${id}&do=tool${n}`);
  return {
    entry: "/wiki?id=start",
    real: articles.map((id) => `/wiki?id=${id}`),
    respond({ pathname, searchParams }) {
      if (pathname !== "/wiki") return undefined;
      const { id, idx, do: tool } = Object.fromEntries(searchParams);
      if (idx === undefined && !tool) return `<p>${wordsFor(id)}${links([...tools(id), `/wiki?id=${id}&idx=`])}`;
      const entryOf = (name) => (articles.includes(name) ? `/wiki?id=${name}` : `/wiki?id=${id}&idx=${name}`);
      const hrefs = tool ? range(8, (n) => `/wiki?id=${id}&do=${tool}&tab=${n}`) : childrenOf(idx).map(entryOf);
      return `<meta name="robots" content="noindex,nofollow">${links(hrefs)}`;
    },
  };
}

/** An endless family whose pages are of every kind, by chance. Only a few of them have text or lead out of it. */
export function maze(seed) {
  return {
    entry: "/maze?a=0",
    real: [],
    respond({ pathname, search }) {
      if (pathname.startsWith("/room/")) return `<p>${pathname}`;
      if (pathname !== "/maze") return undefined;
      const pick = seeded(hash("md5", seed + search, "buffer").readUInt32LE());
      const next = () => `/maze?${"abc"[pick(3)]}=${pick(700)}${pick(2) ? "" : `&d=${pick(2)}`}`;
      const kind = pick(40);
      if (kind === 0) return redirect(next());
      if (kind === 1) return { status: 404 };
      const head = ["", "", '<meta name="robots" content="noindex">', '<meta name="robots" content="nofollow">'][
        pick(4)
      ];
      const rooms = kind < 5 ? [`/room/${pick(4)}`] : [];
      return `${head}<p>${kind > 35 ? wordsFor(pick(4)) : ""}${links([...range(4, next), ...rooms])}`;
    },
  };
}

/** Serves the parts under one start page, with ETags. `routes` come first. */
export async function serveTraps(parts, routes = {}) {
  const site = await serve((path, request) => {
    const url = new URL(path, "http://site.test");
    const own = path === "/" ? `<title>Home</title>${links(parts.map(({ entry }) => entry))}` : undefined;
    const body = routes[path] ?? own ?? parts.map((part) => part.respond(url)).find(Boolean);
    if (typeof body !== "string") return body;
    const headers = { etag: `"${wordsFor(body)}"` };
    return request.headers["if-none-match"] === headers.etag ? { status: 304, headers } : { headers, body };
  });
  return { ...site, real: parts.flatMap(({ real }) => real.map((path) => site.origin + path)) };
}
