import { describe, expect, test } from "vitest";
import { alternate, audited, canonical, NOINDEX, page, prose, sitemap } from "../support/audit.js";
import { folder } from "../support/check.js";
import { redirect, serve } from "../support/site.js";

/** Audits a site whose home page links to `links`, or else to every route that is not a file. */
async function findingsOf({ links, ...routes }, options) {
  const linked = links ?? Object.keys(routes).filter((path) => !path.includes("."));
  const { origin } = await serve({ "/": page("home", { links: linked }), ...routes });
  return (await audited(origin, options)).brief;
}

const chain = (length) =>
  Object.fromEntries(
    Array.from({ length }, (_, i) => [`/${i + 1}`, page(`${i + 1}`, { links: i + 1 < length ? [`/${i + 2}`] : [] })]),
  );
const versions = alternate("en", "/a") + alternate("de-AT", "/b") + alternate("x-default", "/a");
const image = { headers: { "content-type": "image/png" } };
const TEMPLATE = `<div class="sidebar"><p>${prose(1, 400)}</div>`;

// Each row has the rule, a site on which it fires, the pages that it names, and a site on which nothing may fire.
const CASES = [
  [
    "broken-link",
    { "/a": page("a", { links: ["/gone"], body: '<img src="/gone.png" alt="">' }) },
    ["/a", "/a"],
    { "/a": page("a", { links: ["/b"] }), "/b": page("b") },
  ],
  ["missing-fragment", { "/a": page("a", { links: ["#nowhere"] }) }, ["/a"], { "/a": page("a", { links: ["#top"] }) }],
  [
    "blocked-link",
    { "/a": page("a", { links: ["/closed"] }), links: ["/a"], "/closed": { status: 403 } },
    ["/a"],
    { "/a": page("a", { links: ["/b"] }), "/b": page("b") },
  ],
  [
    "suspect-link",
    { "/a": page("a", { links: ["file:///notes.txt"] }) },
    ["/a"],
    { "/a": page("a", { links: ["mailto:ann@example.com"] }) },
  ],
  [
    "broken-canonical",
    {
      "/a": page("a", { head: canonical("/gone") }),
      "/b": page("b", { head: canonical("/old") }),
      "/c": { headers: { link: "</hidden>; rel=canonical" }, body: page("c") },
      "/old": redirect("/"),
      "/hidden": page("hidden", { head: NOINDEX }),
      links: ["/a", "/b", "/c"],
    },
    ["/a", "/b", "/c"],
    { "/a": page("a", { head: canonical("/a") }), "/b": page("a", { head: canonical("/a") }) },
  ],
  [
    "noindex-in-sitemap",
    { "/a": page("a", { head: NOINDEX }), "/sitemap.xml": sitemap("/", "/a") },
    ["/a"],
    { "/a": page("a", { head: NOINDEX }), "/sitemap.xml": sitemap("/") },
  ],
  ["broken-in-sitemap", { "/sitemap.xml": sitemap("/", "/gone") }, ["/gone"], { "/sitemap.xml": sitemap("/") }],
  [
    "hreflang-no-return",
    { "/a": page("a", { head: versions }), "/b": page("b") },
    ["/a"],
    { "/a": page("a", { head: versions + alternate("fr", "https://fr.test/") }), "/b": page("a", { head: versions }) },
  ],
  [
    "hreflang-invalid",
    Object.fromEntries(
      ["en_US", "en-UK", "jp", "eng"].map((code) => [`/${code}`, page(code, { head: alternate(code, "") })]),
    ),
    ["/en_US", "/en-UK", "/jp", "/eng"],
    {
      "/a": page("a", { head: ["zh-Hant-TW", "es-419", "EN-gb", "fil"].map((code) => alternate(code, "/a")).join("") }),
    },
  ],
  [
    "soft-404",
    { "/a": page("a", { title: "Page not found | Tea" }) },
    ["/a"],
    { "/a": page("a", { title: "404 Not Found", text: prose(2, 300) }), "/b": page("b", { title: "Lost and found" }) },
  ],
  ["missing-title", { "/a": page("a", { title: "" }) }, ["/a"], { "/a": page("a", { title: "", head: NOINDEX }) }],
  [
    "duplicate-title",
    { "/a": page("a", { title: "Tea" }), "/b": page("b", { title: "Tea" }) },
    ["/a", "/b"],
    { "/a/": page("a"), "/a/index.html": page("a"), links: ["/a/", "/a/index.html"] },
  ],
  ["missing-description", { "/a": page("a", { description: " " }) }, ["/a"], { "/a": image }],
  [
    "duplicate-description",
    { "/a": page("a", { description: "Tea" }), "/b": page("b", { description: "Tea" }) },
    ["/a", "/b"],
    { "/a": page("a", { description: "Tea" }), "/b": page("b", { description: "Tea", head: NOINDEX }) },
  ],
  [
    "missing-h1",
    { "/a": page("a", { h1: "" }) },
    ["/a"],
    {
      "/a": page("a", { h1: '<img src="/i.png" alt="Tea">' }),
      "/i.png": image,
      "/b": '<meta http-equiv="refresh" content="0;url=/">',
    },
  ],
  [
    "duplicate-content",
    {
      "/a": page("a", { text: prose(3, 200) }),
      "/b": page("b", { text: prose(3, 200).replace(/ \w+ /, " other ") }),
      "/c": page("c", { h1: "same", text: "Tea." }),
      "/d": page("d", { h1: "same", text: "Tea." }),
    },
    ["/a", "/b", "/c", "/d"],
    Object.fromEntries(
      ["/", "/a", "/b", "/c"].map((path, i) => [
        path,
        page(path, { text: prose(10 + i, 15), body: TEMPLATE, links: ["/a", "/b", "/c"] }),
      ]),
    ),
  ],
  [
    "redirect-chain",
    { "/one": redirect("/two"), "/two": redirect("/a"), "/a": page("a"), links: ["/one"] },
    ["/"],
    {
      "/a": page("a", { head: '<link rel="shortlink" href="/one">' }),
      "/one": redirect("/two"),
      "/two": redirect("/a"),
      links: ["/a"],
    },
  ],
  [
    "orphan",
    { "/a": page("a"), "/sitemap.xml": sitemap("/", "/a"), links: [] },
    ["/a"],
    { "/a": page("a"), "/sitemap.xml": sitemap("/", "/a") },
  ],
  [
    "missing-alt",
    { "/a": page("a", { body: '<img src="/i.png">' }), "/i.png": image },
    ["/a"],
    { "/a": page("a", { body: '<img src="/i.png" alt="">' }), "/i.png": image },
  ],
  [
    "empty-link",
    { "/a": page("a", { body: '<a href="/"> <i></i></a>', links: ["/"] }) },
    ["/a"],
    {
      "/a": page("a", {
        body: '<a href="/" aria-label="Home"></a><a href="/"><img src="/i.png" alt="Home"></a><a id="x"></a>',
      }),
      "/i.png": image,
    },
  ],
  [
    "link-to-redirect",
    { "/old": redirect("/a", 301), "/a": page("a") },
    ["/"],
    { "/a": page("a", { body: '<img src="/old.png" alt="">' }), "/old.png": redirect("/i.png"), "/i.png": image },
  ],
  ["deep-page", { ...chain(6), links: ["/1"] }, ["/5", "/6"], { ...chain(6), links: ["/1", "/3"] }],
  [
    "long-title",
    { "/a": page("a", { title: "x".repeat(61) }) },
    ["/a"],
    { "/a": page("a", { title: "😀".repeat(60) }) },
  ],
  ["missing-lang", { "/a": page("a", { lang: "" }) }, ["/a"], { "/a": page("a", { lang: "de" }) }],
  [
    "not-in-sitemap",
    { "/a": page("a"), "/sitemap.xml": sitemap("/") },
    ["/a"],
    { "/page/2/": page("2"), "/a": page("home", { head: canonical("/") }), "/sitemap.xml": sitemap("/") },
  ],
  [
    "large-page",
    { "/a": page("a", { body: `<!--${"x".repeat(1_000_000)}-->` }) },
    ["/a"],
    { "/a": { ...image, body: "x".repeat(2_000_000) } },
  ],
];

