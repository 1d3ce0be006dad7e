import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { audit } from "sitetrie";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  audited,
  BARE_SITE_RULES,
  canonical,
  alternate as link,
  NOINDEX,
  page,
  prose,
  sitemap,
} from "../support/audit.js";
import { folder } from "../support/check.js";
import { ROOT, redirect, scratch, serve } from "../support/site.js";

/** In a page, this stands for the origin of its server. */
const ORIGIN = "http://own.test";
const alternate = (lang, href) => link(lang, href.replace(/^\//, `${ORIGIN}/`));
const robots = (rules) => ({ headers: { "content-type": "text/plain" }, body: rules });
const jsonLd = (text) => `<script type="application/ld+json">${text}</script>`;

/** Audits a site whose home page links to `links`, or else to every route that is not a file. */
async function findingsOf({ links, ...routes }, options) {
  const linked = links ?? Object.keys(routes).filter((path) => !path.includes("."));
  const all = { "/": page("home", { links: linked }), ...routes };
  const { origin } = await serve((path) =>
    typeof all[path] === "string" ? all[path].replaceAll(ORIGIN, origin) : all[path],
  );
  return (await audited(origin, options)).brief;
}

const chain = (length) =>
  Object.fromEntries(
    Array.from({ length }, (_, i) => [`/${i + 1}`, page(`${i + 1}`, { links: i + 1 < length ? [`/${i + 2}`] : [] })]),
  );
const versions = alternate("en", "/a") + alternate("de-AT", "/b") + alternate("x-default", "/a");
const image = { headers: { "content-type": "image/png" } };
const largeSvg = { headers: { "content-type": "image/svg+xml" }, body: `<svg>${" ".repeat(600_000)}</svg>` };
const regions = alternate("de-DE", "/a") + alternate("de-AT", "/b");
const TEMPLATE = `<div class="sidebar"><p>${prose(1, 400)}</div>`;

const streamed = (name, id) =>
  page(name, { body: `<main>${prose(9, 50)}</main><div hidden id="${id}">${prose(name.charCodeAt(1))}</div>` });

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
      ["en_US", "en-UK", "jp", "eng", "es-419", "fil"].map((code) => [
        `/${code}`,
        page(code, { head: alternate(code, `/${code}`) }),
      ]),
    ),
    ["/en_US", "/en-UK", "/jp", "/eng", "/es-419", "/fil"],
    {
      "/a": page("a", { head: ["zh-Hant-TW", "EN-gb", "tl"].map((code) => alternate(code, "/a")).join("") }),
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
      "/c": page("c", { h1: "same", text: prose(4) }),
      "/d": page("d", { h1: "same", text: prose(4) }),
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
  [
    "broken-canonical",
    {
      "/a": page("a", { head: canonical("/b") }),
      "/b": page("b", { head: canonical("/a") }),
      "/c": page("c", { head: canonical("/d") }),
      "/d": page("e", { head: canonical("/e") }),
      "/e": page("e"),
      "/f": page("f", { head: canonical("/closed") }),
      "/g": page("g", { head: canonical("/") }),
      "/h": page("h", { head: canonical("/") }),
      "/robots.txt": robots("User-agent: *\nDisallow: /closed"),
    },
    ["/a", "/b", "/c", "/f", "/g", "/h"],
    {
      "/shirt": page("shirt", { head: canonical("/shirt") }),
      "/shirt?sort=1": page("1", { h1: "shirt", head: canonical("/shirt") }),
      "/shirt?sort=2": page("2", { h1: "shirt", head: canonical("/shirt") }),
      "/tea": page("tea", { text: prose(8, 300) }),
      "/tea-red": page("red", { text: prose(8, 300), head: canonical("/tea") }),
      "/tea-blue": page("blue", { text: prose(8, 300), head: canonical("/tea") }),
      "/page/2/": page("two", { head: canonical("/") }),
      "/page/3/": page("three", { head: canonical("/") }),
    },
  ],
  [
    "conflicting-canonical",
    {
      "/a": page("a", { head: `${canonical("/a")}<noscript><img alt="" src="data:,"></noscript>${canonical("/")}` }),
      "/b": { headers: { link: "</>; rel=canonical" }, body: page("b", { head: canonical("/b") }) },
    },
    ["/a", "/b"],
    { "/a": page("a", { head: canonical("/a") + canonical(`${ORIGIN}/a#top`), body: canonical("/") }) },
  ],
  [
    "invalid-structured-data",
    {
      "/a": page("a", { head: jsonLd('{"@type": "Article"}') + jsonLd('{"@type": "Person",}') }),
      "/b": page("b", { body: jsonLd('{"@context": "https://schema.org", "name": "Tea"}') }),
    },
    ["/a", "/b"],
    {
      "/a": page("a", {
        head: jsonLd('{"@graph": [{"@type": "Thing", "name": "&quot;<b>"}, {"@id": "#a"}]}') + jsonLd(" "),
      }),
      "/b": page("b", {
        head: `${jsonLd('//<![CDATA[\n[{"@type": ["A"]}]\n//]]>')}<script type="application/json">{</script>`,
      }),
    },
  ],
  [
    "hreflang-invalid",
    {
      "/a": page("a", { head: link("en", "/a") }),
      "/b": page("b", { head: alternate("en", "/old") }),
      "/c": page("c", { head: alternate("en", "/c") + alternate("de", "/hidden") }),
      "/d": { headers: { link: "</d>; rel=alternate; hreflang=en" }, body: page("d") },
      "/old": redirect("/b"),
      "/hidden": page("hidden", { head: NOINDEX }),
      links: ["/a", "/b", "/c", "/d"],
    },
    ["/a", "/b", "/c", "/d"],
    {
      "/a": page("a", { head: alternate("en", "/a") + alternate("x-default", "/go") }),
      "/go": redirect("/a"),
      links: ["/a"],
    },
  ],
  [
    "noindex-in-sitemap",
    {
      "/a": page("a", { head: '<meta name="Googlebot" content="nofollow, noindex">' }),
      "/b": { headers: { "x-robots-tag": "googlebot: none" }, body: page("b") },
      "/sitemap.xml": sitemap("/", "/a", "/b"),
    },
    ["/a", "/b"],
    {
      "/a": page("a", { head: '<meta name="googlebot-news" content="noindex">' }),
      "/b": { headers: { "x-robots-tag": "otherbot: noindex" }, body: page("b") },
      "/sitemap.xml": sitemap("/", "/a", "/b"),
    },
  ],
  [
    "bad-sitemap-entry",
    {
      "/old": redirect("/"),
      "/copy": page("home", { head: canonical("/") }),
      "/robots.txt": robots("User-agent: *\nDisallow: /closed"),
      "/sitemap.xml": sitemap("/", "/old", "/copy", "/closed"),
      links: [],
    },
    ["/old", "/copy", "/closed"],
    {
      "/a/": page("a"),
      "/a/index.html": page("a"),
      "/copy": page("home", { head: canonical("/") }),
      "/robots.txt": robots("User-agent: *\nDisallow: /closed"),
      "/sitemap.xml": sitemap("/", "/a/index.html"),
      links: ["/a/", "/copy", "/closed"],
    },
  ],
  [
    "blocked-resource",
    {
      "/a": page("a", { head: '<link rel="stylesheet" href="/s/a.css"><script src="/s/a.js"></script>' }),
      "/s/a.css": { headers: { "content-type": "text/css" } },
      "/s/a.js": { headers: { "content-type": "text/javascript" } },
      "/robots.txt": robots("User-agent: Googlebot\nDisallow: /s/"),
    },
    ["/a", "/a"],
    {
      "/a": page("a", { body: '<img alt="" src="/s/i.png">', links: ["/s/a.js"] }),
      "/robots.txt": robots("User-agent: *\nDisallow: /s/"),
    },
  ],
  [
    "large-image",
    {
      "/a": page("a", { body: '<img alt="" src="/i.png" srcset="/i.png 2x"><img alt="" src="/j.png">' }),
      "/i.png": { ...image, body: "x".repeat(500_001) },
      "/j.png": { headers: { ...image.headers, "content-length": 600_000 }, body: "x".repeat(600_000) },
    },
    ["/a", "/a"],
    {
      "/a": page("a", { body: '<img alt="" src="/i.png">', links: ["/j.png"] }),
      "/i.png": { ...image, body: "x".repeat(500_000) },
      "/j.png": { ...image, body: "x".repeat(600_000) },
    },
  ],
  [
    "large-image",
    { "/a": page("a", { body: '<img alt="" src="/f.svg?v=4">' }), "/f.svg?v=4": largeSvg },
    ["/a"],
    {
      "/a": page("a", { head: "<style>@font-face { src: url(/f.woff?v=4), url(/f.svg?v=4#f) }</style>" }),
      "/f.svg?v=4": largeSvg,
      "/f.woff?v=4": { headers: { "content-type": "font/woff" } },
    },
  ],
  [
    "hreflang-invalid",
    { "/a": page("a", { head: versions }), "/b": page("b", { head: versions + canonical("/a") }) },
    ["/a"],
    { "/a": page("a", { head: regions }), "/b": page("b", { head: regions + canonical("/a") }) },
  ],
  [
    "multiple-titles",
    { "/a": page("a", { head: "<title>Tea</title>" }) },
    ["/a"],
    { "/a": page("a", { body: "<svg><title>Icon</title></svg><template><title>Tea</title></template>" }) },
  ],
  [
    "missing-h1",
    { "/a": page("a", { h1: " ", body: "<h1><b> </b></h1>" }) },
    ["/a"],
    { "/a": page("a", { h1: "<span> </span>", body: "<h1>Tea</h1>" }) },
  ],
  [
    "thin-content",
    { "/a": page("a", { text: prose(1, 48) }) },
    ["/a"],
    {
      "/a": page("a", { text: prose(1, 49) }),
      "/b": page("b", { text: "", body: '<script src="data:,"></script>' }),
      "/c": page("c", { text: "Thanks", head: NOINDEX }),
    },
  ],
  [
    "long-description",
    { "/a": page("a", { description: "x".repeat(161) }) },
    ["/a"],
    { "/a": page("a", { description: "😀".repeat(160) }) },
  ],
  [
    "duplicate-content",
    Object.fromEntries(["/a", "/b"].map((path) => [path, streamed(path, "tab")])),
    ["/a", "/b"],
    Object.fromEntries(["/a", "/b"].map((path) => [path, streamed(path, "S:0")])),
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

  test("fires on the preview of an https site, for what is written with http", async () => {
    const sources = ["http://cdn.test/a", "http://tea.test/b.png", "https://tea.test/b.png", "/b.png", "//cdn.test/c"];
    const { origin } = await serve({
      "/": page("home", { body: sources.map((src) => `<img alt="" src="${src}">`).join("") }),
      "/b.png": image,
    });
    const { found } = await audited(origin, { baseUrl: "https://tea.test/" });
    expect(found.map(({ rule, href }) => [rule, href])).toEqual(
      sources.slice(0, 2).map((src) => ["mixed-content", src]),
    );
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

/** Applies one of the rules that `audited` otherwise skips, and returns its notes. */
async function notesOf(rule, start, options) {
  const { found } = await audited(start, { skipRule: BARE_SITE_RULES.filter((name) => name !== rule), ...options });
  return found.filter((finding) => finding.rule === rule).map(({ note }) => note);
}

test("missing-canonical fires unless the head or a header has one", async () => {
  const { origin } = await serve({
    "/": page("home", { head: canonical("/"), links: ["/a", "/b", "/c"] }),
    "/a": page("a"),
    "/b": page("b", { body: canonical("/") }),
    "/c": { headers: { link: "</c>; rel=canonical" }, body: page("c") },
  });
  expect(await notesOf("missing-canonical", origin)).toEqual([
    "no canonical",
    "a canonical outside the head, which does not count",
  ]);
});

test("missing-social-tags names the tags that are missing or empty", async () => {
  const tags = (title) =>
    `<meta property="og:title" content="${title}"><meta name="og:image" content="https://cdn.test/i">`;
  const root = folder({
    "index.html": page("home", { head: tags("Tea") }),
    "a.html": page("a"),
    "b.html": page("b", { head: tags(" ") }),
  });
  expect(await notesOf("missing-social-tags", root)).toEqual(["no og:title or og:image", "no og:title"]);
});

test("slow-page fires for a slow page, and only with responseTime", async () => {
  const db = join(scratch(), "site.db");
  const { origin } = await serve({ "/": page("home", { links: ["/a"] }), "/a": () => sleep(850, page("a")) });
  expect((await audited(origin, { db })).brief).toEqual([]);
  expect((await audited(db, { responseTime: true })).brief).toContain("slow-page /a");
  expect((await audited(folder({ "index.html": page("home") }), { responseTime: true })).brief).toEqual([]);
});

describe("the rules on a server", () => {
  const head = '<link rel="stylesheet" href="/a.css"><script src="/a.js"></script><script src="/tiny.js"></script>';
  const files = {
    "index.html": page("home", { head, text: prose(1, 400), links: ["/a.html"] }),
    "a.html": page("a"),
    "a.css": "p {}".repeat(500),
    "a.js": "f();".repeat(500),
    "tiny.js": "f();",
  };
  const TYPES = { html: "text/html", css: "text/css", js: "text/javascript" };
  const TUNED = {
    "content-encoding": "gzip",
    "cache-control": "public, max-age=600",
    "content-security-policy": "default-src 'self'",
    "x-content-type-options": "nosniff",
  };
  /** It sends a 304 as servers do, without the headers about the body. */
  const serveFiles = (isTuned) =>
    serve((path, request) => {
      const name = path.slice(1) || "index.html";
      if (!files[name]) return undefined;
      if (request.headers["if-none-match"]) return { status: 304 };
      const headers = { "content-type": TYPES[name.split(".")[1]], etag: '"1"', ...(isTuned() && TUNED) };
      return { headers, body: isTuned() ? gzipSync(files[name]) : files[name] };
    });
  const findings = async (start, options) =>
    (await audited(start, { skipRule: ["missing-canonical", "missing-social-tags"], ...options })).found.map(
      ({ rule, note }) => `${rule}: ${note}`,
    );

  test("fire once with a count, and not after a refresh has found the server tuned", async () => {
    let isTuned = false;
    const [{ origin }, db] = [await serveFiles(() => isTuned), join(scratch(), "site.db")];
    const expected = [
      "missing-security-header: no Content-Security-Policy on 2 pages, no X-Content-Type-Options on 2 pages",
      "uncompressed: 1 page and 2 files (such as /a.css)",
      "uncached-asset: 3 files (such as /a.css)",
    ];
    expect(await findings(origin, { db })).toEqual(expected);
    expect(await findings(origin, { db, refresh: true })).toEqual(expected);
    isTuned = true;
    expect(await findings(origin, { db, refresh: true })).toEqual([]);
  });

  test("do not fire for a folder", async () => expect(await findings(folder(files))).toEqual([]));
});

describe("hreflang in a sitemap", () => {
  const listing =
    (entries) =>
    (_path, { headers: { host } }) => {
      const links = (all) =>
        Object.entries(all).map(
          ([lang, href]) =>
            `<xhtml:link rel="alternate" hreflang="${lang}" href="${href.replace(/^\//, `http://${host}/`)}"/>`,
        );
      const urls = Object.entries(entries).map(
        ([path, all]) => `<url>${links(all).join("")}<loc>http://${host}${path}</loc></url>`,
      );
      return { headers: { "content-type": "application/xml" }, body: `<urlset>${urls.join("")}</urlset>` };
    };

  test("is judged like that of a page", async () => {
    const entries = { "/": { en_GB: "/" }, "/a": { en: "/a", de: "/b" }, "/b": { de: "b" } };
    expect(await findingsOf({ "/a": page("a"), "/b": page("b"), "/sitemap.xml": listing(entries) })).toEqual([
      "hreflang-invalid /",
      "hreflang-no-return /a",
      "hreflang-invalid /b",
    ]);
  });

  test("counts as a return link", async () => {
    const entries = { "/": {}, "/a": {}, "/b": { en: "/a", de: "/b" } };
    expect(
      await findingsOf({ "/a": page("a", { head: versions }), "/b": page("b"), "/sitemap.xml": listing(entries) }),
    ).toEqual([]);
  });
});

test("robots.txt is judged in a folder and with --no-robots, unless it closes the whole site", async () => {
  const index = page("home", { head: '<script src="/a.js"></script>' });
  const root = (path) => folder({ "index.html": index, "a.js": "", "robots.txt": `User-agent: *\nDisallow: ${path}` });
  const options = { baseUrl: "https://tea.test/", robots: false };
  expect((await audited(root("/*.js$"), options)).brief).toEqual(["blocked-resource /"]);
  expect((await audited(root("/"), options)).brief).toEqual([]);
});

test("an archive is no duplicate of its post, and is only judged for what its owner can mend", async () => {
  const archives = ["/tag/tea/", "/category/a/b/", "/author/ann/page/2/", "/2020/05/", "/2020/", "/?cat=3"];
  const archive = (title) => page("post", { title, description: "", body: "<img>" });
  const site = { ...Object.fromEntries(archives.map((path) => [path, archive("Blog")])), "/tag/x/": archive("") };
  const others = { "/2020/05/04/post/": page("post"), "/docs/tags/if/": page("if", { description: "" }) };
  expect(await findingsOf({ ...site, ...others })).toEqual([
    "missing-title /tag/x/",
    "missing-description /docs/tags/if/",
  ]);
});

test("duplicates are named after the page that is its own canonical", async () => {
  const post = page("post", { head: canonical("/post"), links: ["/"] });
  const { origin } = await serve({
    "/": page("post", { title: "Home", description: "Home", links: ["/post"] }),
    "/post": post,
  });
  expect(await notesOf("duplicate-content", origin)).toEqual(
    Array(2).fill("2 pages with the text of /post, or nearly"),
  );
});

test("a file of an earlier format is not judged by facts that it lacks, and the report says so", async () => {
  const db = join(scratch(), "old.db");
  copyFileSync(join(ROOT, "test/fixtures/format-3.db"), db);
  const site = await audit(db);
  onTestFinished(() => site.close());
  expect(site.audit().summary().rules).toMatchObject({
    "missing-social-tags": 0,
    "thin-content": 0,
    "missing-security-header": 0,
    uncompressed: 0,
  });
  expect(site.audit().closing().join("\n")).toMatch(
    /Not judged: conflicting-canonical.*missing-social-tags.*--refresh/,
  );
});

test("a folder's images are measured, and no file that is left unread passes for one of an earlier format", async () => {
  const index = page("home", { body: '<img alt="" src="i.png"><img alt="" src="j.png">', links: ["a.html"] });
  const root = folder({ "index.html": index, "a.html": page("a"), "i.png": "x".repeat(600_000), "j.png": "x" });
  const site = await audit(root, { skipRule: BARE_SITE_RULES, noDescend: "/a.html" });
  onTestFinished(() => site.close());
  expect([...site.audit()]).toMatchObject([{ rule: "large-image", href: "i.png", note: "600 kB" }]);
  expect(site.audit().closing().join()).not.toContain("earlier version");
});
