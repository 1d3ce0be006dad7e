// Random sites with copies, redirects, stubs and error pages, and what is true of them by construction.
import { prose, sitemap } from "./audit.js";
import { anchors, redirect, seeded } from "./site.js";

/** Each way to link to the page `/pN/`, with the route that it needs. `html` is the page itself. */
const WAYS = [
  (n) => [`/p${n}/`],
  (n, html) => [`/p${n}/index.html`, html],
  (n, html) => [`/print/${n}`, html],
  (n, html) => [`/p${n}/?from=menu`, html],
  (n) => [`/old/${n}`, redirect(`/p${n}/`, 301)],
  (n) => [`/stub/${n}.html`, `<title>Moved</title><meta http-equiv="refresh" content="0; url=/p${n}/">`],
];

export const pathOf = (n) => `/p${n}/`;

/** Page 0 is the start. `links[n]` holds the pages that page `n` links to, and the sitemap lists every page. */
export function randomSite(seed, size = 14) {
  const pick = seeded(seed);
  const links = Array.from({ length: size }, () => []);
  for (let n = 1; n < size; n++) if (pick(8) > 0) links[Math.max(0, n - 1 - pick(3))].push(n);
  for (let extra = 0; extra < 3; extra++) links[pick(size)].push(pick(size));
  const ways = links.map((targets) => targets.map(() => pick(WAYS.length)));
  const listed = links.map((_, n) => (n === 0 ? 0 : pick(WAYS.length)));
  const site = { links, size, extra: links.map(() => []) };

  site.routes = () => {
    const htmlOf = (n) =>
      `<html lang="en"><title>Page ${n}</title><link rel="canonical" href="${pathOf(n)}"><h1>Page ${n}</h1>` +
      `<p>zebra ${prose(seed * 100 + n)}</p>` +
      anchors(...links[n].map((to, at) => WAYS[ways[n][at] ?? 0](to)[0]), ...site.extra[n]);
    const routes = { "/404.html": "<title>Not found</title><p>zebra" };
    for (let n = 0; n < size; n++) {
      for (const way of WAYS) {
        const [path, reply = htmlOf(n)] = way(n, htmlOf(n));
        routes[path] = reply;
      }
    }
    routes["/sitemap.xml"] = sitemap("/404.html", ...listed.map((way, n) => WAYS[way](n)[0]));
    return routes;
  };

  /** The clicks to each page, or -1. */
  site.clicks = () => {
    const clicks = links.map((_, n) => (n === 0 ? 0 : -1));
    const queue = [0];
    for (const n of queue) {
      for (const to of links[n]) {
        if (clicks[to] >= 0) continue;
        clicks[to] = clicks[n] + 1;
        queue.push(to);
      }
    }
    return clicks;
  };
  return site;
}
