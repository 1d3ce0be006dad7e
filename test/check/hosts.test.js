import { expect, test } from "vitest";
import { briefly, checked, expectResponses, folder, HOST, responses } from "../support/check.js";

const PAGES = { "file.html": "", "dir/index.html": "", "a.css": "" };
const PATHS = ["/file", "/file/", "/file.html", "/dir", "/dir/", "/dir/index.html", "/index.html", "/a.css", "/gone"];
const clean = (slash) => ({ cleanUrls: true, trailingSlash: slash });

test.each([
  ["github", {}, [200, 404, 200, "301 /dir/", 200, 200, 200]],
  ["netlify", {}, [200, "301 /file", 200, "301 /dir/", 200, 200, 200]],
  ["cloudflare", {}, [200, "308 /file", "308 /file", "308 /dir/", 200, "308 /dir/", "308 /"]],
  ["vercel", {}, [404, 404, 200, 200, 200, 200, 200]],
  ["vercel", { trailingSlash: true }, [404, 404, 200, "308 /dir/", 200, 200, 200]],
  ["vercel", { trailingSlash: false }, [404, 404, 200, 200, "308 /dir", 200, 200]],
  ["vercel", clean(false), [200, "308 /file", "308 /file", 200, "308 /dir", "308 /dir", "308 /"]],
  ["vercel", clean(true), ["308 /file/", 200, "308 /file/", "308 /dir/", 200, "308 /dir/", "308 /"]],
])("%s with %j has its own rules for slashes and .html", async (host, settings, expected) => {
  const files = { ...PAGES, "vercel.json": JSON.stringify(settings) };
  expect(await responses(files, PATHS, { host })).toEqual([...expected, 200, 404]);

  const root = folder({
    ...files,
    "index.html": PATHS,
    "file.html": ["/lost"],
    "alone.html": "",
    "solo/index.html": "",
  });
  const { found, orphans } = await checked(root, { host });
  expect(found.filter(({ url }) => url.endsWith("/lost"))).toHaveLength(1);
  expect(orphans.map((orphan) => /alone|solo/.exec(orphan.url ?? orphan)?.[0])).toEqual(["alone", "solo"]);
});

test("_redirects is obeyed as on Netlify", async () => {
  const rules = `\ufeff# A comment
    /old /file.html # Another
    /soon/ /file.html 302
    /news/latest /dir/ 302
    /news/* /:splat
    /news/late /never
    /:year/:slug/x /:slug?y=:year
    /tag-* /dir/:splat
    /café /file
    /mid/*/end /:splat
    /shop id=:id /item/:id
    /geo /never 302 Country=nz
    /admin/* 200! Role=admin
    /file.html /never
    /a.css /file.html 301!
    /app/* /file.html 200
    /lost /gone.html 200
    /closed /file.html 410
    /out https://elsewhere.invalid/x
    /proxy/* https://elsewhere.invalid/:splat 200
    /api/* /.netlify/functions/:splat 200
    https://other.invalid/* /never 301!
    /ping /pong
    /pong /ping
    /grow/* /grow/more/:splat`;
  await expectResponses(
    { ...PAGES, _redirects: rules.replaceAll("\n", "\r\n") },
    {
      "/old?a=1": "301 /file.html?a=1",
      "/old/": "301 /file.html",
      "/OLD": 404,
      "/soon": "302 /file.html",
      "/news/latest": "302 /dir/",
      "/news/late": "301 /late",
      "/news/a/b/": "301 /a/b/",
      "/news": "301 /",
      "/2020/file/x": "301 /file?y=2020",
      "/tag-a": "301 /dir/a",
      "/mid/a/b/end": "301 /a/b",
      "/caf%C3%A9": "301 /file",
      "/shop?id=7": "301 /item/7",
      "/shop?id=7&more=1": 404,
      "/geo": 404,
      "/file.html": 200,
      "/a.css": "301 /file.html",
      "/app/any/where": 200,
      "/lost": 404,
      "/closed": 410,
      "/out": "301 https://elsewhere.invalid/x",
      "/proxy/a": "302 https://elsewhere.invalid/a",
      "/api/a": "excluded",
      "/ping": "redirect-loop",
      "/grow/a": "redirect-loop",
    },
  );
});

