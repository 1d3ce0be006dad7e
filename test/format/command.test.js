import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { crawl, diffCrawls, openCrawl } from "sitetrie";
import { expect, onTestFinished, test } from "vitest";
import { H, range } from "../support/graphs.js";
import { anchors, ROOT, redirect, scratch, serve, sitetrie } from "../support/site.js";

async function stored(...flags) {
  const { origin } = await serve({
    "/": `<title>Home</title>${anchors("/docs/a", "/old", "/hidden", "/copy")}`,
    "/docs/a": ["/docs/b"],
    "/docs/b": ["/docs/install.html"],
    "/old": redirect("/docs/new", 301),
    "/docs/new": `<title>New \x1b[2J</title>${anchors("/docs/install.html")}`,
    "/hidden": '<meta name="robots" content="noindex">',
    "/copy": '<link rel="canonical" href="/">',
  });
  const folder = scratch();
  const db = join(folder, "site.db");
  expect((await sitetrie([origin, "--db", db, ...flags])).code).toBe(0);
  return { origin, db, folder };
}

async function crawled(links) {
  const site = await crawl(`${H}/`, { source: links });
  onTestFinished(() => site.close());
  return site;
}

test.for(["bfs", "dfs"])("path gives the fewest clicks after a %s crawl, and the linking pages", async (order) => {
  const { origin, db } = await stored("--order", order);
  const { code, stdout } = await sitetrie(["path", db, "/docs/install.html#top"]);
  const [path, from] = stdout.replaceAll(origin, "").split("\n\n");
  expect(code).toBe(0);
  expect(path).toBe(`2 clicks from the start:
  0  /  Home
  1  /old  (redirect: 301)
  1  /docs/new  New \\u001b[2J
  2  /docs/install.html  (broken: 404)`);
  expect(from.split("\n").sort()).toEqual(["", "  /docs/b", "  /docs/new", "Linked from 2 pages:"]);
});

test("path offers near matches for an unknown URL", async () => {
  const { origin, db } = await stored();
  const { code, stdout, stderr } = await sitetrie(["path", db, `${origin}/Instal.html`]);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(`Near matches: ${origin}/docs/install.html\n`);
});

test("path claims nothing about the pages that were not read", async () => {
  const { origin } = await serve({ "/": ["/a"], "/a": ["/b"], "/b": [] });
  const db = join(scratch(), "site.db");
  await sitetrie([origin, "--exclude", "/a", "--db", db]);
  const { stdout } = await sitetrie(["path", db, "/"]);
  expect(stdout).toContain(
    `No page that was read links to it.\n\n1 URL was not read, and may link to it (${origin}/a).`,
  );
});

test("site.path returns the path as data", async () => {
  const site = await crawled({ [`${H}/`]: [`${H}/a`], [`${H}/a`]: [`${H}/`] });
  expect(site.path("h/")).toEqual({
    url: `${H}/`,
    steps: [{ url: `${H}/`, clicks: 0, state: "ok" }],
    linkedFrom: [`${H}/a`],
  });
  expect(() => site.path("/zzz")).toThrow(expect.objectContaining({ code: "BAD_URL" }));
});

test("export takes the flags of the formats", async () => {
  const { origin, db, folder } = await stored();
  const out = async (...flags) => (await sitetrie(["export", db, ...flags])).stdout.replaceAll(origin, "");
  const [focused, folded, edges, sitemap] = await Promise.all([
    out("--by", "path", "--focus", "/docs/"),
    out("--max-nodes", "3"),
    out("-f", "csv", "--edges"),
    out("-f", "sitemap"),
    out("-o", join(folder, "site.svg")),
  ]);
  expect(focused).toMatch(/^\/docs\/\n├── a .*\n4 nodes/s);
  expect(folded).toContain("docs/  [4 pages, 1 broken]");
  expect(edges).toContain("\n/old,/docs/new,ok,200\n");
  expect(sitemap.match(/(?<=<loc>)[^<]+/g)).toEqual(["/", "/docs/a", "/docs/new", "/docs/b"]);
  expect(readFileSync(join(folder, "site.svg"), "utf8")).toContain(">install.html</text>");
});

test("a large sitemap is saved as parts and an index", async () => {
  const site = await crawled({ [`${H}/`]: range(50_000, (at) => `${H}/${at}`) });
  const folder = scratch();
  await site.save(join(folder, "sitemap.xml"));
  expect(readdirSync(folder).sort()).toEqual(["sitemap-1.xml", "sitemap-2.xml", "sitemap.xml"]);
  expect(readFileSync(join(folder, "sitemap.xml"), "utf8")).toContain(`<loc>${H}/sitemap-2.xml</loc>`);
});

test("save refuses what is not the path of a file", async () => {
  const { db } = await stored();
  for (const result of [await openCrawl(db), await diffCrawls(db, db)]) {
    onTestFinished(() => result.close());
    for (const file of [undefined, "", new URL("file:///site.jsonl")]) {
      await expect(result.save(file)).rejects.toMatchObject({
        code: "BAD_FILE",
        message: expect.stringMatching(/as a string/),
      });
    }
  }
});

test.each(["100", "4"])("a picture of up to %s boxes names a folder by its own name", async (boxes) => {
  const { stdout } = await sitetrie([join(ROOT, "examples/site"), "-f", "mermaid", "--max-nodes", boxes]);
  expect(stdout).toMatch(/"site\b/);
  expect(stdout).not.toMatch(/"folder\.invalid/);
});

test("a picture links to the pages of a folder only if they have a real address", async () => {
  const args = [join(ROOT, "examples/site"), "-f", "mermaid"];
  const links = ({ stdout }) => Array.from(stdout.matchAll(/click \w+ href "(.*)"/g), (match) => match[1]);
  expect(links(await sitetrie(args))).toEqual(["https://example.com/download"]);
  expect(links(await sitetrie([...args, "--base-url", "https://docs.example/"]))).toContain(
    "https://docs.example/guide/",
  );
});