describe.each(CASES)("%s", (rule, faulty, pages, sound) => {
  test("fires", async () => expect(await findingsOf(faulty)).toEqual(pages.map((path) => `${rule} ${path}`)));
  test("does not fire", async () => expect(await findingsOf(sound)).toEqual([]));
});

describe("mixed-content", () => {
  const site = (body) =>
    folder({ "index.html": page("home", { body }), "a.css": "p { background: url(http://cdn.test/c) }" });

  test("fires", async () => {
    const root = site(
      '<script src="http://cdn.test/a"></script><img alt="" srcset="http://cdn.test/b 2x"><link rel="stylesheet" href="a.css">',
    );
    expect((await audited(root)).brief).toEqual(["mixed-content /", "mixed-content /", "mixed-content /a.css"]);
  });

  test("does not fire for a link to click, or on an http site", async () => {
    expect(
      (await audited(site('<a href="http://a.test/">a</a><link rel="profile" href="http://a.test/p">'))).brief,
    ).toEqual([]);
    expect(
      (await audited(site('<img alt="" src="http://cdn.test/b">'), { baseUrl: "http://tea.test/" })).brief,
    ).toEqual([]);
  });
});

describe("a host that answers every URL", () => {
  async function auditWith(fallback, links) {
    const routes = { "/": page("home", { links }), "/a": page("a"), "/robots.txt": { status: 404 } };
    const site = await serve((path) => routes[path] ?? fallback);
    return { ...(await audited(site.origin)), log: site.log };
  }

  test("has its missing pages found with one made-up URL", async () => {
    const { brief, log } = await auditWith(page("Hoppla"), ["/a", "/gone", "/lost"]);
    expect(brief).toEqual(["soft-404 /gone", "soft-404 /lost"]);
    expect(log.filter((path) => path.includes("made-up"))).toHaveLength(1);
  });

  test("has them found if its error page quotes the URL, and no other page with that title", async () => {
    const parts = { title: "Title a", h1: "a" };
    const quoting = (path) => page("Hoppla", { ...parts, text: `${prose(5, 40)} ${path} ${prose(6, 39)}` });
    expect((await auditWith(quoting, ["/a", "/gone"])).brief).toEqual(["soft-404 /gone"]);
  });

  test("is found if it redirects them to its home page, which is not requested again for that", async () => {
    const { brief, log } = await auditWith(
      (path) => (path === "/sitemap.xml" ? undefined : redirect("/")),
      ["/gone", "/index.html"],
    );
    expect(brief.filter((one) => one.startsWith("soft"))).toEqual(["soft-404 /gone"]);
    expect(log.filter((path) => path === "/")).toHaveLength(1);
  });

  test("is named even if no link is broken, unless its answer is noindex", async () => {
    expect((await auditWith(page("Hoppla"), ["/a"])).brief).toEqual(["soft-404 /"]);
    expect((await auditWith(page("Hoppla", { head: NOINDEX }), ["/a"])).brief).toEqual([]);
  });
});

