import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { getTransformedRoutes } from "@vercel/routing-utils";
import { expect, test } from "vitest";
import { briefly, checked, expectResponses, folder, HOST, responses } from "../support/check.js";
import { records, scratch } from "../support/site.js";

const PAGES = { "file.html": "", "dir/index.html": "", "404.html": "" };
const vercel = (config) => ({ ...PAGES, "vercel.json": JSON.stringify(config) });

async function noindexed(files, host, baseUrl) {
  const pages = {
    "index.html": ["/drafts/", "/drafts/ready", "/file"],
    "drafts/index.html": "",
    "drafts/ready.html": "",
  };
  const nodes = await records(folder({ ...PAGES, ...pages, ...files }), { host, baseUrl });
  return nodes.filter((node) => node.noindex).map(({ url }) => new URL(url).pathname);
}

test("each redirect of vercel.json leads where Vercel's own compiler sends it", async () => {
  const redirects = [
    { source: "/old", destination: "/file.html" },
    { source: "/soon", destination: "/dir/", permanent: false },
    { source: "/coded", destination: "/dir/", statusCode: 301 },
    { source: "/blog/:year(\\d{4})/:slug", destination: "/posts/:slug/:year" },
    { source: "/docs/:path*", destination: "/manual/:path*" },
    { source: "/some/:path+", destination: "https://elsewhere.invalid/:path+" },
    { source: "/opt/:lang?", destination: "/to/:lang?" },
    { source: "/raw/(.*)", destination: "/cooked/$1" },
    { source: "/not/:rest((?!keep/).*)", destination: "/gone/:rest" },
    { source: "/(en|de)/:page.html", destination: "/pages/:page" },
    { source: "/tail{/}?", destination: "/dir/" },
  ];
  const paths =
    `/old /old/ /OLD /soon /coded /blog/2020/a /blog/20/a /docs /docs/ /docs/a/b /some /some/a/b /opt /opt/de
    /raw/a/b /not/a /not/keep/a /de/a.html /fr/a.html /tail /tail/`.split(/\s+/);
  const { routes } = getTransformedRoutes({ redirects });
  const expected = paths.map((path) => {
    const route = routes.find(({ src }) => new RegExp(src).test(path));
    return route ? `${route.status} ${path.replace(new RegExp(route.src), route.headers.Location)}` : 404;
  });
  expect(await responses(vercel({ redirects }), paths, { host: "vercel" })).toEqual(expected);
});

test("on Vercel, redirects come before files, and rewrites after them", async () => {
  const config = {
    redirects: [
      { source: "/file.html", destination: "/dir/?from=file" },
      { source: "/in", destination: "/never", has: [{ type: "cookie", key: "user" }] },
      { source: "/out", destination: "/dir/", missing: [{ type: "cookie", key: "user" }] },
      { source: "/find", destination: "/:page/", has: [{ type: "query", key: "q", value: "(?<page>d.*)" }] },
      { source: "/:all*", destination: "/never", has: [{ type: "host", value: "old.invalid" }] },
    ],
    rewrites: [
      { source: "/dir/", destination: "/never" },
      { source: "/app/:rest*", destination: "/dir" },
      { source: "/lost", destination: "/missing.html" },
      { source: "/proxy/:rest*", destination: "https://elsewhere.invalid/:rest*" },
      { source: "/form", destination: "/api/form" },
    ],
  };
  const expected = {
    "/file.html?a=1": "308 /dir/?from=file&a=1",
    "/in": 404,
    "/out": "308 /dir/",
    "/find?q=dir": "308 /dir/?q=dir",
    "/find?q=x": 404,
    "/dir/": 200,
    "/app/a/b": 200,
    "/lost": 404,
    "/proxy/a": "302 https://elsewhere.invalid/a",
    "/form": "excluded",
  };
  await expectResponses({ ...vercel(config), "api/form.js": "" }, expected, { host: "vercel" });
});

test("on Vercel, the slash and .html are settled before any redirect", async () => {
  const redirects = ["/a/", "/b"].map((source) => ({ source, destination: "/file/" }));
  const rewrites = [
    { source: "/c/", destination: "/file" },
    { source: "/d/", destination: "/file.html" },
  ];
  await expectResponses(
    vercel({ cleanUrls: true, trailingSlash: true, redirects, rewrites }),
    { "/a.html": "308 /a/", "/a/": "308 /file/", "/b": 404, "/c/": 200, "/d/": 404 },
    { host: "vercel" },
  );
});

