import { audit, crawl } from "sitetrie";
import { expect, test } from "vitest";
import { audited, page } from "../support/audit.js";
import { folder } from "../support/check.js";
import { anchors, joined, serve } from "../support/site.js";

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
