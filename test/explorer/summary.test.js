import { check } from "sitetrie";
import { expect, test } from "vitest";
import {
  boxes,
  details,
  groups,
  htmlOf,
  htmlOfPages,
  inBrowser,
  listed,
  matchCount,
  rows,
  select,
  sitemapOf,
  soon,
  titled,
} from "../support/explorer.js";
import { range } from "../support/graphs.js";
import { serve } from "../support/site.js";

const to = (location) => [302, { location }];
const labels = (page) => page.locator(".column button").evaluateAll((bars) => bars.map((bar) => bar.ariaLabel));
const CHAIN = {
  "/": titled("Home", "/a"),
  "/a": titled("A", "/b"),
  "/b": titled("B", "/c"),
  "/c": titled("C", "/"),
  "/lost": titled("Lost", "/found"),
  "/found": titled("Found", "/"),
  "/sitemap.xml": sitemapOf("/c", "/lost"),
};

inBrowser("the explorer's summary", (open) => {
  test("counts the pages that readers see, and leads the map with them", async () => {
    const json = range(30, (at) => `/wp-json/${at}`);
    const page = await open(
      (
        await htmlOfPages({
          "/": titled("Home", ...json, "/feed", "/?p=1", "/index.html", "/blog/a", "/blog/b"),
          ...Object.fromEntries(json.map((path) => [path, [200, { "content-type": "application/json" }, "{}"]])),
          "/feed": [200, { "content-type": "application/rss+xml" }, "<rss/>"],
          "/?p=1": to("/blog/a"),
          "/index.html": titled("Home", "/"),
          "/blog/a": titled("A", "/"),
          "/blog/b": titled("B", "/"),
        })
      ).html,
    );
    expect((await boxes(page, 2))[0]).toBe("blog/, 2 URLs");
    expect(await labels(page)).toEqual(["Depth 0: 1 page", "Depth 1: 2 pages"]);
    await page.getByRole("button", { name: "3 pages" }).click();
    expect(await matchCount(page)).toBe("3 of 36 URLs");
  });

  test("gives an orphan, and the pages that only it links to, no depth", async () => {
    const page = await open((await htmlOfPages(CHAIN, { sitemap: true })).html);
    expect(await listed(page, "Orphans")).toEqual(["/lost"]);
    expect(await labels(page)).toEqual([...range(4, (depth) => `Depth ${depth}: 1 page`), "No click path: 2 pages"]);
    await select(page, "/lost");
    expect(await details(page).innerText()).not.toContain("depth");
  });

  test("says that a crawl was cut, and then claims no orphans", async () => {
    const page = await open((await htmlOfPages(CHAIN, { sitemap: true, depth: 1 })).html);
    expect(await page.getByRole("note").innerText()).toMatch(
      /^This crawl was cut short: 1 URL was left out .* --depth/,
    );
    expect(await page.getByRole("region", { name: "Orphans" }).innerText()).toMatch(/^orphans\s+Not known/i);
    await select(page, "/c");
    expect(await details(page).innerText()).toContain("No path from the start is known");
    expect(await details(page).innerText()).not.toContain("orphan");
  });

  test("calls no unread page a dead end, and no page an orphan that it may link to", async () => {
    const page = await open((await htmlOfPages(CHAIN, { sitemap: true, noDescend: "/b" }, check)).html);
    expect(await listed(page, "Dead ends")).toEqual([]);
    expect(await page.getByRole("region", { name: "Orphans" }).innerText()).toContain("Not known");
  });

  test("adds up the links to a page's URLs, and shows its findings under each", async () => {
    const about = titled("About", "/gone");
    const pages = {
      "/": titled("Home", "/news", "/about/", "/a", "/b"),
      "/a": titled("A", "/news", "/about/index.html"),
      "/b": titled("B", "/about/index.html"),
      "/news": titled("News"),
      "/about/": about,
      "/about/index.html": about,
    };
    const page = await open((await htmlOfPages(pages, {}, check)).html, { hash: "#url=/about/index.html" });
    expect(await page.getByRole("region", { name: "Most linked" }).getByRole("button").first().innerText()).toMatch(
      /^\/about\/\s+3$/,
    );
    expect(await listed(page, "Other URLs of this page")).toEqual(["/about/"]);
    expect(await page.getByRole("region", { name: "Findings on this page" }).innerText()).toContain("/gone");
  });

  test("finds the sections of a site whose start URL redirects to another origin", async () => {
    const site = await serve({ "/": ["/api/a", "/guide/a"], "/api/a": ["/x", "/y"], "/guide/a": ["/x"] });
    const old = await serve({ "/": { status: 301, headers: { location: `${site.origin}/` } } });
    const page = await open(await htmlOf(old.origin, {}, check), { hash: "#group=section" });
    expect(await groups(page)).toEqual(["/api/: 2 findings", "/guide/: 1 finding"]);
  });

  test("follows redirects for loops, clicks and dead ends, and ranks only pages as most linked", async () => {
    const style = '<link rel="stylesheet" href="/gone.css">';
    const moved = range(6, (at) => `/moved-${at}`);
    const { html, origin } = await htmlOfPages({
      "/": style + titled("Home", ...moved, "/loop", "/stuck"),
      ...Object.fromEntries(moved.map((path) => [path, to("/fine")])),
      "/fine": style + titled("Fine", "/", "/more"),
      "/more": style + titled("More", moved[0]),
      "/stuck": style + titled("Stuck", "/to-404"),
      "/to-404": to("/gone"),
      "/loop": to("/loop-2"),
      "/loop-2": to("/loop-3"),
      "/loop-3": to("/loop"),
    });
    const page = await open(html);
    expect(await listed(page, "Dead ends")).toEqual(["/stuck"]);
    expect(await listed(page, "Most linked")).toEqual(["/fine", "/", "/stuck", "/more"]);
    await page.getByRole("button", { name: "List the redirects of all 8" }).click();
    await soon(() => rows(page)).toEqual(expect.arrayContaining(["/loop", "/loop-3"].map((path) => origin + path)));
    expect(await matchCount(page)).toMatch(/^10 of/);
    await select(page, "loop-3");
    expect(await details(page).innerText()).toContain("1 click from the start");
  });
});
