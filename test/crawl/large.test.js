// Sites whose links or URLs do not fit in the memory that a crawl allows itself, and are read back from the file.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { crawl, openCrawl } from "sitetrie";
import { expect, test } from "vitest";
import { anchors, records, scratch, seeded, serve } from "../support/site.js";

const range = (length, make) => Array.from({ length }, (_, at) => make(at));

/** Each page links to the next one and to others anywhere. Its URL ends in `padding` characters of its own. */
function generate(size, links, padding) {
  const pick = seeded(size);
  const noise = (at) =>
    createHash("shake128", { outputLength: padding / 2 })
      .update(`${at}`)
      .digest("hex");
  const urls = range(size, (at) => `http://h/${at}/${noise(at)}`);
  const targetsOf = (at) => new Set([(at + 1) % size, ...range(links, () => pick(size))].filter((to) => to !== at));
  return new Map(urls.map((url, at) => [url, [...targetsOf(at)].map((to) => urls[to])]));
}

function expectedOrder(site, order) {
  const [start] = site.keys();
  const seen = new Set([start]);
  if (order === "bfs") for (const url of seen) for (const link of site.get(url)) seen.add(link);
  for (const path = order === "dfs" ? [start] : []; path.length > 0; ) {
    const next = site.get(path.at(-1)).find((link) => !seen.has(link));
    if (next) seen.add(path[path.push(next) - 1]);
    else path.pop();
  }
  return [...seen];
}

function expectWhole(crawled, site, order) {
  const expected = expectedOrder(site, order);
  let at = 0;
  for (const { url, links } of crawled.nodes()) {
    if (url !== expected[at++] || links.join() !== site.get(url).join()) expect.fail(`node ${at} is wrong: ${url}`);
  }
  expect(at).toBe(site.size);
  crawled.close();
}

test.each([
  ["2.4 million links", "bfs", [12_000, 200, 2]],
  ["2.4 million links", "dfs", [12_000, 200, 2]],
  ["12 MB of URLs", "bfs", [12_000, 3, 1000]],
])("a site with %s is crawled (%s), resumed and read exactly", async (_what, order, shape) => {
  const site = generate(...shape);
  const [start] = site.keys();
  const requested = [];
  const source = (url) => site.get(requested[requested.push(url) - 1]);
  const options = { source, order, db: join(scratch(), "site.db") };
  (await crawl(start, { ...options, maxPages: 11_500 })).close();
  expectWhole(await crawl(start, options), site, order);
  expect([requested.length, new Set(requested).size]).toEqual([site.size, site.size]);
  expectWhole(await openCrawl(options.db), site, order);
});

test("a refresh restores the links of unchanged pages from URLs that are only in the file", async () => {
  const padding = "x".repeat(1000);
  const linksOf = (page) => range(2000, (at) => `http://other.test/${page}/${at}/${padding}`);
  const server = await serve((path, { headers }) => {
    if (path === "/robots.txt") return undefined;
    if (headers["if-none-match"]) return { status: 304 };
    return { headers: { etag: '"1"' }, body: anchors(...range(5, (at) => `/${at}`), ...linksOf(path.at(-1))) };
  });
  const db = join(scratch(), "site.db");
  const before = JSON.stringify(await records(server.origin, { db }));
  const refreshed = await crawl(server.origin, { db, refresh: true });
  expect(refreshed.summary().refreshed).toEqual({ unchanged: 6, changed: 0, new: 0, gone: 0 });
  expect(JSON.stringify([...refreshed.nodes()]) === before).toBe(true);
  refreshed.close();
});

test.each([false, true])("pages with very many links take turns, and lose none (gzip: %s)", async (gzip) => {
  const html = anchors(
    ...range(40_000, (at) => `http://other.test/${createHash("md5").update(`${at}`).digest("hex")}`),
  );
  const page = gzip ? { headers: { "content-encoding": "gzip" }, body: gzipSync(html) } : html;
  const server = await serve((path) =>
    path === "/" ? range(8, (at) => `/${at}`) : path === "/robots.txt" ? "" : page,
  );
  const site = await crawl(server.origin, { concurrency: 8, retries: 0 });
  expect(site.summary()).toMatchObject({ links: 8 + 8 * 40_000, states: { ok: 9, broken: 0 } });
  site.close();
});
