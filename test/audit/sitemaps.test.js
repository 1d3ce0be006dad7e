import { audit, crawl } from "sitetrie";
import { expect, test } from "vitest";
import { alternate, audited, page } from "../support/audit.js";
import { folder } from "../support/check.js";
import { anchors, joined, parseLines, serve, sitetrie } from "../support/site.js";

const baseUrl = "https://shop.test/";
const listing = (...urls) => `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join("")}</urlset>`;

test("an entry without its closing slash lists its page, and is a fault on a host that is known to redirect it", async () => {
  const path = folder({
    "index.html": page("home", { links: ["/a/"] }),
    "a/index.html": page("a"),
    "sitemap.xml": listing(baseUrl, `${baseUrl}a`),
  });
  expect((await audited(path, { baseUrl })).brief).toEqual([]);
  expect((await audited(path, { baseUrl, host: "cloudflare" })).brief).toContain("bad-sitemap-entry /a");
});

test("a sitemap whose pages are on another host gets a note", async () => {
  const notes = [];
  const path = folder({
    "index.html": page("home"),
    "sitemap.xml": listing("https://old.test/", "https://old.test/a"),
  });
  await audited(path, { baseUrl, onNote: (note) => notes.push(note) });
  expect(notes).toEqual([expect.stringContaining("lists 2 pages on other hosts, such as https://old.test/ .")]);
});

test("a verification file is no page, and a soft 404 is not written to a sitemap", async () => {
  const path = folder({
    "index.html": page("home", { links: ["/old.html"] }),
    "old.html": page("Page not found", { text: "Sorry." }),
    "google0123456789abcdef.html": "google-site-verification: google0123456789abcdef.html",
  });
  expect((await audited(path, { baseUrl })).brief).toEqual(["soft-404 /old.html"]);
  const site = await crawl(path, { baseUrl, facts: true });
  expect((await joined(site.format("sitemap"))).match(/(?<=<loc>)[^<]+/g)).toEqual([baseUrl]);
  site.close();
});

test("links that miss from a subfolder do not make its name the site's address", async () => {
  const body = '<img alt="" src="a.png"><img alt="" src="b.png">';
  const pages = { "index.html": page("home", { body, links: ["en/"] }), "en/index.html": page("en", { body }) };
  const site = await audit(folder({ ...pages, "a.png": "", "b.png": "" }), { baseUrl });
  expect(site.audit().summary()).toMatchObject({ broken: 2 });
  expect(site.audit().summary().baseUrl).toBeUndefined();
  site.close();
});

test.each([{}, { facts: true }])(
  "a directory listing is in a sitemap once, however it is sorted (%j)",
  async (options) => {
    const listed = (files) => `<title>Index of /</title>${anchors("?C=N;O=D", "?C=S;O=A")}<pre>${files}</pre>`;
    const { origin } = await serve({ "/": listed("a b"), "/?C=N;O=D": listed("b a"), "/?C=S;O=A": listed("a b") });
    const site = await crawl(origin, options);
    expect((await joined(site.format("sitemap"))).match(/(?<=<loc>)[^<]+/g)).toEqual([`${origin}/`]);
    site.close();
  },
);

test("each file with a relative URL is one finding", async () => {
  const path = folder({
    "index.html": page("home", { links: ["/a.html"] }),
    "a.html": page("a"),
    "robots.txt": "Sitemap: /sitemap.xml",
    "sitemap.xml": `<sitemapindex><sitemap><loc>${baseUrl}pages.xml</loc></sitemap></sitemapindex>`,
    "pages.xml": listing("//shop.test/", "a.html"),
  });
  const { found } = await audited(path, { baseUrl });
  expect(found.map(({ rule, note }) => `${rule} ${note}`)).toEqual([
    'relative-in-sitemap /robots.txt has "/sitemap.xml"',
    'relative-in-sitemap /pages.xml has "//shop.test/"',
  ]);
});

test("a page that has alternates must be one of them, at its address in production", async () => {
  const [en, de] = [alternate("en", baseUrl), alternate("de", `${baseUrl}de/`)];
  const path = folder({
    "index.html": page("home", { head: en + de, links: ["/de/"] }),
    "de/index.html": page("de", { head: en }),
  });
  for (const options of [{ baseUrl }, {}])
    expect((await audited(path, options)).brief).toEqual(["hreflang-no-self /de/"]);
});

test.each([
  ["Googlebot", ["blocked-site /"]],
  ["*", []],
])("a robots.txt that closes the site to %s gives %j", async (agent, expected) => {
  const path = folder({ "index.html": page("home"), "robots.txt": `User-agent: ${agent}\nDisallow: /` });
  expect((await audited(path, { baseUrl })).brief).toEqual(expected);
});

test("a feed and JSON that a static copy keeps as index.html are no pages", async () => {
  const path = folder({
    "index.html": page("home", { links: ["/feed/", "/api/", "/debug/", "/rsd/"] }),
    "rsd/index.html": '<?xml version="1.0"?><rsd version="1.0"><service/></rsd>',
    "feed/index.html": '<?xml version="1.0"?><rss version="2.0"><channel><title>A</title><item><title>B</title></item>',
    "api/index.html": '{"name":"Shop","text":"<a href=\\"/a\\">"}\n',
    "debug/index.html": `{"time":3}${page("debug")}`,
  });
  const { brief, summary } = await audited(path, { baseUrl });
  expect([brief, summary.pages]).toEqual([[], 2]);
});

test("the notices about the server count each page once", async () => {
  const home = page("home", { links: ["/index.html"] });
  const { origin } = await serve({ "/": home, "/index.html": home });
  const { found } = await audited(origin, { skipRule: [] });
  expect(found.find(({ rule }) => rule === "missing-security-header").note).toMatch(/Policy on 1 page,/);
});

test("a site below a path has its sitemap in that folder", async () => {
  const { origin } = await serve({
    "/project/": "<title>Home</title>",
    "/project/alone": "<title>Alone</title>",
    "/project/sitemap.xml": () => ({
      headers: { "content-type": "application/xml" },
      body: `<urlset><url><loc>${origin}/project/alone</loc></url></urlset>`,
    }),
  });
  const { stdout } = await sitetrie(["audit", `${origin}/project/`, "-f", "jsonl"]);
  expect(parseLines(stdout).filter(({ rule }) => /orphan/.test(rule))).toMatchObject([
    { page: `${origin}/project/alone` },
  ]);
});