test("Vercel's routes apply before and after the files", async () => {
  const routes = [
    { src: "/old/(?<name>.*)", status: 301, headers: { Location: "/$name" } },
    { src: "/closed", status: 410 },
    { src: "/post", methods: ["POST"], dest: "/file.html" },
    { handle: "filesystem" },
    { src: "/(file.html|app/.*)", dest: "/dir/index.html" },
    { src: "/(.*)", status: 404, dest: "/404.html" },
  ];
  const expected = { "/OLD/dir/": "301 /dir/", "/closed": 410, "/post": 404, "/app/a": 200, "/file.html": 200 };
  await expectResponses(vercel({ routes }), expected, { host: "vercel" });
});

test("a rewrite of every path gets a note, and its relative links do not multiply", async () => {
  const notes = [];
  const rewrites = [{ source: "/((?!assets/).*)", destination: "/" }, { source: "/(" }];
  const root = folder({ "vercel.json": JSON.stringify({ rewrites }), "index.html": ["a/", "b/c", "/assets/gone.css"] });
  expect(await briefly(root, { host: "vercel", onNote: (note) => notes.push(note) })).toEqual([
    "/assets/gone.css in /:3",
  ]);
  expect(notes).toEqual([
    expect.stringMatching(/rewrites\[1\] is not valid/),
    expect.stringMatching(/answers every path/),
  ]);
});

test("a pattern of vercel.json that backtracks without end does not hang the check", async () => {
  const path = `/${"a".repeat(60)}!`;
  const withSource = (source) => vercel({ redirects: [{ source, destination: "/" }] });
  await expectResponses(withSource("/((?:a+)+)"), { [path]: 404 }, { host: "vercel" });
  await expect(responses(withSource("/((?!b)(?:a+)+)"), [path], { host: "vercel" })).rejects.toThrow(
    /redirects\[0\] takes too long/,
  );
});

test("netlify.toml applies after _redirects", async () => {
  const toml = `redirects = [
    { from = "/both", to = "/never" },
    { from = "/old/*", to = "/:splat", status = 302 },
    { from = "/file.html", to = "/dir/", force = true },
    { from = "/dir/", to = "/never" },
    { from = "/shop", to = "/item/:id", query = { id = ":id" } },
    { from = "/geo", to = "/dir/", conditions = { Country = ["NZ"] } },
    { from = "/api/*", to = "https://elsewhere.invalid/:splat", status = 200, signed = "KEY" },
    { from = "/alone" },
  ]`;
  await expectResponses(
    { ...PAGES, "netlify.toml": toml, _redirects: "/both /dir/\n/signed https://elsewhere.invalid/ 200! Sign=KEY" },
    {
      "/both": "301 /dir/",
      "/signed": "302 https://elsewhere.invalid/",
      "/old/dir/": "302 /dir/",
      "/file.html": "301 /dir/",
      "/dir/": 200,
      "/shop?id=7": "301 /item/7",
      "/geo": 404,
      "/api/a": "302 https://elsewhere.invalid/a",
      "/alone": 404,
    },
    { host: "netlify" },
  );
});

test("a config file above the folder applies unless it publishes another, and a stored check sees it change", async () => {
  const toml = (publish) => `[build]\npublish = "${publish}"\n[[redirects]]\nfrom = "/old"\nto = "/"`;
  const root = folder({ ".git/HEAD": "", "netlify.toml": toml("./build/"), "web/build/index.html": ["/old"] });
  const [built, db] = [join(root, "web/build"), join(scratch(), "check.db")];
  expect(await briefly(built, { host: "netlify", db })).toEqual([]);
  expect(await briefly(built)).toEqual(["/old in /:1"]);
  writeFileSync(join(root, "netlify.toml"), toml("app/out"));
  expect(await briefly(built, { host: "netlify", db })).toEqual(["/old in /:1"]);
  writeFileSync(join(root, "netlify.toml"), "[build]\npublish = build");
  await expect(briefly(built, { host: "netlify" })).rejects.toThrow(/netlify.toml is not valid .* line 2/);
});

