import { describe, expect, test } from "vitest";
import { GONE, graphOf, H, range, text } from "../support/graphs.js";
import { readDot } from "../support/readers.js";

const words = (context, graph, options) => readDot(context, text(graph, "dot", options)).boxes.map((box) => box.words);

/** A blog as WordPress lays it out: flat posts, paged listings, and several other URLs for each post. */
function blog() {
  const slug = (at) => `/${(at * 7919 + 1296).toString(36)}/`;
  const site = { "/": ["/about/", ...range(5, slug), "/page/2/"], "/page/2/": range(60, slug) };
  const listing = (url, posts) => {
    site[url] = ["/about/", ...posts.slice(0, 8).map(slug), `${url}page/2/`];
    site[`${url}page/2/`] = ["/about/", ...posts.slice(8).map(slug)];
  };
  const categories = ["green", "black", "kettles"];
  for (const [at, name] of categories.entries())
    listing(
      `/category/${name}/`,
      range(20, (post) => 3 * post + at),
    );
  for (let tag = 0; tag < 5; tag++)
    listing(
      `/tag/t${tag}/`,
      range(12, (post) => 5 * post + tag),
    );
  for (let at = 0; at < 60; at++) {
    const [post, json, short] = [slug(at), `/wp-json/posts/${at}`, `/?p=${at}`];
    const others = [json, short, `${post}feed/`, `${post}?replytocom=1`];
    site[post] = ["/about/", `/tag/t${at % 5}/`, `/category/${categories[at % 3]}/`, ...others];
    site[json] = { type: "application/json" };
    site[short] = { state: "redirect", status: 301, links: [post] };
    site[`${post}feed/`] = { type: "application/rss+xml" };
    site[`${post}?replytocom=1`] = { canonical: H + post };
  }
  return graphOf(site);
}

/** A book in one folder. Its contents list the parts and their chapters, and the parts refer to each other. */
function book() {
  const parts = ["Tutorial", "The SQL Language", "Server Administration", "Internals"];
  const site = { "/": [] };
  for (const [at, name] of parts.entries()) {
    const chapters = range(4, (chapter) => `/c${at}${chapter}.html`);
    const pages = range(20 + 5 * at, (page) => `/s${at}x${page}.html`);
    site["/"].push(`/p${at}.html`, ...chapters);
    site[`/p${at}.html`] = {
      title: `${name} | Docs`,
      links: [...chapters, ...pages, ...range(4, (to) => `/p${to}.html`)],
    };
    for (const page of [...chapters, ...pages]) site[page] = { title: `${page} | Docs`, links: [`/p${at}.html`] };
  }
  return graphOf(site);
}

describe("a folded picture", () => {
  test("puts posts under their categories, and what is not a page in one box", (context) => {
    expect(words(context, blog())).toEqual([
      "h",
      "category/ 84%",
      ...["green/ 22 pages", "black/ 22 pages", "kettles/ 22 pages"],
      ...["tag/ 10 pages", "about/", "page/2/"],
      "feeds, copies, data… 240 URLs",
    ]);
    expect(text(blog(), "dot")).toMatch(/319 nodes, folded by URL folder and listing.*Readers see 79 pages/);
  });

  test("opens a section to the pages that its box counts", () => {
    const tree = text(blog(), "tree", { focus: "/category/green/", maxNodes: 30 });
    expect(tree.match(/^[├└]── \/\w+\/ /gm)).toHaveLength(20);
  });

  test("does not regroup when a grouping is asked for", () => {
    expect(text(blog(), "tree", { by: "path", maxNodes: 20 })).toMatch(/green\/ {2}\[2 pages\].*by URL folder\./s);
  });

  test("names the parts of a flat book by their titles, with their chapters", (context) => {
    expect(words(context, book())).toEqual([
      "h",
      "Internals 40 pages",
      "Server Administration 35 pages",
      "The SQL Language 30 pages",
      "Tutorial 25 pages",
    ]);
  });

  test("groups flat pages by the start of their names", (context) => {
    const named = (start, size) => range(size, (at) => `/${start}${at}.html`);
    const pages = [...named("git-", 120), ...named("format-", 6), ...named("protocol_", 5), ...named("howto/", 9)];
    expect(words(context, graphOf({ "/": [...pages, "/faq.html"] }))).toEqual([
      "h",
      ...["git-* 120 pages", "howto/ 9 pages", "format-* 6 pages", "protocol_* 5 pages", "faq.html"],
    ]);
  });

  test("keeps URLs as labels when all titles are the same", (context) => {
    const pages = range(150, (at) => [`/${at}`, { title: "My site" }]);
    const site = graphOf({ "/": pages.map(([url]) => url), ...Object.fromEntries(pages) });
    expect(words(context, site, { maxNodes: 5 })).toEqual(["h", "0", "1", "2", "147 more pages"]);
  });

  test("counts a broken page in its section, but no broken image or missing folder", () => {
    const pages = ["a", "b", "c", "d"].flatMap((folder) => range(30, (at) => `/${folder}/${at}`));
    const site = graphOf({ "/": [...pages, "/a/x.png", "/e/1"], "/a/1": GONE, "/e/1": GONE, "/a/x.png": GONE });
    expect(text(site, "tree", { fold: true })).toMatch(
      /a\/ {2}\[30 pages, 1 broken\].*broken {2}\[2 URLs, 2 broken\]/s,
    );
  });

  test("shows the files of a folder that has no pages", () => {
    const files = range(150, (at) => [`/img/${at}.png`, { type: "image/png" }]);
    const site = graphOf({ "/": files.map(([url]) => url), ...Object.fromEntries(files) });
    expect(text(site, "tree", { focus: "/img/", maxNodes: 10 })).toContain("[142 more files]");
  });
});

test.for([blog, book])("the counts of a regrouped site add up to its size at every limit", (make) => {
  const graph = make();
  for (let maxNodes = 1; maxNodes < graph.size; maxNodes += 1 + (maxNodes >> 3)) {
    const parts = text(graph, "tree", { maxNodes }).split("\n").slice(0, -3);
    const counts = parts.map((line) => Number(/ {2}\[(\d+)/.exec(line)?.[1] ?? line.includes("  (")));
    expect(parts.length).toBeLessThanOrEqual(maxNodes);
    expect(counts.reduce((sum, amount) => sum + amount)).toBe(graph.size);
  }
});
