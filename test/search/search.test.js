import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crawl } from "sitetrie";
import { expect, onTestFinished, test } from "vitest";
import { serveChanging } from "../support/changing-site.js";
import { parseLines, scratch, serve, sitetrie } from "../support/site.js";

const PAGES = {
  "/title": "<title>Rate limits</title><p>Servers refuse clients that are too fast.",
  "/text": "<title>Servers</title><p>Set a rate limit, or the café closes.",
  "/apart": "<title>Notes</title><p>There is no limit to the birth rate of rabbits.",
  "/cpp": "<title>Languages</title><p>We like C++, and we write a => b.",
  "/c": "<title>C</title><p>C is older than C with classes.",
  "/zh": "<title>中文</title><p>我们的网站支持全文搜索功能。",
  "/ja": "<title>日本語</title><p>東京都の会社概要とアクセスです。",
};
const routes = () => ({ "/": Object.keys(PAGES), ...PAGES });

async function searcher() {
  const { origin } = await serve(routes());
  const site = await crawl(origin, { content: true });
  onTestFinished(() => site.close());
  return async (text, options) => (await site.search(text, options)).map(({ url }) => url.slice(origin.length));
}

test.each([
  ["rate limit", ["/title", "/text", "/apart"]],
  ['"rate limit"', ["/title", "/text"]],
  ["LIMITING rabbit", ["/apart"]],
  ["cafe", ["/text"]],
  ["c++", ["/cpp", "/c"]],
  ["=>", ["/cpp"]],
  ["搜索", ["/zh"]],
  ["索搜", []],
  ["会社概要", ["/ja"]],
  ["京", ["/ja"]],
  ["ｱｸｾｽ", ["/ja"]],
  ["rabbits OR servers", []],
  ["title:servers", []],
  ['rabbits" (*^', ["/apart"]],
  ["'; DROP TABLE pages; --\0", []],
])("%j finds %j", async (text, paths) => {
  expect(await (await searcher())(text)).toEqual(paths);
});

test("limit keeps the best matches", async () => {
  expect(await (await searcher())("rate limit", { limit: 1 })).toEqual(["/title"]);
});

async function stored(site) {
  const [{ origin }, cwd] = [await serveChanging(site), scratch()];
  const run = (...args) => sitetrie(args, { cwd });
  await run(origin, "--content", "--db", "site.db");
  const search = async (text) => parseLines((await run("search", "site.db", text, "-f", "jsonl")).stdout);
  return { origin, cwd, run, search };
}

test("the command prints the title, the URL and a snippet around the match, and leaves the file unchanged", async () => {
  const filler = "Some words of no interest. ".repeat(50);
  const { origin, cwd, run, search } = await stored({ "/": `<title>A\u001b[2J</title>${filler}A needle. ${filler}` });
  const before = readFileSync(join(cwd, "site.db"));
  const [{ url, snippet }] = await search("needles");
  expect([url, snippet]).toEqual([`${origin}/`, expect.stringMatching(/^….{10,200}needle.{10,200}…$/)]);
  expect((await run("search", "site.db", "needle")).stdout).toBe(`A\\u001b[2J\n  ${origin}/\n  ${snippet}\n`);
  expect(await run("search", "site.db", "--haystack")).toEqual({
    code: 0,
    stdout: "",
    stderr: expect.stringContaining("No page matches: --haystack"),
  });
  expect(readFileSync(join(cwd, "site.db")).equals(before)).toBe(true);
});

test("the index follows a refresh", async () => {
  const site = { "/": "<p>Apples" };
  const { origin, run, search } = await stored(site);
  expect(await search("apples")).toHaveLength(1);
  site["/"] = "<p>Pears";
  await run(origin, "--content", "--db", "site.db", "--refresh");
  expect([(await search("apples")).length, (await search("pears")).length]).toEqual([0, 1]);
});

test.each([
  ["is damaged", (path) => writeFileSync(path, "not a database ".repeat(100))],
  ["cannot be written", mkdirSync],
])("a search works if its index %s", async (_, spoil) => {
  const { cwd, search } = await stored({ "/": "<p>Apples" });
  spoil(join(cwd, "site.db-sitetrie-search"));
  expect(await search("apples")).toMatchObject([{ snippet: "Apples" }]);
});
