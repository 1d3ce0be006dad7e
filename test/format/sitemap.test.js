import { expect, test } from "vitest";
import { sitemapFiles } from "../../dist/format/sitemap.js";
import { folder } from "../support/check.js";
import { graphOf, H, range, text } from "../support/graphs.js";
import { anchors, serve, sitetrie } from "../support/site.js";

const listed = (sitemap) => sitemap.match(/(?<=<loc>)[^<]+/g);
const paths = (site) => listed(text(graphOf(site), "sitemap")).map((url) => url.replace(H, ""));

async function pathsOfFolder(files) {
  const { stdout } = await sitetrie([folder(files), "--base-url", "https://site.test/", "-f", "sitemap"]);
  return listed(stdout).map((url) => url.replace("https://site.test", ""));
}

test("a folder's sitemap has each page once, without error pages and pages that forward", async () => {
  const files = {
    "index.html": anchors("index.html", "about", "about.html", "about?from=home"),
    "about.html": "<p>About",
    "404.html": "<p>Not found",
    "old.html": '<meta http-equiv="refresh" content="0; url=/about.html">',
  };
  expect(await pathsOfFolder(files)).toEqual(["/", "/about"]);
});

test("a folder's sitemap leaves out what its robots.txt disallows, unless that is the whole site", async () => {
  const pages = { "index.html": anchors("drafts/a.html"), "drafts/a.html": anchors("/b.html"), "b.html": "<p>B" };
  const under = (path) => pathsOfFolder({ ...pages, "robots.txt": `User-agent: *\nDisallow: ${path}` });
  expect(await Promise.all(["/drafts/", "/"].map(under))).toEqual([
    ["/", "/b.html"],
    ["/", "/drafts/a.html", "/b.html"],
  ]);
});

test("a sitemap stays on the origin of the start page", async () => {
  const other = await serve({ "/": ["/x"], "/x": [] });
  const { origin } = await serve({ "/": [`${other.origin}/`, "/a"], "/a": [] });
  expect(listed((await sitetrie([origin, "-f", "sitemap"])).stdout)).toEqual([`${origin}/`, `${origin}/a`]);
});

test("of a page's URLs, the canonical one is listed, or else the one without index.html", () => {
  const canonical = `${H}/b.html`;
  const site = { "/": ["/a/index.html", "/a/", "/b", "/b.html"], "/b": { canonical }, "/b.html": { canonical } };
  expect(paths(site)).toEqual(["/", "/a/", "/b.html"]);
});

test("pages that only look like copies or error pages are listed", () => {
  const links = ["/a", "/a.html", "/list?page=1", "/list?page=2", "/news/402.html", "/news/404.html"];
  expect(paths({ "/": links, "/a": { title: "One" }, "/a.html": { title: "Two" } })).toEqual(["/", ...links]);
});

test("a preview lists the pages that name themselves in production", () => {
  const named = (path, links = []) => ({ canonical: `https://production.test/docs${path}`, links });
  const site = {
    "/": named("/", ["/a", "/a?reply=1", "/copy", "/guest"]),
    "/a": named("/a"),
    "/a?reply=1": named("/a"),
    "/copy": named("/a"),
    "/guest": { canonical: "https://author.test/guest" },
  };
  expect(paths(site)).toEqual(["/", "/a"]);
});

test("a page whose canonical redirects back to it is listed", async () => {
  const files = { "index.html": anchors("docs/"), "docs/index.html": '<link rel="canonical" href="/docs">' };
  expect(await pathsOfFolder(files)).toEqual(["/", "/docs/"]);
});

test("an article about a status is listed, and the translation of an error page is not", async () => {
  const articles = { "errors/403.html": anchors("404.html"), "errors/404.html": "" };
  const errors = { "404.html": anchors("fr/404.html"), "fr/404.html": anchors("/404.html") };
  const found = await pathsOfFolder({ "index.html": anchors("errors/403.html"), ...articles, ...errors });
  expect(found).toEqual(["/", "/errors/403.html", "/errors/404.html"]);
});

test("a folder's files are different pages, even with one name and one title", async () => {
  const names = ["docs.html", "docs.htm", "docs/index.html"];
  const files = Object.fromEntries(names.map((name) => [name, "<title>Acme</title>"]));
  const found = await pathsOfFolder({ "index.html": anchors(...names, "docs/"), ...files });
  expect(found).toEqual(["/", "/docs.html", "/docs.htm", "/docs/"]);
});

test("a preview lists a page whose canonical differs by .html or a slash", () => {
  const named = (path, links = []) => ({ canonical: `https://production.test${path}`, links });
  const pages = { "/a.html": named("/a"), "/b/": named("/b"), "/c": named("/c/") };
  expect(paths({ "/": named("/", Object.keys(pages)), ...pages })).toEqual(["/", "/a.html", "/b/", "/c"]);
});

test("a folder without an address gets no sitemap, and an llms.txt with relative links", async () => {
  const root = folder({
    "index.html": '<title>Home</title><a href="a.pdf">Terms</a> <img src="b.png" alt="B">',
    "a.pdf": "",
  });
  for (const flags of [[], ["--base-url", "/docs/"]]) {
    expect(await sitetrie([root, "-f", "sitemap", ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--base-url"),
    });
  }
  expect((await sitetrie([root, "-f", "llms", "--base-url", "/docs/"])).stdout).toContain("- [Home](/docs/)");
  expect((await sitetrie([root, "-f", "llms-full"])).stdout).toContain(
    "Source: [Home](/)\n\n[Terms](/a.pdf) ![B](/b.png)",
  );
});

test("the sitemap and llms.txt of a preview have its address in production", async () => {
  const { origin } = await serve({ "/": ["https://site.test/docs/a"], "/a": "<title>A</title>" });
  const output = async (name) => (await sitetrie([origin, "--base-url", "https://site.test/docs/", "-f", name])).stdout;
  expect(listed(await output("sitemap"))).toEqual(["https://site.test/docs/", "https://site.test/docs/a"]);
  expect(await output("llms")).toContain("[A](https://site.test/docs/a)");
});

test("an index names its parts under the path of the site", () => {
  const graph = graphOf({ "/manual/": range(50_000, (at) => `/manual/${at}`) });
  const index = [...sitemapFiles(graph, "map.xml", {}).at(-1).chunks].join("");
  expect(listed(index)).toEqual([`${H}/manual/map-1.xml`, `${H}/manual/map-2.xml`]);
});
