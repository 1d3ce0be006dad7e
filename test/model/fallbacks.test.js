import { check, crawl } from "sitetrie";
import { expect, test } from "vitest";
import { prose } from "../support/content.js";
import { anchors, joined, parseLines, serve } from "../support/site.js";

/** Serves `routes`, and for any other path the file of "/", as nginx's `try_files $uri /index.html` does. */
const serveApp = (routes) =>
  serve((path) => {
    if (path === "/robots.txt") return undefined;
    const file = path in routes ? path : "/";
    return { headers: { "content-type": "text/html", etag: `"${file}"` }, body: routes[file] };
  });
const pathsIn = async (site, origin) =>
  parseLines(await joined(site.format("pages"))).map(({ url }) => url.slice(origin.length));

test("a missing file for which the server sends the home page is a broken link, and no page", async () => {
  const home = `<title>Home</title><script src="/js/gone.js"></script>${anchors("a.html#form", "/old.html", "/route")}`;
  const { origin } = await serveApp({ "/": home, "/a.html": '<title>A</title><p id="form">Write to us.' });
  const site = await check(origin, { content: true });
  const found = [...site.findings()].filter(({ page }) => page !== `${origin}/route`);
  expect(found.map(({ problem, url, page }) => [problem, url, page])).toEqual([
    ["broken", `${origin}/js/gone.js`, `${origin}/`],
    ["broken", `${origin}/old.html`, `${origin}/`],
  ]);
  expect(await pathsIn(site, origin)).toEqual(["/", "/a.html", "/route"]);
  site.close();
});

test("pages that all have one ETag and one title are no fallbacks", async () => {
  const paths = ["/a.html", "/b.html", "/c.html"];
  const { origin } = await serve((path) => ({
    headers: { "content-type": "text/html", etag: '"release-7"' },
    body: `<title>Shop</title>${path}${anchors(...paths)}`,
  }));
  const site = await check(origin);
  expect(site.findings().summary()).toMatchObject({ verdict: "clean", pages: 4 });
  site.close();
});

test("a home page that is sent for many routes keeps its text, and /index is its copy", async () => {
  const routes = ["/index", "/a", "/b", "/c", "/d", "/e", "/f"];
  const { origin } = await serveApp({ "/": `<div>${anchors(...routes)}</div><div><p>${prose("boats")}</div>` });
  const site = await crawl(origin, { content: true });
  expect(parseLines(await joined(site.format("pages")))[0].text).toContain("boats");
  expect(await pathsIn(site, origin)).toEqual(["/", ...routes.slice(1)]);
  site.close();
});

test("a start page that only forwards to another host passes no check, and gives no sitemap", async () => {
  const { origin } = await serve({ "/": '<meta http-equiv="refresh" content="0; url=https://shop.test/en/">' });
  const site = await check(origin);
  expect(site.findings().summary()).toMatchObject({ verdict: "incomplete", gaps: [{ reason: "no-pages" }] });
  await expect(async () => joined(site.format("sitemap"))).rejects.toThrow("--base-url");
  site.close();
});
