import { beforeEach, expect, test } from "vitest";
import {
  boxes,
  details,
  htmlOf,
  htmlOfPages,
  inBrowser,
  listed,
  rows,
  select,
  sitemapOf,
  soon,
  titled,
} from "../support/explorer.js";

const posts = Array.from({ length: 60 }, (_, post) => `/blog/post-${post}`);
const PAGES = {
  "/": titled("Home", "/docs/", "/blog/", "/old", "/style.css", "https://other.example/a", "https://other.example/b"),
  "/docs/": titled("Manual", "/docs/install", "/docs/gone", "/docs/private", "/"),
  "/docs/install": titled("Getting started", "/docs/%E6%97%A5%E6%9C%AC", "/docs/gone", "/"),
  "/docs/%E6%97%A5%E6%9C%AC": titled("Japan", "/style.css", "mailto:me@other.example"),
  "/docs/private": [403],
  "/blog/": titled("Blog", ...posts),
  ...Object.fromEntries(posts.map((post) => [post, titled("A post", "/")])),
  "/old": [301, { location: "/older" }],
  "/older": [302, { location: "/new" }],
  "/new": titled("New", "/"),
  "/lost": titled("Lost", "/"),
  "/style.css": [200, { "content-type": "text/css" }, ""],
  "/sitemap.xml": sitemapOf("/lost"),
};

const box = (page, name) => page.getByRole("treeitem", { name });
const picture = (page) => page.locator("canvas").evaluate((canvas) => canvas.toDataURL());