test.each(["github", "vercel"])("%s ignores _redirects when it is named, even in a stored check", async (host) => {
  const root = folder({ _redirects: "/old /", "index.html": ["/old"] });
  const db = host === "github" ? join(scratch(), "check.db") : undefined;
  expect(await briefly(root, { db })).toEqual([]);
  expect(await briefly(root, { db, host })).toEqual(["/old in /:1"]);
});

test.each(["netlify", "vercel", "cloudflare", "github"])("only %s's own paths are left to it", async (host) => {
  const own = {
    netlify: "/.netlify/images?url=/a.png",
    vercel: "/_vercel/insights/script.js",
    cloudflare: "/cdn-cgi/l/a",
  };
  const expected = Object.entries(own).map(([name, path]) => [path, name === host ? "excluded" : 404]);
  await expectResponses({}, Object.fromEntries(expected), { host });
});

test("Cloudflare drops the rules that loop, and those past its limits", async () => {
  const numbered = (length) => Array.from({ length }, (_, at) => `/old-${at + 1} /file`).join("\n");
  const on = (_redirects, expected) => expectResponses({ ...PAGES, _redirects }, expected, { host: "cloudflare" });
  await on("/a/* /dir/index.html 200\n/b/ /dir/index\n/c /dir/index.html\n/d/* /dir/ 200\n/e /file.html 200", {
    "/a/x": 404,
    "/b/": 404,
    "/c": "302 /dir/index.html",
    "/d/x": 200,
    "/e": "308 /file",
  });
  await on(`${numbered(2001)}\n/x/* /file`, { "/old-2000": "302 /file", "/old-2001": 404, "/x/a": "302 /file" });
  await on(`/x/:name /file\n${numbered(100)}`, { "/old-99": "302 /file", "/old-100": 404 });
  await on(`/long /file?${"a".repeat(2000)}`, { "/long": 404 });
});

test("each host's X-Robots-Tag keeps a page out of the index", async () => {
  const _headers = `/drafts/*\n  X-Robots-Tag: noindex\n# A comment\n/drafts/ready\n  X-Robots-Tag: all
https://:project.pages.dev/*\n  X-Robots-Tag: noindex`;
  expect(await noindexed({ _headers }, "netlify")).toEqual(["/drafts/"]);
  expect(await noindexed({ _headers }, "cloudflare")).toEqual(["/drafts/", "/drafts/ready"]);
  expect(await noindexed({ _headers }, "cloudflare", "https://mill.pages.dev/")).toContain("/file");
  expect(await noindexed({ _headers: `${_headers}\n/:a/ready\n ! X-Robots-Tag` }, "cloudflare")).toEqual(["/drafts/"]);
  expect(await noindexed({ _headers: "/a\n X: 1\n".repeat(100) + _headers }, "cloudflare")).toEqual([]);
  expect(await noindexed({ _headers }, "github")).toEqual([]);
  const toml = '[[headers]]\nfor = "/FILE/"\n[headers.values]\nX-Robots-Tag = ["nofollow", "noindex"]';
  expect(await noindexed({ "netlify.toml": toml }, "netlify")).toEqual(["/file"]);
  const headers = [{ source: "/drafts/(.*)", headers: [{ key: "X-Robots-Tag", value: "noindex" }] }];
  expect(await noindexed(vercel({ headers }), "vercel")).toEqual(["/drafts/", "/drafts/ready.html"]);
});

test("a book whose links climb out of its folder gets the hint for --base-url", async () => {
  const files = { "index.html": ["a/b.html", "../std/vec.html"], "a/b.html": ["../../std/io.html", "../index.html"] };
  const root = folder(files, join(scratch(), "book"));
  const baseUrl = "https://example.com/book/";
  expect((await checked(root)).summary.baseUrl).toBe(baseUrl);
  expect((await checked(root, { baseUrl: "/book/" })).summary.baseUrl).toBe(baseUrl);
  expect((await checked(root, { baseUrl })).summary.verdict).toBe("clean");
  const { found, summary } = await checked(folder({ "index.html": ["a/b.html"], "a/b.html": ["../x", "../y"] }));
  expect([found.map(({ url }) => url), summary.baseUrl]).toEqual([[`${HOST}/x`, `${HOST}/y`], undefined]);
});
