import { join } from "node:path";
import { crawl, openCrawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { connect } from "../../dist/store/sqlite.js";
import { serveChanging } from "../support/changing-site.js";
import { all, xpath } from "../support/readers.js";
import {
  anchors,
  joined,
  parseLines,
  records,
  redirect,
  scratch,
  seeded,
  serve,
  sitetrie,
  web,
} from "../support/site.js";

const HOME = `<html lang="en"><title>Café</title><meta name="description" content="=1+1, &lt;b&gt;">
<link rel="canonical" href="/"><link rel="alternate" hreflang="de" href="/de"><link rel="stylesheet" href="/a.css">
<h1>Boats</h1><h1>Oars</h1><p>We sell boats.</p><a href="/old" rel="nofollow">"Old" &amp; &lt;new&gt;</a><img src="/a.png">`;
const SITE = {
  "/": HOME,
  "/de": '<meta name="robots" content="noindex"><a href="/ping">Ping</a>',
  "/a.css": { headers: { "content-type": "text/css" }, body: "" },
  "/old": redirect("/older", 301),
  "/older": redirect("/de", 301),
  "/ping": redirect("/pong"),
  "/pong": redirect("/ping"),
};

async function stored(options, routes = SITE) {
  const { origin } = await serve(routes);
  const db = join(scratch(), "site.db");
  const nodes = await records(origin, { db, ...options });
  const exported = async (...flags) => (await sitetrie(["export", db, ...flags])).stdout;
  function query(sql) {
    const connection = connect(db, true);
    const rows = connection.prepare(sql).all();
    connection.close();
    return rows.map((row) => ({ ...row }));
  }
  return { origin, db, nodes, exported, query, at: (path) => nodes.find(({ url }) => url === origin + path) };
}

const RELEASED_COLUMNS = "url,title,depth,state,status,reason,type,parent,links_in,links_out";
const header = (csv) => csv.slice(0, csv.indexOf("\n"));

describe("a plain crawl", () => {
  test("shows titles, canonicals, noindex and final URLs, and no other fact", async () => {
    const { origin, at, exported, nodes } = await stored();
    expect(Object.keys(at("/")).slice(-3)).toEqual(["links", "title", "canonical"]);
    expect(at("/de").noindex).toBe(true);
    expect(["/old", "/older", "/ping"].map((path) => at(path).finalUrl)).toEqual([
      `${origin}/de`,
      `${origin}/de`,
      undefined,
    ]);
    expect(await exported("-f", "jsonl")).toBe(nodes.map((node) => `${JSON.stringify(node)}\n`).join(""));
    expect(header(await exported("-f", "csv"))).toBe(`${RELEASED_COLUMNS},canonical,noindex,final_url`);
    expect(header(await exported("-f", "csv", "--edges"))).toBe("source,target,state,status");
  });

  test("keeps the name and position of a field that is named like a new column", async () => {
    const { exported } = await stored({ extract: { canonical: "h1" } });
    expect(header(await exported("-f", "csv"))).toBe(`${RELEASED_COLUMNS},canonical,fact:canonical,noindex,final_url`);
  });

  test("says how to get response times", async () => {
    const { db } = await stored();
    const result = await sitetrie(["export", db, "-f", "csv", "--response-time"]);
    expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("--facts") });
  });

  test("--bom starts CSV with one byte order mark, and no other format", async () => {
    const { origin, exported } = await stored();
    for (const flags of [["csv"], ["csv", "--edges"]]) {
      expect(await exported("--bom", "-f", ...flags)).toBe(`\ufeff${await exported("-f", ...flags)}`);
    }
    expect(await exported("--bom", "-f", "jsonl")).toMatch(/^\{/);
    expect((await sitetrie(["check", origin, "-f", "csv", "--bom"])).stdout).toMatch(/^\ufeff[^\ufeff]+$/);
  });
});

