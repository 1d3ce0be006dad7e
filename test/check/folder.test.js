import { execFileSync } from "node:child_process";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { brief, briefly, checked, folder, HOST } from "../support/check.js";
import { records, scratch, serve, sitetrie, web } from "../support/site.js";

test("a folder responds like a static host", async () => {
  const good = ["/about", "about.html?x=1", "docs", "/docs/", "a b/caf%C3%A9 100%25.html", "a%20b//caf%c3%a9 100%25"];
  const bad = ["/About.html", "/about/", "/DOCS/", "/empty/", "/docs%2Findex.html", "/about.html/x"];
  const root = folder({
    "index.html": [...good, "../../about.html", "plain#here", "old/", ...bad],
    "about.html": "",
    "docs/index.html": ["../about#top"],
    "a b/café 100%.html": "",
    "empty/notes.txt": "",
    "old/index.htm": "",
    plain: '<!doctype html><p id="here">',
  });
  const { found, orphans } = await checked(root);
  expect(found.map(({ url }) => url)).toEqual(bad.map((path) => HOST + path));
  expect(found.slice(0, 3).map(({ suggestion }) => suggestion)).toEqual(
    ["/about.html", "/about.html", "/docs/"].map((path) => HOST + path),
  );
  expect(orphans).toEqual([]);
});

