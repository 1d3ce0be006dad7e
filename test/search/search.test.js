import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crawl, openCrawl } from "sitetrie";
import { expect, onTestFinished, test } from "vitest";
import { serveChanging } from "../support/changing-site.js";
import { parseLines, scratch, serve, sitetrie } from "../support/site.js";

const PAGES = {
  "/title": "<title>Rate limits</title><p>Servers refuse clients that are too fast.",
  "/text": "<title>Servers</title><p>Set a rate limit, or the café closes.",
  "/apart": "<title>Notes</title><p>There is no limit to the birth rate of rabbits.",
  "/cpp": "<title>Languages</title><p>We like C++, and we write a => b.",
  "/c": "<title>C</title><p>C is older than C with classes.",
  "/symbols": "<title>Signs</title><p>⚠️Caution ahead. We shipped🥳 for ₽950 today.",
  "/hi": "<title>भाषा</title><p>यह हिन्दी में है।",
  "/marks": "<title>Places</title><p>Łódź, Straße, ışık, κώδικας, ёлка, йод, أيضًا, שָׁלוֹם.",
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
  ["RABBIT", ["/apart"]],
  ["Why are the clients refused?", ["/title"]],
  ['"birth rates" servers', ["/apart"]],
  ['"limit rate"', []],
  ['"to the"', ["/apart"]],
  ["cafe", ["/text"]],
  ...["lodz", "STRASSE", "IŞIK", "ΚΩΔΙΚΑΣ", "елка", "ايضا", "שלום"].map((word) => [word, ["/marks"]]),
  ["иод", []],
  ["c++", ["/cpp", "/c"]],
  ["=>", ["/cpp"]],
  ["搜索", ["/zh"]],
  ["索搜", []],
  ["会社概要", ["/ja"]],
  ["京", ["/ja"]],
  ["ｱｸｾｽ", ["/ja"]],
  ["rabbits NOT unicorns", ["/apart"]],
  ["body:rabbits NEAR(", ["/apart"]],
  ["caution", ["/symbols"]],
  ["shipped", ["/symbols"]],
  ["950", ["/symbols"]],
  ["🥳", ["/symbols"]],
  ["हिन्दी", ["/hi"]],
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

const MANUAL = {
  "/": ["/contents", "/paths", "/usage", "/settings", "/options", "/whatsnew", "/long"],
  "/contents": `<title>Contents</title>${'<p><a href="/usage">Rotate an API key</a> <a href="/paths">os.path.join</a>'.repeat(9)}`,
  "/paths": `<title>Paths</title><h1>Paths</h1><p>Functions on the names of files.<dl>
    <dt id="os.path.split">os.path.split(path)<dd>Undoes what os.path.join does, as os.path.join(a, b) shows.
    <dt id="os.path.join">os.path.join(a, *rest)<dd>Puts segments together.</dl>`,
  "/usage": `<title>Usage</title><h1>Usage</h1><p>Call os.path.join, and join a path with os.path.join. Raise work_mem,
    as work_mem is low. Try --dry-run, and then --dry-run again.<h2 id="keys">Rotate an API key</h2><p>Revoke the old one.`,
  "/settings": `<title>Settings</title><h1>Settings</h1><dl><dt id="GUC-WORK-MEM">work_mem (integer)<dd>Memory for a sort.</dl>
    <h2 id="get">getHttpHeader</h2><p>Gives one field.<h2 id="split">split(text)</h2><p>Cuts it up.`,
  "/options": "<title>Options</title><dl><dt>-n, --dry-run<dd>Changes nothing.</dl>",
  "/whatsnew":
    "<title>What's new</title><p>I wrote about how logs rotate. The API has an alias for each key. Do upgrade.",
  "/long": `<title>Long</title><pre>${Array.from({ length: 900 }, (_, at) => `w${at}x\n`).join("")}</pre>`,
};

async function manual() {
  const { origin } = await serve(MANUAL);
  const site = await crawl(origin, { content: true });
  onTestFinished(() => site.close());
  return { origin, site };
}

test.each([
  ["How do I rotate an API key?", "/usage", "Rotate an API key", "keys"],
  ["os.path.join", "/paths", "os.path.join(a, *rest)", "os.path.join"],
  ["path.join()", "/paths", "os.path.join(a, *rest)", "os.path.join"],
  ["split", "/settings", "split(text)", "split"],
  ["WORK_MEM", "/settings", "work_mem (integer)", "GUC-WORK-MEM"],
  ["http header", "/settings", "getHttpHeader", "get"],
  ["--dry-run", "/options", "", null],
])("%j leads first to %s, at the section %j", async (text, path, heading, anchor) => {
  const { origin, site } = await manual();
  expect((await site.search(text))[0]).toMatchObject({ url: origin + path, heading, anchor });
});

test("a phrase is found at every place in a long section", async () => {
  const { site } = await manual();
  for (let at = 200; at < 600; at++) expect(await site.search(`"w${at}x w${at + 1}x"`), `${at}`).toHaveLength(1);
});

test("an index that is damaged in the middle is built again", async () => {
  const { cwd, search } = await stored(MANUAL);
  const expected = await search("rotate a key");
  const index = join(cwd, "site.db-sitetrie-search");
  const bytes = readFileSync(index);
  for (let start = 8192; start < bytes.length; start += 4096) {
    writeFileSync(index, Buffer.from(bytes).fill(0, start, start + 4096));
    const site = await openCrawl(join(cwd, "site.db"));
    expect(await site.search("rotate a key").finally(() => site.close()), `${start}`).toEqual(expected);
  }
});

test("a refresh indexes only the changed pages, and gives the results of a new index", async () => {
  const pages = { ...MANUAL };
  const { origin, cwd, run, search } = await stored(pages);
  const index = join(cwd, "site.db-sitetrie-search");
  await search("key");
  // An edit of the index shows whether that page is indexed again.
  writeFileSync(index, readFileSync(index, "latin1").replaceAll("Changes nothing", "Changes NOTHING"), "latin1");
  pages["/settings"] = "<title>Settings</title><p>Each key has a color.";
  delete pages["/whatsnew"];
  await run(origin, "--content", "--db", "site.db", "--refresh");
  expect((await search("--dry-run"))[0].snippet).toContain("NOTHING");
  const query = "key color alias work_mem";
  const updated = await search(query);
  expect(updated).toContainEqual(
    expect.objectContaining({ url: `${origin}/settings`, snippet: "Each key has a color." }),
  );
  rmSync(index);
  expect(updated).toEqual(await search(query));
});