inBrowser("the explorer", (open) => {
  let origin;
  let html;
  beforeEach(async () => {
    ({ origin, html } = await htmlOfPages(PAGES, { sitemap: true }));
  });

  test("summarises the site, and lists what a figure counts", async () => {
    const page = await open(html);
    const text = async (name) => (await page.getByRole("region", { name }).innerText()).replace(/\s+/g, " ");
    expect(await page.locator(".figures > *").allTextContents()).toEqual([
      "67 pages",
      "1 broken URL",
      "75 URLs",
      "139 links",
    ]);
    expect(await text("URLs by state")).toContain("68 ok, 2 redirect, 1 broken, 1 blocked, 3 skipped");
    expect(await text("URLs by type")).toMatch(/text\/html \d+ text\/css 1$/);
    expect(await text("External hosts")).toMatch(/1 other.example 2$/);
    expect(await text("Most linked")).toMatch(/^most linked \/ 64 \/docs\/ 1 /i);
    expect(await listed(page, "Redirect chains")).toEqual(["/old", "/older", "/new"]);
    // The page that returns 403 may link to /lost.
    expect(await text("Orphans")).toContain("Not known");
    expect(await listed(page, "Dead ends")).toEqual(["/docs/日本"]);
    expect(await page.getByRole("note").count()).toBe(0);

    await page.getByRole("button", { name: "Depth 3: 1 page" }).click();
    await soon(() => rows(page)).toEqual([`${origin}/docs/日本`]);
    await page.getByRole("button", { name: "other.example" }).click();
    await soon(() => rows(page)).toEqual(["https://other.example/a", "https://other.example/b"]);
  });

  test("treats an invalid URL as neither a host nor a link", async () => {
    const tab = await open(
      (await htmlOfPages({ "/": titled("Home", "http://[bad/a", "https://other.example/") })).html,
    );
    expect(await tab.getByRole("region", { name: "External hosts" }).innerText()).toMatch(
      /^external hosts\s+1\s+other.example\s+1$/i,
    );
    await tab.getByRole("searchbox").fill("bad");
    await tab.keyboard.press("Enter");
    expect(await tab.locator(".address").evaluate((address) => [address.tagName, address.textContent])).toEqual([
      "SPAN",
      "http://[bad/a",
    ]);
  });

  test("searches URLs and titles, and filters by state", async () => {
    const page = await open(html);
    const search = page.getByRole("searchbox");
    await search.pressSequentially("INSTALL");
    await soon(() => rows(page)).toEqual([`${origin}/docs/install`]);
    expect(await page.getByText(`${origin}/docs/install`).isVisible()).toBe(true);
    for (const query of ["日本", "%e6%97", "docs japan"]) {
      await search.fill(query);
      await soon(() => rows(page)).toEqual([`${origin}/docs/日本`]);
    }
    await search.fill("no such page");
    expect(await page.getByRole("status").innerText()).toBe("0 of 75 URLs");
    await search.fill("");
    await page.getByRole("button", { name: "broken 1", exact: true }).click();
    await page.getByRole("button", { name: "blocked 1" }).click();
    await soon(() => boxes(page, 3)).toEqual(["gone, 1 broken", "private"]);
    await page.getByRole("tab", { name: "Table" }).click();
    await soon(() => rows(page)).toEqual([`${origin}/docs/gone`, `${origin}/docs/private`]);
    await page.getByRole("button", { name: "Clear" }).click();
    expect(await page.getByRole("grid").getAttribute("aria-rowcount")).toBe("76");
  });

  test("sorts the table, and shows a row's title, status, click path and links", async () => {
    const page = await open(html);
    await page.getByRole("tab", { name: "Table" }).click();
    const sorter = page.getByRole("columnheader").getByRole("button", { name: "Out" });
    await sorter.click();
    expect((await rows(page)).slice(0, 3)).toEqual([`${origin}/blog/`, `${origin}/`, `${origin}/docs/`]);
    await sorter.click();
    expect((await rows(page))[0]).toBe(`${origin}/style.css`);

    await page.getByRole("searchbox").fill("install");
    await page.getByRole("row", { name: "Getting started" }).click();
    expect(await details(page).getByRole("heading", { level: 2 }).innerText()).toBe("Getting started");
    expect(await details(page).innerText()).toContain("200 ok · text/html");
    expect(await details(page).getByRole("link").getAttribute("href")).toBe(`${origin}/docs/install`);
    expect(await listed(page, "Click path")).toEqual(["/", "/docs/", "/docs/install"]);
    expect(await listed(page, "Links to")).toEqual(["/docs/日本", "/docs/gone", "/"]);
    await details(page).getByRole("button", { name: "/docs/gone" }).click();
    expect(await details(page).innerText()).toContain("404 broken");
    expect(await listed(page, "Linked from")).toEqual(["/docs/", "/docs/install"]);

    await select(page, "/new");
    expect(await listed(page, "Click path")).toEqual(["/", "/old", "/older", "/new"]);
    expect(await details(page).innerText()).toContain("1 click from the start");
    await select(page, "home");
    await details(page).getByRole("button", { name: "Show 56 more" }).click();
    expect(await listed(page, "Linked from")).toHaveLength(64);
  });

  test("unfolds, selects, folds, moves and zooms with a mouse", async () => {
    const page = await open(html);
    const blog = box(page, "blog/, 61 URLs");
    const before = await picture(page);
    await blog.click({ position: { x: (await blog.boundingBox()).width - 10, y: 10 } });
    await soon(() => blog.getAttribute("aria-expanded")).toBe("false");
    expect(await boxes(page)).not.toContain("post-0");
    expect(await picture(page)).not.toBe(before);
    expect(await details(page).isVisible()).toBe(false);
    await blog.click();
    const more = box(page, /^4\d more/);
    const next = `post-${60 - Number.parseInt(await more.getAttribute("aria-label"), 10)}`;
    await more.click();
    await box(page, next).click();
    expect(await details(page).getByRole("link").innerText()).toBe(`${origin}/blog/${next}`);

    const selected = page.getByRole("treeitem", { selected: true });
    await soon(() => selected.getAttribute("aria-label")).toBe(next);
    const { x, y, height } = await selected.boundingBox();
    await page.mouse.move(x + 5, y + 5);
    await page.mouse.down();
    await page.mouse.move(x - 45, y - 95, { steps: 3 });
    await page.mouse.up();
    await soon(async () => (await selected.boundingBox())?.y).toBeCloseTo(y - 100, 0);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -100);
    await soon(async () => (await selected.boundingBox())?.height).toBeGreaterThan(height * 1.2);
  });

  test("works by keyboard alone", async () => {
    const page = await open(html);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const cursor = () =>
      page.evaluate(() => document.getElementById(document.activeElement.getAttribute("aria-activedescendant"))?.title);
    for (let tab = 0; tab < 60 && !(await cursor()); tab++) await press("Tab");
    await press("ArrowLeft");
    await soon(() => boxes(page, 2)).not.toContain("blog/, 61 URLs");
    await press("ArrowRight", "ArrowRight");
    await soon(cursor).toBe("blog/, 61 URLs");
    await press("Enter");
    expect(await details(page).getByRole("heading", { level: 2 }).innerText()).toBe("Blog");
    await press("Escape");
    expect(await details(page).isVisible()).toBe(false);

    await press("/", "p", "o", "s", "t", "-", "ArrowDown", "End", "ArrowUp", "Enter");
    expect(await details(page).getByRole("link").innerText()).toBe(`${origin}/blog/post-58`);
    await page.getByRole("tab", { name: "Table" }).press("ArrowLeft");
    await soon(() => page.getByRole("treeitem", { selected: true }).getAttribute("aria-label")).toBe("post-58");
  });

  test("fits a phone, and works by touch", async () => {
    const page = await open(html, { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true });
    const width = () => page.evaluate(() => document.documentElement.scrollWidth);
    const docs = box(page, "docs/");
    const { x, y, height } = await docs.boundingBox();
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...spans) =>
      session.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: spans.map((span, id) => ({ id, x: x + 20, y: y + span })),
      });
    await touch("touchStart", -40, 40);
    await touch("touchMove", -60, 60);
    await touch("touchEnd");
    await soon(async () => (await docs.boundingBox())?.height).toBeCloseTo(height * 1.5, 0);

    await docs.tap({ position: { x: 30, y: 10 } });
    await soon(() => boxes(page, 3)).toContain("install");
    expect(await details(page).getByRole("heading", { level: 2 }).innerText()).toBe("Manual");
    expect(await width()).toBe(360);
    await page.getByRole("button", { name: "Close details" }).tap();
    for (const name of ["Table", "Summary"]) {
      await page.getByRole("tab", { name }).tap();
      expect(await page.getByRole("tabpanel").getAttribute("aria-label")).toBe(name);
      expect(await width()).toBe(360);
    }
  });

  test("follows the system's light or dark theme, on the map too, and can be switched", async () => {
    const page = await open(html, { colorScheme: "dark" });
    const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    const dark = await picture(page);
    expect(await red()).toBeLessThan(50);
    await page.getByRole("button", { name: "light and dark" }).click();
    expect(await red()).toBeGreaterThan(200);
    await soon(async () => (await picture(page)) === dark).toBe(false);
  });

  test("shows hostile titles and URLs as text", async () => {
    const title = `</script><img src=x onerror=alert(1)><!--<script>"'`;
    const { html } = await htmlOfPages({
      "/": titled(`${title.replaceAll("<", "&lt;")}\u202e`, "javascript:alert(2)", "data:text/html,<b>", "http://<i>"),
    });
    const shown = await open(html);
    await select(shown, "onerror");
    expect(await details(shown).getByRole("heading", { level: 2 }).innerText()).toBe(`${title}\\u202e`);
    for (const url of ["javascript:alert(2)", "data:text/html,<b>", "http://<i>"]) {
      await select(shown, url);
      expect(await details(shown).locator(".address").innerText()).toBe(url);
      if (!url.startsWith("http")) expect(await shown.locator("a").count()).toBe(0);
    }
    expect(await shown.locator("img").count()).toBe(0);
  });

  test("keeps a hostile start URL as text, with scripts and without", async () => {
    const start = "http://h/</noscript></script><!--<script><img src=x>";
    const html = await htmlOf(start, { source: { [start]: [] }, title: `</title>${start}` });
    const [page, plain] = [await open(html), await open(html, { javaScriptEnabled: false })];
    expect(await page.title()).toBe(`</title>${start} · sitetrie`);
    expect(await boxes(page)).toEqual([start.slice("http://".length)]);
    expect(await plain.locator("li").allInnerTexts()).toEqual([start]);
  });

  test("gives the shortest click path of a depth-first crawl", async () => {
    const [a, b, c, d] = ["", "b", "c", "d"].map((path) => `http://h/${path}`);
    const page = await open(await htmlOf(a, { order: "dfs", source: { [a]: [b, d], [b]: [c], [c]: [d] } }));
    await select(page, d);
    expect(await listed(page, "Click path")).toEqual(["/", "/d"]);
  });
});