test("near copies are found inside a large template, and nothing else is", async () => {
  const names = Array.from({ length: 40 }, (_, i) => `p${i}.html`);
  const text = (i) => (i === 39 ? `${prose(100, 120)} and more` : prose(100 + i, 120));
  const pages = names.map((name, i) => [name, page(name, { text: text(i), body: TEMPLATE })]);
  const { brief } = await audited(
    folder({ "index.html": page("home", { links: names }), ...Object.fromEntries(pages) }),
  );
  expect(brief).toEqual(["duplicate-content /p0.html", "duplicate-content /p39.html"]);
});

describe("duplicate-content", () => {
  /** Returns the number of findings on a site with a page for each of `parts`. */
  async function countIn(parts, home) {
    const pages = parts.map((one, i) => [`p${i}.html`, page(`p${i}`, one)]);
    const index = page("home", { ...home, links: pages.map(([name]) => name) });
    return (await audited(folder({ "index.html": index, ...Object.fromEntries(pages) }))).brief.length;
  }
  const edited = (i, words) => ({
    text: prose(7, words)
      .split(" ")
      .with(5 + i, `edit${i}`)
      .join(" "),
  });
  const times = (length, make) => Array.from({ length }, (_, i) => make(i));

  test("finds short texts that differ in two words", async () => {
    expect(await countIn([edited(0, 60), edited(20, 60)])).toBe(2);
  });

  test("tells a large group of near copies from a section with a template", async () => {
    const others = times(30, () => ({}));
    expect(await countIn([...times(30, (i) => edited(i, 200)), ...others])).toBe(30);
    expect(await countIn([...times(30, (i) => ({ text: prose(i + 50, 30), body: TEMPLATE })), ...others])).toBe(0);
  });

  test("knows the template of a small site although some pages lack it", async () => {
    const pages = times(4, (i) => ({ text: prose(i + 50, 25), body: TEMPLATE }));
    expect(await countIn([...pages, {}, {}], { body: TEMPLATE })).toBe(0);
  });
});

test("a cut crawl claims no orphans", async () => {
  const site = { ...chain(3), "/sitemap.xml": sitemap("/", "/1", "/2", "/3"), links: ["/1"] };
  expect(await findingsOf(site, { depth: 1 })).toEqual([]);
});

test("a folder's unlinked files are orphans, but do not count as listed in its sitemap", async () => {
  const root = folder({
    "index.html": page("home"),
    "a.html": page("a"),
    "draft.html": page("draft", { head: NOINDEX }),
    "404.html": page("Not found"),
    "sitemap.xml": "<urlset><url><loc>https://tea.test/</loc></url></urlset>",
  });
  expect((await audited(root, { baseUrl: "https://tea.test/" })).brief).toEqual([
    "orphan /a.html",
    "not-in-sitemap /a.html",
  ]);
});

test("a preview whose pages name their production address is judged like the site itself", async () => {
  const site = {
    "/a": page("a", { title: "", head: canonical("https://tea.test/docs/a") }),
    "/b": page("b", { title: "", head: canonical("https://news.test/story") }),
  };
  expect(await findingsOf(site)).toEqual(["missing-title /a"]);
});
