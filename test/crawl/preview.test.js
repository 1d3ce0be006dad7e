import { join } from "node:path";
import { expect, test } from "vitest";
import { brief, briefly, checked } from "../support/check.js";
import { records, redirect, scratch, serve } from "../support/site.js";

/** Serves the preview of a site under `prefix`. Production is a server too, so that a request to it would show. */
async function preview(prefix, home = redirect(`${prefix}/`)) {
  const production = await serve(() => "", { address: "127.0.0.2" });
  const base = `${production.origin}/docs`;
  const twin = base.replace("http:", "https:");
  const site = await serve({
    "/": home,
    [`${prefix}/`]: [`${base}/`, "a", `${base}/a#gone`, `${twin}/a#here`, `${base}/lost`, "old", `${base}-old/`],
    [`${prefix}/a`]: `<p id="here"><link rel="canonical" href="${base}/a"><a href="${base}/a#self"></a>`,
    [`${prefix}/old`]: redirect(`${base}/new`),
    [`${prefix}/new`]: "",
    [`${prefix}/alone`]: "",
    [`${prefix}/sitemap.xml`]: `<sitemapindex><sitemap><loc>${base}/pages.xml</loc></sitemap></sitemapindex>`,
    [`${prefix}/pages.xml`]: `<urlset><url><loc>${base}/alone</loc></url><url><loc>${base}/a</loc></url></urlset>`,
  });
  const found = [`/a#gone in ${prefix}/:3`, `/lost in ${prefix}/:5`, `/a#self in ${prefix}/a:1`];
  return { site, production, baseUrl: `${base}/`, expected: found.map((one) => prefix + one) };
}

test.each(["", "/docs", "/pr-7/docs"])("checks production's URLs on a preview at %j", async (prefix) => {
  const { site, production, baseUrl, expected } = await preview(prefix);
  const { found, orphans } = await checked(site.origin, { baseUrl, external: true, sitemap: true, moved: true });
  expect(found.map(brief)).toEqual(expected);
  expect(JSON.stringify(orphans)).toContain(`${site.origin}${prefix}/alone`);
  expect(production.log).toEqual(["/docs-old/"]);
  expect(site.log).toEqual([...new Set(site.log)]);
});

test("a start URL may redirect to production, or be a sitemap of production's URLs", async () => {
  const { site, production, baseUrl, expected } = await preview("/docs", () => redirect(baseUrl, 301));
  expect(await briefly(site.origin, { baseUrl })).toEqual(expected);
  const nodes = await records(`${site.origin}/docs/sitemap.xml`, { baseUrl });
  expect(nodes.map(({ url }) => url.slice(site.origin.length))).toEqual([
    "/docs/sitemap.xml",
    "/docs/alone",
    "/docs/a",
  ]);
  expect(production.log).toEqual([]);
});

test.each([{}, { refresh: true }])("a root that is 404 gives way to the production path: %j", async (more) => {
  const { site, baseUrl, expected } = await preview("/docs", { status: 404 });
  const options = { baseUrl, db: join(scratch(), "site.db"), ...more };
  expect(await briefly(site.origin, options)).toEqual(expected);
  expect(await briefly(site.origin, options)).toEqual(expected);
});

test("runs again with the same mapping, and with no other", async () => {
  const { site, baseUrl, expected } = await preview("/docs");
  const db = join(scratch(), "site.db");
  await checked(site.origin, { baseUrl, db, maxPages: 2 });
  await expect(checked(site.origin, { db })).rejects.toThrow(`made with --base-url ${baseUrl}`);
  site.log.length = 0;
  expect(await briefly(site.origin, { baseUrl, db })).toEqual(expected);
  expect(site.log).toEqual([...new Set(site.log)]);
  expect(await briefly(site.origin, { baseUrl, db, refresh: true })).toEqual(expected);
});

test("a path alone is refused", async () => {
  await expect(checked("http://127.0.0.1:1/", { baseUrl: "/docs/" })).rejects.toThrow("https://example.com/docs/");
});