test("on Cloudflare, rules come before files, match slashes exactly and default to 302", async () => {
  const _redirects = "/file /dir/\n/old /dir/ 308\n/img/*.png /:splat.css\n/closed /file 404\n/shop id=:id /file";
  await expectResponses(
    { ...PAGES, _redirects },
    { "/file": "302 /dir/", "/old": "308 /dir/", "/old/": 404, "/img/a.png": "302 /a.css", "/shop?id=1": 404 },
    { host: "cloudflare" },
  );
});

test("a check follows rules to their end, and reports each fault once", async () => {
  const root = folder({
    _redirects: "/old /new.html\n/part /new.html#gone\n/stale /missing\n/a /a/ 301!\n/hidden.html /new.html 301!",
    "index.html": ["/old#here", "/old#lost", "/part#here", "/stale", "/a"],
    "new.html": '<p id="here">',
    "hidden.html": ["/unseen"],
  });
  const { found, orphans } = await checked(root);
  expect(found.map(({ url, fragment, reason }) => [url.slice(HOST.length), fragment ?? reason])).toEqual([
    ["/old", "lost"],
    ["/part", "gone"],
    ["/stale", "http"],
    ["/a", "redirect-loop"],
  ]);
  expect(orphans).toEqual([]);
});

test("a fallback for every path gets a note, and its relative links do not multiply", async () => {
  const notes = [];
  const root = folder({ _redirects: "/* /index.html 200", "index.html": ["a/", "b/", "c/d", "/a/#gone"] });
  const { found, summary } = await checked(root, { onNote: (note) => notes.push(note) });
  expect([found.map(({ fragment }) => fragment), summary.pages]).toEqual([["gone"], 4]);
  expect(notes).toEqual([expect.stringMatching(/line 1 of _redirects answers every path/)]);
});

test("on Cloudflare, the fallback of a single-page app does not hide the files", async () => {
  const root = folder({
    _redirects: "/* /index.html 200",
    "index.html": ["/route", "/a#here"],
    "a.html": '<p id="here">',
  });
  expect(await briefly(root, { host: "cloudflare" })).toEqual([]);
});

test("a malformed line gets a note, and the other lines apply", async () => {
  const notes = [];
  const _redirects = "/alone\n/a /b 999\n/*.x /b\n/c http://\n/old /\n\0 ( [";
  const root = folder({ _redirects, "index.html": ["/old", "/a"] });
  expect(await briefly(root, { onNote: (note) => notes.push(note) })).toEqual(["/a in /:2"]);
  expect(notes.map((note) => /line (\d) .*, and is ignored/.exec(note)[1])).toEqual(["1", "2", "3", "4", "6"]);
});

test("a folder without an index starts at the rule for its root", async () => {
  const root = folder({ _redirects: "/ /en/ 302", "de/index.html": "", "en/index.html": ["/de/"] });
  expect((await checked(root)).orphans).toEqual([]);
});

test("a built site with more Markdown than HTML gets a hint", async () => {
  const notes = [];
  await checked(folder({ "a.md": "", "b.md": "", "index.html": "" }), { onNote: (note) => notes.push(note) });
  expect(notes).toEqual([expect.stringMatching(/add --markdown/)]);
});

test("a rule that picks the error page does not hide the suggestion", async () => {
  const files = { "index.html": ["/About.html"], "about.html": "", "404.html": "", _redirects: "/* /404.html 404" };
  expect((await checked(folder(files))).found).toMatchObject([{ status: 404, suggestion: `${HOST}/about.html` }]);
});
