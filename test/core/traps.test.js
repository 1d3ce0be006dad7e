import { join } from "node:path";
import { crawl, openCrawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { connect } from "../../dist/store/sqlite.js";
import { audited, sitemap } from "../support/audit.js";
import { jsonl, repeated, startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { joined, parseLines, records, scratch, seeded, serve, sitetrie } from "../support/site.js";
import {
  calendar,
  fallback,
  links,
  maze,
  nestedNext,
  range,
  serveTraps,
  shop,
  soft404,
  wiki,
  wordsFor,
} from "../support/traps.js";

const trapped = (nodes) => nodes.filter(({ reason }) => reason === "trap");
const visited = (nodes) => nodes.filter(({ state }) => state !== "skipped").map(({ url }) => url);
const lost = (site, nodes) => site.real.filter((url) => !visited(nodes).includes(url));

describe.each(["bfs", "dfs"])("a %s crawl ends, and finds every real page", (order) => {
  test.each([
    ["filters beside a list with a long stretch of known products", shop({ pages: 60, stale: 30 })],
    ["a calendar with a gap of three years", calendar()],
    ["a nested index among the tools of a wiki", wiki()],
    ["relative links on a soft 404", soft404()],
    ["relative links on a page that is served for every path", fallback()],
    ["a parameter that holds the previous URL", nestedNext()],
  ])("%s", async (_, part) => {
    const site = await serveTraps([part]);
    const nodes = await records(site.origin, { order, maxPages: 2000 });
    expect(site.log.length).toBeLessThan(1200);
    expect(trapped(nodes)).not.toEqual([]);
    expect(lost(site, nodes)).toEqual([]);
  });
});

test.each([
  ["records that differ only in their prices", (n) => `/item?id=${n}`, (n) => `Item ${n} costs ${5000 + 3 * n}`],
  ["records that differ only in an image", (n) => `/item?id=${n}`, (n) => `<img src="/photos/${n}.jpg">`],
  ["records that all name one canonical", (n) => `/item?id=${n}`, (n) => `<link rel=canonical href=/>${wordsFor(n)}`],
  ["the days of a diary", (n) => `/${new Date(n * 864e5).toISOString().slice(0, 10)}/`, wordsFor],
  ["pages without a query or any text", (n) => `/p/${200_000 + n}`, () => ""],
])("%s are no trap, although only each other links to them", async (_, pathOf, textOf) => {
  const pages = range(400, (n) => [
    pathOf(n),
    textOf(n) + links([2 * n + 1, 2 * n + 2].filter((m) => m < 400).map(pathOf)),
  ]);
  const site = await serve({ "/": [pathOf(0)], ...Object.fromEntries(pages) });
  expect(visited(await records(site.origin))).toHaveLength(401);
});

test("noindex counts against a page, unless the start page has it too", async () => {
  const noindex = '<meta name="robots" content="noindex, nofollow">';
  const posts = Object.fromEntries(range(400, (n) => [`/?p=${n}`, noindex + wordsFor(n) + links([`/?p=${n + 1}`])]));
  const [live, staging] = await Promise.all(
    ["", noindex].map((head) => serve({ "/": head + links(["/?p=0"]), ...posts })),
  );
  expect(trapped(await records(live.origin))).toHaveLength(1);
  expect(visited(await records(staging.origin))).toHaveLength(402);
});

test("many lists without text of their own lose none of their records", async () => {
  const lists = range(300, (n) => [`/?list=${n}`, [`/?record=${n}`]]);
  const pages = [...lists, ...range(300, (n) => [`/?record=${n}`, wordsFor(n)])];
  const site = await serve({ "/": lists.map(([path]) => path), ...Object.fromEntries(pages) });
  expect(visited(await records(site.origin))).toHaveLength(601);
});

/** A seeded mix of traps, with the options of one crawl. */
async function randomCase(seed) {
  const pick = seeded(seed);
  const others = [
    shop({ pages: 5 + pick(10), productsFirst: pick(2) === 0 }),
    calendar([pick(9)]),
    soft404(),
    nestedNext(),
  ];
  const options = [{}, { order: "dfs" }, { depth: 7 + pick(3) }, { maxPages: 520 + pick(100) }][seed % 4];
  return { site: await serveTraps([maze(seed), others[pick(4)]]), options, pick };
}

test.each([1, 2, 3, 4])("site %i gives one result, from the same requests, however it is crawled", async (seed) => {
  const { site, options, pick } = await randomCase(seed);
  const expected = await jsonl(site.origin, { ...options, concurrency: 1 });
  const requests = site.log.splice(0).sort();
  expect(trapped(parseLines(expected))).not.toEqual([]);
  expect(requests.map((path) => site.origin + path)).toEqual(visited(parseLines(expected)).sort());

  expect(await jsonl(site.origin, { ...options, concurrency: 24, threads: 1 + (seed % 2) })).toBe(expected);
  expect(site.log.splice(0).sort()).toEqual(requests);

  const db = join(scratch(), "site.db");
  const controller = new AbortController();
  let left = 200 + pick(requests.length - 250);
  const onNode = ({ state }) => state !== "skipped" && --left === 0 && controller.abort();
  await expect(crawl(site.origin, { ...options, db, onNode, signal: controller.signal })).rejects.toThrow();
  const unfinished = await openCrawl(db);
  const soFar = parseLines(await joined(unfinished.format("jsonl")));
  unfinished.close();
  const known = soFar.findIndex(({ state }) => state === "pending");
  const placeOf = ({ url, parent, depth, state }) => [url, parent, depth, state];
  const end = known < 0 ? soFar.length : known;
  expect(end).toBeGreaterThanOrEqual(200);
  expect(soFar.slice(0, end).map(placeOf)).toEqual(parseLines(expected).slice(0, end).map(placeOf));
  expect(await jsonl(site.origin, { ...options, db })).toBe(expected);
  expect([...new Set(site.log.splice(0))].sort()).toEqual(requests);

  expect(await jsonl(site.origin, { ...options, db, refresh: true })).toBe(expected);
  expect(site.log.sort()).toEqual(requests);
});

withBroker("a cluster", () => {
  test("stops at the same URLs as one machine", async () => {
    const broker = await startBroker();
    await startWorkers(2, broker.url);
    const site = await serveTraps([soft404(), shop({ pages: 5 })]);
    const expected = await jsonl(site.origin);
    const requests = site.log.splice(0).sort();
    expect(await jsonl(site.origin, { cluster: broker.url })).toBe(expected);
    expect(site.log.sort()).toEqual(requests);
  });
});

test("one note names the families, and --follow-traps goes on from the stored crawl", async () => {
  const site = await serveTraps([calendar([])]);
  const args = [site.origin, "--db", join(scratch(), "site.db"), "-f", "jsonl"];
  const first = await sitetrie(args);
  const cut = trapped(parseLines(first.stdout));
  expect(first.stderr.match(/^.*trap.*$/gm)).toEqual([
    `Skipped as a crawl trap, whose pages brought nothing new: ${cut.length - 1} URLs like ${site.origin}/cal/*-*/*; 1 URL like ${site.origin}/cal/*-* (see --follow-traps).`,
  ]);
  const second = parseLines((await sitetrie([...args, "--follow-traps", "--max-pages", "900"])).stdout);
  expect([trapped(second).length, visited(second).length]).toEqual([0, 900]);
  expect(repeated(site.log)).toEqual([]);
});

test("with --each, the note says that rows may be missing", async () => {
  const { stderr } = await sitetrie([
    (await serveTraps([calendar([])])).origin,
    "--each",
    "a",
    "--extract",
    "to=@href",
    "-f",
    "csv",
  ]);
  expect(stderr).toMatch(/crawl trap.*Rows may be missing/);
});

test("a page that was stored without a fingerprint, as in an earlier format, loses none of its links", async () => {
  const site = await serveTraps([nestedNext()]);
  const db = join(scratch(), "site.db");
  const before = await records(site.origin, { db });
  const file = connect(db);
  file.exec("UPDATE outcomes SET fingerprint = NULL");
  file.close();
  const after = await records(site.origin, { db, depth: 999 });
  expect(visited(after)).toEqual(
    expect.arrayContaining([...visited(before), ...trapped(before).map(({ url }) => url)]),
  );
});

test("no URL beyond --max-pages is requested while the walk goes back to links that it had cut", async () => {
  const filters = range(210, (n) => `/s?f=${n}`);
  const site = await serve((path) => {
    if (path === "/") return ["/s?all"];
    const list = `<meta name="robots" content="noindex">${links([...filters, ...range(20, (n) => `/p${n}`)])}`;
    return path === "/s?all" ? list : "";
  });
  const nodes = await records(site.origin, { maxPages: 208 });
  expect(site.log.map((path) => site.origin + path).sort()).toEqual(visited(nodes).sort());
});

test("each family is one finding, leaves no gap, and makes no page an orphan", async () => {
  const routes = { "/sitemap.xml": sitemap("/", "/cal/2090-01/1") };
  const site = await serveTraps([calendar([])], routes);
  const { found, summary } = await audited(site.origin);
  expect(summary).toMatchObject({ gaps: [], orphans: 0, rules: { orphan: 0 } });
  const notes = found.filter(({ rule }) => rule === "crawl-trap").map(({ note }) => note);
  expect(notes).toEqual([
    `${summary.unchecked.trap - 1} URLs like ${site.origin}/cal/*-*/*`,
    `1 URL like ${site.origin}/cal/*-*`,
  ]);
  const checked = await sitetrie(["check", site.origin]);
  expect([checked.code, checked.stdout]).toEqual([0, expect.stringMatching(/Skipped as a crawl trap.*\nPassed/)]);
  expect((await sitetrie([site.origin, "-f", "sitemap"])).code).toBe(0);
});

test("the remedy for a trap only disallows what hides no indexable page", async () => {
  const remedyFor = async (part, routes) => {
    const { stdout } = await sitetrie(["audit", (await serveTraps([part], routes)).origin]);
    return /^crawl-trap: .*/m.exec(stdout)[0];
  };
  expect(await remedyFor(wiki())).toMatch(/ Or disallow \/wiki\?\*do= in robots\.txt/);
  expect(await remedyFor(calendar([0]))).not.toContain("robots.txt");
});

test("a URL in a sitemap is visited although the walk has cut it", async () => {
  const routes = {};
  const site = await serveTraps([nestedNext()], routes);
  const [cut] = trapped(await records(site.origin));
  routes["/sitemap.xml"] = sitemap(cut.url.slice(site.origin.length));
  const node = (await records(site.origin, { sitemap: true })).find(({ url }) => url === cut.url);
  expect(node).toMatchObject({ parent: cut.parent, depth: cut.depth, status: expect.any(Number) });
  expect(node.orphan).toBeUndefined();
});

test("a page that has moved behind a trap is not gone", async () => {
  const months = [1];
  const site = await serveTraps([calendar(months)]);
  const db = join(scratch(), "site.db");
  (await crawl(site.origin, { db, content: true })).close();
  months.pop();
  const refreshed = await crawl(site.origin, { db, refresh: true });
  expect([...refreshed.gone()]).toEqual([]);
  refreshed.close();
});

test("a page that the trap never linked to is gone", async () => {
  const routes = { "/": links(["/cal/2030-01", "/old"]), "/old": `<p>${wordsFor("old")}` };
  const site = await serveTraps([calendar([])], routes);
  const db = join(scratch(), "site.db");
  (await crawl(site.origin, { db, content: true })).close();
  routes["/"] = links(["/cal/2030-01"]);
  const refreshed = await crawl(site.origin, { db, refresh: true });
  expect([...refreshed.gone()]).toEqual([`${site.origin}/old`]);
  refreshed.close();
});

test.each([
  ["exclude", "/b*"],
  ["ignoreParam", "sid"],
])("a resumed or refreshed crawl may add to %s, but not take from it", async (name, value) => {
  const pages = { "/": ["/a", "/b"], "/a": ["/c?sid=1", "/c?sid=2"], "/b": ["/d"], "/d": "" };
  const site = await serve((path) => (path.startsWith("/c") ? "" : pages[path]));
  const expected = await jsonl(site.origin, { [name]: value });
  for (const refresh of [false, true]) {
    const db = join(scratch(), "site.db");
    expect(await jsonl(site.origin, { db })).not.toBe(expected);
    site.log.length = 0;
    expect(await jsonl(site.origin, { db, refresh, [name]: value })).toBe(expected);
    if (!refresh) expect(site.log).toEqual(name === "exclude" ? [] : ["/a", "/c"]);
    await expect(crawl(site.origin, { db })).rejects.toMatchObject({ code: "BAD_OPTION" });
  }
});