describe("a crawl with facts", () => {
  test("shows them in its records", async () => {
    const { origin, at, exported, nodes } = await stored({ facts: true });
    const home = at("/");
    expect(home).toMatchObject({ h1: "Boats", h1Count: 2, lang: "en", missingAlt: 1, size: Buffer.byteLength(HOME) });
    expect(home.hreflang).toEqual([{ lang: "de", url: `${origin}/de` }]);
    expect(home.similarityHash).toMatch(/^[\da-f]{16}$/);
    expect(home.linkFacts).toHaveLength(home.links.length);
    expect(home.linkFacts[home.links.indexOf(`${origin}/old`)]).toEqual({
      element: "a",
      rel: "nofollow",
      text: '"Old" & <new>',
    });
    expect(await exported("-f", "jsonl")).toBe(nodes.map((node) => `${JSON.stringify(node)}\n`).join(""));
  });

  test("keeps the site's text as text in CSV and GraphML", async (context) => {
    const { origin, exported } = await stored({ facts: true });
    expect(await exported("-f", "csv")).toContain(`,"'=1+1, <b>",Boats,2,en,de=${origin}/de,`);
    expect(await exported("-f", "csv", "--edges")).toContain(
      `${origin}/old,redirect,301,a,nofollow,"""Old"" & <new>"\n`,
    );
    const graphml = await exported("-f", "graphml");
    const read = (path) => xpath(context, graphml, `string(${path})`);
    expect(read(`${all("node")}/*[@key="description"]`)).toBe("=1+1, <b>");
    expect(read(`${all("edge")}[*[@key="rel"]="nofollow"]/*[@key="text"]`)).toBe('"Old" & <new>');
    expect(read(`count(${all("data")}[not(@key = ${all("key")}/@id)])`)).toBe("0");
  });

  test("shows the response time only when asked", async () => {
    const { db, exported } = await stored({ facts: true });
    const site = await openCrawl(db);
    for (const name of ["jsonl", "csv", "graphml"]) {
      expect(await joined(site.format(name))).not.toMatch(/response_?time/i);
      expect(await joined(site.format(name, { responseTime: true }))).toMatch(/response_?time/i);
    }
    const timed = [...site.nodes({ responseTime: true })];
    site.close();
    expect(timed[0].responseTime).toBeGreaterThanOrEqual(0);
    expect(parseLines(await exported("-f", "jsonl", "--response-time"))).toEqual(timed);
  });

  test.each([true, false])("has views that agree with its records (facts: %s)", async (facts) => {
    const { nodes, query } = await stored({ facts });
    const fields = ["canonical", "finalUrl", "description", "h1", "h1Count", "lang", "robots", "words", "size"];
    fields.push("contentHash", "similarityHash", "missingAlt", "pageRank");
    const columns = fields.map((field) => `${field.replace(/[A-Z]/, "_$&")} AS ${field}`);
    expect(query(`SELECT noindex, ${columns} FROM nodes ORDER BY place`)).toEqual(
      nodes.map((node) => ({
        noindex: node.noindex ? 1 : 0,
        ...Object.fromEntries(fields.map((field) => [field, node[field] ?? null])),
      })),
    );
    const none = { element: null, rel: null, text: null };
    expect(
      query("SELECT target, element, rel, text FROM links JOIN nodes ON id = source_id ORDER BY place, position"),
    ).toEqual(
      nodes.flatMap(({ links, linkFacts }) => links.map((target, at) => ({ target, ...(linkFacts?.[at] ?? none) }))),
    );
  });

  test("gives onNode everything but the PageRank", async () => {
    const streamed = [];
    const { nodes } = await stored({ facts: true, onNode: (node) => streamed.push(node) });
    expect(streamed).toEqual(nodes.map(({ pageRank, ...rest }) => rest));
  });

  test("has the same records after an extension and a refresh as after one run", async () => {
    const { origin, sent, forget } = await serveChanging(SITE);
    const db = join(scratch(), "site.db");
    const fresh = await records(origin, { facts: true, concurrency: 1 });
    await records(origin, { facts: true, db, maxPages: 2 });
    expect(await records(origin, { facts: true, db, maxPages: 100 })).toEqual(fresh);
    forget();
    expect(await records(origin, { facts: true, db, refresh: true })).toEqual(fresh);
    // A temporary redirect leads to /de, and the probe that shows it to be no maintenance page asks for a body.
    expect(sent.filter((path) => path !== "/de")).toEqual([]);
  });

  test("has similarity hashes that are close for near copies only", async () => {
    const pick = seeded(1);
    const words = (length) => Array.from({ length }, () => `w${pick(5000)}`).join(" ");
    const text = words(800);
    const texts = { "/a": text, "/near": `${text} ${words(10)}`, "/other": words(800), "/s": words(5), "/t": words(5) };
    const { at } = await stored({ facts: true }, { "/": Object.keys(texts), ...texts });
    const hash = (path) => BigInt(`0x${at(path).similarityHash}`);
    const distance = (one, other) => (hash(one) ^ hash(other)).toString(2).replaceAll("0", "").length;
    expect(distance("/a", "/near")).toBeLessThan(5);
    expect(distance("/a", "/other")).toBeGreaterThan(18);
    expect(distance("/s", "/t")).toBeGreaterThan(18);
  });
});

/** PageRank as the textbook has it, over a map from each page to its distinct targets. */
function referenceRanks(targets) {
  const pages = Object.keys(targets);
  let ranks = Object.fromEntries(pages.map((page) => [page, 1 / pages.length]));
  for (let round = 0; round < 200; round++) {
    const next = Object.fromEntries(pages.map((page) => [page, 0.15 / pages.length]));
    for (const page of pages) {
      const receivers = targets[page].length > 0 ? targets[page] : pages;
      for (const receiver of receivers) next[receiver] += (0.85 * ranks[page]) / receivers.length;
    }
    ranks = next;
  }
  return ranks;
}

test.each([1, 2, 3])("PageRank follows clicks through redirects, in either order (seed %i)", async (seed) => {
  const pick = seeded(seed);
  const pages = web(40, seed);
  pages["/p1"].push("/dead-end");
  pages["/dead-end"] = [];
  const routes = {};
  for (const [path, links] of Object.entries(pages)) {
    const hrefs = links.map((link) => (pick(3) === 0 ? `/to${link}` : link));
    routes[path] = `<link rel="prefetch" href="/p2">${anchors(...hrefs, "/missing", "http://other.test/")}`;
    routes[`/to${path}`] = redirect(path);
  }
  const targets = Object.entries(pages).map(([path, links]) => [path, [...new Set(links)].filter((to) => to !== path)]);
  const expected = referenceRanks(Object.fromEntries(targets));
  const { origin } = await serve(routes);
  for (const order of ["bfs", "dfs"]) {
    const site = await crawl(origin, { facts: true, order });
    const ranked = [...site.nodes()].filter((node) => "pageRank" in node);
    site.close();
    expect(ranked).toHaveLength(targets.length);
    for (const { url, pageRank } of ranked) expect(pageRank / expected[url.slice(origin.length)]).toBeCloseTo(1, 3);
  }
});
