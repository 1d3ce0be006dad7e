import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse as parseCsv } from "csv-parse/sync";
import { crawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { serveChanging } from "../support/changing-site.js";
import { contents, filesIn, markdownParser, prose } from "../support/content.js";
import { anchors, parseLines, redirect, scratch, seeded, serve, sitetrie, web } from "../support/site.js";

const SITE = {
  "/": `<title>Home</title><p>This site explains how boats float. ${anchors("/guide/a.html", "/old#top", "/gone")}`,
  "/old": redirect("/guide/b.html"),
  "/guide/a.html": `<title>A: "1" [x]\n---</title><h1>Hulls</h1><p>A hull keeps the water out. ${anchors("/", "#x")}`,
  "/guide/b.html": "<title>B</title><p>Sails",
};
const frontMatter = (text) => parseYaml(/^---\n(.*?)\n---\n/s.exec(text)[1]);
const linksOf = (text) => [...markdownParser.render(text).matchAll(/href="(.*?)"/g)].map(([, href]) => href);

async function markdownFiles(origin, ...flags) {
  const cwd = scratch();
  expect((await sitetrie([origin, "-f", "markdown", "-o", "out", ...flags], { cwd })).code).toBe(0);
  expect(readdirSync(cwd)).toEqual(["out"]);
  const { ".sitetrie-manifest.jsonl": _, ...files } = filesIn(join(cwd, "out"));
  return files;
}

describe("markdown", () => {
  test("writes a file for each page, with front matter and relative links", async () => {
    const { origin } = await serve(SITE);
    const files = await markdownFiles(origin, "--extract", "head=h1");
    expect(Object.keys(files)).toEqual(["guide/a.md", "guide/b.md", "index.md"]);
    expect(frontMatter(files["guide/a.md"])).toEqual({
      url: `${origin}/guide/a.html`,
      title: 'A: "1" [x] ---',
      fields: { head: "Hulls" },
    });
    expect(linksOf(files["index.md"])).toEqual(["guide/a.md", "guide/b.md", `${origin}/gone`]);
    expect(linksOf(files["guide/a.md"])).toEqual(["../index.md", "#"]);
  });

  test("gives awkward URLs portable names that stay in the folder and never collide", async () => {
    const paths = [
      ...[
        "/a",
        "/A",
        "/a.html",
        "/a.md",
        "/a/",
        "/A/",
        "/a.md/x",
        "/a?b",
        "/a_b",
        "/index.html",
        "/%C3%A9",
        "/e%CC%81",
      ],
      ...["/..%2F..%2Fup", "/..%5Cup", "/x//y", "/CON", "/nul.txt", "/dot./x", "/-rf", "/.git/config", "/%00%1B%FF"],
      ...["/%E6%97%A5%E6%9C%AC", "/a(b", `/${"x".repeat(300)}1`, `/${"x".repeat(300)}2`, "/%C3%9F", "/ss"],
    ];
    const { origin } = await serve((path) => (path === "/" ? paths : `<p>Page ${paths.indexOf(path)}`));
    const files = await markdownFiles(origin);
    const names = Object.keys(files);
    expect(new Set(names.map((name) => name.normalize("NFD").toUpperCase())).size).toBe(paths.length + 1);
    for (const part of names.flatMap((name) => name.split("/"))) {
      expect(part).not.toMatch(/[\p{Cc}<>:"\\|?*]|^[.-]|[. ]$|^(con|nul)(\.|$)|.{120}/iu);
    }
    const targets = linksOf(files["index.md"]).map((href) => files[posix.normalize(decodeURIComponent(href))]);
    expect(targets.map((text) => frontMatter(text).url)).toEqual(paths.map((path) => origin + path));
  });

  test.each([
    ["a file of the user", (out) => writeFileSync(join(out, "index.md"), "Mine"), /index.md.*a file that no export/],
    ["a symlink", (out) => symlinkSync(scratch(), join(out, "guide")), /guide.*a symlink/],
  ])("writes nothing if %s is in the way", async (_, obstruct, message) => {
    const [{ origin }, out] = [await serve(SITE), join(scratch(), "out")];
    mkdirSync(out);
    obstruct(out);
    const before = filesIn(out);
    expect(await sitetrie([origin, "-f", "markdown", "-o", out])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
    expect([filesIn(out), existsSync(join(out, "guide/a.md"))]).toEqual([before, false]);
  });
});

test("pages has the text, the Markdown and its hash", async () => {
  const { origin } = await serve(SITE);
  const lines = parseLines((await sitetrie([origin, "-f", "pages"])).stdout);
  expect(lines.map(({ url }) => url)).toEqual(["/", "/guide/a.html", "/guide/b.html"].map((path) => origin + path));
  const hash = createHash("sha256").update("Sails\n").digest("hex");
  expect(lines[2]).toEqual({
    url: lines[2].url,
    title: "B",
    metadata: {},
    text: "Sails",
    markdown: "Sails\n",
    hash,
    fields: {},
  });
});

test("llms lists the pages by section, and llms-full has their content", async () => {
  const { origin } = await serve(SITE);
  const run = async (format) => (await sitetrie([origin, "-f", format])).stdout.replaceAll(origin, "");
  expect(await run("llms")).toBe(String.raw`# Home

> This site explains how boats float. link link link

## Pages

- [Home](/): This site explains how boats float. link link link

## guide

- [A: "1" \[x\] ---](/guide/a.html): A hull keeps the water out. link link
- [B](/guide/b.html)
`);
  expect(await run("llms-full")).toMatch(
    /^# Home\n.*# Hulls\n.*\n---\n\nSource: \[B\]\(\/guide\/b.html\)\n\nSails\n$/s,
  );
});

test("the summary in llms may be a sentence that a block of code completes", async () => {
  const lead = "The interpreter is usually installed in a folder on the search path, so start it by typing:";
  const { origin } = await serve({ "/": `<p>${lead}<pre>run</pre><p>to the shell. Other places are possible.` });
  expect((await sitetrie([origin, "-f", "llms"])).stdout).toContain(`\n> ${lead}\n`);
});

test("the output is the same at any concurrency, on threads and from the file", async () => {
  const [links, pick, db] = [web(80, 3), seeded(3), join(scratch(), "site.db")];
  const { origin } = await serve(async (path) => {
    await sleep(pick(5));
    return links[path] && `<div>${anchors(...links[path])}</div><div>${prose(path)}</div><div>${prose("us", 1)}</div>`;
  });
  const run = async (...args) => (await sitetrie([...args, "-f", "pages"])).stdout;
  const expected = await run(origin, "--concurrency", "1");
  expect(parseLines(expected)).toHaveLength(80);
  expect(await run(origin, "--concurrency", "32", "--threads", "2", "--db", db)).toBe(expected);
  expect(await run("export", db)).toBe(expected);
});

test("--extract adds columns to csv and fields to jsonl", async () => {
  const { origin } = await serve({
    "/": `<meta property="og:image" content="i.png"><b class=price> =1+1\n€</b><table><tr><td>${anchors("x")}</table>`,
    "/x": "<title>X</title>",
  });
  const fields = ["price=.price", 'image=meta[property="og:image"]@content', "url=table > tbody a@href"];
  const run = async (format) =>
    (await sitetrie([origin, "-f", format, ...fields.flatMap((f) => ["--extract", f])])).stdout;
  expect(parseCsv(await run("csv")).map((row) => row.slice(9, 13))).toEqual([
    ["links_out", "price", "image", "field:url"],
    ["1", "'=1+1 €", "i.png", `${origin}/x`],
    ["0", "", "", ""],
  ]);
  expect(parseLines(await run("jsonl")).map((node) => node.fields)).toEqual([
    { price: "=1+1 €", image: "i.png", url: `${origin}/x` },
    { price: null, image: null, url: null },
  ]);
});

test("--changed writes the new and changed pages, and names those that are gone", async () => {
  const routes = {
    "/": ["/same", "/edited", "/lost", "/new"],
    "/same": "<p>Same",
    "/edited": "<p>Old",
    "/lost": "<p>L",
  };
  const [{ origin }, cwd] = [await serveChanging(routes), scratch()];
  await sitetrie([origin, "--content", "--db", "site.db"], { cwd });
  Object.assign(routes, {
    "/same": "<!-- built again --><p>Same",
    "/edited": "<p>New",
    "/lost": undefined,
    "/new": "N",
  });
  const run = await sitetrie([origin, "--db", "site.db", "--refresh", "--changed", "-f", "pages"], { cwd });
  expect(parseLines(run.stdout).map(({ url, change }) => `${change} ${url.slice(origin.length)}`)).toEqual([
    "changed /edited",
    "new /new",
    "gone /lost",
  ]);
  const exported = await sitetrie(["export", "site.db", "--changed", "-f", "markdown", "-o", "out"], { cwd });
  expect(Object.keys(filesIn(join(cwd, "out")))).toEqual([".sitetrie-manifest.jsonl", "edited.md", "new.md"]);
  expect(exported.stderr).toContain(`Gone: ${origin}/lost`);
});

test("a page that fails or is beyond a limit is not gone, nor are the pages behind it", async () => {
  const routes = { "/": ["/down", "/far"], "/down": ["/behind"], "/behind": "B", "/far": "F" };
  const [{ origin }, db] = [await serveChanging(routes), join(scratch(), "site.db")];
  async function gone(options) {
    const site = await crawl(origin, { db, content: true, refresh: true, retries: 0, ...options });
    const urls = site.gone();
    site.close();
    return urls;
  }
  await gone();
  routes["/down"] = { status: 500 };
  expect(await gone({ maxPages: 2 })).toEqual([]);
  routes["/down"] = undefined;
  expect(await gone()).toEqual([`${origin}/down`, `${origin}/behind`]);
});

test("a plain crawl stores no content, and a content format says how to get it", async () => {
  const [{ origin }, cwd] = [await serve(SITE), scratch()];
  await sitetrie([origin, "--db", "site.db"], { cwd });
  expect(readFileSync(join(cwd, "site.db"), "latin1")).not.toContain("\x1f\x8b\x08");
  for (const args of [
    ["export", "site.db", "-f", "pages"],
    ["search", "site.db", "sails"],
  ]) {
    expect(await sitetrie(args, { cwd })).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(/--content/) });
  }
});

test.each([
  [["-f", "markdown"], /folder/],
  [["--content-selector", "main >", "-f", "pages"], /needs a CSS selector/],
  [["--extract", "price"], /--extract/],
  [["--extract", "price=[["], /needs a CSS selector/],
  [["--changed", "-f", "svg"], /--changed/],
])("%j is refused before the first request", async (flags, message) => {
  const { origin, log } = await serve(SITE);
  expect(await sitetrie([origin, ...flags])).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect(log).toEqual([]);
});

test("a page that sends browsers without scripts to a notice is still content", async () => {
  const pages = await contents({
    "/": '<noscript><meta http-equiv=refresh content="0; url=/enable"></noscript><h1>Help</h1><p>Press F1.',
    "/enable": "<p>Please enable JavaScript.",
  });
  expect(pages["/"].text).toContain("Press F1.");
});
