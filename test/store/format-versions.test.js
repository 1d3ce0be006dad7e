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
};
const VERSIONS = Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1);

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
    expect((await run("export", "site.db", "-f", "jsonl")).stdout).toBe(jsonl);
    expect(query("PRAGMA user_version")).toEqual([[version]]);
  });

  test("is resumed in the current format, and still answers the documented SQL", async () => {
    const { crawl, query, jsonl } = await open(version, { "/": "Up", "/deeper": "" });
    const sql = [
      "SELECT url, parent, depth, state, status, title FROM nodes WHERE depth < 3",
      "SELECT source, target FROM links",
    ];
    const before = sql.map(query);
    expect((await crawl()).stdout).toBe(jsonl);
    // A finished crawl is only written to when a limit changes.
    expect((await crawl("--depth", "3")).stdout).not.toContain('"reason":"depth"');
    expect(query("PRAGMA user_version")).toEqual([[FORMAT_VERSION]]);
    expect(sql.map(query)).toEqual(before);
  });

  test("is refreshed, and can gain content", async () => {
    const { run, crawl } = await open(version, { "/": ["/about"], "/about": "<p>We sell kayaks." });
    expect(parseLines((await crawl("--refresh", "--content")).stdout)).toHaveLength(2);
    expect((await run("search", "site.db", "kayak")).stdout).toContain(`${START}about`);
  });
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
