import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FORMAT_VERSION } from "../../dist/store/schema.js";
import { connect } from "../../dist/store/sqlite.js";
import { parseLines, ROOT, scratch, serve, sitetrie } from "../support/site.js";

const START = "http://example.test:8123/";
/** The flags that each version's fixture was crawled with. */
const FLAGS = {
  1: ["--exclude", "/print/**", "--depth", "2", "--external", "--sitemap"],
  2: ["--content", "--extract", "price=.price"],
  3: ["--facts", "--sitemap"],
  4: ["--content"],
};
const VERSIONS = Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1);

/** The fields that records gained with format 3. The facts behind them were stored from the start. */
const LATER_FIELDS = ["title", "canonical", "noindex", "finalUrl"];

/** The lines that the release which wrote a fixture would print for this output. */
function asWrittenBy(version, { stdout }) {
  const keep = (key, value) => (version < 3 && LATER_FIELDS.includes(key) ? undefined : value);
  return parseLines(stdout)
    .map((record) => `${JSON.stringify(record, keep)}\n`)
    .join("");
}

/** Copies a fixture. The site that it was made from is played by a proxy, because its port is fixed. */
async function open(version, routes = {}) {
  const [cwd, fixture] = [scratch(), join(ROOT, `test/fixtures/format-${version}`)];
  copyFileSync(`${fixture}.db`, join(cwd, "site.db"));
  const proxy = await serve((url) => routes[new URL(url).pathname]);
  const run = (...args) => sitetrie(args, { cwd, env: { http_proxy: proxy.origin } });
  function query(sql) {
    const db = connect(join(cwd, "site.db"));
    const rows = db.prepare(sql).all().map(Object.values);
    db.close();
    return rows;
  }
  const crawl = (...flags) => run(START, "--db", "site.db", "-f", "jsonl", ...FLAGS[version], ...flags);
  return { run, crawl, query, jsonl: readFileSync(`${fixture}.jsonl`, "utf8") };
}

describe.each(VERSIONS)("a file of format %i", (version) => {
  test("exports all its data, and keeps its version", async () => {
    const { run, query, jsonl } = await open(version);
    expect(asWrittenBy(version, await run("export", "site.db", "-f", "jsonl"))).toBe(jsonl);
    expect(query("PRAGMA user_version")).toEqual([[version]]);
  });

  test("is resumed in the current format, and still answers the documented SQL", async () => {
    const { crawl, query, jsonl } = await open(version, { "/": "Up", "/deeper": "" });
    const sql = [
      "SELECT url, parent, depth, state, status, title FROM nodes WHERE depth < 3",
      "SELECT source, target, position FROM links",
      "SELECT l.source, l.target FROM links l JOIN nodes n ON n.id = l.target_id WHERE n.state = 'broken'",
    ];
    const before = sql.map(query);
    expect(asWrittenBy(version, await crawl())).toBe(jsonl);
    // A finished crawl is only written to when a limit changes.
    expect((await crawl("--depth", "3")).stdout).not.toContain('"reason":"depth"');
    expect(query("PRAGMA user_version")).toEqual([[FORMAT_VERSION]]);
    expect(sql.map(query)).toEqual(before);
    expect(query("SELECT final_url FROM nodes WHERE url LIKE '%/old'")).toEqual([[expect.stringContaining(START)]]);
  });

  test("is refreshed, and can gain content", async () => {
    const { run, crawl } = await open(version, { "/": ["/about"], "/about": "<p>We sell kayaks." });
    expect(parseLines((await crawl("--refresh", "--content")).stdout)).toHaveLength(2);
    expect((await run("search", "site.db", "kayak")).stdout).toContain(`${START}about`);
  });
});

test("a file of format 1 shows its titles, canonicals and final URLs", async () => {
  const { run } = await open(1);
  const [, about, old] = parseLines((await run("export", "site.db", "-f", "jsonl")).stdout);
  expect(about).toMatchObject({ title: "About “us”", canonical: expect.stringContaining(START) });
  expect(old.finalUrl).toBe(`${START}new`);
});

test("a file of format 1 is compared with a crawl that has facts, which a refresh gives it", async () => {
  const routes = {
    "/": ["/caf%C3%A9"],
    "/caf%C3%A9": '<title>Bar</title><meta name="robots" content="noindex"><h1>Menu</h1>',
  };
  const { run, crawl, query } = await open(1, routes);
  await crawl("--refresh", "--facts");
  expect(query("SELECT h1, noindex FROM nodes WHERE title = 'Bar'")).toEqual([["Menu", 1]]);
  const { stdout } = await run("diff", join(ROOT, "test/fixtures/format-1.db"), "site.db", "-f", "jsonl");
  expect(parseLines(stdout).filter(({ change }) => change === "deindexed")).toMatchObject([
    { cause: "noindex", changed: ["title"], before: { title: "Café" }, after: { title: "Bar" } },
  ]);
});

test("a file of format 2 has its content, fields and changes", async () => {
  const { run } = await open(2);
  const pages = async (...flags) => parseLines((await run("export", "site.db", "-f", "pages", ...flags)).stdout);
  expect((await pages()).map(({ text }) => text)).toContain("Café\nCrème brûlée");
  expect(await pages("--changed")).toMatchObject([
    { markdown: "# About\n\nWe sell boats and oars.\n\n12\n\n```\na\n  b\n```\n", fields: { price: "12" } },
    { url: `${START}sale`, change: "gone" },
  ]);
});

test("a file of format 4 has the content that a refresh kept, and knows a challenge from a members' area", async () => {
  const { run, query } = await open(4);
  expect(parseLines((await run("export", "site.db", "-f", "pages")).stdout).at(-1)).toMatchObject({
    url: `${START}behind`,
    text: "We repair paddles.",
  });
  expect(query("SELECT url, obstacle FROM nodes JOIN outcomes USING (id) WHERE obstacle NOT NULL")).toEqual([
    [`${START}shop`, "challenge"],
  ]);
  expect((await run("export", "site.db", "-f", "sitemap")).code).toBe(3);
});
