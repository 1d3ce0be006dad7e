import { join } from "node:path";
import { expect, test } from "vitest";
import { brief, briefly, checked, folder } from "../support/check.js";
import { records, redirect, scratch, serve } from "../support/site.js";

const noDescend = "/api/**";
const ROUTES = {
  "/": ["/api/a#nowhere", "/api/gone", "/api/old", "/b"],
  "/api/a": ["/api/deeper", "/broken"],
  "/api/old": redirect("/c"),
  "/b": "",
  "/c": ["/lost"],
};
const FOUND = ["/api/gone in /:2", "/lost in /c:1"];

test.each([{}, { threads: 2 }, { order: "dfs" }])("requests matching URLs and does not read them: %j", async (more) => {
  const site = await serve(ROUTES);
  expect(await briefly(site.origin, { noDescend, ...more })).toEqual(FOUND);
  expect(site.log.sort()).toEqual(["/", "/api/a", "/api/gone", "/api/old", "/b", "/c", "/lost"]);
});

test("is stored with the crawl, which resumes to the same result", async () => {
  const site = await serve(ROUTES);
  const db = join(scratch(), "site.db");
  await checked(site.origin, { noDescend, db, maxPages: 2 });
  await expect(checked(site.origin, { db })).rejects.toThrow("made with --no-descend /api/**");
  expect(await briefly(site.origin, { noDescend, db })).toEqual(FOUND);
});

test("a start URL's redirect is read, even if another start URL links to it first", async () => {
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 100, redirect("/home")));
  const site = await serve({ "/": ["/home"], "/start": slowly, "/home": ["/a"], "/a": ["/b"] });
  const delivered = [];
  const onPage = ({ url }) => delivered.push(new URL(url).pathname);
  await records([site.origin, `${site.origin}/start`], { noDescend: "/**", onPage });
  expect(site.log.sort()).toEqual(["/", "/a", "/home", "/start"]);
  expect(delivered.sort()).toEqual(["/", "/home"]);
});

test("a matching page of a sitemap is requested, and is no orphan", async () => {
  const sitemap = (_, { headers }) => `<urlset><url><loc>http://${headers.host}/api/a</loc></url></urlset>`;
  const site = await serve({ ...ROUTES, "/": "", "/sitemap.xml": sitemap });
  const { found, orphans } = await checked(site.origin, { noDescend, sitemap: true });
  expect([found, orphans, site.log.at(-1)]).toEqual([[], [], "/api/a"]);
});

test("in a folder, matching files are looked up, and are no orphans", async () => {
  const files = {
    "index.html": ["api/a.html#x", "api/b.html"],
    "api/a.html": ["no"],
    "api/c.html": ["no"],
    "d.html": "",
  };
  const { found, orphans } = await checked(folder(files), { noDescend });
  expect(found.map(brief)).toEqual(["/api/b.html in /:2"]);
  // The unread api/a.html may link to d.html.
  expect(orphans).toEqual([]);
  const unlinked = await checked(folder({ ...files, "index.html": ["api/b.html"] }), { noDescend });
  expect(unlinked.orphans).toEqual([expect.stringContaining("d.html")]);
});