test("nothing outside the folder is read, and a symlink within it works", async () => {
  const root = folder({
    "index.html": ["../dist-private/secret.html", "%2e%2e/dist-private/secret.html", "..%2Fdist-private%2Fsecret.html"]
      .concat(["..%5Cdist-private%5Csecret.html", "out.html", "away/secret.html", "pipe.html", "dangling.html"])
      .concat(["latest/page.html", "round/index.html"]),
    "v2/page.html": "",
  });
  const beside = folder({ "secret.html": ["leaked"] }, `${root}-private`);
  symlinkSync(join(beside, "secret.html"), join(root, "out.html"));
  symlinkSync(beside, join(root, "away"));
  symlinkSync("nowhere", join(root, "dangling.html"));
  symlinkSync("v2", join(root, "latest"));
  execFileSync("mkfifo", [join(root, "pipe.html")]);
  folder({ "round/index.html": ["again/again/"] }, root);
  symlinkSync(".", join(root, "round/again"));

  const { found } = await checked(root);
  expect(found.filter(({ page }) => page === `${HOST}/`).map(({ line }) => line)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(found.filter(({ note }) => /symlink that leads out/.test(note)).map(({ line }) => line)).toEqual([5, 6]);
  expect(JSON.stringify(await records(root))).not.toContain("leaked");
});

test("pages that nothing links to are checked, and listed as orphans", async () => {
  const root = folder({
    "index.html": ["a", "b/index.html", "c.html?v=1"],
    "a.html": "",
    "b/index.html": "",
    "c.html": "",
    "z #1?.html": ["gone"],
    "lost/index.html": "",
    "node_modules/x/readme.html": ["gone"],
  });
  const { found, orphans } = await checked(root);
  expect(orphans).toEqual([`${HOST}/lost/`, `${HOST}/z%20%231%3F.html`]);
  expect(found).toMatchObject([{ url: `${HOST}/gone`, orphan: true, file: expect.stringMatching(/z #1\?\.html$/) }]);
  // A page that a limit kept the crawl from reaching is not an orphan.
  expect((await checked(root, { depth: 0 })).summary).toMatchObject({ orphans: 0, verdict: "incomplete" });
});

test("a folder without an index is checked completely, and a link to its root is broken", async () => {
  const root = folder({ "a/deep.html": ["gone"], "top.html": ["/"] });
  expect(await briefly(pathToFileURL(root))).toEqual(["/ in /top.html:1", "/a/gone in /a/deep.html:1"]);
});

test("a file with several URLs is reported once", async () => {
  const files = { "index.html": ["index.html", "a", "a.html", "a.html?x", "#no"], "a.html": ["gone"] };
  expect(await briefly(folder(files))).toEqual(["/#no in /:5", "/gone in /a:1"]);
});

test("with baseUrl, absolute links to the folder are checked in it, and its neighbours are external", async () => {
  const { origin, log } = await serve({ "/other/": ["never"] });
  const links = ["/docs/a.html#x", "/docs", "/docs/gone", "/other/", "/docs-old/"].map((path) => origin + path);
  const root = folder({ "index.html": [...links, links[0].replace("http:", "https:")], "a.html": '<p id="x">' });
  const offline = await checked(root, { baseUrl: `${origin}/docs` });
  expect(offline.found.map(brief)).toEqual(["/docs/gone in /docs/:3"]);
  expect([offline.summary.unchecked, log]).toEqual([{ external: 2 }, []]);

  const online = await briefly(root, { baseUrl: `${origin}/docs/`, external: true });
  expect(online).toEqual(["/docs/gone in /docs/:3", "/docs-old/ in /docs/:5"]);
  expect(log.sort()).toEqual(["/docs-old/", "/other/"]);
});

test("with a path as baseUrl, a link from the root that misses it is broken", async () => {
  const root = folder({ "index.html": ["/repo/a.css", "/a.css"], "a.css": "" });
  expect(await briefly(root, { baseUrl: "/repo/" })).toEqual(["/a.css in /repo/:2"]);
});

test("several folders, and a URL beside them, are each a site", async () => {
  const { origin } = await serve({ "/": ["/c"] });
  const roots = [folder({ "index.html": ["/b.html"], "a.html": "" }), folder({ "index.html": ["/a.html"] })];
  expect(await briefly([...roots, origin])).toEqual(["/b.html in /:1", "/a.html in /:1", "/c in /:1"]);
});

test("the sitemap of a folder is read from the disk", async () => {
  const entries = ["", "gone"].map((path) => `<url><loc>https://site.test/docs/${path}</loc></url>`);
  const root = folder({ "index.html": "", "sitemap.xml": `<urlset>${entries.join("")}</urlset>` });
  expect((await checked(root, { baseUrl: "https://site.test/docs/", sitemap: true })).found).toMatchObject([
    { problem: "broken", url: "https://site.test/docs/gone", page: null },
  ]);
});

test("a large file is read to its end, or truncated at maxBody with a gap", async () => {
  const root = folder({
    "index.html": `<a href="#end"></a>${"<p>some text</p>\n".repeat(1e5)}<a id="end" href="gone">`,
  });
  expect(await briefly(root)).toEqual(["/gone in /:100001"]);
  const truncated = await checked(root, { maxBody: "1MB" });
  expect([truncated.found, truncated.summary.gaps]).toEqual([[], [{ reason: "too-large", count: 1, url: `${HOST}/` }]]);
});

test("threads give the same result", async () => {
  const pages = Object.entries(web(1500, 3)).map(([path, links], at) => [
    `${path.slice(1) || "index"}.html`,
    at % 50 === 0 ? [...links, `gone${at}`, "/p7#no"] : links,
  ]);
  const root = folder(Object.fromEntries(pages));
  const alone = await checked(root);
  expect(alone.summary).toMatchObject({ pages: 1500, broken: 30, fragment: 30 });
  expect(await checked(root, { threads: 2 })).toEqual(alone);
});

test("the command crawls a folder, also one that is named like a host", async () => {
  const root = folder({ "index.html": ["a"], "a.html": "", "b.html": "" }, join(scratch(), "site.invalid"));
  const { code, stdout } = await sitetrie(["site.invalid", "-f", "list"], { cwd: dirname(root) });
  expect([code, stdout]).toEqual([0, `${HOST}/\n${HOST}/a\n${HOST}/b.html\n`]);
});

test.each([
  [["./public"], /no such folder/],
  [["dist/index.html"], /root of its site, such as dist/],
  [["dist/img"], /holds no HTML file/],
  [["dist", "dist/img", "--base-url", "/x/"], /one folder/],
  [["dist", "--base-url", "example.com"], /--base-url must be a URL such as/],
  [["dist", "--cluster", "redis://127.0.0.1:1"], /Serve the folder/],
  [["dist", "--format", "tree"], /Use --format with one of text/],
  [["dist", "--accept", "teapot"], /--accept must be a status/],
])("wrong usage is exit 2: %j", async (args, message) => {
  const cwd = dirname(folder({ "index.html": "", "img/a.png": "" }));
  const { code, stdout, stderr } = await sitetrie(["check", ...args], { cwd });
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
});

test("a stored check of a folder is replaced when its files change", async () => {
  const root = folder({ "index.html": '<img src="a.png"><a href="b.html#x">', "a.png": "", "b.html": '<p id="x">' });
  const notes = [];
  const options = { db: join(scratch(), "check.db"), onNote: (note) => notes.push(note) };
  expect(await briefly(root, options)).toEqual([]);
  expect([await briefly(root, options), notes]).toEqual([[], []]);

  writeFileSync(join(root, "b.html"), '<p id="y">');
  expect(await briefly(root, options)).toEqual(["/b.html#x in /:1"]);
  expect(notes).toEqual([expect.stringMatching(/have changed/)]);
  rmSync(join(root, "a.png"));
  expect(await briefly(root, { ...options, refresh: true })).toEqual(["/a.png in /:1", "/b.html#x in /:1"]);
  rmSync(join(root, "index.html"));
  expect(await briefly(root, options)).toEqual([]);

  await expect(briefly(folder({ "index.html": "" }), options)).rejects.toThrow(/holds a crawl of the folder/);
});

test.each([
  ["depth", { depth: 0 }],
  ["limit", { maxPages: 1 }],
])(
  "a folder whose orphans a limit hides is incomplete, even if the skipped URL is ignored: %s",
  async (reason, limit) => {
    const root = folder({ "index.html": ["a.html"], "a.html": "", "orphan.html": ["gone"] });
    const { summary } = await checked(root, { ...limit, ignore: "/a.html" });
    expect([summary.verdict, summary.gaps]).toEqual(["incomplete", [{ reason, count: 1, url: `${HOST}/a.html` }]]);
  },
);
